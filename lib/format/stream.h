/* SPDX-License-Identifier: MIT */
/* Reading the stream form. */
#ifndef TDAT_FORMAT_STREAM_H
#define TDAT_FORMAT_STREAM_H

#include "format/model.h"

bool tdat_stream_has_magic(struct tdat_span first_bytes);

/* Fill in @model from its source. Errors do not name the file. */
struct tdat_error *tdat_stream_read(struct tdat_model *model);

#endif
