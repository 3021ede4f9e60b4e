/* SPDX-License-Identifier: MIT */
/* The symbols of user space, by address space and address. Any thread may use a table. */
#ifndef TDAT_EVENT_SYMBOLS_USER_SYMBOLS_H
#define TDAT_EVENT_SYMBOLS_USER_SYMBOLS_H

#include <tracedat/symbol.h>

#include "event/lazy.h"

struct tdat_user_symbols;

/* Its spans lie in the table's text. */
struct tdat_user_symbol {
	uint32_t space;
	uint64_t size;
	struct tdat_symbol_info info;
};

struct tdat_process_space {
	uint32_t pid, space;
};

/* @load is called for the USER_SYMBOLS text at the first lookup. */
struct tdat_error *tdat_user_symbols_new(tdat_load_text_fn *load, void *context,
					 struct tdat_user_symbols **symbols);
void tdat_user_symbols_free(struct tdat_user_symbols *symbols);

/* A table that failed to load finds nothing. This gives a copy of its error, and loads nothing. */
struct tdat_error *tdat_user_symbols_error(const struct tdat_user_symbols *symbols);

/* All symbols, by space and address. */
const struct tdat_user_symbol *tdat_user_symbols_all(struct tdat_user_symbols *symbols,
						     size_t *count);

/* One of those, or NULL if no symbol covers @address. */
const struct tdat_user_symbol *tdat_user_symbols_find(struct tdat_user_symbols *symbols,
						      uint32_t space, uint64_t address);

/* The spaces that user_stack events of the process @pid may be in. */
const struct tdat_process_space *tdat_user_symbols_spaces_of(struct tdat_user_symbols *symbols,
							     uint64_t pid, size_t *count);

/* Those of all processes. */
const struct tdat_process_space *tdat_user_symbols_all_spaces(struct tdat_user_symbols *symbols,
							      size_t *count);

#endif
