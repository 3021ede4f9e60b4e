/* SPDX-License-Identifier: MIT */
/* Rows for the flag tables of commands whose arguments are a struct plan. */
#ifndef TDAT_RECORD_PLAN_FLAGS_H
#define TDAT_RECORD_PLAN_FLAGS_H

#include "flags.h"
#include "record/plan.h"

/* clang-format off */

/* For commands that set tracing up. */
#define PLAN_TRACING_FLAGS                                                                       \
	{ 'e', NULL, "EVENT", "trace EVENT: a name, a system, SYSTEM:NAME, a glob or all",       \
	  FLAG_CALL(plan_add_event) },                                                           \
	{ 'f', NULL, "FILTER", "keep only what FILTER matches of the -e before it",              \
	  FLAG_CALL(plan_add_filter) },                                                          \
	{ 'p', NULL, "TRACER", "run TRACER, such as function, function_graph or wakeup_rt",      \
	  FLAG_CALL(plan_set_tracer) }

/* For commands that read the buffers while tracing is on. */
#define PLAN_DRAINING_FLAGS                                                                      \
	{ 0, "no-filter", NULL, "trace tdat's own threads too",                                  \
	  FLAG_BOOL(struct plan, trace_self) }

/* For commands that write a trace. */
#define PLAN_OUTPUT_FLAGS                                                                        \
	{ 'o', "output", "FILE", "the trace to write (default: trace.dat)",                      \
	  FLAG_CALL(plan_set_output) }

/* clang-format on */

#endif
