// SPDX-License-Identifier: MIT
/*
 * What each CPU runs, and the waits of each task. The latest wake-up counts, so sched_waking does
 * only in a trace without the sched_wakeup that follows it.
 */
#include <string.h>

#include "analysis/intervals/engine.h"

enum {
	PID,
	COMM,
	SUCCESS,
	TARGET_CPU,
	PRIO
};
enum {
	PREV_PID,
	PREV_STATE,
	NEXT_PID,
	NEXT_COMM,
	NEXT_PRIO,
	PREV_COMM,
	PREV_PRIO
};
enum {
	MIGRATED_PID,
	ORIG_CPU,
	DEST_CPU
};

struct tdat_task_state {
	unsigned int instance;
	int32_t pid;
	enum {
		NOT_SEEN,
		ON_CPU,
		OFF_CPU,
	} place;
	/* Of its last switch out. */
	uint64_t left_at, left_state;
	unsigned int left_cpu;
	bool ran_unseen; /* since then */

	enum tdat_wakeup_stage wakeup;
	bool is_waiting;       /* it is woken, and known to be on no CPU */
	bool ran_since_wakeup; /* an event bears its pid, and no switch has let it run */
	uint64_t woken_at;
	unsigned int target_cpu;
	char comm[TDAT_COMM_SIZE];
};

static struct tdat_task_state *get_task(struct tdat_intervals *intervals,
					const struct tdat_match *match, int32_t pid)
{
	struct tdat_task_state *task =
		tdat_map_get(&intervals->tasks, tdat_key_of_pair(match->instance, (uint32_t)pid));

	if (task) {
		task->instance = match->instance;
		task->pid = pid;
	}
	return task;
}

static int32_t priority_in(const struct tdat_match *match, unsigned int field)
{
	return match->fields[field] ? (int32_t)tdat_match_uint(match, field) : INT32_MAX;
}

static struct tdat_named_task task_in(const struct tdat_match *match, unsigned int pid,
				      unsigned int comm, unsigned int priority)
{
	return (struct tdat_named_task){ (int32_t)tdat_match_uint(match, pid),
					 priority_in(match, priority),
					 tdat_match_string(match, comm) };
}

/* The task's wait of @kind, as far as its start tells. */
static struct tdat_interval open_wait(const struct tdat_task_state *task,
				      enum tdat_interval_kind kind)
{
	struct tdat_interval wait = { .kind = kind,
				      .status = TDAT_INTERVAL_WITHOUT_END,
				      .instance = task->instance,
				      .pid = task->pid };

	if (kind == TDAT_INTERVAL_WAKEUP) {
		wait.start = wait.end = task->woken_at;
		wait.cpu = task->target_cpu;
		wait.name = (struct tdat_span){ task->comm, strnlen(task->comm, TDAT_COMM_SIZE) };
	} else {
		wait.start = wait.end = task->left_at;
		wait.cpu = task->left_cpu;
		wait.state = task->left_state;
	}
	return wait;
}

/* The event of @match shows that the task has run since the wait began. */
static struct tdat_error *abandon_wait(struct tdat_intervals *intervals,
				       const struct tdat_task_state *task,
				       enum tdat_interval_kind kind, const struct tdat_match *match)
{
	struct tdat_wait wait = { open_wait(task, kind), .ran_by = match->time };
	struct tdat_unseen_run run = { { task->instance, task->target_cpu, task->pid },
				       { task->woken_at, match->time } };
	struct tdat_error *err;

	if (kind == TDAT_INTERVAL_WAKEUP && task->wakeup == TDAT_WOKEN &&
	    (err = tdat_coverage_add_unseen_run(&intervals->coverage, run)))
		return err;
	return tdat_intervals_add_wait(intervals, &wait);
}

static struct tdat_error *note_cpu_use(struct tdat_intervals *intervals,
				       const struct tdat_task_state *task, uint64_t cpu)
{
	return tdat_coverage_add_cpu_use(&intervals->coverage,
					 (struct tdat_task_on_cpu){ .instance = task->instance,
								    .cpu = (unsigned int)cpu,
								    .pid = task->pid });
}

