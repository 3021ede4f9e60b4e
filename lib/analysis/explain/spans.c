// SPDX-License-Identifier: MIT
/* What the CPUs and tasks of an account did around it, for a picture. */
#include "analysis/explain/account.h"

/* The lanes of those that have a part, as a set of keys. */
struct cast {
	TDAT_MAP(bool) lanes;
	bool lacks_memory;
};

static void add_cpu(struct cast *cast, unsigned int cpu)
{
	cast->lacks_memory |= !tdat_map_get(&cast->lanes, tdat_key_of_pair(TDAT_LANE_SLICES, cpu));
}

static void add_task(struct cast *cast, int32_t pid)
{
	cast->lacks_memory |=
		!tdat_map_get(&cast->lanes, tdat_key_of_pair(TDAT_LANE_STATES, (uint32_t)pid));
}

static void add_wake(struct cast *cast, const struct tdat_account *account,
		     const struct tdat_wakeup *wake)
{
	if (wake->time < account->shown_from || wake->time > account->shown_to)
		return;
	add_task(cast, wake->task.pid);
	add_task(cast, wake->waker.pid);
	add_cpu(cast, wake->cpu);
}

static int compare_starts(const void *left, const void *right)
{
	const struct tdat_time_span *a = left, *b = right;

	return tdat_compare(a->start, b->start) ?: tdat_compare(a->kind, b->kind) ?: tdat_compare(b->end, a->end) ?: tdat_compare(a->cpu, b->cpu) ?: tdat_compare((uint32_t)a->task.pid, (uint32_t)b->task.pid);
}

static int compare_lengths(const void *left, const void *right)
{
	const struct tdat_time_span *a = left, *b = right;

	return tdat_compare(b->end - b->start, a->end - a->start) ?: compare_starts(a, b);
}

static void keep_longest(struct tdat_ledger *ledger)
{
	qsort(ledger->spans.items, ledger->spans.count, sizeof(*ledger->spans.items),
	      compare_lengths);
	ledger->shown.omitted_spans += ledger->spans.count - ledger->detail;
	ledger->spans.count = ledger->detail;
}

static void keep_span(struct tdat_ledger *ledger, struct tdat_time_span span)
{
	struct tdat_time_span *kept;

	if (ledger->spans.count / 2 >= ledger->detail)
		keep_longest(ledger);
	if ((kept = tdat_array_push(&ledger->spans)))
		*kept = span;
	ledger->lacks_memory |= !kept;
}

void tdat_extend_span(struct tdat_ledger *ledger, struct tdat_time_span span)
{
	for (size_t number = ledger->spans.count; number; number--) {
		struct tdat_time_span *last = &ledger->spans.items[number - 1];

		if (last->kind != span.kind)
			continue;
		if (last->end != span.start || last->task.pid != span.task.pid)
			break;
		last->end = span.end;
		return;
	}
	keep_span(ledger, span);
}

/* False for a lane that no picture shows. */
static bool describe(const struct tdat_lane *lane, const struct tdat_act *act,
		     struct tdat_time_span *span)
{
	if (lane->kind == TDAT_LANE_IRQS || lane->kind == TDAT_LANE_SOFTIRQS) {
		span->kind =
			lane->kind == TDAT_LANE_IRQS ? TDAT_TIME_SPAN_IRQ : TDAT_TIME_SPAN_SOFTIRQ;
		span->name = act->name;
		return true;
	}
	span->task = tdat_actor_of(act);
	if (lane->kind != TDAT_LANE_STATES) {
		span->kind = TDAT_TIME_SPAN_TASK;
		return lane->kind == TDAT_LANE_SLICES;
	}
	if (act->activity == TDAT_TASK_RUNNING) {
		span->kind = TDAT_TIME_SPAN_RUNNING;
	} else if (tdat_is_sleep(act)) {
		span->kind = TDAT_TIME_SPAN_ASLEEP;
		span->name = tdat_state_text(act->letter);
		return act->activity == TDAT_TASK_SLEEPING;
	} else {
		span->kind = TDAT_TIME_SPAN_RUNNABLE;
		span->name = act->activity == TDAT_TASK_PREEMPTED ? "preempted"
			     : act->activity == TDAT_TASK_WAKING  ? "waking"
								  : "woken";
	}
	return true;
}

static void note_span(struct tdat_ledger *ledger, const struct cast *cast,
		      const struct tdat_lane *lane, const struct tdat_act *act)
{
	struct tdat_time_span span = { .start = MAX(act->start, ledger->shown.shown_from),
				       .end = MIN(act->end, ledger->shown.shown_to),
				       .cpu = act->cpu,
				       .task = TDAT_NO_ACTOR,
				       .name = "" };
	uint64_t key = lane->kind == TDAT_LANE_STATES
			       ? tdat_key_of_pair(lane->kind, lane->id)
			       : tdat_key_of_pair(TDAT_LANE_SLICES, act->cpu);

	if (span.start >= span.end || act->status || !tdat_map_find(&cast->lanes, key) ||
	    !describe(lane, act, &span))
		return;
	keep_span(ledger, span);
}

void tdat_note_spans(struct tdat_ledger *ledger, const struct tdat_scene *scene, uint64_t until)
{
	const struct tdat_account *account = &ledger->shown;
	struct cast cast = { 0 };

	add_task(&cast, account->task.pid);
	add_cpu(&cast, account->cpu);
	add_cpu(&cast, account->idle_cpu);
	tdat_array_for_each(cause, &ledger->tally.causes) {
		add_task(&cast, cause->task.pid);
		add_cpu(&cast, cause->cpu);
	}
	tdat_array_for_each(wake, &ledger->wakes)
		add_wake(&cast, account, wake);
	tdat_array_for_each(wake, &ledger->chain)
		add_wake(&cast, account, wake);
	tdat_array_for_each(lane, &scene->lanes) {
		tdat_array_for_each(act, &lane->acts) {
			if (act->start >= account->shown_to)
				break;
			if (act->end <= until)
				note_span(ledger, &cast, lane, act);
		}
	}
	ledger->lacks_memory |= cast.lacks_memory;
	tdat_map_release(&cast.lanes);
}

void tdat_finish_spans(struct tdat_ledger *ledger)
{
	if (ledger->spans.count > ledger->detail)
		keep_longest(ledger);
	if (ledger->spans.count)
		qsort(ledger->spans.items, ledger->spans.count, sizeof(*ledger->spans.items),
		      compare_starts);
}
