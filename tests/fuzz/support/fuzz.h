/* SPDX-License-Identifier: MIT */
/* What the fuzz targets share. Each file in tests/fuzz defines LLVMFuzzerTestOneInput(). */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracedat.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(condition)                                                              \
	do {                                                                            \
		if (!(condition)) {                                                     \
			fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
			abort();                                                        \
		}                                                                       \
	} while (0)

#define V6_MAGIC "\x17\x08\x44tracing6"
#define V7_MAGIC "\x17\x08\x44tracing7"

static inline bool has_magic(const uint8_t *data, size_t size, const char *magic)
{
	return size >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

/* Whether @err is NULL. It is freed. */
bool succeeded(struct tdat_error *err);

/* Ask for the text, fields, symbols and task name of each of the first events. */
void exercise_meaning(struct tdat_reader *reader, const struct tdat_report_opts *opts);

/* With and without salvage: open a trace, read all its parts, walk its events and convert it. */
void exercise_trace(const uint8_t *data, size_t size);

#endif
