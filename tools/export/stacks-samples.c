// SPDX-License-Identifier: MIT
/* The call chains of CPU samples, by count. */
#include "export/stacks.h"

static struct tdat_error *begin(struct stacks *stacks)
{
	stacks->unit = "sample";
	return samples_init(stacks->own, stacks->tree.reader);
}

static struct tdat_error *add_row(struct stacks *stacks, const struct row *row, uint64_t number)
{
	struct samples *samples = stacks->own;
	struct stack_tree *tree = &stacks->tree;
	struct tdat_error *err;
	struct sample sample;
	uint32_t node;

	if (!row_is(row, &samples->type))
		return NULL;
	if ((err = samples_read(samples, row->event, &sample)))
		return err;
	node = stack_tree_child(tree, STACK_ROOT, FRAME_TASK, row->comm);
	for (size_t i = 0; i < sample.depth; i++)
		node = stack_tree_frame(tree, node, samples_frame(samples, sample.frames[i]));
	stack_tree_weigh(tree, node, 1);
	return NULL;
}

static void release(struct stacks *stacks)
{
	samples_release(stacks->own);
}

const struct stack_source sample_stacks = {
	.name = "samples",
	.title = "CPU samples",
	.needs = "samples",
	.recipe = "--sample cpu-clock",
	.own_size = sizeof(struct samples),
	.begin = begin,
	.add_row = add_row,
	.release = release,
};
