// SPDX-License-Identifier: MIT
#include "fuzz.h"

#include <fcntl.h>
#include <unistd.h>

/* A sound file may unpack to any size, so the work on one input has an end. */
#define MAX_EVENTS 20000
#define MAX_EXPLAINED_EVENTS 100
#define MAX_CPUS 8

bool succeeded(struct tdat_error *err)
{
	if (!err)
		return true;
	require(*tdat_error_message(err));
	tdat_error_free(err);
	return false;
}

static struct tdat_error *read_region(void *reader, const struct tdat_region *region)
{
	struct tdat_span body;
	uint8_t byte;

	succeeded(tdat_reader_read_region(reader, region, region->plain_size - 1, &byte, 1));
	succeeded(tdat_reader_section(reader, region->id, &body));
	return NULL;
}

static struct tdat_error *drop_text(void *context, const void *data, size_t size)
{
	return NULL;
}

static void read_parts(struct tdat_reader *reader)
{
	struct tdat_cursor_opts opts = { .size = sizeof(opts), .threads = 1 };
	const struct tdat_cpu_info *cpu;
	struct tdat_cursor *cursor;
	struct tdat_cpu_span span;

	if (!succeeded(tdat_cursor_open(reader, &opts, &cursor)))
		return;
	succeeded(tdat_reader_walk_regions(reader, read_region, reader));
	for (unsigned int i = 0; tdat_reader_instance(reader, i); i++) {
		succeeded(tdat_reader_latency_text(reader, i, drop_text, NULL));
		for (unsigned int k = 0; k < MAX_CPUS && (cpu = tdat_reader_cpu(reader, i, k)); k++)
			succeeded(tdat_cursor_cpu_span(cursor, 0, i, cpu->cpu, &span));
	}
	tdat_cursor_close(cursor);
}

/* Returns the time of the last event. With @from, only a window is walked. */
static uint64_t walk_events(struct tdat_reader *reader, uint64_t from)
{
	struct tdat_cursor_opts opts = { .size = sizeof(opts), .threads = 1 };
	struct tdat_selection window = { .size = sizeof(window),
					 .from = { TDAT_TIME_ABSOLUTE, from } };
	const struct tdat_event *event;
	struct tdat_cursor *cursor;
	uint64_t last = 0;

	if (!succeeded(tdat_cursor_open(reader, &opts, &cursor)))
		return 0;
	if (from)
		succeeded(tdat_cursor_select(cursor, &window));
	for (int i = 0; i < MAX_EVENTS && succeeded(tdat_cursor_next(cursor, &event)) && event; i++)
		last = tdat_event_time(event);
	tdat_cursor_close(cursor);
	return last;
}

static void read_field(struct tdat_reader *reader, const struct tdat_field *field,
		       const struct tdat_event *event)
{
	size_t count = tdat_field_count(field, event);
	uint64_t address = tdat_field_item(field, event, count - 1);
	struct tdat_symbol_info symbol;
	const char *format;

	require(count * tdat_field_info(field)->item_size <= tdat_event_data(event).size);
	require(tdat_field_string(field, event).size <= tdat_field_bytes(field, event).size);
	require((uint8_t)tdat_field_int(field, event) == (uint8_t)tdat_field_uint(field, event));
	if (succeeded(tdat_reader_find_symbol(reader, address, &symbol)))
		require(symbol.address <= address);
	if (succeeded(tdat_reader_find_printk(reader, address, &format)) && format)
		require(!strchr(format, '\n'));
}

static void explain_event(struct tdat_reader *reader, struct tdat_formatter *formatter,
			  struct tdat_task_names *names, const struct tdat_event *event)
{
	const struct tdat_field *field;
	const struct tdat_type *type;
	struct tdat_span text;

	if (succeeded(tdat_formatter_text(formatter, event, &text)))
		require(!((const char *)text.data)[text.size]);
	succeeded(tdat_task_names_learn(names, event));
	require(tdat_task_names_find(names, tdat_event_pid(event)));
	if (!succeeded(tdat_reader_type(reader, tdat_event_id(event), &type)))
		return;
	for (size_t i = 0; (field = tdat_type_field(type, i)); i++)
		read_field(reader, field, event);
}

void exercise_meaning(struct tdat_reader *reader, const struct tdat_report_opts *opts)
{
	struct tdat_cursor_opts cursor_opts = { .size = sizeof(cursor_opts), .threads = 1 };
	struct tdat_formatter *formatter = NULL;
	struct tdat_task_names *names = NULL;
	struct tdat_cursor *cursor = NULL;
	const struct tdat_event *event;
	int left = MAX_EXPLAINED_EVENTS;

	if (succeeded(tdat_formatter_create(reader, opts, &formatter)) &&
	    succeeded(tdat_task_names_create(reader, &names)) &&
	    succeeded(tdat_cursor_open(reader, &cursor_opts, &cursor)))
		while (left-- && succeeded(tdat_cursor_next(cursor, &event)) && event)
			explain_event(reader, formatter, names, event);
	tdat_cursor_close(cursor);
	tdat_task_names_free(names);
	tdat_formatter_free(formatter);
}

static void convert(struct tdat_reader *reader, size_t choice)
{
	static const struct tdat_output_opts forms[] = {
		{ .container = TDAT_CONTAINER_V6 },
		{ .container = TDAT_CONTAINER_V7, .compression = TDAT_COMPRESSION_NONE },
		{ .container = TDAT_CONTAINER_V7, .compression = TDAT_COMPRESSION_ZSTD },
		{ .container = TDAT_CONTAINER_STREAM, .compression = TDAT_COMPRESSION_NONE },
	};
	struct tdat_output_opts opts = forms[choice % (sizeof(forms) / sizeof(*forms))];
	int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);

	require(fd >= 0);
	opts.size = sizeof(opts);
	opts.threads = 1;
	succeeded(tdat_convert_fd(reader, fd, &opts));
	close(fd);
}

void exercise_trace(const uint8_t *data, size_t size)
{
	for (int salvage = 0; salvage <= 1; salvage++) {
		struct tdat_open_opts opts = { .size = sizeof(opts), .salvage = salvage };
		struct tdat_reader *reader;

		if (!succeeded(tdat_reader_open_memory(data, size, &opts, &reader)))
			continue;
		read_parts(reader);
		walk_events(reader, walk_events(reader, 0));
		exercise_meaning(reader, NULL);
		convert(reader, size + data[size / 2] + salvage);
		require(salvage || !tdat_reader_damaged(reader));
		tdat_reader_close(reader);
	}
}
