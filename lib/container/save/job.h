/* SPDX-License-Identifier: MIT */
/* One job of a packer: a worker makes its chunks, and the caller's thread then delivers them. */
#ifndef TDAT_CONTAINER_SAVE_JOB_H
#define TDAT_CONTAINER_SAVE_JOB_H

#include "base/pool.h"
#include "container/save/packed.h"

struct tdat_pack_piece {
	size_t offset; /* in the job's output */
	size_t size;
	uint32_t plain_size;
	uint32_t crc;
	struct tdat_summary summary;
	struct tdat_error *fault;
};

struct tdat_pack_worker {
	struct tdat_codec codec;
	int level;
	struct tdat_unpacker unpacker;
	struct tdat_buffer chunk;
	bool is_idle; /* it runs under SCHED_IDLE */
};

/* Zeroed but for .workers, it is clear. */
struct tdat_pack_job {
	struct tdat_task task;
	struct tdat_pack_worker *workers; /* by thread */
	struct tdat_pack_spec spec;
	size_t cost;

	/* The input is chunks of a model, or else .lent, or else what the caller put in .plain. */
	struct tdat_model *model;
	const struct tdat_chunk *chunks;
	size_t chunk_count;
	bool keep_stored;
	struct tdat_span lent;

	struct tdat_buffer plain;
	struct tdat_buffer stored; /* the output, if it is compressed */
	TDAT_ARRAY(struct tdat_pack_piece) pieces;
	TDAT_ARRAY(struct tdat_error *) unread; /* why chunks were left out */
	struct tdat_error *err;
};

/* A job's task. */
void tdat_pack_job_run(struct tdat_task *task, unsigned int thread);

/* Deliver the chunks of a job that has run, or give its error. */
struct tdat_error *tdat_pack_job_deliver(struct tdat_pack_job *job);

void tdat_pack_job_clear(struct tdat_pack_job *job);

/* These free memory, and leave the job or the worker ready. */
void tdat_pack_job_release(struct tdat_pack_job *job);
void tdat_pack_worker_release(struct tdat_pack_worker *worker);

#endif
