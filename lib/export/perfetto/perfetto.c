// SPDX-License-Identifier: MIT
/*
 * A Perfetto trace is a run of packets. Ours has one about the kernel; then for each batch the
 * symbols that are new in it, its samples and counter values, and its events in bundles of one CPU
 * each; then the names of tasks.
 */
#include "export/perfetto/perfetto.h"

#include "read/cursor/cursor.h"
#include "table/events/arguments.h"

enum {
	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2,
	BUNDLE_LOST_EVENTS = 3
};

#define BUNDLE_BYTES (64 * KIB)

struct perfetto {
	struct perfetto_plan *plan;
	struct symbol_cache *symbols; /* by thread */
	struct preempt_bits preempt;
};

/* The rows of a batch that go in bundles, in a list for each CPU. They are counted from 1. */
struct cpu_lists {
	uint16_t first[PERFETTO_LAST_CPU + 1];
	uint16_t next[TDAT_BATCH_CAPACITY + 1]; /* 0 at the end */
};

static struct tdat_error *begin(struct export_pass *pass)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer out = { 0 };
	struct perfetto *perfetto = pass->private_data;
	struct tdat_error *err;

	if (!(perfetto->symbols = tdat_calloc_apart(pass->threads, sizeof(*perfetto->symbols))))
		return tdat_error_nomem();
	if ((err = tdat_perfetto_plan_new(pass, &perfetto->plan)) ||
	    (err = tdat_perfetto_add_system_info(&out, pass->reader, &perfetto->preempt)))
		return err;
	return tdat_destination_write(pass->destination, &out);
}

static void release(struct export_pass *pass)
{
	struct perfetto *perfetto = pass->private_data;

	tdat_perfetto_plan_free(perfetto->plan);
	free(perfetto->symbols);
}

static struct perfetto_plan *plan_of(const struct export_pass *pass)
{
	return ((struct perfetto *)pass->private_data)->plan;
}

static struct tdat_error *add_type(struct export_pass *pass, struct row_type *type)
{
	struct perfetto_type *own = calloc(1, sizeof(*own));

	if (!(type->private_data = own))
		return tdat_error_nomem();
	tdat_perfetto_plan_add_type(plan_of(pass), type);
	return tdat_perfetto_generic_describe(&own->generic, type);
}

static void release_type(struct row_type *type)
{
	struct perfetto_type *own = type->private_data;

	tdat_perfetto_generic_release(&own->generic, type);
	free(own);
}

static void survey(struct export_pass *pass, const struct rows *rows)
{
	tdat_perfetto_plan_survey(plan_of(pass), rows);
}

static struct tdat_error *settle(struct export_pass *pass, const struct rows *rows,
				 unsigned int index)
{
	return tdat_perfetto_plan_settle(plan_of(pass), rows, index);
}

static struct tdat_error *add_payload(struct export_pass *pass, const struct row *row,
				      unsigned int message, unsigned int thread,
				      struct tdat_buffer *out)
{
	struct perfetto *perfetto = pass->private_data;
	const struct perfetto_type *type = row->type->private_data;
	struct tdat_error *err = NULL;
	struct tdat_span text;

	if (message == EVENT_PRINT) {
		if (type->marker)
			tdat_perfetto_marker_add(out, tdat_field_string(type->marker, row->event));
		else if (!(err = tdat_pass_text(pass, row, thread, &text)))
			tdat_perfetto_marker_add_printk(out, text);
		return err;
	}
	if (message != EVENT_GENERIC &&
	    tdat_perfetto_native_add(out, &type->native, message, row->event, &perfetto->preempt))
		return NULL;
	return tdat_perfetto_generic_add(out, &type->generic, pass, row,
					 &perfetto->symbols[thread]);
}

static struct tdat_error *add_event(struct export_pass *pass, const struct row *row,
				    unsigned int message, unsigned int thread,
				    struct tdat_buffer *out)
{
	size_t event = tdat_proto_open(out, BUNDLE_EVENT);
	struct tdat_error *err;

	tdat_proto_add_integer(out, EVENT_TIMESTAMP, row->event->time);
	tdat_proto_add_integer(out, EVENT_PID, (uint32_t)tdat_event_pid(row->event));
	err = add_payload(pass, row, message, thread, out);
	tdat_proto_close(out, event);
	return err;
}

/* Bundle the first rows of a CPU's list, up to a loss, and take them off it. */
static struct tdat_error *add_bundle(struct export_pass *pass, const struct rows *rows,
				     struct cpu_lists *lists, unsigned int cpu, unsigned int thread)
{
	struct tdat_buffer *out = rows->out;
	size_t packet = perfetto_open_packet(out),
	       bundle = tdat_proto_open(out, PACKET_FTRACE_EVENTS);
	uint16_t at = lists->first[cpu];
	struct tdat_error *err;

	tdat_proto_add_integer(out, BUNDLE_CPU, cpu);
	if (tdat_event_lost(rows->items[at - 1].event))
		tdat_proto_add_integer(out, BUNDLE_LOST_EVENTS, true);
	do {
		const struct row *row = &rows->items[at - 1];
		unsigned int message = tdat_perfetto_plan_message(plan_of(pass), rows, at - 1);

		err = add_event(pass, row, message, thread, out);
		/* Perfetto's own message for a call has no place for them. */
		if (!err && tdat_has_arguments(row->type->table, row->event) &&
		    message != EVENT_GENERIC)
			err = add_event(pass, row, EVENT_GENERIC, thread, out);
		at = lists->next[at];
	} while (!err && at && out->size - bundle < BUNDLE_BYTES &&
		 !tdat_event_lost(rows->items[at - 1].event));
	lists->first[cpu] = at;
	tdat_proto_close(out, bundle);
	tdat_proto_close(out, packet);
	return err;
}

static struct tdat_error *process(struct export_pass *pass, const struct rows *rows,
				  unsigned int thread)
{
	struct tdat_error *err = NULL;
	struct cpu_lists lists = { 0 };

	for (uint16_t at = (uint16_t)rows->count; at; at--) {
		const struct row *row = &rows->items[at - 1];

		if (perfetto_is_sample(row))
			continue;
		lists.next[at] = lists.first[perfetto_cpu(row->event)];
		lists.first[perfetto_cpu(row->event)] = at;
	}
	/* The CPUs come in the order of their first rows. */
	for (size_t i = 0; !err && i < rows->count; i++) {
		const unsigned int cpu = perfetto_cpu(rows->items[i].event);

		while (!err && lists.first[cpu] && !perfetto_is_sample(&rows->items[i]))
			err = add_bundle(pass, rows, &lists, cpu, thread);
	}
	return err;
}

static struct tdat_error *end(struct export_pass *pass)
{
	if (!tdat_cursor_counts_ns(pass->cursor, 0))
		tdat_destination_warn(
			pass->destination,
			"Perfetto takes this clock's ticks for nanoseconds, as their rate is not given");
	return tdat_perfetto_plan_end(plan_of(pass));
}

static const struct row_writer writer = {
	.private_size = sizeof(struct perfetto),
	.begin = begin,
	.add_type = add_type,
	.survey = survey,
	.settle = settle,
	.process = process,
	.end = end,
	.release_type = release_type,
	.release = release,
};

struct tdat_error *tdat_write_perfetto(struct destination *destination, struct tdat_cursor *cursor,
				       const char *const *names)
{
	return tdat_pass_run(&writer, destination, cursor);
}
