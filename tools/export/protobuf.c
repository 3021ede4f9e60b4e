// SPDX-License-Identifier: MIT
#include "export/protobuf.h"

#include "utf8.h"

void proto_close_long(struct buffer *out, size_t start)
{
	char length[PROTO_MAX_VARINT];
	size_t size = out->size - start;
	size_t extra = (size_t)(proto_put_varint(length, size) - length) - 1;

	if (!buffer_reserve(out, extra))
		return;
	memmove(out->data + start + extra, out->data + start, size);
	memcpy(out->data + start - 1, length, extra + 1);
	out->size += extra;
}

void proto_add_string(struct buffer *out, unsigned int number, struct tdat_span text)
{
	size_t start = proto_open(out, number);

	buffer_add_utf8(out, text);
	proto_close(out, start);
}
