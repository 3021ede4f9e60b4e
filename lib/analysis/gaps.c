// SPDX-License-Identifier: MIT
#include "analysis/gaps.h"

#include <string.h>

#include "base/bisect.h"
#include "read/cpu-stats.h"
#include "read/cursor/cursor.h"

/* 16 MiB of them. Even, since they merge in pairs. */
#define MOST_PERIODS (1 << 20)
/* A period is moved past no more than these, and merges with the rest that it should precede. */
#define MOST_PASSED 4096

static void merge_in_pairs(struct tdat_periods *periods)
{
	struct tdat_period *items = periods->items;

	periods->count /= 2;
	for (size_t i = 0; i < periods->count; i++)
		items[i] = (struct tdat_period){ items[2 * i].from, items[2 * i + 1].to };
}

struct tdat_error *tdat_periods_add(struct tdat_periods *periods, uint64_t from, uint64_t to)
{
	struct tdat_period added = { MIN(from, to), MAX(from, to) }, *items;
	size_t first, end; /* of those that it replaces */

	if (periods->count == MOST_PERIODS)
		merge_in_pairs(periods);
	if (!tdat_array_reserve(periods, periods->count + 1))
		return tdat_error_nomem();
	items = periods->items;
	end = periods->count;
	while (end && items[end - 1].from > added.to && periods->count - end < MOST_PASSED)
		end--;
	if (end && items[end - 1].from <= added.from && items[end - 1].to >= added.to)
		return NULL;
	periods->is_stale |= added.from < periods->judged_until;
	for (first = end; first && items[first - 1].to >= added.from; first--) {
		added.from = MIN(added.from, items[first - 1].from);
		added.to = MAX(added.to, items[first - 1].to);
	}
	memmove(&items[first + 1], &items[end], (periods->count - end) * sizeof(*items));
	items[first] = added;
	periods->count = first + 1 + periods->count - end;
	return NULL;
}

const struct tdat_period *tdat_periods_next(const struct tdat_periods *periods, uint64_t time)
{
	size_t over = tdat_bisect(i, periods->count, periods->items[i].to <= time);

	return over < periods->count ? &periods->items[over] : NULL;
}

bool tdat_periods_overlap(const struct tdat_periods *periods, uint64_t from, uint64_t to)
{
	const struct tdat_period *next = tdat_periods_next(periods, from);

	return next && next->from < to;
}

struct tdat_error *tdat_gaps_add_period(struct tdat_gaps *gaps, unsigned int instance,
					uint64_t from, uint64_t to)
{
	struct tdat_instance_gaps *own = tdat_map_get(&gaps->instances, instance);

	return own ? tdat_periods_add(&own->periods, from, to) : tdat_error_nomem();
}

struct tdat_error *tdat_gaps_add(struct tdat_gaps *gaps, const struct tdat_event *event,
				 bool is_paired)
{
	const struct tdat_origin *origin = event->origin;
	size_t known = gaps->cpus.count;
	struct tdat_cpu_gaps *cpu =
		tdat_map_get(&gaps->cpus, tdat_key_of_pair(origin->instance, origin->cpu));
	uint64_t from, lost;

	if (!cpu)
		return tdat_error_nomem();
	if (unlikely(gaps->cpus.count > known)) {
		cpu->first_time = event->time;
		if (!tdat_map_get(&gaps->instances, origin->instance))
			return tdat_error_nomem();
	}
	from = cpu->last_paired_time;
	cpu->last_time = event->time;
	if (is_paired)
		cpu->last_paired_time = event->time;
	if (likely(!(event->flags & TDAT_EVENT_AFTER_LOSS)) ||
	    !tdat_event_follows_loss(event, &lost))
		return NULL;
	cpu->lost += lost;
	cpu->uncounted += !lost;
	return tdat_gaps_add_period(gaps, origin->instance, from, event->time);
}

struct tdat_cpu_gaps tdat_gaps_of_cpu(const struct tdat_gaps *gaps, unsigned int instance,
				      unsigned int cpu)
{
	const struct tdat_cpu_gaps *found =
		tdat_map_find(&gaps->cpus, tdat_key_of_pair(instance, cpu));

	return found ? *found : (struct tdat_cpu_gaps){ 0 };
}

/* A stream lists only CPUs with data, and no sizes. */
static bool has_data(const struct tdat_reader *reader, unsigned int instance)
{
	const struct tdat_cpu_info *listed;

	for (unsigned int i = 0; (listed = tdat_reader_cpu(reader, instance, i)); i++) {
		if (listed->size || tdat_reader_info(reader)->container == TDAT_CONTAINER_STREAM)
			return true;
	}
	return false;
}

/* A watermark is the lowest of the times on all clocks, and so tells little about the others. */
static bool has_one_clock(const struct tdat_reader *reader)
{
	const struct tdat_instance_info *instance;
	const char *clock = NULL;

	for (unsigned int i = 0; (instance = tdat_reader_instance(reader, i)); i++) {
		if (!has_data(reader, i))
			continue;
		if (clock && strcmp(clock, instance->clock) != 0)
			return false;
		clock = instance->clock;
	}
	return true;
}

/* A cut can take the end of any CPU's data, or all of it. */
static struct tdat_error *add_cut_ends(struct tdat_gaps *gaps, const struct tdat_reader *reader,
				       unsigned int instance)
{
	const struct tdat_cpu_info *listed;
	struct tdat_error *err = NULL;

	for (unsigned int i = 0; !err && (listed = tdat_reader_cpu(reader, instance, i)); i++) {
		if (listed->size || tdat_gaps_saw_cpu(gaps, instance, listed->cpu))
			err = tdat_gaps_add_period(
				gaps, instance,
				tdat_gaps_of_cpu(gaps, instance, listed->cpu).last_time,
				UINT64_MAX);
	}
	return err;
}

