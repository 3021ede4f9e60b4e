/* SPDX-License-Identifier: MIT */
/*
 * Why something was slow: the accounts of `tdat explain`.
 *
 * An account divides an interval into causes that add up to it exactly; tdat-explain(1) has the
 * rules. Times and lengths are in the unit of the instance's clock. No string is NULL: one that
 * does not apply, or that the trace lacks, is empty. Strings come from the trace, and need not be
 * UTF-8.
 *
 * All that a result hands out lives until tdat_explanation_free(). It never changes, so any thread
 * may read it.
 */
#ifndef TRACEDAT_EXPLAIN_H
#define TRACEDAT_EXPLAIN_H

#include "latency.h"

#define TDAT_NO_CPU (~0U)
#define TDAT_NO_PRIORITY INT32_MAX

struct tdat_explanation;

struct tdat_explain_opts {
	size_t size;
	/** The intervals to measure. Each of the worst cases that this keeps gets an account. */
	const struct tdat_latency_opts *latency;
	/**
	 * In place of those cases, account for each task that the selection names, from its .from
	 * to its .to. More than 100 tasks are TDAT_ERR_ARGUMENT.
	 */
	bool by_task;
	/** Also add up the causes of all intervals that are longer than .threshold. */
	bool sum_up;
	uint64_t threshold;
	/** The most stretches, spans and wake-ups to keep of each account. The default is 1,000. */
	size_t detail;
};

/**
 * Measure latencies as tdat_latency_measure() does, and then read @cursor again around the cases.
 * With .sum_up, that is the whole trace, and many intervals go to a file under $TMPDIR.
 *
 * If no kinds and no selection are given, an instance that was read from a latency tracer's text,
 * with .keep_latency_text, has one account: that of the tracer's own case.
 */
TDAT_API struct tdat_error *tdat_explain(struct tdat_cursor *cursor,
					 const struct tdat_explain_opts *opts,
					 struct tdat_explanation **explanation);

/** Free the result with its accounts and its latencies. */
TDAT_API void tdat_explanation_free(struct tdat_explanation *explanation);

/** The latencies among which the cases were found. */
TDAT_API const struct tdat_latency *
tdat_explanation_latency(const struct tdat_explanation *explanation);

/** A task as it was at some time. It never grows. */
struct tdat_actor {
	/** 0 is a CPU's idle task, and -1 is no task. */
	int32_t pid;
	/** The kernel's: lower is more urgent, and below 100 is real-time. Or TDAT_NO_PRIORITY. */
	int32_t priority;
	const char *name;
};

enum tdat_cause_kind {
	TDAT_CAUSE_UNKNOWN,	/* .name says why: lost, hidden, unrecorded or untraced */
	TDAT_CAUSE_RUNNING,	/* .task ran */
	TDAT_CAUSE_IN_CALL,	/* .task was in .function, running or not */
	TDAT_CAUSE_OTHER_TASK,	/* .other had the CPU */
	TDAT_CAUSE_IRQ,		/* the hard interrupt or NMI .name had it */
	TDAT_CAUSE_SOFTIRQ,	/* likewise */
	TDAT_CAUSE_IDLE,	/* the CPU was idle, or leaving idle if .task waited for it */
	TDAT_CAUSE_THROTTLED,	/* the CPU went idle although .task could run */
	TDAT_CAUSE_WAKING,	/* from sched_waking to sched_wakeup */
	TDAT_CAUSE_ASLEEP,	/* until .other or the interrupt .name woke it, if either is set */
	TDAT_CAUSE_TIMER,	/* asleep until the timer with the function .name expired */
	TDAT_CAUSE_BLOCK_IO,	/* asleep until a request to the device .name was complete */
	TDAT_CAUSE_TIMER_DELAY, /* timerlat's timer had expired, and its handler not begun */
	/* These too are the tracers' own measures, with the names that rtla gives them. */
	TDAT_CAUSE_TIMER_IRQ,	    /* the interrupt .name handled timerlat's timer */
	TDAT_CAUSE_BLOCKING_THREAD, /* .other, which that interrupt found at .stack, ran on */
	TDAT_CAUSE_NMI,
	TDAT_CAUSE_HARDWARE,	/* osnoise lost time, and nothing else ran */
	TDAT_CAUSE_OTHER_NOISE, /* no event names it: switching, tracing, a hypervisor */
	TDAT_CAUSE_TRACER,	/* a latency tracer saved a stack */
};

