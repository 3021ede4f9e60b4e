// SPDX-License-Identifier: MIT
/* The order of jobs, and what becomes of those that fall behind. */
#include "container/save/packer.h"

#include <unistd.h>

#include "base/limits.h"
#include "container/save/job.h"

#define JOBS_PER_THREAD 4
/* Pages come in bursts, which are no sign yet that compression is too slow. */
#define BURST_JOBS 16
/* The first and the last of the doubling pauses in which idle workers may catch up. */
#define FIRST_PAUSE_US 1000
#define LAST_PAUSE_US 64000
/* Plain bytes in the making. One job may be larger, and then runs alone. */
#define MAX_BYTES_IN_FLIGHT (32 * MIB)
/* A zstd block may hold several frames, so a long section is compressed in parts. */
#define SECTION_PART_SIZE (2 * MIB)
/* Symbols are most of a small file, and this level suits them better than both 1 and 3. */
#define SECTION_ZSTD_LEVEL 2
#define LARGE_SECTION_SIZE MIB

struct tdat_packer {
	struct tdat_pool *pool;
	enum tdat_compression compression;
	struct tdat_pack_worker *workers; /* by thread */
	unsigned int threads;

	struct tdat_pack_job *jobs;
	/* A ring of .capacity jobs, then for each thread a spare, which may still be running. */
	struct tdat_pack_job **slots;
	size_t capacity;
	size_t oldest;
	size_t count;
	size_t bytes_in_flight;
};

struct tdat_error *tdat_packer_new(const struct tdat_output_opts *opts, struct tdat_packer **out)
{
	TDAT_AUTO(tdat_pool_freep) struct tdat_pool *pool = NULL;
	unsigned int threads = tdat_pool_count_threads(opts->threads);
	size_t capacity = (size_t)threads * JOBS_PER_THREAD;
	struct tdat_packer *packer;
	struct tdat_error *err;

	if (opts->plain_when_busy) {
		/* A caller that never waits never compresses, so it needs a worker. */
		threads = MAX(threads, 2);
		capacity = MAX(capacity, BURST_JOBS);
	}
	if ((err = tdat_pool_new(threads, &pool)))
		return err;
	packer = calloc(1, sizeof(*packer));
	if (!packer)
		return tdat_error_nomem();
	packer->workers = calloc(threads, sizeof(*packer->workers));
	packer->jobs = calloc(capacity + threads, sizeof(*packer->jobs));
	packer->slots = calloc(capacity + threads, sizeof(struct tdat_pack_job *));
	if (!packer->workers || !packer->jobs || !packer->slots) {
		tdat_packer_free(packer);
		return tdat_error_nomem();
	}
	packer->pool = TDAT_TAKE(pool);
	packer->compression = opts->compression;
	packer->threads = threads;
	packer->capacity = capacity;
	for (unsigned int i = 0; i < threads; i++)
		packer->workers[i] =
			(struct tdat_pack_worker){ .codec.compression = opts->compression,
						   .level = opts->level };
	for (size_t i = 0; i < capacity + threads; i++) {
		packer->jobs[i].workers = packer->workers;
		packer->slots[i] = &packer->jobs[i];
	}
	*out = packer;
	return NULL;
}

static void release_memory(struct tdat_packer *packer)
{
	for (size_t i = 0; i < packer->capacity + packer->threads; i++)
		tdat_pack_job_release(&packer->jobs[i]);
	for (unsigned int i = 0; i < packer->threads; i++)
		tdat_pack_worker_release(&packer->workers[i]);
}

void tdat_packer_free(struct tdat_packer *packer)
{
	if (!packer)
		return;
	tdat_pool_free(packer->pool);
	release_memory(packer);
	free(packer->jobs);
	free(packer->slots);
	free(packer->workers);
	free(packer);
}

static struct tdat_error *deliver_oldest(struct tdat_packer *packer)
{
	struct tdat_pack_job *job = packer->slots[packer->oldest];
	struct tdat_error *err;

	tdat_pool_wait(packer->pool, &job->task);
	err = tdat_pack_job_deliver(job);
	packer->bytes_in_flight -= job->cost;
	packer->oldest = (packer->oldest + 1) % packer->capacity;
	packer->count--;
	return err;
}

static struct tdat_pack_job **slot_at(const struct tdat_packer *packer, size_t place)
{
	return &packer->slots[(packer->oldest + place) % packer->capacity];
}

/* Do a job again without compression. A worker that has begun it finishes among the spares. */
static void overtake(struct tdat_packer *packer, struct tdat_pack_job **slot)
{
	struct tdat_pack_job **spare = &packer->slots[packer->capacity];
	struct tdat_pack_job *slow = *slot, *plain;

	tdat_pool_withdraw(packer->pool, &slow->task);
	/* There are more spares than workers. */
	while (!tdat_task_done(&(*spare)->task))
		spare++;
	*slot = plain = *spare;
	*spare = slow;
	tdat_pack_job_clear(plain);
	plain->spec = slow->spec;
	plain->spec.compress = false;
	plain->cost = slow->cost;
	tdat_buffer_put(&plain->plain, slow->plain.data, slow->plain.size);
	tdat_pack_job_run(&plain->task, 0);
}

/* All of the backlog goes: workers that stayed at its head would be overtaken every time. */
static void shed_backlog(struct tdat_packer *packer)
{
	for (size_t place = packer->count; place--;) {
		struct tdat_pack_job **slot = slot_at(packer, place);

		if ((*slot)->spec.plain_when_busy && !tdat_task_done(&(*slot)->task))
			overtake(packer, slot);
	}
}

