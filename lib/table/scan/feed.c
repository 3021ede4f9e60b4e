// SPDX-License-Identifier: MIT
#include "table/scan/feed.h"

#include "table/events/needs.h"
#include "table/scan/row-pieces.h"

#define GROUP_ROWS 65536
/* Reading pauses while the groups that are being converted have this many times .group_bytes. */
#define QUEUED_GROUPS 2

struct open_table {
	struct tdat_reading *reading; /* NULL if the table is not read */
	struct tdat_pieces pieces;
	bool has_had_group;
	struct open_table *next_full;
	bool is_full;
};

struct conversion {
	struct tdat_task task;
	struct queued_group *queued;
	struct tdat_error *err;
};

struct queued_group {
	struct tdat_group group;
	struct tdat_feed *feed;
	struct queued_group *next;
	size_t count;
	atomic_size_t unconverted;
	struct conversion conversions[];
};

enum stage {
	NOT_STARTED,
	READING_EVENTS,
	DERIVING,
	READ,
};

struct tdat_feed {
	struct tdat_feed_opts opts;
	tdat_make_reading_fn *make_reading;
	enum stage stage;
	struct tdat_event_pass *pass;
	struct tdat_derivation_plan plan;
	struct tdat_derivation *derivation;

	size_t open_bytes;
	struct open_table *full; /* a stack of those that have enough for a group */
	struct queued_group *oldest, *newest;
	size_t queued_bytes;
	struct queued_group *given;

	struct open_table open[]; /* by the index of the table */
};

static void *result_of(const struct queued_group *queued, size_t index)
{
	return (char *)queued->group.results + index * queued->feed->opts.converter->result_size;
}

static void free_group(struct queued_group *queued)
{
	if (!queued)
		return;
	for (size_t i = 0; i < queued->count; i++) {
		tdat_pool_cancel(tdat_cursor_pool(queued->feed->opts.cursor),
				 &queued->conversions[i].task);
		tdat_error_free(queued->conversions[i].err);
		queued->feed->opts.converter->release(result_of(queued, i));
	}
	tdat_pieces_release(&queued->group.pieces);
	free(queued->group.results);
	free(queued);
}

static struct queued_group *dequeue(struct tdat_feed *feed)
{
	struct queued_group *queued = feed->oldest;

	feed->oldest = queued->next;
	feed->queued_bytes -= queued->group.pieces.bytes;
	return queued;
}

void tdat_feed_free(struct tdat_feed *feed)
{
	if (!feed)
		return;
	free_group(feed->given);
	while (feed->oldest)
		free_group(dequeue(feed));
	tdat_event_pass_free(feed->pass);
	if (feed->derivation)
		tdat_derivation_free(feed->derivation);
	tdat_cursor_close(feed->plan.cursor);
	for (size_t i = 0; i < TDAT_DERIVED_TABLES; i++)
		tdat_rows_free(feed->plan.rows[i]);
	for (size_t i = 0; i < feed->opts.tables->count; i++) {
		tdat_pieces_release(&feed->open[i].pieces);
		tdat_reading_free(feed->open[i].reading);
	}
	free(feed);
}

struct tdat_error *tdat_feed_new(const struct tdat_feed_opts *opts, struct tdat_feed **feed)
{
	*feed = calloc(1, sizeof(**feed) + opts->tables->count * sizeof(struct open_table));
	if (!*feed)
		return tdat_error_nomem();
	(*feed)->opts = *opts;
	return NULL;
}

static struct tdat_error *check_not_started(const struct tdat_feed *feed)
{
	if (feed->stage != NOT_STARTED)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the scan has begun");
	return NULL;
}

struct tdat_error *tdat_feed_add(struct tdat_feed *feed, struct tdat_reading *reading)
{
	const struct tdat_table *table = reading->table;
	struct tdat_error *err = check_not_started(feed);

	if (!err && table->set != feed->opts.tables)
		err = tdat_error_new(TDAT_ERR_ARGUMENT, "the table %s is of another set",
				     table->info.name);
	if (!err && feed->open[tdat_table_index(table)].reading)
		err = tdat_error_new(TDAT_ERR_ARGUMENT, "the scan has the table %s already",
				     table->info.name);
	if (err)
		tdat_reading_free(reading);
	else
		feed->open[tdat_table_index(table)].reading = reading;
	return err;
}

struct tdat_error *tdat_feed_add_all_events(struct tdat_feed *feed, tdat_make_reading_fn *make)
{
	struct tdat_error *err = check_not_started(feed);

	if (!err)
		feed->make_reading = make;
	return err;
}

static void take_piece(void *context, struct tdat_piece *piece)
{
	struct tdat_feed *feed = context;
	struct open_table *open = &feed->open[tdat_table_index(piece->reading->table)];
	size_t rows = open->has_had_group || !feed->opts.first_rows
			      ? GROUP_ROWS
			      : MIN(feed->opts.first_rows, GROUP_ROWS);

	tdat_pieces_append(&open->pieces, piece);
	feed->open_bytes += piece->size;
	if (open->is_full ||
	    (open->pieces.rows < rows && open->pieces.bytes < feed->opts.converter->group_bytes))
		return;
	open->is_full = true;
	open->next_full = feed->full;
	feed->full = open;
}

