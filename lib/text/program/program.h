/* SPDX-License-Identifier: MIT */
/*
 * Compiled print formats.
 *
 * A program prints the values that the kernel would, in trace-cmd's layout, and `?` for one that is
 * unknown. All the work that depends only on the event's type has been done beforehand. Whatever
 * the format and the record hold, it stays within the record and its slack. Any number of threads
 * may run it at once.
 */
#ifndef TDAT_TEXT_PROGRAM_PROGRAM_H
#define TDAT_TEXT_PROGRAM_PROGRAM_H

#include "event/printk.h"
#include "event/symbols/symbols.h"
#include "event/type.h"

struct tdat_program;

/* The kernel that wrote the records. The tables must outlive the programs. */
struct tdat_target {
	struct tdat_symbols *symbols;
	struct tdat_printk *printk;
	struct tdat_btf *btf;	      /* may be NULL */
	struct tdat_plugins *plugins; /* may be NULL */
	unsigned int long_size;
	bool big_endian;
};

/*
 * Compile the print format of a readable @type, which must outlive the program. A format that makes
 * no sense is TDAT_ERR_DAMAGED, with the reason.
 */
struct tdat_error *tdat_program_compile(const struct tdat_type *type,
					const struct tdat_target *target,
					struct tdat_program **program);

/* The same for " name=value" of each field. Fails only for lack of memory. */
struct tdat_error *tdat_program_compile_fields(const struct tdat_type *type,
					       const struct tdat_target *target,
					       struct tdat_program **program);

void tdat_program_free(struct tdat_program *program);
TDAT_DEFINE_FREEP(tdat_program_free, struct tdat_program)

/* The first thing that a print format needs, and that tdat cannot supply. */
struct tdat_lack {
	struct tdat_span name; /* empty if there is none */
	bool is_function;
	bool from_plugin;
};

const struct tdat_lack *tdat_program_lack(const struct tdat_program *program);

/* False if it is certain that no record's text ends with a newline. */
bool tdat_program_may_end_line(const struct tdat_program *program);

/*
 * Append a record's text to @out, with a final newline if it has one. TDAT_EVENT_SLACK bytes must
 * be readable after @record. @cache belongs to the calling thread. Lack of memory shows in @out.
 */
void tdat_program_run(const struct tdat_program *program, struct tdat_span record,
		      unsigned int instance, struct tdat_symbol_cache *cache,
		      struct tdat_buffer *out);

#endif
