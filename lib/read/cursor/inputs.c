// SPDX-License-Identifier: MIT
/* A cursor's inputs: setting them up before its first step, and what others ask of them. */
#include <math.h>
#include <string.h>

#include "base/opts.h"
#include "container/container.h"
#include "read/chunk-times.h"
#include "read/cursor/state.h"
#include "read/task-names.h"

#define NS_PER_SECOND 1e9
/* A trace counts as long if its file is this many times the size of its symbols. */
#define SYMBOLS_SHARE 4

static struct tdat_error *check_input(const struct tdat_cursor *cursor, size_t input)
{
	if (cursor->started)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the cursor has moved already");
	if (input >= cursor->merge.inputs.count)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the cursor has no input %zu", input);
	return NULL;
}

struct tdat_error *tdat_cursor_add_input(struct tdat_cursor *cursor, struct tdat_reader *reader)
{
	struct tdat_merge_input *input;

	if (cursor->started)
		return check_input(cursor, 0);
	if (!(input = tdat_array_push(&cursor->merge.inputs)))
		return tdat_error_nomem();
	input->reader = reader;
	if (!cursor->opts.raw_times)
		input->clock = reader->clock;
	if (cursor->opts.no_date)
		input->clock.date = 0;
	return NULL;
}

struct tdat_error *tdat_cursor_adjust_times(struct tdat_cursor *cursor, unsigned int input,
					    int64_t offset, double ticks_per_second)
{
	struct tdat_error *err = check_input(cursor, input);
	struct tdat_clock *clock;

	if (err)
		return err;
	if (!isfinite(ticks_per_second) || ticks_per_second < 0)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "no clock has %g ticks a second",
				      ticks_per_second);
	clock = &cursor->merge.inputs.items[input].clock;
	clock->offset += (uint64_t)offset;
	if (ticks_per_second > 0)
		clock->ns_per_tick = NS_PER_SECOND / ticks_per_second;
	return NULL;
}

struct tdat_error *tdat_input_select(struct tdat_merge_input *input,
				     const struct tdat_selection *selection, unsigned int threads)
{
	struct tdat_reader *reader = input->reader;

	return tdat_reader_complete_tasks(reader, selection, threads)
		       ?: tdat_selector_make(&input->selector, reader->model, reader->catalog,
					     selection);
}

struct tdat_error *tdat_cursor_select_input(struct tdat_cursor *cursor, unsigned int index,
					    const struct tdat_selection *given)
{
	struct tdat_selection selection;
	struct tdat_error *err;

	if ((err = check_input(cursor, index)) || (err = tdat_opts_copy(&selection, given)))
		return err;
	return tdat_input_select(&cursor->merge.inputs.items[index], &selection,
				 cursor->opts.threads);
}

struct tdat_error *tdat_cursor_select(struct tdat_cursor *cursor,
				      const struct tdat_selection *selection)
{
	struct tdat_error *err = NULL;

	for (unsigned int i = 0; !err && i < cursor->merge.inputs.count; i++)
		err = tdat_cursor_select_input(cursor, i, selection);
	return err;
}

struct tdat_reader *tdat_cursor_reader(const struct tdat_cursor *cursor, unsigned int input)
{
	return input < cursor->merge.inputs.count ? cursor->merge.inputs.items[input].reader : NULL;
}

bool tdat_cursor_in_nanoseconds(const struct tdat_cursor *cursor, unsigned int index)
{
	const struct tdat_merge_input *input = &cursor->merge.inputs.items[index];

	return input->reader->model->info.nanosecond_clock && !cursor->opts.raw_times;
}

void tdat_cursor_pair_leaves(struct tdat_cursor *cursor, unsigned int input,
			     const struct tdat_leaf_rule *rule)
{
	cursor->merge.inputs.items[input].leaves = *rule;
}

/* Only their text, and quietly: whoever needs a symbol will hear of any damage. */
static void load_symbols(struct tdat_task *task, unsigned int thread)
{
	struct tdat_merge_input *input = container_of(task, struct tdat_merge_input, symbols_task);
	struct tdat_span text;

	tdat_error_free(tdat_model_section_body(input->reader->model, TDAT_ID_KALLSYMS, &text));
}

/* Whether there is other work meanwhile, and so much that little is lost if they go unused. */
static bool repays_preloading(const struct tdat_merge_input *input)
{
	const struct tdat_model *model = input->reader->model;
	const struct tdat_section *symbols = tdat_model_find_section(model, TDAT_ID_KALLSYMS);

	if (!symbols || model->follower)
		return false;
	if (input->selector.from_bound.base != TDAT_TIME_OPEN)
		return !model->info.indexed;
	return !input->selector.matcher &&
	       model->source->size / SYMBOLS_SHARE > symbols->extent.stored_size;
}

void tdat_inputs_preload_symbols(struct tdat_merge_input *inputs, size_t count,
				 struct tdat_pool *pool)
{
	for (struct tdat_merge_input *input = inputs; input < inputs + count; input++)
		if (tdat_pool_threads(pool) > 1 && repays_preloading(input))
			tdat_pool_submit(pool, &input->symbols_task, load_symbols);
}

