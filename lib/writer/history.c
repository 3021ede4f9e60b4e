// SPDX-License-Identifier: MIT
#include "writer/history.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>

#include "container/stream/write.h"
#include "io/fd.h"

#define NS_PER_SECOND UINT64_C(1000000000)

/* Trace clocks may count cycles or events, so ages are taken on this one. */
static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void tdat_held_chunk_release(struct tdat_held_chunk *chunk)
{
	if (atomic_fetch_sub(&chunk->references, 1) == 1) {
		free(chunk->bytes);
		free(chunk);
	}
}

static size_t ids_size(const struct tdat_packed *packed)
{
	return packed->summary ? packed->summary->id_count * sizeof(uint16_t) : 0;
}

static size_t memory_for(const struct tdat_packed *packed)
{
	return sizeof(struct tdat_held_chunk) + ids_size(packed) + packed->stored.size;
}

struct tdat_held_chunk *tdat_held_chunk_new(const struct tdat_packed *packed, uint32_t page_size)
{
	struct tdat_held_chunk *chunk = malloc(sizeof(*chunk) + ids_size(packed));

	if (!chunk)
		return NULL;
	*chunk = (struct tdat_held_chunk){ .references = 1,
					   .page_size = page_size,
					   .packed = *packed };
	chunk->packed.fault = NULL;
	chunk->packed.stored.data = NULL;
	if (!packed->summary)
		return chunk;
	chunk->packed.summary = &chunk->summary;
	chunk->summary = *packed->summary;
	chunk->end = chunk->summary.max_time;
	if (chunk->summary.id_count)
		chunk->summary.ids = memcpy(chunk->ids, packed->summary->ids, ids_size(packed));
	return chunk;
}

struct tdat_error *tdat_held_chunk_load(const struct tdat_held_chunk *chunk, int fd, void *to)
{
	const size_t size = chunk->packed.stored.size;

	return tdat_fd_read_at(fd, chunk->frame.end - size, to, size);
}

struct tdat_error *tdat_history_new(const struct tdat_flight_opts *limits, int fd,
				    const struct tdat_buffer *description,
				    struct tdat_history **out)
{
	struct tdat_history *history = *out = calloc(1, sizeof(*history));

	if (!history)
		return tdat_error_nomem();
	history->limits = *limits;
	history->kept_from = UINT64_MAX;
	history->description = description;
	history->stored_end = &history->first_stored;
	history->journal.fd = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0)
		return NULL;
	if (history->journal.fd < 0)
		return tdat_error_system(errno, "cannot open the flight recorder's history");
	/* Later commits then need no more room. */
	return tdat_journal_commit(&history->journal);
}

static void start_after(uint64_t *starts, const struct tdat_held_chunk *chunk)
{
	starts[chunk->clock] = MAX(starts[chunk->clock], chunk->end + 1);
}

/* For a chunk that takes room in the journal. */
static bool is_in_snapshot(const struct tdat_held_chunk *chunk)
{
	return chunk->references > (chunk->is_dropped ? 1U : 2U);
}

static struct tdat_error *free_retired(struct tdat_history *history)
{
	struct tdat_held_chunk **link = &history->retired, *chunk;
	struct tdat_error *err = NULL;

	while (!err && (chunk = *link)) {
		if (!chunk->bytes && is_in_snapshot(chunk)) {
			link = &chunk->next_stored;
			continue;
		}
		*link = chunk->next_stored;
		err = tdat_journal_discard(&history->journal, chunk->frame);
		tdat_held_chunk_release(chunk);
	}
	return err;
}

static struct tdat_error *commit(struct tdat_history *history)
{
	struct tdat_held_chunk *chunk;

	while ((chunk = history->first_stored) && (chunk->is_dropped || chunk->bytes)) {
		history->first_stored = chunk->next_stored;
		history->journal.lists[TDAT_JOURNAL_PAGES].first++;
		chunk->next_stored = history->retired;
		history->retired = chunk;
	}
	if (!chunk)
		history->stored_end = &history->first_stored;
	history->dropped_memory = 0;
	return tdat_journal_commit(&history->journal) ?: free_retired(history);
}

static struct tdat_error *move_to_heap(struct tdat_history *history, struct tdat_held_chunk *chunk)
{
	TDAT_AUTO(tdat_freep) void *bytes = malloc(chunk->packed.stored.size);
	struct tdat_error *err = bytes ? tdat_held_chunk_load(chunk, history->journal.fd, bytes)
				       : tdat_error_nomem();

	if (err)
		return err;
	chunk->bytes = TDAT_TAKE(bytes);
	start_after(history->journal.starts, chunk);
	history->has_lacked_room = true;
	return NULL;
}

/* As tdat_journal_append(), but the oldest chunks make room, as far as no snapshot reads them. */
static struct tdat_error *store(struct tdat_history *history, enum tdat_journal_list list,
				struct tdat_span head, struct tdat_span data,
				struct tdat_place *place)
{
	struct tdat_error *err;

	while (!(err = tdat_journal_append(&history->journal, list, head, data, place)) &&
	       !place->end) {
		struct tdat_held_chunk *first = history->first_stored;

		if (!first || (!first->is_dropped && is_in_snapshot(first))) {
			history->has_lacked_room = true;
			break;
		}
		if ((!first->is_dropped && (err = move_to_heap(history, first))) ||
		    (err = commit(history)))
			break;
	}
	return err;
}

static struct tdat_error *store_description(struct tdat_history *history)
{
	const struct tdat_buffer *all = history->description;
	struct tdat_error *err = tdat_buffer_error(all);
	struct tdat_place place;

