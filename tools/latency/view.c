// SPDX-License-Identifier: MIT
#include "latency/view.h"

#include "latency/top.h"

/* A name is cut to this for --comm. The kernel's have 15 bytes. */
#define COMM_SIZE 64

struct length {
	uint64_t length;
	uint32_t subject;
};

static struct subject *all_subjects(const struct view *view)
{
	return (void *)view->subjects.records.data;
}

struct subject *view_assign(struct view *view, struct interval *interval, uint64_t key)
{
	struct subject *subject = map_get(&view->subjects, key, sizeof(*subject));

	if (subject) {
		interval->subject = (uint32_t)(subject - all_subjects(view));
		subject->pid = interval->pid;
	}
	return subject;
}

struct interval view_measured(const struct view *view, const struct sighting *seen, uint64_t ns)
{
	uint64_t ticks = view->clock_counts_ns ? ns : 0;
	struct interval interval = interval_until(seen, excess(seen->time, ticks));

	interval.length = ns;
	return interval;
}

/* A task's own row has its latest name, which is copied to @room. */
static const char *comm_of(const struct view *view, const struct interval *interval,
			   char room[COMM_SIZE])
{
	struct tdat_span name = buffer_span(&view_subject(view, interval->subject)->name);
	size_t size = name.size < COMM_SIZE ? name.size : COMM_SIZE - 1;

	if (!view->kind->is_per_task)
		return tdat_task_names_find(view->survey->tasks, interval->pid);
	room[size] = '\0';
	return memcpy(room, name.data, size);
}

static bool is_wanted(const struct view *view, const struct interval *interval)
{
	const struct tdat_selection *wanted = &view->survey->wanted;
	char room[COMM_SIZE];

	return interval->start >= wanted->from.time && interval->end <= wanted->to.time &&
	       selection_has_cpu(wanted, interval->cpu) &&
	       selection_has_task(wanted, interval->pid,
				  wanted->comms ? comm_of(view, interval, room) : "");
}

static uint64_t length_of(const void *interval)
{
	return ((const struct interval *)interval)->length;
}

static struct tdat_error *settle(struct view *view, const struct interval *interval, bool over_loss)
{
	struct length length = { .length = interval->length, .subject = interval->subject };

	if (over_loss) {
		view->over_loss++;
		return NULL;
	}
	view->figures.count++;
	all_subjects(view)[interval->subject].figures.count++;
	buffer_add(&view->lengths, &length, sizeof(length));
	top_offer(&view->worst, view->survey->worst_count, interval, sizeof(*interval), length_of);
	return buffer_error(&view->lengths) ?: buffer_error(&view->worst);
}

struct tdat_error *view_add(struct view *view, const struct interval *interval)
{
	struct tdat_error *err = buffer_error(&view_subject(view, interval->subject)->name);

	if (err || !is_wanted(view, interval))
		return err;
	if (view->kind->scope != ON_ANY_CPU)
		return settle(view, interval,
			      view_lost_since(view, interval->cpu, interval->start));
	buffer_add(&view->undecided, interval, sizeof(*interval));
	return buffer_error(&view->undecided);
}

void view_add_open(struct view *view, const struct interval *interval)
{
	view->without_end += is_wanted(view, interval);
}

uint64_t bucket_start(size_t bucket)
{
	static const uint8_t digits[] = { 1, 2, 5 };
	uint64_t start;

	if (!bucket--)
		return 0;
	start = digits[bucket % ARRAY_SIZE(digits)];
	for (; bucket >= ARRAY_SIZE(digits); bucket -= ARRAY_SIZE(digits))
		start *= 10;
	return start;
}

static int compare_lengths(const void *left, const void *right)
{
	const struct length *a = left, *b = right;

	return (a->length > b->length) - (a->length < b->length);
}

/* Lengths come in rising order, and @rank counts them from 1. */
static void take_rank(struct figures *figures, uint64_t rank, uint64_t length)
{
	if (rank == figures->count - figures->count / 2)
		figures->median = length;
	if (rank == figures->count - figures->count / 100)
		figures->p99 = length;
	figures->max = length;
}

static void find_figures(struct view *view)
{
	struct length *lengths = (void *)view->lengths.data;
	uint64_t bucket_end = bucket_start(1);
	size_t bucket = 0;

	if (lengths)
		qsort(lengths, (size_t)view->figures.count, sizeof(*lengths), compare_lengths);
	for (size_t i = 0; lengths && i < view->figures.count; i++) {
		struct subject *subject = &all_subjects(view)[lengths[i].subject];

		take_rank(&view->figures, i + 1, lengths[i].length);
		take_rank(&subject->figures, ++subject->ranked, lengths[i].length);
		while (lengths[i].length >= bucket_end && bucket + 1 < BUCKETS)
			bucket_end = bucket_start(++bucket + 1);
		view->buckets[bucket]++;
	}
}

static int compare_subjects(const void *left, const void *right)
{
	const struct subject *a = *(const struct subject *const *)left;
	const struct subject *b = *(const struct subject *const *)right;

	if (a->figures.max != b->figures.max)
		return a->figures.max < b->figures.max ? 1 : -1;
	return (a > b) - (a < b);
}

static struct tdat_error *rank_subjects(struct view *view)
{
	size_t count = 0;

	if (!(view->ranking = calloc(view->subjects.count + 1, sizeof(struct subject *))))
		return out_of_memory();
	for (uint32_t i = 0; i < view->subjects.count; i++) {
		if (view_subject(view, i)->figures.count)
			view->ranking[count++] = view_subject(view, i);
	}
	qsort(view->ranking, count, sizeof(struct subject *), compare_subjects);
	return NULL;
}

struct tdat_error *view_finish(struct view *view)
{
	const struct interval *interval = (const void *)view->undecided.data;
	struct gaps *gaps = &view->survey->gaps;
	struct tdat_error *err;

	if (view->kind->end)
		view->kind->end(view);
	for (size_t left = view->undecided.size / sizeof(*interval); left; left--, interval++) {
		/* On a CPU that is not in the trace it has most likely ended unseen. */
		if (!gaps_saw_cpu(gaps, view->instance, interval->due_on))
			view->without_end++;
		else if ((err = settle(
				  view, interval,
				  gaps_meet(gaps, view->instance, interval->start, interval->end))))
			return err;
	}
	find_figures(view);
	return rank_subjects(view);
}

void view_release(struct view *view)
{
	for (size_t i = 0; i < view->subjects.count; i++)
		buffer_release(&all_subjects(view)[i].name);
	map_release(&view->subjects);
	map_release(&view->open);
	buffer_release(&view->undecided);
	buffer_release(&view->lengths);
	buffer_release(&view->worst);
	free(view->ranking);
}
