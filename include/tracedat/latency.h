/* SPDX-License-Identifier: MIT */
/*
 * What was slow, and when: the figures of `tdat latency`.
 *
 * An interval that the trace cannot support is left out and counted; tdat-latency(1) has the rules.
 * All that a result hands out lives until tdat_latency_free(). It never changes, so any thread may
 * read it.
 */
#ifndef TRACEDAT_LATENCY_H
#define TRACEDAT_LATENCY_H

#include <stdio.h>

#include "select.h"
#include "tracer.h"

enum tdat_latency_kind {
	TDAT_LATENCY_WAKEUP,   /* by task: from its wake-up until it runs */
	TDAT_LATENCY_IRQ,      /* by handler: from entry to exit */
	TDAT_LATENCY_SOFTIRQ,  /* likewise */
	TDAT_LATENCY_FUNCTION, /* by function: a call in the function graph */
	TDAT_LATENCY_TIMERLAT, /* by CPU and context: how late the timer was */
	TDAT_LATENCY_OSNOISE,  /* by CPU: the longest noise of a period */
	TDAT_LATENCY_NOISE,    /* by source: an interrupt or a thread that caused noise */
};

struct tdat_latency_kind_info {
	/** A word for programs, such as "wakeup". */
	const char *name;
	/** Such as "Wake-up latency". */
	const char *title;
	/** What a row stands for, such as "task". */
	const char *row_heading;
};

/** The words for a kind. NULL for any other value. */
TDAT_API const struct tdat_latency_kind_info *tdat_latency_kind_info(enum tdat_latency_kind kind);

struct tdat_latency;

struct tdat_latency_opts {
	size_t size;
	/** The kinds to measure, with the bit 1 << kind for each. The default is all. */
	unsigned int kinds;
	/** How many of each view's longest intervals to keep. The default is none. */
	size_t worst_count;
	/**
	 * Only the intervals that lie within its times, end on its CPUs, and belong to its
	 * instances and tasks. A wake-up belongs to the task that is woken. To set one of the other
	 * members is TDAT_ERR_ARGUMENT.
	 */
	const struct tdat_selection *selection;
	/**
	 * The bytes that may be spent on percentiles, which are exact at 8 bytes an interval.
	 * Beyond that, the largest rows become histograms. The default is 48 MiB.
	 */
	size_t percentile_memory;
};

/**
 * Read @cursor to its end, and a second time if events turn out to be missing. It must have one
 * input that is not live, select nothing, and not have moved.
 * Memory follows the number of rows, and not that of intervals.
 */
TDAT_API struct tdat_error *tdat_latency_measure(struct tdat_cursor *cursor,
						 const struct tdat_latency_opts *opts,
						 struct tdat_latency **latency);

/** Free the result and its views. */
TDAT_API void tdat_latency_free(struct tdat_latency *latency);

/** The lengths of some intervals. Percentiles are by nearest rank; 0 without intervals. */
struct tdat_latency_row {
	/** Of the task, handler, function, CPU or source. Empty in the row of a whole view. */
	const char *name;
	/** In the row of a woken task, its id. Otherwise 0. */
	int32_t pid;
	uint64_t count;
	uint64_t median;
	uint64_t p99;
	uint64_t max;
	/** By how much .median and .p99 may be off, as a fraction of the true value. 0 if exact. */
	double percentile_error;
};

/** The intervals of one kind in one instance. */
struct tdat_latency_view {
	enum tdat_latency_kind kind;
	unsigned int instance;
	/** Lengths count nanoseconds, or else the ticks of the instance's clock. */
	bool in_nanoseconds;
	const struct tdat_latency_row *all;

	/** Left out, because events were lost meanwhile. */
	uint64_t over_loss;
	/** Left out, because a filter, a list of tasks or a CPU mask may have hidden their ends. */
	uint64_t over_hidden;
	/** Left out, because the trace has only one of their ends. */
	uint64_t without_start;
	uint64_t without_end;
};

/** By instance and kind, the views in which anything was measured or left out. NULL past them. */
TDAT_API const struct tdat_latency_view *tdat_latency_view(const struct tdat_latency *latency,
							   size_t index);

/** The rows of a view, by falling maximum. NULL past the last. */
TDAT_API const struct tdat_latency_row *tdat_latency_row(const struct tdat_latency_view *view,
							 size_t index);

/** How many intervals have a length between two bounds, both included. */
struct tdat_latency_bucket {
	uint64_t from;
	uint64_t to;
	uint64_t count;
};

/**
 * A view's histogram, from the bucket of its shortest interval to that of its longest. Buckets
 * start at 0, 1, 2, 5, 10, 20, 50 and so on. NULL past the last.
 */
TDAT_API const struct tdat_latency_bucket *tdat_latency_bucket(const struct tdat_latency_view *view,
							       size_t index);

/** The intervals that ended between two times, both included. */
struct tdat_latency_bin {
	uint64_t from;
	uint64_t to;
	uint64_t count;
	/** The length of the longest. */
	uint64_t max;
};

/**
 * A view's latency over time: up to 512 bins of one width, from that of its first interval to that
 * of its last. NULL past the last.
 */
TDAT_API const struct tdat_latency_bin *tdat_latency_bin(const struct tdat_latency_view *view,
							 size_t index);

/** One interval. */
struct tdat_latency_case {
	const struct tdat_latency_row *row;
	uint64_t start;
	uint64_t end;
	/** From .start to .end, unless the kernel has measured it. */
	uint64_t length;
	/** Where it ended. */
	unsigned int cpu;
	int32_t pid;
};

/** A view's worst cases, the longest first. NULL past the last. */
TDAT_API const struct tdat_latency_case *tdat_latency_case(const struct tdat_latency_view *view,
							   size_t index);

/** Whether a view is worth showing. Wake-ups without any switch, say, are no finding. */
TDAT_API bool tdat_latency_has_findings(const struct tdat_latency_view *view);

/** What was found in a trace's events and in its latency text. */
struct tdat_latency_findings {
	size_t size;
	const struct tdat_reader *reader;
	const struct tdat_latency *latency;
	const struct tdat_tracer_case *const *tracer_cases;
	size_t tracer_case_count;
	/** If set, it gives each worst case a "command", which must last until the next call. */
	struct tdat_span (*command)(void *context, const struct tdat_latency_view *view,
				    const struct tdat_latency_case *worst);
	void *context;
};

/** Print what `tdat latency --json` does. The caller checks @stream for errors. */
TDAT_API struct tdat_error *tdat_latency_print_json(const struct tdat_latency_findings *findings,
						    FILE *stream);

#endif
