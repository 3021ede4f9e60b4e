// SPDX-License-Identifier: MIT
/* A watermark vouches for the frames before it, so none counts once a frame is missing. */
#include "format/last-watermark.h"

#include "format/frame.h"

/* *@intact is false, and *@time as it was, if the frame is damaged. */
static struct tdat_error *read_watermark(struct tdat_source *source, const struct tdat_frame *frame,
					 uint64_t *time, bool *intact)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer fields = { 0 };
	struct tdat_error *err;

	*intact = false;
	if (frame->fields_size < sizeof(*time) || frame->fields_size > TDAT_MAX_FRAME_FIELDS_SIZE)
		return NULL;
	if ((err = tdat_source_load(source, frame->offset + TDAT_FRAME_HEADER_SIZE,
				    frame->fields_size, &fields)))
		return err;
	*intact = tdat_crc32(0, tdat_buffer_span(&fields)) == frame->fields_crc;
	if (*intact)
		*time = tdat_load64(fields.data, false);
	return NULL;
}

struct tdat_error *tdat_stream_last_watermark(struct tdat_source *source, uint64_t *time)
{
	uint64_t offset = TDAT_STREAM_HEADER_SIZE;
	uint8_t header[TDAT_FRAME_HEADER_SIZE];
	struct tdat_frame frame;
	struct tdat_error *err;
	bool intact = true;

	*time = 0;
	while (intact && offset + sizeof(header) <= source->size) {
		if ((err = tdat_source_read(source, offset, header, sizeof(header))))
			return err;
		if (!tdat_frame_parse_header(header, offset, &frame) ||
		    tdat_frame_end(&frame) > source->size || frame.type == TDAT_FRAME_END)
			break;
		if (frame.type == TDAT_FRAME_WATERMARK &&
		    (err = read_watermark(source, &frame, time, &intact)))
			return err;
		offset = tdat_frame_end(&frame);
	}
	return NULL;
}
