// SPDX-License-Identifier: MIT
/*
 * What held at the start of an interval was set by some earlier event. So reading begins a little
 * before it, and if that leaves something unknown, begins anew much further back.
 *
 * The scene has a limit. When it is full, every interval is divided as far as the older half goes,
 * and that half is dropped. So memory does not follow the length of an interval.
 */
#include "analysis/explain/sweep.h"

/* 100 ms, or as many ticks. It is also how long a handler may go on after an interval. */
#define FIRST_LOOKBACK UINT64_C(100000000)
#define LOOKBACK_FACTOR 16
/* 18 MiB of them. */
#define MOST_ACTS ((size_t)1 << 18)

struct sweep {
	struct tdat_gatherer *gatherer;
	/* How long before a job reading starts, and how long before it the scene does. */
	uint64_t lookback, lead;
	tdat_ledger_fn *take;
	void *context;

	struct tdat_queue *waiting;
	/* Those that have begun and are not finished. They are all of the scene's instance. */
	TDAT_ARRAY(struct tdat_job) open;
	/* When the scene was half full, or 0 before that; and with how many acts it is full. */
	uint64_t half_time;
	size_t full_count;
};

static uint64_t capped_sum(uint64_t a, uint64_t b)
{
	return MIN(a, UINT64_MAX - 1 - b) + b;
}

static uint64_t last_wanted(const struct tdat_job *job)
{
	return job->ledger && job->ledger->detail ? job->ledger->shown.shown_to : job->end;
}

static struct tdat_ledger *new_ledger(const struct tdat_job *job)
{
	struct tdat_ledger *ledger = malloc(sizeof(*ledger));

	if (ledger)
		*ledger =
			(struct tdat_ledger){ .shown = { .instance = job->instance,
							 .start = job->start,
							 .end = job->end,
							 .task = { job->pid, TDAT_NO_PRIORITY, "" },
							 .cpu = job->cpu },
					      .kind = job->kind,
					      .divided_until = job->start };
	return ledger;
}

static void drop_ledger(struct tdat_job *job)
{
	if (job->ledger)
		tdat_ledger_clear(job->ledger);
	free(TDAT_TAKE(job->ledger));
}

static struct tdat_error *advance(struct sweep *sweep, struct tdat_job *job, uint64_t until)
{
	const struct tdat_scene *scene = &sweep->gatherer->scene;
	bool is_last = until >= last_wanted(job);
	struct tdat_error *err;

	if (!job->ledger && !(job->ledger = new_ledger(job)))
		return tdat_error_nomem();
	if (until > job->ledger->shown.start &&
	    (job->ledger->divided_until < job->end || job->start == job->end))
		tdat_divide(job->ledger, scene, MIN(until, job->end));
	if (job->ledger->detail)
		tdat_note_spans(job->ledger, scene, is_last ? UINT64_MAX : until);
	if (!sweep->take || !is_last)
		return NULL;
	err = job->ledger->lacks_memory ? tdat_error_nomem()
					: sweep->take(sweep->context, job->ledger);
	drop_ledger(job);
	return err;
}

/* Divide all jobs up to @until, and drop the scene before it. */
static struct tdat_error *settle(struct sweep *sweep, uint64_t until)
{
	struct tdat_error *err = tdat_gatherer_pause(sweep->gatherer);
	size_t kept = 0;

	tdat_array_for_each(job, &sweep->open) {
		bool is_last = until >= last_wanted(job);

		if (!err && (is_last || until > job->start || job->ledger))
			err = advance(sweep, job, until);
		if (err || !is_last)
			sweep->open.items[kept++] = *job;
	}
	sweep->open.count = kept;
	tdat_scene_drop(&sweep->gatherer->scene, until);
	sweep->half_time = 0;
	return err;
}

/* The first job of the scene's instance that has not begun, or NULL. */
static const struct tdat_job *next_job(const struct sweep *sweep)
{
	const struct tdat_job *next = tdat_queue_first(sweep->waiting);

	return next && next->instance == sweep->gatherer->scene.instance ? next : NULL;
}

static struct tdat_error *begin_jobs(struct sweep *sweep, uint64_t now)
{
	struct tdat_gatherer *gatherer = sweep->gatherer;
	struct tdat_error *err = NULL;
	const struct tdat_job *next;

	while (!err && (next = next_job(sweep)) && tdat_excess(next->start, sweep->lead) <= now) {
		if (!tdat_array_reserve(&sweep->open, sweep->open.count + 1))
			return tdat_error_nomem();
		sweep->open.items[sweep->open.count++] = *next;
		gatherer->wanted_until = MAX(gatherer->wanted_until, last_wanted(next));
		err = tdat_queue_drop_first(sweep->waiting);
	}
	return err;
}

