/* SPDX-License-Identifier: MIT */
/*
 * The function tracer's indent. Its events carry no depth, so one is guessed: each CPU has a list
 * of names, and a function goes right after the first place that its caller has in it.
 */
#ifndef TDAT_TEXT_BUILTIN_CALLERS_H
#define TDAT_TEXT_BUILTIN_CALLERS_H

#include "event/symbols/symbols.h"
#include "event/type.h"
#include "read/cursor/batches.h"

struct tdat_callers;

struct tdat_error *tdat_callers_new(struct tdat_symbols *symbols, struct tdat_callers **callers);
void tdat_callers_free(struct tdat_callers *callers);

/* What one thread keeps: its batch's calls, and recent ones of any callers that outlive it. */
struct tdat_calls;

/* NULL without memory. */
struct tdat_calls *tdat_calls_new(void);
void tdat_calls_free(struct tdat_calls *calls);

/* How one type of event tells of a call. */
struct tdat_call_type {
	struct tdat_callers *callers;
	const struct tdat_type *type;
	struct tdat_field function, caller;
};

/* Add the call at *@place and those of its type that follow, and move to the last. */
struct tdat_error *tdat_calls_add(struct tdat_calls *calls, struct tdat_call_type kind,
				  const struct tdat_batch *batch, size_t *place);

/* The calls of a CPU share one of these. */
#define TDAT_CALL_LANES (TDAT_MAX_LANES - 1)

/* Use up a lane's calls: store each one's depth at its place. Batches must come in order. */
struct tdat_error *tdat_calls_settle(struct tdat_calls *calls, unsigned int lane, uint32_t *depths);

#endif
