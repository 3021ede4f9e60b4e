/* SPDX-License-Identifier: MIT */
/* Writing the stream form, frame by frame. Failures stick to the sink. */
#ifndef TDAT_CONTAINER_STREAM_WRITE_H
#define TDAT_CONTAINER_STREAM_WRITE_H

#include "container/save/save.h"

/* Set .sink, .copy or both, and zero the rest. */
struct tdat_framer {
	struct tdat_sink *sink;
	struct tdat_buffer *copy; /* of the frames that describe a trace or hold its text */
	struct tdat_buffer header;
	struct tdat_buffer fields;
	uint64_t text_offset;
};

void tdat_framer_release(struct tdat_framer *framer);

/* Whether writing or copying has failed. */
struct tdat_error *tdat_framer_error(const struct tdat_framer *framer);

/* Start the stream. Of @machine it takes byte order, sizes, CPU count and compression. */
void tdat_framer_begin(struct tdat_framer *framer, const struct tdat_file_info *machine,
		       const char *clock);
void tdat_framer_instance(struct tdat_framer *framer, unsigned int number,
			  const struct tdat_instance_info *instance);
void tdat_framer_option(struct tdat_framer *framer, uint16_t id, struct tdat_span payload);
void tdat_framer_watermark(struct tdat_framer *framer, uint64_t time);
void tdat_framer_end(struct tdat_framer *framer);

/* These deliver sections and chunks to a framer. */
tdat_section_fn tdat_framer_section;
tdat_packed_fn tdat_framer_pages;
tdat_packed_fn tdat_framer_text;

/* Append to @out the frame of a chunk of pages, up to where its stored bytes follow. */
void tdat_put_pages_head(struct tdat_buffer *out, const struct tdat_packed *packed);

/* Move one chunk from a pipe to the sink, unseen: so it has no summary and no checksum. */
void tdat_framer_splice_pages(struct tdat_framer *framer, unsigned int instance, unsigned int cpu,
			      int pipe_fd, uint32_t size);

/* Call after the last chunk of an instance's text, even if there was none. */
void tdat_framer_end_text(struct tdat_framer *framer, unsigned int instance);

#endif
