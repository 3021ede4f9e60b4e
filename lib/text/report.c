// SPDX-License-Identifier: MIT
/*
 * The report. One thread merges a batch of events, surveys it and turns it into text. The calling
 * thread writes the texts in order.
 */
#include "text/builtin/builtin.h"
#include "text/line.h"
#include "text/wakeups.h"

/* Only to spare a text its many small steps of growth. */
#define USUAL_LINE_SIZE 160

struct report {
	struct tdat_settings settings;
	struct tdat_cursor *cursor;
	tdat_write_fn *write;
	void *context;

	struct tdat_input *inputs;
	unsigned int input_count;
	struct tdat_batch_text *slots; /* by slot */
	unsigned int slot_count;
	struct tdat_printer **printers; /* by thread, then input; each made by its thread */
	size_t printer_count;
	struct tdat_calls **calls; /* by thread */
	size_t name_width;
	uint64_t last_time; /* of the last line in the batches settled so far */
	struct tdat_wakeups wakeups;
};

static void drop_caches(struct report *report)
{
	for (size_t i = 0; report->printers && i < report->printer_count; i++)
		free(TDAT_TAKE(report->printers[i]));
	for (unsigned int i = 0; report->calls && i < tdat_cursor_threads(report->cursor); i++)
		tdat_calls_free(TDAT_TAKE(report->calls[i]));
}

static void report_release(struct report *report)
{
	drop_caches(report);
	for (unsigned int i = 0; report->slots && i < report->slot_count; i++) {
		tdat_buffer_release(&report->slots[i].text);
		tdat_buffer_release(&report->slots[i].woken);
		tdat_findings_release(&report->slots[i].findings);
	}
	for (unsigned int i = 0; report->inputs && i < report->input_count; i++)
		tdat_input_release(&report->inputs[i]);
	free(report->printers);
	free(report->calls);
	free(report->slots);
	free(report->inputs);
	tdat_intervals_free(report->wakeups.intervals);
	tdat_settings_release(&report->settings);
}

/* What the lines of an input's top instance start with. It may be made in @number. */
static const char *name_of(const struct report *report, unsigned int input,
			   char number[TDAT_NUMBER_SIZE])
{
	const char *const *names = report->settings.opts.input_names;

	if (report->input_count == 1)
		return "";
	for (unsigned int i = 0; names && names[i]; i++) {
		if (i == input)
			return names[i];
	}
	*tdat_emit_decimal(number, input) = '\0';
	return number;
}

/* All inputs share one width for the names of files and instances. */
static struct tdat_error *set_names(struct report *report)
{
	char number[TDAT_NUMBER_SIZE];
	struct tdat_error *err = NULL;
	size_t width = 0;

	for (unsigned int i = 0; i < report->input_count; i++) {
		size_t own = strlen(name_of(report, i, number));
		size_t instances = tdat_input_longest_name(&report->inputs[i]);

		width = MAX(width, own);
		width = MAX(width, instances);
	}
	for (unsigned int i = 0; !err && width && i < report->input_count; i++)
		err = tdat_input_set_names(&report->inputs[i], name_of(report, i, number), width);
	report->name_width = width;
	return err;
}

static struct tdat_error *init_input(struct report *report, unsigned int index)
{
	struct tdat_input *input = &report->inputs[index];
	struct tdat_error *err = tdat_input_init(input, tdat_cursor_reader(report->cursor, index),
						 &report->settings);

	input->nanosecond_clock = tdat_cursor_in_nanoseconds(report->cursor, index);
	if (err || report->settings.opts.style != TDAT_TEXT_DEFAULT)
		return err;
	return tdat_graph_pair_leaves(input, report->cursor, index);
}

/* A live input has brought more names. */
static struct tdat_error *take_news(void *context, unsigned int index, bool new_catalog)
{
	TDAT_AUTO(tdat_tasks_freep) struct tdat_tasks *learned = NULL;
	struct report *report = context;
	struct tdat_input *input = &report->inputs[index];
	struct tdat_error *err;

	drop_caches(report);
	learned = TDAT_TAKE(input->tasks);
	if (new_catalog) {
		tdat_input_release(input);
		memset(input, 0, sizeof(*input));
		if ((err = init_input(report, index)) || (err = set_names(report)))
			return err;
		if (report->wakeups.intervals &&
		    (err = tdat_intervals_renew_types(report->wakeups.intervals)))
			return err;
	}
	return tdat_input_reload_tasks(input, learned);
}

