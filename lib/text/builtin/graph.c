// SPDX-License-Identifier: MIT
/*
 * The function graph tracer's events:
 *
 *	             |  mutex_unlock() {
 *	+ 65.788 us  |    rt_mutex_unlock();
 *	! 328.791 us |  }
 *
 * Newer kernels can add the arguments, the caller and the return value.
 */
#include "text/builtin/builtin.h"

#define DURATION_DIGITS 7
#define DURATION_WIDTH (DURATION_DIGITS + sizeof("!  us ") - 1)
/* Far deeper than a kernel follows calls. It keeps a damaged record from filling memory. */
#define MAX_DEPTH 1024
#define MAX_ERRNO 4095

/* A field that an event's type lacks reads as 0. */
enum {
	FUNC,
	DEPTH,
	/* Of entries. */
	ARGS,
	RETADDR,
	/* Of exits. */
	CALLTIME,
	RETTIME,
	RETVAL
};

static char mark_of(uint64_t duration_ns)
{
	return " +!#$"[(duration_ns > 10000) + (duration_ns > 100000) + (duration_ns > 1000000) +
		       (duration_ns > 1000000000)];
}

static char *emit_duration(char *to, const struct tdat_renderer *renderer,
			   const struct tdat_event *exit)
{
	uint64_t duration_ns =
		tdat_value(renderer, exit, RETTIME) - tdat_value(renderer, exit, CALLTIME);
	const char *start = to;

	*to++ = mark_of(duration_ns);
	*to++ = ' ';
	to = tdat_emit_small(to, (int64_t)(duration_ns / 1000));
	if (to - (start + 2) < DURATION_DIGITS) {
		*to++ = '.';
		to = tdat_emit_triple(to, duration_ns % 1000);
	}
	return tdat_emit_pad(tdat_emit_literal(to, " us "), start, DURATION_WIDTH);
}

static size_t indent_of(const struct tdat_renderer *renderer, const struct tdat_event *event)
{
	int32_t depth = (int32_t)tdat_value(renderer, event, DEPTH);

	return 2 + 2 * (size_t)MIN(MAX(depth, 0), MAX_DEPTH);
}

static void put_depth(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	tdat_put_literal(line->out, " (");
	tdat_put_signed(line->out, (int64_t)tdat_value(renderer, line->event, DEPTH));
	tdat_put_char(line->out, ')');
}

static void put_tail(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	uint64_t address = tdat_value(renderer, line->event, FUNC);
	struct tdat_symbol symbol = tdat_symbol_at(renderer, line, address);

	if (!symbol.name)
		return;
	tdat_put_literal(line->out, " /* ");
	tdat_put(line->out, symbol.name, symbol.length);
	tdat_put_literal(line->out, " */");
}

static void put_caller(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	uint64_t address = tdat_value(renderer, line->event, RETADDR);
	struct tdat_symbol symbol;

	if (!renderer->fields[RETADDR].size)
		return;
	symbol = tdat_symbol_at(renderer, line, address);
	tdat_put_literal(line->out, " /* <-");
	if (symbol.name)
		tdat_put(line->out, symbol.name, symbol.length);
	else
		tdat_put_0x(line->out, address);
	tdat_put_literal(line->out, " */");
}

static bool shows_retval(const struct tdat_renderer *renderer)
{
	return renderer->fields[RETVAL].size && !(renderer->switches & TDAT_HIDE_RETVAL);
}

/* As in the kernel, an error code is decimal, also one in an int whose register has zeros above. */
static char *emit_retval(char *to, const struct tdat_renderer *renderer,
			 const struct tdat_event *exit)
{
	uint64_t word = tdat_value(renderer, exit, RETVAL);
	int64_t value = word >> 32 ? (int64_t)word : (int32_t)word;
	bool is_error = value < 0 && value >= -MAX_ERRNO;

	to = tdat_emit_literal(to, " (ret=");
	if (renderer->switches & TDAT_DECIMAL_RETVAL)
		to = tdat_emit_signed(to, is_error ? value : (int64_t)word);
	else if (is_error && !(renderer->switches & TDAT_HEX_RETVAL))
		to = tdat_emit_signed(to, value);
	else
		to = tdat_emit_0x(to, word);
	return tdat_emit_literal(to, ")");
}

static void put_retval(const struct tdat_renderer *renderer, const struct tdat_event *exit,
		       struct tdat_buffer *out)
{
	char *to = shows_retval(renderer) ? tdat_output_begin(out, TDAT_CALL_ROOM) : NULL;

	if (to)
		tdat_output_end(out, emit_retval(to, renderer, exit));
}

/* All that follows the function's name. */
static void put_details(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	const struct tdat_event *event = line->event, *exit = line->exit;

	tdat_put_char(line->out, '(');
	if (tdat_call_has_arguments(&renderer->fields[ARGS], event))
		tdat_put_arguments(renderer, line, &renderer->fields[ARGS],
				   tdat_value(renderer, event, FUNC));
	tdat_put_char(line->out, ')');
	if (exit) {
		tdat_put_char(line->out, ';');
	} else {
		put_caller(renderer, line);
		tdat_put_literal(line->out, " {");
	}
	if (renderer->switches & TDAT_SHOW_DEPTH)
		put_depth(renderer, line);
	if (!exit)
		return;
	put_caller(renderer, line);
	put_retval(renderer->input->by_id[exit->id], exit, line->out);
}

