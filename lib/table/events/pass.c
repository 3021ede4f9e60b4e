// SPDX-License-Identifier: MIT
#include "table/events/pass.h"

#include <inttypes.h>

#include "table/events/comms.h"
#include "table/events/fill.h"

/* After every id of an event. */
#define UNREADABLE (UINT16_MAX + 1)
/* How many events ahead their bytes are fetched. */
#define PREFETCH_LEAD 8
/* A piece is filled a column at a time, so its events must fit the nearest cache. */
#define PIECE_ROWS 256

/* What to do with the events of one table. */
struct route {
	const struct tdat_type *type;
	const struct tdat_reading *reading; /* NULL if the table is left out */
	size_t number;			    /* among all routes */
	bool needs_comm;
	bool tells_names;
};

struct input {
	struct tdat_comms comms;
	bool big_endian;
	struct route *routes[UNREADABLE + 1]; /* by id */
};

struct slot {
	struct tdat_cut cut;
	size_t route_count;
	const struct route *sole_route; /* of all events, if .routes is not filled in */
	const struct route *routes[TDAT_BATCH_CAPACITY];
	const char *comms[TDAT_BATCH_CAPACITY];
} TDAT_APART;

struct worker {
	TDAT_ARRAY(uint16_t) piece_of_route; /* counted from 1; all 0 between batches */
	const struct route *route_of_piece[TDAT_BATCH_CAPACITY];
	/* The events that are read, sorted by piece, and where each piece's end. */
	const struct tdat_event *events[TDAT_BATCH_CAPACITY];
	uint16_t positions[TDAT_BATCH_CAPACITY];
	uint16_t ends[TDAT_BATCH_CAPACITY];
	struct tdat_draft draft;
	struct tdat_label_printer printer;
} TDAT_APART;

struct tdat_event_pass {
	struct tdat_event_pass_opts opts;
	struct tdat_batch_run *run;
	struct input *inputs;
	unsigned int input_count;
	TDAT_ARRAY(struct route *) routes;
	struct slot *slots;
	struct worker *workers;
	struct tdat_formatter **formatters; /* by thread, then input */
	uint64_t unreadable_count;
};

static struct tdat_error *add_route(struct tdat_event_pass *pass, struct input *input,
				    const struct tdat_table *table, struct route **added)
{
	struct tdat_error *err;
	struct route *route;

	if (!tdat_array_reserve(&pass->routes, pass->routes.count + 1) ||
	    !(route = calloc(1, sizeof(*route))))
		return tdat_error_nomem();
	route->type = table->type;
	route->number = pass->routes.count;
	*added = pass->routes.items[pass->routes.count++] = route;
	route->tells_names = table->type && pass->opts.naming == TDAT_NAMES_AS_SELECTED &&
			     tdat_task_names_learns_from(input->comms.names, table->type->id);
	err = pass->opts.meet(pass->opts.context, table, &route->reading);
	if (err || !route->reading)
		return err;
	tdat_array_for_each(column, &route->reading->columns)
		route->needs_comm |= (*column)->source == TDAT_FROM_COMM;
	return NULL;
}

/* For an event that is the first of its id, or that its type does not accept. */
static struct tdat_error *find_route(struct tdat_event_pass *pass, struct input *input,
				     const struct tdat_event *event, struct route **found)
{
	const struct tdat_tables *tables = input->comms.tables;
	const struct tdat_table *table = tdat_tables_of_id(tables, event->id);
	struct route **route = &input->routes[event->id];
	struct tdat_error *err;

	if (table->type && (err = tdat_catalog_parse(tables->reader->catalog, table->type)))
		return err;
	if (!table->type || !tdat_type_accepts(table->type, event)) {
		pass->unreadable_count++;
		table = tdat_tables_unreadable(tables);
		route = &input->routes[UNREADABLE];
	}
	if (!*route && (err = add_route(pass, input, table, route)))
		return err;
	*found = *route;
	return NULL;
}

/* A scan of one table mostly has such batches, which need neither routing nor sorting. */
static const struct route *find_sole_route(const struct tdat_event_pass *pass,
					   const struct tdat_batch *batch)
{
	const struct tdat_event *first = batch->events[0];
	const struct route *route = pass->inputs->routes[first->id];

	if (pass->input_count > 1 || !route || !route->reading || route->needs_comm ||
	    route->tells_names || route->type->dynamic_fields.count ||
	    !tdat_type_accepts(route->type, first))
		return NULL;
	for (size_t i = 1; i < batch->count; i++)
		if (batch->events[i]->id != first->id || batch->events[i]->size != first->size)
			return NULL;
	return route;
}