/* All jobs that have begun are over, and the next is too far off to read on to it. */
static bool can_stop(const struct sweep *sweep, uint64_t now)
{
	const struct tdat_job *next;

	return sweep->open.count &&
	       now > capped_sum(sweep->gatherer->wanted_until, FIRST_LOOKBACK) &&
	       (!(next = next_job(sweep)) || tdat_excess(next->start, sweep->lookback) > now);
}

static struct tdat_error *take_event(struct sweep *sweep, const struct tdat_event *event)
{
	const struct tdat_scene *scene = &sweep->gatherer->scene;
	struct tdat_error *err = tdat_gatherer_add(sweep->gatherer, event);

	if (err || scene->act_count < MOST_ACTS / 2)
		return err;
	if (!sweep->half_time) {
		sweep->half_time = MAX(event->time, scene->from + 1);
		sweep->full_count = scene->act_count + MOST_ACTS / 2;
	}
	return scene->act_count < sweep->full_count ? NULL : settle(sweep, sweep->half_time);
}

/* Do the @first job, and those that follow closely. */
static struct tdat_error *read_around(struct sweep *sweep, const struct tdat_job *first)
{
	struct tdat_gatherer *gatherer = sweep->gatherer;
	unsigned int instance = first->instance;
	uint64_t from = tdat_excess(first->start, sweep->lookback);
	struct tdat_period whole = tdat_gaps_time_span(&gatherer->scene.coverage->gaps);
	struct tdat_error *err =
		tdat_gatherer_seek(gatherer, instance, from > whole.from ? from : 0);
	const struct tdat_event *event;

	sweep->half_time = 0;
	while (!err && !(err = tdat_cursor_next(gatherer->cursor, &event))) {
		if ((err = begin_jobs(sweep, event ? event->time : UINT64_MAX)) || !event)
			break;
		err = tdat_user_frames_see(&gatherer->user_frames, event);
		if (!err && event->origin->instance == instance)
			err = take_event(sweep, event);
		if (can_stop(sweep, event->time))
			break;
	}
	return err ?: settle(sweep, UINT64_MAX);
}

static struct tdat_error *run(struct sweep *sweep)
{
	struct tdat_error *err = tdat_queue_sort(sweep->waiting);
	const struct tdat_job *first;

	while (!err && (first = tdat_queue_first(sweep->waiting)))
		err = read_around(sweep, first);
	return err;
}

static struct tdat_error *add_account(struct tdat_queue *queue, struct tdat_ledger *ledger)
{
	tdat_ledger_clear(ledger);
	return tdat_queue_add(queue, (struct tdat_job){ .start = ledger->shown.shown_from,
							.end = ledger->shown.end,
							.ledger = ledger,
							.instance = ledger->shown.instance });
}

struct tdat_error *tdat_sweep_accounts(struct tdat_gatherer *gatherer, struct tdat_ledger *ledgers,
				       size_t count)
{
	TDAT_AUTO(tdat_queue_release) struct tdat_queue jobs = { 0 };
	struct sweep sweep = { .gatherer = gatherer, .lookback = FIRST_LOOKBACK, .waiting = &jobs };
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < count; i++)
		err = *ledgers[i].shown.tracer ? NULL : add_account(&jobs, &ledgers[i]);
	while (!err && tdat_queue_first(&jobs)) {
		sweep.lead = sweep.lookback;
		err = run(&sweep);
		for (size_t i = 0; !err && i < count; i++)
			err = ledgers[i].needs_past ? add_account(&jobs, &ledgers[i]) : NULL;
		sweep.lookback = sweep.lookback > UINT64_MAX / LOOKBACK_FACTOR
					 ? UINT64_MAX
					 : sweep.lookback * LOOKBACK_FACTOR;
	}
	free(sweep.open.items);
	return err;
}

struct tdat_error *tdat_sweep_causes(struct tdat_gatherer *gatherer, struct tdat_queue *jobs,
				     tdat_ledger_fn *take, void *context)
{
	struct sweep sweep = { .gatherer = gatherer,
			       .lookback = UINT64_MAX,
			       .take = take,
			       .context = context,
			       .waiting = jobs };
	struct tdat_error *err = run(&sweep);

	tdat_array_for_each(job, &sweep.open)
		drop_ledger(job);
	free(sweep.open.items);
	return err;
}
