// SPDX-License-Identifier: MIT
#include "table/scan/scan.h"

#include <inttypes.h>

#include "base/opts.h"
#include "table/scan/arrow.h"
#include "table/scan/feed.h"

struct worker {
	struct tdat_words words;
	struct tdat_shelf shelf;
} TDAT_APART;

struct tdat_scan {
	struct tdat_scan_opts opts;
	struct tdat_tables *tables;
	struct tdat_cursor *cursor;
	struct tdat_feed *feed;
	struct worker *workers;
	atomic_bool is_canceled;
	bool has_failed;
	bool has_ended;
};

static struct tdat_error *convert_column(void *context, const struct tdat_group *group,
					 size_t column, unsigned int thread, void *array)
{
	struct worker *worker = &((struct tdat_scan *)context)->workers[thread];

	return tdat_arrow_column(&group->pieces, column, &worker->words, &worker->shelf, array);
}

static void release_column(void *array)
{
	tdat_arrow_release(array);
}

static const struct tdat_converter to_arrow = {
	.group_bytes = 2 * MIB,
	.budget = 16 * MIB,
	.by_column = true,
	.result_size = sizeof(struct ArrowArray),
	.convert = convert_column,
	.release = release_column,
};

void tdat_scan_close(struct tdat_scan *scan)
{
	if (!scan)
		return;
	tdat_feed_free(scan->feed);
	for (unsigned int i = 0; scan->workers && i < tdat_cursor_threads(scan->cursor); i++) {
		tdat_words_release(&scan->workers[i].words);
		tdat_shelf_release(&scan->workers[i].shelf);
	}
	free(scan->workers);
	tdat_cursor_close(scan->cursor);
	tdat_tables_close(scan->tables);
	if (scan->opts.on_close)
		scan->opts.on_close(scan->opts.context);
	free(scan);
}

TDAT_DEFINE_FREEP(tdat_scan_close, struct tdat_scan)

void tdat_scan_cancel(struct tdat_scan *scan)
{
	scan->is_canceled = true;
}

static struct tdat_error *check_not_canceled(const struct tdat_scan *scan)
{
	return scan->is_canceled ? tdat_error_new(TDAT_ERR_CANCELED, "the scan was canceled")
				 : NULL;
}

static struct tdat_error *on_progress(void *context, uint64_t done, uint64_t total)
{
	const struct tdat_scan *scan = context;
	struct tdat_error *err = check_not_canceled(scan);

	if (err || !scan->opts.on_progress)
		return err;
	return scan->opts.on_progress(scan->opts.context, done, total);
}

static void on_warning(void *context, const struct tdat_error *warning)
{
	const struct tdat_scan *scan = context;

	if (scan->opts.on_warning)
		scan->opts.on_warning(scan->opts.context, warning);
}

static struct tdat_error *start(struct tdat_scan *scan, const struct tdat_scan_opts *opts)
{
	const struct tdat_cursor_opts cursor_opts = { .size = sizeof(cursor_opts),
						      .threads = opts->threads,
						      .on_progress = on_progress,
						      .context = scan };
	struct tdat_feed_opts feed_opts = { .tables = scan->tables,
					    .converter = &to_arrow,
					    .first_rows = opts->first_rows,
					    .on_warning = on_warning,
					    .context = scan };
	struct tdat_error *err;

	if ((err = tdat_cursor_open(scan->tables->reader, &cursor_opts, &scan->cursor)) ||
	    (err = tdat_cursor_select(scan->cursor, opts->selection)))
		return err;
	scan->workers = tdat_calloc_apart(tdat_cursor_threads(scan->cursor), sizeof(struct worker));
	feed_opts.cursor = scan->cursor;
	return scan->workers ? tdat_feed_new(&feed_opts, &scan->feed) : tdat_error_nomem();
}