static struct tdat_error *take_cut(void *feed, struct tdat_cut *cut)
{
	for (size_t i = 0; i < cut->piece_count; i++)
		take_piece(feed, TDAT_TAKE(cut->pieces[i]));
	return NULL;
}

static struct tdat_error *meet_table(void *context, const struct tdat_table *table,
				     const struct tdat_reading **reading)
{
	struct tdat_feed *feed = context;
	struct open_table *open = &feed->open[tdat_table_index(table)];
	struct tdat_error *err = NULL;

	if (!open->reading && feed->make_reading)
		err = feed->make_reading(feed->opts.context, table, &open->reading);
	*reading = open->reading;
	return err;
}

static bool reads_table(const struct tdat_feed *feed, const struct tdat_table *table)
{
	return feed->open[tdat_table_index(table)].reading;
}

static bool reads_any(const struct tdat_feed *feed, size_t first, size_t end)
{
	while (first < end && !feed->open[first].reading)
		first++;
	return first < end;
}

static bool reads_type(void *context, uint16_t id)
{
	const struct tdat_feed *feed = context;

	return reads_table(feed, tdat_tables_of_id(feed->opts.tables, id));
}

static bool reads_names(const struct tdat_feed *feed)
{
	for (size_t i = 0; i < feed->opts.tables->count; i++) {
		if (!feed->open[i].reading)
			continue;
		tdat_array_for_each(column, &feed->open[i].reading->columns)
			if ((*column)->source == TDAT_FROM_COMM)
				return true;
	}
	return feed->make_reading;
}

/*
 * Tell the cursor what the pass needs: the types that have a reading, and of those the fields of
 * its columns. An event of any type may turn out unreadable.
 */
static struct tdat_error *push_down(struct tdat_feed *feed)
{
	const struct tdat_tables *tables = feed->opts.tables;
	struct tdat_error *err;

	if (feed->make_reading || reads_table(feed, tdat_tables_unreadable(tables)))
		return NULL;
	err = tdat_cursor_keep_types(feed->opts.cursor, reads_type, feed);
	/* Names are then learned from fields that may be no column. */
	if (feed->opts.names_as_selected && reads_names(feed))
		return err;
	for (size_t i = TDAT_DERIVED_TABLES; !err && i < tables->count; i++)
		if (feed->open[i].reading)
			err = tdat_cursor_keep_words(feed->opts.cursor, tables->items[i].type->id,
						     tdat_reading_words(feed->open[i].reading));
	return err;
}

static struct tdat_error *start_events(struct tdat_feed *feed)
{
	struct tdat_event_pass_opts opts = {
		.cursor = feed->opts.cursor,
		.tables = &feed->opts.tables,
		.context = feed,
		.meet = meet_table,
		.finish = take_cut,
	};
	struct tdat_error *err = push_down(feed);

	if (!reads_names(feed))
		opts.naming = TDAT_NAMES_UNREAD;
	else if (!feed->opts.names_as_selected && tdat_cursor_selects(opts.cursor))
		opts.naming = TDAT_NAMES_BEYOND_SELECTION;
	return err ?: tdat_event_pass_new(&opts, &feed->pass);
}

static struct tdat_error *start_deriving(struct tdat_feed *feed)
{
	struct tdat_derivation_plan *plan = &feed->plan;
	struct tdat_error *err =
		tdat_cursor_settled_selector(feed->opts.cursor, &plan->selector)
			?: tdat_cursor_open_unselected(feed->opts.cursor, &plan->cursor);

	if (!err && feed->pass)
		tdat_cursor_quiet_damage(plan->cursor);
	plan->on_warning = feed->opts.on_warning;
	plan->context = feed->opts.context;
	plan->memory = feed->opts.tables->memory;
	for (size_t i = 0; !err && i < TDAT_DERIVED_TABLES; i++)
		if (feed->open[i].reading)
			err = tdat_rows_new(feed->open[i].reading, take_piece, feed,
					    &plan->rows[i]);
	return err ?: tdat_derivation_new(plan, &feed->derivation);
}

static struct tdat_error *start_next_stage(struct tdat_feed *feed)
{
	if (++feed->stage == READING_EVENTS) {
		if (feed->make_reading ||
		    reads_any(feed, TDAT_DERIVED_TABLES, feed->opts.tables->count))
			return start_events(feed);
		feed->stage++;
	}
	if (feed->stage == DERIVING && reads_any(feed, 0, TDAT_DERIVED_TABLES))
		return start_deriving(feed);
	feed->stage = READ;
	return NULL;
}

