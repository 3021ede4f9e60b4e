/* SPDX-License-Identifier: MIT */
/* A little-endian, 64-bit version 6 file made from raw pages, with none of the writer's code. */
#ifndef TESTS_RAW_TRACE_H
#define TESTS_RAW_TRACE_H

#include <tracedat.h>

#include "raw-page.h"

#define RAW_TRACE_CPUS 5
#define RAW_TRACE_INSTANCES 3
#define RAW_TRACE_PAGE_SIZE 4096

/* Zeroed, it is an empty trace. */
struct raw_trace {
	struct raw_page tracks[RAW_TRACE_INSTANCES][RAW_TRACE_CPUS];
	struct tdat_buffer formats;
	uint32_t format_count;
	struct tdat_buffer options;
	struct tdat_buffer file;
};

/* Begin a page on one CPU; raw_page_end() ends it. */
struct raw_page *raw_trace_page(struct raw_trace *trace, unsigned int instance, unsigned int cpu,
				uint64_t time);
/* Declare a type of the system "ftrace". */
void raw_trace_format(struct raw_trace *trace, struct tdat_span text);
void raw_trace_option(struct raw_trace *trace, uint16_t id, const void *payload, size_t size);

/* Lay the file out in .file, and open it. */
struct tdat_reader *raw_trace_open(struct raw_trace *trace, const struct tdat_open_opts *opts);
void raw_trace_release(struct raw_trace *trace);

#endif
