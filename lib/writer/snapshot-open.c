// SPDX-License-Identifier: MIT
/* Taking a snapshot of the journal that a flight recorder has left. Its bytes are not trusted. */
#include "container/stream/frame.h"
#include "container/summary-bytes.h"
#include "io/fd.h"
#include "writer/snapshot.h"

struct loader {
	struct tdat_journal journal;
	struct tdat_snapshot *snapshot;
	struct tdat_model *model; /* of the preamble */
};

typedef struct tdat_error *piece_fn(struct loader *loader, struct tdat_place place);

static struct tdat_error *for_each_piece(struct loader *loader, enum tdat_journal_list list,
					 piece_fn *take)
{
	struct tdat_places places = { 0 };
	struct tdat_error *err = tdat_journal_find(&loader->journal, list, &places);

	for (size_t i = 0; !err && i < places.count; i++)
		err = take(loader, places.items[i]);
	free(places.items);
	return err;
}

static struct tdat_error *extend_preamble(struct loader *loader, struct tdat_place place)
{
	struct tdat_buffer *preamble = &loader->snapshot->preamble;
	const size_t known = preamble->size, size = (size_t)tdat_place_size(place);
	uint8_t *room;
	struct tdat_error *err = tdat_limit_error(
		"the size of the metadata", known + tdat_place_size(place), TDAT_MAX_SECTION_SIZE);

	if (err || !(room = tdat_buffer_reserve(preamble, size)))
		return err ?: tdat_error_nomem();
	preamble->size += size;
	return tdat_fd_read_at(loader->journal.fd, place.start, room, size);
}

/* The preamble lacks its end. Any other damage is found again by whoever reads the snapshot. */
static struct tdat_error *open_preamble(struct loader *loader)
{
	const struct tdat_open_opts opts = { .size = sizeof(opts),
					     .name = "the history",
					     .salvage = true };
	struct tdat_snapshot *snapshot = loader->snapshot;
	struct tdat_source *source;
	struct tdat_error *err;

	if ((err = for_each_piece(loader, TDAT_JOURNAL_DESCRIPTION, extend_preamble)))
		return err;
	if (!snapshot->preamble.size)
		return tdat_error_new(TDAT_ERR_NOT_A_TRACE, "the history is empty");
	if ((err = for_each_piece(loader, TDAT_JOURNAL_NAMES, extend_preamble)) ||
	    (err = tdat_source_open_memory(tdat_buffer_span(&snapshot->preamble), &source)) ||
	    (err = tdat_model_open(source, &opts, &loader->model)))
		return err;
	snapshot->layout = loader->model->instances.items->layout;
	snapshot->compression = loader->model->info.compression;
	return NULL;
}

static struct tdat_error *damaged(struct tdat_place place)
{
	return tdat_error_new(TDAT_ERR_DAMAGED, "the history's frame at %#" PRIx64 " is damaged",
			      place.start);
}

static struct tdat_error *read_head(int fd, struct tdat_place place, struct tdat_frame *frame,
				    struct tdat_buffer *fields)
{
	uint8_t header[TDAT_FRAME_HEADER_SIZE];
	struct tdat_error *err;

	if ((err = tdat_fd_read_at(fd, place.start, header, sizeof(header))))
		return err;
	if (!tdat_frame_parse_header(header, place.start, frame) ||
	    frame->type != TDAT_FRAME_PAGES || tdat_frame_end(frame) != place.end ||
	    frame->fields_size > TDAT_MAX_FRAME_FIELDS_SIZE)
		return damaged(place);
	if ((err = tdat_buffer_resize(fields, frame->fields_size)) ||
	    (err = tdat_fd_read_at(fd, place.start + sizeof(header), fields->data, fields->size)))
		return err;
	return tdat_crc32(0, tdat_buffer_span(fields)) == frame->fields_crc ? NULL : damaged(place);
}

static bool is_whole_pages(const struct tdat_packed *packed, uint32_t page_size)
{
	return packed->plain_size && packed->plain_size % page_size == 0 &&
	       MAX(packed->plain_size, packed->stored.size) <= 2 * TDAT_MAX_PAGE_SIZE &&
	       (packed->compressed || packed->stored.size == packed->plain_size);
}

static struct tdat_error *add_entry(struct loader *loader, const struct tdat_packed *packed,
				    struct tdat_place place)
{
	struct tdat_snapshot *snapshot = loader->snapshot;
	struct tdat_held_chunk *chunk;
	uint32_t page_size;

	if (packed->instance >= MIN(loader->model->instances.count, loader->journal.instance_count))
		return damaged(place);
	page_size = loader->model->instances.items[packed->instance].layout.page_size;
	if (!is_whole_pages(packed, page_size))
		return damaged(place);
	if (!tdat_array_reserve(&snapshot->entries, snapshot->entries.count + 1) ||
	    !(chunk = tdat_held_chunk_new(packed, page_size)))
		return tdat_error_nomem();
	chunk->frame = place;
	snapshot->entries.items[snapshot->entries.count++] =
		(struct tdat_snapshot_entry){ chunk, loader->journal.starts[packed->instance] };
	return NULL;
}

static struct tdat_error *take_pages(struct loader *loader, struct tdat_place place)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer fields = { 0 };
	struct tdat_chunk chunk = { 0 };
	struct tdat_packed packed;
	struct tdat_scanner scan;
	struct tdat_frame frame;
	struct tdat_error *err;

	if ((err = read_head(loader->journal.fd, place, &frame, &fields)))
		return err;
	packed = (struct tdat_packed){
		.stored.size = frame.data.stored_size,
		.plain_size = frame.data.plain_size,
		.crc = frame.data.crc,
		.is_unchecked = !frame.data.has_crc,
		.compressed = frame.data.compressed,
	};
	scan = tdat_scanner_over(tdat_buffer_span(&fields), place.start + TDAT_FRAME_HEADER_SIZE,
				 false);
	packed.instance = tdat_scan_u32(&scan, "an instance's number");
	packed.cpu = tdat_scan_u32(&scan, "a CPU's number");
	tdat_summary_scan(&scan, &chunk);
	packed.summary = chunk.has_summary ? &chunk.summary : NULL;
	err = tdat_scanner_finish(&scan) ?: add_entry(loader, &packed, place);
	tdat_summary_release(&chunk.summary);
	return err;
}

struct tdat_error *tdat_snapshot_open_fd(int fd, struct tdat_snapshot **out)
{
	struct loader loader = { .journal.fd = fd };
	struct tdat_error *err;

	if (!(err = tdat_journal_load(&loader.journal)) &&
	    !(err = tdat_snapshot_new(fd, &loader.snapshot)) && !(err = open_preamble(&loader)))
		err = for_each_piece(&loader, TDAT_JOURNAL_PAGES, take_pages);
	tdat_model_free(loader.model);
	if (err) {
		tdat_snapshot_free(loader.snapshot);
		return err;
	}
	loader.snapshot->is_cut = true;
	loader.snapshot->watermark = loader.journal.watermark;
	*out = loader.snapshot;
	return NULL;
}
