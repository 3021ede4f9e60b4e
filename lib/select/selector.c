// SPDX-License-Identifier: MIT
#include "select/selector.h"

#include <fnmatch.h>

#include "base/limits.h"
#include "base/nearest.h"
#include "select/selection-copy.h"

void tdat_selector_release(struct tdat_selector *selector)
{
	free(selector->cpus);
	tdat_selection_free(selector->kept);
	free(selector->instances);
	tdat_matcher_free(selector->matcher);
	tdat_map_release(&selector->read_words);
	*selector = (struct tdat_selector){ 0 };
}

static struct tdat_error *choose_cpus(struct tdat_selector *selector, struct tdat_model *model,
				      const struct tdat_selection *selection)
{
	bool any_exists = false;

	if (!selection->cpus || !selection->cpu_count)
		return NULL;
	selector->cpus = calloc(TDAT_MAX_CPUS, sizeof(*selector->cpus));
	if (!selector->cpus)
		return tdat_error_nomem();
	for (size_t i = 0; i < selection->cpu_count; i++) {
		if (selection->cpus[i] < TDAT_MAX_CPUS)
			selector->cpus[selection->cpus[i]] = true;
		any_exists |= selection->cpus[i] < model->info.cpu_count;
	}
	if (!any_exists)
		tdat_model_warn(model, tdat_error_new(TDAT_ERR_NOT_FOUND,
						      "%s: there is no CPU %u; the machine had %u",
						      model->info.name, selection->cpus[0],
						      model->info.cpu_count));
	return NULL;
}

static void choose_instances_by(struct tdat_selector *selector, struct tdat_model *model,
				const char *glob)
{
	struct tdat_nearest nearest = { .wanted = glob };
	struct tdat_error *warning;
	bool found = false;

	for (size_t i = 0; i < model->instances.count; i++) {
		const char *name = model->instances.items[i].info.name;

		if (fnmatch(glob, name, 0) == 0)
			found = selector->instances[i] = true;
		else if (*name)
			tdat_nearest_consider(&nearest, name);
	}
	if (found)
		return;
	if (nearest.best)
		warning = tdat_error_new(TDAT_ERR_NOT_FOUND,
					 "there is no instance '%s'; the nearest is '%s'", glob,
					 nearest.best);
	else
		warning = tdat_error_new(TDAT_ERR_NOT_FOUND, "there is no instance '%s'", glob);
	tdat_model_warn(model, tdat_error_prefix(warning, "%s", model->info.name));
}

static struct tdat_error *choose_instances(struct tdat_selector *selector, struct tdat_model *model,
					   const char *const *globs)
{
	if (!globs || !*globs)
		return NULL;
	selector->instances = calloc(model->instances.count, sizeof(*selector->instances));
	if (!selector->instances)
		return tdat_error_nomem();
	while (*globs)
		choose_instances_by(selector, model, *globs++);
	return NULL;
}

struct tdat_error *tdat_selector_make(struct tdat_selector *selector, struct tdat_model *model,
				      struct tdat_catalog *catalog,
				      const struct tdat_selection *selection)
{
	struct tdat_selector made = {
		.from_bound = selection->from,
		.to_bound = selection->to,
		.has_filters = (selection->filters && *selection->filters) ||
			       (selection->excludes && *selection->excludes),
		.goes_by_context = selection->pid_count || selection->comms ||
				   selection->no_hardirq || selection->no_softirq,
	};
	struct tdat_error *err;

	if ((unsigned int)selection->from.base > TDAT_TIME_RELATIVE ||
	    (unsigned int)selection->to.base > TDAT_TIME_RELATIVE)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "a time bound has no known base");
	if ((err = choose_cpus(&made, model, selection)) ||
	    (err = choose_instances(&made, model, selection->instances)) ||
	    (err = tdat_matcher_new(catalog, selection, &made.matcher)) ||
	    (model->follower && (err = tdat_selection_copy(selection, &made.kept)))) {
		tdat_selector_release(&made);
		return err;
	}
	tdat_selector_release(selector);
	*selector = made;
	return NULL;
}

struct tdat_error *tdat_selector_renew(struct tdat_selector *selector, struct tdat_model *model,
				       struct tdat_catalog *catalog)
{
	tdat_warning_fn *on_warning = TDAT_TAKE(model->on_warning);
	struct tdat_error *err = NULL;

	if (selector->kept) {
		free(TDAT_TAKE(selector->instances));
		tdat_matcher_free(TDAT_TAKE(selector->matcher));
		if (!(err = choose_instances(selector, model, selector->kept->instances)))
			err = tdat_matcher_new(catalog, selector->kept, &selector->matcher);
	}
	model->on_warning = on_warning;
	return err;
}

