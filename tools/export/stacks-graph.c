// SPDX-License-Identifier: MIT
/*
 * The function graph by self time: a call's duration, less those of its callees. Durations are the
 * kernel's own, from the exit event, and so are nanoseconds whatever the trace's clock.
 */
#include <inttypes.h>

#include "cli.h"
#include "export/stacks.h"

enum {
	FUNC,
	DEPTH,
	CALLTIME,
	RETTIME
};

struct call {
	uint64_t function;
	int64_t depth;
	uint64_t callees_ns;
	uint32_t node;
};

struct task {
	struct buffer calls; /* struct call: those that are open, the outermost first */
	/* Of its last entry or exit. */
	uint64_t row_number;
	unsigned int cpu;
};

struct graph {
	struct wanted_type entry, entry_with_caller, exit;
	struct map tasks;
	struct map losses;  /* for each CPU, the number of the row after its last one */
	uint64_t unmatched; /* entries and exits */
};

static struct tdat_error *begin(struct stacks *stacks)
{
	static const char *const entry[] = { "func", "depth", NULL };
	static const char *const exit[] = { "func", "depth", "calltime", "rettime", NULL };
	struct tdat_reader *reader = stacks->tree.reader;
	struct graph *graph = stacks->own;

	stacks->unit = "ns";
	return wanted_type_find(reader, "ftrace", "funcgraph_entry", entry, &graph->entry) ?:
	       wanted_type_find(reader, "ftrace", "fgraph_retaddr_entry", entry, &graph->entry_with_caller) ?:
	       wanted_type_find(reader, "ftrace", "funcgraph_exit", exit, &graph->exit);
}

static struct call *innermost(const struct task *task)
{
	return task->calls.size ? (struct call *)(void *)(task->calls.data + task->calls.size) - 1
				: NULL;
}

/* Close the innermost call, whose own share is @self_ns. */
static void close_call(struct task *task, uint64_t self_ns)
{
	uint64_t spent_ns = innermost(task)->callees_ns + self_ns;

	task->calls.size -= sizeof(struct call);
	if (task->calls.size)
		innermost(task)->callees_ns += spent_ns;
}

/* The calls at @depth and deeper have ended unseen. */
static void abandon_calls(struct graph *graph, struct task *task, int64_t depth)
{
	for (; task->calls.size && innermost(task)->depth >= depth; graph->unmatched++)
		close_call(task, 0);
}

static struct tdat_error *enter(struct stacks *stacks, struct task *task, const struct row *row,
				struct call *call)
{
	struct stack_tree *tree = &stacks->tree;
	uint32_t parent;

	abandon_calls(stacks->own, task, call->depth);
	if (task->calls.size) {
		parent = innermost(task)->node;
	} else {
		parent = stack_tree_child(tree, STACK_ROOT, FRAME_TASK, row->comm);
		if (call->depth > 0)
			parent = stack_tree_child(tree, parent, FRAME_NOTE, "[unknown]");
	}
	call->node = stack_tree_code(tree, parent, FRAME_KERNEL, call->function);
	buffer_add(&task->calls, call, sizeof(*call));
	return buffer_error(&task->calls);
}

static void leave(struct stacks *stacks, struct task *task, const struct row *row,
		  const struct call *call)
{
	struct graph *graph = stacks->own;
	uint64_t ns = excess(tdat_field_uint(graph->exit.fields[RETTIME], row->event),
			     tdat_field_uint(graph->exit.fields[CALLTIME], row->event));
	const struct call *open;

	while ((open = innermost(task)) && open->depth > call->depth)
		abandon_calls(graph, task, open->depth);
	if (!open || open->depth != call->depth || open->function != call->function) {
		abandon_calls(graph, task, call->depth);
		graph->unmatched++;
		return;
	}
	ns = excess(ns, open->callees_ns);
	stack_tree_weigh(&stacks->tree, open->node, ns);
	close_call(task, ns);
}

static uint64_t *last_loss(struct graph *graph, const struct row *row, unsigned int cpu)
{
	return map_get(&graph->losses, row_key(row, cpu), sizeof(uint64_t));
}

/* After a loss where the task was or is, an exit may belong to another call than it seems to. */
static struct tdat_error *follow_task(struct graph *graph, struct task *task, const struct row *row,
				      uint64_t number)
{
	const unsigned int cpus[] = { task->cpu, tdat_event_cpu(row->event) };

	for (size_t i = 0; graph->losses.count && i < ARRAY_SIZE(cpus); i++) {
		const uint64_t *loss = last_loss(graph, row, cpus[i]);

		if (!loss)
			return out_of_memory();
		if (*loss > task->row_number)
			abandon_calls(graph, task, INT64_MIN);
	}
	task->cpu = cpus[1];
	task->row_number = number;
	return NULL;
}

static struct tdat_error *add_call(struct stacks *stacks, const struct wanted_type *type,
				   const struct row *row, uint64_t number)
{
	struct graph *graph = stacks->own;
	uint32_t id = key_of_task(tdat_event_pid(row->event), tdat_event_cpu(row->event));
	struct task *task = map_get(&graph->tasks, row_key(row, id), sizeof(*task));
	struct call call = {
		.function = tdat_field_uint(type->fields[FUNC], row->event),
		.depth = tdat_field_int(type->fields[DEPTH], row->event),
	};
	struct tdat_error *err;

	if (!task)
		return out_of_memory();
	if ((err = follow_task(graph, task, row, number)))
		return err;
	if (type != &graph->exit)
		return enter(stacks, task, row, &call);
	leave(stacks, task, row, &call);
	return NULL;
}

static struct tdat_error *add_row(struct stacks *stacks, const struct row *row, uint64_t number)
{
	struct graph *graph = stacks->own;
	const struct wanted_type *types[] = { &graph->entry, &graph->exit,
					      &graph->entry_with_caller };

	if (row_lost(row)) {
		uint64_t *loss = last_loss(graph, row, tdat_event_cpu(row->event));

		if (!loss)
			return out_of_memory();
		*loss = number;
	}
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (row_is(row, types[i]))
			return add_call(stacks, types[i], row, number);
	}
	return NULL;
}

static void end(struct stacks *stacks)
{
	struct graph *graph = stacks->own;
	struct task *tasks = (void *)graph->tasks.records.data;

	for (size_t i = 0; i < graph->tasks.count; i++)
		abandon_calls(graph, &tasks[i], INT64_MIN);
}

static void announce(const struct stacks *stacks)
{
	const struct graph *graph = stacks->own;

	if (graph->unmatched)
		cli_message(
			"function entries and exits left out for want of their other half: %" PRIu64,
			graph->unmatched);
}

static void release(struct stacks *stacks)
{
	struct graph *graph = stacks->own;
	struct task *tasks = (void *)graph->tasks.records.data;

	for (size_t i = 0; i < graph->tasks.count; i++)
		buffer_release(&tasks[i].calls);
	map_release(&graph->tasks);
	map_release(&graph->losses);
}

const struct stack_source graph_stacks = {
	.name = "graph",
	.title = "Time in kernel functions",
	.needs = "whole function calls",
	.recipe = "-p function_graph",
	.own_size = sizeof(struct graph),
	.begin = begin,
	.add_row = add_row,
	.end = end,
	.announce = announce,
	.release = release,
};
