/* SPDX-License-Identifier: MIT */
/* What a report keeps for each file that it reads. */
#ifndef TDAT_TEXT_INPUT_H
#define TDAT_TEXT_INPUT_H

#include <tracedat/text.h>

#include "event/catalog.h"
#include "event/tasks.h"
#include "text/renderer.h"

struct tdat_input {
	const struct tdat_report_opts *opts;
	struct tdat_reader *reader;
	struct tdat_catalog *catalog;
	struct tdat_target target;
	bool nanosecond_clock;
	size_t instance_width; /* the longest name; 0 if there is only the top instance */

	struct tdat_tasks *tasks;
	struct tdat_callers *callers;	/* NULL until the function tracer appears */
	struct tdat_fallback *fallback; /* NULL until a type needs it */

	struct tdat_renderer **by_id; /* has a place for every id */
	TDAT_ARRAY(struct tdat_renderer *) renderers;
};

/* Set up a zeroed input. Release it even if this fails. */
struct tdat_error *tdat_input_init(struct tdat_input *input, struct tdat_reader *reader,
				   const struct tdat_report_opts *opts);
void tdat_input_release(struct tdat_input *input);

/* Make sure that .by_id has a renderer for @id. One thread at a time. */
struct tdat_error *tdat_input_add_renderer(struct tdat_input *input, uint16_t id);

/* Symbols and printk formats load in the middle of a line. This tells if that has failed. */
struct tdat_error *tdat_input_error(const struct tdat_input *input);

#endif
