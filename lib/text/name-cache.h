/* SPDX-License-Identifier: MIT */
/*
 * One thread's recent function names, for the tracers that print one on every line. An address and
 * its text share a cache line, so that an event costs at most one miss.
 */
#ifndef TDAT_TEXT_NAME_CACHE_H
#define TDAT_TEXT_NAME_CACHE_H

#include "base/apart.h"
#include "event/symbols/symbols.h"
#include "text/output.h"

#define TDAT_NAME_CACHE_BITS 13

struct tdat_cached_name {
	uint64_t address;
	uint64_t length; /* 0 in an empty slot */
	char text[TDAT_CACHE_LINE - 2 * sizeof(uint64_t)];
};

/* Zeroed, it is empty. */
struct tdat_name_cache {
	char room[((1 << TDAT_NAME_CACHE_BITS) + 1) * sizeof(struct tdat_cached_name)];
};

/* They start on a cache line. An allocator promises less. */
static inline struct tdat_cached_name *tdat_name_slots(struct tdat_name_cache *cache)
{
	return (void *)(cache->room + -(uintptr_t)cache->room % TDAT_CACHE_LINE);
}

/* The only place for @address, which may hold another. */
static inline struct tdat_cached_name *tdat_name_slot(struct tdat_cached_name *slots,
						      uint64_t address)
{
	return &slots[address * 0x9e3779b97f4a7c15 >> (64 - TDAT_NAME_CACHE_BITS)];
}

/* Put the name of the function at @address in @slot. False if it has none, or none that fits. */
static inline bool tdat_name_fill(struct tdat_cached_name *slot, uint64_t address,
				  struct tdat_symbol symbol)
{
	if (!symbol.name || !symbol.length || symbol.length > sizeof(slot->text))
		return false;
	slot->address = address;
	slot->length = symbol.length;
	memcpy(slot->text, symbol.name, symbol.length);
	return true;
}

/* Needs room for the whole of .text. The caller has read .length before its first store. */
static inline char *tdat_emit_cached_name(char *to, const struct tdat_cached_name *slot,
					  size_t length)
{
	memcpy(to, slot->text, sizeof(slot->text));
	return to + length;
}

#endif
