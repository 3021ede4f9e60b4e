// SPDX-License-Identifier: MIT
#include "format/mender.h"

static const struct tdat_loss unknown_loss = { .marks = 1, .uncounted = 1 };

void tdat_mender_release(struct tdat_mender *mender)
{
	tdat_gap_finish(&mender->gap, mender->ref);
	tdat_page_builder_release(&mender->builder);
	tdat_unpacker_release(&mender->unpacker);
	tdat_buffer_release(&mender->input);
}

static bool ends_track(const struct tdat_track *track, const struct tdat_chunk *chunks,
		       size_t count)
{
	return !count || chunks + count == track->chunks.items + track->chunks.count;
}

bool tdat_mender_wants(const struct tdat_mender *mender, const struct tdat_track *track,
		       const struct tdat_chunk *chunks, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (chunks[i].follows_gap)
			return true;
	return mender->loss.marks ||
	       ((track->cut || mender->gap.faults) && ends_track(track, chunks, count));
}

/* A part of a number would pass for the whole, so a loss is counted fully or not at all. */
static struct tdat_loss take_loss(struct tdat_mender *mender)
{
	struct tdat_loss loss = mender->loss.uncounted ? unknown_loss : mender->loss;

	mender->loss = (struct tdat_loss){ 0 };
	return loss;
}

/* Old records cannot be built anew: copy those that are good, and flag a loss without a count. */
static struct tdat_error *copy_old_page(struct tdat_mender *mender, struct tdat_page_walk *walk)
{
	const struct tdat_page_layout *layout = &mender->builder.layout;
	struct tdat_buffer *pages = &mender->builder.pages;
	const uint8_t *records = walk->next;
	struct tdat_record record;
	size_t size = 0;

	while (tdat_page_next(walk, &record))
		size = (size_t)(walk->next - records);
	if (!size)
		return NULL;
	pages->big_endian = layout->big_endian;
	tdat_buffer_put(pages, walk->page, sizeof(uint64_t));
	tdat_buffer_put_number(pages, layout->long_size,
			       size | (take_loss(mender).marks ? TDAT_COMMIT_LOST : 0));
	tdat_buffer_put(pages, records, size);
	tdat_buffer_put_zeros(pages, layout->page_size - tdat_page_header_size(layout) - size);
	return tdat_buffer_error(pages);
}

static struct tdat_error *add_events(struct tdat_mender *mender, struct tdat_page_walk *walk)
{
	struct tdat_error *err = NULL;
	struct tdat_record record;

	while (!err && tdat_page_next(walk, &record)) {
		struct tdat_loss loss = take_loss(mender);

		if (!(err = tdat_page_builder_add_loss(&mender->builder, &loss)))
			err = tdat_page_builder_add(&mender->builder, record.time,
						    (struct tdat_span){ record.data, record.size });
	}
	return err;
}

static struct tdat_error *mend_page(struct tdat_mender *mender, const uint8_t *page, uint64_t place)
{
	const struct tdat_page_layout *layout = &mender->ref.instance->layout;
	struct tdat_page_walk walk;
	struct tdat_error *err;

	tdat_page_begin(&walk, layout, page);
	tdat_loss_add(&mender->loss, &walk.loss);
	err = layout->old_format ? copy_old_page(mender, &walk) : add_events(mender, &walk);
	if (err || !walk.fault)
		return err;
	tdat_loss_add(&mender->loss, &unknown_loss);
	return tdat_gap_add(&mender->gap, mender->ref, tdat_page_fault(&walk, layout, place));
}

static void lose_chunk(struct tdat_mender *mender, const struct tdat_chunk *chunk)
{
	const struct tdat_loss events = { .count = chunk->summary.events, .marks = 1 };

	tdat_loss_add(&mender->loss, chunk->has_summary ? &chunk->summary.loss : &unknown_loss);
	if (events.count)
		tdat_loss_add(&mender->loss, &events);
}

static struct tdat_error *mend_chunk(struct tdat_mender *mender, const struct tdat_chunk *chunk)
{
	uint32_t page_size = mender->ref.instance->layout.page_size;
	struct tdat_buffer *input = &mender->input;
	struct tdat_error *err;

	if (chunk->follows_gap)
		tdat_loss_add(&mender->loss, &unknown_loss);
	err = tdat_model_read_chunk(mender->ref.model, &chunk->extent, &mender->unpacker, input);
	if (err && tdat_error_code(err) == TDAT_ERR_NOMEM)
		return tdat_model_blame_track(mender->ref.model, mender->ref.instance,
					      mender->ref.track, err);
	if (err) {
		lose_chunk(mender, chunk);
		return tdat_gap_add(&mender->gap, mender->ref, tdat_chunk_fault(err, chunk));
	}
	for (size_t at = 0; !err && input->size - at >= page_size; at += page_size)
		err = mend_page(mender, input->data + at, chunk->plain_offset + at);
	return err;
}

/* A loss that no event follows gets an empty page, at the time of the last event. */
static struct tdat_error *finish_track(struct tdat_mender *mender)
{
	struct tdat_page_builder *builder = &mender->builder;
	struct tdat_error *err;

	tdat_gap_finish(&mender->gap, mender->ref);
	if (mender->ref.track->cut)
		tdat_loss_add(&mender->loss, &unknown_loss);
	if ((err = tdat_page_builder_flush(builder)) || !mender->loss.marks)
		return err;
	if (!tdat_time_before(mender->ref, UINT64_MAX, &builder->first_time))
		builder->first_time = 0;
	builder->loss = take_loss(mender);
	return tdat_page_builder_flush(builder);
}

struct tdat_error *tdat_mend(struct tdat_mender *mender, const struct tdat_track *track,
			     const struct tdat_chunk *chunks, size_t count)
{
	struct tdat_error *err;

	mender->ref.track = track;
	for (size_t i = 0; i < count; i++)
		if ((err = mend_chunk(mender, &chunks[i])))
			return err;
	return ends_track(track, chunks, count) ? finish_track(mender) : NULL;
}

struct tdat_error *tdat_mender_take(struct tdat_mender *mender, struct tdat_buffer *out)
{
	struct tdat_buffer *pages = &mender->builder.pages;
	struct tdat_error *err = tdat_page_builder_flush(&mender->builder);

	if (err || !pages->size)
		return err;
	tdat_buffer_put(out, pages->data, pages->size);
	pages->size = 0;
	return tdat_buffer_error(out);
}
