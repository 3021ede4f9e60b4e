/* SPDX-License-Identifier: MIT */
/*
 * What a line takes from earlier events: its task's name, and the function tracer's indent.
 *
 * Any thread surveys a batch for the events that have a say in these. The findings are then
 * settled in the order of the batches, by a handover: names in lane 0, and the calls of each CPU in
 * one of the other lanes.
 */
#ifndef TDAT_TEXT_SURVEY_H
#define TDAT_TEXT_SURVEY_H

#include "text/builtin/callers.h"
#include "text/input.h"

/* A name for a task that had none when the batch was surveyed. */
struct tdat_naming {
	struct tdat_tasks *tasks;
	struct tdat_span name;
	int32_t pid;
	uint32_t place; /* of the event in its batch */
};

/* Of one batch. Zeroed, it is ready. */
struct tdat_findings {
	TDAT_ARRAY(struct tdat_naming) namings;
	struct tdat_calls **calls; /* of the thread that surveys and settles; made when needed */
	uint32_t depths[TDAT_BATCH_CAPACITY]; /* of the calls, by place, once they are settled */
};

void tdat_findings_release(struct tdat_findings *findings);

/* Replace @findings by those of @batch, and make the renderers that its events lack. */
struct tdat_error *tdat_survey(struct tdat_calls **calls, struct tdat_input *inputs,
			       size_t input_count, const struct tdat_batch *batch,
			       struct tdat_findings *findings);

struct tdat_error *tdat_findings_settle(struct tdat_findings *findings,
					const struct tdat_batch *batch, unsigned int lane);

#endif
