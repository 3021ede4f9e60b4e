/* SPDX-License-Identifier: MIT */
/*
 * The threads that may be sampled: what each is called, and when a process has none left. Only
 * those that are sampled get their names into the file.
 */
#ifndef TDAT_PERF_SAMPLES_THREADS_H
#define TDAT_PERF_SAMPLES_THREADS_H

#include "perf/task-names.h"

/* Set .names, unless no thread will be needed, and zero the rest. */
struct threads {
	struct task_names *names;
	void *tree; /* for tsearch() */
};

/* Note the threads that the process has now. It may have ended. */
struct tdat_error *threads_scan(struct threads *threads, pid_t pid);

struct tdat_error *threads_fork(struct threads *threads, pid_t pid, pid_t tid, pid_t parent_tid);
struct tdat_error *threads_rename(struct threads *threads, pid_t pid, pid_t tid, const char *name);

/* Returns whether it was the last of its process. */
bool threads_exit(struct threads *threads, pid_t pid, pid_t tid);

/* Make sure that the file names the thread. */
struct tdat_error *threads_need(struct threads *threads, pid_t pid, pid_t tid);

void threads_release(struct threads *threads);

#endif
