/* SPDX-License-Identifier: MIT */
/* Renderers for the events that trace-cmd and the libtraceevent plugins lay out themselves. */
#ifndef TDAT_TEXT_BUILTIN_BUILTIN_H
#define TDAT_TEXT_BUILTIN_BUILTIN_H

#include "event/call.h"
#include "text/prefix.h"
#include "text/survey.h"

struct tdat_builtin {
	const char *system;
	const char *name;
	/* They go to the renderer's .fields. A type must have them all, but for those with a '?'.
	 */
	const char *fields[TDAT_RENDERER_FIELDS];
	struct tdat_error *(*setup)(struct tdat_renderer *renderer);
	tdat_observe_fn *observe;
	tdat_print_fn *print;
	/* .print runs the type's compiled format. Otherwise its text never ends with a newline. */
	bool needs_program;
	/* A plugin prints the same, whatever the order in which it is given events. */
	bool has_plugin_twin;
};

/* Each list ends with a zeroed entry. */
extern const struct tdat_builtin tdat_sched_builtins[];
extern const struct tdat_builtin tdat_function_builtins[];
extern const struct tdat_builtin tdat_graph_builtins[];
extern const struct tdat_builtin tdat_sample_builtins[];
extern const struct tdat_builtin tdat_misc_builtins[];

/* Have @cursor flag the leaf calls of its input number @index, if the file has a function graph. */
struct tdat_error *tdat_graph_pair_leaves(struct tdat_input *input, struct tdat_cursor *cursor,
					  unsigned int index);

/* For the fields that its entry in tdat_function_builtins names. */
tdat_print_fn tdat_print_blk;

/* What goes between a call's parentheses, for an event that tdat_call_has_arguments(). */
void tdat_put_arguments(const struct tdat_renderer *renderer, const struct tdat_line *line,
			const struct tdat_field *args, uint64_t function);

/* The value of the built-in's field number @index. */
static inline uint64_t tdat_value(const struct tdat_renderer *renderer,
				  const struct tdat_event *event, unsigned int index)
{
	return tdat_field_number(&renderer->fields[index], event);
}

static inline struct tdat_symbol tdat_symbol_at(const struct tdat_renderer *renderer,
						const struct tdat_line *line, uint64_t address)
{
	struct tdat_symbols *symbols =
		tdat_symbols_of(renderer->input->target.symbols, line->event->origin->instance);

	return tdat_symbols_find_cached(symbols, line->symbols, address);
}

/* Depths vary too much to predict, so the common ones all store this many spaces. */
#define TDAT_INDENT_SLACK 64
/* For that, a cached name, and the numbers and marks of a function graph. */
#define TDAT_CALL_ROOM (TDAT_INDENT_SLACK + TDAT_CACHE_LINE + 4 * (size_t)TDAT_NUMBER_SIZE)

static inline char *tdat_emit_indent(char *to, size_t count)
{
	memset(to, ' ', TDAT_INDENT_SLACK);
	if (unlikely(count > TDAT_INDENT_SLACK))
		memset(to, ' ', count);
	return to + count;
}

#endif
