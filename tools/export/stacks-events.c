// SPDX-License-Identifier: MIT
/* Stack events by count. The kernel stack and the user stack of one event count as one. */
#include "export/stack-pair.h"

/* The bits of common_flags for hard and soft interrupts and NMIs. */
#define CONTEXT_FLAGS 0x58

/* One context of one CPU. An interrupt may come between the two stacks, and has its own. */
struct lane {
	struct stack_pair pair;
	int32_t pid;
	uint64_t row_number; /* of the kernel stack that waits in .pair */
};

struct events {
	struct stack_types types;
	struct map lanes;
	struct map losses; /* for each CPU, the number of the row after its last one */
};

static struct tdat_error *begin(struct stacks *stacks)
{
	struct events *events = stacks->own;

	stacks->unit = "stack";
	return stack_types_find(stacks->tree.reader, &events->types);
}

static uint32_t context_of(const struct row *row)
{
	const struct column *first = row->type->columns;

	if (!row->type->column_count || strcmp(first->name, "common_flags") != 0)
		return 0;
	return tdat_field_uint(first->field, row->event) & CONTEXT_FLAGS;
}

static void flush(struct stacks *stacks, struct lane *lane)
{
	if (lane->pair.comm)
		stack_pair_weigh(&lane->pair, &stacks->tree, 1);
	stack_pair_clear(&lane->pair);
}

static struct tdat_error *add_row(struct stacks *stacks, const struct row *row, uint64_t number)
{
	struct events *events = stacks->own;
	bool is_user = row_is(row, &events->types.user);
	bool is_stack = is_user || row_is(row, &events->types.kernel);
	struct tdat_error *err;
	struct lane *lane;
	unsigned int cpu;
	uint64_t *loss;

	if (!is_stack && !events->lanes.count)
		return NULL;
	cpu = tdat_event_cpu(row->event);
	lane = map_get(&events->lanes, row_key(row, cpu << 8 | context_of(row)), sizeof(*lane));
	loss = map_get(&events->losses, row_key(row, cpu), sizeof(*loss));
	if (!lane || !loss)
		return out_of_memory();
	if (row_lost(row))
		*loss = number;
	if (!is_user || lane->pid != tdat_event_pid(row->event) || *loss > lane->row_number)
		flush(stacks, lane);
	if (!is_stack)
		return NULL;
	lane->pid = tdat_event_pid(row->event);
	lane->row_number = number;
	if (!(err = stack_pair_read(&lane->pair, &events->types, row)) && is_user)
		flush(stacks, lane);
	return err;
}

static void end(struct stacks *stacks)
{
	struct events *events = stacks->own;
	struct lane *lanes = (void *)events->lanes.records.data;

	for (size_t i = 0; i < events->lanes.count; i++)
		flush(stacks, &lanes[i]);
}

static void release(struct stacks *stacks)
{
	struct events *events = stacks->own;
	struct lane *lanes = (void *)events->lanes.records.data;

	for (size_t i = 0; i < events->lanes.count; i++)
		stack_pair_release(&lanes[i].pair);
	map_release(&events->lanes);
	map_release(&events->losses);
}

const struct stack_source event_stacks = {
	.name = "events",
	.title = "Stacks of events",
	.needs = "stack events",
	.recipe = "-e EVENT -T",
	.own_size = sizeof(struct events),
	.begin = begin,
	.add_row = add_row,
	.end = end,
	.release = release,
};
