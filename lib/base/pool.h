/* SPDX-License-Identifier: MIT */
/*
 * The worker pool.
 *
 * One thread owns a pool: it submits tasks and waits for them, and runs tasks while it waits. It
 * is thread 0, so a pool of one thread starts none. Workers start as tasks call for them, and
 * take no signals.
 */
#ifndef TDAT_BASE_POOL_H
#define TDAT_BASE_POOL_H

#include <stdatomic.h>

#include "base/error.h"

struct tdat_pool;
struct tdat_task;

/* @thread is below tdat_pool_threads(), for finding state that belongs to one thread. */
typedef void tdat_task_fn(struct tdat_task *task, unsigned int thread);

/* Embed this in the work that it stands for. Zeroed, it counts as done. */
struct tdat_task {
	tdat_task_fn *run;
	struct tdat_task *previous, *next;
	atomic_int state;
};

/* How many threads a pool gets that asks for @threads. */
unsigned int tdat_pool_count_threads(unsigned int threads);

/* Zero @threads means every CPU that the process may use. */
struct tdat_error *tdat_pool_new(unsigned int threads, struct tdat_pool **pool);

/* Waits for running tasks and drops queued ones, so free the pool before their memory. */
void tdat_pool_free(struct tdat_pool *pool);
TDAT_DEFINE_FREEP(tdat_pool_free, struct tdat_pool)

unsigned int tdat_pool_threads(const struct tdat_pool *pool);

/* Tasks start in the order of their submission. */
void tdat_pool_submit(struct tdat_pool *pool, struct tdat_task *task, tdat_task_fn *run);

bool tdat_task_done(const struct tdat_task *task);

/* Return when @task is done, running it or others meanwhile. */
void tdat_pool_wait(struct tdat_pool *pool, struct tdat_task *task);

/* Withdraw @task if it has not started. One that has is left to run. */
void tdat_pool_withdraw(struct tdat_pool *pool, struct tdat_task *task);

/* Withdraw @task if it has not started, or else wait for it. */
void tdat_pool_cancel(struct tdat_pool *pool, struct tdat_task *task);

#endif
