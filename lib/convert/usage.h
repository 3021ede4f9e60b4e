/* SPDX-License-Identifier: MIT */
/*
 * What events use of a trace's metadata, and stripping the rest.
 *
 * Any long in a record counts as an address that may be shown by name. That keeps a few symbols
 * too many, and holds for every print format, plugin and trace_printk() argument.
 */
#ifndef TDAT_CONVERT_USAGE_H
#define TDAT_CONVERT_USAGE_H

#include "container/save/derived.h"
#include "event/field.h"
#include "event/symbols/user-symbols.h"
#include "read/reader.h"

/* The kernel's PID_MAX_LIMIT. Names of higher pids are always kept. */
#define TDAT_USAGE_PIDS (1u << 22)

enum tdat_use {
	TDAT_USED = 1 << 0,	   /* of a symbol: at its very address */
	TDAT_USED_INSIDE = 1 << 1, /* at an address after its start */
};

/* Marks are bits of enum tdat_use. */
struct tdat_usage {
	struct tdat_reader *reader;
	struct tdat_field pid;
	TDAT_ARRAY(uint64_t) addresses; /* of the symbols, rising and without repeats */
	uint64_t lowest, highest;	/* of the symbols and the printk formats */
	atomic_uchar *symbols;		/* as .addresses */
	atomic_uchar *printk;		/* by index */
	struct tdat_sample_usage {
		const struct tdat_type *type; /* NULL if the trace has no samples */
		struct tdat_field space, kernel, user;
		const struct tdat_type *stack_type; /* of user_stack, or NULL */
		struct tdat_field tgid, caller;
		const struct tdat_user_symbol *symbols;
		size_t symbol_count;
		atomic_uchar *marks; /* as .symbols */
	} samples;
	atomic_uchar types[UINT16_MAX + 1];
	atomic_uchar pids[TDAT_USAGE_PIDS];
};

struct tdat_error *tdat_usage_new(struct tdat_reader *reader, struct tdat_usage **usage);
void tdat_usage_free(struct tdat_usage *usage);

/* For any thread. */
void tdat_usage_note(struct tdat_usage *usage, const struct tdat_event *event);

/* Replace the metadata of @derived by the part that is used. */
struct tdat_error *tdat_strip(struct tdat_derived *derived, struct tdat_usage *usage);

/* Append the lines of the symbols that are used to @text. */
struct tdat_error *tdat_strip_symbols(const struct tdat_usage *usage, struct tdat_buffer *text);

#endif