struct tdat_error *tdat_scan_open_reading(struct tdat_tables *tables,
					  const struct tdat_scan_opts *given,
					  struct tdat_reading *taken, struct tdat_scan **out)
{
	TDAT_AUTO(tdat_scan_closep) struct tdat_scan *scan = calloc(1, sizeof(*scan));
	TDAT_AUTO(tdat_reading_freep) struct tdat_reading *reading = taken;
	struct tdat_scan_opts opts;
	struct tdat_error *err;

	if (!scan)
		return tdat_error_nomem();
	tables->holds++;
	scan->tables = tables;
	if ((err = tdat_opts_copy(&opts, given)) || (err = start(scan, &opts)) ||
	    (reading && (err = tdat_feed_add(scan->feed, TDAT_TAKE(reading)))))
		return err;
	scan->opts = opts;
	*out = TDAT_TAKE(scan);
	return NULL;
}

struct tdat_error *tdat_scan_open(struct tdat_tables *tables, const struct tdat_scan_opts *opts,
				  struct tdat_scan **scan)
{
	return tdat_scan_open_reading(tables, opts, NULL, scan);
}

struct tdat_error *tdat_scan_add(struct tdat_scan *scan, const struct tdat_table *table,
				 const char *const *columns)
{
	struct tdat_reading *reading;

	return tdat_reading_of_names(table, columns, &reading)
		       ?: tdat_feed_add(scan->feed, reading);
}

static struct tdat_error *read_whole(void *scan, const struct tdat_table *table,
				     struct tdat_reading **reading)
{
	return tdat_reading_of_names(table, NULL, reading);
}

struct tdat_error *tdat_scan_add_all_events(struct tdat_scan *scan)
{
	return tdat_feed_add_all_events(scan->feed, read_whole);
}

const struct tdat_cpu_loss *tdat_scan_loss(struct tdat_scan *scan, size_t index)
{
	return tdat_cursor_loss(tdat_feed_read_cursor(scan->feed), index);
}

/* @warning may be NULL, and is freed. */
static void warn(struct tdat_scan *scan, struct tdat_error *warning)
{
	warning = tdat_error_prefix(warning, "%s", tdat_reader_info(scan->tables->reader)->name);
	if (warning)
		on_warning(scan, warning);
	tdat_error_free(warning);
}

static void warn_of_missing_events(struct tdat_scan *scan)
{
	uint64_t lost = 0, uncounted = 0, holes = 0;
	const struct tdat_cpu_loss *loss;

	for (size_t i = 0; (loss = tdat_scan_loss(scan, i)); i++) {
		lost += loss->lost + loss->dropped;
		uncounted += loss->uncounted;
		holes += loss->holes;
	}
	if (lost || uncounted)
		warn(scan,
		     tdat_error_new(TDAT_ERR_LOST,
				    "%s%" PRIu64 " events were lost; the table losses says where",
				    uncounted ? "at least " : "", lost + uncounted));
	if (holes)
		warn(scan,
		     tdat_error_new(TDAT_ERR_DAMAGED,
				    "damaged data was passed over; the table losses says where"));
	warn(scan, tdat_feed_warning(scan->feed));
}

static struct tdat_error *next_batch(struct tdat_scan *scan, const struct tdat_table **table,
				     struct ArrowArray *batch)
{
	const struct tdat_group *group;
	struct tdat_error *err;

	if (scan->has_failed)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the scan has failed before");
	if ((err = check_not_canceled(scan)) || (err = tdat_feed_next(scan->feed, &group)))
		return err;
	if (group) {
		if (!(err = tdat_arrow_batch(group->pieces.rows, group->results,
					     group->reading->columns.count, batch)))
			*table = group->reading->table;
		return err;
	}
	if (!scan->has_ended)
		warn_of_missing_events(scan);
	scan->has_ended = true;
	*table = NULL;
	*batch = (struct ArrowArray){ 0 };
	return NULL;
}

struct tdat_error *tdat_scan_next(struct tdat_scan *scan, const struct tdat_table **table,
				  struct ArrowArray *batch)
{
	struct tdat_error *err = next_batch(scan, table, batch);

	scan->has_failed |= err != NULL;
	return err;
}
