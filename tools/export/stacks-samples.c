// SPDX-License-Identifier: MIT
/* The call chains of samples. */
#include "counters/readings.h"
#include "export/stacks.h"

static struct tdat_error *begin(struct stacks *stacks)
{
	stacks->unit = "sample";
	return samples_init(stacks->own, stacks->tree.reader);
}

/*
 * To keep to a frequency, the kernel varies the period of any event but a clock. The number of
 * samples then tells where the time went, and only their periods tell where the events were.
 */
static uint64_t weigh(struct stacks *stacks, const struct row *row, const struct sample *sample)
{
	if (counter_is_clock(samples_event_name(stacks->own, row->event)))
		return 1;
	stacks->unit = "event";
	return sample->period;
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
	stack_tree_weigh(tree, node, weigh(stacks, row, &sample));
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
