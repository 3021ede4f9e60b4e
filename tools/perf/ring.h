/* SPDX-License-Identifier: MIT */
/* The rings through which the kernel hands over the records of perf events, one for each CPU. */
#ifndef TDAT_PERF_RING_H
#define TDAT_PERF_RING_H

#include <linux/perf_event.h>

#include "perf/timeline.h"
#include "system/tasks.h"

/* The layouts of some records, from perf_event_open(2). */
struct task_record {
	struct perf_event_header header;
	int32_t pid, parent_pid, tid, parent_tid;
};

struct comm_record {
	struct perf_event_header header;
	int32_t pid, tid;
	char name[];
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, count;
};

struct ring {
	int cpu;
	struct int_array fds; /* the events that write to it; the first has the mapping */
	struct perf_event_mmap_page *control;
	size_t size;   /* of the data: a power of two */
	uint64_t lost; /* records that had no room, as its reader counts them */
};

struct rings {
	struct ring *items;
	size_t count, capacity;
};

/*
 * Add a ring without events for each CPU that is online. Each gets @kib, rounded up, or less if no
 * more memory may be locked. rings_close() follows even a failure.
 */
struct tdat_error *rings_create(struct rings *rings, size_t kib);
void rings_close(struct rings *rings);

/* Take over the event @fd, which is bound to the ring's CPU, and have it write to @ring. */
struct tdat_error *ring_add_event(struct ring *ring, int fd);

/* rings_create(), with one event in each ring that watches all tasks. A failure leaves none. */
struct tdat_error *rings_open_everywhere(struct rings *rings, size_t kib,
					 const struct perf_event_attr *attr);

struct tdat_error *rings_watch(const struct rings *rings, struct timeline *timeline);

/* @record is .size bytes in one piece, aligned to 8, and lasts for the call. */
typedef struct tdat_error *ring_record_fn(void *context, struct ring *ring,
					  const struct perf_event_header *record);

/* Call @take with each record that is there now, and give their room back to the kernel. */
struct tdat_error *rings_read(struct rings *rings, ring_record_fn *take, void *context);

#endif