uint64_t tdat_time_of_bound(const struct tdat_time_bound *bound, uint64_t first_time,
			    uint64_t if_open)
{
	if (bound->base == TDAT_TIME_RELATIVE)
		return first_time + MIN(bound->time, UINT64_MAX - first_time);
	return bound->base == TDAT_TIME_ABSOLUTE ? bound->time : if_open;
}

void tdat_selector_settle(struct tdat_selector *selector, uint64_t first_time)
{
	selector->from = tdat_time_of_bound(&selector->from_bound, first_time, 0);
	selector->to = tdat_time_of_bound(&selector->to_bound, first_time, UINT64_MAX);
}

static uint64_t needed_words(const void *context, uint16_t id)
{
	const struct tdat_selector *selector = context;
	const uint64_t *read = tdat_map_find(&selector->read_words, id);

	if (selector->keep_hidden)
		return TDAT_ALL_WORDS;
	if (selector->matcher && tdat_matcher_best_case(selector->matcher, id) == TDAT_HIDE)
		return 0;
	if (!read || selector->has_filters || selector->goes_by_context)
		return TDAT_ALL_WORDS;
	/* An event of which nothing is read is still needed, and few have such a word. */
	return *read ?: tdat_word_bit(SIZE_MAX);
}

/* A stack needs the event before it, whatever that is. */
struct tdat_needs tdat_selector_needs(const struct tdat_selector *selector)
{
	return (struct tdat_needs){
		.words = needed_words,
		.context = selector,
		.skips = selector->matcher && !selector->has_filters && !selector->keep_hidden,
	};
}

/* A loss counts if the time between the events on either side of it overlaps the window. */
static bool is_in_window(const struct tdat_selector *selector, uint64_t before, uint64_t after)
{
	return after >= tdat_selector_start(selector) && before <= selector->to;
}

static struct tdat_loss losses_in_window(const struct tdat_origin *origin,
					 const struct tdat_selector *selector)
{
	struct tdat_loss sum = { 0 };

	tdat_array_for_each(note, &origin->losses) {
		const struct tdat_event *after = &origin->events.items[note->index];

		if (note->index && is_in_window(selector, after[-1].time, after->time))
			tdat_loss_add(&sum, &note->loss);
	}
	return sum;
}

/* How many events after @first are of its type, and have no flags. */
static size_t count_alike(const struct tdat_event *first, const struct tdat_event *end)
{
	const struct tdat_event *event = first + 1;

	while (event < end && event->id == first->id && !event->flags)
		event++;
	return (size_t)(event - first) - 1;
}

struct tdat_selected tdat_selector_apply(struct tdat_origin *origin,
					 const struct tdat_selector *selector)
{
	struct tdat_event *events = origin->events.items;
	struct tdat_loss_note *notes = origin->losses.items;
	const bool goes_by_id = !selector->has_filters && !selector->goes_by_context &&
				!tdat_selector_has_window(selector);
	enum tdat_verdict verdict = TDAT_SHOW;
	size_t kept = 0, next_note = 1, kept_notes = 1;
	struct tdat_selected selected = {
		.last_time = events[origin->events.count - 1].time,
		.loss = losses_in_window(origin, selector),
		.ends_shown = true,
	};

	if (!selector->matcher && !tdat_selector_has_window(selector))
		return selected;
	for (size_t i = 0; i < origin->events.count; i++) {
		bool has_note = i && (events[i].flags & TDAT_EVENT_AFTER_LOSS);
		size_t more = 0;

		if (!goes_by_id || !i || events[i].id != events[i - 1].id)
			verdict = tdat_selector_judge(selector, &events[i]);
		if (verdict != TDAT_FOLLOW)
			selected.ends_shown = verdict == TDAT_SHOW;
		else if (selected.leading_stacks == i)
			selected.leading_stacks++;
		next_note += has_note;
		if (!selected.ends_shown) {
			/* Events only move down, so the one before is still in its place. */
			if (has_note &&
			    !is_in_window(selector, events[i - 1].time, events[i].time)) {
				events[i].flags &= (uint16_t)~TDAT_EVENT_AFTER_LOSS;
				has_note = false;
			}
			if (i && !has_note &&
			    !(selector->keep_hidden && events[i].time >= selector->from))
				continue;
			events[i].flags |= TDAT_EVENT_HIDDEN;
		}
		if (has_note)
			notes[kept_notes++] =
				(struct tdat_loss_note){ kept, notes[next_note - 1].loss };
		if (goes_by_id && verdict == TDAT_SHOW)
			more = count_alike(events + i, events + origin->events.count);
		if (kept != i)
			memmove(events + kept, events + i, (1 + more) * sizeof(*events));
		kept += 1 + more;
		i += more;
	}
	selected.only_stacks = selected.leading_stacks == origin->events.count;
	origin->events.count = kept;
	origin->losses.count = kept_notes;
	return selected;
}