static struct tdat_error *route_events(struct tdat_event_pass *pass, struct slot *slot,
				       const struct tdat_batch *batch)
{
	struct tdat_error *err;

	for (size_t i = 0; i < batch->count; i++) {
		const struct tdat_event *event = batch->events[i];
		struct input *input = &pass->inputs[event->origin->input];
		struct route *route = input->routes[event->id];

		/* Blocks are filled on other threads, and together they outgrow the cache. */
		__builtin_prefetch(batch->events[MIN(i + PREFETCH_LEAD, batch->count - 1)]->data);
		if (unlikely(!route || !tdat_type_accepts(route->type, event)) &&
		    (err = find_route(pass, input, event, &route)))
			return err;
		slot->routes[i] = route;
		if (route->needs_comm &&
		    (err = tdat_comms_find(&input->comms, event,
					   tdat_event_pid_in(event, input->big_endian),
					   &slot->comms[i])))
			return err;
		if (route->tells_names && (err = tdat_task_names_learn(input->comms.names, event)))
			return err;
	}
	slot->route_count = pass->routes.count;
	return NULL;
}

static struct tdat_error *prepare(void *context, const struct tdat_batch *batch)
{
	struct tdat_event_pass *pass = context;
	struct slot *slot = &pass->slots[batch->slot];

	slot->cut.batch = batch;
	slot->sole_route = find_sole_route(pass, batch);
	return slot->sole_route ? NULL : route_events(pass, slot, batch);
}

static struct tdat_error *settle(void *context, const struct tdat_batch *batch, unsigned int lane)
{
	return prepare(context, batch);
}

/* Returns the number of pieces. */
static size_t divide_events(struct worker *worker, struct slot *slot)
{
	const struct tdat_batch *batch = slot->cut.batch;
	const size_t rows = batch->count, pieces = (rows + PIECE_ROWS - 1) / PIECE_ROWS;

	for (size_t piece = 0; piece < pieces; piece++) {
		uint16_t *piece_of_row = slot->cut.piece_of_row + piece * PIECE_ROWS;
		uint16_t *positions = worker->positions + piece * PIECE_ROWS;

		worker->route_of_piece[piece] = slot->sole_route;
		worker->ends[piece] = (uint16_t)MIN((piece + 1) * PIECE_ROWS, rows);
		for (int i = 0; i < PIECE_ROWS; i++)
			piece_of_row[i] = (uint16_t)piece;
		for (int i = 0; i < PIECE_ROWS; i++)
			positions[i] = (uint16_t)(piece * PIECE_ROWS + (uint16_t)i);
	}
	memcpy(worker->events, batch->events, rows * sizeof(*worker->events));
	slot->cut.row_count = rows;
	return pieces;
}

/* A counting sort. Returns the number of pieces. */
static size_t sort_events(struct worker *worker, struct slot *slot)
{
	const struct tdat_batch *batch = slot->cut.batch;
	uint16_t *piece_of_route = worker->piece_of_route.items, *ends = worker->ends;
	uint16_t *piece_of_row = slot->cut.piece_of_row;
	uint16_t pieces = 0, rows = 0;

	for (size_t i = 0; i < batch->count; i++) {
		const struct route *route = slot->routes[i];
		uint16_t *piece = &piece_of_route[route->number];

		if (!route->reading)
			continue;
		if (unlikely(!*piece || ends[*piece - 1] == PIECE_ROWS)) {
			worker->route_of_piece[pieces] = route;
			ends[pieces] = 0;
			*piece = ++pieces;
		}
		piece_of_row[rows++] = *piece - 1;
		ends[*piece - 1]++;
	}
	slot->cut.row_count = rows;
	for (uint16_t piece = 0, start = 0; piece < pieces; piece++) {
		uint16_t count = ends[piece];

		ends[piece] = start;
		start += count;
		piece_of_route[worker->route_of_piece[piece]->number] = 0;
	}
	for (size_t i = 0; i < batch->count; i++) {
		uint16_t place;

		if (!slot->routes[i]->reading)
			continue;
		place = ends[*piece_of_row++]++;
		worker->events[place] = batch->events[i];
		worker->positions[place] = (uint16_t)i;
	}
	return pieces;
}

static struct tdat_error *process(void *context, const struct tdat_batch *batch,
				  unsigned int thread)
{
	struct tdat_event_pass *pass = context;
	struct worker *worker = &pass->workers[thread];
	struct slot *slot = &pass->slots[batch->slot];
	struct tdat_cut *cut = &slot->cut;
	struct tdat_error *err;
	size_t count;

	while (worker->piece_of_route.count < slot->route_count)
		if (!tdat_array_push(&worker->piece_of_route))
			return tdat_error_nomem();
	count = slot->sole_route ? divide_events(worker, slot) : sort_events(worker, slot);
	for (size_t i = 0, start = 0; i < count; start = worker->ends[i++]) {
		const struct tdat_fill fill = {
			.reading = worker->route_of_piece[i]->reading,
			.batch = batch,
			.comms = slot->comms,
			.count = worker->ends[i] - start,
			.positions = worker->positions + start,
			.events = worker->events + start,
			.draft = &worker->draft,
			.printer = &worker->printer,
			.formatter = &pass->formatters[thread * pass->input_count +
						       worker->events[start]->origin->input],
		};

		if ((err = tdat_fill_piece(&fill, &cut->pieces[i])))
			return err;
		cut->piece_count++;
	}
	return pass->opts.process ? pass->opts.process(pass->opts.context, cut, thread) : NULL;
}

