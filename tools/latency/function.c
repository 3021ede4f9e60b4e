// SPDX-License-Identifier: MIT
/*
 * The calls of the function graph. The exit has the duration, and under tracing_thresh it is all
 * that the kernel writes. The entry only says more exactly where the call starts.
 */
#include <inttypes.h>

#include "latency/view.h"

enum {
	FUNC,
	DEPTH,
	CALLTIME,
	RETTIME
};

struct entry {
	uint64_t function; /* 0 once it has returned */
	struct interval call;
};

static struct entry *find_entry(struct view *view, const struct sighting *seen)
{
	uint32_t task = key_of_task(seen->pid, seen->cpu);

	return map_get(&view->open, key_of_pair(task, (uint32_t)seen_uint(seen, DEPTH)),
		       sizeof(struct entry));
}

static struct tdat_error *take_entry(struct view *view, const struct sighting *seen)
{
	struct entry *entry = find_entry(view, seen);

	if (!entry)
		return out_of_memory();
	if (entry->function)
		view_add_open(view, &entry->call);
	*entry = (struct entry){ seen_uint(seen, FUNC), interval_until(seen, seen->time) };
	return NULL;
}

static struct tdat_error *name_function(struct view *view, uint64_t address, struct buffer *name)
{
	struct tdat_symbol_info symbol;
	struct tdat_error *err = tdat_reader_find_symbol(view->survey->reader, address, &symbol);

	if (!err && symbol.name.size)
		buffer_add(name, symbol.name.data, symbol.name.size);
	else
		buffer_printf(name, "%#" PRIx64, address);
	return err;
}

static struct tdat_error *take_exit(struct view *view, const struct sighting *seen)
{
	uint64_t called = seen_uint(seen, CALLTIME), returned = seen_uint(seen, RETTIME);
	struct interval call = view_measured(view, seen, excess(returned, called));
	struct entry *entry = find_entry(view, seen);
	uint64_t function = seen_uint(seen, FUNC);
	struct subject *subject = view_assign(view, &call, function);
	struct tdat_error *err;

	if (!entry || !subject)
		return out_of_memory();
	/* Over a loss, the entry may be that of an earlier call. */
	if (entry->function == function && entry->call.start <= seen->time &&
	    !(view->clock_counts_ns && view_lost_since(view, seen->cpu, entry->call.start)))
		call.start = entry->call.start;
	else if (entry->function && entry->function != function)
		view_add_open(view, &entry->call);
	entry->function = 0;
	if (!subject->name.size && (err = name_function(view, function, &subject->name)))
		return err;
	return view_add(view, &call);
}

static void end(struct view *view)
{
	const struct entry *entries = (const void *)view->open.records.data;

	for (size_t i = 0; i < view->open.count; i++) {
		if (entries[i].function)
			view_add_open(view, &entries[i].call);
	}
}

static const struct probe probes[] = {
	{ "ftrace", "funcgraph_entry", { "func", "depth" }, take_entry },
	{ "ftrace", "fgraph_retaddr_entry", { "func", "depth" }, take_entry },
	{ "ftrace", "funcgraph_exit", { "func", "depth", "calltime", "rettime" }, take_exit },
	{ 0 },
};

const struct kind function_kind = {
	.name = "function",
	.title = "Duration of kernel functions",
	.subject_heading = "function",
	.scope = IN_ONE_TASK,
	.measured_by_kernel = true,
	.probes = probes,
	.end = end,
};
