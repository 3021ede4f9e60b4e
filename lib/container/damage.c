// SPDX-License-Identifier: MIT
#include "container/damage.h"

#include <inttypes.h>

#include "base/bisect.h"

/* After so many warnings, all the rest of a track's faults share one. */
#define MAX_WARNINGS 8
#define NS_PER_US 1000
#define US_PER_SECOND 1000000

void tdat_loss_add_chunk(struct tdat_loss *sum, const struct tdat_chunk *chunk)
{
	const struct tdat_loss events = { .count = chunk->summary.events, .marks = 1 };

	tdat_loss_add(sum, chunk->has_summary ? &chunk->summary.loss : &TDAT_UNKNOWN_LOSS);
	if (events.count)
		tdat_loss_add(sum, &events);
}

size_t tdat_track_chunk_at(const struct tdat_track *track, uint64_t place)
{
	const struct tdat_chunk *chunks = track->chunks.items;
	size_t started = tdat_bisect(i, track->chunks.count, chunks[i].plain_offset <= place);

	return started ? started - 1 : 0;
}

/* Look in one chunk for the first event @after @place, or else for the last before it. */
static bool search_chunk(struct tdat_track_ref ref, size_t index, uint64_t place, bool after,
			 uint64_t *time)
{
	TDAT_AUTO(tdat_unpacker_release) struct tdat_unpacker unpacker = { 0 };
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer pages = { 0 };
	const struct tdat_chunk *chunk = &ref.track->chunks.items[index];
	const struct tdat_page_layout *layout = &ref.instance->layout;
	bool found = false;

	/* A chunk that cannot be read has no pages, and is reported in its turn. */
	tdat_error_free(tdat_model_read(ref.model, &chunk->extent, &unpacker, &pages));
	for (size_t at = 0; pages.size - at >= layout->page_size; at += layout->page_size) {
		struct tdat_page_walk walk;
		struct tdat_record record;

		if ((chunk->plain_offset + at >= place) != after)
			continue;
		tdat_page_begin(&walk, layout, pages.data + at);
		while (!(found && after) && tdat_page_next(&walk, &record)) {
			*time = record.time;
			found = true;
		}
	}
	return found;
}

bool tdat_time_before(struct tdat_track_ref ref, uint64_t place, uint64_t *time)
{
	for (size_t i = MIN(tdat_track_chunk_at(ref.track, place) + 1, ref.track->chunks.count);
	     i-- > 0;)
		if (search_chunk(ref, i, place, false, time))
			return true;
	return false;
}

static bool time_after(struct tdat_track_ref ref, uint64_t place, uint64_t *time)
{
	for (size_t i = tdat_track_chunk_at(ref.track, place); i < ref.track->chunks.count; i++)
		if (search_chunk(ref, i, place, true, time))
			return true;
	return false;
}

/* Put @word, and the raw @time as a report shows it. */
static void put_time(struct tdat_buffer *text, struct tdat_track_ref ref, const char *word,
		     uint64_t time)
{
	const struct tdat_model *model = ref.model;

	if (model->correct_time)
		time = model->correct_time(model->clock, ref.track->info.cpu, time);
	if (!model->info.nanosecond_clock) {
		tdat_buffer_printf(text, " %s %" PRIu64, word, time);
		return;
	}
	time = (time + NS_PER_US / 2) / NS_PER_US;
	tdat_buffer_printf(text, " %s %" PRIu64 ".%06" PRIu64, word, time / US_PER_SECOND,
			   time % US_PER_SECOND);
}

static void put_missing(struct tdat_buffer *text, const struct tdat_damage *damage,
			struct tdat_track_ref ref)
{
	uint64_t from = 0, to = 0;
	bool has_from, has_to;

	if (damage->summaries == damage->faults) {
		tdat_buffer_printf(text, "; %" PRIu64 " event%s missing", damage->events,
				   damage->events == 1 ? " is" : "s are");
		put_time(text, ref, "from", damage->min_time);
		put_time(text, ref, "to", damage->max_time);
		return;
	}
	has_from = tdat_time_before(ref, damage->first.place, &from);
	has_to = time_after(ref, damage->last_place, &to);
	tdat_buffer_printf(text, "; %sevents are missing",
			   has_from || has_to || damage->faults > 1 ? "" : "all ");
	if (has_from)
		put_time(text, ref, has_to ? "between" : "after", from);
	if (has_to)
		put_time(text, ref, has_from ? "and" : "before", to);
}

static void tell(struct tdat_damage *damage, struct tdat_track_ref ref)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer text = { 0 };
	struct tdat_error *warning = damage->first.cause;

	tdat_buffer_printf(&text, "%s", tdat_error_message(warning));
	if (damage->faults > 1)
		tdat_buffer_printf(&text, " (the first of %zu faults)", damage->faults);
	if (ref.track != &ref.instance->text)
		put_missing(&text, damage, ref);
	if (!text.failed) {
		warning = tdat_error_new(tdat_error_code(warning), "%s", (char *)text.data);
		tdat_error_free(damage->first.cause);
	}
	tdat_model_warn(ref.model,
			tdat_model_blame_track(ref.model, ref.instance, ref.track, warning));
	*damage = (struct tdat_damage){ .warnings = damage->warnings + 1 };
}

static void add_summary(struct tdat_damage *damage, const struct tdat_chunk *chunk)
{
	const struct tdat_summary *summary = &chunk->summary;

	if (!chunk->has_summary || !summary->events)
		return;
	damage->min_time =
		damage->summaries ? MIN(damage->min_time, summary->min_time) : summary->min_time;
	damage->max_time = MAX(damage->max_time, summary->max_time);
	damage->events += summary->events;
	damage->summaries++;
}

struct tdat_error *tdat_damage_add(struct tdat_damage *damage, struct tdat_track_ref ref,
				   struct tdat_fault fault)
{
	size_t chunk = tdat_track_chunk_at(ref.track, fault.place);

	if (!ref.model->salvage || !tdat_error_is_damage(fault.cause))
		return tdat_model_blame_track(ref.model, ref.instance, ref.track, fault.cause);
	ref.model->damaged = true;
	if (damage->faults && damage->warnings < MAX_WARNINGS &&
	    chunk > tdat_track_chunk_at(ref.track, damage->last_place) + 1)
		tell(damage, ref);
	if (damage->faults++)
		tdat_error_free(fault.cause);
	else
		damage->first = fault;
	damage->last_place = fault.place;
	if (fault.is_chunk)
		add_summary(damage, &ref.track->chunks.items[chunk]);
	return NULL;
}

void tdat_damage_finish(struct tdat_damage *damage, struct tdat_track_ref ref)
{
	if (damage->faults)
		tell(damage, ref);
	damage->warnings = 0;
}
