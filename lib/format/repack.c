// SPDX-License-Identifier: MIT
#include "format/repack.h"

#include "ring/builder.h"

static uint32_t largest_in(const struct tdat_page_layout *layout, const struct tdat_buffer *pages)
{
	uint32_t largest = 0;

	for (size_t at = 0; pages->size - at >= layout->page_size; at += layout->page_size) {
		struct tdat_page_walk walk;
		struct tdat_record record;

		tdat_page_begin(&walk, layout, pages->data + at);
		while (tdat_page_next(&walk, &record))
			largest = MAX(largest, record.size);
	}
	return largest;
}

struct tdat_error *tdat_find_largest_event(struct tdat_model *model,
					   const struct tdat_instance *instance, uint32_t *size)
{
	TDAT_AUTO(tdat_unpacker_release) struct tdat_unpacker unpacker = { 0 };
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer pages = { 0 };

	*size = 0;
	tdat_array_for_each(track, &instance->tracks) {
		tdat_array_for_each(chunk, &track->chunks) {
			struct tdat_error *err =
				tdat_model_read(model, &chunk->extent, &unpacker, &pages);
			uint32_t largest = err ? 0 : largest_in(&instance->layout, &pages);

			if (err && !tdat_error_is_damage(err))
				return err;
			tdat_error_free(err);
			*size = MAX(*size, largest);
		}
	}
	return NULL;
}

struct repacker {
	struct tdat_model *model;
	const struct tdat_instance *instance;
	const struct tdat_track *track;
	struct tdat_packer *packer;
	const struct tdat_recipe *recipe;
	struct tdat_unpacker unpacker;
	struct tdat_buffer pages;
	struct tdat_page_builder builder;
};

static void release(struct repacker *repacker)
{
	tdat_unpacker_release(&repacker->unpacker);
	tdat_buffer_release(&repacker->pages);
	tdat_page_builder_release(&repacker->builder);
}

/* Hand over finished pages, in a multiple of @unit bytes. */
static struct tdat_error *hand_over(struct repacker *repacker, size_t unit)
{
	struct tdat_buffer *built = &repacker->builder.pages;
	struct tdat_span ready = { built->data, built->size / unit * unit };
	struct tdat_error *err;

	if (!ready.size)
		return NULL;
	err = tdat_packer_add_bytes(repacker->packer, repacker->recipe, ready);
	built->size -= ready.size;
	memmove(built->data, built->data + ready.size, built->size);
	return err;
}

static struct tdat_error *repack_chunk(struct repacker *repacker, const struct tdat_chunk *chunk)
{
	struct tdat_model *model = repacker->model;
	const struct tdat_buffer *pages = &repacker->pages;
	uint32_t page_size = repacker->instance->layout.page_size;
	struct tdat_error *err;

	if ((err = tdat_model_read(model, &chunk->extent, &repacker->unpacker, &repacker->pages)))
		return tdat_model_survive(model, err);
	for (size_t at = 0; pages->size - at >= page_size; at += page_size) {
		err = tdat_page_builder_add_page(&repacker->builder, &repacker->instance->layout,
						 pages->data + at, chunk->plain_offset + at);
		err = tdat_model_blame_track(model, repacker->instance, repacker->track, err);
		if ((err = tdat_model_survive(model, err)) ||
		    (err = hand_over(repacker, repacker->recipe->chunk_size)))
			return err;
	}
	return NULL;
}

struct tdat_error *tdat_repack(struct tdat_model *model, const struct tdat_instance *instance,
			       const struct tdat_track *track, struct tdat_packer *packer,
			       const struct tdat_recipe *recipe)
{
	TDAT_AUTO(release)
	struct repacker repacker = {
		.model = model,
		.instance = instance,
		.track = track,
		.packer = packer,
		.recipe = recipe,
		.builder.layout = recipe->layout,
	};
	struct tdat_error *err;

	tdat_array_for_each(chunk, &track->chunks)
		if ((err = repack_chunk(&repacker, chunk)))
			return err;
	if ((err = tdat_page_builder_flush(&repacker.builder)))
		return err;
	return hand_over(&repacker, recipe->layout.page_size);
}
