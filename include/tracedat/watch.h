/* SPDX-License-Identifier: MIT */
/* Waiting for a long latency in a recording that is still going on. */
#ifndef TRACEDAT_WATCH_H
#define TRACEDAT_WATCH_H

#include "latency.h"

struct tdat_watch_opts {
	size_t size;
	/** The intervals to watch, by .kinds and .selection. The default is all. */
	const struct tdat_latency_opts *latency;
	/** The watch ends at the first that is longer than this. */
	uint64_t threshold_ns;
	/** Hears that no interval which ended before raw time @watermark is. */
	void (*on_watermark)(void *context, uint64_t watermark);
	void *context;
};

/** What a watch has seen. The caller sets .size. */
struct tdat_watch_result {
	size_t size;
	/** How many intervals were measured. If none, the rest is zero. */
	uint64_t count;
	/** The longest, which has ended the watch if .length is above the threshold. */
	enum tdat_latency_kind kind;
	unsigned int instance;
	uint64_t start;
	uint64_t end;
	uint64_t length;
	unsigned int cpu;
	int32_t pid;
};

/**
 * Read @cursor until an interval is longer than the threshold, or the stream ends. The cursor must
 * have one input that is live (.follow), select nothing, and not have moved. Intervals are those of
 * tdat_latency_measure(), so none lies across a loss. One that is measured in a clock's ticks
 * gives TDAT_ERR_UNSUPPORTED.
 */
TDAT_API struct tdat_error *tdat_watch(struct tdat_cursor *cursor,
				       const struct tdat_watch_opts *opts,
				       struct tdat_watch_result *result);

#endif
