/* SPDX-License-Identifier: MIT */
/* Filling a scene from the engine's intervals, and from the events that add to them. */
#ifndef TDAT_ANALYSIS_EXPLAIN_GATHER_H
#define TDAT_ANALYSIS_EXPLAIN_GATHER_H

#include "analysis/explain/timerlat.h"
#include "analysis/explain/user-frames.h"

/* It must not move once it is open. */
struct tdat_gatherer {
	struct tdat_scene scene;
	struct tdat_cursor *cursor; /* its own */
	/* What starts later is left out. */
	uint64_t wanted_until;

	struct tdat_intervals *intervals;
	struct tdat_dispatch dispatch;
	struct tdat_noises noises;
	struct tdat_user_frames user_frames;
	bool is_peeking;
	bool saw_irqs, saw_syscall_exits;
	/* Of the latest wake-up in the scene. The handlers around it tell who did it. */
	uint64_t last_wake;
	TDAT_MAP(struct tdat_cpu_notes) cpus;
	TDAT_MAP(struct tdat_switch_stack) switch_stacks; /* by pid */
	TDAT_MAP(const struct tdat_frames *) frames;	  /* by their addresses */
	TDAT_MAP(const char *) functions;		  /* by address */
	uint64_t text_start;				  /* 0 until it is needed */
};

/* Open a zeroed one, which takes over @coverage. Release it after a failure too. */
struct tdat_error *tdat_gatherer_open(struct tdat_gatherer *gatherer, struct tdat_cursor *cursor,
				      struct tdat_coverage *coverage, struct tdat_strings *strings);
void tdat_gatherer_release(struct tdat_gatherer *gatherer);

/* Move the cursor, and start an empty scene. */
struct tdat_error *tdat_gatherer_seek(struct tdat_gatherer *gatherer, unsigned int instance,
				      uint64_t time);

/* Take the cursor's next event of that instance. */
struct tdat_error *tdat_gatherer_add(struct tdat_gatherer *gatherer,
				     const struct tdat_event *event);

/* Add what is still open, and arrange the scene. */
struct tdat_error *tdat_gatherer_pause(struct tdat_gatherer *gatherer);

/* A function's name among the scene's strings, or else its address as text. */
struct tdat_error *tdat_gatherer_name_function(struct tdat_gatherer *gatherer, uint64_t address,
					       const char **name);

/* The low half of common_preempt_count; the high one counts migrate_disable(). */
static inline bool tdat_has_preemption_off(const struct tdat_event *event)
{
	return event->data[3] & 0x0f;
}

#endif
