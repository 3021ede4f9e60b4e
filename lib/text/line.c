// SPDX-License-Identifier: MIT
/* A report's lines: in runs where they suit one, and else one at a time. */
#include "text/line.h"

#include <inttypes.h>

#include "text/escape.h"

/* Pages without events may lie between two events, so a loss can be counted only in part. */
static void put_loss(const struct tdat_input *input, const struct tdat_event *event,
		     struct tdat_buffer *out)
{
	const struct tdat_loss *loss = tdat_event_loss(event);
	unsigned int cpu = event->origin->cpu;

	if (loss->count) {
		tdat_put_input_name(input, event, out);
		tdat_buffer_printf(out, "CPU:%u [%" PRIu64 " EVENTS DROPPED]\n", cpu, loss->count);
	}
	if (loss->uncounted || !loss->count) {
		tdat_put_input_name(input, event, out);
		tdat_buffer_printf(out, "CPU:%u [EVENTS DROPPED]\n", cpu);
	}
}

/* Returns whether there was a notice. It takes the name column away from the line after it. */
static bool put_any_loss(const struct tdat_input *input, const struct tdat_event *event,
			 struct tdat_buffer *out)
{
	if (!(event->flags & TDAT_EVENT_AFTER_LOSS) ||
	    !tdat_loss_is_flagged(tdat_event_loss(event)))
		return false;
	put_loss(input, event, out);
	return true;
}

static void put_unknown(struct tdat_printer *printer, const struct tdat_line *line)
{
	char *to = tdat_output_begin(line->out, printer->room);

	if (!to)
		return;
	to = tdat_emit_literal(to, "[UNKNOWN EVENT][UNKNOWN EVENT]");
	if (printer->opts.time_differences)
		to = tdat_emit_time_difference(to, printer, line->event);
	printer->last_time = line->event->time;
	tdat_output_end(line->out,
			tdat_emit_literal(to, " (NULL):               " TDAT_UNKNOWN_TEXT "\n"));
}

static inline void end_line(const struct tdat_renderer *renderer, struct tdat_buffer *out)
{
	/* Reading back a byte that was just stored stalls the processor. */
	if (renderer->leaves_line_open || (!out->failed && out->data[out->size - 1] != '\n'))
		tdat_put_char(out, '\n');
}

static void put_event(struct tdat_printer *printer, const struct tdat_line *line)
{
	const struct tdat_renderer *renderer = printer->input->by_id[line->event->id];
	size_t start = line->out->size;

	if (!renderer->type) {
		put_unknown(printer, line);
		return;
	}
	tdat_put_prefix(printer, renderer, line);
	if (tdat_type_accepts(renderer->type, line->event))
		renderer->print(renderer, line);
	else
		tdat_print_damaged(line->event, line->out);
	if (printer->opts.escape_names)
		tdat_escape_task_names(renderer->type, line->out, start);
	end_line(renderer, line->out);
}

/* Print the first of @run's events, whatever it is like. A leaf takes the second too. */
static size_t put_line(struct tdat_printer *printer, const struct tdat_run_events *run,
		       struct tdat_buffer *out)
{
	const struct tdat_event *event = *run->events;
	bool has_notice = put_any_loss(printer->input, event, out);
	const struct tdat_line line = {
		.event = event,
		.exit = event->flags & TDAT_EVENT_LEAF_ENTRY ? run->events[1] : NULL,
		.number = run->number,
		.depth = *run->depths,
		.symbols = &printer->symbols,
		.out = out,
	};

	if (!tdat_has_line(event))
		return 1;
	if (!has_notice)
		tdat_put_input_name(printer->input, event, out);
	put_event(printer, &line);
	if (!line.exit)
		return 1;
	put_any_loss(printer->input, line.exit, out);
	return 2;
}

/* A run of the types that have no .print_run. */
static size_t put_run(struct tdat_printer *printer, const struct tdat_run_events *run,
		      struct tdat_buffer *out)
{
	const struct tdat_renderer *_Atomic *by_id = printer->input->by_id;
	struct tdat_line line = { .symbols = &printer->symbols, .out = out };
	struct tdat_prefix prefixes[TDAT_RUN_LINES];
	size_t count = 0;

	for (; count < run->count; count++) {
		const struct tdat_event *event = run->events[count];
		const struct tdat_renderer *renderer = by_id[event->id];

		if (!tdat_prefix_plan(&prefixes[count], printer, renderer, event,
				      run->number + count) ||
		    renderer->print_run ||
		    event->flags & (TDAT_EVENT_LEAF_ENTRY | TDAT_EVENT_LEAF_EXIT))
			break;
	}
	for (size_t i = 0; i < count; i++) {
		const struct tdat_renderer *renderer = prefixes[i].renderer;
		char *to = tdat_output_begin(out, printer->room + renderer->label.size);

		if (unlikely(!to))
			break;
		line.event = prefixes[i].event;
		line.number = run->number + i;
		line.depth = run->depths[i];
		tdat_output_end(out, tdat_emit_prefix(to, printer, &prefixes[i]));
		renderer->print(renderer, &line);
		end_line(renderer, out);
	}
	return count;
}

/* Returns how many of @run's events were printed: at least one. */
static size_t put_some(struct tdat_printer *printer, const struct tdat_run_events *run,
		       struct tdat_buffer *out)
{
	const struct tdat_renderer *renderer = printer->input->by_id[run->events[0]->id];

	if (!renderer || printer->opts.escape_names)
		return put_line(printer, run, out);
	return (renderer->print_run ?: put_run)(printer, run, out) ?: put_line(printer, run, out);
}

void tdat_printer_print(struct tdat_printer *printer, const struct tdat_batch *batch, size_t from,
			size_t to, struct tdat_batch_text *slot)
{
	printer->observed = batch->first + batch->count;
	printer->last_time = slot->last_time;
	while (from < to) {
		const struct tdat_run_events run = {
			.events = batch->events + from,
			.count = MIN(to - from, TDAT_RUN_LINES),
			.number = batch->first + from,
			.depths = slot->findings.depths + from,
		};

		from += put_some(printer, &run, &slot->text);
	}
	slot->last_time = printer->last_time;
}
