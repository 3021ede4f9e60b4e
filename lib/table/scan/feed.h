/* SPDX-License-Identifier: MIT */
/*
 * A feed gives the rows of any tables of one trace in groups, each of which becomes an Arrow batch,
 * a row group of Parquet or a run of lines. Pieces wait until their table has enough for a group,
 * or until all tables together hold too much. The cursor's threads then convert the group, while
 * reading goes on.
 *
 * The event tables are filled in one pass, and then the derived ones in another.
 */
#ifndef TDAT_TABLE_SCAN_FEED_H
#define TDAT_TABLE_SCAN_FEED_H

#include "table/events/pass.h"

struct tdat_group {
	const struct tdat_reading *reading;
	struct tdat_pieces pieces; /* once they are converted, only their totals are left */
	/* Zeroed at first: one for each column, or one in all. */
	void *results;
};

struct tdat_converter {
	size_t group_bytes; /* of pieces */
	size_t budget;	    /* for the pieces that wait */
	bool by_column;
	size_t result_size;
	/* On any thread. @column is 0 unless .by_column. */
	struct tdat_error *(*convert)(void *context, const struct tdat_group *group, size_t column,
				      unsigned int thread, void *result);
	/* For each result, whether it was converted or not. */
	void (*release)(void *result);
};

struct tdat_feed_opts {
	/* It has one input and has not moved. The feed narrows its selection. */
	struct tdat_cursor *cursor;
	struct tdat_tables *tables;
	const struct tdat_converter *converter;
	size_t first_rows; /* of a table's first group; 0 for the usual */
	/* Name tasks by the selected events only, as a report does. */
	bool names_as_selected;
	tdat_warning_fn *on_warning; /* hears what the derived tables leave out; may be NULL */
	void *context;
};

struct tdat_feed;

struct tdat_error *tdat_feed_new(const struct tdat_feed_opts *opts, struct tdat_feed **feed);

/* It frees the readings too. */
void tdat_feed_free(struct tdat_feed *feed);
TDAT_DEFINE_FREEP(tdat_feed_free, struct tdat_feed)

/* Before the first group. Takes over @reading, on failure too. */
struct tdat_error *tdat_feed_add(struct tdat_feed *feed, struct tdat_reading *reading);

/*
 * Also read the other event tables. @make is asked for the reading of each that has rows: on any
 * thread, though never twice at once.
 */
typedef struct tdat_error *tdat_make_reading_fn(void *context, const struct tdat_table *table,
						struct tdat_reading **reading);
struct tdat_error *tdat_feed_add_all_events(struct tdat_feed *feed, tdat_make_reading_fn *make);

/* *@group is NULL at the end. It lives until the next call, and its results may be taken. */
struct tdat_error *tdat_feed_next(struct tdat_feed *feed, const struct tdat_group **group);

/* At the end: the cursor that knows the losses, and tdat_event_pass_warning(). */
struct tdat_cursor *tdat_feed_read_cursor(const struct tdat_feed *feed);
struct tdat_error *tdat_feed_warning(const struct tdat_feed *feed);

#endif
