/* SPDX-License-Identifier: MIT */
/* The kernel_stack and the user_stack that the kernel writes after an event, in that order. */
#ifndef TDAT_EXPORT_STACK_PAIR_H
#define TDAT_EXPORT_STACK_PAIR_H

#include "export/stacks.h"

struct stack_types {
	struct wanted_type kernel;
	struct wanted_type sized; /* the kernel's again, if it has a size field */
	struct wanted_type user;
};

struct stack_pair {
	const char *comm; /* NULL while it has neither stack */
	/* Addresses as uint64_t, the innermost first. */
	struct buffer kernel;
	struct buffer user;
};

struct tdat_error *stack_types_find(struct tdat_reader *reader, struct stack_types *types);

/* Keep the stack of @row, which has one of @types. */
struct tdat_error *stack_pair_read(struct stack_pair *pair, const struct stack_types *types,
				   const struct row *row);

/* Add the task, the user's frames and the kernel's to @tree as one stack. */
void stack_pair_weigh(const struct stack_pair *pair, struct stack_tree *tree, uint64_t weight);

static inline void stack_pair_clear(struct stack_pair *pair)
{
	pair->comm = NULL;
	pair->kernel.size = pair->user.size = 0;
}

static inline void stack_pair_release(struct stack_pair *pair)
{
	buffer_release(&pair->kernel);
	buffer_release(&pair->user);
}

#endif
