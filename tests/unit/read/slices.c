// SPDX-License-Identifier: MIT
/* However time is cut into slices, and on any number of threads, they add up to one plain merge. */
#include "read/cursor/batches.h"
#include "read/cursor/state.h"
#include "support/raw-trace.h"
#include "support/unit.h"

#define TRACKS (RAW_TRACE_INSTANCES * RAW_TRACE_CPUS)
/* Enough for three blocks. */
#define MOST_PAGES 150
#define MOST_PAGE_EVENTS 12
#define LANES 3

enum {
	ENTRY = 11,
	EXIT,
	OTHER
};

enum clock {
	RISING,
	STALLING,
	JITTERING,
	LEAPING,
	CLOCKS
};

static const size_t slice_sizes[] = { 1, 2, 7, 45, 300, TDAT_BATCH_CAPACITY / 2 };

struct sample {
	uint64_t time;
	unsigned int track;
	uint32_t value;
	uint16_t id, flags;
};

static struct {
	struct sample items[MOST_PAGES * MOST_PAGE_EVENTS];
	size_t count, taken;
} tracks[TRACKS];

static struct {
	struct sample items[TRACKS * MOST_PAGES * MOST_PAGE_EVENTS];
	size_t count;
} expected;

static struct raw_trace trace;
static struct tdat_reader *reader;
static struct tdat_cursor *cursor;

static uint64_t time_of_next_page(enum clock clock, uint64_t time, uint64_t *seed)
{
	if (clock == JITTERING && !random_below(seed, 3))
		return time - random_below(seed, 60) % time;
	if (clock == LEAPING && !random_below(seed, 20))
		return next_random(seed) >> (1 + random_below(seed, 20));
	return time;
}

static void fill_track(unsigned int track, enum clock clock, uint64_t *seed)
{
	uint32_t pages = random_below(seed, 3) ? random_below(seed, MOST_PAGES) : 0;
	uint64_t time = 1000;

	tracks[track].count = tracks[track].taken = 0;
	while (pages--) {
		struct raw_page *page;

		time = time_of_next_page(clock, time, seed);
		page = raw_trace_page(&trace, track / RAW_TRACE_CPUS, track % RAW_TRACE_CPUS, time);
		for (uint32_t left = random_below(seed, MOST_PAGE_EVENTS); left--;) {
			uint32_t delta = clock == STALLING
						 ? !random_below(seed, 200)
						 : random_below(seed, 5) * random_below(seed, 5);
			struct sample *sample = &tracks[track].items[tracks[track].count++];

			*sample = (struct sample){ .time = time += delta, .track = track };
			sample->value = random_below(seed, 8);
			sample->id = ENTRY + random_below(seed, 5) / 2;
			raw_page_event(page, delta, sample->id, sample->value, 8);
		}
		raw_page_end(page, 0, 0);
	}
}

/* The earliest of the next events of the tracks from @first up to @end, or NULL. */
static struct sample *earliest(unsigned int first, unsigned int end)
{
	struct sample *best = NULL;

	for (unsigned int i = first; i < end; i++)
		if (tracks[i].taken < tracks[i].count &&
		    (!best || tracks[i].items[tracks[i].taken].time < best->time))
			best = &tracks[i].items[tracks[i].taken];
	return best;
}

static void merge_plainly(void)
{
	expected.count = 0;
	for (struct sample *sample, *next; (sample = earliest(0, TRACKS));) {
		unsigned int first_sibling = sample->track - sample->track % RAW_TRACE_CPUS;

		tracks[sample->track].taken++;
		expected.items[expected.count++] = *sample;
		next = earliest(first_sibling, first_sibling + RAW_TRACE_CPUS);
		if (sample->id != ENTRY || !next || next->id != EXIT || !next->value ||
		    next->track != sample->track)
			continue;
		tracks[sample->track].taken++;
		expected.items[expected.count - 1].flags = TDAT_EVENT_LEAF_ENTRY;
		next->flags = TDAT_EVENT_LEAF_EXIT;
		expected.items[expected.count++] = *next;
	}
}

static uint32_t value_of(const struct tdat_event *event)
{
	return tdat_load32(event->data + 4, false);
}

static bool exit_has_value(void *context, const struct tdat_event *entry,
			   const struct tdat_event *exit)
{
	return value_of(exit);
}

static void open_trace(unsigned int threads)
{
	struct tdat_cursor_opts opts = { .size = sizeof(opts), .threads = threads };

	reader = raw_trace_open(&trace, NULL);
	assert_ok(tdat_cursor_open(reader, &opts, &cursor));
	tdat_cursor_pair_leaves(cursor, 0,
				&(struct tdat_leaf_rule){ ENTRY, EXIT, .is_pair = exit_has_value });
}

static void open_case(unsigned int number)
{
	uint64_t seed = number + 1;

	for (unsigned int track = 0; track < TRACKS; track++)
		fill_track(track, number % CLOCKS, &seed);
	merge_plainly();
	open_trace(1 + number % 5);
	cursor->merge.slice_size = slice_sizes[number / CLOCKS % ARRAY_SIZE(slice_sizes)];
}

