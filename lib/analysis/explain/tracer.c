// SPDX-License-Identifier: MIT
/*
 * Dividing the case of a latency tracer. Its text has no switches and no events of interrupts, only
 * the lines of one CPU. So the time between two lines goes to what both of them show.
 *
 * The lines are read twice. The first time finds the few functions that deserve a cause.
 */
#include <string.h>

#include "analysis/explain/account.h"
#include "analysis/explain/gather.h"

/* A function is named if at least one part in so many of the latency follows its lines. */
#define FUNCTION_DIVISOR 50
/* The tracers write so many calls of their own, even without the option function-trace. */
#define OWN_CALLS 2

enum {
	FUNCTION,
	CALLER
};

struct line {
	uint64_t time;
	int32_t pid; /* -1 before the first line */
	uint8_t context;
	bool is_stack, irqs_off, preemption_off;
	const char *function, *caller;
};

struct walk {
	struct tdat_gatherer *gatherer;
	struct tdat_ledger *ledger;
	bool is_of_wakeup;
	struct tdat_dispatch dispatch;
	struct line last, next;
	const char *irq; /* the entry point of the current hard interrupt */

	/* From the first reading. */
	TDAT_MAP(uint64_t) lengths; /* by the address of a function's name */
	uint64_t call_count;
};

typedef struct tdat_error *step_fn(struct walk *walk);

static void walk_release(struct walk *walk)
{
	tdat_dispatch_release(&walk->dispatch);
	tdat_map_release(&walk->lengths);
}

static struct tdat_error *name_field(struct walk *walk, const struct tdat_match *match,
				     unsigned int field, const char **name)
{
	uint64_t address = match->fields[field] ? tdat_match_uint(match, field) : 0;

	return address ? tdat_gatherer_name_function(walk->gatherer, address, name) : NULL;
}

static struct tdat_error *handle_call(void *context, const struct tdat_match *match)
{
	struct walk *walk = context;

	return name_field(walk, match, FUNCTION, &walk->next.function)
		       ?: name_field(walk, match, CALLER, &walk->next.caller);
}

static struct tdat_error *handle_stack(void *context, const struct tdat_match *match)
{
	((struct walk *)context)->next.is_stack = true;
	return NULL;
}

static const struct tdat_handler handlers[] = {
	{ "ftrace", "function", { "ip", "parent_ip" }, handle_call },
	{ "ftrace", "funcgraph_entry", { "func" }, handle_call },
	{ "ftrace", "funcgraph_exit", { "func" }, handle_call },
	{ "ftrace", "kernel_stack", { 0 }, handle_stack },
	{ 0 },
};

static struct tdat_error *measure_step(struct walk *walk)
{
	uint64_t *length = tdat_map_get(&walk->lengths, (uintptr_t)walk->last.function);

	if (!length)
		return tdat_error_nomem();
	if (!walk->next.is_stack)
		*length += tdat_excess(walk->next.time, walk->last.time);
	walk->call_count += *walk->next.function != '\0';
	return NULL;
}

static struct tdat_cause unknown_time(const char *why, const char *record_flags)
{
	struct tdat_cause cause = tdat_cause_of(TDAT_CAUSE_UNKNOWN);

	cause.name = why;
	cause.record_flags = record_flags;
	return cause;
}

static struct tdat_actor task_of(const struct walk *walk, const struct line *line)
{
	return tdat_scene_actor(&walk->gatherer->scene, line->pid, line->time);
}

static struct tdat_cause find_work(const struct walk *walk)
{
	const struct line *last = &walk->last, *next = &walk->next;
	const struct tdat_account *account = &walk->ledger->shown;
	const uint64_t *length = tdat_map_find(&walk->lengths, (uintptr_t)last->function);
	struct tdat_cause cause = tdat_cause_of(TDAT_CAUSE_RUNNING);

	cause.task = account->task;
	cause.cpu = account->cpu;
	if (next->is_stack) {
		cause.kind = TDAT_CAUSE_TRACER;
		return cause;
	}
	if (last->context & next->context & TDAT_IN_HARDIRQ) {
		cause.kind = TDAT_CAUSE_IRQ;
		cause.name = walk->irq;
	} else if (last->context && next->context) {
		cause.kind = TDAT_CAUSE_SOFTIRQ;
	} else if (!last->pid && walk->is_of_wakeup) {
		cause.kind = TDAT_CAUSE_IDLE;
		return cause;
	} else if (last->pid != account->task.pid) {
		cause.kind = TDAT_CAUSE_OTHER_TASK;
		cause.other = task_of(walk, last);
		cause.irqs_off = last->irqs_off && next->irqs_off;
		cause.preemption_off =
			!cause.irqs_off && last->preemption_off && next->preemption_off;
	}
	if (length && *length >= account->end / FUNCTION_DIVISOR)
		cause.last_function = last->function;
	return cause;
}

