/* SPDX-License-Identifier: MIT */
/*
 * One pass over a cursor's events, which fills any number of event tables. Any thread finds each
 * event's reading and its task's name, and cuts the batch into pieces. Only the events that bring a
 * new table or a new name are seen in order.
 */
#ifndef TDAT_TABLE_EVENTS_PASS_H
#define TDAT_TABLE_EVENTS_PASS_H

#include "read/cursor/batches.h"
#include "table/piece.h"

/* What became of a batch: pieces, of which those of one reading are in order. */
struct tdat_cut {
	const struct tdat_batch *batch;
	size_t piece_count;
	struct tdat_piece *pieces[TDAT_BATCH_CAPACITY];
	/* For each event that is read, in order: the index of its piece. */
	size_t row_count;
	uint16_t piece_of_row[TDAT_BATCH_CAPACITY];
};

/* From which events the names of tasks are learned. */
enum tdat_naming {
	TDAT_NAMES_AS_SELECTED,
	TDAT_NAMES_BEYOND_SELECTION, /* as if the cursor hid no event; it then has one input */
	TDAT_NAMES_UNREAD,	     /* no reading has them */
};

struct tdat_event_pass_opts {
	struct tdat_cursor *cursor;
	struct tdat_tables *const *tables; /* for each of its inputs */
	enum tdat_naming naming;
	void *context;

	/*
	 * Before a table's first row: in order, but on any thread, and beside .finish. *@reading
	 * must outlive the pass; NULL leaves the table out.
	 */
	struct tdat_error *(*meet)(void *context, const struct tdat_table *table,
				   const struct tdat_reading **reading);
	/* Optional. On the thread that made the cut. */
	struct tdat_error *(*process)(void *context, const struct tdat_cut *cut,
				      unsigned int thread);
	/* In order. It may take pieces, and leave NULL. */
	struct tdat_error *(*finish)(void *context, struct tdat_cut *cut);
};

struct tdat_event_pass;

struct tdat_error *tdat_event_pass_new(const struct tdat_event_pass_opts *opts,
				       struct tdat_event_pass **pass);
void tdat_event_pass_free(struct tdat_event_pass *pass);

/* As tdat_batch_run_step(). */
struct tdat_error *tdat_event_pass_step(struct tdat_event_pass *pass, bool *ended);

/* A warning of the events that were unreadable, or NULL if none was. */
struct tdat_error *tdat_event_pass_warning(const struct tdat_event_pass *pass);

/* The same for @count such events. */
struct tdat_error *tdat_unreadable_warning(uint64_t count);

#endif