static void print_entry(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	uint64_t address = tdat_value(renderer, line->event, FUNC);
	struct tdat_symbol symbol = tdat_symbol_at(renderer, line, address);
	size_t indent = indent_of(renderer, line->event);
	char *to = tdat_output_begin(line->out, TDAT_CALL_ROOM + indent + symbol.length);

	if (!to)
		return;
	if (line->exit)
		to = emit_duration(to, renderer->input->by_id[line->exit->id], line->exit);
	else
		to = tdat_emit_fill(to, ' ', DURATION_WIDTH);
	to = tdat_emit_indent(tdat_emit_literal(to, "|"), indent);
	tdat_output_end(line->out, symbol.name ? tdat_emit_slack(to, symbol.name, symbol.length)
					       : tdat_emit_hex(to, address));
	put_details(renderer, line);
}

static void print_exit(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	size_t indent = indent_of(renderer, line->event);
	char *to = tdat_output_begin(line->out, TDAT_CALL_ROOM + indent);

	if (!to)
		return;
	to = tdat_emit_literal(emit_duration(to, renderer, line->event), "|");
	tdat_output_end(line->out, tdat_emit_literal(tdat_emit_indent(to, indent), "}"));
	if (renderer->switches & TDAT_SHOW_TAIL)
		put_tail(renderer, line);
	if (renderer->switches & TDAT_SHOW_DEPTH)
		put_depth(renderer, line);
	put_retval(renderer, line->event, line->out);
}

/* Entries, leaves and exits mix at random, so a run tells them apart by tables and masks. */
static const struct shape {
	char ending[8];
	size_t ending_length;
	uint64_t has_name, has_duration; /* all ones, or 0 */
} shapes[] = {
	{ "() {", 4, UINT64_MAX, 0 },
	{ "();", 3, UINT64_MAX, UINT64_MAX },
	{ "}", 1, 0, UINT64_MAX },
};

/* One line of a run. */
struct call {
	struct tdat_prefix prefix;
	const struct shape *shape;
	const struct tdat_event *last; /* a leaf's exit, or else the line's own event */
	const struct tdat_cached_name *name;
	uint32_t indent;
	uint32_t duration_ns;
};

static tdat_print_run_fn print_calls;

/* Returns how many events the line at @place has, or 0 if it does not suit a run. */
static inline size_t plan_call(struct call *call, struct tdat_printer *printer,
			       const struct tdat_run_events *run, size_t place)
{
	const struct tdat_event *event = run->events[place];
	size_t is_leaf = !!(event->flags & TDAT_EVENT_LEAF_ENTRY), is_exit;
	const struct tdat_event *last = run->events[place + is_leaf];
	const struct tdat_renderer *_Atomic *by_id = printer->input->by_id;
	const struct tdat_renderer *renderer = by_id[event->id], *of_last = by_id[last->id];
	uint64_t duration_ns;

	if (!tdat_prefix_plan(&call->prefix, printer, renderer, event, run->number + place))
		return 0;
	is_exit = renderer->print == print_exit;
	if (unlikely(renderer->print_run != print_calls || event->flags & TDAT_EVENT_LEAF_EXIT ||
		     last->flags & TDAT_EVENT_AFTER_LOSS ||
		     tdat_call_has_arguments(&renderer->fields[ARGS], event)))
		return 0;
	call->shape = &shapes[is_leaf + 2 * is_exit];
	call->last = last;
	call->name = tdat_run_name(printer, tdat_value(renderer, event, FUNC), !place);
	call->indent = (uint32_t)indent_of(renderer, event);
	duration_ns = tdat_value(of_last, last, RETTIME) - tdat_value(of_last, last, CALLTIME);
	call->duration_ns = (uint32_t)duration_ns;
	return call->name && duration_ns < 1000 * TDAT_TRIPLES ? 1 + is_leaf : 0;
}

static inline uint64_t digits_of(const struct tdat_triple *triple)
{
	return tdat_load32(triple, false) & 0xffffff;
}

/* emit_duration() and the bar, below a millisecond. No store's place depends on the digits. */
static inline char *emit_short_duration(char *to, uint32_t duration_ns, uint64_t is_shown)
{
	const uint64_t spaces = 0x2020202020202020;
	const struct tdat_triple *micro = &tdat_triples[duration_ns / 1000];
	const unsigned int shift = 8u * micro->zeros;
	/* "123.456 " and "us      ", moved up by the zeros that lead. */
	uint64_t head = digits_of(micro) | (uint64_t)'.' << 24 |
			digits_of(&tdat_triples[duration_ns % 1000]) << 32 | (uint64_t)' ' << 56;
	uint64_t tail = tdat_load64("us      ", false);

	head = head >> shift | tail << 1 << (63 - shift);
	to[0] = mark_of(duration_ns);
	to[1] = ' ';
	tdat_store64(to + 2, ((head ^ spaces) & is_shown) ^ spaces, false);
	tdat_store64(to + 10, ((tail >> shift ^ spaces) & is_shown) ^ spaces, false);
	return tdat_emit_literal(to + DURATION_WIDTH, "|");
}

