// SPDX-License-Identifier: MIT
/*
 * From a task's wakeup until it runs. The latest wakeup counts, so sched_waking does only in a
 * trace without the sched_wakeup that follows it.
 */
#include "latency/view.h"

/* In prev_state, the mark of preemption lies above these. */
#define SLEEPING_STATES 0xff

enum {
	PID,
	COMM,
	SUCCESS,
	TARGET_CPU
};
enum {
	NEXT_PID,
	NEXT_COMM,
	PREV_PID,
	PREV_STATE
};

struct task {
	struct interval wait;
	enum state {
		NOT_WOKEN,
		WAKING, /* maybe before it has left its CPU */
		WOKEN,
	} state;
	bool is_running;
};

static struct task *find_task(struct view *view, uint64_t pid)
{
	return map_get(&view->open, pid, sizeof(struct task));
}

/* A task's row has its latest name. */
static struct tdat_error *assign(struct view *view, struct interval *wait, uint64_t pid,
				 struct tdat_span comm)
{
	struct subject *subject;

	wait->pid = (int32_t)pid;
	if (!(subject = view_assign(view, wait, pid)))
		return out_of_memory();
	subject->name.size = 0;
	buffer_add(&subject->name, comm.data, comm.size);
	return NULL;
}

static struct tdat_error *wake(struct view *view, const struct sighting *seen, enum state state)
{
	uint64_t pid = seen_uint(seen, PID);
	struct task *task;

	if (!pid || (seen->fields[SUCCESS] && !seen_uint(seen, SUCCESS)))
		return NULL;
	if (!(task = find_task(view, pid)))
		return out_of_memory();
	task->state = state;
	task->wait = interval_until(seen, seen->time);
	task->wait.due_on =
		seen->fields[TARGET_CPU] ? (unsigned int)seen_uint(seen, TARGET_CPU) : seen->cpu;
	return assign(view, &task->wait, pid, seen_string(seen, COMM));
}

static struct tdat_error *take_waking(struct view *view, const struct sighting *seen)
{
	return wake(view, seen, WAKING);
}

static struct tdat_error *take_wakeup(struct view *view, const struct sighting *seen)
{
	return wake(view, seen, WOKEN);
}

static struct tdat_error *take_switch(struct view *view, const struct sighting *seen)
{
	struct task *task = find_task(view, seen_uint(seen, PREV_PID));
	uint64_t pid = seen_uint(seen, NEXT_PID);
	struct interval wait;

	if (!task)
		return out_of_memory();
	/* A task that was woken while it ran has not waited, unless it went to sleep meanwhile. */
	if (task->state == WOKEN || !(seen_uint(seen, PREV_STATE) & SLEEPING_STATES))
		task->state = NOT_WOKEN;
	task->is_running = false;

	if (!(task = find_task(view, pid)))
		return out_of_memory();
	task->is_running = true;
	if (task->state == NOT_WOKEN)
		return NULL;
	task->state = NOT_WOKEN;
	wait = interval_until(seen, task->wait.start);
	wait.due_on = task->wait.due_on;
	return assign(view, &wait, pid, seen_string(seen, NEXT_COMM)) ?: view_add(view, &wait);
}

static void end(struct view *view)
{
	const struct task *tasks = (const void *)view->open.records.data;

	for (size_t i = 0; i < view->open.count; i++) {
		if (tasks[i].state != NOT_WOKEN && !tasks[i].is_running)
			view_add_open(view, &tasks[i].wait);
	}
}

static const struct probe probes[] = {
	{ "sched", "sched_waking", { "pid", "comm", "?success", "?target_cpu" }, take_waking },
	{ "sched", "sched_wakeup", { "pid", "comm", "?success", "?target_cpu" }, take_wakeup },
	{ "sched", "sched_wakeup_new", { "pid", "comm", "?success", "?target_cpu" }, take_wakeup },
	{ "sched",
	  "sched_switch",
	  { "next_pid", "next_comm", "prev_pid", "prev_state" },
	  take_switch },
	{ 0 },
};

const struct kind wakeup_kind = {
	.name = "wakeup",
	.title = "Wake-up latency",
	.subject_heading = "task",
	.scope = ON_ANY_CPU,
	.is_per_task = true,
	.probes = probes,
	.end = end,
};
