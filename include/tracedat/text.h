/* SPDX-License-Identifier: MIT */
/* Events as text. */
#ifndef TRACEDAT_TEXT_H
#define TRACEDAT_TEXT_H

#include "cursor.h"

struct tdat_report_opts {
	size_t size;
};

/**
 * Pass the text of `tdat report` to @write, in order and on the calling thread: the heading,
 * then latency text, then the cursor's events. The cursor must not have moved yet.
 */
TDAT_API struct tdat_error *tdat_report(struct tdat_cursor *cursor,
					const struct tdat_report_opts *opts, tdat_write_fn *write,
					void *context);

#endif
