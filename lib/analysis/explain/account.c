// SPDX-License-Identifier: MIT
/* The book-keeping: adding up causes, and the stretches of time that each has had. */
#include "analysis/explain/account.h"

#include <string.h>

struct tdat_cause tdat_cause_of(enum tdat_cause_kind kind)
{
	return (struct tdat_cause){ .kind = kind,
				    .task = TDAT_NO_ACTOR,
				    .cpu = TDAT_NO_CPU,
				    .other = TDAT_NO_ACTOR,
				    .name = "",
				    .syscall = "",
				    .function = "",
				    .state = "",
				    .record_flags = "",
				    .last_function = "" };
}

struct tdat_cause tdat_lost_time(void)
{
	struct tdat_cause cause = tdat_cause_of(TDAT_CAUSE_UNKNOWN);

	cause.name = "lost";
	cause.record_flags = "-b 64M";
	return cause;
}

/* Texts are from a struct tdat_strings, or else constants, of which only "" occurs in two files. */
static uint64_t key_of(const char *text)
{
	return *text ? (uintptr_t)text : 0;
}

struct tdat_cause *tdat_tally_find(struct tdat_tally *tally, const struct tdat_cause *cause)
{
	const uint64_t parts[] = {
		tdat_key_of_pair(cause->kind, cause->cpu),
		(uint64_t)(cause->is_of_waker | cause->is_waiting << 1 | cause->irqs_off << 2 |
			   cause->preemption_off << 3 | cause->is_inversion << 4),
		tdat_key_of_pair((uint32_t)cause->task.pid, (uint32_t)cause->other.pid),
		(uint32_t)cause->other.priority,
		cause->is_of_waker ? key_of(cause->task.name) : 0,
		key_of(cause->other.name),
		key_of(cause->name),
		key_of(cause->syscall),
		key_of(cause->function),
		key_of(cause->last_function),
		key_of(cause->state),
		key_of(cause->record_flags),
		(uintptr_t)cause->stack,
	};
	uint64_t key = 0;
	struct tdat_cause *found;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		key = (key ^ parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
		key ^= key >> 32;
	}
	if ((found = tdat_map_get(&tally->causes, key)) && !found->name) {
		*found = *cause;
		found->length = found->count = found->largest_count = 0;
	}
	return found;
}

/* Of equal causes, the earlier stays ahead. */
static int compare_causes(const void *left, const void *right)
{
	const struct tdat_cause *a = *(const struct tdat_cause *const *)left;
	const struct tdat_cause *b = *(const struct tdat_cause *const *)right;

	return tdat_compare(b->length, a->length) ?: (a > b) - (a < b);
}

struct tdat_error *tdat_tally_finish(struct tdat_tally *tally, struct tdat_strings *strings)
{
	if (!tally->causes.count)
		return NULL;
	if (!tdat_array_reserve(&tally->ranking, tally->causes.count))
		return tdat_error_nomem();
	tdat_array_for_each(cause, &tally->causes) {
		cause->text = tdat_cause_text(strings, cause);
		tally->ranking.items[tally->ranking.count++] = cause;
	}
	qsort(tally->ranking.items, tally->ranking.count, sizeof(struct tdat_cause *),
	      compare_causes);
	return NULL;
}

void tdat_tally_release(struct tdat_tally *tally)
{
	tdat_map_release(&tally->causes);
	free(tally->ranking.items);
}

/* Afterwards any two neighbours are longer than the grain, so that at most .detail are left. */
static void join_stretches(struct tdat_ledger *ledger)
{
	uint64_t grain = (ledger->shown.end - ledger->shown.start) / MAX(ledger->detail / 2, 1);
	struct tdat_ledger_stretch *last = ledger->stretches.items;

	for (size_t i = 1; i < ledger->stretches.count; i++) {
		const struct tdat_ledger_stretch *next = &ledger->stretches.items[i];

		if (next->shown.end - last->shown.start > grain) {
			*++last = *next;
			continue;
		}
		last->shown.end = next->shown.end;
		last->shown.is_mixed = true;
		if (next->longest > last->longest) {
			last->longest = next->longest;
			last->cause = next->cause;
		}
	}
	ledger->stretches.count = (size_t)(last - ledger->stretches.items) + 1;
}