static bool runs_another(const struct tdat_intervals *intervals, unsigned int cpu,
			 const struct tdat_task_state *task)
{
	const struct tdat_cpu_state *state =
		tdat_map_find(&intervals->cpus, tdat_key_of_pair(task->instance, cpu));

	return state && state->saw_switch && state->running != task->pid;
}

static struct tdat_error *wake(struct tdat_intervals *intervals, const struct tdat_match *match,
			       enum tdat_wakeup_stage wakeup, bool is_new)
{
	int32_t pid = (int32_t)tdat_match_uint(match, PID);
	struct tdat_span comm = tdat_match_string(match, COMM);
	bool has_target = match->fields[TARGET_CPU];
	struct tdat_task_state *task;
	struct tdat_error *err;

	if (!pid || (match->fields[SUCCESS] && !tdat_match_uint(match, SUCCESS)))
		return NULL;
	if (!(task = get_task(intervals, match, pid)))
		return tdat_error_nomem();
	/* Only a task that has run since can be woken again. */
	if (task->is_waiting && task->wakeup >= wakeup) {
		task->ran_unseen = true;
		if ((err = abandon_wait(intervals, task, TDAT_INTERVAL_WAKEUP, match)))
			return err;
	}
	task->wakeup = wakeup;
	task->ran_since_wakeup = false;
	task->woken_at = match->time;
	task->target_cpu =
		has_target ? (unsigned int)tdat_match_uint(match, TARGET_CPU) : match->cpu;
	task->is_waiting = task->place == OFF_CPU ||
			   (has_target && runs_another(intervals, task->target_cpu, task));
	memset(task->comm, 0, TDAT_COMM_SIZE);
	memcpy(task->comm, comm.data, MIN(comm.size, TDAT_COMM_SIZE));
	if (tdat_follows_states(intervals) &&
	    (err = tdat_states_wake(
		     intervals, match, task_in(match, PID, COMM, PRIO),
		     (struct tdat_state_wakeup){ wakeup, task->target_cpu, is_new })))
		return err;
	/* sched_waking has the CPU on which the task last ran, which may be before the trace. */
	if (wakeup == TDAT_WAKING && task->place == NOT_SEEN)
		return NULL;
	return note_cpu_use(intervals, task, task->target_cpu);
}

static struct tdat_error *handle_waking(void *context, const struct tdat_match *match)
{
	struct tdat_intervals *intervals = context;

	tdat_coverage_of(&intervals->coverage, match->instance)->has_wakings = true;
	return wake(intervals, match, TDAT_WAKING, false);
}

static struct tdat_error *handle_wakeup(void *context, const struct tdat_match *match)
{
	struct tdat_intervals *intervals = context;

	tdat_coverage_of(&intervals->coverage, match->instance)->has_wakeups = true;
	return wake(intervals, match, TDAT_WOKEN, false);
}

/* No sched_waking comes before this one, so it says nothing of whether those are followed. */
static struct tdat_error *handle_new_task(void *intervals, const struct tdat_match *match)
{
	return wake(intervals, match, TDAT_WOKEN, true);
}

static struct tdat_error *handle_migration(void *intervals, const struct tdat_match *match)
{
	struct tdat_task_state *task =
		get_task(intervals, match, (int32_t)tdat_match_uint(match, MIGRATED_PID));
	struct tdat_error *err;

	if (!task)
		return tdat_error_nomem();
	if (tdat_follows_states(intervals) &&
	    (err = tdat_states_migrate(intervals, match, task->pid,
				       (unsigned int)tdat_match_uint(match, DEST_CPU))))
		return err;
	if ((task->place != NOT_SEEN || task->wakeup == TDAT_WOKEN) &&
	    (err = note_cpu_use(intervals, task, tdat_match_uint(match, ORIG_CPU))))
		return err;
	return note_cpu_use(intervals, task, tdat_match_uint(match, DEST_CPU));
}

