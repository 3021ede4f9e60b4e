/* SPDX-License-Identifier: MIT */
/*
 * Which process each thread is of. /proc has the threads that are there at the start, and perf
 * tells of each that is made later, however short its life.
 *
 * ftrace's record-tgid would do the same, but is not ours to switch on: its table, four bytes for
 * each possible pid, stays until the next boot, and switching it off upsets the kernel's count of
 * users if another instance has enabled events meanwhile.
 */
#ifndef TDAT_RECORD_METADATA_THREAD_GROUPS_H
#define TDAT_RECORD_METADATA_THREAD_GROUPS_H

#include "perf/ring.h"

/* Zeroed, it does not watch. */
struct thread_groups {
	struct rings rings;
	pid_t *stated;		  /* by thread: the process that the writer has for it */
	struct tdat_buffer lines; /* for the writer */
	struct int_array ended;
	bool must_scan;
};

/* Start to watch. Without the right to use perf on all CPUs, this does nothing. */
void thread_groups_watch(struct thread_groups *groups);

/*
 * Give @writer the news. Those of @tasks, which are lines of saved_cmdlines, that perf has not
 * told of are looked up in /proc. A writer that @forgets is told when a thread has ended.
 */
struct tdat_error *thread_groups_write(struct thread_groups *groups, const char *tasks,
				       struct tdat_writer *writer, bool forgets);

void thread_groups_release(struct thread_groups *groups);

#endif
