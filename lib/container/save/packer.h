/* SPDX-License-Identifier: MIT */
/*
 * Making chunks on the worker pool: read, summarize, compress, checksum.
 *
 * Chunks are delivered in the order in which they were asked for, on the caller's thread, during
 * later calls. Only a few are in the making at once, so a call may wait. After an error, only
 * tdat_packer_free() may follow.
 */
#ifndef TDAT_CONTAINER_SAVE_PACKER_H
#define TDAT_CONTAINER_SAVE_PACKER_H

#include <tracedat/writer.h>

#include "container/save/packed.h"

/* The plain size of a chunk of latency text. */
#define TDAT_TEXT_CHUNK_SIZE ((uint32_t)(256 * KIB))

struct tdat_packer;

/* @opts are settled. */
struct tdat_error *tdat_packer_new(const struct tdat_output_opts *opts,
				   struct tdat_packer **packer);

/* Drops what has not been delivered. */
void tdat_packer_free(struct tdat_packer *packer);

/* Pack a copy of @bytes. */
struct tdat_error *tdat_packer_add_bytes(struct tdat_packer *packer,
					 const struct tdat_pack_spec *spec, struct tdat_span bytes);

/*
 * Pack @count chunks of @model as one run of bytes, or with @keep_stored one chunk as it is stored.
 * Damaged ones go to tdat_model_survive().
 */
struct tdat_error *tdat_packer_add_chunks(struct tdat_packer *packer,
					  const struct tdat_pack_spec *spec,
					  struct tdat_model *model, const struct tdat_chunk *chunks,
					  size_t count, bool keep_stored);

/* Deliver all that was asked for. */
struct tdat_error *tdat_packer_drain(struct tdat_packer *packer);

/* The same for jobs that may go plain: those not done in an eighth of a second do. */
struct tdat_error *tdat_packer_hurry(struct tdat_packer *packer);

/* Pack a section's body as one piece, which lives in @body or in @scratch. This drains. */
struct tdat_error *tdat_packer_pack_whole(struct tdat_packer *packer, struct tdat_span body,
					  struct tdat_buffer *scratch, struct tdat_packed *packed);

#endif