static void close_case(void)
{
	tdat_cursor_close(cursor);
	tdat_reader_close(reader);
	raw_trace_release(&trace);
	memset(&trace, 0, sizeof(trace));
}

static void check_event(size_t number, const struct tdat_event *event)
{
	const struct sample *sample = &expected.items[number];

	if (number >= expected.count || event->time != sample->time || event->id != sample->id ||
	    event->origin->instance * RAW_TRACE_CPUS + event->origin->cpu != sample->track ||
	    event->flags != sample->flags || value_of(event) != sample->value)
		ck_abort_msg("event %zu differs", number);
}

START_TEST(steps_follow_the_plain_merge)
{
	const struct tdat_event *event;
	struct tdat_error *err;
	size_t number = 0;

	open_case(_i);
	while (!(err = tdat_cursor_next(cursor, &event)) && event)
		check_event(number++, event);
	assert_ok(err);
	ck_assert_uint_eq(number, expected.count);
}
END_TEST

/* More events lag behind than a slice holds. The leaves start at an even place, or an odd one. */
START_TEST(leaves_stay_whole_long_after_time_went_back)
{
	const struct tdat_event *event;
	struct tdat_error *err;
	size_t leaves = 0, found = 0;
	struct raw_page *page = raw_trace_page(&trace, 0, 0, 1000000);

	for (int i = 0; i <= _i; i++)
		raw_page_event(page, 0, OTHER, 0, 8);
	raw_page_end(page, 0, 0);
	while (leaves < TDAT_BATCH_CAPACITY) {
		page = raw_trace_page(&trace, 0, 0, 2 * leaves);
		for (int i = 0; i < 100; i++, leaves++) {
			raw_page_event(page, 1, ENTRY, 1, 8);
			raw_page_event(page, 1, EXIT, 1, 8);
		}
		raw_page_end(page, 0, 0);
	}
	open_trace(1);
	while (!(err = tdat_cursor_next(cursor, &event)) && event)
		found += event->flags == TDAT_EVENT_LEAF_ENTRY;
	assert_ok(err);
	ck_assert_uint_eq(found, leaves);
}
END_TEST

/* How many events each ordered stage has seen. */
struct progress {
	uint64_t settled[LANES], prepared, finished;
	uint64_t fail_from;
};

static struct tdat_error *follow(uint64_t *seen, const struct tdat_batch *batch)
{
	if (batch->first != *seen || !batch->count)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "a batch is empty or out of turn");
	*seen += batch->count;
	return NULL;
}

static struct tdat_error *settle(void *context, const struct tdat_batch *batch, unsigned int lane)
{
	struct progress *progress = context;

	if (lane == 1 && batch->first >= progress->fail_from)
		return tdat_error_new(TDAT_ERR_CANCELED, "enough");
	return follow(&progress->settled[lane], batch);
}

static struct tdat_error *prepare(void *context, const struct tdat_batch *batch)
{
	return follow(&((struct progress *)context)->prepared, batch);
}

static struct tdat_error *finish(void *context, const struct tdat_batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		check_event(batch->first + i, batch->events[i]);
	if (batch->events[batch->count - 1]->flags & TDAT_EVENT_LEAF_ENTRY)
		ck_abort_msg("a leaf lies in two batches");
	return follow(&((struct progress *)context)->finished, batch);
}

static struct tdat_error *run_case(unsigned int number, struct progress *progress)
{
	const struct tdat_handover handover = { .settle = settle, .lanes = LANES };
	const struct tdat_batch_ops ops = { sizeof(ops), number % 3 ? NULL : prepare, NULL,
					    finish };

	return tdat_cursor_run_with(cursor, &handover, &ops, progress);
}

START_TEST(batches_follow_the_plain_merge_in_every_lane)
{
	struct progress progress = { .fail_from = UINT64_MAX };

	open_case(_i);
	assert_ok(run_case(_i, &progress));
	ck_assert_uint_eq(progress.finished, expected.count);
	for (size_t lane = 0; lane < LANES; lane++)
		ck_assert_uint_eq(progress.settled[lane], expected.count);
}
END_TEST

START_TEST(failed_turn_ends_the_run_after_the_batches_before)
{
	struct progress progress = { 0 };

	open_case(_i);
	progress.fail_from = expected.count / 2;
	assert_fails(run_case(_i, &progress), TDAT_ERR_CANCELED, "enough");
	ck_assert_uint_ge(progress.finished, progress.fail_from);
	ck_assert_uint_eq(progress.finished, progress.settled[1]);
}
END_TEST

void add_tests(TCase *tests)
{
	const int cases = CLOCKS * ARRAY_SIZE(slice_sizes);

	tcase_add_checked_fixture(tests, NULL, close_case);
	tcase_add_loop_test(tests, steps_follow_the_plain_merge, 0, 2 * cases);
	tcase_add_loop_test(tests, leaves_stay_whole_long_after_time_went_back, 0, 2);
	tcase_add_loop_test(tests, batches_follow_the_plain_merge_in_every_lane, 2 * cases,
			    3 * cases);
	tcase_add_loop_test(tests, failed_turn_ends_the_run_after_the_batches_before, 0, 10);
}
