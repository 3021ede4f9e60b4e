/* SPDX-License-Identifier: MIT */
/* The events of the timerlat and osnoise tracers, each of which reports a finished interval. */
#ifndef TDAT_ANALYSIS_LATENCY_REPORTS_H
#define TDAT_ANALYSIS_LATENCY_REPORTS_H

#include <tracedat/latency.h>

#include "analysis/intervals/dispatch.h"
#include "base/map.h"

struct tdat_reported {
	enum tdat_latency_kind kind;
	unsigned int instance;
	struct tdat_latency_case interval;
	const char *source;    /* of a noise; NULL for the other kinds, which go by their CPU */
	struct tdat_span name; /* of the context, interrupt or thread; it may be empty */
};

/* The caller sets the first three and zeroes the rest. It passes events to .dispatch. */
struct tdat_latency_reports {
	struct tdat_cursor *cursor;
	struct tdat_error *(*consume)(void *context, const struct tdat_reported *reported);
	void *context;

	struct tdat_dispatch dispatch;
	/* By instance and CPU: what the samples tell of an osnoise period that has had no event. */
	TDAT_MAP(struct tdat_reported) open_periods;
};

/* Find the events' types: at first, and when a live reader has replaced them. */
struct tdat_error *tdat_latency_reports_bind(struct tdat_latency_reports *reports);

/* At the trace's end. It may then be read again. */
struct tdat_error *tdat_latency_reports_finish(struct tdat_latency_reports *reports);

void tdat_latency_reports_release(struct tdat_latency_reports *reports);

#endif