static void empty_cut(struct tdat_cut *cut)
{
	while (cut->piece_count)
		free(cut->pieces[--cut->piece_count]);
}

static struct tdat_error *finish(void *context, const struct tdat_batch *batch)
{
	struct tdat_event_pass *pass = context;
	struct tdat_cut *cut = &pass->slots[batch->slot].cut;
	struct tdat_error *err = pass->opts.finish(pass->opts.context, cut);

	empty_cut(cut);
	return err;
}

void tdat_event_pass_free(struct tdat_event_pass *pass)
{
	unsigned int threads;

	if (!pass)
		return;
	tdat_batch_run_free(pass->run);
	threads = tdat_cursor_threads(pass->opts.cursor);
	for (unsigned int i = 0; pass->slots && i < tdat_cursor_slots(pass->opts.cursor); i++)
		empty_cut(&pass->slots[i].cut);
	for (unsigned int i = 0; pass->workers && i < threads; i++) {
		free(pass->workers[i].piece_of_route.items);
		tdat_buffer_release(&pass->workers[i].draft.bytes);
		tdat_label_printer_release(&pass->workers[i].printer);
	}
	for (unsigned int i = 0; pass->formatters && i < threads * pass->input_count; i++)
		tdat_formatter_free(pass->formatters[i]);
	for (unsigned int i = 0; pass->inputs && i < pass->input_count; i++)
		tdat_comms_release(&pass->inputs[i].comms);
	tdat_array_for_each(route, &pass->routes)
		free(*route);
	free(pass->routes.items);
	free(pass->inputs);
	free(pass->slots);
	free(pass->workers);
	free(pass->formatters);
	free(pass);
}

TDAT_DEFINE_FREEP(tdat_event_pass_free, struct tdat_event_pass)

/*
 * With a handover, one thread takes a batch from the merge to its pieces, and has the events in its
 * cache throughout. A second cursor and a live reader belong to the calling thread, though.
 */
static struct tdat_error *start_run(struct tdat_event_pass *pass)
{
	static const struct tdat_handover handover = { .settle = settle, .lanes = 1 };
	const struct tdat_event_pass_opts *opts = &pass->opts;
	const bool hands_over = opts->meets_anywhere &&
				opts->naming != TDAT_NAMES_BEYOND_SELECTION &&
				!tdat_cursor_is_live(opts->cursor);
	const struct tdat_batch_ops ops = { sizeof(ops), hands_over ? NULL : prepare, process,
					    finish };

	return tdat_batch_run_new(opts->cursor, hands_over ? &handover : NULL, &ops, pass,
				  &pass->run);
}

struct tdat_error *tdat_event_pass_new(const struct tdat_event_pass_opts *opts,
				       struct tdat_event_pass **out)
{
	TDAT_AUTO(tdat_event_pass_freep) struct tdat_event_pass *pass = calloc(1, sizeof(*pass));
	const size_t threads = tdat_cursor_threads(opts->cursor);
	struct tdat_error *err;

	if (!pass)
		return tdat_error_nomem();
	pass->opts = *opts;
	do
		pass->input_count++;
	while (tdat_cursor_reader(opts->cursor, pass->input_count));
	pass->inputs = calloc(pass->input_count, sizeof(*pass->inputs));
	pass->slots = tdat_calloc_apart(tdat_cursor_slots(opts->cursor), sizeof(*pass->slots));
	pass->workers = tdat_calloc_apart(threads, sizeof(*pass->workers));
	pass->formatters = calloc(threads * pass->input_count, sizeof(*pass->formatters));
	if (!pass->inputs || !pass->slots || !pass->workers || !pass->formatters)
		return tdat_error_nomem();
	for (unsigned int i = 0; i < pass->input_count; i++) {
		struct input *input = &pass->inputs[i];

		input->big_endian = tdat_reader_info(opts->tables[i]->reader)->big_endian;
		input->comms.tables = opts->tables[i];
		input->comms.cursor =
			opts->naming == TDAT_NAMES_BEYOND_SELECTION ? opts->cursor : NULL;
		if ((err = tdat_comms_start(&input->comms)))
			return err;
	}
	if (!(err = start_run(pass)))
		*out = TDAT_TAKE(pass);
	return err;
}

struct tdat_error *tdat_event_pass_step(struct tdat_event_pass *pass, bool *ended)
{
	return tdat_batch_run_step(pass->run, ended);
}

struct tdat_error *tdat_unreadable_warning(uint64_t count)
{
	if (!count)
		return NULL;
	return tdat_error_new(TDAT_ERR_DAMAGED,
			      "%" PRIu64 " events have no format, or are too short for theirs",
			      count);
}

struct tdat_error *tdat_event_pass_warning(const struct tdat_event_pass *pass)
{
	return tdat_unreadable_warning(pass->unreadable_count);
}
