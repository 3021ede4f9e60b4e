// SPDX-License-Identifier: MIT
#include "export/thrift.h"

#define LONGEST_VARINT 10
#define LONG_LIST 15

void thrift_add_varint(struct buffer *out, uint64_t value)
{
	char *to = buffer_reserve(out, LONGEST_VARINT);

	if (!to)
		return;
	for (; value >= 0x80; value >>= 7)
		*to++ = (char)(value | 0x80);
	*to++ = (char)value;
	buffer_keep(out, to);
}

void thrift_add_zigzag(struct buffer *out, int64_t value)
{
	uint64_t doubled = (uint64_t)value << 1;

	thrift_add_varint(out, value < 0 ? ~doubled : doubled);
}

static void start_field(struct thrift *thrift, unsigned int id, enum thrift_type type)
{
	unsigned int *last = &thrift->last_ids[thrift->depth];

	if (id == THRIFT_ITEM)
		return;
	buffer_add_char(thrift->out, (char)((id - *last) << 4 | type));
	*last = id;
}

void thrift_bool(struct thrift *thrift, unsigned int id, bool value)
{
	start_field(thrift, id, value ? THRIFT_TRUE : THRIFT_FALSE);
}

void thrift_i8(struct thrift *thrift, unsigned int id, int8_t value)
{
	start_field(thrift, id, THRIFT_I8);
	buffer_add(thrift->out, &value, 1);
}

void thrift_i32(struct thrift *thrift, unsigned int id, int32_t value)
{
	start_field(thrift, id, THRIFT_I32);
	thrift_add_zigzag(thrift->out, value);
}

void thrift_i64(struct thrift *thrift, unsigned int id, int64_t value)
{
	start_field(thrift, id, THRIFT_I64);
	thrift_add_zigzag(thrift->out, value);
}

void thrift_binary(struct thrift *thrift, unsigned int id, struct tdat_span bytes)
{
	start_field(thrift, id, THRIFT_BINARY);
	thrift_add_varint(thrift->out, bytes.size);
	buffer_add(thrift->out, bytes.data, bytes.size);
}

void thrift_string(struct thrift *thrift, unsigned int id, const char *text)
{
	thrift_binary(thrift, id, text_span(text));
}

void thrift_list(struct thrift *thrift, unsigned int id, enum thrift_type type, size_t count)
{
	start_field(thrift, id, THRIFT_LIST);
	buffer_add_char(thrift->out, (char)((count < LONG_LIST ? count : LONG_LIST) << 4 | type));
	if (count >= LONG_LIST)
		thrift_add_varint(thrift->out, count);
}

void thrift_begin(struct thrift *thrift, unsigned int id)
{
	start_field(thrift, id, THRIFT_STRUCT);
	thrift->last_ids[++thrift->depth] = 0;
}

void thrift_end(struct thrift *thrift)
{
	buffer_add_char(thrift->out, '\0');
	thrift->depth--;
}

void thrift_empty(struct thrift *thrift, unsigned int id)
{
	thrift_begin(thrift, id);
	thrift_end(thrift);
}
