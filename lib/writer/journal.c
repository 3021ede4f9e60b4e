// SPDX-License-Identifier: MIT
/*
 * tracedat.dat(5) specifies the file, under "A flight recorder's history".
 *
 *	commit:  magic | u8 version | three lists | u64 watermark | u32 instances | u64 start of
 *each list:    u64 offset of the last piece | u64 number of the first | u64 number after the last
 *	piece:   u64 offset of the piece before | u64 number | u32 size | bytes
 *
 * Nothing that a commit covers changes until the next one, and no signal can cut a write within a
 * page.
 */
#include "writer/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/scanner.h"
#include "io/fd.h"

#define MAGIC          \
	"\x17\x08\x44" \
	"flight"
#define MAGIC_SIZE (sizeof(MAGIC) - 1)
#define VERSION 1u
#define COMMIT_ROOM (KIB + TDAT_MAX_INSTANCES * sizeof(uint64_t))
#define LINK_SIZE (2 * sizeof(uint64_t) + sizeof(uint32_t))

void tdat_journal_release(struct tdat_journal *journal)
{
	tdat_fd_closep(&journal->fd);
	free(journal->space.gaps.items);
}

static struct tdat_error *blame(struct tdat_error *err)
{
	return tdat_error_prefix(err, "the flight recorder's history");
}

/* Memory is freed by the page, so the hole takes in what is free of the pages at both ends. */
struct tdat_error *tdat_journal_discard(struct tdat_journal *journal, struct tdat_place place)
{
	const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
	struct tdat_place gap = { place.start - LINK_SIZE, place.end }, hole = gap;
	struct tdat_error *err = tdat_free_space_return(&journal->space, &gap);

	hole.start = MAX(gap.start + page - 1, hole.start) / page * page;
	hole.end = MIN(gap.end, hole.end + page - 1) / page * page;
	if (err || hole.start >= hole.end)
		return err;
	if (TEMP_FAILURE_RETRY(fallocate(journal->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
					 (off_t)hole.start, (off_t)tdat_place_size(hole))))
		return blame(tdat_error_system(errno, "cannot free memory"));
	return NULL;
}

static bool is_lack_of_room(int errnum)
{
	return errnum == ENOSPC || errnum == EDQUOT || errnum == EFBIG || errnum == ENOMEM;
}

struct tdat_error *tdat_journal_append(struct tdat_journal *journal, enum tdat_journal_list which,
				       struct tdat_span head, struct tdat_span data,
				       struct tdat_place *out)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer start = { 0 };
	struct tdat_piece_list *list = &journal->lists[which];
	struct tdat_place piece, bytes;
	struct tdat_error *err;

	*out = (struct tdat_place){ 0 };
	tdat_buffer_put_number(&start, sizeof(uint64_t), list->last_offset);
	tdat_buffer_put_number(&start, sizeof(uint64_t), list->end);
	tdat_buffer_put_number(&start, sizeof(uint32_t), head.size + data.size);
	tdat_buffer_put(&start, head.data, head.size);
	if ((err = tdat_buffer_error(&start)) ||
	    (err = tdat_limit_error("the size of the metadata", data.size, TDAT_MAX_SECTION_SIZE)))
		return err;
	journal->space.tail = MAX(journal->space.tail, COMMIT_ROOM);
	piece = tdat_free_space_take(&journal->space, start.size + data.size);
	bytes = (struct tdat_place){ piece.start + LINK_SIZE, piece.end };
	if ((err = tdat_fd_write_at(journal->fd, piece.start, tdat_buffer_span(&start))) ||
	    (err = tdat_fd_write_at(journal->fd, piece.end - data.size, data))) {
		if (!is_lack_of_room(tdat_error_errno(err)))
			return blame(err);
		tdat_error_free(err);
		return tdat_journal_discard(journal, bytes);
	}
	list->last_offset = piece.start;
	list->end++;
	*out = bytes;
	return NULL;
}

struct tdat_error *tdat_journal_commit(const struct tdat_journal *journal)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer commit = { 0 };

	tdat_buffer_put(&commit, MAGIC, MAGIC_SIZE);
	tdat_buffer_put_number(&commit, sizeof(uint8_t), VERSION);
	for (size_t i = 0; i < TDAT_JOURNAL_LISTS; i++) {
		tdat_buffer_put_number(&commit, sizeof(uint64_t), journal->lists[i].last_offset);
		tdat_buffer_put_number(&commit, sizeof(uint64_t), journal->lists[i].first);
		tdat_buffer_put_number(&commit, sizeof(uint64_t), journal->lists[i].end);
	}
	tdat_buffer_put_number(&commit, sizeof(uint64_t), journal->watermark);
	tdat_buffer_put_number(&commit, sizeof(uint32_t), journal->instance_count);
	for (unsigned int i = 0; i < journal->instance_count; i++)
		tdat_buffer_put_number(&commit, sizeof(uint64_t),
				       journal->starts[journal->clocks[i]]);
	return tdat_buffer_error(&commit)
		       ?: blame(tdat_fd_write_at(journal->fd, 0, tdat_buffer_span(&commit)));
}

