// SPDX-License-Identifier: MIT
/*
 * Draining ring buffers.
 *
 * Full pages are spliced into pipes, which copies nothing. read() takes what splice() leaves: the
 * page that is being filled, and every page of a buffer that is mapped or persistent. A thread
 * sleeps until its buffer has filled to buffer_percent, or until a flush is asked for.
 */
#include "record/drain.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#include "cli/util.h"
#include "record/queue.h"

#define BATCH_BYTES ((size_t)256 * 1024)
#define STACK_BYTES ((size_t)256 * 1024)
#define NAP_US 5000U
/* A thread that polls and finds no full page reads a partly filled one after so many naps. */
#define NAPS_PER_READ 20
#define US_PER_SECOND 1000000U

/* A page starts with a 64-bit time, and then a word whose low bits count its bytes of records. */
#define PAGE_COMMIT_OFFSET 8
#define PAGE_COMMIT_MASK 0x7ffffffU

struct reader {
	struct drain *drain;
	pthread_t thread;
	bool running;
	unsigned int cpu;
	int buffer_fd;
	int request_fd; /* an eventfd: a flush is asked for, or the end */
	bool absent;	/* the CPU has not been online yet, and has no buffer */
	bool polls;
	unsigned int naps_to_read;
	struct batch *batch; /* being filled */
};

struct drain {
	const struct instance *instance;
	struct drain_opts opts;
	uint32_t page_size;
	size_t commit_offset; /* of the commit word's low 32 bits */
	struct queue queue;
	_Atomic uint64_t flush_until;
	atomic_bool stopping;
	unsigned int flushing;	    /* readers that have yet to answer the flush */
	struct tdat_error *failure; /* the first of a reader */
	uint8_t *scratch;	    /* for the pages of a pipe, if they have to be seen */
	unsigned int reader_count;
	struct reader readers[];
};

static uint64_t page_time(const uint8_t *page)
{
	uint64_t time;

	memcpy(&time, page, sizeof(time));
	return time;
}

static bool page_is_half_empty(const struct drain *drain, const uint8_t *page)
{
	uint32_t commit;

	memcpy(&commit, page + drain->commit_offset, sizeof(commit));
	return (commit & PAGE_COMMIT_MASK) < drain->page_size / 2;
}

static void hand_over(struct reader *reader)
{
	if (reader->batch && (reader->batch->piped || reader->batch->size)) {
		queue_put(&reader->drain->queue, reader->batch);
		reader->batch = NULL;
	}
}

static struct tdat_error *make_room(struct reader *reader)
{
	struct queue *queue = &reader->drain->queue;

	if (reader->batch && reader->batch->piped + reader->batch->size == queue->batch_capacity)
		hand_over(reader);
	return reader->batch ? NULL : queue_new_batch(queue, reader->cpu, &reader->batch);
}

/* A failure is left for read() to report. *@has_more unless the full pages have run out. */
static struct tdat_error *splice_pages(struct reader *reader, size_t *count, bool *has_more)
{
	const uint32_t page_size = reader->drain->page_size;
	struct batch *batch = reader->batch;
	struct tdat_error *err;
	size_t room;
	ssize_t got;

	if (batch && (batch->size || batch->pipe_capacity - batch->piped < page_size))
		hand_over(reader);
	if ((err = make_room(reader)))
		return err;
	batch = reader->batch;
	room = (batch->pipe_capacity - batch->piped) / page_size * page_size;
	got = splice(reader->buffer_fd, NULL, batch->pipe[1], NULL, room, SPLICE_F_NONBLOCK);
	*count = got > 0 ? (size_t)got / page_size : 0;
	*has_more = *count * page_size == room;
	batch->piped += *count * page_size;
	return NULL;
}

/* *@page is NULL if the buffer is empty, and otherwise lasts until the next call. */
static struct tdat_error *read_page(struct reader *reader, const uint8_t **page)
{
	struct drain *drain = reader->drain;
	struct tdat_error *err;
	uint8_t *room;
	ssize_t got;