/* Lower *@first to the time of the input's first event. */
static struct tdat_error *find_first(const struct tdat_merge_input *input, uint64_t *first)
{
	TDAT_AUTO(tdat_peek_release) struct tdat_peek peek = { .model = input->reader->model };

	tdat_array_for_each(instance, &peek.model->instances) {
		tdat_array_for_each(track, &instance->tracks) {
			struct tdat_cpu_span span;
			struct tdat_error *err;
			uint64_t time;

			peek.instance = instance;
			peek.track = track;
			if ((err = tdat_peek_edge(&peek, false, &span)))
				return err;
			time = tdat_clock_correct(&input->clock, track->info.cpu, span.first);
			if (span.has_events && time < *first)
				*first = time;
		}
	}
	return NULL;
}

void tdat_input_settle_leaves(struct tdat_merge_input *input)
{
	const struct tdat_matcher *matcher = input->selector.matcher;
	const struct tdat_leaf_rule *rule = &input->leaves;
	bool may_show_entry = !matcher;

	for (unsigned int i = 0; matcher && i <= rule->more_entry_ids; i++)
		may_show_entry |= tdat_matcher_best_case(matcher, (uint16_t)(rule->entry_id + i)) !=
				  TDAT_HIDE;
	input->selector.keep_hidden = rule->is_pair && may_show_entry;
}

struct tdat_error *tdat_inputs_settle(struct tdat_merge_input *inputs, size_t count,
				      bool align_times)
{
	uint64_t first = UINT64_MAX;
	bool needs_first = align_times;
	struct tdat_error *err;

	for (size_t i = 0; i < count; i++)
		needs_first |= tdat_selector_is_relative(&inputs[i].selector);
	for (size_t i = 0; needs_first && i < count; i++)
		if ((err = find_first(&inputs[i], &first)))
			return err;
	for (struct tdat_merge_input *input = inputs; input < inputs + count; input++) {
		if (align_times)
			input->clock.offset -= first;
		tdat_selector_settle(&input->selector, align_times ? 0 : first);
		tdat_input_settle_leaves(input);
	}
	return NULL;
}

struct tdat_error *tdat_cursor_check_for_analysis(const struct tdat_cursor *cursor)
{
	if (cursor->merge.inputs.count > 1 || cursor->started)
		return tdat_error_new(
			TDAT_ERR_ARGUMENT,
			"an analysis needs a cursor that has one input and has not moved");
	if (tdat_cursor_is_live(cursor))
		return tdat_error_new(TDAT_ERR_UNSUPPORTED, "a live stream cannot be read twice");
	return NULL;
}

struct tdat_error *tdat_cursor_keep_types(struct tdat_cursor *cursor, tdat_keeps_type_fn *keeps,
					  void *context)
{
	struct tdat_merge_input *input = cursor->merge.inputs.items;

	return tdat_matcher_narrow(&input->selector.matcher, input->reader->catalog, keeps,
				   context);
}

struct tdat_error *tdat_cursor_keep_words(struct tdat_cursor *cursor, uint16_t id, uint64_t words)
{
	uint64_t *kept = tdat_map_get(&cursor->merge.inputs.items->selector.read_words, id);

	if (!kept)
		return tdat_error_nomem();
	*kept = words;
	return NULL;
}

struct tdat_error *tdat_cursor_settled_selector(struct tdat_cursor *cursor,
						const struct tdat_selector **selector)
{
	struct tdat_merge_input *input = cursor->merge.inputs.items;

	*selector = &input->selector;
	return cursor->started ? NULL : tdat_inputs_settle(input, 1, cursor->opts.align_times);
}

bool tdat_cursor_selects(const struct tdat_cursor *cursor)
{
	const struct tdat_selector *selector = &cursor->merge.inputs.items->selector;

	return selector->cpus || selector->instances || selector->matcher ||
	       selector->from_bound.base || selector->to_bound.base;
}

uint64_t tdat_cursor_window_end(const struct tdat_cursor *cursor)
{
	return cursor->merge.inputs.items->selector.to;
}

bool tdat_cursor_counts_ns(const struct tdat_cursor *cursor, unsigned int instance)
{
	const struct tdat_merge_input *input = cursor->merge.inputs.items;
	const char *clock = tdat_reader_instance(input->reader, instance)->clock;

	if (input->reader->clock.multiplier || input->clock.ns_per_tick > 0)
		return !cursor->opts.raw_times;
	if (!*clock)
		return tdat_reader_info(input->reader)->nanosecond_clock;
	/* trace-cmd has these two the wrong way round. */
	return strcmp(clock, "boot") == 0 ||
	       (tdat_clock_counts_nanoseconds(clock) && strcmp(clock, "uptime") != 0);
}

struct tdat_error *tdat_cursor_open_unselected(const struct tdat_cursor *cursor,
					       struct tdat_cursor **unselected)
{
	const struct tdat_merge_input *input = cursor->merge.inputs.items;
	struct tdat_cursor_opts opts = cursor->opts;
	struct tdat_error *err;

	opts.size = sizeof(opts);
	if (!(err = tdat_cursor_open(input->reader, &opts, unselected)))
		(*unselected)->merge.inputs.items->clock = input->clock;
	return err;
}
