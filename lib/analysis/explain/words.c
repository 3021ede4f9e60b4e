// SPDX-License-Identifier: MIT
/* Causes and wakers in plain words. The account's own task is the subject that goes without saying.
 */
#include <inttypes.h>
#include <string.h>

#include "analysis/explain/account.h"

/* The kernel counts 99 - P for the real-time priority P, and 120 + N for the nice value N. */
#define LAST_REAL_TIME 99
#define NICE_0 120

const char *tdat_cause_kind_name(enum tdat_cause_kind kind)
{
	static const char *const names[] = {
		[TDAT_CAUSE_UNKNOWN] = "unknown",
		[TDAT_CAUSE_RUNNING] = "running",
		[TDAT_CAUSE_IN_CALL] = "in_call",
		[TDAT_CAUSE_OTHER_TASK] = "other_task",
		[TDAT_CAUSE_IRQ] = "irq",
		[TDAT_CAUSE_SOFTIRQ] = "softirq",
		[TDAT_CAUSE_IDLE] = "idle",
		[TDAT_CAUSE_THROTTLED] = "throttled",
		[TDAT_CAUSE_WAKING] = "waking",
		[TDAT_CAUSE_ASLEEP] = "asleep",
		[TDAT_CAUSE_TIMER] = "timer",
		[TDAT_CAUSE_BLOCK_IO] = "block_io",
		[TDAT_CAUSE_TIMER_DELAY] = "timer_delay",
		[TDAT_CAUSE_TIMER_IRQ] = "timer_irq",
		[TDAT_CAUSE_BLOCKING_THREAD] = "blocking_thread",
		[TDAT_CAUSE_NMI] = "nmi",
		[TDAT_CAUSE_HARDWARE] = "hardware",
		[TDAT_CAUSE_OTHER_NOISE] = "other_noise",
		[TDAT_CAUSE_TRACER] = "tracer",
	};

	return (size_t)kind < ARRAY_SIZE(names) ? names[kind] : NULL;
}

const char *tdat_time_span_kind_name(enum tdat_time_span_kind kind)
{
	static const char *const names[] = {
		[TDAT_TIME_SPAN_TASK] = "task",		[TDAT_TIME_SPAN_SOFTIRQ] = "softirq",
		[TDAT_TIME_SPAN_IRQ] = "irq",		[TDAT_TIME_SPAN_RUNNING] = "running",
		[TDAT_TIME_SPAN_RUNNABLE] = "runnable", [TDAT_TIME_SPAN_ASLEEP] = "asleep",
	};

	return (size_t)kind < ARRAY_SIZE(names) ? names[kind] : NULL;
}

const char *tdat_state_text(char letter)
{
	static const char texts[] = "S\0D\0T\0t\0X\0Z\0P\0I";

	return memchr(texts, letter, sizeof(texts));
}

static void put_task(struct tdat_buffer *text, const struct tdat_actor *task)
{
	tdat_buffer_printf(text, "%s", task->name);
	if (task->pid >= 0)
		tdat_buffer_printf(text, "-%" PRId32, task->pid);
}

static void put_ranked_task(struct tdat_buffer *text, const struct tdat_actor *task)
{
	put_task(text, task);
	if (task->priority < 0)
		tdat_buffer_printf(text, " (deadline)");
	else if (task->priority <= LAST_REAL_TIME)
		tdat_buffer_printf(text, " (real-time %" PRId32 ")",
				   LAST_REAL_TIME - task->priority);
	else if (task->priority != TDAT_NO_PRIORITY)
		tdat_buffer_printf(text, " (nice %" PRId32 ")", task->priority - NICE_0);
}

static void put_cpu(struct tdat_buffer *text, const char *before, unsigned int cpu)
{
	if (cpu == TDAT_NO_CPU)
		tdat_buffer_printf(text, "%sthe CPU", before);
	else
		tdat_buffer_printf(text, "%sCPU %u", before, cpu);
}

/* The innermost frame that says what the task waits for, and not only that it waits. */
static const char *place_of(const struct tdat_cause *cause)
{
	for (size_t i = 0; i < cause->stack_size; i++) {
		if (!strstr(cause->stack[i], "schedule"))
			return cause->stack[i];
	}
	return cause->function;
}