	*page = NULL;
	if ((err = make_room(reader)))
		return err;
	room = reader->batch->pages + reader->batch->size;
	got = TEMP_FAILURE_RETRY(read(reader->buffer_fd, room, drain->page_size));
	reader->absent = got < 0 && errno == ENODEV;
	if (got < 0 && errno != EAGAIN && !reader->absent)
		return tdat_error_system(errno, "cannot read the buffer of CPU %u", reader->cpu);
	if (got > 0) {
		memset(room + got, 0, drain->page_size - (size_t)got);
		reader->batch->size += drain->page_size;
		*page = room;
	}
	return NULL;
}

/*
 * Read the pages that have filled, a batch at most, so that a flush never waits for long. Chasing
 * the kernel any further would cost a page for every few events. The first page proves nothing:
 * it may be the rest of one that was read in part.
 */
static struct tdat_error *read_filled(struct reader *reader, size_t *count, bool *caught_up)
{
	const struct drain *drain = reader->drain;

	*caught_up = false;
	for (*count = 0;
	     !*caught_up && *count * drain->page_size < BATCH_BYTES + drain->page_size;) {
		const uint8_t *page;
		struct tdat_error *err = read_page(reader, &page);

		if (err)
			return err;
		*caught_up = !page || (++*count > 1 && page_is_half_empty(drain, page));
	}
	return NULL;
}

/*
 * If the kernel woke us and splice() gives nothing, it cannot: old kernels also stop at a page that
 * was read in part. A thread that polls has no such sign, so it tries read() now and then.
 */
static struct tdat_error *take_filled(struct reader *reader, size_t *count, bool *caught_up)
{
	struct tdat_error *err;
	bool has_more;

	if ((err = splice_pages(reader, count, &has_more)))
		return err;
	*caught_up = !*count || !has_more;
	if (*count) {
		reader->naps_to_read = NAPS_PER_READ;
		return NULL;
	}
	if (reader->polls && reader->naps_to_read--)
		return NULL;
	err = read_filled(reader, count, caught_up);
	reader->naps_to_read = *count > 2 ? 0 : NAPS_PER_READ;
	return err;
}

/* Only a page that is read shows its time. */
static struct tdat_error *take_until(struct reader *reader, uint64_t until)
{
	struct tdat_error *err = NULL;
	const uint8_t *page;
	bool has_more = true;
	size_t count = 1;

	for (size_t taken = 0; !err && count && has_more && taken < reader->drain->opts.queue_bytes;
	     taken += count * reader->drain->page_size)
		err = splice_pages(reader, &count, &has_more);
	while (!err && !(err = read_page(reader, &page)) && page && page_time(page) <= until)
		continue;
	reader->naps_to_read = 0;
	hand_over(reader);
	return err;
}

/* Wait for a request, and if @watch_buffer for pages as well. A NULL @timeout is none. */
static bool wait_for_request(struct reader *reader, bool watch_buffer,
			     const struct timespec *timeout)
{
	struct pollfd fds[] = {
		{ .fd = reader->request_fd, .events = POLLIN },
		{ .fd = watch_buffer ? reader->buffer_fd : -1, .events = POLLIN },
	};
	eventfd_t requests;

	return ppoll(fds, 2, timeout, NULL) > 0 && fds[0].revents &&
	       !eventfd_read(reader->request_fd, &requests);
}

/* Wait until it is time to read, after a round of @count pages. Returns whether on request. */
static bool rest(struct reader *reader, size_t count, bool caught_up)
{
	unsigned int us = reader->drain->opts.pause_us;
	struct timespec pause = { 0 };

	if (!caught_up)
		return wait_for_request(reader, false, &pause);
	/* Kernels before 6.1 ignore buffer_percent in poll(), and wake us for any event. */
	if (!us && (count <= 2 || reader->polls))
		us = NAP_US;
	pause.tv_sec = us / US_PER_SECOND;
	pause.tv_nsec = (long)(us % US_PER_SECOND) * 1000;
	if (reader->polls)
		return wait_for_request(reader, false, &pause);
	return (us && wait_for_request(reader, false, &pause)) ||
	       wait_for_request(reader, !reader->absent, NULL);
}

