/* SPDX-License-Identifier: MIT */
/*
 * What a latency tracer, such as irqsoff or wakeup_rt, says of its worst case.
 *
 * Such a tracer leaves text instead of events. A text that the kernel did not print is NULL here,
 * and a line is cut after 511 bytes. All that a case hands out lives until tdat_tracer_case_free().
 * It never changes, so any thread may read it.
 */
#ifndef TRACEDAT_TRACER_H
#define TRACEDAT_TRACER_H

#include "reader.h"

/** The longest latency that the tracer met. */
struct tdat_tracer_case {
	unsigned int instance;
	const char *tracer;
	uint64_t latency_us;
	unsigned int cpu;
	const char *task;
	/** The functions in which the latency began and ended. */
	const char *started_at;
	const char *ended_at;
	/** The earliest lines, which the buffer could not hold. */
	uint64_t lost_lines;
	/** What the tracer took to save stacks within the latency. It is in no step. */
	uint64_t overhead_us;
};

/**
 * Read the latency text of @instance, and keep its @step_count longest steps. Text without the
 * line `# latency:` is TDAT_ERR_NOT_FOUND.
 */
TDAT_API struct tdat_error *tdat_tracer_case_read(struct tdat_reader *reader, unsigned int instance,
						  size_t step_count,
						  struct tdat_tracer_case **worst);

/** Free the case and its steps. */
TDAT_API void tdat_tracer_case_free(struct tdat_tracer_case *worst);

/** A line of the text. It never grows. */
struct tdat_tracer_line {
	/** From the start of the latency. */
	uint64_t time_us;
	unsigned int cpu;
	const char *task;
	const char *text;
};

/** The time between two lines that follow each other. */
struct tdat_tracer_step {
	uint64_t length_us;
	struct tdat_tracer_line from;
	struct tdat_tracer_line to;
};

/** The steps of a case, the longest first. NULL past the last. */
TDAT_API const struct tdat_tracer_step *tdat_tracer_step(const struct tdat_tracer_case *worst,
							 size_t index);

#endif
