// SPDX-License-Identifier: MIT
#include "export/stack-pair.h"

/* What the kernel stores in place of an address in one of ftrace's trampolines. */
#define TRAMPOLINE_MARK INT32_MAX

struct tdat_error *stack_types_find(struct tdat_reader *reader, struct stack_types *types)
{
	static const char *const caller[] = { "caller", NULL }, *const size[] = { "size", NULL };

	return wanted_type_find(reader, "ftrace", "kernel_stack", caller, &types->kernel) ?:
	       wanted_type_find(reader, "ftrace", "kernel_stack", size, &types->sized) ?:
	       wanted_type_find(reader, "ftrace", "user_stack", caller, &types->user);
}

/*
 * Some kernels leave stale bytes after .size items. Those before 5.2 end a stack with a long of
 * all ones, and a user stack is filled up with zeros.
 */
struct tdat_error *stack_pair_read(struct stack_pair *pair, const struct stack_types *types,
				   const struct row *row)
{
	bool is_kernel = row_is(row, &types->kernel);
	const struct tdat_field *caller = (is_kernel ? &types->kernel : &types->user)->fields[0];
	struct buffer *addresses = is_kernel ? &pair->kernel : &pair->user;
	uint64_t ones = UINT64_MAX >> (64 - 8 * tdat_field_info(caller)->item_size);
	uint64_t size = row_is(row, &types->sized)
				? tdat_field_uint(types->sized.fields[0], row->event)
				: UINT64_MAX;

	pair->comm = row->comm;
	addresses->size = 0;
	for (size_t i = 0; i < size; i++) {
		/* Past the event's end, this is 0. */
		uint64_t address = tdat_field_item(caller, row->event, i) & ones;

		if (!address || address == ones)
			break;
		if (!is_kernel || address != TRAMPOLINE_MARK)
			buffer_add(addresses, &address, sizeof(address));
	}
	return buffer_error(addresses);
}

static uint32_t descend(struct stack_tree *tree, uint32_t node, enum frame_kind kind,
			const struct buffer *addresses)
{
	const uint64_t *items = (const void *)addresses->data;

	for (size_t i = addresses->size / sizeof(*items); i > 0; i--)
		node = stack_tree_code(tree, node, kind, items[i - 1]);
	return node;
}

void stack_pair_weigh(const struct stack_pair *pair, struct stack_tree *tree, uint64_t weight)
{
	uint32_t task = stack_tree_child(tree, STACK_ROOT, FRAME_TASK, pair->comm);
	uint32_t node = descend(tree, task, FRAME_USER, &pair->user);

	node = descend(tree, node, FRAME_KERNEL, &pair->kernel);
	/* At the end of a folded line, a task's name such as "a 7" would read as a weight. */
	if (node == task)
		node = stack_tree_child(tree, task, FRAME_NOTE, "[no stack]");
	stack_tree_weigh(tree, node, weight);
}