/* After a failure a reader only answers requests: the last flush may still get what is left. */
static void *run_reader(void *context)
{
	struct reader *reader = context;
	struct drain *drain = reader->drain;
	bool caught_up = true, failed = false;
	size_t count = SIZE_MAX;

	pthread_setname_np(pthread_self(), "tdat-drain");
	for (;;) {
		const bool requested = failed ? wait_for_request(reader, false, NULL)
					      : rest(reader, count, caught_up);
		struct tdat_error *err;

		if (drain->stopping)
			return NULL;
		err = requested ? take_until(reader, drain->flush_until)
				: take_filled(reader, &count, &caught_up);
		if (err) {
			failed = true;
			queue_fail(&drain->queue, err);
		}
		if (requested)
			queue_acknowledge(&drain->queue);
	}
}

static struct tdat_error *set_priority(pthread_t thread, unsigned int priority)
{
	const struct sched_param param = { .sched_priority = (int)priority };
	int errnum = priority ? pthread_setschedparam(thread, SCHED_FIFO, &param) : 0;

	return errnum ? tdat_error_system(errnum, "cannot read at real-time priority %u", priority)
		      : NULL;
}

static struct tdat_error *start_reader(struct drain *drain, unsigned int cpu)
{
	const struct file_name path =
		instance_path(drain->instance, cpu_file(cpu, "trace_pipe_raw").text);
	struct reader *reader = &drain->readers[drain->reader_count++];
	pthread_attr_t attributes;
	int errnum;

	*reader = (struct reader){ .drain = drain, .cpu = cpu, .request_fd = -1 };
	reader->polls = drain->opts.poll || cpu_set_has(drain->opts.isolated, cpu);
	reader->buffer_fd = open(path.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (reader->buffer_fd < 0)
		return tdat_error_system(errno, "cannot read %s", path.text);
	reader->request_fd = eventfd(0, EFD_CLOEXEC);
	errnum = reader->request_fd < 0 ? errno : pthread_attr_init(&attributes);
	if (!errnum) {
		pthread_attr_setstacksize(&attributes, STACK_BYTES);
		errnum = pthread_create(&reader->thread, &attributes, run_reader, reader);
		pthread_attr_destroy(&attributes);
	}
	reader->running = !errnum;
	if (errnum)
		return tdat_error_system(errnum, "cannot start a thread for CPU %u", cpu);
	return set_priority(reader->thread, drain->opts.priority);
}

/* The commit word is a long of the kernel's, which need not be as wide as ours. */
static struct tdat_error *find_commit(const struct instance *instance, size_t *offset)
{
	TDAT_AUTO(tdat_freep) char *header = NULL;
	struct tdat_error *err;

	*offset = PAGE_COMMIT_OFFSET;
	if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
		return NULL;
	if ((err = instance_read(instance, "events/header_page", &header)))
		return err;
	if (strstr(header, "commit;\toffset:8;\tsize:8;"))
		*offset += sizeof(uint32_t);
	return NULL;
}

struct tdat_error *drain_start(const struct instance *instance, const struct drain_opts *opts,
			       struct drain **out)
{
	struct tdat_error *err;
	struct drain *drain;