/** A word for programs, such as "other_task"; NULL for any other value. */
TDAT_API const char *tdat_cause_kind_name(enum tdat_cause_kind kind);

/** One reason for which time passed, and how much did. */
struct tdat_cause {
	enum tdat_cause_kind kind;
	/** The members below in plain words, such as "hog-71 (real-time 90) ran on CPU 1". */
	const char *text;
	uint64_t length;
	/** In an account, how many separate times. In a sum, in how many intervals. */
	uint64_t count;
	/** In a sum, in how many intervals it was the largest cause. */
	uint64_t largest_count;

	/** Whose time it was: the account's task, or a waker that this one was waiting for. */
	struct tdat_actor task;
	bool is_of_waker;
	/** .task was runnable, and waited for .cpu. */
	bool is_waiting;
	unsigned int cpu;
	struct tdat_actor other;
	const char *name;
	/** The system call and the innermost traced function of whichever task ran or slept. */
	const char *syscall;
	const char *function;
	/** Of a sleep: a letter as in ps(1), and the kernel's functions, the innermost first. */
	const char *state;
	const char *const *stack;
	size_t stack_size;
	/** The CPU could not be taken from the task that ran. */
	bool irqs_off;
	bool preemption_off;
	/** The account's task is real-time, and waited for one that a less urgent task held up. */
	bool is_inversion;
	/** The flags of `tdat record` that would tell more. */
	const char *record_flags;
	/** In a latency tracer's case, the function of the line before that time, if it matters. */
	const char *last_function;
};

/** The causes of one interval. */
struct tdat_account {
	/** Both are NULL with .by_task, and for the case of a .tracer. */
	const struct tdat_latency_view *view;
	const struct tdat_latency_case *measured;
	unsigned int instance;
	bool in_nanoseconds;
	/** The causes add up to .end - .start. For osnoise, that is the case's whole period. */
	uint64_t start;
	uint64_t end;
	struct tdat_actor task;
	/** Where it ended. TDAT_NO_CPU with .by_task. */
	unsigned int cpu;

	/** How often the task was moved to another CPU. */
	uint64_t migrations;
	/** The CPU that stood idle longest while a task waited for another one, and how long. */
	unsigned int idle_cpu;
	uint64_t idle_length;

	/** The time that the spans cover: the interval, and a tenth of it on either side. */
	uint64_t shown_from;
	uint64_t shown_to;
	/** How many spans and wake-ups were left out to stay within .detail. */
	uint64_t omitted_spans;
	uint64_t omitted_wakeups;

	/** In a case of timerlat, the latency that its interrupt measured. Otherwise 0. */
	uint64_t irq_latency;
	/** Likewise, the whole length of the last other interrupt that delayed that one. */
	uint64_t previous_irq;

	/** The latency tracer whose own case this is, such as "irqsoff"; or empty. */
	const char *tracer;
	/** When a wakeup tracer's task first ran, if the tracer missed that. Otherwise 0. */
	uint64_t ran_at;
};

/** The accounts, in the order of the views and their cases, or by task. NULL past the last. */
TDAT_API const struct tdat_account *
tdat_explanation_account(const struct tdat_explanation *explanation, size_t index);

/** An account's causes, the largest first. NULL past the last. */
TDAT_API const struct tdat_cause *tdat_account_cause(const struct tdat_account *account,
						     size_t index);