struct tdat_error *tdat_intervals_find_running(struct tdat_intervals *intervals,
					       const struct tdat_match *match, int32_t pid)
{
	struct tdat_cpu_state *cpu = intervals->cpu, old = *cpu;
	struct tdat_task_state *task =
		tdat_map_find(&intervals->tasks, tdat_key_of_pair(match->instance, (uint32_t)pid));
	struct tdat_error *err;

	if (task && task->wakeup == TDAT_WOKEN)
		task->ran_since_wakeup = true;

	if (tdat_follows_states(intervals) &&
	    (err = tdat_states_find_running(intervals, match, pid)))
		return err;
	cpu->running = pid;
	cpu->since = match->time;
	cpu->saw_switch = false;
	/* A CPU's data may start with the events that follow a switch, and so with two tasks. */
	cpu->previous = old.previous == TDAT_NO_PID ? old.running : pid;
	if (old.previous == TDAT_NO_PID)
		return NULL;
	err = tdat_coverage_add_break(&intervals->coverage, match->instance,
				      (struct tdat_period){ old.since, match->time }, old.running,
				      pid);
	if (err || !old.saw_switch)
		return err;
	/* That switch tells more, now that one of its tasks is known to be unlisted. */
	return tdat_coverage_add_switch(&intervals->coverage, match->instance, old.running,
					old.previous);
}

static struct tdat_error *switch_out(struct tdat_intervals *intervals,
				     const struct tdat_match *match, int32_t pid)
{
	struct tdat_task_state *task = get_task(intervals, match, pid);
	uint64_t state = tdat_match_uint(match, PREV_STATE);
	struct tdat_error *err;

	if (!task)
		return tdat_error_nomem();
	if ((task->place == OFF_CPU &&
	     (err = abandon_wait(intervals, task, TDAT_INTERVAL_OFF_CPU, match))) ||
	    (task->is_waiting &&
	     (err = abandon_wait(intervals, task, TDAT_INTERVAL_WAKEUP, match))))
		return err;
	/* A task that was woken while it ran has not waited, unless it went to sleep meanwhile. */
	task->is_waiting =
		task->wakeup == TDAT_WAKING && !task->is_waiting && state & TDAT_SLEEPING_STATES;
	task->wakeup = task->is_waiting ? TDAT_WAKING : TDAT_NOT_WOKEN;
	task->place = OFF_CPU;
	task->left_at = match->time;
	task->left_state = state;
	task->left_cpu = match->cpu;
	task->ran_unseen = false;
	return NULL;
}

static struct tdat_error *end_off_cpu(struct tdat_intervals *intervals,
				      const struct tdat_match *match,
				      const struct tdat_task_state *task)
{
	struct tdat_wait wait = {
		.interval = tdat_interval_until(match, TDAT_INTERVAL_OFF_CPU, task->left_at),
		.ran_by = match->time,
		.wakeup = task->wakeup,
		.ran_unseen = task->ran_unseen,
	};

	wait.interval.pid = task->pid;
	wait.interval.state = task->left_state;
	return tdat_intervals_add_wait(intervals, &wait);
}

static struct tdat_error *end_wakeup(struct tdat_intervals *intervals,
				     const struct tdat_match *match,
				     const struct tdat_task_state *task)
{
	const struct tdat_cpu_state *cpu = intervals->cpu;
	struct tdat_wait wait = {
		.interval = tdat_interval_until(match, TDAT_INTERVAL_WAKEUP,
						task->wakeup ? task->woken_at : match->time),
		.ran_by = match->time,
		.wakeup = task->wakeup,
		.ran_unseen = task->wakeup && task->ran_since_wakeup,
		.target_cpu = task->target_cpu,
		.found_idle_cpu = task->target_cpu == match->cpu && !cpu->running &&
				  cpu->saw_switch && cpu->since <= task->woken_at,
	};

	wait.interval.status = task->wakeup ? TDAT_INTERVAL_KNOWN : TDAT_INTERVAL_WITHOUT_START;
	wait.interval.pid = task->pid;
	wait.interval.name = tdat_match_string(match, NEXT_COMM);
	wait.interval.priority = priority_in(match, NEXT_PRIO);
	return tdat_intervals_add_wait(intervals, &wait);
}

