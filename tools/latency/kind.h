/* SPDX-License-Identifier: MIT */
/* A kind of latency turns the events that it probes into intervals. */
#ifndef TDAT_LATENCY_KIND_H
#define TDAT_LATENCY_KIND_H

#include "map.h"
#include "wanted-type.h"

struct view;

/* An event of a probed type. */
struct sighting {
	const struct tdat_event *event;
	/* In the order of the probe's. An optional one may be NULL. */
	const struct tdat_field *const *fields;
	uint64_t time;
	unsigned int cpu;
	int32_t pid;
};

struct interval {
	uint64_t start;
	uint64_t end;
	/* From .start to .end, unless the kernel has measured it. */
	uint64_t length;
	/* What the interval is counted under: a task, a handler, a function. */
	uint32_t subject;
	int32_t pid;
	unsigned int cpu;    /* where it ended */
	unsigned int due_on; /* ON_ANY_CPU: where it was expected to end */
};

struct probe {
	const char *system;
	const char *name;
	/* One that starts with ? is optional. */
	const char *fields[WANTED_FIELDS];
	struct tdat_error *(*take)(struct view *view, const struct sighting *seen);
};

/* Where the events of an interval are. */
enum scope {
	ON_ANY_CPU,
	ON_ONE_CPU,
	IN_ONE_TASK,
};

struct kind {
	const char *name; /* for --kind */
	const char *title;
	const char *subject_heading;
	enum scope scope;
	/* Lengths are the kernel's own nanoseconds, whatever the trace's clock counts. */
	bool measured_by_kernel;
	/* The subjects are the intervals' tasks, and named as they are. */
	bool is_per_task;
	const struct probe *probes; /* a zeroed one ends them */
	/* Optional: tell of the intervals that are still open. */
	void (*end)(struct view *view);
};

extern const struct kind wakeup_kind, irq_kind, softirq_kind, function_kind, timerlat_kind,
	osnoise_kind, noise_kind;

static inline uint64_t seen_uint(const struct sighting *seen, unsigned int field)
{
	return tdat_field_uint(seen->fields[field], seen->event);
}

static inline struct tdat_span seen_string(const struct sighting *seen, unsigned int field)
{
	return tdat_field_string(seen->fields[field], seen->event);
}

/* The interval from @start until an event. */
static inline struct interval interval_until(const struct sighting *seen, uint64_t start)
{
	if (start > seen->time)
		start = seen->time;
	return (struct interval){ .start = start,
				  .end = seen->time,
				  .length = seen->time - start,
				  .pid = seen->pid,
				  .cpu = seen->cpu };
}

const char *softirq_name(uint64_t vector);

#endif