/* Any CPU may have had events after the watermark, even one that has none before it. */
static struct tdat_error *add_unsaved_ends(struct tdat_gaps *gaps, struct tdat_cursor *cursor)
{
	const struct tdat_reader *reader = tdat_cursor_reader(cursor, 0);
	const struct tdat_file_info *info = tdat_reader_info(reader);
	bool by_watermark = info->unfinished && has_one_clock(reader);
	/* A stream's watermark lies before any frame that is missing, and tells more. */
	bool may_be_cut = by_watermark ? tdat_reader_damaged(reader) &&
						 info->container != TDAT_CONTAINER_STREAM
				       : tdat_reader_damaged(reader) || info->unfinished;
	uint64_t watermark;
	struct tdat_error *err = tdat_cursor_watermark(cursor, 0, &watermark);

	for (unsigned int instance = 0; !err && instance < info->instance_count; instance++) {
		if (by_watermark)
			err = tdat_gaps_add_period(gaps, instance, watermark, UINT64_MAX);
		if (!err && may_be_cut)
			err = add_cut_ends(gaps, reader, instance);
	}
	return err;
}

/* Overruns that no page owns up to came before the first page. */
static void note_overruns(void *context, const struct tdat_cpu_stats *stats)
{
	struct tdat_gaps *gaps = context;
	struct tdat_cpu_gaps cpu = tdat_gaps_of_cpu(gaps, stats->instance, stats->cpu);
	struct tdat_instance_gaps *own = tdat_map_find(&gaps->instances, stats->instance);

	if (own && stats->overruns > cpu.lost && !cpu.uncounted) {
		own->complete_from = MAX(own->complete_from, cpu.first_time);
		own->periods.is_stale |= own->complete_from && own->periods.judged_until;
	}
}

struct tdat_error *tdat_gaps_finish(struct tdat_gaps *gaps, struct tdat_cursor *cursor)
{
	const struct tdat_model *model = tdat_cursor_reader(cursor, 0)->model;
	struct tdat_error *err = add_unsaved_ends(gaps, cursor);
	const struct tdat_cpu_loss *loss;

	for (size_t i = 0; !err && (loss = tdat_cursor_loss(cursor, i)); i++) {
		struct tdat_cpu_gaps cpu = tdat_gaps_of_cpu(gaps, loss->instance, loss->cpu);

		/* A buffer that turns events away has most likely stayed full until the end. */
		if (loss->ends_in_loss || loss->dropped)
			err = tdat_gaps_add_period(gaps, loss->instance, cpu.last_paired_time,
						   UINT64_MAX);
	}
	if (!err)
		tdat_walk_cpu_stats(model, note_overruns, gaps);
	return err;
}

struct tdat_period tdat_gaps_time_span(const struct tdat_gaps *gaps)
{
	struct tdat_period span = { UINT64_MAX, 0 };

	tdat_array_for_each(cpu, &gaps->cpus) {
		span.from = MIN(span.from, cpu->first_time);
		span.to = MAX(span.to, cpu->last_time);
	}
	return span;
}

bool tdat_gaps_exist(const struct tdat_gaps *gaps)
{
	tdat_array_for_each(own, &gaps->instances) {
		if (own->periods.count || own->complete_from)
			return true;
	}
	return false;
}

bool tdat_gaps_overlap(const struct tdat_gaps *gaps, unsigned int instance, uint64_t from,
		       uint64_t to)
{
	const struct tdat_instance_gaps *own = tdat_map_find(&gaps->instances, instance);

	return own && (from < own->complete_from || tdat_periods_overlap(&own->periods, from, to));
}

bool tdat_gaps_judge(struct tdat_gaps *gaps, unsigned int instance, struct tdat_period period)
{
	struct tdat_instance_gaps *own = tdat_map_find(&gaps->instances, instance);

	if (own)
		own->periods.judged_until = MAX(own->periods.judged_until, period.to);
	return tdat_gaps_overlap(gaps, instance, period.from, period.to);
}

bool tdat_gaps_are_stale(const struct tdat_gaps *gaps)
{
	tdat_array_for_each(own, &gaps->instances) {
		if (own->periods.is_stale)
			return true;
	}
	return false;
}

void tdat_gaps_release(struct tdat_gaps *gaps)
{
	tdat_array_for_each(own, &gaps->instances)
		free(own->periods.items);
	tdat_map_release(&gaps->instances);
	tdat_map_release(&gaps->cpus);
}

void tdat_gaps_free(struct tdat_gaps *gaps)
{
	if (gaps)
		tdat_gaps_release(gaps);
	free(gaps);
}

TDAT_DEFINE_FREEP(tdat_gaps_free, struct tdat_gaps)

struct tdat_error *tdat_gaps_find(struct tdat_cursor *cursor, tdat_event_test_fn *is_paired,
				  void *context, struct tdat_gaps **out)
{
	TDAT_AUTO(tdat_gaps_freep) struct tdat_gaps *gaps = calloc(1, sizeof(*gaps));
	struct tdat_error *err = gaps ? tdat_cursor_check_for_analysis(cursor) : tdat_error_nomem();
	const struct tdat_event *event;

	while (!err && !(err = tdat_cursor_next(cursor, &event)) && event)
		err = tdat_gaps_add(gaps, event, !is_paired || is_paired(context, event));
	if (!err && !(err = tdat_gaps_finish(gaps, cursor)))
		*out = TDAT_TAKE(gaps);
	return err;
}
