// SPDX-License-Identifier: MIT
#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "base/limits.h"

/* The default of 8 MiB a thread would exhaust a small address-space limit. */
#define WORKER_STACK_SIZE MIB

enum {
	TASK_DONE,
	TASK_QUEUED,
	TASK_RUNNING
};

struct worker {
	struct tdat_pool *pool;
	pthread_t thread;
};

struct tdat_pool {
	pthread_mutex_t lock;
	pthread_cond_t task_queued;
	pthread_cond_t task_done;
	struct tdat_task queue; /* the head of a ring */
	unsigned int idle;
	bool closing;

	unsigned int threads;
	unsigned int started;	 /* counts the owner */
	struct worker workers[]; /* by thread number; the owner's is unused */
};

static unsigned int usable_cpus(void)
{
	cpu_set_t allowed;
	long online;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
		return (unsigned int)CPU_COUNT(&allowed);
	online = sysconf(_SC_NPROCESSORS_ONLN);
	return online > 0 ? (unsigned int)online : 1;
}

unsigned int tdat_pool_count_threads(unsigned int threads)
{
	if (!threads)
		threads = usable_cpus();
	return MIN(threads, TDAT_MAX_THREADS);
}

struct tdat_error *tdat_pool_new(unsigned int threads, struct tdat_pool **out)
{
	struct tdat_pool *pool;

	threads = tdat_pool_count_threads(threads);
	pool = calloc(1, sizeof(*pool) + threads * sizeof(pool->workers[0]));
	if (!pool)
		return tdat_error_nomem();
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->task_queued, NULL);
	pthread_cond_init(&pool->task_done, NULL);
	pool->queue.previous = pool->queue.next = &pool->queue;
	pool->threads = threads;
	pool->started = 1;
	*out = pool;
	return NULL;
}

void tdat_pool_free(struct tdat_pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_cond_broadcast(&pool->task_queued);
	pthread_mutex_unlock(&pool->lock);
	for (unsigned int i = 1; i < pool->started; i++)
		pthread_join(pool->workers[i].thread, NULL);
	pthread_cond_destroy(&pool->task_done);
	pthread_cond_destroy(&pool->task_queued);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}

unsigned int tdat_pool_threads(const struct tdat_pool *pool)
{
	return pool->threads;
}

static bool queue_is_empty(const struct tdat_pool *pool)
{
	return pool->queue.next == &pool->queue;
}

static void dequeue(struct tdat_task *task, int new_state)
{
	task->previous->next = task->next;
	task->next->previous = task->previous;
	task->state = new_state;
}

/* Called with the lock, which is released while the task runs. */
static void run_task(struct tdat_pool *pool, struct tdat_task *task, unsigned int thread)
{
	dequeue(task, TASK_RUNNING);
	pthread_mutex_unlock(&pool->lock);
	task->run(task, thread);
	pthread_mutex_lock(&pool->lock);
	task->state = TASK_DONE;
	pthread_cond_signal(&pool->task_done);
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct tdat_pool *pool = worker->pool;

	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		if (queue_is_empty(pool)) {
			pool->idle++;
			pthread_cond_wait(&pool->task_queued, &pool->lock);
			pool->idle--;
		} else {
			run_task(pool, pool->queue.next, (unsigned int)(worker - pool->workers));
		}
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

/* Failing is harmless: the owner runs whatever no worker does. */
static void start_worker(struct tdat_pool *pool)
{
	struct worker *worker = &pool->workers[pool->started];
	pthread_attr_t attributes;
	sigset_t all, before;

	if (pthread_attr_init(&attributes))
		return;
	pthread_attr_setstacksize(&attributes, WORKER_STACK_SIZE);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	worker->pool = pool;
	if (pthread_create(&worker->thread, &attributes, work, worker) == 0)
		pool->started++;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
}

void tdat_pool_submit(struct tdat_pool *pool, struct tdat_task *task, tdat_task_fn *run)
{
	bool someone_idle;

	pthread_mutex_lock(&pool->lock);
	task->run = run;
	task->state = TASK_QUEUED;
	task->previous = pool->queue.previous;
	task->next = &pool->queue;
	task->previous->next = task->next->previous = task;
	someone_idle = pool->idle > 0;
	pthread_mutex_unlock(&pool->lock);

	if (someone_idle)
		pthread_cond_signal(&pool->task_queued);
	else if (pool->started < pool->threads)
		start_worker(pool);
}

bool tdat_task_done(const struct tdat_task *task)
{
	return task->state == TASK_DONE;
}

void tdat_pool_wait(struct tdat_pool *pool, struct tdat_task *task)
{
	if (tdat_task_done(task))
		return;
	pthread_mutex_lock(&pool->lock);
	while (!tdat_task_done(task)) {
		if (task->state == TASK_QUEUED)
			run_task(pool, task, 0);
		else if (!queue_is_empty(pool))
			run_task(pool, pool->queue.next, 0);
		else
			pthread_cond_wait(&pool->task_done, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
}

void tdat_pool_withdraw(struct tdat_pool *pool, struct tdat_task *task)
{
	pthread_mutex_lock(&pool->lock);
	if (task->state == TASK_QUEUED)
		dequeue(task, TASK_DONE);
	pthread_mutex_unlock(&pool->lock);
}

void tdat_pool_cancel(struct tdat_pool *pool, struct tdat_task *task)
{
	tdat_pool_withdraw(pool, task);
	pthread_mutex_lock(&pool->lock);
	while (!tdat_task_done(task))
		pthread_cond_wait(&pool->task_done, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
}
