/* SPDX-License-Identifier: MIT */
/* All that one reading of a trace finds out about latencies, and the two ways to print it. */
#ifndef TDAT_LATENCY_FINDINGS_H
#define TDAT_LATENCY_FINDINGS_H

#include "input.h"
#include "latency/tracer.h"
#include "latency/view.h"

struct latency_request {
	struct input input;
	struct selection selection;
	struct tdat_cursor_opts cursor;
	unsigned int kinds; /* a bit for each of latency_kinds; 0 for all */
	size_t rows;	    /* of a table */
	size_t worst_count;
};

/* Zeroed but for .request, it is empty. */
struct findings {
	const struct latency_request *request;
	enum time_unit unit;
	struct survey survey;
	struct resolved_selection resolved;
	/* Of the chosen instances in turn, the chosen kinds in turn. */
	struct view *views;
	size_t view_count;
	struct tracer_case *cases;
	size_t case_count;
};

/* A NULL ends them. */
extern const struct kind *const latency_kinds[];

struct tdat_error *findings_collect(struct findings *findings);
void findings_release(struct findings *findings);

struct tdat_error *findings_print_text(const struct findings *findings);
struct tdat_error *findings_print_json(const struct findings *findings);

/* Replace @command with the shell command that prints the events of @interval. */
void findings_command(const struct findings *findings, const struct view *view,
		      const struct interval *interval, struct buffer *command);

/* Wakeups without any switch, say, are no finding. */
static inline bool view_has_findings(const struct view *view)
{
	return view->figures.count || view->over_loss;
}

#endif
