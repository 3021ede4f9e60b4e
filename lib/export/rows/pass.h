/* SPDX-License-Identifier: MIT */
/*
 * The Perfetto export's pass over the selected events. Any thread turns a batch into rows, which
 * know their type, and picks the few that later rows depend on. Only those are seen in order. The
 * pass starts over if a loss spoils what was written.
 */
#ifndef TDAT_EXPORT_ROWS_PASS_H
#define TDAT_EXPORT_ROWS_PASS_H

#include <tracedat/task.h>

#include "export/destination.h"
#include "export/rows/row-type.h"
#include "table/events/fill.h"

struct row {
	const struct tdat_event *event;
	const struct row_type *type;
	bool needs_turn; /* it is to be seen in order */
};

struct rows {
	struct row *items;
	size_t count;
	uint64_t first;	   /* how many rows came before; not yet known in .survey */
	unsigned int slot; /* below .slots, and unique among unfinished batches */
	/* Empty at first. If a format leaves bytes here, the pass writes them in order. */
	struct tdat_buffer *out;
};

struct export_pass {
	const struct row_writer *writer;
	struct destination *destination;
	struct tdat_cursor *cursor;
	unsigned int threads;
	unsigned int slots;

	struct tdat_reader *reader;
	struct tdat_task_names *tasks;

	/*
	 * A format whose output is right only without losses sets .assumes_no_loss, if it may.
	 * Should a loss turn up, the pass starts over, and it may not.
	 */
	bool may_assume_no_loss, assumes_no_loss, has_started_over;

	void *private_data; /* the format's: .private_size bytes, zeroed */
};

struct row_writer {
	size_t private_size;

	struct tdat_error *(*begin)(struct export_pass *pass);
	/* Before the first row of @type, on any thread, though never twice at once. */
	struct tdat_error *(*add_type)(struct export_pass *pass, struct row_type *type);
	/* On any thread, in any order: set .needs_turn in more rows. */
	void (*survey)(struct export_pass *pass, const struct rows *rows);
	/* For each of those, in order, on the calling thread. */
	struct tdat_error *(*settle)(struct export_pass *pass, const struct rows *rows,
				     unsigned int index);
	/* On any thread, in any order. @thread is below .threads. */
	struct tdat_error *(*process)(struct export_pass *pass, const struct rows *rows,
				      unsigned int thread);
	/* After the last batch, unless something has failed. */
	struct tdat_error *(*end)(struct export_pass *pass);
	/* For each type that has .private_data, and after .begin, whatever has happened since. */
	void (*release_type)(struct row_type *type);
	void (*release)(struct export_pass *pass);
};

struct tdat_error *tdat_pass_run(const struct row_writer *writer, struct destination *destination,
				 struct tdat_cursor *cursor);

/* In .process: a row's text as a report prints it. It lives until the thread's next call. */
struct tdat_error *tdat_pass_text(struct export_pass *pass, const struct row *row,
				  unsigned int thread, struct tdat_span *text);

/* The name of a row's instance; empty for the top one. */
static inline const char *row_instance(const struct export_pass *pass, const struct row *row)
{
	return tdat_reader_instance(pass->reader, row->event->origin->instance)->name;
}

#endif
