/* SPDX-License-Identifier: MIT */
/*
 * Compiled print formats.
 *
 * A program prints what libtraceevent prints for an event that has no handler, but all the work
 * that depends only on the event's type has been done beforehand. Whatever the format and the
 * record hold, it stays within the record and its slack. Any number of threads may run it at once.
 */
#ifndef TDAT_TEXT_PROGRAM_H
#define TDAT_TEXT_PROGRAM_H

#include "base/buffer.h"
#include "event/printk.h"
#include "event/symbols.h"

struct tep_event;
struct tdat_program;

/* The kernel that wrote the records. The tables must outlive the programs. */
struct tdat_target {
	struct tdat_symbols *symbols;
	struct tdat_printk *printk;
	unsigned int long_size;
	bool big_endian;
};

/*
 * Compile the text of TEP_PRINT_INFO, for bprint, bputs and print too. Nobody may use the event's
 * tep_handle meanwhile; the program keeps no pointer into it.
 *
 * Fails with the reason: TDAT_ERR_UNSUPPORTED if libtraceevent may do better, as with a plugin's
 * helper function, and TDAT_ERR_DAMAGED if the format makes no sense or could not be parsed, so
 * that only the fields can be shown.
 */
struct tdat_error *tdat_program_compile(struct tep_event *event, const struct tdat_target *target,
					struct tdat_program **program);

/* The same for TEP_PRINT_INFO_RAW, " name=value" for each field. Fails only for lack of memory. */
struct tdat_error *tdat_program_compile_fields(struct tep_event *event,
					       const struct tdat_target *target,
					       struct tdat_program **program);

void tdat_program_free(struct tdat_program *program);
TDAT_DEFINE_FREEP(tdat_program_free, struct tdat_program)

/*
 * Append a record's text to @out, with a final newline if it has one. TDAT_EVENT_SLACK bytes must
 * be readable after @record. Numbers that it is too short for are 0, and strings empty. @cache
 * belongs to the calling thread. Lack of memory shows in @out.
 */
void tdat_program_run(const struct tdat_program *program, struct tdat_span record,
		      struct tdat_symbol_cache *cache, struct tdat_buffer *out);

#endif
