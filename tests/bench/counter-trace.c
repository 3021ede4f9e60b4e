// SPDX-License-Identifier: MIT
/*
 * Write a trace with the readings of counters that standard input lists, a line for each.
 *
 *	counter-trace OUT [stream]
 *
 *	TIME CPU TID COUNTER VALUE ENABLED RUNNING [AT]		a TID of - is the CPU itself
 *	task TID NAME
 *	lost CPU
 *	watermark TIME
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracedat.h>

#define PAGE_BYTES 4096

static const struct tdat_field_spec fields[] = {
	{ .name = "counter", .kind = TDAT_FIELD_STRING },
	{ .name = "value", .kind = TDAT_FIELD_INTEGER },
	{ .name = "enabled", .kind = TDAT_FIELD_INTEGER },
	{ .name = "running", .kind = TDAT_FIELD_INTEGER },
	{ .name = "per_cpu", .kind = TDAT_FIELD_INTEGER, .item_size = 1 },
	{ .name = "at", .kind = TDAT_FIELD_STRING },
};

#define FIELD_COUNT (sizeof(fields) / sizeof(*fields))

static void check(struct tdat_error *error)
{
	if (error)
		errx(1, "%s", tdat_error_message(error));
}

static struct tdat_span take_word(char **text)
{
	const char *word = strsep(text, " \n") ?: "";

	return (struct tdat_span){ .data = word, .size = strlen(word) };
}

static uint64_t take_number(char **text)
{
	return strtoull(take_word(text).data, NULL, 10);
}

static void add_reading(struct tdat_writer *writer, struct tdat_event_spec event, char *text)
{
	struct tdat_field_value values[FIELD_COUNT] = { 0 };

	event.time = take_number(&text);
	event.cpu = (unsigned int)take_number(&text);
	values[4].integer = text && *text == '-';
	event.pid = (int32_t)take_number(&text);
	values[0].bytes = take_word(&text);
	for (size_t i = 1; i <= 3; i++)
		values[i].integer = take_number(&text);
	values[5].bytes = take_word(&text);
	event.values = values;
	check(tdat_writer_add_event(writer, &event));
}

int main(int argc, char **argv)
{
	const struct tdat_machine machine = {
		.size = sizeof(machine), .cpu_count = 4, .page_size = PAGE_BYTES, .long_size = 8
	};
	const struct tdat_type_spec type = { .size = sizeof(type),
					     .system = "perf",
					     .name = "perf_counter",
					     .fields = fields,
					     .field_count = FIELD_COUNT };
	struct tdat_event_spec event = { .size = sizeof(event) };
	struct tdat_output_opts opts = { .size = sizeof(opts) };
	struct tdat_writer *writer;
	char line[PAGE_BYTES];

	if (argc < 2)
		errx(2, "usage: counter-trace OUT [stream]");
	if (argc > 2)
		opts.container = TDAT_CONTAINER_STREAM;
	check(tdat_writer_create(argv[1], &machine, &opts, &writer));
	check(tdat_writer_add_instance(writer, "perf", "mono", PAGE_BYTES, &event.instance));
	check(tdat_writer_declare_type(writer, &type, &event.id));
	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line + strcspn(line, " ") + 1;

		if (strncmp(line, "task ", 5) == 0)
			check(tdat_writer_add_lines(writer, TDAT_ID_CMDLINES,
						    (struct tdat_span){ rest, strlen(rest) }));
		else if (strncmp(line, "lost ", 5) == 0)
			check(tdat_writer_add_loss(writer, event.instance,
						   (unsigned int)take_number(&rest), 1));
		else if (strncmp(line, "watermark ", 10) == 0)
			check(tdat_writer_flush(writer, take_number(&rest)));
		else
			add_reading(writer, event, line);
	}
	check(tdat_writer_finish(writer));
	tdat_writer_close(writer);
	return 0;
}
