// SPDX-License-Identifier: MIT

#include "format/stream.h"
#include "read/reader.h"

struct tdat_error *tdat_reader_watermark(struct tdat_reader *reader, uint64_t *time)
{
	uint64_t raw = tdat_stream_sound_watermark(reader->model);

	*time = raw ? tdat_clock_correct(&reader->clock, 0, raw) : 0;
	return NULL;
}