static void put_place(struct tdat_buffer *text, const struct tdat_cause *cause)
{
	const char *place = place_of(cause);

	if (*cause->syscall)
		tdat_buffer_printf(text, strchr(cause->syscall, ' ') ? " in %s" : " in %s()",
				   cause->syscall);
	if (*place)
		tdat_buffer_printf(text, "%s %s", *cause->syscall ? " at" : " in", place);
	if (*cause->last_function)
		tdat_buffer_printf(text, " after %s", cause->last_function);
}

/* False if the trace does not tell. */
static bool put_waker(struct tdat_buffer *text, const struct tdat_cause *cause)
{
	if (cause->kind == TDAT_CAUSE_TIMER)
		tdat_buffer_printf(text, *cause->name ? "a timer (%s)" : "a timer%s", cause->name);
	else if (cause->kind == TDAT_CAUSE_BLOCK_IO)
		tdat_buffer_printf(text, "block I/O%s%s", *cause->name ? " on device " : "",
				   cause->name);
	else if (*cause->name)
		tdat_buffer_printf(text, "%s", cause->name);
	else
		put_task(text, &cause->other);
	return cause->kind != TDAT_CAUSE_ASLEEP || *cause->name || *cause->other.name;
}

bool tdat_is_absent(const struct tdat_cause *cause)
{
	return strcmp(cause->state, "new") == 0 || strpbrk(cause->state, "XZ");
}

static void put_sleep(struct tdat_buffer *text, const struct tdat_cause *cause)
{
	size_t size;

	if (tdat_is_absent(cause)) {
		tdat_buffer_printf(text, strcmp(cause->state, "new") == 0 ? "did not exist yet"
									  : "had exited");
		return;
	}
	tdat_buffer_printf(text, "%s (%s)", *cause->state == 'D' ? "was blocked" : "slept",
			   cause->state);
	put_place(text, cause);
	size = text->size;
	tdat_buffer_printf(text, ", until woken by ");
	if (!put_waker(text, cause))
		text->size = size;
}

static void put_unknown(struct tdat_buffer *text, const struct tdat_cause *cause)
{
	const char *why = "the trace has no event before this that would tell";

	if (strcmp(cause->name, "lost") == 0)
		why = "events were lost";
	else if (strcmp(cause->name, "hidden") == 0)
		why = "switches are missing, as under a filter, -P or a CPU mask";
	else if (strcmp(cause->name, "untraced") == 0)
		why = "before the first line of the CPU, or after its last";
	else if (*cause->record_flags)
		why = "the events were not recorded";
	tdat_buffer_printf(text, "unknown: %s", why);
}

/* Something other than the cause's own task had the CPU. */
static void put_occupant(struct tdat_buffer *text, const struct tdat_cause *cause)
{
	const char *handler = cause->kind == TDAT_CAUSE_IRQ ? "interrupt" : "softirq";

	if (cause->kind == TDAT_CAUSE_OTHER_TASK) {
		put_ranked_task(text, &cause->other);
		tdat_buffer_printf(text, " ran");
	} else if (!*cause->name) {
		tdat_buffer_printf(text, "%s %s ran", cause->kind == TDAT_CAUSE_IRQ ? "an" : "a",
				   handler);
	} else {
		tdat_buffer_printf(text,
				   cause->is_of_waker && !cause->is_waiting ? "was in %s %s"
									    : "%s %s ran",
				   handler, cause->name);
	}
	if (!cause->is_waiting && cause->cpu != TDAT_NO_CPU)
		put_cpu(text, " on ", cause->cpu);
	if (cause->kind == TDAT_CAUSE_SOFTIRQ && *cause->other.name) {
		tdat_buffer_printf(text, " under ");
		put_ranked_task(text, &cause->other);
	}
	put_place(text, cause);
	if (cause->irqs_off || cause->preemption_off)
		tdat_buffer_printf(text, " with %s off%s%s",
				   cause->irqs_off ? "interrupts" : "preemption",
				   *cause->name ? " since " : "", cause->name);
}

