/* SPDX-License-Identifier: MIT */
/*
 * What addresses stand for: kernel symbols, user symbols, printk formats, and the calls of
 * functions.
 *
 * Each table is loaded when it is first needed. Names and texts belong to the reader and live
 * until it is closed, or with a live reader (.follow) until its cursor moves. Any thread may ask.
 */
#ifndef TRACEDAT_SYMBOL_H
#define TRACEDAT_SYMBOL_H

#include "event.h"
#include "reader.h"

/** Callers make room for this struct, so it never grows. The names have no NUL. */
struct tdat_symbol_info {
	uint64_t address;
	struct tdat_span name;
	/** A kernel module, or a user symbol's file. Empty for the kernel's own symbols. */
	struct tdat_span module;
};

/**
 * Find the nearest kernel symbol at or below @address. If there is none, the name is empty. The
 * highest symbol has no known end, and matches only its own address.
 */
TDAT_API struct tdat_error *tdat_reader_find_symbol(struct tdat_reader *reader, uint64_t address,
						    struct tdat_symbol_info *symbol);

/**
 * The same for an address in an event of @instance. The two differ only in a trace that has events
 * both of the last boot, which an instance in reserved memory has kept, and of the one after it.
 */
TDAT_API struct tdat_error *tdat_reader_find_instance_symbol(struct tdat_reader *reader,
							     unsigned int instance,
							     uint64_t address,
							     struct tdat_symbol_info *symbol);

/**
 * Find the user symbol that covers @address in an address space, which the field `space` of a
 * perf_sample event gives. If there is none, the name is empty; .module may still name the file.
 */
TDAT_API struct tdat_error *tdat_reader_find_user_symbol(struct tdat_reader *reader, uint32_t space,
							 uint64_t address,
							 struct tdat_symbol_info *symbol);

/** @symbol lives until this returns. An error ends the walk, and is passed on. */
typedef struct tdat_error *tdat_symbol_fn(void *context, const struct tdat_symbol_info *symbol);

/** Call @visit for each kernel symbol, by rising address. */
TDAT_API struct tdat_error *tdat_reader_walk_symbols(struct tdat_reader *reader,
						     tdat_symbol_fn *visit, void *context);

/**
 * Find the trace_printk() format or tracepoint string at @address; *@text is NULL if there is none.
 * It is without its quotes and a final \n. Other escapes are as the kernel wrote them.
 */
TDAT_API struct tdat_error *tdat_reader_find_printk(struct tdat_reader *reader, uint64_t address,
						    const char **text);

/** An error ends the walk, and is passed on. */
typedef struct tdat_error *tdat_printk_fn(void *context, uint64_t address, const char *text);

/** Call @visit for each trace_printk() format and tracepoint string, by rising address. */
TDAT_API struct tdat_error *tdat_reader_walk_printk(struct tdat_reader *reader,
						    tdat_printk_fn *visit, void *context);

/* How many registers the kernel saves of a call. */
#define TDAT_MAX_ARGUMENTS 6

/** One register of a call. Callers make room for this struct, so it never grows. */
struct tdat_call_argument {
	/** The parameter's name. Empty for "...", and if the trace lacks the function's BTF. */
	const char *name;
	/** An integer has the size of its type, and its sign extended if it has one. */
	uint64_t value;
	/** From 0, where a struct takes several registers. */
	unsigned int part;
	bool is_signed;
};

/**
 * Give the arguments in an event of the function or the function graph tracer. @arguments has room
 * for TDAT_MAX_ARGUMENTS. *@count is 0 for any other event, and for one that was recorded without.
 */
TDAT_API struct tdat_error *tdat_reader_call_arguments(struct tdat_reader *reader,
						       const struct tdat_event *event,
						       struct tdat_call_argument *arguments,
						       size_t *count);

#endif