static struct tdat_error *report_init(struct report *report)
{
	struct tdat_cursor *cursor = report->cursor;
	struct tdat_error *err = NULL;

	do
		report->input_count++;
	while (tdat_cursor_reader(cursor, report->input_count));
	if (report->input_count > 1 && report->settings.opts.wakeup_latencies)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "wakeup latencies are for one trace at a time");
	report->slot_count = tdat_cursor_slots(cursor);
	report->printer_count = (size_t)tdat_cursor_threads(cursor) * report->input_count;
	report->inputs = calloc(report->input_count, sizeof(*report->inputs));
	report->slots = calloc(report->slot_count, sizeof(*report->slots));
	report->printers = calloc(report->printer_count, sizeof(struct tdat_printer *));
	report->calls = calloc(tdat_cursor_threads(cursor), sizeof(struct tdat_calls *));
	if (!report->inputs || !report->slots || !report->printers || !report->calls)
		return tdat_error_nomem();

	tdat_cursor_keep_final_losses(cursor);
	tdat_cursor_expect_symbols(cursor);
	for (unsigned int i = 0; !err && i < report->input_count; i++)
		if (!(err = init_input(report, i)))
			err = tdat_settings_check_names(&report->settings,
							report->inputs[i].catalog);
	if (!err && report->settings.opts.wakeup_latencies)
		err = tdat_wakeups_init(&report->wakeups, cursor);
	return err ?: set_names(report);
}

static struct tdat_error *write_heading(const struct report *report, unsigned int input)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer heading = { 0 };
	struct tdat_reader *reader = report->inputs[input].reader;
	const struct tdat_file_info *info = tdat_reader_info(reader);
	char number[TDAT_NUMBER_SIZE];
	struct tdat_error *err;

	if (report->input_count > 1)
		tdat_buffer_printf(&heading, "%*s: ", (int)report->name_width,
				   name_of(report, input, number));
	tdat_buffer_printf(&heading, "cpus=%u\n", info->cpu_count);
	if (!(err = tdat_buffer_error(&heading)))
		err = report->write(report->context, heading.data, heading.size);
	return err;
}

static struct tdat_error *write_latency_text(const struct report *report, unsigned int input)
{
	struct tdat_reader *reader = report->inputs[input].reader;
	struct tdat_error *err = NULL;

	for (unsigned int i = 0; !err && i < tdat_reader_info(reader)->instance_count; i++) {
		if (!tdat_reader_instance(reader, i)->has_latency_text)
			continue;
		err = tdat_reader_latency_text(reader, i, report->write, report->context);
		if (!err)
			err = report->write(report->context, "\n", 1);
	}
	return err;
}

static struct tdat_error *check_times(struct report *report, const struct tdat_batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct tdat_event *event = batch->events[i];
		struct tdat_error *err;
		uint64_t previous = 0;

		if (event->flags & TDAT_EVENT_LOSS_ONLY)
			continue;
		if ((err = tdat_input_note_time(&report->inputs[event->origin->input], event,
						&previous)))
			return err;
		if (event->time < previous)
			report->settings.opts.on_backward_time(report->context, event, previous);
	}
	return NULL;
}

/* Tell a batch's slot when the line before it was, and keep the same for the next. */
static void hand_on_time(struct report *report, const struct tdat_batch *batch)
{
	size_t end = batch->count;

	report->slots[batch->slot].last_time = report->last_time;
	while (end && !tdat_has_line(batch->events[end - 1]))
		end--;
	if (end)
		report->last_time = batch->events[end - 1]->time;
}

static struct tdat_error *survey_batch(void *context, const struct tdat_batch *batch,
				       unsigned int thread)
{
	struct report *report = context;

	return tdat_survey(&report->calls[thread], report->inputs, report->input_count, batch,
			   &report->slots[batch->slot].findings);
}

static struct tdat_error *settle_batch(void *context, const struct tdat_batch *batch,
				       unsigned int lane)
{
	struct report *report = context;

	if (!lane)
		hand_on_time(report, batch);
	return tdat_findings_settle(&report->slots[batch->slot].findings, batch, lane);
}

