// SPDX-License-Identifier: MIT
#include "container/save/job.h"

#include <sched.h>

#include "base/limits.h"

#define MAX_IDLE_BUFFER (4 * MIB)

static void empty_buffer(struct tdat_buffer *buffer)
{
	if (buffer->capacity > MAX_IDLE_BUFFER)
		tdat_buffer_release(buffer);
	buffer->size = 0;
}

void tdat_pack_job_clear(struct tdat_pack_job *job)
{
	tdat_array_for_each(piece, &job->pieces) {
		tdat_summary_release(&piece->summary);
		tdat_error_free(piece->fault);
	}
	tdat_array_for_each(err, &job->unread)
		tdat_error_free(*err);
	tdat_error_free(TDAT_TAKE(job->err));
	job->pieces.count = job->unread.count = job->chunk_count = 0;
	job->model = NULL;
	job->keep_stored = false;
	job->lent = (struct tdat_span){ 0 };
	empty_buffer(&job->plain);
	empty_buffer(&job->stored);
}

void tdat_pack_job_release(struct tdat_pack_job *job)
{
	tdat_pack_job_clear(job);
	tdat_buffer_release(&job->plain);
	tdat_buffer_release(&job->stored);
	free(TDAT_TAKE(job->pieces.items));
	free(TDAT_TAKE(job->unread.items));
	job->pieces.capacity = job->unread.capacity = 0;
}

void tdat_pack_worker_release(struct tdat_pack_worker *worker)
{
	const enum tdat_compression compression = worker->codec.compression;

	tdat_codec_release(&worker->codec);
	tdat_unpacker_release(&worker->unpacker);
	tdat_buffer_release(&worker->chunk);
	worker->codec = (struct tdat_codec){ .compression = compression };
	worker->unpacker = (struct tdat_unpacker){ 0 };
}

/* Only the caller's thread may warn, so it decides later whether to go on without the chunk. */
static struct tdat_error *note_unread(struct tdat_pack_job *job, struct tdat_error *err)
{
	struct tdat_error **slot = tdat_array_push(&job->unread);

	if (!slot)
		return err;
	*slot = err;
	return NULL;
}

static struct tdat_error *gather(struct tdat_pack_job *job, struct tdat_pack_worker *worker)
{
	for (size_t i = 0; i < job->chunk_count; i++) {
		struct tdat_buffer *into = job->plain.size ? &worker->chunk : &job->plain;
		struct tdat_error *err = tdat_model_read(job->model, &job->chunks[i].extent,
							 &worker->unpacker, into);

		if (err) {
			into->size = 0;
			if ((err = note_unread(job, err)))
				return err;
		} else if (into != &job->plain) {
			tdat_buffer_put(&job->plain, into->data, into->size);
		}
	}
	return tdat_buffer_error(&job->plain);
}

static struct tdat_span input_of(const struct tdat_pack_job *job)
{
	return job->lent.size ? job->lent : tdat_buffer_span(&job->plain);
}

static struct tdat_span part_of(struct tdat_span bytes, size_t offset, size_t size)
{
	return (struct tdat_span){ (const uint8_t *)bytes.data + offset,
				   MIN(size, bytes.size - offset) };
}

static struct tdat_span piece_bytes(const struct tdat_pack_job *job,
				    const struct tdat_pack_piece *piece)
{
	return part_of(job->spec.compress ? tdat_buffer_span(&job->stored) : input_of(job),
		       piece->offset, piece->size);
}

static bool goes_unchecked(const struct tdat_pack_spec *spec)
{
	return spec->skip_crc || (spec->skip_plain_crc && !spec->compress);
}

static struct tdat_error *summarize(const struct tdat_pack_job *job, size_t offset,
				    struct tdat_pack_piece *piece)
{
	struct tdat_span pages = part_of(input_of(job), offset, piece->plain_size);

	if (!job->spec.layout.page_size)
		return NULL;
	piece->fault = tdat_summarize(&job->spec.layout, pages, job->spec.plain_offset + offset,
				      &piece->summary);
	return piece->fault && !tdat_error_is_damage(piece->fault) ? TDAT_TAKE(piece->fault) : NULL;
}