static struct tdat_error *scan_commit(struct tdat_journal *journal, struct tdat_span bytes)
{
	struct tdat_scanner scan = tdat_scanner_over(bytes, 0, false);

	tdat_scan_skip(&scan, MAGIC_SIZE + sizeof(uint8_t), "the version");
	for (size_t i = 0; i < TDAT_JOURNAL_LISTS; i++) {
		journal->lists[i].last_offset = tdat_scan_u64(&scan, "the offset of a last piece");
		journal->lists[i].first = tdat_scan_u64(&scan, "the number of a first piece");
		journal->lists[i].end = tdat_scan_u64(&scan, "the end of a list");
	}
	journal->watermark = tdat_scan_u64(&scan, "the watermark");
	journal->instance_count = tdat_scan_u32(&scan, "the number of instances");
	tdat_scanner_fail(&scan, tdat_limit_error("the number of instances",
						  journal->instance_count, TDAT_MAX_INSTANCES));
	for (uint16_t i = 0; i < journal->instance_count && !scan.error; i++) {
		journal->clocks[i] = i;
		journal->starts[i] = tdat_scan_u64(&scan, "the start of an instance");
	}
	return tdat_scanner_finish(&scan);
}

struct tdat_error *tdat_journal_load(struct tdat_journal *journal)
{
	uint8_t commit[COMMIT_ROOM];
	struct tdat_error *err;
	struct stat file;
	size_t size;

	if (fstat(journal->fd, &file))
		return tdat_error_system(errno, "cannot read the history");
	journal->space.tail = (uint64_t)file.st_size;
	size = (size_t)MIN(journal->space.tail, sizeof(commit));
	if ((err = tdat_fd_read_at(journal->fd, 0, commit, size)))
		return err;
	if (size <= MAGIC_SIZE || memcmp(commit, MAGIC, MAGIC_SIZE) != 0)
		return tdat_error_new(TDAT_ERR_NOT_A_TRACE, "this is no flight recorder's history");
	if (commit[MAGIC_SIZE] != VERSION)
		return tdat_error_new(TDAT_ERR_UNSUPPORTED,
				      "version %u of a history needs a later libtracedat",
				      commit[MAGIC_SIZE]);
	return scan_commit(journal, (struct tdat_span){ commit, size });
}

static void reverse(struct tdat_places *places)
{
	for (size_t low = 0, high = places->count; low + 1 < high; low++) {
		const struct tdat_place place = places->items[--high];

		places->items[high] = places->items[low];
		places->items[low] = place;
	}
}

struct tdat_error *tdat_journal_find(const struct tdat_journal *journal,
				     enum tdat_journal_list which, struct tdat_places *places)
{
	const struct tdat_piece_list *list = &journal->lists[which];
	const uint64_t file_size = journal->space.tail;
	uint64_t offset = list->last_offset, total = 0;

	for (uint64_t after = list->end; after != list->first; after--) {
		struct tdat_place *place = tdat_array_push(places);
		uint8_t link[LINK_SIZE];
		struct tdat_error *err;

		if (!place)
			return tdat_error_nomem();
		if (offset > file_size - LINK_SIZE)
			return tdat_error_new(TDAT_ERR_TRUNCATED,
					      "the history ends before its piece at %#" PRIx64,
					      offset);
		if ((err = tdat_fd_read_at(journal->fd, offset, link, sizeof(link))))
			return err;
		place->start = offset + LINK_SIZE;
		place->end = place->start + tdat_load32(link + 2 * sizeof(uint64_t), false);
		total += LINK_SIZE + tdat_place_size(*place);
		if (tdat_load64(link + sizeof(uint64_t), false) != after - 1 ||
		    MAX(place->end, total) > file_size)
			return tdat_error_new(TDAT_ERR_DAMAGED,
					      "the history's piece at %#" PRIx64 " is damaged",
					      offset);
		offset = tdat_load64(link, false);
	}
	reverse(places);
	return NULL;
}
