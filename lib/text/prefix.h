/* SPDX-License-Identifier: MIT */
/*
 * What precedes an event's own text: file or instance, task, CPU, flags, time and name.
 *
 *	  irqs:           <idle>-0     [001]    40.280189: softirq_raise:        vec=7
 *	trace-cm-230     1d..2.    11.634872: sched_switch:         trace-cmd:230 [120] S ==> ...
 *
 * Tasks and seconds repeat, so each thread keeps their finished text and copies it whole.
 *
 * Most lines are printed in runs, with two passes. The first only looks things up, so its cache
 * misses overlap. It stops at an event that needs more than that. The second only writes.
 */
#ifndef TDAT_TEXT_PREFIX_H
#define TDAT_TEXT_PREFIX_H

#include "text/input.h"
#include "text/name-cache.h"
#include "text/triples.h"

#define TDAT_RUN_LINES 64
#define TDAT_TASK_SLOTS 2048

/* The task column of the @count events from number @first on. */
struct tdat_task_slot {
	uint64_t first;
	uint64_t count;
	int32_t pid;
	uint32_t length;
	char text[32];
};

static inline bool tdat_task_slot_has(const struct tdat_task_slot *slot, int32_t pid,
				      uint64_t number)
{
	return slot->pid == pid && number - slot->first < slot->count;
}

/* What one thread remembers of the lines that it has printed for one input. */
struct tdat_printer {
	const struct tdat_input *input;
	struct tdat_report_opts opts; /* a copy, to be near at hand */
	bool is_plain;		      /* no option adds to the columns or changes them */
	size_t room;		      /* for a prefix, but for its label */
	uint64_t observed;	      /* task names are settled for the events before this one */
	uint64_t last_time;	      /* of the line before, whichever printer made it */

	/* The time column up to the point, for @second_span nanoseconds from @second_start on. */
	uint64_t second_start, second_span;
	size_t second_length;
	char second_text[TDAT_EMIT_SLACK + TDAT_NUMBER_SIZE];

	struct tdat_cached_name *name_slots; /* of .names */
	struct tdat_task_slot tasks[TDAT_TASK_SLOTS];
	struct tdat_symbol_cache symbols;
	struct tdat_name_cache names;
	bool shows_seconds[]; /* for each instance */
};

/* NULL without memory. free() ends it. */
struct tdat_printer *tdat_printer_new(const struct tdat_input *input);

/* Append the column of the file or instance, if there is one. */
void tdat_put_input_name(const struct tdat_input *input, const struct tdat_event *event,
			 struct tdat_buffer *out);

/* Append the rest of any line's prefix, and keep its task and second for the lines to come. */
void tdat_put_prefix(struct tdat_printer *printer, const struct tdat_renderer *renderer,
		     const struct tdat_line *line);

/* The events that a run may take: @count from .events on. */
struct tdat_run_events {
	const struct tdat_event *const *events;
	size_t count;
	uint64_t number;	/* of the first */
	const uint32_t *depths; /* of the function tracer's calls, from the first on */
};

/* What the first pass of a run finds out for the second. */
struct tdat_prefix {
	const struct tdat_event *event;
	const struct tdat_renderer *renderer;
	const struct tdat_task_slot *task;
	uint32_t nanoseconds; /* since the printer's second */
	uint32_t cpu;
};

/* Plan the prefix of @event, after @number others. False if its line does not suit a run. */
static inline __attribute__((always_inline)) bool
tdat_prefix_plan(struct tdat_prefix *prefix, const struct tdat_printer *printer,
		 const struct tdat_renderer *renderer, const struct tdat_event *event,
		 uint64_t number)
{
	uint64_t nanoseconds = event->time - printer->second_start;
	const struct tdat_task_slot *task;
	int32_t pid;

	if (unlikely(event->flags & (TDAT_EVENT_AFTER_LOSS | TDAT_EVENT_LOSS_ONLY) ||
		     !tdat_renderer_accepts(renderer, event)))
		return false;
	pid = (int32_t)tdat_field_number(&renderer->pid, event);
	task = &printer->tasks[(uint32_t)pid % TDAT_TASK_SLOTS];
	*prefix = (struct tdat_prefix){ event, renderer, task, (uint32_t)nanoseconds,
					event->origin->cpu };
	return tdat_task_slot_has(task, pid, number) && nanoseconds < printer->second_span;
}

static inline __attribute__((always_inline)) char *
tdat_emit_fraction(char *to, const struct tdat_printer *printer, uint32_t nanoseconds)
{
	uint32_t milli = nanoseconds / 1000000, micro = nanoseconds / 1000;

	to = tdat_emit_triple(tdat_emit_triple(to, milli), micro - milli * 1000);
	if (unlikely(printer->opts.nanoseconds))
		to = tdat_emit_triple(to, nanoseconds - micro * 1000);
	return to;
}

char *tdat_emit_any_prefix(char *to, struct tdat_printer *printer,
			   const struct tdat_prefix *prefix);

/* Needs the printer's .room, and that of the renderer's label. */
static inline __attribute__((always_inline)) char *
tdat_emit_prefix(char *to, struct tdat_printer *printer, const struct tdat_prefix *prefix)
{
	const struct tdat_task_slot *task = prefix->task;
	const struct tdat_span label = tdat_buffer_span(&prefix->renderer->label);
	const size_t task_length = task->length, second_length = printer->second_length;

	if (unlikely(!printer->is_plain || prefix->cpu >= TDAT_TRIPLES ||
		     label.size > TDAT_EMIT_SLACK))
		return tdat_emit_any_prefix(to, printer, prefix);
	memcpy(to, task->text, sizeof(task->text));
	to = tdat_emit_triple(tdat_emit_literal(to + task_length, "["), prefix->cpu);
	/* 64 bits of nanoseconds are 11 digits of seconds. */
	to = tdat_emit_unit(tdat_emit_literal(to, "]"), printer->second_text, second_length);
	to = tdat_emit_literal(tdat_emit_fraction(to, printer, prefix->nanoseconds), ":");
	memcpy(to, label.data, TDAT_EMIT_SLACK);
	return to + label.size;
}

/*
 * The name of the function at @address, for the first pass. NULL if it is not at hand. Only a
 * run's first line may have it looked up, since that takes the place of another name.
 */
static inline const struct tdat_cached_name *tdat_run_name(struct tdat_printer *printer,
							   uint64_t address, bool is_first)
{
	struct tdat_cached_name *slot = tdat_name_slot(printer->name_slots, address);
	struct tdat_symbols *symbols;

	if (likely(slot->address == address && slot->length))
		return slot;
	symbols = printer->input->target.symbols;
	if (!is_first || tdat_symbols_vary(symbols) ||
	    !tdat_name_fill(slot, address,
			    tdat_symbols_find_cached(symbols, &printer->symbols, address)))
		return NULL;
	return slot;
}

/* The time since the line before, in the unit of the time's last digit. */
char *tdat_emit_time_difference(char *to, const struct tdat_printer *printer,
				const struct tdat_event *event);

#endif
