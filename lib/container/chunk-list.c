// SPDX-License-Identifier: MIT
/*
 * Finding a track's chunks without an index.
 *
 * Compressed data is a u32 count and that many blocks, whose headers are hopped over; after a bad
 * one the next is searched for. Plain data is divided by arithmetic.
 */
#include "base/limits.h"
#include "container/container.h"
#include "container/damage.h"
#include "container/model-build.h"
#include "container/v7/salvage.h"

/* Large enough to compress well, small enough to stay in a core's cache. */
#define FULL_CHUNK_SIZE (256 * KIB)
/* What a reader may spend on holding one chunk of every track. */
#define CHUNK_MEMORY (64 * MIB)
/* Columns learn each chunk anew, and so gain by larger ones, where tracks are few. */
#define LARGE_CHUNK_SIZE (1 * MIB)
#define LARGE_CHUNK_MEMORY (4 * MIB)

uint32_t tdat_chunk_size(size_t track_count, uint32_t page_size)
{
	size_t size = MIN(FULL_CHUNK_SIZE, CHUNK_MEMORY / MAX(track_count, 1));

	return MAX((uint32_t)size / page_size, 1) * page_size;
}

uint32_t tdat_output_chunk_size(enum tdat_compression compression, size_t track_count,
				uint32_t page_size)
{
	size_t large = MIN(LARGE_CHUNK_SIZE, LARGE_CHUNK_MEMORY / MAX(track_count, 1));
	uint32_t usual = tdat_chunk_size(track_count, page_size);

	if (compression != TDAT_COMPRESSION_COLUMNS)
		return usual;
	return MAX(usual, (uint32_t)large / page_size * page_size);
}

/*
 * A crash can leave a file its length but not its last blocks, which then read as zeros. Take
 * such pages off the *@size bytes at @start: even a page without events has a time.
 */
static struct tdat_error *trim_blank_pages(const struct tdat_model *model, uint64_t start,
					   uint32_t page_size, uint64_t *size)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer page = { 0 };
	struct tdat_error *err;

	for (; *size; *size -= page_size) {
		if ((err = tdat_source_load(model->source, start + *size - page_size, page_size,
					    &page)))
			return err;
		if (page.data[0] || memcmp(page.data, page.data + 1, page_size - 1) != 0)
			break;
	}
	return NULL;
}

static struct tdat_error *divide_plain(const struct tdat_model *model, struct tdat_track *track,
				       uint32_t unit)
{
	uint64_t start = track->info.offset, file_size = model->source->size;
	uint64_t present = start < file_size ? MIN(track->info.size, file_size - start) : 0;
	uint64_t whole = present - present % unit, filled = whole;
	uint32_t step = tdat_chunk_size(model->tracks_with_data, unit);
	struct tdat_chunk *chunk;
	struct tdat_error *err;

	if (unit > 1 && (err = trim_blank_pages(model, start, unit, &filled)))
		return err;
	for (uint64_t at = 0; at < filled; at += step) {
		struct tdat_extent extent = { .offset = start + at };

		extent.stored_size = extent.plain_size = (uint32_t)MIN(step, filled - at);
		if ((err = tdat_track_add_chunk(track, &extent, &chunk)))
			return err;
	}
	if (filled < whole)
		return tdat_error_new(TDAT_ERR_DAMAGED,
				      "the pages from %#" PRIx64 " on are all zeros",
				      start + filled);
	if (present < track->info.size)
		return tdat_error_new(TDAT_ERR_TRUNCATED,
				      "the file ends at %#" PRIx64 ", without %" PRIu64
				      " of the %" PRIu64 " bytes at %#" PRIx64,
				      file_size, track->info.size - whole, track->info.size, start);
	if (track->cut)
		return tdat_error_new(TDAT_ERR_TRUNCATED, "the file ends at %#" PRIx64, file_size);
	if (whole < present)
		return tdat_error_new(TDAT_ERR_DAMAGED,
				      "the data ends inside the page at %#" PRIx64, start + whole);
	return NULL;
}

