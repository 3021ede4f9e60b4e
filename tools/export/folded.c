// SPDX-License-Identifier: MIT
/* Folded stacks: a line for each, such as "bash;ksys_read;vfs_read 42". */
#include "export/stacks.h"

static struct tdat_error *write_lines(const struct stacks *stacks, struct buffer *out)
{
	const struct stack_tree *tree = &stacks->tree;
	struct buffer path = { 0 }; /* with a semicolon before each name */
	struct tdat_error *err = NULL;
	uint32_t depth = 0;

	for (uint32_t at = STACK_ROOT; !err && (at = stack_tree_next(tree, at)); depth++) {
		const struct stack_node *node = stack_tree_node(tree, at);

		for (; depth >= node->depth && path.size; depth--)
			buffer_keep(&path, memrchr(path.data, ';', path.size));
		buffer_add_char(&path, ';');
		buffer_add_text(&path, stack_tree_name(tree, at));
		if ((err = buffer_error(&path)) || !node->self)
			continue;
		buffer_add(out, path.data + 1, path.size - 1);
		buffer_add_char(out, ' ');
		buffer_add_integer(out, node->self, false);
		buffer_add_char(out, '\n');
		err = stacks_drain(stacks, out);
	}
	buffer_release(&path);
	return err;
}

static struct tdat_error *end(struct export *export)
{
	return stacks_end(export, write_lines);
}

const struct export_format folded_format = {
	.name = "folded",
	.extensions = { ".folded" },
	STACKS_FORMAT,
	.end = end,
};
