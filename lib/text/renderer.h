/* SPDX-License-Identifier: MIT */
/*
 * A renderer prints the events of one type. It is made when the first of them appears, and never
 * changes afterwards, so that all threads share it.
 */
#ifndef TDAT_TEXT_RENDERER_H
#define TDAT_TEXT_RENDERER_H

#include <tracedat/text.h>

#include "event/type.h"
#include "text/output.h"
#include "text/program/program.h"

#define TDAT_RENDERER_FIELDS 7
/* The text of an event whose id the file does not describe. */
#define TDAT_UNKNOWN_TEXT "[UNKNOWN EVENT]"

struct tdat_batch;
struct tdat_builtin;
struct tdat_findings;
struct tdat_input;
struct tdat_printer;
struct tdat_renderer;
struct tdat_run_events;

/* One event on its way to text. */
struct tdat_line {
	const struct tdat_event *event;
	const struct tdat_event *exit;	   /* of the leaf call that .event enters, or NULL */
	uint64_t number;		   /* how many events came before */
	uint32_t depth;			   /* of a call that the function tracer has seen */
	struct tdat_symbol_cache *symbols; /* the current thread's */
	struct tdat_buffer *out;
};

/*
 * Both are given only records that tdat_type_accepts(). An observer starts with the event at
 * *@place, and may move on through more of its type.
 */
typedef struct tdat_error *tdat_observe_fn(const struct tdat_renderer *renderer,
					   const struct tdat_batch *batch, size_t *place,
					   struct tdat_findings *findings);
typedef void tdat_print_fn(const struct tdat_renderer *renderer, const struct tdat_line *line);
/* Append the whole lines of as many events as suit a run, and return that number. See prefix.h. */
typedef size_t tdat_print_run_fn(struct tdat_printer *printer, const struct tdat_run_events *run,
				 struct tdat_buffer *out);

struct tdat_renderer {
	/* Optional; on any thread. Notes what the event means for later ones. */
	tdat_observe_fn *observe;
	/* On any thread. Appends what follows the event's name. */
	tdat_print_fn *print;
	tdat_print_run_fn *print_run; /* optional, and only faster */
	const struct tdat_type *type; /* NULL if the file does not describe the id */
	struct tdat_input *input;
	/* From this size on, the type accepts any record. UINT32_MAX if there is no such size. */
	uint32_t safe_size;
	bool leaves_line_open; /* .print never ends with a newline */
	enum tdat_text_style style;
	unsigned int switches;	  /* of enum tdat_switch */
	struct tdat_buffer label; /* " name: " and its padding, with slack */

	/* The pids of the tasks that an event names, if any. It is observed only if one is new. */
	struct tdat_field named[2];
	struct tdat_field pid, flags, preempt_count, migrate_disable, lock_depth;

	struct tdat_program *program;
	const struct tdat_builtin *builtin; /* that suits the type, even if .style keeps it out */
	struct tep_event *handler;	    /* a plugin's, if that prints the type */
	struct tdat_field fields[TDAT_RENDERER_FIELDS]; /* those that a built-in names */
	void *tables;					/* a built-in's own; freed with free() */
};

/* Whether @event has a type, and one that accepts it. */
static inline bool tdat_renderer_accepts(const struct tdat_renderer *renderer,
					 const struct tdat_event *event)
{
	return likely(event->size >= renderer->safe_size) ||
	       (renderer->type && tdat_type_accepts(renderer->type, event));
}

struct tdat_error *tdat_renderer_new(struct tdat_input *input, uint16_t id,
				     struct tdat_renderer **renderer);
void tdat_renderer_free(struct tdat_renderer *renderer);
TDAT_DEFINE_FREEP(tdat_renderer_free, struct tdat_renderer)

/* The .print that follows the type's compiled format. */
tdat_print_fn tdat_print_program;

/* Values read from a record that contradicts its format would be guesses, so show its bytes. */
void tdat_print_damaged(const struct tdat_event *event, struct tdat_buffer *out);

#endif