struct lister {
	struct tdat_track_ref ref;
	struct tdat_track *track;
	uint32_t unit;
	bool salvage;
	TDAT_ARRAY(struct tdat_fault) faults; /* told once the chunks after them are known */
};

static void release(struct lister *lister)
{
	tdat_array_for_each(fault, &lister->faults)
		tdat_error_free(fault->cause);
	free(lister->faults.items);
}

/* Data is missing after the chunks so far. Returns @cause if that ends the listing. */
static struct tdat_error *note_gap(struct lister *lister, struct tdat_error *cause)
{
	struct tdat_track *track = lister->track;
	struct tdat_fault *fault;

	if (!cause || !lister->salvage || !tdat_error_is_damage(cause))
		return cause;
	if (!(fault = tdat_array_push(&lister->faults)))
		return tdat_error_first(tdat_error_nomem(), cause);
	fault->cause = cause;
	if (track->chunks.count) {
		const struct tdat_chunk *last = &track->chunks.items[track->chunks.count - 1];

		fault->place = last->plain_offset + last->extent.plain_size;
	}
	track->cut = true;
	return NULL;
}

/* Add the block at *@at, and step over it. */
static struct tdat_error *take_block(struct lister *lister, uint64_t *at, uint64_t end)
{
	struct tdat_extent extent;
	struct tdat_chunk *chunk;
	struct tdat_error *err;

	if ((err = tdat_read_block_header(lister->ref.model, *at, end, &extent)))
		return err;
	if (!extent.stored_size || extent.plain_size % lister->unit)
		return tdat_error_new(TDAT_ERR_DAMAGED,
				      "the chunk at %#" PRIx64 " does not hold whole pages", *at);
	if ((err = tdat_track_add_chunk(lister->track, &extent, &chunk)))
		return err;
	chunk->follows_gap = lister->track->cut;
	lister->track->cut = false;
	*at = extent.offset + extent.stored_size;
	return NULL;
}

/* Move *@at from a bad header to the next block. The size that led there may be what is wrong. */
static struct tdat_error *skip_bad_block(struct lister *lister, uint64_t *at, uint64_t end,
					 struct tdat_error *cause)
{
	struct tdat_track *track = lister->track;
	uint64_t bad = *at;
	struct tdat_error *err;

	*at = bad + 1;
	if (track->chunks.count && !track->cut)
		*at = track->chunks.items[track->chunks.count - 1].extent.offset;
	if ((err = tdat_find_block(lister->ref.model, lister->unit, end, at)))
		return tdat_error_first(err, cause);
	if (*at < bad) {
		track->chunks.count--;
	} else if (*at == bad) {
		++*at;
		err = tdat_find_block(lister->ref.model, lister->unit, end, at);
	}
	return err ? tdat_error_first(err, cause) : note_gap(lister, cause);
}

static struct tdat_error *hop_blocks(struct lister *lister)
{
	struct tdat_model *model = lister->ref.model;
	const struct tdat_track *track = lister->track;
	uint64_t start = track->info.offset, at = start + sizeof(uint32_t), end;
	struct tdat_error *err;
	uint32_t count;

	if ((err = tdat_read_u32(model, start, &count)))
		return err;
	/* The stated size may or may not include the count: trace-cmd 3.1 leaves it out. */
	end = at + MIN(track->info.size, model->source->size - at);

	while (at - start < track->info.size && !(track->cut && at >= end)) {
		err = take_block(lister, &at, end);
		err = tdat_error_prefix(err, "chunk %zu of %" PRIu32, track->chunks.count + 1,
					count);
		if (err && (err = skip_bad_block(lister, &at, end, err)))
			return err;
	}
	if (lister->faults.count || track->chunks.count == count)
		return NULL;
	err = tdat_error_new(end < model->source->size ? TDAT_ERR_DAMAGED : TDAT_ERR_TRUNCATED,
			     "the list at %#" PRIx64 " has %zu chunks, not %" PRIu32, start,
			     track->chunks.count, count);
	if (track->chunks.count < count || !lister->salvage)
		return err;
	return tdat_model_survive(model,
				  tdat_model_blame_track(model, lister->ref.instance, track, err));
}