static struct tdat_error *read_on(struct tdat_feed *feed)
{
	bool ended = feed->stage == NOT_STARTED;
	struct tdat_error *err = NULL;

	if (feed->stage == READING_EVENTS)
		err = tdat_event_pass_step(feed->pass, &ended);
	if (feed->stage == DERIVING)
		err = tdat_derivation_step(feed->derivation, &ended);
	for (size_t i = 0; ended && !err && i < TDAT_DERIVED_TABLES; i++)
		if (feed->plan.rows[i])
			err = tdat_rows_flush(feed->plan.rows[i]);
	return err || !ended ? err : start_next_stage(feed);
}

static void convert(struct tdat_task *task, unsigned int thread)
{
	struct conversion *conversion = container_of(task, struct conversion, task);
	struct queued_group *queued = conversion->queued;
	const struct tdat_feed_opts *opts = &queued->feed->opts;
	size_t index = (size_t)(conversion - queued->conversions);

	conversion->err = opts->converter->convert(opts->context, &queued->group, index, thread,
						   result_of(queued, index));
	/* Pieces are many, so freeing them is no work for the calling thread. */
	if (!--queued->unconverted)
		tdat_pieces_release(
			&(struct tdat_pieces){ .first = TDAT_TAKE(queued->group.pieces.first) });
}

/* A task for each column keeps tasks short, so that none holds up the merge for long. */
static struct tdat_error *enqueue(struct tdat_feed *feed, struct open_table *open)
{
	const struct tdat_converter *converter = feed->opts.converter;
	size_t count = converter->by_column ? open->reading->columns.count : 1;
	struct queued_group *queued =
		calloc(1, sizeof(*queued) + count * sizeof(struct conversion));

	if (!queued || !(queued->group.results = calloc(count ?: 1, converter->result_size))) {
		free(queued);
		return tdat_error_nomem();
	}
	queued->feed = feed;
	queued->unconverted = queued->count = count;
	queued->group.reading = open->reading;
	queued->group.pieces = open->pieces;
	feed->open_bytes -= open->pieces.bytes;
	feed->queued_bytes += open->pieces.bytes;
	*open = (struct open_table){ .reading = open->reading, .has_had_group = true };
	*(feed->oldest ? &feed->newest->next : &feed->oldest) = queued;
	feed->newest = queued;
	for (size_t i = 0; i < count; i++) {
		queued->conversions[i].queued = queued;
		tdat_pool_submit(tdat_cursor_pool(feed->opts.cursor), &queued->conversions[i].task,
				 convert);
	}
	return NULL;
}

/* The table whose pieces become a group now, or NULL. */
static struct open_table *choose_table(struct tdat_feed *feed)
{
	struct open_table *chosen = feed->full;

	if (chosen) {
		feed->full = chosen->next_full;
		return chosen;
	}
	if (feed->open_bytes <= (feed->stage == READ ? 0 : feed->opts.converter->budget))
		return NULL;
	chosen = feed->open;
	for (size_t i = 1; i < feed->opts.tables->count; i++)
		if (feed->open[i].pieces.bytes > chosen->pieces.bytes)
			chosen = &feed->open[i];
	return chosen;
}

/* With one thread, nothing is gained by waiting. */
static bool is_due(const struct tdat_feed *feed)
{
	const struct queued_group *oldest = feed->oldest;
	const unsigned int threads = tdat_cursor_threads(feed->opts.cursor);
	const struct tdat_converter *converter = feed->opts.converter;
	const size_t groups = converter->by_column ? QUEUED_GROUPS : QUEUED_GROUPS * threads;

	return oldest && (threads == 1 || !oldest->count ||
			  tdat_task_done(&oldest->conversions[oldest->count - 1].task) ||
			  feed->queued_bytes >= groups * converter->group_bytes);
}

struct tdat_error *tdat_feed_next(struct tdat_feed *feed, const struct tdat_group **group)
{
	struct tdat_error *err = NULL;
	struct queued_group *given;

	free_group(TDAT_TAKE(feed->given));
	while (!err && !is_due(feed)) {
		struct open_table *open = choose_table(feed);

		if (open)
			err = enqueue(feed, open);
		else if (feed->stage != READ)
			err = read_on(feed);
		else
			break;
	}
	*group = NULL;
	if (err || !feed->oldest)
		return err;
	given = feed->given = dequeue(feed);
	for (size_t i = 0; !err && i < given->count; i++) {
		tdat_pool_wait(tdat_cursor_pool(feed->opts.cursor), &given->conversions[i].task);
		err = TDAT_TAKE(given->conversions[i].err);
	}
	*group = &given->group;
	return err;
}

struct tdat_cursor *tdat_feed_read_cursor(const struct tdat_feed *feed)
{
	return feed->pass || !feed->plan.cursor ? feed->opts.cursor : feed->plan.cursor;
}

struct tdat_error *tdat_feed_warning(const struct tdat_feed *feed)
{
	return feed->pass ? tdat_event_pass_warning(feed->pass) : NULL;
}