static struct tdat_error *switch_in(struct tdat_intervals *intervals,
				    const struct tdat_match *match, int32_t pid)
{
	struct tdat_task_state *task = get_task(intervals, match, pid);
	struct tdat_error *err = NULL;

	if (!task)
		return tdat_error_nomem();
	if (tdat_intervals_wants(intervals, TDAT_INTERVAL_OFF_CPU) && task->place == OFF_CPU)
		err = end_off_cpu(intervals, match, task);
	if (!err && tdat_intervals_wants(intervals, TDAT_INTERVAL_WAKEUP) &&
	    (task->wakeup || (task->place == OFF_CPU && task->left_state & TDAT_SLEEPING_STATES)))
		err = end_wakeup(intervals, match, task);
	task->place = ON_CPU;
	task->wakeup = TDAT_NOT_WOKEN;
	task->is_waiting = false;
	return err;
}

static struct tdat_error *handle_switch(void *context, const struct tdat_match *match)
{
	struct tdat_intervals *intervals = context;
	struct tdat_cpu_state *cpu = intervals->cpu;
	int32_t prev = (int32_t)tdat_match_uint(match, PREV_PID);
	int32_t next = (int32_t)tdat_match_uint(match, NEXT_PID);
	struct tdat_error *err;

	if ((prev != cpu->running && (err = tdat_intervals_find_running(intervals, match, prev))) ||
	    (err = tdat_coverage_add_switch(&intervals->coverage, match->instance, prev, next)) ||
	    (prev && (err = switch_out(intervals, match, prev))) ||
	    (next && (err = switch_in(intervals, match, next))))
		return err;
	if (tdat_follows_states(intervals) &&
	    (err = tdat_states_switch(intervals, match,
				      task_in(match, PREV_PID, PREV_COMM, PREV_PRIO),
				      tdat_match_uint(match, PREV_STATE),
				      task_in(match, NEXT_PID, NEXT_COMM, NEXT_PRIO))))
		return err;
	cpu->previous = prev;
	cpu->running = next;
	cpu->since = match->time;
	cpu->saw_switch = true;
	return NULL;
}

static struct tdat_error *finish(struct tdat_intervals *intervals)
{
	tdat_array_for_each(task, &intervals->tasks) {
		struct tdat_wait wakeup = { .interval = open_wait(task, TDAT_INTERVAL_WAKEUP) };
		struct tdat_wait off_cpu = { .interval = open_wait(task, TDAT_INTERVAL_OFF_CPU) };
		struct tdat_error *err;

		if ((task->wakeup && task->place != ON_CPU &&
		     (err = tdat_intervals_add_wait(intervals, &wakeup))) ||
		    (task->place == OFF_CPU &&
		     (err = tdat_intervals_add_wait(intervals, &off_cpu))))
			return err;
	}
	return NULL;
}

static void release(struct tdat_intervals *intervals)
{
	tdat_map_release(&intervals->tasks);
}

#define WAKEUP_FIELDS "pid", "?comm", "?success", "?target_cpu", "?prio"

static const struct tdat_handler handlers[] = {
	{ "sched", "sched_waking", { WAKEUP_FIELDS }, handle_waking },
	{ "sched", "sched_wakeup", { WAKEUP_FIELDS }, handle_wakeup },
	{ "sched", "sched_wakeup_new", { WAKEUP_FIELDS }, handle_new_task },
	{ "sched", "sched_migrate_task", { "pid", "orig_cpu", "dest_cpu" }, handle_migration },
	{ "sched",
	  "sched_switch",
	  { "prev_pid", "prev_state", "next_pid", "?next_comm", "?next_prio", "?prev_comm",
	    "?prev_prio" },
	  handle_switch },
	{ 0 },
};

const struct tdat_pairing tdat_task_pairing = {
	.kinds = TDAT_INTERVAL_WAKEUP | TDAT_INTERVAL_OFF_CPU | TDAT_STATE_KINDS |
		 TDAT_INTERVAL_COVERAGE,
	.handlers = handlers,
	.finish = finish,
	.release = release,
};
