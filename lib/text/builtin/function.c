// SPDX-License-Identifier: MIT
/* The function tracer's events, and kernel stacks. */
#include <inttypes.h>

#include "event/blk-format.h"
#include "text/builtin/builtin.h"

#define INDENT_STEP 3

enum {
	IP,
	PARENT_IP,
	ARGS,
	REPEAT_COUNT,
	REPEAT_AGE_HIGH,
	REPEAT_AGE_LOW
};
enum {
	CALLER
};

static struct tdat_error *set_up_callers(struct tdat_renderer *renderer)
{
	struct tdat_input *input = renderer->input;

	if (!(renderer->switches & TDAT_SHOW_INDENT)) {
		renderer->observe = NULL;
		return NULL;
	}
	return input->callers ? NULL : tdat_callers_new(input->target.symbols, &input->callers);
}

static struct tdat_error *observe_calls(const struct tdat_renderer *renderer,
					const struct tdat_batch *batch, size_t *place,
					struct tdat_findings *findings)
{
	const struct tdat_call_type kind = { renderer->input->callers, renderer->type,
					     renderer->fields[IP], renderer->fields[PARENT_IP] };

	if (!*findings->calls && !(*findings->calls = tdat_calls_new()))
		return tdat_error_nomem();
	return tdat_calls_add(*findings->calls, kind, batch, place);
}

static inline char *emit_name(char *to, const struct tdat_renderer *renderer,
			      struct tdat_symbol symbol, uint64_t address)
{
	to = tdat_emit_slack(to, symbol.name, symbol.length);
	if (likely(!(renderer->switches & TDAT_SHOW_OFFSET)))
		return to;
	to = tdat_emit_0x(tdat_emit_literal(to, "+"), (uint32_t)(address - symbol.address));
	return tdat_emit_literal(to, " ");
}

/* @indent spaces, and the function that field number @index points into. */
static void put_function(const struct tdat_renderer *renderer, const struct tdat_line *line,
			 unsigned int index, size_t indent)
{
	uint64_t address = tdat_value(renderer, line->event, index);
	struct tdat_symbol symbol = tdat_symbol_at(renderer, line, address);
	char *to = tdat_output_begin(line->out, indent + symbol.length + TDAT_NUMBER_SIZE);

	if (!to)
		return;
	to = tdat_emit_fill(to, ' ', indent);
	to = symbol.name ? emit_name(to, renderer, symbol, address) : tdat_emit_0x(to, address);
	tdat_output_end(line->out, to);
}

static size_t indent_of(const struct tdat_renderer *renderer, uint32_t depth)
{
	return renderer->observe ? (size_t)depth * INDENT_STEP : 0;
}

static void put_parent(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	tdat_put_literal(line->out, " <-- ");
	put_function(renderer, line, PARENT_IP, 0);
}

static void put_arguments(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	tdat_put_char(line->out, '(');
	tdat_put_arguments(renderer, line, &renderer->fields[ARGS],
			   tdat_value(renderer, line->event, IP));
	tdat_put_char(line->out, ')');
}

static void print_call(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	put_function(renderer, line, IP, indent_of(renderer, line->depth));
	if (tdat_call_has_arguments(&renderer->fields[ARGS], line->event))
		put_arguments(renderer, line);
	if (renderer->switches & TDAT_SHOW_PARENT)
		put_parent(renderer, line);
}

/* Calls that are only a name. */
static size_t print_calls(struct tdat_printer *printer, const struct tdat_run_events *offered,
			  struct tdat_buffer *out)
{
	const struct tdat_run_events run = *offered;
	const uint16_t id = run.events[0]->id;
	const struct tdat_renderer *renderer = printer->input->by_id[id];
	struct call {
		struct tdat_prefix prefix;
		const struct tdat_cached_name *name;
		size_t indent;
	} calls[TDAT_RUN_LINES], *call;
	size_t count, room = 0;
	char *to;

