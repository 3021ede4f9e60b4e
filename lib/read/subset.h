/* SPDX-License-Identifier: MIT */
/* The part of a trace that a conversion selects, as a model that can be exported. */
#ifndef TDAT_READ_SUBSET_H
#define TDAT_READ_SUBSET_H

#include <tracedat/writer.h>

#include "format/derived.h"
#include "read/reader.h"

/* Fill in @subset, which the caller releases in any case. The rest is as for tdat_export_model().
 */
struct tdat_error *tdat_subset_make(struct tdat_derived *subset, struct tdat_reader *reader,
				    const struct tdat_sink *output,
				    const struct tdat_output_opts *opts, bool recompress);

#endif
