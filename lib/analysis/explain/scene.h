/* SPDX-License-Identifier: MIT */
/* The intervals of one instance for a stretch of time, kept so that any moment can be looked up. */
#ifndef TDAT_ANALYSIS_EXPLAIN_SCENE_H
#define TDAT_ANALYSIS_EXPLAIN_SCENE_H

#include <tracedat/explain.h>
#include <tracedat/task.h>

#include "analysis/intervals/intervals.h"

#define TDAT_NO_ACTOR ((struct tdat_actor){ -1, TDAT_NO_PRIORITY, "" })

/* One copy of each text, so that equal ones have one address. Zeroed, there are none. */
struct tdat_strings {
	struct tdat_arena arena; /* remembers a failure, after which copies are empty */
	TDAT_MAP(const char *) by_text;
};

const char *tdat_strings_copy(struct tdat_strings *strings, struct tdat_span text);
const char *tdat_strings_printf(struct tdat_strings *strings, const char *format, ...)
	TDAT_PRINTF(2, 3);
void tdat_strings_release(struct tdat_strings *strings);

enum tdat_lane_kind {
	/* By CPU. */
	TDAT_LANE_SLICES,
	TDAT_LANE_CALLERS, /* from an event to the next, if that is a call by the same task */
	TDAT_LANE_IRQS,
	TDAT_LANE_TIMERS,
	TDAT_LANE_IRQS_OFF,
	TDAT_LANE_PREEMPT_OFF,
	TDAT_LANE_NOISE, /* timerlat.h describes these four */
	TDAT_LANE_SAMPLES,
	TDAT_LANE_EXPIRIES,
	TDAT_LANE_IRQ_LATENCIES,
	/* By tdat_task_id(). On a real-time kernel, a softirq is preempted with its task. */
	TDAT_LANE_STATES,
	TDAT_LANE_SOFTIRQS,
	TDAT_LANE_SYSCALLS,
	TDAT_LANE_CALLS,
};

/* Each CPU has an idle task of its own. */
static inline uint32_t tdat_task_id(int32_t pid, unsigned int cpu)
{
	return (uint32_t)pid ?: UINT32_C(1) << 31 | cpu;
}

struct tdat_frames {
	size_t count;
	const char *names[];
};

/* What the event of a wake-up tells. */
struct tdat_wake_site {
	int32_t pid;
	unsigned int cpu;
	/* Of the block request that this context had just completed, or NULL. */
	const char *device;
};

/* One interval, with all that an account asks of it. */
struct tdat_act {
	uint64_t start, end; /* an open one ends at UINT64_MAX */
	const char *name;
	int32_t pid, priority;
	unsigned int cpu;
	uint32_t outer; /* the number, from 1, of the lane's act that it lies in */
	uint8_t status;
	uint8_t context; /* of a timer, or of a sleep's wake-up */

	/* Of a state. */
	uint8_t activity;
	char letter;
	bool has_migrated, lacks_switch;
	const struct tdat_frames *stack, *user_stack;
	struct tdat_wake_site woken;
};

struct tdat_lane {
	TDAT_ARRAY(struct tdat_act) acts;
	enum tdat_lane_kind kind;
	uint32_t id;
};

struct tdat_scene {
	struct tdat_reader *reader;
	unsigned int instance;
	bool counts_ns;
	const struct tdat_coverage *coverage;
	struct tdat_strings *strings;
	struct tdat_task_names *task_names;

	/* What ended before this time has not been read, or has been dropped. */
	uint64_t from;
	/* Reading began in the middle of the trace. */
	bool lacks_past;
	TDAT_MAP(struct tdat_lane) lanes;
	size_t act_count;
};

struct tdat_error *tdat_scene_add(struct tdat_scene *scene, enum tdat_lane_kind kind, uint32_t id,
				  const struct tdat_act *act);

/* Make it ready for the calls that look something up. */
void tdat_scene_arrange(struct tdat_scene *scene);

/* Drop the acts that end by @time, and the open ones. */
void tdat_scene_drop(struct tdat_scene *scene, uint64_t time);
void tdat_scene_release(struct tdat_scene *scene);

/* The innermost act at @time, or NULL. *@until is lowered to when that changes. */
const struct tdat_act *tdat_scene_at(const struct tdat_scene *scene, enum tdat_lane_kind kind,
				     uint32_t id, uint64_t time, uint64_t *until);

/* The same for whether events may have been lost. */
bool tdat_scene_is_lost(const struct tdat_scene *scene, uint64_t time, uint64_t *until);

/* A task's latest sleep that ended after @after and by @time, or NULL. */
const struct tdat_act *tdat_scene_last_sleep(const struct tdat_scene *scene, int32_t pid,
					     uint64_t after, uint64_t time);

struct tdat_actor tdat_scene_actor(const struct tdat_scene *scene, int32_t pid, uint64_t time);

/* Which of the scheduler's events the whole trace has. */
static inline const struct tdat_instance_coverage *tdat_scene_has(const struct tdat_scene *scene)
{
	return tdat_coverage_of(scene->coverage, scene->instance);
}

static inline struct tdat_actor tdat_actor_of(const struct tdat_act *act)
{
	return (struct tdat_actor){ act->pid, act->priority, act->name };
}

static inline bool tdat_is_open(const struct tdat_act *act)
{
	return act->end == UINT64_MAX;
}

/* A state that only a wake-up ends. */
static inline bool tdat_is_sleep(const struct tdat_act *state)
{
	return state->activity == TDAT_TASK_SLEEPING || state->activity == TDAT_TASK_UNBORN ||
	       state->activity == TDAT_TASK_DEAD;
}

#endif