	for (count = 0, call = calls; count < run.count; count++, call++) {
		const struct tdat_event *event = run.events[count];

		if (event->id != id ||
		    !tdat_prefix_plan(&call->prefix, printer, renderer, event,
				      run.number + count) ||
		    tdat_call_has_arguments(&renderer->fields[ARGS], event) ||
		    !(call->name = tdat_run_name(printer, tdat_value(renderer, event, IP), !count)))
			break;
		room += call->indent = indent_of(renderer, run.depths[count]);
	}
	room += count * (printer->room + renderer->label.size + TDAT_CALL_ROOM);
	if (!(to = tdat_output_begin(out, room)))
		return count;
	for (call = calls; call < calls + count; call++) {
		size_t indent = call->indent, length = (size_t)call->name->length;

		to = tdat_emit_indent(tdat_emit_prefix(to, printer, &call->prefix), indent);
		to = tdat_emit_literal(tdat_emit_cached_name(to, call->name, length), "\n");
	}
	tdat_output_end(out, to);
	return count;
}

static struct tdat_error *set_up_calls(struct tdat_renderer *renderer)
{
	if (!(renderer->switches & (TDAT_SHOW_OFFSET | TDAT_SHOW_PARENT)))
		renderer->print_run = print_calls;
	return set_up_callers(renderer);
}

static void print_repeats(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	const struct tdat_event *event = line->event;
	uint64_t age = tdat_value(renderer, event, REPEAT_AGE_HIGH) << 32 |
		       tdat_value(renderer, event, REPEAT_AGE_LOW);
	uint64_t last_us = (event->time - age + 500) / 1000;

	print_call(renderer, line);
	tdat_buffer_printf(line->out, " (count: %" PRIu64 "  last_ts: %5" PRIu64 ".%06" PRIu64 ")",
			   tdat_value(renderer, event, REPEAT_COUNT), last_us / 1000000,
			   last_us % 1000000);
}

static void print_frame(const struct tdat_renderer *renderer, const struct tdat_line *line,
			uint64_t address)
{
	struct tdat_symbol symbol = tdat_symbol_at(renderer, line, address);
	char *to = tdat_output_begin(line->out, sizeof("\n=>  ()") + symbol.length +
							2 * (size_t)TDAT_NUMBER_SIZE);

	if (!to)
		return;
	to = tdat_emit_literal(to, "\n=> ");
	if (symbol.name) {
		to = emit_name(to, renderer, symbol, address);
		to = tdat_emit_hex(tdat_emit_literal(to, " ("), address);
		*to++ = ')';
	} else {
		to = tdat_emit_hex(to, address);
	}
	tdat_output_end(line->out, to);
}

/* The stack runs to the end of the record, whatever its field declares, or to an entry of -1. */
static void print_stack(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	const struct tdat_target *target = &renderer->input->target;
	const struct tdat_event *event = line->event;
	size_t step = target->long_size;

	tdat_put_literal(line->out, "<stack trace >");
	for (size_t at = renderer->fields[CALLER].offset; at + step <= event->size; at += step) {
		uint64_t address = tdat_load(event->data + at, step, target->big_endian);

		if ((uint32_t)address == UINT32_MAX)
			break;
		print_frame(renderer, line, address);
	}
}

const struct tdat_builtin tdat_function_builtins[] = {
	{
		.system = "ftrace",
		.name = "function",
		.fields = { "ip", "parent_ip", "?args" },
		.setup = set_up_calls,
		.observe = observe_calls,
		.print = print_call,
	},
	{
		.system = "ftrace",
		.name = "func_repeats",
		.fields = { "ip", "parent_ip", "?args", "count", "top_delta_ts",
			    "bottom_delta_ts" },
		.setup = set_up_callers,
		.observe = observe_calls,
		.print = print_repeats,
	},
	{
		.system = "ftrace",
		.name = "kernel_stack",
		.fields = { "caller" },
		.print = print_stack,
		.has_plugin_twin = true,
	},
	{
		.system = "ftrace",
		.name = TDAT_BLK_NAME,
		.fields = { "sector", "bytes", "action", "device", "error", "pdu_len", "data" },
		.print = tdat_print_blk,
	},
	{ 0 },
};
