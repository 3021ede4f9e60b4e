/* SPDX-License-Identifier: MIT */
/* ftrace's user_stack events: a few frames, the leaf first, and the space that names them. */
#ifndef TDAT_EVENT_USER_STACK_H
#define TDAT_EVENT_USER_STACK_H

#include "event/field.h"
#include "event/symbols/user-symbols.h"

/* The kernel's FTRACE_STACK_ENTRIES. */
#define TDAT_USER_STACK_FRAMES 8

struct tdat_user_stack {
	uint32_t space; /* 0 if the trace has no names for it */
	size_t count;
	uint64_t addresses[TDAT_USER_STACK_FRAMES];
};

/* @tgid and @caller are the fields of these names. Without a space, the stack may be left empty. */
struct tdat_user_stack tdat_user_stack_in(struct tdat_user_symbols *symbols,
					  const struct tdat_field *tgid,
					  const struct tdat_field *caller,
					  const struct tdat_event *event);

/* The symbol of frame number @index, or NULL. */
static inline const struct tdat_user_symbol *
tdat_user_stack_symbol(struct tdat_user_symbols *symbols, const struct tdat_user_stack *stack,
		       size_t index)
{
	return tdat_user_symbols_find(symbols, stack->space, stack->addresses[index] - (index > 0));
}

#endif
