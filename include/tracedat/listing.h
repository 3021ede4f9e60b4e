/* SPDX-License-Identifier: MIT */
/*
 * Listing what a trace knows of its kernel: event types, symbols and printk formats.
 *
 * An item lives until its visitor returns, and its strings as long as the reader. An error from a
 * visitor ends the walk, and is passed on.
 */
#ifndef TRACEDAT_LISTING_H
#define TRACEDAT_LISTING_H

#include "reader.h"

struct tdat_type_info {
	const char *system;
	const char *name;
	unsigned int id;
	/** The kernel's format file. */
	struct tdat_span format;
};

enum tdat_type_order {
	TDAT_TYPES_BY_ID,
	TDAT_TYPES_BY_NAME, /* by system first */
	TDAT_TYPES_AS_STORED,
};

typedef struct tdat_error *tdat_type_fn(void *context, const struct tdat_type_info *type);

/** Call @visit for each event type that the trace describes, whether it has events or not. */
TDAT_API struct tdat_error *tdat_reader_walk_types(struct tdat_reader *reader,
						   enum tdat_type_order order, tdat_type_fn *visit,
						   void *context);

struct tdat_symbol_info {
	uint64_t address;
	struct tdat_span name;
	/** Empty for the kernel's own symbols. */
	struct tdat_span module;
};

typedef struct tdat_error *tdat_symbol_fn(void *context, const struct tdat_symbol_info *symbol);

/** Call @visit for each kernel symbol, by rising address. */
TDAT_API struct tdat_error *tdat_reader_walk_symbols(struct tdat_reader *reader,
						     tdat_symbol_fn *visit, void *context);

/** @text is without its quotes and a final \n. Other escapes are as the kernel wrote them. */
typedef struct tdat_error *tdat_printk_fn(void *context, uint64_t address, const char *text);

/** Call @visit for each trace_printk() format and tracepoint string, by rising address. */
TDAT_API struct tdat_error *tdat_reader_walk_printk(struct tdat_reader *reader,
						    tdat_printk_fn *visit, void *context);

#endif
