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
	const struct route *_Atomic routes[UNREADABLE + 1]; /* by id */
};

struct slot {
	struct tdat_cut cut;
	size_t route_count;
	const struct route *sole_route; /* of all events, if .routes is not filled in */
	/* A survey leaves NULL where the batches that have had their turn do not tell. */
	const struct route *routes[TDAT_BATCH_CAPACITY];
	const char *comms[TDAT_BATCH_CAPACITY];
	bool lacks_comms;
	/* The events that may bring news, and so are seen in order. */
	size_t turn_count;
	uint16_t turns[TDAT_BATCH_CAPACITY];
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
	struct tdat_recent_comms recent;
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
				    const struct tdat_table *table, size_t id)
{
	struct tdat_error *err;
	struct route *route;

	if (!tdat_array_reserve(&pass->routes, pass->routes.count + 1) ||
	    !(route = calloc(1, sizeof(*route))))
		return tdat_error_nomem();
	route->type = table->type;
	route->number = pass->routes.count;
	pass->routes.items[pass->routes.count++] = route;
	route->tells_names = table->type && pass->opts.naming == TDAT_NAMES_AS_SELECTED &&
			     tdat_task_names_learns_from(input->comms.names, table->type->id);
	if ((err = pass->opts.meet(pass->opts.context, table, &route->reading)))
		return err;
	for (size_t i = 0; route->reading && i < route->reading->columns.count; i++)
		route->needs_comm |= route->reading->columns.items[i]->source == TDAT_FROM_COMM;
	input->routes[id] = route;
	return NULL;
}

/* For an event that is among the first of its id, or that its type does not accept. */
static struct tdat_error *find_route(struct tdat_event_pass *pass, struct input *input,
				     const struct tdat_event *event, const struct route **found)
{
	const struct tdat_tables *tables = input->comms.tables;
	const struct tdat_table *table = tdat_tables_of_id(tables, event->id);
	size_t id = event->id;
	struct tdat_error *err;

	if (table->type && (err = tdat_catalog_parse(tables->reader->catalog, table->type)))
		return err;
	if (!table->type || !tdat_type_accepts(table->type, event)) {
		pass->unreadable_count++;
		table = tdat_tables_unreadable(tables);
		id = UNREADABLE;
	}
	if (!input->routes[id] && (err = add_route(pass, input, table, id)))
		return err;
	*found = input->routes[id];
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

/* Returns whether the event needs a turn. */
static inline bool survey_event(const struct input *input, struct worker *worker, struct slot *slot,
				const struct tdat_event *event, size_t index)
{
	const struct route *route = input->routes[event->id];

	slot->comms[index] = NULL;
	if (unlikely(!route || !tdat_type_accepts(route->type, event))) {
		slot->routes[index] = NULL;
		slot->lacks_comms = true;
		return true;
	}
	slot->routes[index] = route;
	if (route->needs_comm &&
	    !(slot->comms[index] = tdat_comms_known(&input->comms, &worker->recent,
						    tdat_event_pid_in(event, input->big_endian)))) {
		slot->lacks_comms = true;
		if (input->comms.cursor)
			return true;
	}
	return route->tells_names && tdat_task_names_is_news(input->comms.names, event);
}

/* Routes and names are only ever added, and no later batch has had its turn yet. */
static struct tdat_error *survey(void *context, const struct tdat_batch *batch, unsigned int thread)
{
	struct tdat_event_pass *pass = context;
	struct worker *worker = &pass->workers[thread];
	struct slot *slot = &pass->slots[batch->slot];

	slot->cut.batch = batch;
	slot->turn_count = 0;
	slot->lacks_comms = false;
	if ((slot->sole_route = find_sole_route(pass, batch)))
		return NULL;
	for (size_t i = 0; i < batch->count; i++) {
		const struct tdat_event *event = batch->events[i];

		/* Blocks are filled on other threads, and together they outgrow the cache. */
		__builtin_prefetch(batch->events[MIN(i + PREFETCH_LEAD, batch->count - 1)]->data);
		if (unlikely(survey_event(&pass->inputs[event->origin->input], worker, slot, event,
					  i)))
			slot->turns[slot->turn_count++] = (uint16_t)i;
	}
	return NULL;
}

static struct tdat_error *settle_event(struct tdat_event_pass *pass, struct slot *slot,
				       size_t index)
{
	const struct tdat_event *event = slot->cut.batch->events[index];
	const uint64_t number = slot->cut.batch->first + index;
	struct input *input = &pass->inputs[event->origin->input];
	const struct route **route = &slot->routes[index];
	struct tdat_error *err;

	if (!*route && (err = find_route(pass, input, event, route)))
		return err;
	if ((*route)->tells_names)
		return tdat_task_names_learn_for(input->comms.names, event, number + 1);
	return (*route)->needs_comm ? tdat_comms_seek(&input->comms, event, number) : NULL;
}

static struct tdat_error *prepare(void *context, const struct tdat_batch *batch)
{
	struct tdat_event_pass *pass = context;
	struct slot *slot = &pass->slots[batch->slot];
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < slot->turn_count; i++)
		err = settle_event(pass, slot, slot->turns[i]);
	slot->route_count = pass->routes.count;
	return err;
}

static struct tdat_error *settle(void *context, const struct tdat_batch *batch, unsigned int lane)
{
	return prepare(context, batch);
}

static void complete_comms(const struct tdat_event_pass *pass, struct slot *slot)
{
	const struct tdat_batch *batch = slot->cut.batch;

	for (size_t i = 0; i < batch->count; i++) {
		const struct tdat_event *event = batch->events[i];

		if (!slot->comms[i] && slot->routes[i]->needs_comm)
			slot->comms[i] = tdat_task_names_find_for(
				pass->inputs[event->origin->input].comms.names,
				tdat_event_pid(event), batch->first + i);
	}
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
	if (slot->lacks_comms)
		complete_comms(pass, slot);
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
 * cache throughout. A second cursor belongs to the calling thread, though.
 */
static struct tdat_error *start_run(struct tdat_event_pass *pass)
{
	const bool hands_over = pass->opts.naming != TDAT_NAMES_BEYOND_SELECTION;
	const struct tdat_handover handover = { survey, hands_over ? settle : NULL, 1 };
	const struct tdat_batch_ops ops = { sizeof(ops), hands_over ? NULL : prepare, process,
					    finish };

	return tdat_batch_run_new(pass->opts.cursor, &handover, &ops, pass, &pass->run);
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