static struct tdat_cause find_cause(const struct walk *walk)
{
	const struct line *last = &walk->last, *next = &walk->next;

	if (last->pid < 0 || next->pid < 0)
		return unknown_time("untraced", "");
	/* Any task may have come and gone between two such lines. */
	if (walk->is_of_wakeup && walk->call_count <= OWN_CALLS && !next->is_stack)
		return unknown_time("unrecorded", "-O function-trace");
	/* That function is the first that a task calls when it gets the CPU. */
	if (last->pid != next->pid && !strstr(next->function, "finish_task_switch"))
		return unknown_time("hidden", "");
	return find_work(walk);
}

static void draw(struct walk *walk, const struct tdat_cause *cause, uint64_t from, uint64_t to)
{
	struct tdat_time_span span = { .kind = TDAT_TIME_SPAN_TASK,
				       .start = from,
				       .end = to,
				       .cpu = cause->cpu,
				       .task = task_of(walk, &walk->last),
				       .name = "" };

	tdat_extend_span(walk->ledger, span);
	if (cause->kind != TDAT_CAUSE_IRQ && cause->kind != TDAT_CAUSE_SOFTIRQ)
		return;
	span.kind = cause->kind == TDAT_CAUSE_IRQ ? TDAT_TIME_SPAN_IRQ : TDAT_TIME_SPAN_SOFTIRQ;
	span.task = TDAT_NO_ACTOR;
	span.name = cause->name;
	tdat_extend_span(walk->ledger, span);
}

static struct tdat_error *charge_step(struct walk *walk)
{
	struct tdat_ledger *ledger = walk->ledger;
	struct tdat_account *account = &ledger->shown;
	uint64_t end = MIN(walk->next.time, account->end);
	struct tdat_cause cause = find_cause(walk), lost = tdat_lost_time();

	while (ledger->divided_until < end) {
		uint64_t from = ledger->divided_until, until = end;
		bool is_lost = tdat_scene_is_lost(&walk->gatherer->scene, from, &until);

		tdat_ledger_charge(ledger, until, is_lost ? &lost : &cause);
		if (!is_lost && cause.kind != TDAT_CAUSE_UNKNOWN)
			draw(walk, &cause, from, until);
	}
	if (walk->is_of_wakeup && walk->next.pid == account->task.pid && !account->ran_at &&
	    walk->next.time < account->end)
		account->ran_at = walk->next.time;
	/* An interrupt's first call comes before the flags show it. */
	if (walk->next.context != TDAT_IN_HARDIRQ)
		walk->irq = strncmp(walk->next.function, "irq_enter", strlen("irq_enter")) == 0
				    ? walk->next.caller
				    : "";
	return NULL;
}

static struct line no_line(uint64_t time)
{
	return (struct line){ .time = time, .pid = -1, .function = "", .caller = "" };
}

static struct tdat_error *read_line(struct walk *walk, const struct tdat_event *event)
{
	struct tdat_match match = tdat_match_of(event);
	bool must_give_way = tdat_flags_of(event) & TDAT_NEED_RESCHED;

	walk->next = no_line(match.time);
	walk->next.pid = match.pid;
	walk->next.context = tdat_context_of(event);
	walk->next.irqs_off = must_give_way && tdat_flags_of(event) & TDAT_IRQS_OFF;
	walk->next.preemption_off = must_give_way && tdat_has_preemption_off(event);
	return tdat_dispatch(&walk->dispatch, &match);
}

/* Call @step for each two lines, and for the times before the first and after the last. */
static struct tdat_error *read_lines(struct walk *walk, step_fn *step)
{
	const struct tdat_account *account = &walk->ledger->shown;
	struct tdat_error *err = tdat_gatherer_seek(walk->gatherer, account->instance, 0);
	const struct tdat_event *event;

	walk->last = no_line(0);
	while (!err && !(err = tdat_cursor_next(walk->gatherer->cursor, &event)) && event) {
		if (event->origin->instance != account->instance ||
		    event->origin->cpu != account->cpu)
			continue;
		err = read_line(walk, event) ?: step(walk);
		walk->last = walk->next;
	}
	walk->next = no_line(account->end);
	return err ?: step(walk);
}

struct tdat_error *tdat_divide_tracer(struct tdat_ledger *ledger, struct tdat_gatherer *gatherer)
{
	TDAT_AUTO(walk_release)
	struct walk walk = { .gatherer = gatherer,
			     .ledger = ledger,
			     .is_of_wakeup = strstr(ledger->shown.tracer, "wakeup"),
			     .irq = "" };

	return tdat_dispatch_add(&walk.dispatch, gatherer->scene.reader, handlers, &walk)
		       ?: read_lines(&walk, measure_step) ?: read_lines(&walk, charge_step);
}
