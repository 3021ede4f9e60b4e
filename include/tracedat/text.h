/* SPDX-License-Identifier: MIT */
/* Events as text. */
#ifndef TRACEDAT_TEXT_H
#define TRACEDAT_TEXT_H

#include "cursor.h"

/** What follows an event's name. */
enum tdat_text_style {
	TDAT_TEXT_DEFAULT, /* well-known events have a layout of their own */
	TDAT_TEXT_FORMAT,  /* every event follows its print format: `report -N` */
	TDAT_TEXT_FIELDS,  /* name=value for each field: `report -R` */
};

struct tdat_report_opts {
	size_t size;
	enum tdat_text_style style;
	/** Nine decimals in each time instead of six: `report -t`. */
	bool nanoseconds;
	/** A short task name, and the interrupt and preemption flags: `report -l`. */
	bool latency_columns;
	/**
	 * Leave to libtraceevent and its plugins whatever they can print correctly. The text is the
	 * same and comes many times slower: this is for checking one against the other.
	 */
	bool interpret;
};

/**
 * Pass the text of `tdat report` to @write, in order and on the calling thread: the heading,
 * then latency text, then the cursor's events. The cursor must not have moved yet.
 */
TDAT_API struct tdat_error *tdat_report(struct tdat_cursor *cursor,
					const struct tdat_report_opts *opts, tdat_write_fn *write,
					void *context);

#endif
