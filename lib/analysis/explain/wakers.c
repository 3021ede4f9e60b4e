// SPDX-License-Identifier: MIT
/*
 * Who ended a sleep. The event of a wake-up bears the pid of whichever task was running, so that
 * task is the waker only if no interrupt had come over it.
 */
#include <string.h>

#include "analysis/explain/account.h"

/* With times in microseconds, a handler may seem to end with the wake-up that it makes. */
static const struct tdat_act *handler_at(const struct tdat_scene *scene, enum tdat_lane_kind lane,
					 uint32_t id, uint64_t time, bool is_expected)
{
	return tdat_scene_at(scene, lane, id, time, &(uint64_t){ 0 })
		       ?: (is_expected ? tdat_scene_at(scene, lane, id, time - 1, &(uint64_t){ 0 })
				       : NULL);
}

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_softirq_daemon(const char *name)
{
	return starts_with(name, "ksoftirqd/") || starts_with(name, "ktimers/");
}

/* Any other task runs softirqs only because it happens to be there. */
static bool is_softirq_thread(const char *name)
{
	return is_softirq_daemon(name) || starts_with(name, "irq/");
}

/* Without sched_waking, a wake-up from another CPU shows only where it arrives. */
static bool may_be_remote(const struct tdat_act *irq)
{
	return !irq || strcasestr(irq->name, "call") || strcasestr(irq->name, "resched") ||
	       strstr(irq->name, "IPI");
}

static struct tdat_cause cause_of_sleep(const struct tdat_scene *scene,
					const struct tdat_act *sleep)
{
	struct tdat_cause cause = tdat_cause_of(TDAT_CAUSE_ASLEEP);
	uint64_t time = sleep->start ?: sleep->end;
	const struct tdat_act *syscall = tdat_scene_at(
		scene, TDAT_LANE_SYSCALLS, (uint32_t)sleep->pid, time, &(uint64_t){ 0 });
	const struct tdat_act *call =
		tdat_scene_at(scene, TDAT_LANE_CALLS, (uint32_t)sleep->pid, time, &(uint64_t){ 0 });

	cause.task = tdat_actor_of(sleep);
	cause.state = sleep->activity == TDAT_TASK_UNBORN ? "new" : tdat_state_text(sleep->letter);
	if (sleep->activity != TDAT_TASK_SLEEPING)
		return cause;
	cause.syscall = syscall && !syscall->status ? syscall->name : "";
	cause.function = call ? call->name : "";
	if (sleep->stack) {
		cause.stack = sleep->stack->names;
		cause.stack_size = sleep->stack->count;
	}
	return cause;
}

static void name_interrupt(const struct tdat_scene *scene, const struct tdat_act *irq, bool is_soft,
			   struct tdat_cause *cause)
{
	if (irq && is_soft && strcmp(irq->name, "BLOCK") == 0) {
		cause->kind = TDAT_CAUSE_BLOCK_IO;
		cause->record_flags = "-e block_rq_complete";
	} else if (irq && is_soft && strstr(irq->name, "TIMER")) {
		cause->kind = TDAT_CAUSE_TIMER;
		cause->record_flags = "-e timer";
	} else if (irq) {
		cause->name = tdat_strings_printf(scene->strings, "%s %s",
						  is_soft ? "softirq" : "interrupt", irq->name);
	} else {
		cause->name = is_soft ? "a softirq" : "an interrupt";
		cause->record_flags = "--preset latency";
	}
}

struct tdat_awaited tdat_find_awaited(const struct tdat_scene *scene, const struct tdat_act *sleep)
{
	const struct tdat_wake_site *site = &sleep->woken;
	struct tdat_awaited awaited = { cause_of_sleep(scene, sleep), TDAT_NO_ACTOR, 0 };
	struct tdat_cause *cause = &awaited.cause;
	const struct tdat_act *irq, *softirq, *timer, *rest;
	bool is_hard, is_soft;

	if (tdat_is_open(sleep))
		return awaited;
	irq = handler_at(scene, TDAT_LANE_IRQS, site->cpu, sleep->end,
			 sleep->context == TDAT_IN_HARDIRQ);
	softirq = handler_at(scene, TDAT_LANE_SOFTIRQS, tdat_task_id(site->pid, site->cpu),
			     sleep->end, sleep->context == TDAT_IN_SOFTIRQ);
	timer = handler_at(scene, TDAT_LANE_TIMERS, site->cpu, sleep->end, sleep->context);
	is_hard = irq || sleep->context == TDAT_IN_HARDIRQ;
	is_soft = !is_hard && (softirq || sleep->context == TDAT_IN_SOFTIRQ);

	if (site->device) {
		cause->kind = TDAT_CAUSE_BLOCK_IO;
		cause->name = site->device;
	} else if (timer && timer->context == sleep->context && timer->pid == site->pid) {
		cause->kind = TDAT_CAUSE_TIMER;
		cause->name = timer->name;
	} else if (!tdat_scene_has(scene)->has_wakings && !is_soft &&
		   (is_hard ? may_be_remote(irq) : !site->pid)) {
		cause->record_flags = "-e sched_waking";
	} else if (is_hard || is_soft) {
		name_interrupt(scene, is_hard ? irq : softirq, is_soft, cause);
	} else if (is_softirq_daemon(sleep->name)) {
		/* An interrupt wakes it on the way out, when the flags no longer show that. */
		cause->name = "a pending softirq";
		return awaited;
	} else if (site->pid > 0) {
		awaited.waker = cause->other = tdat_scene_actor(scene, site->pid, sleep->end - 1);
		return awaited;
	}
	if (is_hard || site->pid <= 0)
		return awaited;

