/* SPDX-License-Identifier: MIT */
/* The ring through which the kernel hands over the records of perf events. */
#ifndef TDAT_PERF_RING_H
#define TDAT_PERF_RING_H

#include <linux/perf_event.h>
#include <tracedat.h>

/* Zeroed, it is not mapped, and reads as empty. */
struct ring {
	struct perf_event_mmap_page *control;
	const char *data;
	size_t size; /* of .data: a power of two */
};

/*
 * Map the ring of the event @fd, which stays the caller's. @size is a power of two, and less is
 * taken if no more memory may be locked.
 */
struct tdat_error *ring_map(struct ring *ring, int fd, size_t size);
void ring_unmap(struct ring *ring);

/* @record is .size bytes in one piece, aligned to 8, and lasts for the call. */
typedef struct tdat_error *ring_record_fn(void *context, const struct perf_event_header *record);

/* Call @take with each record that is there now, and give their room back to the kernel. */
struct tdat_error *ring_read(struct ring *ring, ring_record_fn *take, void *context);

#endif
