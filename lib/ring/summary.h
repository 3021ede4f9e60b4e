/* SPDX-License-Identifier: MIT */
/* What a chunk holds, in brief: enough to decide whether to read it. */
#ifndef TDAT_RING_SUMMARY_H
#define TDAT_RING_SUMMARY_H

#include "ring/page.h"

struct tdat_summary {
	uint64_t min_time; /* raw; both are 0 without events */
	uint64_t max_time;
	struct tdat_loss loss;
	uint32_t events;
	uint32_t id_count;
	uint16_t *ids; /* the event types that occur, in rising order */
};

/* Summarize whole pages, the first at @plain_offset among its CPU's. A bad page is an error. */
struct tdat_error *tdat_summarize(const struct tdat_page_layout *layout, struct tdat_span pages,
				  uint64_t plain_offset, struct tdat_summary *summary);

void tdat_summary_release(struct tdat_summary *summary);

#endif
