/* SPDX-License-Identifier: MIT */
/* An account while it is made, and the files that make it. */
#ifndef TDAT_ANALYSIS_EXPLAIN_ACCOUNT_H
#define TDAT_ANALYSIS_EXPLAIN_ACCOUNT_H

#include "analysis/explain/scene.h"

/* How far a chain of wakers is followed. */
#define TDAT_MOST_WAKERS 16

/* Causes, of which equal ones are added up. Zeroed, there are none. */
struct tdat_tally {
	TDAT_MAP(struct tdat_cause) causes;
	TDAT_ARRAY(const struct tdat_cause *) ranking;
};

/* The one that equals @cause in all but its figures; NULL without memory. */
struct tdat_cause *tdat_tally_find(struct tdat_tally *tally, const struct tdat_cause *cause);

/* Put the causes into words, and rank them. */
struct tdat_error *tdat_tally_finish(struct tdat_tally *tally, struct tdat_strings *strings);
void tdat_tally_release(struct tdat_tally *tally);

struct tdat_ledger {
	struct tdat_account shown;
	bool is_of_task; /* and not of an interval of .kind */
	enum tdat_latency_kind kind;
	/* 0 if only the causes are wanted. */
	size_t detail;

	uint64_t divided_until;
	/* Something is unknown that the events before the scene may tell. */
	bool needs_past;
	bool lacks_memory;

	struct tdat_tally tally;
	size_t last_cause; /* its number, from 1 */
	TDAT_ARRAY(struct tdat_ledger_stretch {
		struct tdat_stretch shown;
		size_t cause;
		uint64_t longest;
	}) stretches;
	TDAT_MAP(uint64_t) idle_lengths; /* by CPU */
	TDAT_ARRAY(struct tdat_wakeup) wakes;
	TDAT_ARRAY(struct tdat_wakeup) chain;
	uint64_t longest_sleep;
	TDAT_ARRAY(struct tdat_time_span) spans;
};

/* account.c: a cause of @kind that has nothing else. */
struct tdat_cause tdat_cause_of(enum tdat_cause_kind kind);
struct tdat_cause tdat_lost_time(void);

/* Give the time from .divided_until to @until to @cause. */
void tdat_ledger_charge(struct tdat_ledger *ledger, uint64_t until, const struct tdat_cause *cause);
struct tdat_error *tdat_ledger_finish(struct tdat_ledger *ledger, struct tdat_strings *strings);

/* Forget all but which interval it is of. */
void tdat_ledger_clear(struct tdat_ledger *ledger);

/* divide.c: go on until @until. Unless that is the end, it stops at a sleep that has not ended. */
void tdat_divide(struct tdat_ledger *ledger, const struct tdat_scene *scene, uint64_t until);

/* Go on until @until with what @cpu did, for whichever task. */
void tdat_divide_cpu(struct tdat_ledger *ledger, const struct tdat_scene *scene, unsigned int cpu,
		     uint64_t until);

/* timerlat-divide.c: go on until @until with a case of timerlat or osnoise. */
void tdat_divide_noise(struct tdat_ledger *ledger, const struct tdat_scene *scene, uint64_t until);

/* tracer.c: read the lines of a latency tracer's case, and divide all of it. */
struct tdat_gatherer;
struct tdat_error *tdat_divide_tracer(struct tdat_ledger *ledger, struct tdat_gatherer *gatherer);

/* wakers.c: what a sleep waited for. */
struct tdat_awaited {
	struct tdat_cause cause;
	/* The task that did the waking, if any, and from when the sleep was a wait for that task.
	 */
	struct tdat_actor waker;
	uint64_t since;
};

struct tdat_awaited tdat_find_awaited(const struct tdat_scene *scene, const struct tdat_act *sleep);

/* Keep the wake-up that ends @sleep, and at depth 0 perhaps the chain behind it. */
void tdat_note_wake(struct tdat_ledger *ledger, const struct tdat_scene *scene,
		    const struct tdat_act *sleep, const struct tdat_awaited *awaited,
		    unsigned int depth);
void tdat_finish_wakes(struct tdat_ledger *ledger);

/* spans.c: keep those that end by @until, of the CPUs and tasks that have had a part so far. */
void tdat_note_spans(struct tdat_ledger *ledger, const struct tdat_scene *scene, uint64_t until);

/* Keep @span, as a part of the latest of its kind if it goes on with that. */
void tdat_extend_span(struct tdat_ledger *ledger, struct tdat_time_span span);
void tdat_finish_spans(struct tdat_ledger *ledger);

/* words.c */
const char *tdat_cause_text(struct tdat_strings *strings, const struct tdat_cause *cause);
const char *tdat_waker_text(struct tdat_strings *strings, const struct tdat_awaited *awaited);
const char *tdat_state_text(char letter);

/* Whether the cause is that its task was not yet there, or no longer. */
bool tdat_is_absent(const struct tdat_cause *cause);

#endif
