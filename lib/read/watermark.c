// SPDX-License-Identifier: MIT
#include <tracedat/watermark.h>

#include "format/last-watermark.h"
#include "read/reader.h"

struct tdat_error *tdat_reader_watermark(struct tdat_reader *reader, uint64_t *time)
{
	const struct tdat_model *model = reader->model;
	struct tdat_error *err;
	uint64_t raw = 0;

	if (model->info.container == TDAT_CONTAINER_STREAM &&
	    (err = tdat_stream_last_watermark(model->source, &raw)))
		return tdat_error_prefix(err, "%s", model->info.name);
	*time = raw ? tdat_clock_correct(&reader->clock, 0, raw) : 0;
	return NULL;
}
