/* SPDX-License-Identifier: MIT */
/* The kernel's trace_printk() formats and tracepoint strings by address. For any thread. */
#ifndef TDAT_EVENT_PRINTK_H
#define TDAT_EVENT_PRINTK_H

#include "event/lazy.h"

struct tdat_printk;

struct tdat_printk_string {
	uint64_t address;
	/* Without its quotes and a final \n, other escapes as typed. Has a NUL. */
	const char *text;
	size_t length;
	size_t index; /* below tdat_printk_count(), for keeping something per string */
};

/* @load is called for the PRINTK text at the first lookup or count. */
struct tdat_error *tdat_printk_new(tdat_load_text_fn *load, void *context,
				   struct tdat_printk **printk);
void tdat_printk_free(struct tdat_printk *printk);

/* A table that failed to load is empty. This gives a copy of its error, and loads nothing. */
struct tdat_error *tdat_printk_error(const struct tdat_printk *printk);

size_t tdat_printk_count(struct tdat_printk *printk);

/* The strings by rising address. @index is below tdat_printk_count(). */
const struct tdat_printk_string *tdat_printk_at(const struct tdat_printk *printk, size_t index);

/* The string at exactly @address, or NULL. It lives as long as the table. */
const struct tdat_printk_string *tdat_printk_find(struct tdat_printk *printk, uint64_t address);

#endif
