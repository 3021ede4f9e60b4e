// SPDX-License-Identifier: MIT
/* Snapshots of a flight recorder. Taking one copies no pages; writing it cuts its ragged start. */
#include <errno.h>
#include <fcntl.h>

#include "io/fd.h"
#include "ring/builder.h"
#include "writer/snapshot.h"
#include "writer/writer.h"

void tdat_snapshot_free(struct tdat_snapshot *snapshot)
{
	if (!snapshot)
		return;
	tdat_array_for_each(entry, &snapshot->entries)
		tdat_held_chunk_release(entry->chunk);
	free(snapshot->entries.items);
	tdat_buffer_release(&snapshot->preamble);
	tdat_fd_closep(&snapshot->fd);
	free(snapshot);
}

struct tdat_error *tdat_snapshot_new(int fd, struct tdat_snapshot **out)
{
	struct tdat_snapshot *snapshot = *out = calloc(1, sizeof(*snapshot));

	if (!snapshot)
		return tdat_error_nomem();
	snapshot->fd = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (fd >= 0 && snapshot->fd < 0)
		return tdat_error_system(errno, "cannot take a snapshot");
	return NULL;
}

static struct tdat_error *share_chunks(struct tdat_snapshot *snapshot,
				       const struct tdat_history *history)
{
	if (history->count && !tdat_array_reserve(&snapshot->entries, history->count))
		return tdat_error_nomem();
	for (struct tdat_held_chunk *chunk = history->oldest; chunk; chunk = chunk->later) {
		chunk->references++;
		snapshot->entries.items[snapshot->entries.count++] =
			(struct tdat_snapshot_entry){ chunk, history->starts[chunk->clock] };
	}
	snapshot->shortened_ns = tdat_history_shortened_ns(history);
	return NULL;
}

struct tdat_error *tdat_writer_snapshot(struct tdat_writer *writer, struct tdat_snapshot **out)
{
	TDAT_AUTO(tdat_snapshot_freep) struct tdat_snapshot *snapshot = NULL;
	struct tdat_error *err;

	if ((err = tdat_writer_enter_flight(writer)) ||
	    (err = tdat_writer_leave(writer, tdat_writer_put_all(writer))) ||
	    (err = tdat_snapshot_new(writer->history->journal.fd, &snapshot)) ||
	    (err = tdat_writer_recall(writer, &snapshot->preamble)) ||
	    (err = share_chunks(snapshot, writer->history)))
		return err;
	snapshot->layout = writer->layout;
	snapshot->compression = writer->opts.compression;
	*out = TDAT_TAKE(snapshot);
	return NULL;
}

uint64_t tdat_snapshot_shortened_ns(const struct tdat_snapshot *snapshot)
{
	return snapshot->shortened_ns;
}

const struct tdat_writer_totals *tdat_snapshot_totals(const struct tdat_snapshot *snapshot)
{
	return &snapshot->totals;
}

struct output {
	struct tdat_framer framer;
	struct tdat_codec codec;
	struct tdat_buffer stored;
	struct tdat_buffer plain;
	struct tdat_writer_totals totals;
};

static void release_output(struct output *out)
{
	tdat_sink_close(out->framer.sink);
	tdat_framer_release(&out->framer);
	tdat_codec_release(&out->codec);
	tdat_buffer_release(&out->stored);
	tdat_buffer_release(&out->plain);
}

static struct tdat_error *put_chunk(struct output *out, const struct tdat_packed *chunk)
{
	tdat_totals_add(&out->totals, chunk);
	return tdat_framer_pages(&out->framer, chunk);
}

/* A page that lies wholly after @start stays as it is, with its mark of lost events. */
static struct tdat_error *cut_page(struct tdat_page_builder *builder, const uint8_t *page,
				   uint64_t start)
{
	struct tdat_error *err = NULL;
	struct tdat_page_walk walk;
	struct tdat_record record;

	tdat_page_begin(&walk, &builder->layout, page);
	if (tdat_load64(page, builder->layout.big_endian) >= start) {
		err = tdat_page_builder_flush(builder);
		tdat_buffer_put(&builder->pages, page, builder->layout.page_size);
		return err;
	}
	while (!err && tdat_page_next(&walk, &record)) {
		if (record.time >= start &&
		    !(err = tdat_page_builder_add_loss(builder, &walk.loss)))
			err = tdat_page_builder_add(builder, record.time,
						    (struct tdat_span){ record.data, record.size });
		walk.loss.marks = 0;
	}
	return err;
}

