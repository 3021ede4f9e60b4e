// SPDX-License-Identifier: MIT
/*
 * Perfetto pairs the entries and exits of calls and interrupts by itself, and heeds no losses. An
 * entry whose exit was lost would begin a slice that takes in later ones. So in a trace with
 * losses, the interval engine reads ahead, and an entry begins a slice only if its interval is
 * whole. The exits need no care, since Perfetto passes over one that has no slice to end.
 *
 * Most traces have no losses, and looking for them costs a pass. So an export that can be made
 * again assumes that there are none, unless the index knows better.
 */
#include "export/perfetto/perfetto.h"
#include "read/cursor/cursor.h"

#define KINDS (TDAT_INTERVAL_CALL | TDAT_INTERVAL_IRQ | TDAT_INTERVAL_SOFTIRQ)
/* How many events ahead their bytes are fetched. */
#define PREFETCH_LEAD 8

TDAT_DEFINE_FREEP(tdat_intervals_free, struct tdat_intervals)

/* @subject is the function, or the interrupt's number. A task's call may end on another CPU. */
static uint64_t key_of_entry(const struct tdat_interval *interval, uint64_t time, uint64_t subject)
{
	const bool follows_task = interval->kind == TDAT_INTERVAL_CALL && interval->pid;
	const uint64_t parts[] = {
		tdat_key_of_pair(interval->kind, interval->instance),
		follows_task ? tdat_key_of_pair((uint32_t)interval->pid, 0) : interval->cpu,
		time,
		subject,
	};
	uint64_t key = 0;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		key = (key ^ parts[i]) * 0x9e3779b97f4a7c15;
		key ^= key >> 32;
	}
	return key;
}

static struct tdat_error *note_interval(void *context, const struct tdat_interval *interval)
{
	struct perfetto_slices *slices = context;
	uint64_t time = interval->start, subject = interval->number;

	if (interval->status == TDAT_INTERVAL_KNOWN ||
	    interval->status == TDAT_INTERVAL_WITHOUT_START)
		return NULL;
	if (interval->kind == TDAT_INTERVAL_CALL) {
		time = interval->call.stack[interval->call.stack_size - 1].start;
		subject = interval->call.function;
	}
	slices->may_be_broken[hash_address(time, SLICE_TIME_BITS)] = true;
	return tdat_map_get(&slices->broken, key_of_entry(interval, time, subject))
		       ? NULL
		       : tdat_error_nomem();
}

/* 0 for a stream, which states no sizes. */
static size_t count_cpus_with_data(const struct tdat_reader *reader)
{
	const struct tdat_cpu_info *cpu;
	size_t count = 0;

	for (unsigned int instance = 0; tdat_reader_instance(reader, instance); instance++) {
		for (unsigned int i = 0; (cpu = tdat_reader_cpu(reader, instance, i)); i++)
			count += cpu->size > 0;
	}
	return count;
}

/*
 * Whether events may have been lost within a period, which costs far less to learn than to pair
 * them. A loss shows at its CPU's next event, so each CPU is read up to one after the period.
 */
static struct tdat_error *find_loss(struct tdat_cursor *cursor, struct tdat_period period,
				    bool *found)
{
	const size_t cpu_count = count_cpus_with_data(tdat_cursor_reader(cursor, 0));
	struct tdat_error *err = tdat_cursor_seek(cursor, period.from);
	TDAT_MAP(bool) done = { 0 };
	const struct tdat_event *event;

	while (!err && !(err = tdat_cursor_next(cursor, &event))) {
		*found = event ? event->flags & TDAT_EVENT_AFTER_LOSS
			       : !!tdat_cursor_loss(cursor, 0);
		if (*found || !event)
			break;
		if (event->time <= period.to)
			continue;
		if (!tdat_map_get(&done,
				  tdat_key_of_pair(event->origin->instance, event->origin->cpu)))
			err = tdat_error_nomem();
		else if (done.count == cpu_count)
			break;
	}
	tdat_map_release(&done);
	return err;
}

static struct tdat_error *pair_batch(void *intervals, const struct tdat_batch *batch)
{
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < batch->count; i++) {
		__builtin_prefetch(batch->events[MIN(i + PREFETCH_LEAD, batch->count - 1)]->data);
		err = tdat_intervals_add(intervals, batch->events[i]);
	}
	return err;
}

static struct tdat_error *pair_all(struct tdat_intervals *intervals, struct tdat_cursor *cursor)
{
	static const struct tdat_batch_ops ops = { .size = sizeof(ops), .finish = pair_batch };
	struct tdat_error *err =
		tdat_intervals_rewind(intervals) ?: tdat_cursor_run(cursor, &ops, intervals);

	return err ?: tdat_intervals_finish(intervals);
}

static struct tdat_error *read_ahead(struct perfetto_slices *slices, const struct export_pass *pass,
				     uint64_t from)
{
	TDAT_AUTO(tdat_cursor_closep) struct tdat_cursor *cursor = NULL;
	TDAT_AUTO(tdat_intervals_freep) struct tdat_intervals *intervals = NULL;
	struct tdat_error *err;
	const struct tdat_period exported = { from, tdat_cursor_window_end(pass->cursor) };
	bool has_loss = pass->has_started_over;

	if ((err = tdat_cursor_open_unselected(pass->cursor, &cursor)))
		return err;
	tdat_cursor_quiet_damage(cursor);
	if ((!has_loss && (err = find_loss(cursor, exported, &has_loss))) || !has_loss ||
	    (err = tdat_intervals_new(cursor, KINDS, note_interval, slices, &intervals)))
		return err;
	if ((err = pair_all(intervals, cursor)) || !tdat_intervals_must_repeat(intervals))
		return err;
	tdat_map_release(&slices->broken);
	return pair_all(intervals, cursor);
}

/* A cursor without a selection has listed all chunks. */
static bool index_shows_loss(const struct tdat_model *model)
{
	tdat_array_for_each(instance, &model->instances)
		tdat_array_for_each(track, &instance->tracks)
			tdat_array_for_each(chunk, &track->chunks)
				if (chunk->has_summary && chunk->summary.loss.marks)
					return true;
	return false;
}

struct tdat_error *tdat_perfetto_slices_begin(struct perfetto_slices *slices,
					      struct export_pass *pass, uint64_t time)
{
	slices->has_begun = true;
	/* Under a selection, the pass may not meet the loss that spoils a slice. */
	pass->assumes_no_loss = pass->may_assume_no_loss && !tdat_cursor_selects(pass->cursor) &&
				!index_shows_loss(pass->reader->model);
	return pass->assumes_no_loss ? NULL : read_ahead(slices, pass, time);
}

bool tdat_perfetto_slice_is_whole(const struct perfetto_slices *slices, const struct native *native,
				  const struct tdat_event *event)
{
	struct tdat_interval interval;
	uint64_t subject;

	if (!slices->broken.count ||
	    !slices->may_be_broken[hash_address(event->time, SLICE_TIME_BITS)])
		return true;
	interval = (struct tdat_interval){
		.kind = native->begins,
		.instance = event->origin->instance,
		.cpu = event->origin->cpu,
		.pid = tdat_event_pid(event),
	};
	subject = tdat_field_uint(native->symbol ?: native->fields[0], event);
	return !tdat_map_find(&slices->broken, key_of_entry(&interval, event->time, subject));
}
