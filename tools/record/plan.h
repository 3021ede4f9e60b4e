/* SPDX-License-Identifier: MIT */
/*
 * A plan: what the user asked to have traced, before the kernel has been consulted.
 *
 * Strings point into argv, unless they are said to be owned.
 */
#ifndef TDAT_RECORD_PLAN_H
#define TDAT_RECORD_PLAN_H

#include "flags.h"

/* One -e, and the -f flags after it. */
struct event_request {
	const char *pattern;
	char *filter; /* owned; NULL for none */
};

struct instance_plan {
	const char *tracer; /* NULL for none */
	struct event_request *events;
	size_t event_count;
};

struct plan {
	/* The top instance comes first. Flags apply to the last. */
	struct instance_plan *instances;
	size_t instance_count;
	const char *output;
	char **command; /* NULL to trace until a signal comes */
	bool trace_self;
};

/* Start a plan of the top instance alone. plan_release() follows even a failure. */
struct tdat_error *plan_init(struct plan *plan);
void plan_release(struct plan *plan);

/* These take a struct plan, and are the setters of plan-flags.h. */
flag_fn plan_add_event, plan_add_filter, plan_set_tracer, plan_set_output;

/* Whether the plan has neither an event nor a tracer. */
bool plan_is_empty(const struct plan *plan);

/* Whether the instance's tracer keeps the worst latency as text, instead of a flow of events. */
bool plan_measures_latency(const struct instance_plan *instance);

#endif
