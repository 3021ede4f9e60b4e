// SPDX-License-Identifier: MIT
/*
 * Any records under a real kernel's formats. An input is a byte of switches; the symbols, printk
 * formats and task names, each ended by a NUL; and records, each after two bytes that pick a type.
 */
#include "event/catalog.h"
#include "read/reader.h"
#include "text-trace.h"

/* From the top of the source tree. */
#define FIXTURE "tests/data/all-events.v7-zstd.dat"

static TDAT_ARRAY(const struct tdat_type *) types;

/* The systems in which some event has a built-in renderer, or help from a plugin. */
static bool is_wanted(const struct tdat_type *type)
{
	static const char *const systems[] = { "ftrace", "sched", "kmem", "timer",  "tlb",
					       "jbd2",	 "scsi",  "kvm",  "kvmmmu", "xen" };

	for (size_t i = 0; i < ARRAY_SIZE(systems); i++)
		if (!strcmp(type->system, systems[i]))
			return true;
	return tdat_type_is(type, "syscalls", "sys_enter_futex");
}

static void load_types(void)
{
	static struct tdat_reader *reader;
	struct tdat_type *all;
	size_t count;

	if (tdat_reader_open(FIXTURE, NULL, &reader) ||
	    tdat_catalog_types(reader->catalog, &all, &count) || !tdat_array_reserve(&types, count))
		abort();
	for (size_t i = 0; i < count; i++)
		if (is_wanted(&all[i]))
			types.items[types.count++] = &all[i];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tdat_span input = { data, size };
	struct text_trace trace = text_trace_begin(&input);

	if (!types.count)
		load_types();
	trace.symbols = take_text(&input);
	trace.printk = take_text(&input);
	trace.tasks = take_text(&input);
	for (int i = 0; i < TEXT_MAX_RECORDS && (!i || input.size); i++) {
		size_t high = take_byte(&input);
		size_t index = (high << 8 | take_byte(&input)) % types.count;

		text_trace_format(&trace, types.items[index]->system, types.items[index]->format);
		text_trace_record(&trace, types.items[index]->id, &input);
	}
	text_trace_finish(&trace, ".*:COMM != \"a\" && common_pid != 1");
	return 0;
}