static inline char *emit_call(char *to, struct tdat_printer *printer, const struct call *call)
{
	const struct shape *shape = call->shape;
	const struct tdat_renderer *of_last = printer->input->by_id[call->last->id];
	const size_t indent = call->indent, ending_length = shape->ending_length;
	const size_t name_length = (size_t)(call->name->length & shape->has_name);

	to = tdat_emit_prefix(to, printer, &call->prefix);
	to = emit_short_duration(to, call->duration_ns, shape->has_duration);
	to = tdat_emit_cached_name(tdat_emit_indent(to, indent), call->name, name_length);
	memcpy(to, shape->ending, sizeof(shape->ending));
	to += ending_length;
	if (shows_retval(of_last))
		to = emit_retval(to, of_last, call->last);
	return tdat_emit_literal(to, "\n");
}

static size_t print_calls(struct tdat_printer *printer, const struct tdat_run_events *run,
			  struct tdat_buffer *out)
{
	struct call calls[TDAT_RUN_LINES], *end = calls;
	size_t count = 0, room = 0, taken;
	char *to;

	while (count < run->count && (taken = plan_call(end, printer, run, count))) {
		room += printer->room + end->prefix.renderer->label.size + TDAT_CALL_ROOM +
			end->indent;
		count += taken;
		end++;
	}
	if (!(to = tdat_output_begin(out, room)))
		return count;
	for (const struct call *call = calls; call < end; call++)
		to = emit_call(to, printer, call);
	tdat_output_end(out, to);
	return count;
}

static struct tdat_error *set_up_runs(struct tdat_renderer *renderer)
{
	if (!(renderer->switches & (TDAT_SHOW_DEPTH | TDAT_SHOW_TAIL)) &&
	    !renderer->fields[RETADDR].size)
		renderer->print_run = print_calls;
	return NULL;
}

static bool is_pair(void *context, const struct tdat_event *entry, const struct tdat_event *exit)
{
	const struct tdat_input *input = context;
	const struct tdat_renderer *in = input->by_id[entry->id];
	const struct tdat_renderer *out = input->by_id[exit->id];

	return tdat_type_accepts(in->type, entry) && tdat_type_accepts(out->type, exit) &&
	       tdat_value(in, entry, FUNC) == tdat_value(out, exit, FUNC) &&
	       tdat_field_number(&in->pid, entry) == tdat_field_number(&out->pid, exit);
}

/* *@found is NULL unless the file has the type, in a form that suits its built-in. */
static struct tdat_error *find_renderer(struct tdat_input *input, const char *name,
					const struct tdat_renderer **found)
{
	const struct tdat_type *type;
	struct tdat_error *err = tdat_catalog_find_name(input->catalog, "ftrace", name, &type);

	*found = NULL;
	if (err || !type || (err = tdat_input_add_renderer(input, type->id)))
		return err;
	if (input->by_id[type->id]->builtin)
		*found = input->by_id[type->id];
	return NULL;
}

struct tdat_error *tdat_graph_pair_leaves(struct tdat_input *input, struct tdat_cursor *cursor,
					  unsigned int index)
{
	struct tdat_leaf_rule rule = { .is_pair = is_pair, .context = input };
	const struct tdat_renderer *entry, *with_caller, *exit;
	struct tdat_error *err;

	if ((err = find_renderer(input, "funcgraph_entry", &entry)) ||
	    (err = find_renderer(input, "fgraph_retaddr_entry", &with_caller)) ||
	    (err = find_renderer(input, "funcgraph_exit", &exit)))
		return err;
	/* An entry takes in its leaf's exit, whatever the style of the other exits. */
	entry = entry && entry->print == print_entry ? entry : NULL;
	with_caller = with_caller && with_caller->print == print_entry ? with_caller : NULL;
	if (!exit || (!entry && !with_caller))
		return NULL;
	rule.entry_id = (entry ?: with_caller)->type->id;
	rule.more_entry_ids = with_caller && with_caller->type->id == rule.entry_id + 1;
	rule.exit_id = exit->type->id;
	tdat_cursor_pair_leaves(cursor, index, &rule);
	return NULL;
}

const struct tdat_builtin tdat_graph_builtins[] = {
	{
		.system = "ftrace",
		.name = "funcgraph_entry",
		.fields = { "func", "depth", "?args" },
		.setup = set_up_runs,
		.print = print_entry,
	},
	{
		.system = "ftrace",
		.name = "fgraph_retaddr_entry",
		.fields = { "func", "depth", "?args", "retaddr" },
		.setup = set_up_runs,
		.print = print_entry,
	},
	{
		.system = "ftrace",
		.name = "funcgraph_exit",
		.fields = { "func", "depth", "?args", "?retaddr", "calltime", "rettime",
			    "?retval" },
		.setup = set_up_runs,
		.print = print_exit,
	},
	{ 0 },
};
