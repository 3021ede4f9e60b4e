/* SPDX-License-Identifier: MIT */
/* What `tdat latency` finds in events and in latency text, and the two ways to print it. */
#ifndef TDAT_COMMANDS_LATENCY_FINDINGS_H
#define TDAT_COMMANDS_LATENCY_FINDINGS_H

#include "cli/traces/input.h"
#include "cli/traces/selection.h"

struct findings {
	/* What the flags say. */
	struct input input;
	struct selection selection;
	struct tdat_cursor_opts cursor;
	struct tdat_latency_opts opts;
	bool has_worst; /* that flag was given */
	struct tdat_explain_opts explain;
	bool explains;	  /* even without a page */
	const char *over; /* the threshold as it was written */
	size_t rows;	  /* of a table */
	bool json;
	const char *page; /* its path */

	/* A page shows the causes too. One of these two owns .latency. */
	struct tdat_latency *measured;
	struct tdat_explanation *explanation;
	const struct tdat_latency *latency;
	TDAT_ARRAY(struct tdat_tracer_case *) cases;
	bool has_other_text;	    /* latency text that states no case */
	struct tdat_buffer command; /* see findings_command() */
};

struct tdat_error *findings_collect(struct findings *findings);
void findings_release(struct findings *findings);

void findings_print_text(struct findings *findings);
struct tdat_error *findings_print_json(struct findings *findings);

/* The shell command that prints the events of @interval. It lasts until the next call. */
struct tdat_span findings_command(struct findings *findings, const struct tdat_latency_view *view,
				  const struct tdat_latency_case *interval);

#endif
