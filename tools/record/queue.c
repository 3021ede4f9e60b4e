// SPDX-License-Identifier: MIT
/* The queue of pages. */
#include "record/queue.h"

#include <sys/eventfd.h>

#include "util.h"

/* Past this, pages stay in the kernel, which counts what it has to drop. */
#define QUEUE_BYTES ((size_t)32 * 1024 * 1024)

struct batch *batch_new(unsigned int cpu, size_t capacity)
{
	struct batch *batch = malloc(sizeof(*batch) + capacity);

	if (batch)
		*batch = (struct batch){ .cpu = cpu };
	return batch;
}

void queue_init(struct queue *queue, int ready_fd)
{
	*queue = (struct queue){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.has_news = PTHREAD_COND_INITIALIZER,
		.has_room = PTHREAD_COND_INITIALIZER,
		.tail = &queue->pending.batches,
		.ready_fd = ready_fd,
	};
}

void queue_close(struct queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->closed = true;
	pthread_cond_broadcast(&queue->has_room);
	pthread_mutex_unlock(&queue->lock);
}

void queue_release(struct queue *queue)
{
	for (struct batch *batch = queue->pending.batches, *next; batch; batch = next) {
		next = batch->next;
		free(batch);
	}
	tdat_error_free(queue->pending.err);
	pthread_cond_destroy(&queue->has_room);
	pthread_cond_destroy(&queue->has_news);
	pthread_mutex_destroy(&queue->lock);
}

static void announce_and_unlock(struct queue *queue)
{
	pthread_cond_signal(&queue->has_news);
	pthread_mutex_unlock(&queue->lock);
	eventfd_write(queue->ready_fd, 1);
}

void queue_put(struct queue *queue, struct batch *batch)
{
	pthread_mutex_lock(&queue->lock);
	while (queue->bytes >= QUEUE_BYTES && !queue->closed)
		pthread_cond_wait(&queue->has_room, &queue->lock);
	queue->bytes += batch->size;
	*queue->tail = batch;
	queue->tail = &batch->next;
	announce_and_unlock(queue);
}

void queue_acknowledge(struct queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->pending.acknowledged++;
	announce_and_unlock(queue);
}

void queue_fail(struct queue *queue, struct tdat_error *err)
{
	pthread_mutex_lock(&queue->lock);
	queue->pending.err = first_error(queue->pending.err, err);
	announce_and_unlock(queue);
}

struct delivery queue_take(struct queue *queue, bool wait)
{
	struct delivery *pending = &queue->pending, taken;

	pthread_mutex_lock(&queue->lock);
	while (wait && !pending->batches && !pending->acknowledged && !pending->err)
		pthread_cond_wait(&queue->has_news, &queue->lock);
	taken = *pending;
	*pending = (struct delivery){ 0 };
	queue->tail = &pending->batches;
	pthread_mutex_unlock(&queue->lock);
	return taken;
}

void queue_retire(struct queue *queue, struct batch *batch)
{
	pthread_mutex_lock(&queue->lock);
	queue->bytes -= batch->size;
	pthread_cond_signal(&queue->has_room);
	pthread_mutex_unlock(&queue->lock);
	free(batch);
}
