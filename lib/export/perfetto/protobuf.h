/* SPDX-License-Identifier: MIT */
/* Writing Protocol Buffers. A field is a varint of its number and wire type, then its value. */
#ifndef TDAT_EXPORT_PERFETTO_PROTOBUF_H
#define TDAT_EXPORT_PERFETTO_PROTOBUF_H

#include "export/output.h"

enum proto_wire_type {
	PROTO_VARINT = 0,
	PROTO_FIXED64 = 1,
	PROTO_SIZED = 2,
};

static TDAT_ALWAYS_INLINE void tdat_proto_add_field(struct tdat_buffer *out, unsigned int number,
						    enum proto_wire_type wire, uint64_t value)
{
	char *to = tdat_output_begin(out, 2 * MAX_VARINT_SIZE);

	if (to)
		tdat_output_end(out,
				tdat_emit_varint(tdat_emit_varint(to, number << 3 | wire), value));
}

/* A bool, or an integer of any width. A negative one must have its sign extended. */
static inline void tdat_proto_add_integer(struct tdat_buffer *out, unsigned int number,
					  uint64_t value)
{
	tdat_proto_add_field(out, number, PROTO_VARINT, value);
}

/* Start a message or a string, and return its place. Its content and tdat_proto_close() follow. */
static inline size_t tdat_proto_open(struct tdat_buffer *out, unsigned int number)
{
	tdat_proto_add_field(out, number, PROTO_SIZED, 0);
	return out->size;
}

void tdat_proto_close_long(struct tdat_buffer *out, size_t start);

/* Most lengths fit the one byte that tdat_proto_open() left for them. */
static inline void tdat_proto_close(struct tdat_buffer *out, size_t start)
{
	if (out->failed)
		return;
	if (out->size - start < 0x80)
		out->data[start - 1] = (uint8_t)(out->size - start);
	else
		tdat_proto_close_long(out, start);
}

void tdat_proto_add_double(struct tdat_buffer *out, unsigned int number, double value);

/* Any bytes as a string, which has to be valid UTF-8: see tdat_buffer_put_utf8(). */
void tdat_proto_add_string(struct tdat_buffer *out, unsigned int number, struct tdat_span text);

#endif