static bool is_past_end(const struct tdat_model *model, const struct tdat_track *track)
{
	return !track->listed && track->info.size && track->info.offset >= model->source->size;
}

/* A cut can take a thousand CPUs, which share one warning. Returns whether there was one. */
static bool write_off_cpus(struct tdat_model *model, const struct tdat_instance *instance)
{
	unsigned int count = 0, first = 0, last = 0;
	struct tdat_error *err;

	tdat_array_for_each(track, &instance->tracks) {
		if (!is_past_end(model, track))
			continue;
		last = track->info.cpu;
		if (!count++)
			first = last;
	}
	if (count < 2)
		return false;
	tdat_array_for_each(track, &instance->tracks)
		if (is_past_end(model, track))
			track->listed = track->cut = true;
	err = tdat_error_new(TDAT_ERR_TRUNCATED,
			     "the file ends at %#" PRIx64
			     "; all events of %u CPUs are missing, from CPU %u to CPU %u",
			     model->source->size, count, first, last);
	err = tdat_error_prefix(tdat_blame_instance(instance, err), "%s", model->info.name);
	model->damaged = true;
	tdat_model_warn(model, err);
	return true;
}

static struct tdat_error *list_chunks(struct tdat_model *model,
				      const struct tdat_instance *instance,
				      struct tdat_track *track)
{
	bool is_text = track == &instance->text;
	TDAT_AUTO(release)
	struct lister lister = {
		.ref = { model, instance, track },
		.track = track,
		.unit = tdat_track_unit(instance, track),
		.salvage = model->salvage,
	};
	struct tdat_damage damage = { 0 };
	struct tdat_error *err;

	if (model->salvage && !is_text && is_past_end(model, track) &&
	    write_off_cpus(model, instance))
		return NULL;
	err = track->compressed ? hop_blocks(&lister) : divide_plain(model, track, lister.unit);
	if ((err = note_gap(&lister, err)))
		return tdat_model_blame_track(model, instance, track, err);
	tdat_array_for_each(fault, &lister.faults) {
		err = tdat_error_first(err, tdat_damage_add(&damage, lister.ref, *fault));
		fault->cause = NULL;
	}
	tdat_damage_finish(&damage, lister.ref);
	return err;
}

struct tdat_error *tdat_model_list_chunks(struct tdat_model *model,
					  const struct tdat_instance *instance,
					  struct tdat_track *track)
{
	struct tdat_error *err = NULL;

	pthread_mutex_lock(&model->track_lock);
	if (!track->listed && track->info.size && (err = list_chunks(model, instance, track)))
		tdat_track_drop_chunks(track);
	track->listed = !err;
	if (!err)
		err = tdat_error_prefix(tdat_model_hold_track(model, track), "%s",
					model->info.name);
	pthread_mutex_unlock(&model->track_lock);
	return err;
}

void tdat_model_try_listing(struct tdat_model *model, const struct tdat_instance *instance,
			    struct tdat_track *track)
{
	struct tdat_track trial;
	struct lister lister = { .ref = { model, instance, track },
				 .track = &trial,
				 .unit = instance->info.page_size };
	struct tdat_error *err;

	pthread_mutex_lock(&model->track_lock);
	trial = *track;
	pthread_mutex_unlock(&model->track_lock);
	if (trial.listed || trial.cut || !trial.info.size)
		return;
	err = hop_blocks(&lister);
	pthread_mutex_lock(&model->track_lock);
	if (err || track->listed) {
		tdat_track_drop_chunks(&trial);
	} else {
		track->chunks = trial.chunks;
		track->largest_chunk = trial.largest_chunk;
		track->listed = true;
	}
	pthread_mutex_unlock(&model->track_lock);
	tdat_error_free(err);
}
