// SPDX-License-Identifier: MIT
#include "raw-trace.h"

#include "unit.h"

struct raw_page *raw_trace_page(struct raw_trace *trace, unsigned int instance, unsigned int cpu,
				uint64_t time)
{
	struct raw_page *page = &trace->tracks[instance][cpu];

	page->layout =
		(struct tdat_page_layout){ .page_size = RAW_TRACE_PAGE_SIZE, .long_size = 8 };
	raw_page_begin(page, time);
	return page;
}

void raw_trace_option(struct raw_trace *trace, uint16_t id, const void *payload, size_t size)
{
	tdat_buffer_put_number(&trace->options, 2, id);
	tdat_buffer_put_number(&trace->options, 4, size);
	tdat_buffer_put(&trace->options, payload, size);
}

void raw_trace_format(struct raw_trace *trace, struct tdat_span text)
{
	tdat_buffer_put_number(&trace->formats, 8, text.size);
	tdat_buffer_put(&trace->formats, text.data, text.size);
	trace->format_count++;
}

static void put_header(const struct raw_trace *trace, struct tdat_buffer *file)
{
	static const char header_page[] =
		"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n";

	tdat_buffer_put(file, "\x17\x08\x44tracing6\0\0\x08", 14);
	tdat_buffer_put_number(file, 4, RAW_TRACE_PAGE_SIZE);
	tdat_buffer_put_string(file, "header_page");
	tdat_buffer_put_number(file, 8, strlen(header_page));
	tdat_buffer_put(file, header_page, strlen(header_page));
	tdat_buffer_put_string(file, "header_event");
	tdat_buffer_put_zeros(file, 8);
	tdat_buffer_put_number(file, 4, trace->format_count);
	tdat_buffer_put(file, trace->formats.data, trace->formats.size);
	/* The four other bodies are empty. */
	tdat_buffer_put_zeros(file, 4 + 4 + 4 + 8);
	tdat_buffer_put_number(file, 4, RAW_TRACE_CPUS);
}

static void put_instance(struct tdat_buffer *file, const struct raw_page *tracks)
{
	uint64_t offset;

	tdat_buffer_put_string(file, "flyrecord");
	offset = file->size + (size_t)RAW_TRACE_CPUS * 16 + 8;
	for (int cpu = 0; cpu < RAW_TRACE_CPUS; cpu++) {
		tdat_buffer_put_number(file, 8, offset);
		tdat_buffer_put_number(file, 8, tracks[cpu].bytes.size);
		offset += tracks[cpu].bytes.size;
	}
	tdat_buffer_put_zeros(file, 8); /* no clock */
	for (int cpu = 0; cpu < RAW_TRACE_CPUS; cpu++)
		tdat_buffer_put(file, tracks[cpu].bytes.data, tracks[cpu].bytes.size);
}

struct tdat_reader *raw_trace_open(struct raw_trace *trace, const struct tdat_open_opts *opts)
{
	struct tdat_buffer *file = &trace->file;
	size_t links[RAW_TRACE_INSTANCES];
	struct tdat_reader *reader;

	file->size = 0;
	put_header(trace, file);
	tdat_buffer_put_string(file, "options  ");
	tdat_buffer_put(file, trace->options.data, trace->options.size);
	for (int i = 1; i < RAW_TRACE_INSTANCES; i++) {
		tdat_buffer_put_number(file, 2, TDAT_ID_BUFFER);
		tdat_buffer_put_number(file, 4, 10);
		links[i] = file->size;
		tdat_buffer_put_zeros(file, 8);
		/* Names fall as numbers rise: the order must come from the options. */
		tdat_buffer_put_number(file, 2, 'z' - i);
	}
	tdat_buffer_put_zeros(file, 2);
	for (int i = 0; i < RAW_TRACE_INSTANCES; i++) {
		if (i)
			tdat_store64(file->data + links[i], file->size, false);
		put_instance(file, trace->tracks[i]);
	}
	assert_ok(tdat_reader_open_memory(file->data, file->size, opts, &reader));
	return reader;
}

void raw_trace_release(struct raw_trace *trace)
{
	for (int i = 0; i < RAW_TRACE_INSTANCES; i++)
		for (int cpu = 0; cpu < RAW_TRACE_CPUS; cpu++)
			tdat_buffer_release(&trace->tracks[i][cpu].bytes);
	tdat_buffer_release(&trace->formats);
	tdat_buffer_release(&trace->options);
	tdat_buffer_release(&trace->file);
}
