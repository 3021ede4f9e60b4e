/* SPDX-License-Identifier: MIT */
/*
 * The config: what the user asks ftrace to trace, before the kernel has been consulted.
 *
 * Zero, NULL or an empty list means that the flag was not given. Strings point into argv, unless
 * they are said to be owned.
 */
#ifndef TDAT_TRACEFS_CONFIG_H
#define TDAT_TRACEFS_CONFIG_H

#include "cli/util.h"
#include "system/tasks.h"

/* One -e or --probe, and the -f and -R flags after it. */
struct event_request {
	char *pattern; /* owned */
	char *filter;  /* owned */
	struct string_list triggers;
	struct tdat_span hooked_fields[2]; /* -H: the integers that the event must have */
	const char *probe; /* --probe: the definition of the event, which .pattern then names */
	bool excluded;	   /* it came after -v */
	bool optional;	   /* it comes from a preset, and the kernel may lack it */
	bool listed;	   /* by the same -e as the one before it, whose -f and -R it shares */
};

struct event_requests {
	struct event_request *items;
	size_t count, capacity;
};

struct instance_config {
	const struct ftrace_config *whole;
	const char *name; /* -B; NULL for the top instance */
	bool create;	  /* make the instance if it does not exist */
	bool idle;	  /* the top instance is left alone, since all the flags are for others */
	bool remove;	  /* -v came just before the -B */

	struct event_requests events;
	bool latency_preset; /* --preset latency */
	bool profile_preset; /* --profile */
	const char *tracer;
	const char *needed_tracer;	      /* by --stop-on */
	struct string_list functions;	      /* -l */
	struct string_list skipped_functions; /* -n */
	struct string_list graph_functions;   /* -g */
	const char *module;
	const char *max_graph_depth;
	bool function_stacks;
	bool event_stacks; /* -T */

	struct int_array pids; /* -P */
	bool follow_children;  /* -c */

	struct string_list options; /* -O */
	const char *clock;
	const char *cpu_mask;
	unsigned int buffer_kb;
	unsigned int subbuf_kb;
};

struct ftrace_config {
	TDAT_ARRAY(struct instance_config) instances; /* the top one comes first */
	bool only_command;			      /* -F */
	bool on_top;				      /* -K: what is set up already stays */
	bool ignore_missing;			      /* -i */
	bool no_function_trace;			      /* -d or -D */
	bool disable_ftrace;			      /* -D */
	unsigned int cmdlines_size;		      /* how many task names the kernel remembers */
};

/* In the kernel's syntax for "[EVENT]:mod:MODULE". */
#define MODULE_MARK ":mod:"

void instance_config_release(struct instance_config *instance);

/* The module whose events @request is for, or NULL. */
const char *request_module(const struct event_request *request);

/* Whether the instance has an event or a tracer. */
bool config_traces(const struct instance_config *instance);

/* Whether it has -l, -n, -g or --module. */
bool config_chooses_functions(const struct instance_config *instance);

/* Whether it is limited to some tasks, by -F or -P. */
bool config_chooses_tasks(const struct instance_config *instance);

/* Whether no instance has an event or a tracer, nor may have one already. */
bool config_is_empty(const struct ftrace_config *config);

/* Whether it defines events, by --probe or -e usdt:. */
bool config_has_probes(const struct ftrace_config *config);

/* Whether the instance's tracer keeps the worst latency as text, instead of a flow of events. */
bool config_measures_latency(const struct instance_config *instance);

#endif
