/* SPDX-License-Identifier: MIT */
/* A tree of sums, and the pass over a trace that fills one. */
#ifndef TDAT_ANALYSIS_PROFILE_SUMS_H
#define TDAT_ANALYSIS_PROFILE_SUMS_H

#include <tracedat/profile.h>
#include <tracedat/task.h>

#include "analysis/intervals/intervals.h"
#include "event/catalog.h"
#include "event/symbols/symbols.h"

/* Callers beyond these are left off, so that a chain's cost has a bound. */
#define TDAT_MOST_CALLERS 256

/* What tells a sum from its siblings. */
struct tdat_sum_key {
	enum tdat_profile_sum_kind kind;
	uint32_t variety; /* the caller's */
	uint64_t number;
};

/* The innermost first. */
struct tdat_callers_list {
	uint64_t *items;
	size_t count, capacity;
};

/* What a stack would belong to, if it were the next event in one context of a CPU. */
struct tdat_stack_owner {
	uint64_t event; /* its number in the pass */
	int32_t pid;
	struct tdat_profile_sum *sum;
	uint64_t key; /* the caller's; 0 for none */
};

/* A failure sticks, as in a buffer, and ends the pass after the event at hand. */
struct tdat_summing {
	struct tdat_cursor *cursor;
	struct tdat_reader *reader;
	struct tdat_task_names *names;
	struct tdat_intervals *intervals;
	struct tdat_dispatch dispatch;
	struct tdat_symbol_cache *symbols;
	struct tdat_profile *profile;
	TDAT_MAP(struct tdat_sum_node *) nodes;
	TDAT_MAP(struct tdat_cpu_owners) owners;
	/* For the event at hand to fill in, and what the one before it in its context left. */
	struct tdat_stack_owner *owner, last_owner;
	uint64_t event_count;
	struct tdat_callers_list stack; /* of the latest kernel_stack event */
};

/* Set up a zeroed pass, and survey the trace. @context is that of @consume and of @handlers. */
struct tdat_error *tdat_summing_start(struct tdat_summing *pass, struct tdat_cursor *cursor,
				      unsigned int kinds, tdat_interval_fn *consume,
				      const struct tdat_handler *handlers, void *context);
void tdat_summing_release(struct tdat_summing *pass);

/* Give each event to the engine and then to @see, which calls the handlers if it wants to. */
typedef struct tdat_error *tdat_sum_event_fn(void *context, struct tdat_match *match);
struct tdat_error *tdat_summing_run(struct tdat_summing *pass, tdat_sum_event_fn *see,
				    void *context);

/* Name the tasks, and put the sums in order. */
struct tdat_error *tdat_summing_finish(struct tdat_summing *pass, struct tdat_profile **profile);

/* These find or add a sum. A new child has no name. */
struct tdat_profile_sum *tdat_sum_of_instance(struct tdat_summing *pass, unsigned int instance);
struct tdat_profile_sum *tdat_sum_child(struct tdat_summing *pass, struct tdat_profile_sum *parent,
					struct tdat_sum_key key);

void tdat_sum_name(struct tdat_summing *pass, struct tdat_profile_sum *sum, const char *format, ...)
	TDAT_PRINTF(3, 4);
/* Name it by the function that has @address, between two texts. */
void tdat_sum_name_code(struct tdat_summing *pass, struct tdat_profile_sum *sum, const char *before,
			uint64_t address, const char *after);
/* Name it by the function that its .number returns to. */
void tdat_sum_name_frame(struct tdat_summing *pass, struct tdat_profile_sum *frame);
void tdat_sum_set_task(struct tdat_profile_sum *sum, int32_t pid);

/* Count an event, or with @period an interval. */
void tdat_sum_add(struct tdat_profile_sum *sum, const struct tdat_period *period);

/* The start of the function that has @address, or without a symbol @address itself. */
uint64_t tdat_summing_function(struct tdat_summing *pass, unsigned int instance, uint64_t address);
/* The same for the @address that a call returns to. */
uint64_t tdat_summing_caller(struct tdat_summing *pass, unsigned int instance, uint64_t address);

/* The handler of an event that is not counted by itself. */
struct tdat_error *tdat_summing_pass_over(void *context, const struct tdat_match *match);

/* The handler of kernel_stack has these fields, and reads them into .stack with this. */
#define TDAT_STACK_FIELDS         \
	{                         \
		"caller", "?size" \
	}
struct tdat_error *tdat_summing_read_stack(struct tdat_summing *pass,
					   const struct tdat_match *match);

/* Refuse a cursor that <tracedat/profile.h> does not allow. */
struct tdat_error *tdat_profile_check_cursor(const struct tdat_cursor *cursor);

#endif
