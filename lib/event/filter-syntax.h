/* SPDX-License-Identifier: MIT */
/*
 * Checking a filter's condition before libtraceevent sees it. Its parser cannot say where a fault
 * is, reads `a > -1` as `a - 1` and 'text' as an address, and frees twice on `(a & 1) == 1`. So it
 * gets only conditions that keep to the grammar, spelt in a way that it reads rightly.
 */
#ifndef TDAT_EVENT_FILTER_SYNTAX_H
#define TDAT_EVENT_FILTER_SYNTAX_H

#include "base/buffer.h"

/* A piece of a filter's text. */
struct tdat_word {
	const char *filter;
	const char *start;
	size_t length;
};

/* "filter 'TEXT', column N: 'WORD' ", and then the rest. */
struct tdat_error *tdat_word_error(struct tdat_word word, const char *format, ...) TDAT_PRINTF(2, 3)
	__attribute__((returns_nonnull));

struct tdat_field_use {
	struct tdat_word word;
	char *name;
	bool as_text;
	bool on_right;
};

struct tdat_filter_syntax {
	struct tdat_buffer spelling; /* with a NUL */
	TDAT_ARRAY(struct tdat_field_use) uses;
	/* An && after an ||, which C would group otherwise. Its length is 0 if there is none. */
	struct tdat_word late_and;
};

/* Check @condition, which is the end of @filter, into a zeroed @syntax. */
struct tdat_error *tdat_filter_syntax_check(struct tdat_filter_syntax *syntax, const char *filter,
					    const char *condition);
void tdat_filter_syntax_release(struct tdat_filter_syntax *syntax);

#endif
