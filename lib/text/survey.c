// SPDX-License-Identifier: MIT
#include "text/survey.h"

/* How many events ahead their bytes are fetched. */
#define OBSERVE_LEAD 12
/* As many events as a word has bits. */
#define GROUP 64

void tdat_findings_release(struct tdat_findings *findings)
{
	free(findings->namings.items);
}

static struct tdat_error *add_renderers(struct tdat_input *inputs, const struct tdat_batch *batch)
{
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < batch->count; i++)
		if (!(batch->events[i]->flags & TDAT_EVENT_LOSS_ONLY))
			err = tdat_input_add_renderer(&inputs[batch->events[i]->origin->input],
						      batch->events[i]->id);
	return err;
}

/*
 * Set a bit in *@observed for each of @count events that has an observer. Returns false if one has
 * no renderer yet. Types mix at random, so this does not branch on them.
 */
static inline bool find_observed(const struct tdat_input *inputs, bool several,
				 const struct tdat_event *const *events, size_t count,
				 uint64_t *observed)
{
	const struct tdat_renderer *_Atomic *by_id = inputs->by_id;
	uint64_t bits = 0;

	while (count--) {
		const struct tdat_event *event = events[count];
		const struct tdat_renderer *renderer =
			(several ? inputs[event->origin->input].by_id : by_id)[event->id];

		bits *= 2;
		if (likely(renderer))
			bits += !!renderer->observe;
		else if (!(event->flags & TDAT_EVENT_LOSS_ONLY))
			return false;
	}
	*observed = bits;
	return true;
}

static inline __attribute__((always_inline)) bool
only_repeats_names(const struct tdat_renderer *renderer, const struct tdat_event *event)
{
	const struct tdat_tasks *tasks = renderer->input->tasks;

	return renderer->named->size &&
	       tdat_tasks_find(tasks, (int32_t)tdat_field_number(&renderer->named[0], event)) &&
	       tdat_tasks_find(tasks, (int32_t)tdat_field_number(&renderer->named[1], event));
}

static inline __attribute__((always_inline)) struct tdat_error *
observe(struct tdat_input *inputs, bool several, const struct tdat_batch *batch,
	struct tdat_findings *findings)
{
	struct tdat_error *err;
	uint64_t observed;

	for (size_t first = 0, next = 0; first < batch->count; first = MAX(first + GROUP, next)) {
		while (!find_observed(inputs, several, batch->events + first,
				      MIN(GROUP, batch->count - first), &observed))
			if ((err = add_renderers(inputs, batch)))
				return err;
		for (; observed; observed &= observed - 1) {
			size_t place = first + (size_t)__builtin_ctzll(observed);
			const struct tdat_event *event = batch->events[place];
			const struct tdat_renderer *renderer =
				inputs[several ? event->origin->input : 0].by_id[event->id];

			__builtin_prefetch(
				batch->events[MIN(place + OBSERVE_LEAD, batch->count - 1)]->data);
			if (place < next || !tdat_renderer_accepts(renderer, event) ||
			    only_repeats_names(renderer, event))
				continue;
			if ((err = renderer->observe(renderer, batch, &place, findings)))
				return err;
			next = place + 1;
		}
	}
	return NULL;
}

struct tdat_error *tdat_survey(struct tdat_calls **calls, struct tdat_input *inputs,
			       size_t input_count, const struct tdat_batch *batch,
			       struct tdat_findings *findings)
{
	findings->namings.count = 0;
	findings->calls = calls;
	return input_count > 1 ? observe(inputs, true, batch, findings)
			       : observe(inputs, false, batch, findings);
}

struct tdat_error *tdat_findings_settle(struct tdat_findings *findings,
					const struct tdat_batch *batch, unsigned int lane)
{
	struct tdat_error *err;

	if (lane)
		return *findings->calls
			       ? tdat_calls_settle(*findings->calls, lane - 1, findings->depths)
			       : NULL;
	/* A line's task column comes before its text, so a name serves from the next line on. */
	tdat_array_for_each(naming, &findings->namings)
		if ((err = tdat_tasks_learn(naming->tasks, naming->pid, naming->name,
					    batch->first + naming->place + 1)))
			return err;
	return NULL;
}
