/* SPDX-License-Identifier: MIT */
/* Small traces sketched in memory, event by event, and the text that a report makes of them. */
#ifndef TESTS_SKETCH_H
#define TESTS_SKETCH_H

#include "base/buffer.h"
#include "unit.h"

#define SKETCH_CPUS 2
#define SKETCH_PID 7

/* The lines of a format file. */
#define FIELD(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:0;\n"

/* A little-endian 64-bit kernel's trace. Zeroed, it is empty. */
struct sketch {
	const char *kallsyms;
	const char *cmdlines;
	bool recorder_is_32_bit;
	/* Of the events to come. Each is a microsecond after the one before. */
	unsigned int cpu;
	uint64_t time;
	uint8_t flags, preempt_count;

	uint32_t type_count;
	struct tdat_buffer formats, pages[SKETCH_CPUS], file;
	bool page_has_room[SKETCH_CPUS];
	char *text;
};

void sketch_release(struct sketch *sketch);

/* Add a type whose @fields follow the common ones, and return its id. */
uint16_t sketch_type(struct sketch *sketch, const char *system, const char *name,
		     const char *fields, const char *print_format);

/* Add an event. @body follows the common fields, and its size is a multiple of 4. */
void sketch_event(struct sketch *sketch, uint16_t id, int32_t pid, const void *body, size_t size);

/* An event of SKETCH_PID whose body is 64-bit numbers. */
#define sketch_words(sketch, id, ...)                                  \
	sketch_event_of_words(sketch, id, (uint64_t[]){ __VA_ARGS__ }, \
			      sizeof((uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))
void sketch_event_of_words(struct sketch *sketch, uint16_t id, const uint64_t *words, size_t count);

/* Start a page that follows a loss of @count events; 0 if their number is unknown. */
void sketch_loss(struct sketch *sketch, uint64_t count);

/* The reader must be closed before the sketch is opened again or released. */
struct tdat_reader *sketch_open(struct sketch *sketch);

/* The report after its heading. It lives until the next one. @opts may be NULL. */
const char *sketch_report(struct sketch *sketch, const struct tdat_report_opts *opts);

/* The same with only the text of each event, without the columns before it. */
const char *sketch_texts(struct sketch *sketch, const struct tdat_report_opts *opts);

/* The whole report of any trace, for free(). */
char *report_to_string(struct tdat_reader *reader, const struct tdat_report_opts *opts,
		       unsigned int threads);

/* Fails with the first line that differs, which says more than the whole of two long texts. */
void assert_same_lines(const char *ours, const char *theirs);

#endif