/** A part of an account's interval. Each starts where the one before it ends. */
struct tdat_stretch {
	uint64_t start;
	uint64_t end;
	const struct tdat_cause *cause;
	/** Several were joined to stay within .detail, and .cause is that of the longest. */
	bool is_mixed;
};

/** An account's stretches in the order of time. NULL past the last. */
TDAT_API const struct tdat_stretch *tdat_account_stretch(const struct tdat_account *account,
							 size_t index);

/** A wake-up that bears on an account: an arrow from .waker on .cpu to .task. */
struct tdat_wakeup {
	uint64_t time;
	/** Since when .task had slept; .time if that is not known. */
	uint64_t asleep_since;
	struct tdat_actor task;
	/** Of the sleep, as in a cause. */
	const char *state;
	const char *syscall;
	const char *const *stack;
	size_t stack_size;
	/** No task, if an interrupt or a timer did it or the trace does not tell. */
	struct tdat_actor waker;
	unsigned int cpu;
	/** The waker in plain words, such as "writer-80" or "a timer (hrtimer_wakeup)". */
	const char *text;
	/** 0 if .task is the account's, 1 if it is the waker of that one, and so on. */
	unsigned int depth;
	/**
	 * It is in the chain behind the task's longest sleep, which has one for each depth. Only
	 * such a wake-up may lie outside the time that is shown.
	 */
	bool is_in_chain;
	/** Up to eight of the program's own functions in which .task slept, the innermost first. */
	const char *const *user_stack;
	size_t user_stack_size;
};

/** An account's wake-ups in the order of time. NULL past the last. */
TDAT_API const struct tdat_wakeup *tdat_account_wakeup(const struct tdat_account *account,
						       size_t index);

enum tdat_time_span_kind {
	/* What a CPU did. Interrupts lie over the tasks, and may nest. */
	TDAT_TIME_SPAN_TASK,
	TDAT_TIME_SPAN_SOFTIRQ,
	TDAT_TIME_SPAN_IRQ,
	/* The states of a task. */
	TDAT_TIME_SPAN_RUNNING,
	TDAT_TIME_SPAN_RUNNABLE,
	TDAT_TIME_SPAN_ASLEEP,
};

/** A word for programs, such as "runnable"; NULL for any other value. */
TDAT_API const char *tdat_time_span_kind_name(enum tdat_time_span_kind kind);

/** What a CPU or a task that has a part in an account did. Where none is, nothing is known. */
struct tdat_time_span {
	enum tdat_time_span_kind kind;
	/** Cut to the account's .shown_from and .shown_to. */
	uint64_t start;
	uint64_t end;
	/** The CPU that was in use or waited for, or that a sleeping task had left. */
	unsigned int cpu;
	struct tdat_actor task;
	/** Of an interrupt; or a sleep's state; or "woken" or "preempted". */
	const char *name;
};

/** An account's spans by their starts. Beyond .detail, the longest are kept. NULL past the last. */
TDAT_API const struct tdat_time_span *tdat_account_span(const struct tdat_account *account,
							size_t index);

/** All intervals of one view that are longer than the threshold. */
struct tdat_cause_sum {
	const struct tdat_latency_view *view;
	bool in_nanoseconds;
	uint64_t count;
	/** The causes add up to this. */
	uint64_t length;
};

/** With .sum_up, a sum for each view that has any interval. NULL past the last. */
TDAT_API const struct tdat_cause_sum *
tdat_explanation_sum(const struct tdat_explanation *explanation, size_t index);

/**
 * A sum's causes, the largest first. Tasks of one name count as one, and so do all CPUs, so these
 * have no pids and no CPU. NULL past the last.
 */
TDAT_API const struct tdat_cause *tdat_sum_cause(const struct tdat_cause_sum *sum, size_t index);

/** Print what `tdat explain --json` does. The caller checks @stream for errors. */
TDAT_API void tdat_explanation_print_json(const struct tdat_explanation *explanation,
					  const struct tdat_reader *reader, FILE *stream);

#endif