static void add_stretch(struct tdat_ledger *ledger, uint64_t until, size_t cause)
{
	struct tdat_ledger_stretch *stretch =
		ledger->stretches.count ? &ledger->stretches.items[ledger->stretches.count - 1]
					: NULL;

	if (!stretch || stretch->cause != cause || stretch->shown.is_mixed) {
		if (ledger->stretches.count / 2 >= ledger->detail)
			join_stretches(ledger);
		if (!(stretch = tdat_array_push(&ledger->stretches))) {
			ledger->lacks_memory = true;
			return;
		}
		stretch->shown.start = ledger->divided_until;
		stretch->cause = cause;
	}
	stretch->shown.end = until;
	stretch->longest = until - stretch->shown.start;
}

void tdat_ledger_charge(struct tdat_ledger *ledger, uint64_t until, const struct tdat_cause *cause)
{
	struct tdat_cause *found;

	if (until <= ledger->divided_until)
		return;
	if ((found = tdat_tally_find(&ledger->tally, cause))) {
		size_t index = (size_t)(found - ledger->tally.causes.items);

		found->length += until - ledger->divided_until;
		found->count += ledger->last_cause != index + 1;
		ledger->last_cause = index + 1;
		if (ledger->detail)
			add_stretch(ledger, until, index);
	}
	ledger->lacks_memory |= !found;
	ledger->divided_until = until;
}

struct tdat_error *tdat_ledger_finish(struct tdat_ledger *ledger, struct tdat_strings *strings)
{
	if (ledger->stretches.count > ledger->detail)
		join_stretches(ledger);
	tdat_array_for_each(stretch, &ledger->stretches)
		stretch->shown.cause = &ledger->tally.causes.items[stretch->cause];
	tdat_finish_wakes(ledger);
	tdat_finish_spans(ledger);
	return ledger->lacks_memory ? tdat_error_nomem()
				    : tdat_tally_finish(&ledger->tally, strings);
}

void tdat_ledger_clear(struct tdat_ledger *ledger)
{
	struct tdat_account shown = ledger->shown;

	tdat_tally_release(&ledger->tally);
	free(ledger->stretches.items);
	tdat_map_release(&ledger->idle_lengths);
	free(ledger->wakes.items);
	free(ledger->chain.items);
	free(ledger->spans.items);
	shown.migrations = shown.idle_length = shown.omitted_spans = shown.omitted_wakeups = 0;
	shown.idle_cpu = TDAT_NO_CPU;
	*ledger = (struct tdat_ledger){ .shown = shown,
					.is_of_task = ledger->is_of_task,
					.kind = ledger->kind,
					.detail = ledger->detail,
					.divided_until = shown.start };
}

static const struct tdat_ledger *ledger_of(const struct tdat_account *account)
{
	return container_of(account, const struct tdat_ledger, shown);
}

const struct tdat_cause *tdat_account_cause(const struct tdat_account *account, size_t index)
{
	const struct tdat_tally *tally = &ledger_of(account)->tally;

	return index < tally->ranking.count ? tally->ranking.items[index] : NULL;
}

const struct tdat_stretch *tdat_account_stretch(const struct tdat_account *account, size_t index)
{
	const struct tdat_ledger *ledger = ledger_of(account);

	return index < ledger->stretches.count ? &ledger->stretches.items[index].shown : NULL;
}

const struct tdat_wakeup *tdat_account_wakeup(const struct tdat_account *account, size_t index)
{
	const struct tdat_ledger *ledger = ledger_of(account);

	return index < ledger->wakes.count ? &ledger->wakes.items[index] : NULL;
}

const struct tdat_time_span *tdat_account_span(const struct tdat_account *account, size_t index)
{
	const struct tdat_ledger *ledger = ledger_of(account);

	return index < ledger->spans.count ? &ledger->spans.items[index] : NULL;
}
