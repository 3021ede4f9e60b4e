/* SPDX-License-Identifier: MIT */
/* How far an unfinished recording can be trusted. */
#ifndef TRACEDAT_WATERMARK_H
#define TRACEDAT_WATERMARK_H

#include "reader.h"

/**
 * The corrected time up to which the recorder had saved the events of every CPU, as a trace in the
 * stream form states it before its first broken or missing frame. Later events may be there too,
 * of some CPUs only. *@time is 0 if the trace states no such time, as other containers never do.
 */
TDAT_API struct tdat_error *tdat_reader_watermark(struct tdat_reader *reader, uint64_t *time);

#endif