/* For the options that have to see every event in order. */
static struct tdat_error *follow_batch(void *context, const struct tdat_batch *batch)
{
	struct report *report = context;
	struct tdat_error *err;

	if (report->settings.opts.wakeup_latencies &&
	    (err = tdat_wakeups_observe(&report->wakeups, batch,
					&report->slots[batch->slot].woken)))
		return err;
	return report->settings.opts.on_backward_time ? check_times(report, batch) : NULL;
}

/* The end of the run of one input's events that starts at @from. */
static size_t end_of_run(const struct report *report, const struct tdat_batch *batch, size_t from)
{
	unsigned int input = batch->events[from]->origin->input;

	if (report->input_count == 1)
		return batch->count;
	while (from < batch->count && batch->events[from]->origin->input == input)
		from++;
	return from;
}

static struct tdat_error *print_batch(void *context, const struct tdat_batch *batch,
				      unsigned int thread)
{
	struct report *report = context;
	struct tdat_batch_text *slot = &report->slots[batch->slot];
	struct tdat_printer **printers = report->printers + (size_t)thread * report->input_count;
	const struct tdat_woken *woken = (const void *)slot->woken.data;
	size_t woken_left = slot->woken.size / sizeof(*woken);

	slot->text.size = 0;
	tdat_buffer_reserve(&slot->text, batch->count * USUAL_LINE_SIZE);
	for (size_t from = 0, to; from < batch->count; from = to) {
		unsigned int input = batch->events[from]->origin->input;

		if (!printers[input] &&
		    !(printers[input] = tdat_printer_new(&report->inputs[input])))
			return tdat_error_nomem();
		to = woken_left ? woken->place + 1 : end_of_run(report, batch, from);
		tdat_printer_print(printers[input], batch, from, to, slot);
		if (woken_left) {
			tdat_wakeups_put_latency(&slot->text, woken++);
			woken_left--;
		}
	}
	return tdat_buffer_error(&slot->text);
}

static struct tdat_error *write_batch(void *context, const struct tdat_batch *batch)
{
	struct report *report = context;
	const struct tdat_buffer *text = &report->slots[batch->slot].text;
	struct tdat_error *err = NULL;

	for (unsigned int i = 0; !err && i < report->input_count; i++)
		err = tdat_input_error(&report->inputs[i]);
	if (err || !text->size)
		return err;
	return report->write(report->context, text->data, text->size);
}

static struct tdat_error *write_summary(const struct report *report)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer text = { 0 };
	struct tdat_error *err;

	tdat_wakeups_put_summary(&text, &report->wakeups);
	if ((err = tdat_buffer_error(&text)) || !text.size)
		return err;
	return report->write(report->context, text.data, text.size);
}

static struct tdat_error *write_events(struct report *report)
{
	static const struct tdat_handover handover = { survey_batch, settle_batch, TDAT_MAX_LANES };
	const struct tdat_report_opts *opts = &report->settings.opts;
	const struct tdat_batch_ops ops = {
		.size = sizeof(ops),
		.prepare = opts->wakeup_latencies || opts->on_backward_time ? follow_batch : NULL,
		.process = print_batch,
		.finish = write_batch,
	};

	return tdat_cursor_run_with(report->cursor, &handover, &ops, report);
}

struct tdat_error *tdat_report(struct tdat_cursor *cursor, const struct tdat_report_opts *opts,
			       tdat_write_fn *write, void *context)
{
	TDAT_AUTO(report_release)
	struct report report = { .cursor = cursor, .write = write, .context = context };
	struct tdat_error *err = tdat_settings_init(&report.settings, opts);
	bool live = tdat_cursor_is_live(cursor);

	if (err)
		return err;
	err = report_init(&report);
	for (unsigned int i = 0; !err && i < report.input_count; i++)
		if (!(err = write_heading(&report, i)) && !live)
			err = write_latency_text(&report, i);
	if (err)
		return err;
	tdat_cursor_on_news(cursor, take_news, &report);
	err = write_events(&report);
	tdat_cursor_on_news(cursor, NULL, NULL);
	/* Only the end of a recording tells which latency was the worst. */
	for (unsigned int i = 0; !err && live && i < report.input_count; i++)
		err = write_latency_text(&report, i);
	return err ?: write_summary(&report);
}