static void put_deed(struct tdat_buffer *text, const struct tdat_cause *cause)
{
	switch (cause->kind) {
	case TDAT_CAUSE_UNKNOWN:
		put_unknown(text, cause);
		break;
	case TDAT_CAUSE_RUNNING:
	case TDAT_CAUSE_IN_CALL:
		tdat_buffer_printf(text, cause->kind == TDAT_CAUSE_RUNNING ? "ran" : "was");
		if (cause->cpu != TDAT_NO_CPU)
			put_cpu(text, " on ", cause->cpu);
		put_place(text, cause);
		break;
	case TDAT_CAUSE_IRQ:
	case TDAT_CAUSE_SOFTIRQ:
	case TDAT_CAUSE_OTHER_TASK:
		put_occupant(text, cause);
		break;
	case TDAT_CAUSE_IDLE:
		if (!cause->is_waiting)
			put_cpu(text, "", cause->cpu);
		tdat_buffer_printf(text, cause->is_waiting ? "it was leaving idle" : " was idle");
		break;
	case TDAT_CAUSE_THROTTLED:
		tdat_buffer_printf(text, "it went idle, so the task was throttled");
		break;
	case TDAT_CAUSE_WAKING:
		tdat_buffer_printf(text, "was being woken");
		break;
	case TDAT_CAUSE_ASLEEP:
	case TDAT_CAUSE_TIMER:
	case TDAT_CAUSE_BLOCK_IO:
		put_sleep(text, cause);
		break;
	case TDAT_CAUSE_TIMER_DELAY:
		tdat_buffer_printf(text, "IRQ handler delay, %s",
				   cause->other.pid ? "while " : "on the exit from idle");
		if (cause->other.pid) {
			put_ranked_task(text, &cause->other);
			tdat_buffer_printf(text, " ran");
		}
		break;
	case TDAT_CAUSE_TIMER_IRQ:
		tdat_buffer_printf(text, "timerlat's own interrupt (%s) ran", cause->name);
		break;
	case TDAT_CAUSE_BLOCKING_THREAD:
		tdat_buffer_printf(text, "blocking thread: ");
		put_ranked_task(text, &cause->other);
		tdat_buffer_printf(text, " kept the CPU");
		break;
	case TDAT_CAUSE_NMI:
		tdat_buffer_printf(text, "an NMI ran");
		break;
	case TDAT_CAUSE_HARDWARE:
		tdat_buffer_printf(text, "the hardware or a hypervisor took the CPU");
		break;
	case TDAT_CAUSE_OTHER_NOISE:
		tdat_buffer_printf(text, "other noise, which no event names");
		break;
	case TDAT_CAUSE_TRACER:
		tdat_buffer_printf(text, "the tracer itself saved a stack");
		break;
	}
}

static const char *keep_text(struct tdat_strings *strings, struct tdat_buffer *text)
{
	const char *kept = tdat_strings_copy(strings, tdat_buffer_span(text));

	strings->arena.failed |= text->failed;
	tdat_buffer_release(text);
	return kept;
}

const char *tdat_cause_text(struct tdat_strings *strings, const struct tdat_cause *cause)
{
	struct tdat_buffer text = { 0 };

	if (cause->is_inversion)
		tdat_buffer_printf(&text, "priority inversion: ");
	if (cause->is_of_waker) {
		(cause->is_inversion ? put_ranked_task : put_task)(&text, &cause->task);
		tdat_buffer_printf(&text, " ");
	}
	if (cause->is_waiting) {
		put_cpu(&text, "waited for ", cause->cpu);
		tdat_buffer_printf(&text, ": ");
	}
	put_deed(&text, cause);
	return keep_text(strings, &text);
}

const char *tdat_waker_text(struct tdat_strings *strings, const struct tdat_awaited *awaited)
{
	struct tdat_buffer text = { 0 };

	if (!put_waker(&text, &awaited->cause))
		tdat_buffer_printf(&text, "an unknown waker");
	if (awaited->waker.pid > 0 && awaited->cause.other.pid < 0) {
		tdat_buffer_printf(&text, " in ");
		put_task(&text, &awaited->waker);
	}
	return keep_text(strings, &text);
}