	/* A thread that does an interrupt's work is waited for only once that has woken it. */
	awaited.waker = tdat_scene_actor(scene, site->pid, sleep->end - 1);
	if (is_soft && !is_softirq_thread(awaited.waker.name))
		awaited.waker = TDAT_NO_ACTOR;
	rest = tdat_scene_last_sleep(scene, site->pid, sleep->start, sleep->end);
	awaited.since = rest ? rest->end : sleep->end;
	return awaited;
}

static struct tdat_wakeup wake_of(const struct tdat_scene *scene, const struct tdat_act *sleep,
				  const struct tdat_awaited *awaited, unsigned int depth)
{
	const struct tdat_cause *cause = &awaited->cause;

	return (struct tdat_wakeup){
		.time = sleep->end,
		.asleep_since = sleep->start && !sleep->status ? sleep->start : sleep->end,
		.task = cause->task,
		.state = cause->state,
		.syscall = cause->syscall,
		.stack = cause->stack,
		.stack_size = cause->stack_size,
		.user_stack = sleep->user_stack ? sleep->user_stack->names : NULL,
		.user_stack_size = sleep->user_stack ? sleep->user_stack->count : 0,
		.waker = awaited->waker,
		.cpu = sleep->woken.cpu,
		.text = tdat_waker_text(scene->strings, awaited),
		.depth = depth
	};
}

/* A sleep whose status is bad may have been ended by some other event than its wake-up. */
static bool has_waker(const struct tdat_act *sleep)
{
	return !sleep->status || sleep->status == TDAT_INTERVAL_WITHOUT_START;
}

/* A waker's own wake-up belongs to the chain if it came while the other was asleep. */
static void follow_chain(struct tdat_ledger *ledger, const struct tdat_scene *scene,
			 const struct tdat_act *sleep)
{
	uint64_t after = 0;

	ledger->chain.count = 0;
	if (!tdat_array_reserve(&ledger->chain, TDAT_MOST_WAKERS)) {
		ledger->lacks_memory = true;
		return;
	}
	for (unsigned int depth = 0; sleep && has_waker(sleep) && depth < TDAT_MOST_WAKERS;
	     depth++) {
		struct tdat_awaited awaited = tdat_find_awaited(scene, sleep);

		ledger->needs_past |= sleep->status && scene->lacks_past;
		ledger->chain.items[ledger->chain.count] = wake_of(scene, sleep, &awaited, depth);
		ledger->chain.items[ledger->chain.count++].is_in_chain = true;
		if (awaited.waker.pid <= 0 || !sleep->start)
			break;
		after = MAX(after, sleep->start);
		sleep = tdat_scene_last_sleep(scene, awaited.waker.pid, after, sleep->end);
	}
}

/* Those that matter most come first. */
static int compare_weights(const void *left, const void *right)
{
	const struct tdat_wakeup *a = left, *b = right;

	return b->is_in_chain - a->is_in_chain
		       ?: tdat_compare(b->time - b->asleep_since, a->time - a->asleep_since) ?: tdat_compare(a->time, b->time);
}

static int compare_times(const void *left, const void *right)
{
	const struct tdat_wakeup *a = left, *b = right;

	return tdat_compare(a->time, b->time)
		       ?: tdat_compare((uint32_t)a->task.pid, (uint32_t)b->task.pid) ?: b->is_in_chain - a->is_in_chain;
}

/* Keep each wake-up once, and at most .detail of them. */
static void thin_out(struct tdat_ledger *ledger)
{
	struct tdat_wakeup *wakes = ledger->wakes.items;
	size_t count = 1;

	qsort(wakes, ledger->wakes.count, sizeof(*wakes), compare_times);
	for (size_t i = 1; i < ledger->wakes.count; i++) {
		if (wakes[i].time != wakes[count - 1].time ||
		    wakes[i].task.pid != wakes[count - 1].task.pid)
			wakes[count++] = wakes[i];
	}
	ledger->wakes.count = MIN(count, ledger->detail);
	if (count <= ledger->detail)
		return;
	ledger->shown.omitted_wakeups += count - ledger->detail;
	qsort(wakes, count, sizeof(*wakes), compare_weights);
	qsort(wakes, ledger->wakes.count, sizeof(*wakes), compare_times);
}

static void keep_wake(struct tdat_ledger *ledger, struct tdat_wakeup wake)
{
	struct tdat_wakeup *kept;

	if (ledger->wakes.count / 2 >= ledger->detail)
		thin_out(ledger);
	if ((kept = tdat_array_push(&ledger->wakes)))
		*kept = wake;
	ledger->lacks_memory |= !kept;
}

void tdat_note_wake(struct tdat_ledger *ledger, const struct tdat_scene *scene,
		    const struct tdat_act *sleep, const struct tdat_awaited *awaited,
		    unsigned int depth)
{
	const struct tdat_account *account = &ledger->shown;
	uint64_t length =
		tdat_excess(MIN(sleep->end, account->end), MAX(sleep->start, account->start));

	if (has_waker(sleep) && sleep->end >= account->shown_from &&
	    sleep->end <= account->shown_to)
		keep_wake(ledger, wake_of(scene, sleep, awaited, depth));
	if (!depth && (!ledger->chain.count || length > ledger->longest_sleep)) {
		ledger->longest_sleep = length;
		follow_chain(ledger, scene, sleep);
	}
}

void tdat_finish_wakes(struct tdat_ledger *ledger)
{
	tdat_array_for_each(wake, &ledger->chain)
		keep_wake(ledger, *wake);
	if (ledger->wakes.count)
		thin_out(ledger);
}
