/* SPDX-License-Identifier: MIT */
/*
 * Draining an instance's ring buffers, with a thread for each CPU.
 *
 * The threads only copy pages into a queue of bounded size, so that compression or a slow disk
 * does not keep them from the kernel. One other thread moves the queue into a writer.
 */
#ifndef TDAT_RECORD_DRAIN_H
#define TDAT_RECORD_DRAIN_H

#include "record/instance.h"

struct drain;

/* The threads add to the eventfd @ready_fd whenever there is something for drain_collect(). */
struct tdat_error *drain_start(const struct instance *instance, int ready_fd, struct drain **drain);

/* End the threads. Pages that were not collected are dropped. */
void drain_stop(struct drain *drain);

/* Give @writer the pages that are queued. */
struct tdat_error *drain_collect(struct drain *drain, struct tdat_writer *writer);

/* Give @writer every event that the kernel holds up to raw time @until, and perhaps some more. */
struct tdat_error *drain_flush(struct drain *drain, uint64_t until, struct tdat_writer *writer);

#endif
