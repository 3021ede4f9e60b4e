// SPDX-License-Identifier: MIT
/*
 * Finding a track's chunks without an index.
 *
 * Compressed data is a u32 count and that many blocks, whose headers are hopped over. Plain data
 * is divided by arithmetic.
 */
#include "base/limits.h"
#include "format/container.h"
#include "format/model-build.h"

/* Large enough to compress well, small enough to stay in a core's cache. */
#define FULL_CHUNK_SIZE (256 * KIB)
/* What a reader may spend on holding one chunk of every track. */
#define CHUNK_MEMORY (64 * MIB)

uint32_t tdat_chunk_size(size_t track_count, uint32_t page_size)
{
	size_t size = MIN(FULL_CHUNK_SIZE, CHUNK_MEMORY / MAX(track_count, 1));

	return MAX((uint32_t)size / page_size, 1) * page_size;
}

/* @unit is what a chunk must be a multiple of: a page, or a byte of text. */
static struct tdat_error *divide_plain(const struct tdat_model *model, struct tdat_track *track,
				       uint32_t unit)
{
	uint64_t start = track->info.offset, file_size = model->source->size;
	uint64_t present = start < file_size ? MIN(track->info.size, file_size - start) : 0;
	uint64_t whole = present - present % unit;
	uint32_t step = tdat_chunk_size(model->tracks_with_data, unit);
	struct tdat_chunk *chunk;
	struct tdat_error *err;

	for (uint64_t at = 0; at < whole; at += step) {
		struct tdat_extent extent = { .offset = start + at };

		extent.stored_size = extent.plain_size = (uint32_t)MIN(step, whole - at);
		if ((err = tdat_track_add_chunk(track, &extent, &chunk)))
			return err;
	}
	if (present < track->info.size)
		return tdat_error_new(TDAT_ERR_TRUNCATED,
				      "the file ends at %#" PRIx64 ", without %" PRIu64
				      " of the %" PRIu64 " bytes at %#" PRIx64,
				      file_size, track->info.size - whole, track->info.size, start);
	if (whole < present)
		return tdat_error_new(TDAT_ERR_DAMAGED,
				      "the data ends inside the page at %#" PRIx64, start + whole);
	return NULL;
}

static struct tdat_error *hop_blocks(const struct tdat_model *model, struct tdat_track *track,
				     uint32_t unit)
{
	uint64_t start = track->info.offset, at = start + sizeof(uint32_t), end;
	uint8_t count_bytes[sizeof(uint32_t)];
	struct tdat_chunk *chunk;
	struct tdat_error *err;
	uint32_t count;

	if ((err = tdat_source_read(model->source, start, count_bytes, sizeof(count_bytes))))
		return err;
	count = tdat_load32(count_bytes, model->info.big_endian);
	/* The stated size may or may not include the count: trace-cmd 3.1 leaves it out. */
	end = at + MIN(track->info.size, model->source->size - at);

	for (uint32_t i = 0; i < count; i++) {
		struct tdat_extent extent;

		if ((err = tdat_read_block_header(model, at, end, &extent)))
			return tdat_error_prefix(err, "chunk %" PRIu32 " of %" PRIu32, i + 1,
						 count);
		if (!extent.stored_size || extent.plain_size % unit)
			return tdat_error_new(TDAT_ERR_DAMAGED,
					      "the chunk at %#" PRIx64 " does not hold whole pages",
					      at);
		if ((err = tdat_track_add_chunk(track, &extent, &chunk)))
			return err;
		at = extent.offset + extent.stored_size;
	}
	if (at - start < track->info.size)
		return tdat_error_new(TDAT_ERR_DAMAGED,
				      "the %" PRIu32 " chunks at %#" PRIx64 " fill %" PRIu64
				      " of their %" PRIu64 " bytes",
				      count, start, at - start, track->info.size);
	return NULL;
}

struct tdat_error *tdat_model_blame_track(const struct tdat_model *model,
					  const struct tdat_instance *instance,
					  const struct tdat_track *track, struct tdat_error *err)
{
	if (track == &instance->text)
		err = tdat_error_prefix(err, "latency text");
	else
		err = tdat_error_prefix(err, "CPU %u", track->info.cpu);
	if (*instance->info.name)
		err = tdat_error_prefix(err, "instance %s", instance->info.name);
	return tdat_error_prefix(err, "%s", model->info.name);
}

struct tdat_error *tdat_model_list_chunks(struct tdat_model *model,
					  const struct tdat_instance *instance,
					  struct tdat_track *track)
{
	uint32_t unit = track == &instance->text ? 1 : instance->info.page_size;
	struct tdat_error *err = NULL;

	pthread_mutex_lock(&model->track_lock);
	if (!track->listed && track->info.size) {
		err = track->compressed ? hop_blocks(model, track, unit)
					: divide_plain(model, track, unit);
		err = tdat_model_survive(model,
					 tdat_model_blame_track(model, instance, track, err));
		if (err)
			tdat_track_drop_chunks(track);
	}
	track->listed = !err;
	pthread_mutex_unlock(&model->track_lock);
	return err;
}
