// SPDX-License-Identifier: MIT
/* The stacks at which tasks blocked, by the time until they ran again. */
#include <inttypes.h>

#include "cli.h"
#include "export/stack-pair.h"
#include "gaps.h"
#include "selection.h"

/*
 * S, D, T, t and I in prev_state. The bits between are for tasks that are dead or parked, and the
 * mark of preemption is above, at a place that has moved between kernels.
 */
#define BLOCKED_STATES 0x8f

enum {
	PREV_PID,
	PREV_STATE,
	NEXT_PID
};

struct task {
	struct stack_pair pair;
	bool is_blocked;
	/* Where and when it blocked. */
	unsigned int cpu;
	uint64_t since;
};

struct off_cpu {
	struct wanted_type sched_switch;
	struct stack_types types;
	struct map tasks;
	struct tdat_task_names *listed; /* learns nothing, like a selection */
	struct gaps gaps;
	/* Intervals that were left out. */
	uint64_t over_loss, without_stack, without_end;
};

static struct tdat_error *begin(struct stacks *stacks)
{
	static const char *const fields[] = { "prev_pid", "prev_state", "next_pid", NULL };
	struct tdat_reader *reader = stacks->tree.reader;
	struct off_cpu *off = stacks->own;
	struct tdat_error *err;

	stacks->unit = stacks->export->inputs->in_nanoseconds ? "ns" : "tick";
	if ((err = tdat_task_names_create(reader, &off->listed)) ||
	    (err = wanted_type_find(reader, "sched", "sched_switch", fields, &off->sched_switch)) ||
	    (err = stack_types_find(reader, &off->types)))
		return err;
	/* A task may have run on any CPU that lost events. */
	return gaps_find(&off->gaps, reader, stacks->export->all_events);
}

static struct task *find_task(struct off_cpu *off, const struct row *row, uint64_t pid)
{
	return map_get(&off->tasks, row_key(row, (uint32_t)pid), sizeof(struct task));
}

static bool is_chosen(const struct stacks *stacks, int32_t pid, unsigned int cpu)
{
	const struct tdat_selection *chosen = &stacks->export->subjects;
	const struct off_cpu *off = stacks->own;

	return selection_has_cpu(chosen, cpu) &&
	       selection_has_task(chosen, pid, tdat_task_names_find(off->listed, pid));
}

static void resume(struct stacks *stacks, struct task *task, const struct row *row)
{
	struct off_cpu *off = stacks->own;
	uint64_t now = tdat_event_time(row->event);

	task->is_blocked = false;
	if (gaps_meet(&off->gaps, tdat_event_instance(row->event), task->since, now))
		off->over_loss++;
	else if (!task->pair.comm)
		off->without_stack++;
	else if (now > task->since)
		stack_pair_weigh(&task->pair, &stacks->tree, now - task->since);
}

static struct tdat_error *add_switch(struct stacks *stacks, const struct row *row)
{
	struct off_cpu *off = stacks->own;
	const struct tdat_field *const *fields = off->sched_switch.fields;
	uint64_t pid = tdat_field_uint(fields[PREV_PID], row->event);
	struct task *task = find_task(off, row, pid);

	if (!task)
		return out_of_memory();
	off->without_end += task->is_blocked;
	task->cpu = tdat_event_cpu(row->event);
	task->is_blocked = pid &&
			   tdat_field_uint(fields[PREV_STATE], row->event) & BLOCKED_STATES &&
			   is_chosen(stacks, (int32_t)pid, task->cpu);
	task->since = tdat_event_time(row->event);
	stack_pair_clear(&task->pair);

	if (!(task = find_task(off, row, tdat_field_uint(fields[NEXT_PID], row->event))))
		return out_of_memory();
	if (task->is_blocked)
		resume(stacks, task, row);
	return NULL;
}

/* The stacks of a switch come after it, and still bear the pid of the task that leaves. */
static struct tdat_error *add_row(struct stacks *stacks, const struct row *row, uint64_t number)
{
	struct off_cpu *off = stacks->own;
	bool is_kernel = row_is(row, &off->types.kernel);
	struct task *task;

	if (row_is(row, &off->sched_switch))
		return add_switch(stacks, row);
	if (!is_kernel && !row_is(row, &off->types.user))
		return NULL;
	if (!(task = find_task(off, row, (uint32_t)tdat_event_pid(row->event))))
		return out_of_memory();
	if (!task->is_blocked || task->cpu != tdat_event_cpu(row->event) ||
	    (is_kernel ? task->pair.kernel.size : task->pair.user.size))
		return NULL;
	return stack_pair_read(&task->pair, &off->types, row);
}

static void end(struct stacks *stacks)
{
	struct off_cpu *off = stacks->own;
	const struct task *tasks = (const void *)off->tasks.records.data;

	for (size_t i = 0; i < off->tasks.count; i++)
		off->without_end += tasks[i].is_blocked;
}

static void announce(const struct stacks *stacks)
{
	const struct off_cpu *off = stacks->own;

	if (off->over_loss || off->without_stack || off->without_end)
		cli_message("intervals left out: %" PRIu64 " over lost events, %" PRIu64
			    " without a stack, %" PRIu64 " without an end",
			    off->over_loss, off->without_stack, off->without_end);
}

static void release(struct stacks *stacks)
{
	struct off_cpu *off = stacks->own;
	struct task *tasks = (void *)off->tasks.records.data;

	for (size_t i = 0; i < off->tasks.count; i++)
		stack_pair_release(&tasks[i].pair);
	map_release(&off->tasks);
	tdat_task_names_free(off->listed);
	gaps_release(&off->gaps);
}

const struct stack_source off_cpu_stacks = {
	.name = "off-cpu",
	.title = "Time blocked",
	.needs = "task that blocks with a stack and runs again",
	.recipe = "-e sched_switch -T",
	.only_on_request = true,
	.sees_all = true,
	.own_size = sizeof(struct off_cpu),
	.begin = begin,
	.add_row = add_row,
	.end = end,
	.announce = announce,
	.release = release,
};