	drain = calloc(1, sizeof(*drain) + instance->cpu_count * sizeof(drain->readers[0]));
	if (!drain)
		return tdat_error_nomem();
	drain->instance = instance;
	drain->opts = *opts;
	if (!(err = instance_page_size(instance, &drain->page_size)))
		err = find_commit(instance, &drain->commit_offset);
	/* Both are powers of two, so either is a whole number of pages. */
	queue_init(&drain->queue, MAX(drain->page_size, BATCH_BYTES), opts->queue_bytes,
		   opts->ready_fd);
	if (!err && !(drain->scratch = malloc(drain->queue.batch_capacity)))
		err = tdat_error_nomem();
	for (unsigned int i = 0; !err && i < instance->cpu_count; i++)
		err = start_reader(drain, instance->cpus[i]);
	if (err)
		drain_stop(drain);
	else
		*out = drain;
	return err;
}

static void wake_readers(struct drain *drain)
{
	for (unsigned int i = 0; i < drain->reader_count; i++)
		if (drain->readers[i].running)
			eventfd_write(drain->readers[i].request_fd, 1);
}

void drain_stop(struct drain *drain)
{
	if (!drain)
		return;
	drain->stopping = true;
	queue_close(&drain->queue);
	wake_readers(drain);
	for (unsigned int i = 0; i < drain->reader_count; i++) {
		struct reader *reader = &drain->readers[i];

		if (reader->running)
			pthread_join(reader->thread, NULL);
		close_variable(&reader->buffer_fd);
		close_variable(&reader->request_fd);
		batch_free(reader->batch);
	}
	queue_release(&drain->queue);
	tdat_error_free(drain->failure);
	free(drain->scratch);
	free(drain);
}

static struct tdat_error *add_pages(const struct drain *drain, unsigned int cpu,
				    struct tdat_span pages, struct tdat_writer *writer)
{
	struct observer *observer = drain->opts.observer;
	struct tdat_error *err;

	if (!pages.size)
		return NULL;
	if ((observer && observer->see_pages &&
	     (err = observer->see_pages(observer, cpu, pages))) ||
	    (err = user_stacks_see(drain->opts.user_stacks, pages, drain->page_size)))
		return err;
	return tdat_writer_add_pages(writer, drain->instance->number, cpu, pages);
}

static struct tdat_error *add_piped(const struct drain *drain, const struct batch *batch,
				    struct tdat_writer *writer)
{
	const struct observer *observer = drain->opts.observer;

	if (!batch->piped)
		return NULL;
	if (drain->opts.splices && !drain->opts.user_stacks && !(observer && observer->see_pages))
		return tdat_writer_splice_pages(writer, drain->instance->number, batch->cpu,
						batch->pipe[0], batch->piped);
	if (read(batch->pipe[0], drain->scratch, batch->piped) != (ssize_t)batch->piped)
		return tdat_error_system(errno, "cannot read the pages of CPU %u", batch->cpu);
	return add_pages(drain, batch->cpu, (struct tdat_span){ drain->scratch, batch->piped },
			 writer);
}

static struct tdat_error *deliver(struct drain *drain, bool wait, struct tdat_writer *writer)
{
	struct delivery delivery = queue_take(&drain->queue, wait);
	struct tdat_error *err = NULL;

	drain->flushing -= delivery.acknowledged;
	for (struct batch *batch = delivery.batches, *next; batch; batch = next) {
		next = batch->next;
		err = err ?: add_piped(drain, batch, writer) ?:
		      add_pages(drain, batch->cpu, (struct tdat_span){ batch->pages, batch->size }, writer);
		queue_retire(&drain->queue, batch);
	}
	drain->failure = tdat_error_first(drain->failure, delivery.err);
	return err;
}

struct tdat_error *drain_take_failure(struct drain *drain)
{
	struct tdat_error *failure = drain->failure;

	drain->failure = NULL;
	return failure;
}

struct tdat_error *drain_collect(struct drain *drain, struct tdat_writer *writer)
{
	return deliver(drain, false, writer);
}

struct tdat_error *drain_flush(struct drain *drain, uint64_t until, struct tdat_writer *writer)
{
	struct tdat_error *err = NULL;

	drain->flush_until = until;
	drain->flushing = drain->reader_count;
	wake_readers(drain);
	while (!err && drain->flushing)
		err = deliver(drain, true, writer);
	return err;
}
