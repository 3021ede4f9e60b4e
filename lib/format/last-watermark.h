/* SPDX-License-Identifier: MIT */
#ifndef TDAT_FORMAT_LAST_WATERMARK_H
#define TDAT_FORMAT_LAST_WATERMARK_H

#include "format/model.h"

/* The last watermark that a stream reaches by unbroken frames, in raw time; 0 for none. */
struct tdat_error *tdat_stream_last_watermark(struct tdat_source *source, uint64_t *time);

#endif
