// SPDX-License-Identifier: MIT
#include "text/wakeups.h"

#include <inttypes.h>
#include <search.h>

#include "read/cursor.h"

#define FIRST_NORMAL_PRIO 100

struct task {
	uint64_t pid;
	uint64_t woken_at;
	bool is_waiting;
};

/* An event that names a task. Its other field is the priority, or whether a wakeup took effect. */
struct source {
	const struct tdat_type *type;
	struct tdat_field pid, other;
	bool has_other;
};

static struct tdat_error *find_source(struct tdat_catalog *catalog, const char *event,
				      const char *pid, const char *other, struct source *source)
{
	struct tdat_error *err = tdat_catalog_find_name(catalog, "sched", event, &source->type);

	if (err || !source->type)
		return err;
	source->has_other = tdat_type_lookup(source->type, other, &source->other);
	if (!tdat_type_lookup(source->type, pid, &source->pid))
		source->type = NULL;
	return NULL;
}

static int compare_tasks(const void *left, const void *right)
{
	const struct task *a = left, *b = right;

	return (a->pid > b->pid) - (a->pid < b->pid);
}

static struct task *find_task(const struct tdat_wakeups *wakeups, uint64_t pid)
{
	struct task **found = tfind(&(struct task){ .pid = pid }, &wakeups->tasks, compare_tasks);

	return found ? *found : NULL;
}

static struct tdat_error *note_wakeup(struct tdat_wakeups *wakeups, const struct source *source,
				      const struct tdat_event *event)
{
	uint64_t pid = tdat_field_number(&source->pid, event);
	struct task *known = find_task(wakeups, pid), *task;

	if (source->has_other && !tdat_field_number(&source->other, event))
		return NULL;
	if (!(task = known ?: malloc(sizeof(*task))))
		return tdat_error_nomem();
	*task = (struct task){ .pid = pid, .woken_at = event->time, .is_waiting = true };
	if (known || tsearch(task, &wakeups->tasks, compare_tasks))
		return NULL;
	free(task);
	return tdat_error_nomem();
}

static void tally(struct tdat_wakeup_figures *figures, struct tdat_wakeup_extreme seen)
{
	if (!figures->count || seen.latency > figures->most.latency)
		figures->most = seen;
	if (!figures->count || seen.latency < figures->least.latency)
		figures->least = seen;
	figures->count++;
	figures->total += seen.latency;
}

static bool note_switch(struct tdat_wakeups *wakeups, const struct source *source,
			const struct tdat_event *event, uint64_t *latency)
{
	struct task *task = find_task(wakeups, tdat_field_number(&source->pid, event));
	struct tdat_wakeup_extreme seen = { .time = event->time };

	if (!task || !task->is_waiting)
		return false;
	task->is_waiting = false;
	*latency = seen.latency = event->time - MIN(task->woken_at, event->time);
	tally(&wakeups->all, seen);
	/* A deadline task has the priority -1. */
	if (source->has_other &&
	    (int32_t)tdat_field_number(&source->other, event) < FIRST_NORMAL_PRIO)
		tally(&wakeups->real_time, seen);
	return true;
}

struct tdat_error *tdat_wakeups_observe(struct tdat_wakeups *wakeups, struct tdat_catalog *catalog,
					const struct tdat_batch *batch, struct tdat_buffer *woken)
{
	struct source wakeup, first, turn;
	struct tdat_error *err;

	/* A live input may have new types by the next batch. */
	if ((err = find_source(catalog, "sched_wakeup", "pid", "success", &wakeup)) ||
	    (err = find_source(catalog, "sched_wakeup_new", "pid", "success", &first)) ||
	    (err = find_source(catalog, "sched_switch", "next_pid", "next_prio", &turn)))
		return err;
	woken->size = 0;
	for (size_t i = 0; !err && i < batch->count; i++) {
		const struct tdat_event *event = batch->events[i];
		struct tdat_woken line = { .place = i };

		if (event->flags & TDAT_EVENT_LOSS_ONLY)
			continue;
		if (tdat_event_is(event, wakeup.type))
			err = note_wakeup(wakeups, &wakeup, event);
		else if (tdat_event_is(event, first.type))
			err = note_wakeup(wakeups, &first, event);
		else if (tdat_event_is(event, turn.type) &&
			 note_switch(wakeups, &turn, event, &line.latency))
			tdat_buffer_put(woken, &line, sizeof(line));
	}
	return err ?: tdat_buffer_error(woken);
}

static void put_microseconds(struct tdat_buffer *text, const char *label, uint64_t ns)
{
	tdat_buffer_printf(text, "%s: %" PRIu64 ".%03" PRIu64 " usecs", label, ns / 1000,
			   ns % 1000);
}

void tdat_wakeups_put_latency(struct tdat_buffer *text, uint64_t latency)
{
	if (text->failed)
		return;
	text->size--;
	put_microseconds(text, " Latency", latency);
	tdat_buffer_printf(text, "\n");
}

static void put_extreme(struct tdat_buffer *text, const char *label,
			const struct tdat_wakeup_extreme *extreme)
{
	uint64_t us = (extreme->time + 500) / 1000;

	put_microseconds(text, label, extreme->latency);
	tdat_buffer_printf(text, " at timestamp: %" PRIu64 ".%06" PRIu64 "\n", us / 1000000,
			   us % 1000000);
}

static void put_figures(struct tdat_buffer *text, const char *heading,
			const struct tdat_wakeup_figures *figures)
{
	if (!figures->count)
		return;
	tdat_buffer_printf(text, "%s\n", heading);
	put_microseconds(text, "Average wakeup latency", figures->total / figures->count);
	put_extreme(text, "\nMaximum Latency", &figures->most);
	put_extreme(text, "Minimum Latency", &figures->least);
	tdat_buffer_printf(text, "\n");
}

void tdat_wakeups_put_summary(struct tdat_buffer *text, const struct tdat_wakeups *wakeups)
{
	put_figures(text, "", &wakeups->all);
	put_figures(text, "RT task timings:\n", &wakeups->real_time);
}

void tdat_wakeups_release(struct tdat_wakeups *wakeups)
{
	tdestroy(TDAT_TAKE(wakeups->tasks), free);
}
