// SPDX-License-Identifier: MIT
/*
 * The report. Each batch of events is observed in order by one thread, turned into text by any
 * thread, and written in order.
 */
#include "base/opts.h"
#include "text/builtin.h"
#include "text/line.h"

/* A batch's results. Threads fill neighbouring slots at once, and the notes keep those apart. */
struct slot {
	struct tdat_buffer text;
	uint32_t notes[TDAT_BATCH_CAPACITY];
};

struct report {
	struct tdat_report_opts opts;
	struct tdat_cursor *cursor;
	tdat_write_fn *write;
	void *context;

	struct tdat_input *inputs;
	unsigned int input_count;
	struct slot *slots;
	unsigned int slot_count;
	struct tdat_printer **printers; /* by thread, then input; each made by its thread */
	size_t printer_count;
};

static void report_release(struct report *report)
{
	for (size_t i = 0; report->printers && i < report->printer_count; i++)
		free(report->printers[i]);
	for (unsigned int i = 0; report->slots && i < report->slot_count; i++)
		tdat_buffer_release(&report->slots[i].text);
	for (unsigned int i = 0; report->inputs && i < report->input_count; i++)
		tdat_input_release(&report->inputs[i]);
	free(report->printers);
	free(report->slots);
	free(report->inputs);
}

static struct tdat_error *report_init(struct report *report)
{
	struct tdat_cursor *cursor = report->cursor;
	struct tdat_error *err = NULL;

	do
		report->input_count++;
	while (tdat_cursor_reader(cursor, report->input_count));
	report->slot_count = tdat_cursor_slots(cursor);
	report->printer_count = (size_t)tdat_cursor_threads(cursor) * report->input_count;
	report->inputs = calloc(report->input_count, sizeof(*report->inputs));
	report->slots = calloc(report->slot_count, sizeof(*report->slots));
	report->printers = calloc(report->printer_count, sizeof(struct tdat_printer *));
	if (!report->inputs || !report->slots || !report->printers)
		return tdat_error_nomem();

	tdat_cursor_keep_final_losses(cursor);
	for (unsigned int i = 0; !err && i < report->input_count; i++) {
		struct tdat_input *input = &report->inputs[i];

		err = tdat_input_init(input, tdat_cursor_reader(cursor, i), &report->opts);
		if (!err && report->opts.style == TDAT_TEXT_DEFAULT)
			err = tdat_graph_pair_leaves(input, cursor, i);
	}
	return err;
}

static struct tdat_error *write_heading(const struct report *report, struct tdat_reader *reader)
{
	const struct tdat_file_info *info = tdat_reader_info(reader);
	char heading[TDAT_NUMBER_SIZE + TDAT_EMIT_SLACK];
	char *end = tdat_emit_decimal(tdat_emit_literal(heading, "cpus="), info->cpu_count);
	struct tdat_error *err;

	*end++ = '\n';
	err = report->write(report->context, heading, (size_t)(end - heading));
	for (unsigned int i = 0; !err && i < info->instance_count; i++) {
		if (!tdat_reader_instance(reader, i)->has_latency_text)
			continue;
		err = tdat_reader_latency_text(reader, i, report->write, report->context);
		if (!err)
			err = report->write(report->context, "\n", 1);
	}
	return err;
}

/* The report's serial part, which limits its speed on a large machine: keep it small. */
static struct tdat_error *observe_batch(void *context, const struct tdat_batch *batch)
{
	struct report *report = context;
	uint32_t *notes = report->slots[batch->slot].notes;
	struct tdat_error *err;

	for (size_t i = 0; i < batch->count; i++) {
		const struct tdat_event *event = batch->events[i];
		struct tdat_input *input = &report->inputs[event->origin->input];
		const struct tdat_renderer *renderer;

		if (unlikely(event->flags & TDAT_EVENT_LOSS_ONLY))
			continue;
		if (unlikely(!input->by_id[event->id]) &&
		    (err = tdat_input_add_renderer(input, event->id)))
			return err;
		renderer = input->by_id[event->id];
		if (renderer->observe && tdat_type_accepts(renderer->type, event)) {
			struct tdat_line line = { .event = event, .number = batch->first + i };

			if ((err = renderer->observe(renderer, &line)))
				return err;
			notes[i] = line.note;
		}
	}
	return NULL;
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
	struct slot *slot = &report->slots[batch->slot];
	struct tdat_printer **printers = report->printers + (size_t)thread * report->input_count;

	slot->text.size = 0;
	for (size_t from = 0, to; from < batch->count; from = to) {
		unsigned int input = batch->events[from]->origin->input;

		if (!printers[input] &&
		    !(printers[input] = tdat_printer_new(&report->inputs[input])))
			return tdat_error_nomem();
		to = end_of_run(report, batch, from);
		tdat_printer_print(printers[input], batch, from, to, slot->notes, &slot->text);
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

struct tdat_error *tdat_report(struct tdat_cursor *cursor, const struct tdat_report_opts *opts,
			       tdat_write_fn *write, void *context)
{
	static const struct tdat_batch_ops ops = {
		.size = sizeof(ops),
		.prepare = observe_batch,
		.process = print_batch,
		.finish = write_batch,
	};
	TDAT_AUTO(report_release)
	struct report report = { .cursor = cursor, .write = write, .context = context };
	struct tdat_error *err = tdat_opts_copy(&report.opts, opts);

	if (err)
		return err;
	if ((unsigned int)report.opts.style > TDAT_TEXT_FIELDS)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "there is no text style %u",
				      (unsigned int)report.opts.style);
	err = report_init(&report);
	for (unsigned int i = 0; !err && i < report.input_count; i++)
		err = write_heading(&report, report.inputs[i].reader);
	return err ? err : tdat_cursor_run(cursor, &ops, &report);
}
