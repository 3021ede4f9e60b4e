/* SPDX-License-Identifier: MIT */
/* `report -w`: the time from a task's last wakeup until a switch lets it run. */
#ifndef TDAT_TEXT_WAKEUPS_H
#define TDAT_TEXT_WAKEUPS_H

#include <tracedat/cursor.h>

#include "base/buffer.h"
#include "event/catalog.h"

/* A switch whose line gets a latency. */
struct tdat_woken {
	size_t place; /* in its batch */
	uint64_t latency;
};

struct tdat_wakeup_figures {
	uint64_t count;
	uint64_t total;
	struct tdat_wakeup_extreme {
		uint64_t latency;
		uint64_t time;
	} most, least;
};

/* Zeroed, it has seen nothing. */
struct tdat_wakeups {
	void *tasks; /* for tsearch(3) */
	struct tdat_wakeup_figures all, real_time;
};

/* Follow each batch in turn, and fill @woken with its struct tdat_woken, in order. */
struct tdat_error *tdat_wakeups_observe(struct tdat_wakeups *wakeups, struct tdat_catalog *catalog,
					const struct tdat_batch *batch, struct tdat_buffer *woken);

/* Add to the line that @text ends with. */
void tdat_wakeups_put_latency(struct tdat_buffer *text, uint64_t latency);

/* What follows the last event. */
void tdat_wakeups_put_summary(struct tdat_buffer *text, const struct tdat_wakeups *wakeups);

void tdat_wakeups_release(struct tdat_wakeups *wakeups);

#endif
