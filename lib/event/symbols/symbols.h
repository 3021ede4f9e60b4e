/* SPDX-License-Identifier: MIT */
/* Kernel symbols by address, as libtraceevent resolves them. Any thread may use a table. */
#ifndef TDAT_EVENT_SYMBOLS_SYMBOLS_H
#define TDAT_EVENT_SYMBOLS_SYMBOLS_H

#include <tracedat/symbol.h>

#include "event/lazy.h"

/* Bytes that may be read after the end of a symbol's name. */
#define TDAT_SYMBOL_SLACK 16
#define TDAT_SYMBOL_CACHE_BITS 13
#define TDAT_TEXT_CACHE_BITS 13
#define TDAT_CACHED_TEXT_SIZE 79

struct tdat_model;
struct tdat_symbols;

struct tdat_symbol {
	const char *name; /* has no NUL, and lives as long as the table; NULL for no symbol */
	size_t length;
	uint64_t address; /* where the symbol starts */
};

/* @load is called for the KALLSYMS text at the first lookup. */
struct tdat_error *tdat_symbols_new(tdat_load_text_fn *load, void *context,
				    struct tdat_symbols **symbols);
void tdat_symbols_free(struct tdat_symbols *symbols);

/*
 * Before any lookup: make a table for each of @model's instances whose events are of the last boot.
 * If no other instance has events, @symbols itself becomes that table.
 */
struct tdat_error *tdat_symbols_attach(struct tdat_symbols *symbols, struct tdat_model *model);

/* The table for the addresses in one instance's events. It lives as long as @symbols. */
struct tdat_symbols *tdat_symbols_of(struct tdat_symbols *symbols, unsigned int instance);

/* Whether tdat_symbols_of() ever gives another table, so that an address alone names nothing. */
bool tdat_symbols_vary(const struct tdat_symbols *symbols);

/* A table that failed to load finds nothing. This gives a copy of its error, and loads nothing. */
struct tdat_error *tdat_symbols_error(const struct tdat_symbols *symbols);

/* The nearest symbol at or below @address. The highest one matches only its own address. */
struct tdat_symbol tdat_symbols_find(struct tdat_symbols *symbols, uint64_t address);

/* Empty for a symbol of the kernel itself. */
struct tdat_span tdat_symbol_module(struct tdat_symbol symbol);

/* tdat_symbols_find() with the module. Without a symbol, the name is empty. */
struct tdat_symbol_info tdat_symbols_describe(struct tdat_symbols *symbols, uint64_t address);

size_t tdat_symbols_count(struct tdat_symbols *symbols);

/*
 * The symbols by address, and aliases in the text's order. @index is below the count. One without
 * a name starts a module of the last boot whose symbols are unknown.
 */
struct tdat_symbol_info tdat_symbols_at(const struct tdat_symbols *symbols, size_t index);

/* Visit all symbols in libtraceevent's order: by address, and aliases in reverse. */
struct tdat_error *tdat_symbols_walk(struct tdat_symbols *symbols, tdat_symbol_fn *visit,
				     void *context);

/* One thread's recent lookups, in any tables that outlive it. Zeroed, it is empty. It is large. */
struct tdat_symbol_cache {
	struct tdat_cached_symbol {
		const struct tdat_symbols *table;
		uint64_t key;
		struct tdat_symbol symbol;
	} slots[1 << TDAT_SYMBOL_CACHE_BITS];
	/* The finished text that some .user, never 0, has made of a key, such as "name+0x1c". */
	struct tdat_cached_text {
		uint64_t user;
		uint64_t key;
		uint8_t length;
		char text[TDAT_CACHED_TEXT_SIZE];
	} texts[1 << TDAT_TEXT_CACHE_BITS];
};

/* tdat_symbols_find() for hot loops. */
static inline struct tdat_symbol tdat_symbols_find_cached(struct tdat_symbols *symbols,
							  struct tdat_symbol_cache *cache,
							  uint64_t address)
{
	struct tdat_cached_symbol *slot =
		&cache->slots[address * 0x9e3779b97f4a7c15 >> (64 - TDAT_SYMBOL_CACHE_BITS)];

	if (unlikely(slot->key != address || slot->table != symbols)) {
		slot->table = symbols;
		slot->key = address;
		slot->symbol = tdat_symbols_find(symbols, address);
	}
	return slot->symbol;
}

#endif