static bool is_full(const struct tdat_packer *packer, size_t next_cost)
{
	return packer->count == packer->capacity ||
	       packer->bytes_in_flight + next_cost > MAX_BYTES_IN_FLIGHT;
}

static struct tdat_error *begin_job(struct tdat_packer *packer, const struct tdat_pack_spec *spec,
				    size_t cost, struct tdat_pack_job **out)
{
	struct tdat_error *err;
	struct tdat_pack_job *job;

	while (packer->count) {
		bool done = tdat_task_done(&(*slot_at(packer, 0))->task);

		if (!done && !is_full(packer, cost))
			break;
		if (!done && spec->plain_when_busy)
			shed_backlog(packer);
		if ((err = deliver_oldest(packer)))
			return err;
	}
	job = *slot_at(packer, packer->count);
	job->spec = *spec;
	job->cost = cost;
	*out = job;
	return NULL;
}

static void submit(struct tdat_packer *packer, struct tdat_pack_job *job)
{
	packer->count++;
	packer->bytes_in_flight += job->cost;
	tdat_pool_submit(packer->pool, &job->task, tdat_pack_job_run);
}

/* Bytes that are @lent last until the jobs are delivered. */
static struct tdat_error *add_bytes(struct tdat_packer *packer, const struct tdat_pack_spec *spec,
				    struct tdat_span bytes, bool lent)
{
	for (size_t at = 0; at < bytes.size; at += spec->chunk_size) {
		size_t size = MIN(bytes.size - at, spec->chunk_size);
		struct tdat_error *err;
		struct tdat_pack_job *job;

		if ((err = begin_job(packer, spec, size, &job)))
			return err;
		job->spec.plain_offset += at;
		if (lent)
			job->lent = (struct tdat_span){ (const uint8_t *)bytes.data + at, size };
		else
			tdat_buffer_put(&job->plain, (const uint8_t *)bytes.data + at, size);
		submit(packer, job);
	}
	return NULL;
}

struct tdat_error *tdat_packer_add_bytes(struct tdat_packer *packer,
					 const struct tdat_pack_spec *spec, struct tdat_span bytes)
{
	return add_bytes(packer, spec, bytes, false);
}

struct tdat_error *tdat_packer_add_chunks(struct tdat_packer *packer,
					  const struct tdat_pack_spec *spec,
					  struct tdat_model *model, const struct tdat_chunk *chunks,
					  size_t count, bool keep_stored)
{
	struct tdat_error *err;
	struct tdat_pack_job *job;
	size_t cost = 0;

	for (size_t i = 0; i < count; i++)
		cost += chunks[i].extent.plain_size;
	if ((err = begin_job(packer, spec, cost, &job)))
		return err;
	job->spec.plain_offset = chunks->plain_offset;
	job->model = model;
	job->chunks = chunks;
	job->chunk_count = count;
	job->keep_stored = keep_stored;
	submit(packer, job);
	return NULL;
}

struct tdat_error *tdat_packer_drain(struct tdat_packer *packer)
{
	struct tdat_error *err = NULL;

	while (!err && packer->count)
		err = deliver_oldest(packer);
	return err;
}

static bool has_backlog(const struct tdat_packer *packer)
{
	for (size_t place = 0; place < packer->count; place++)
		if (!tdat_task_done(&(*slot_at(packer, place))->task))
			return true;
	return false;
}

struct tdat_error *tdat_packer_hurry(struct tdat_packer *packer)
{
	for (unsigned int us = FIRST_PAUSE_US; us <= LAST_PAUSE_US && has_backlog(packer); us *= 2)
		usleep(us);
	shed_backlog(packer);
	return tdat_packer_drain(packer);
}

static struct tdat_error *append_part(void *context, const struct tdat_packed *part)
{
	tdat_buffer_put(context, part->stored.data, part->stored.size);
	return tdat_buffer_error(context);
}

static struct tdat_error *pack_in_place(struct tdat_packer *packer,
					const struct tdat_pack_spec *spec, struct tdat_span body)
{
	struct tdat_error *err = add_bytes(packer, spec, body, true) ?: tdat_packer_drain(packer);

	/* After a failure, workers may still be reading the body. */
	for (size_t place = 0; place < packer->count; place++)
		tdat_pool_wait(packer->pool, &(*slot_at(packer, place))->task);
	/* The symbols take megabytes, which a long recording should not keep. */
	if (!err && body.size > LARGE_SECTION_SIZE)
		release_memory(packer);
	return err;
}

struct tdat_error *tdat_packer_pack_whole(struct tdat_packer *packer, struct tdat_span body,
					  struct tdat_buffer *scratch, struct tdat_packed *packed)
{
	bool in_parts = packer->compression == TDAT_COMPRESSION_ZSTD ||
			packer->compression == TDAT_COMPRESSION_COLUMNS;
	const struct tdat_pack_spec spec = {
		.deliver = append_part,
		.context = scratch,
		.chunk_size = in_parts ? SECTION_PART_SIZE : TDAT_MAX_SECTION_SIZE,
		.compress = packer->compression != TDAT_COMPRESSION_NONE && body.size,
		.min_level = in_parts ? SECTION_ZSTD_LEVEL : 0,
		.skip_crc = true,
	};
	struct tdat_error *err;

	if ((err = tdat_limit_error("a section's size", body.size, TDAT_MAX_SECTION_SIZE)))
		return err;
	scratch->size = 0;
	if (spec.compress && (err = pack_in_place(packer, &spec, body)))
		return err;
	*packed = (struct tdat_packed){
		.stored = spec.compress ? tdat_buffer_span(scratch) : body,
		.plain_size = (uint32_t)body.size,
		.compressed = spec.compress,
	};
	packed->crc = tdat_crc32(0, packed->stored);
	return NULL;
}