static struct tdat_error *pack_piece(struct tdat_pack_job *job, struct tdat_pack_worker *worker,
				     size_t offset)
{
	struct tdat_span plain = part_of(input_of(job), offset, job->spec.chunk_size);
	struct tdat_pack_piece *piece = tdat_array_push(&job->pieces);
	struct tdat_error *err;

	if (!piece)
		return tdat_error_nomem();
	*piece = (struct tdat_pack_piece){ offset, plain.size, .plain_size = (uint32_t)plain.size };
	if ((err = summarize(job, offset, piece)))
		return err;
	if (job->spec.compress) {
		piece->offset = job->stored.size;
		err = tdat_codec_compress_pages(&worker->codec,
						MAX(worker->level, job->spec.min_level),
						&job->spec.layout, plain, &job->stored);
		if (err)
			return err;
		piece->size = job->stored.size - piece->offset;
	}
	if (!goes_unchecked(&job->spec))
		piece->crc = tdat_crc32(0, piece_bytes(job, piece));
	return NULL;
}

static struct tdat_error *pack(struct tdat_pack_job *job, struct tdat_pack_worker *worker)
{
	struct tdat_error *err = gather(job, worker);

	for (size_t at = 0; !err && at < input_of(job).size; at += job->spec.chunk_size)
		err = pack_piece(job, worker, at);
	return err;
}

static bool keeps_summary(const struct tdat_pack_job *job)
{
	return job->keep_stored && job->chunks->has_summary;
}

/* A chunk that comes with no summary is unpacked even so: to make one, and to check it. */
static struct tdat_error *copy_stored(struct tdat_pack_job *job, struct tdat_pack_worker *worker)
{
	const struct tdat_extent *extent = &job->chunks->extent;
	struct tdat_error *err;
	struct tdat_pack_piece *piece;

	if (!keeps_summary(job) && ((err = gather(job, worker)) || job->unread.count))
		return err;
	if ((err = tdat_model_read_stored(job->model, extent, &job->stored)))
		return note_unread(job, err);
	piece = tdat_array_push(&job->pieces);
	if (!piece)
		return tdat_error_nomem();
	*piece = (struct tdat_pack_piece){ .size = job->stored.size,
					   .plain_size = extent->plain_size };
	piece->crc = extent->has_crc ? extent->crc : tdat_crc32(0, piece_bytes(job, piece));
	return keeps_summary(job) ? NULL : summarize(job, 0, piece);
}

void tdat_pack_job_run(struct tdat_task *task, unsigned int thread)
{
	struct tdat_pack_job *job = container_of(task, struct tdat_pack_job, task);
	struct tdat_pack_worker *worker = &job->workers[thread];

	if (thread && job->spec.plain_when_busy && !worker->is_idle) {
		sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 });
		worker->is_idle = true;
	}
	job->err = job->keep_stored ? copy_stored(job, worker) : pack(job, worker);
}

static struct tdat_error *deliver_piece(const struct tdat_pack_job *job,
					const struct tdat_pack_piece *piece)
{
	struct tdat_packed packed = {
		.stored = piece_bytes(job, piece),
		.plain_size = piece->plain_size,
		.crc = piece->crc,
		.is_unchecked = goes_unchecked(&job->spec),
		.compressed = job->spec.compress,
		.instance = job->spec.instance,
		.cpu = job->spec.cpu,
		.fault = piece->fault,
	};

	if (job->spec.layout.page_size && !piece->fault)
		packed.summary = keeps_summary(job) ? &job->chunks->summary : &piece->summary;
	return job->spec.deliver(job->spec.context, &packed);
}

static bool needs_repair(const struct tdat_pack_job *job)
{
	if (!job->model || !job->spec.repair)
		return false;
	if (job->unread.count)
		return tdat_error_is_damage(job->unread.items[0]);
	tdat_array_for_each(piece, &job->pieces)
		if (piece->fault)
			return true;
	return tdat_repair_wants(job->spec.repair, job->spec.track, job->chunks, job->chunk_count);
}

/* A gap is marked on the event after it, so this is done in order, on the caller's thread. */
static struct tdat_error *repack_damaged(struct tdat_pack_job *job)
{
	struct tdat_error *err = tdat_repair_chunks(job->spec.repair, job->spec.track, job->chunks,
						    job->chunk_count);

	tdat_pack_job_clear(job);
	if (err || (err = tdat_repair_take(job->spec.repair, &job->plain)))
		return err;
	return pack(job, job->workers);
}

struct tdat_error *tdat_pack_job_deliver(struct tdat_pack_job *job)
{
	struct tdat_error *err =
		!job->err && needs_repair(job) ? repack_damaged(job) : TDAT_TAKE(job->err);

	for (size_t i = 0; !err && i < job->unread.count; i++)
		err = tdat_model_survive(job->model, TDAT_TAKE(job->unread.items[i]));
	for (size_t i = 0; !err && i < job->pieces.count; i++)
		err = deliver_piece(job, &job->pieces.items[i]);
	tdat_pack_job_clear(job);
	return err;
}
