/* SPDX-License-Identifier: MIT */
/* Laying out a report's lines: loss notices, prefixes and each event's text. */
#ifndef TDAT_TEXT_LINE_H
#define TDAT_TEXT_LINE_H

#include "text/prefix.h"
#include "text/survey.h"

/* A batch's text. Threads fill neighbouring ones at once, and the findings keep those apart. */
struct tdat_batch_text {
	struct tdat_buffer text;
	struct tdat_buffer woken; /* from tdat_wakeups_observe() */
	uint64_t last_time;	  /* of the line before the next to be printed, or 0 */
	struct tdat_findings findings;
};

static inline bool tdat_has_line(const struct tdat_event *event)
{
	return !(event->flags & (TDAT_EVENT_LOSS_ONLY | TDAT_EVENT_LEAF_EXIT));
}

/* Append the lines of events @from to @to of a batch, all of the printer's input. */
void tdat_printer_print(struct tdat_printer *printer, const struct tdat_batch *batch, size_t from,
			size_t to, struct tdat_batch_text *slot);

#endif
