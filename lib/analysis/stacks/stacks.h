/* SPDX-License-Identifier: MIT */
/* The sources of stacks. Each that is tried fills a tree of its own, and one tree is kept. */
#ifndef TDAT_ANALYSIS_STACKS_STACKS_H
#define TDAT_ANALYSIS_STACKS_STACKS_H

#include <tracedat/task.h>

#include "analysis/intervals/intervals.h"
#include "analysis/stacks/tree.h"

struct tdat_stacks {
	struct tdat_stack_tree tree;
	struct tdat_stacks_info info;
};

/* The kernel_stack and the user_stack that the kernel writes after an event, in that order.
 * A sample of a switch stands for both. */
struct tdat_stack_pair {
	const char *comm; /* NULL while it has neither */
	struct tdat_addresses {
		uint64_t *items; /* the innermost first */
		size_t count;
		size_t capacity;
		bool is_sampled; /* and so all but the first are return addresses */
	} kernel, user;
	uint32_t space; /* of the user frames */
	bool is_cut;	/* of a sample */
	/* Of the event. */
	int32_t pid;
	unsigned int instance, cpu;
	uint64_t time;
};

/* One source at work. */
struct tdat_folding {
	const struct tdat_stack_source_ops *source;
	struct tdat_cursor *cursor;
	struct tdat_task_names *names;
	const struct tdat_gaps *gaps; /* only for a comparison */
	struct tdat_stacks stacks;
	struct tdat_dispatch dispatch;
	struct tdat_intervals *intervals;
	TDAT_MAP(struct tdat_stack_pair) pairs;
};

struct tdat_stack_source_ops {
	const char *unit;
	const struct tdat_handler *handlers; /* their context is the folding */
	/* The intervals that it needs from the engine. */
	unsigned int kinds;
	tdat_interval_fn *add_interval;
	tdat_interval_tag_fn *tag_wait;
	/* Optional: sees each event before the handlers do, and NULL at the end. */
	void (*see)(struct tdat_folding *folding, const struct tdat_event *event);
};

extern const struct tdat_stack_source_ops tdat_sample_stacks, tdat_graph_stacks, tdat_event_stacks,
	tdat_off_cpu_stacks;

/*
 * tdat_stacks_collect(), with weights that can be set against another trace's. Nothing counts
 * within @gaps, and a clock's samples weigh their time, whatever their frequency.
 */
struct tdat_error *tdat_stacks_collect_comparable(struct tdat_cursor *cursor,
						  const struct tdat_stacks_opts *opts,
						  const struct tdat_gaps *gaps,
						  struct tdat_stacks **stacks);

/* Whether a sample's field `event`, @name, is @event, with or without a modifier such as ":u". */
bool tdat_is_sampled_event(struct tdat_span name, const char *event);

/* Whether the periods of a sampled event are nanoseconds. */
bool tdat_is_clock_event(struct tdat_span name);

static inline uint32_t tdat_folding_task(struct tdat_folding *folding, const char *comm)
{
	return tdat_stack_tree_child(&folding->stacks.tree, TDAT_STACK_ROOT, TDAT_FRAME_TASK, comm);
}

static inline void tdat_folding_leave_out(struct tdat_folding *folding,
					  enum tdat_interval_status status)
{
	struct tdat_stacks_info *info = &folding->stacks.info;

	info->over_loss += status == TDAT_INTERVAL_OVER_LOSS;
	info->over_hidden += status == TDAT_INTERVAL_OVER_HIDDEN;
	info->without_start += status == TDAT_INTERVAL_WITHOUT_START;
	info->without_end += status == TDAT_INTERVAL_WITHOUT_END;
}

#endif