static struct tdat_error *cut_chunk(struct output *out, const struct tdat_packed *packed,
				    uint64_t start, struct tdat_page_builder *builder)
{
	const uint8_t *pages = packed->stored.data;
	struct tdat_error *err;

	/* What is cut gets a new checksum, which would hide damage. */
	if (!packed->is_unchecked && tdat_crc32(0, packed->stored) != packed->crc)
		return tdat_error_new(TDAT_ERR_DAMAGED, "CPU %u: the checksum does not match",
				      packed->cpu);
	if (packed->compressed) {
		if ((err = tdat_buffer_resize(&out->plain, packed->plain_size)) ||
		    (err = tdat_codec_decompress(&out->codec, packed->stored, out->plain.data,
						 packed->plain_size)))
			return err;
		pages = out->plain.data;
	}
	for (size_t at = 0; at < packed->plain_size; at += builder->layout.page_size)
		if ((err = cut_page(builder, pages + at, start)))
			return err;
	return tdat_error_first(tdat_page_builder_flush(builder),
				tdat_buffer_error(&builder->pages));
}

/* At most a chunk or two of each CPU straddle the start, so these are left plain. */
static struct tdat_error *put_cut_chunk(struct output *out, const struct tdat_snapshot_entry *entry,
					struct tdat_packed cut,
					const struct tdat_page_layout *layout)
{
	TDAT_AUTO(tdat_page_builder_release)
	struct tdat_page_builder builder = { .layout = *layout };
	TDAT_AUTO(tdat_summary_release) struct tdat_summary summary = { 0 };
	struct tdat_error *err;

	builder.layout.page_size = entry->chunk->page_size;
	if ((err = cut_chunk(out, &cut, entry->start, &builder)))
		return err;
	cut.stored = tdat_buffer_span(&builder.pages);
	cut.plain_size = (uint32_t)cut.stored.size;
	cut.crc = tdat_crc32(0, cut.stored);
	cut.is_unchecked = cut.compressed = false;
	cut.summary = &summary;
	err = tdat_summarize(&builder.layout, cut.stored, 0, &summary);
	return err ? err : put_chunk(out, &cut);
}

static struct tdat_error *put_entry(struct output *out, const struct tdat_snapshot *snapshot,
				    const struct tdat_snapshot_entry *entry)
{
	const struct tdat_held_chunk *chunk = entry->chunk;
	const struct tdat_summary *summary = &chunk->summary;
	struct tdat_packed packed = chunk->packed;
	struct tdat_error *err;

	if (summary->events && summary->max_time < entry->start)
		return NULL;
	if (!chunk->bytes && ((err = tdat_buffer_resize(&out->stored, packed.stored.size)) ||
			      (err = tdat_held_chunk_load(chunk, snapshot->fd, out->stored.data))))
		return err;
	packed.stored.data = chunk->bytes ?: out->stored.data;
	if (!summary->events || summary->min_time >= entry->start)
		return put_chunk(out, &packed);
	return put_cut_chunk(out, entry, packed, &snapshot->layout);
}

struct tdat_error *tdat_snapshot_write_fd(struct tdat_snapshot *snapshot, int fd)
{
	TDAT_AUTO(release_output)
	struct output out = { .codec.compression = snapshot->compression };
	struct tdat_error *err;

	if ((err = tdat_sink_open_fd(fd, &out.framer.sink)))
		return err;
	tdat_sink_write(out.framer.sink, tdat_buffer_span(&snapshot->preamble));
	tdat_array_for_each(entry, &snapshot->entries)
		if ((err = put_entry(&out, snapshot, entry)))
			return err;
	if (snapshot->is_cut)
		tdat_framer_watermark(&out.framer, snapshot->watermark);
	else
		tdat_framer_end(&out.framer);
	snapshot->totals = out.totals;
	snapshot->totals.bytes_written = tdat_sink_offset(out.framer.sink);
	return tdat_sink_flush(out.framer.sink);
}
