/* SPDX-License-Identifier: MIT */
/* The inside of the engine, shared by its parts: tasks, states, interrupts and calls. */
#ifndef TDAT_ANALYSIS_INTERVALS_ENGINE_H
#define TDAT_ANALYSIS_INTERVALS_ENGINE_H

#include "analysis/intervals/intervals.h"
#include "analysis/intervals/syscall-names.h"

#define TDAT_NO_PID (-1)
#define TDAT_COMM_SIZE 16

struct tdat_cpu_state {
	/* The number of its last event that followed a loss. */
	uint64_t last_loss;
	/* The task that it runs since .since, and the one before; or TDAT_NO_PID. */
	int32_t running, previous;
	uint64_t since;
	uint64_t last_time; /* of its latest event */
	unsigned int instance, number;
	bool saw_switch; /* from .previous to .running */
	int32_t last_caller;
};

/* A WAKEUP or OFF_CPU interval, and what its judgement needs. */
struct tdat_wait {
	struct tdat_interval interval; /* with the status that it has if nothing is missing */
	uint64_t ran_by; /* the time of the event that shows the task to have run, or 0 */
	enum tdat_wakeup_stage {
		TDAT_NOT_WOKEN,
		TDAT_WAKING, /* maybe before it has left its CPU, and with the CPU on which it last
				ran */
		TDAT_WOKEN,
	} wakeup;
	unsigned int target_cpu;
	bool found_idle_cpu; /* its target was idle until it ran there */
	bool ran_unseen;
	char comm[TDAT_COMM_SIZE]; /* the name, while it is delayed */
};

struct tdat_intervals {
	struct tdat_cursor *cursor;
	unsigned int kinds;
	tdat_interval_fn *consume;
	tdat_interval_tag_fn *tag;
	void *context;
	struct tdat_dispatch dispatch;

	struct tdat_coverage coverage;
	bool is_surveying;
	bool is_live;
	/* A ring of the waits that are yet to be judged, and the number that have entered it. */
	struct tdat_wait *delayed;
	uint64_t delayed_count;

	/* A second cursor, and its event that waits for its turn. */
	struct tdat_cursor *unselected;
	const struct tdat_event *waiting;
	bool is_unselected; /* the event at hand */

	uint64_t number;	    /* of the event at hand, from 1 */
	struct tdat_cpu_state *cpu; /* and its CPU */
	/* All have the instance in their keys. */
	TDAT_MAP(struct tdat_cpu_state) cpus;
	TDAT_MAP(struct tdat_task_state) tasks;
	TDAT_MAP(struct tdat_irq_state) irqs;
	TDAT_MAP(struct tdat_call_stack) call_stacks;
	TDAT_MAP(struct tdat_task_course) courses;
	TDAT_MAP(struct tdat_syscall_state) syscalls;
	struct tdat_syscall_names syscall_names;
};

/* A part of the engine. Whatever it does not need is NULL. */
struct tdat_pairing {
	unsigned int kinds;
	const struct tdat_handler *handlers; /* their context is the engine */
	/* Add the handlers that no list can name. */
	struct tdat_error *(*bind)(struct tdat_intervals *intervals, struct tdat_reader *reader);
	/* Pass on the intervals that are still open. With .can_peek, it changes nothing. */
	bool can_peek;
	struct tdat_error *(*finish)(struct tdat_intervals *intervals);
	void (*release)(struct tdat_intervals *intervals);
};

extern const struct tdat_pairing tdat_task_pairing, tdat_state_pairing, tdat_irq_pairing,
	tdat_vector_pairing, tdat_timer_pairing, tdat_section_pairing, tdat_syscall_pairing,
	tdat_call_pairing;

/*
 * Whatever begins and ends on one CPU. @key tells apart those of one kind that may nest. @run has
 * what the entry tells, and its name is copied.
 */
struct tdat_error *tdat_irqs_enter(struct tdat_intervals *intervals, uint32_t key,
				   struct tdat_interval run);
struct tdat_error *tdat_irqs_leave(struct tdat_intervals *intervals, uint32_t key,
				   struct tdat_interval run);

#define TDAT_STATE_KINDS (TDAT_INTERVAL_STATE | TDAT_INTERVAL_SLICE)

struct tdat_named_task {
	int32_t pid;
	int32_t priority;
	struct tdat_span comm;
};

struct tdat_state_wakeup {
	enum tdat_wakeup_stage stage;
	unsigned int target_cpu;
	bool is_of_new_task;
};

static inline bool tdat_follows_states(const struct tdat_intervals *intervals)
{
	return !intervals->is_surveying && intervals->kinds & TDAT_STATE_KINDS;
}

/* For the states and slices. The engine's CPU must still have what it ran before the event. */
struct tdat_error *tdat_states_switch(struct tdat_intervals *intervals,
				      const struct tdat_match *match, struct tdat_named_task prev,
				      uint64_t prev_state, struct tdat_named_task next);
struct tdat_error *tdat_states_wake(struct tdat_intervals *intervals,
				    const struct tdat_match *match, struct tdat_named_task task,
				    struct tdat_state_wakeup wakeup);
struct tdat_error *tdat_states_migrate(struct tdat_intervals *intervals,
				       const struct tdat_match *match, int32_t pid,
				       unsigned int cpu);
struct tdat_error *tdat_states_find_running(struct tdat_intervals *intervals,
					    const struct tdat_match *match, int32_t pid);
struct tdat_error *tdat_states_lose_cpu(struct tdat_intervals *intervals);

/* An event shows that @pid runs on its CPU, and no switch has said so. */
struct tdat_error *tdat_intervals_find_running(struct tdat_intervals *intervals,
					       const struct tdat_match *match, int32_t pid);

/* Judge a wait and pass it on: at once if the coverage is complete or the input live. */
struct tdat_error *tdat_intervals_add_wait(struct tdat_intervals *intervals,
					   struct tdat_wait *wait);

/* Pass on those that are still delayed. */
struct tdat_error *tdat_intervals_flush_waits(struct tdat_intervals *intervals);

static inline bool tdat_intervals_wants(const struct tdat_intervals *intervals,
					enum tdat_interval_kind kind)
{
	return !intervals->is_surveying && intervals->kinds & kind;
}

static inline struct tdat_error *tdat_intervals_emit(struct tdat_intervals *intervals,
						     const struct tdat_interval *interval)
{
	if (!tdat_intervals_wants(intervals, interval->kind))
		return NULL;
	return intervals->consume(intervals->context, interval);
}

/* The interval from @start until the event of @match, which is known unless the caller objects. */
static inline struct tdat_interval tdat_interval_until(const struct tdat_match *match,
						       enum tdat_interval_kind kind, uint64_t start)
{
	return (struct tdat_interval){ .kind = kind,
				       .instance = match->instance,
				       .cpu = match->cpu,
				       .pid = match->pid,
				       .start = MIN(start, match->time),
				       .end = match->time,
				       .event = match->event };
}

/* The interval that the event of @match begins or ends, as far as that event tells. */
static inline struct tdat_interval tdat_interval_at(const struct tdat_match *match,
						    enum tdat_interval_kind kind)
{
	return tdat_interval_until(match, kind, match->time);
}

#endif