	if (err || all->size == history->described)
		return err;
	err = store(history, TDAT_JOURNAL_DESCRIPTION, (struct tdat_span){ 0 },
		    (struct tdat_span){ all->data + history->described,
					all->size - history->described },
		    &place);
	history->described += (size_t)tdat_place_size(place);
	return err;
}

/* A chunk must not be in the journal without the frame of its instance. */
static struct tdat_error *store_chunk(struct tdat_history *history, struct tdat_held_chunk *chunk,
				      const struct tdat_packed *packed)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer head = { 0 };
	struct tdat_journal *journal = &history->journal;
	struct tdat_error *err;

	if (journal->fd < 0)
		return NULL;
	tdat_put_pages_head(&head, packed);
	if ((err = tdat_buffer_error(&head)) || (err = store_description(history)) ||
	    history->described != history->description->size ||
	    (err = store(history, TDAT_JOURNAL_PAGES, tdat_buffer_span(&head), packed->stored,
			 &chunk->frame)) ||
	    !chunk->frame.end)
		return err;
	journal->instance_count = MAX(journal->instance_count, packed->instance + 1);
	journal->clocks[packed->instance] = (uint16_t)chunk->clock;
	chunk->references++;
	*history->stored_end = chunk;
	history->stored_end = &chunk->next_stored;
	return NULL;
}

struct tdat_error *tdat_history_commit(struct tdat_history *history, struct tdat_span names,
				       bool *has_new_names)
{
	struct tdat_piece_list *list = &history->journal.lists[TDAT_JOURNAL_NAMES];
	struct tdat_place old = history->names, new = { 0 };
	struct tdat_error *err;

	if ((err = store_description(history)) ||
	    (*has_new_names &&
	     (err = store(history, TDAT_JOURNAL_NAMES, (struct tdat_span){ 0 }, names, &new))))
		return err;
	if (!new.end)
		return commit(history);
	*has_new_names = false;
	history->names = new;
	list->first = list->end - 1;
	err = commit(history);
	return err || !old.end ? err : tdat_journal_discard(&history->journal, old);
}

/* A CPU's own chunks keep their order, whatever their times say. */
static bool goes_before(const struct tdat_held_chunk *chunk, const struct tdat_held_chunk *other)
{
	const struct tdat_packed *a = &chunk->packed, *b = &other->packed;

	return chunk->end && chunk->clock == other->clock && chunk->end < other->end &&
	       (a->instance != b->instance || a->cpu != b->cpu);
}

static void insert(struct tdat_history *history, struct tdat_held_chunk *chunk)
{
	chunk->earlier = history->newest;
	while (chunk->earlier && goes_before(chunk, chunk->earlier)) {
		chunk->later = chunk->earlier;
		chunk->earlier = chunk->later->earlier;
	}
	*(chunk->earlier ? &chunk->earlier->later : &history->oldest) = chunk;
	*(chunk->later ? &chunk->later->earlier : &history->newest) = chunk;
	history->memory += memory_for(&chunk->packed);
	history->count++;
}

struct tdat_error *tdat_history_add(struct tdat_history *history, const struct tdat_packed *packed,
				    unsigned int clock, uint32_t page_size, uint64_t round)
{
	struct tdat_held_chunk *chunk = tdat_held_chunk_new(packed, page_size);
	struct tdat_error *err;

	if (!chunk)
		return tdat_error_nomem();
	chunk->clock = clock;
	chunk->round = round;
	chunk->arrival_ns = now_ns();
	insert(history, chunk);
	if ((err = store_chunk(history, chunk, packed)) || chunk->frame.end)
		return err;
	start_after(history->journal.starts, chunk);
	if (!(chunk->bytes = malloc(packed->stored.size)))
		return tdat_error_nomem();
	memcpy(chunk->bytes, packed->stored.data, packed->stored.size);
	return NULL;
}

static void drop_oldest(struct tdat_history *history)
{
	struct tdat_held_chunk *chunk = history->oldest;

	start_after(history->starts, chunk);
	start_after(history->journal.starts, chunk);
	history->oldest = chunk->later;
	*(chunk->later ? &chunk->later->earlier : &history->newest) = NULL;
	history->memory -= memory_for(&chunk->packed);
	history->dropped_memory += memory_for(&chunk->packed);
	history->count--;
	chunk->is_dropped = true;
	tdat_held_chunk_release(chunk);
}

static bool may_drop_oldest(const struct tdat_history *history)
{
	return history->oldest &&
	       (history->kept_from == UINT64_MAX || history->oldest->end < history->kept_from);
}

void tdat_history_trim(struct tdat_history *history, uint64_t other_memory)
{
	const struct tdat_flight_opts *limits = &history->limits;
	uint64_t now = now_ns();

	while (limits->duration_ns && may_drop_oldest(history) &&
	       now - history->oldest->arrival_ns >= limits->duration_ns)
		drop_oldest(history);
	while (may_drop_oldest(history) && history->oldest->later &&
	       history->memory + other_memory > limits->memory) {
		history->squeezed_ns = history->oldest->arrival_ns;
		drop_oldest(history);
	}
}

uint64_t tdat_history_shortened_ns(const struct tdat_history *history)
{
	uint64_t age = now_ns() - history->squeezed_ns;

	return history->squeezed_ns && age < history->limits.duration_ns ? MAX(age, 1) : 0;
}

static void release_stored(struct tdat_held_chunk *first)
{
	for (struct tdat_held_chunk *chunk = first, *next; chunk; chunk = next) {
		next = chunk->next_stored;
		tdat_held_chunk_release(chunk);
	}
}

void tdat_history_free(struct tdat_history *history)
{
	if (!history)
		return;
	while (history->oldest)
		drop_oldest(history);
	release_stored(history->first_stored);
	release_stored(history->retired);
	tdat_journal_release(&history->journal);
	free(history);
}
