/* SPDX-License-Identifier: MIT */
/*
 * Draining an instance's ring buffers, with a thread for each CPU.
 *
 * The threads only move pages into a queue of bounded size, so that compression or a slow disk
 * does not keep them from the kernel. One other thread moves the queue into a writer.
 */
#ifndef TDAT_RECORD_DRAIN_H
#define TDAT_RECORD_DRAIN_H

#include "perf/samples/user-stacks.h"
#include "record/observer.h"
#include "system/cpus.h"
#include "tracefs/instance.h"

struct drain;

struct drain_opts {
	/* An eventfd, to which the threads add whenever there is something for drain_collect(). */
	int ready_fd;
	/* Past this, pages stay in the kernel, which counts what it has to drop. */
	size_t queue_bytes;
	/* For SCHED_FIFO; 0 for the caller's scheduling. */
	unsigned int priority;
	/* A thread that has caught up sleeps this long before it watches its buffer again. */
	unsigned int pause_us;
	bool poll; /* look after each pause, and never wait on the buffer */
	/* The buffers of these CPUs are polled in any case: to wake us, a CPU interrupts itself. */
	const struct cpu_set *isolated;
	/* The writer is to get full pages by tdat_writer_splice_pages(). */
	bool splices;
	/* These two see the pages, unless they are NULL. */
	struct observer *observer;
	struct user_stacks *user_stacks;
};

struct tdat_error *drain_start(const struct instance *instance, const struct drain_opts *opts,
			       struct drain **drain);

/* End the threads. Pages that were not collected are dropped. */
void drain_stop(struct drain *drain);

/* Give @writer the pages that are queued. */
struct tdat_error *drain_collect(struct drain *drain, struct tdat_writer *writer);

/* Give @writer every event that the kernel holds up to raw time @until, and perhaps some more. */
struct tdat_error *drain_flush(struct drain *drain, uint64_t until, struct tdat_writer *writer);

/*
 * The two above fail only if the writer does. If they have learned that a buffer cannot be read,
 * this says so. The drain still works for the others, so that a last flush can save their pages.
 */
struct tdat_error *drain_take_failure(struct drain *drain);

#endif
