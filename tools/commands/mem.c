// SPDX-License-Identifier: MIT
/* tdat mem: show which functions hold kernel memory, and how much of it they waste. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/output.h"
#include "cli/traces/input.h"
#include "cli/traces/loss.h"
#include "commands/profile/print.h"

#define FUNCTION_WIDTH 32

struct args {
	struct input input;
};

static const struct flag flags[] = {
	FLAG_INPUT(struct args, input),
	{ 0 },
};

static void print_heading(bool with_unknown)
{
	printf("                Function            \tWaste\tAlloc\treq\t\tTotAlloc     TotReq"
	       "\t\tMaxAlloc     MaxReq\tMaxWaste%s\n"
	       "                --------            \t-----\t-----\t---\t\t--------     ------"
	       "\t\t--------     ------\t--------%s\n",
	       with_unknown ? "\tUnknown" : "", with_unknown ? "\t-------" : "");
}

static void print_allocator(const struct tdat_allocator *allocator, bool with_unknown)
{
	struct tdat_allocated held = allocator->held;

	printf("%*s", FUNCTION_WIDTH - (int)strnlen(allocator->function, FUNCTION_WIDTH), "");
	output_name((struct tdat_span){ allocator->function, strlen(allocator->function) });
	printf("\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64, held.given - MIN(held.requested, held.given),
	       held.given, held.requested);
	printf("\t\t%8" PRIu64 "   %8" PRIu64, allocator->total.given, allocator->total.requested);
	printf("\t\t%8" PRIu64 "   %8" PRIu64, allocator->most.given, allocator->most.requested);
	printf("\t%" PRIu64, allocator->most_waste);
	if (with_unknown)
		printf("\t\t%" PRIu64, allocator->unknown);
	putchar('\n');
}

static struct tdat_error *print_allocators(struct tdat_reader *reader,
					   const struct tdat_allocators *allocators)
{
	const struct tdat_allocator *allocator, *previous = NULL;
	bool with_unknown = false;

	for (size_t i = 0; (allocator = tdat_allocators_at(allocators, i)); i++)
		with_unknown |= allocator->unknown > 0;
	for (size_t i = 0; (allocator = tdat_allocators_at(allocators, i)); i++) {
		if (!previous || previous->instance != allocator->instance) {
			profile_print_instance(
				tdat_reader_instance(reader, allocator->instance)->name);
			print_heading(with_unknown);
		}
		print_allocator(previous = allocator, with_unknown);
	}
	if (previous)
		return output_flush();
	return tdat_error_new(TDAT_ERR_NOT_FOUND, "%s has no allocations: record with -e kmem",
			      tdat_reader_info(reader)->name);
}

static struct tdat_error *show_memory(struct tdat_reader *reader)
{
	struct tdat_allocators *allocators = NULL;
	struct tdat_cursor *cursor = NULL;
	struct tdat_error *err = tdat_cursor_open(reader, NULL, &cursor) ?:
				 tdat_allocators_collect(cursor, &allocators) ?:
				 print_allocators(reader, allocators);

	if (!err)
		loss_announce(cursor, &reader, 1);
	tdat_allocators_free(allocators);
	tdat_cursor_close(cursor);
	return err;
}

static enum status run(int argc, char **argv)
{
	struct args args = { 0 };
	enum status status = input_start(&args.input, &mem_command, argc, argv, &args);

	return status ?: input_finish(&args.input, cli_finish(show_memory(args.input.reader)));
}

const struct command mem_command = {
	.name = "mem",
	.summary = "show which functions hold and waste kernel memory",
	.synopsis = "[FILE]",
	.examples = "sudo tdat record -e kmem make && tdat mem | head",
	.flags = flags,
	.run = run,
};
