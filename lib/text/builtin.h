/* SPDX-License-Identifier: MIT */
/* Renderers for the events that trace-cmd and the libtraceevent plugins lay out themselves. */
#ifndef TDAT_TEXT_BUILTIN_H
#define TDAT_TEXT_BUILTIN_H

#include "read/cursor.h"
#include "text/input.h"

struct tdat_builtin {
	const char *system;
	const char *name;
	/* They go to the renderer's .fields. A type must have them all, but for those with a '?'.
	 */
	const char *fields[TDAT_RENDERER_FIELDS];
	struct tdat_error *(*setup)(struct tdat_renderer *renderer);
	tdat_observe_fn *observe;
	tdat_print_fn *print;
	/* .print runs the type's compiled format. */
	bool needs_program;
	/* A plugin prints the same, whatever the order in which it is given events. */
	bool has_plugin_twin;
};

/* Each list ends with a zeroed entry. */
extern const struct tdat_builtin tdat_sched_builtins[];
extern const struct tdat_builtin tdat_function_builtins[];
extern const struct tdat_builtin tdat_graph_builtins[];
extern const struct tdat_builtin tdat_misc_builtins[];

/* Have @cursor flag the leaf calls of its input number @index, if the file has a function graph. */
struct tdat_error *tdat_graph_pair_leaves(struct tdat_input *input, struct tdat_cursor *cursor,
					  unsigned int index);

/* The value of the built-in's field number @index. */
static inline uint64_t tdat_value(const struct tdat_renderer *renderer,
				  const struct tdat_event *event, unsigned int index)
{
	return tdat_field_number(&renderer->fields[index], event);
}

static inline struct tdat_symbol tdat_symbol_at(const struct tdat_renderer *renderer,
						const struct tdat_line *line, uint64_t address)
{
	return tdat_symbols_find_cached(renderer->input->target.symbols, line->symbols, address);
}

#endif
