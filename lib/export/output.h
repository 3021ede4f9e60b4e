/* SPDX-License-Identifier: MIT */
/* What the formats need to append to a buffer, besides the calls that a report uses. */
#ifndef TDAT_EXPORT_OUTPUT_H
#define TDAT_EXPORT_OUTPUT_H

#include "text/output.h"

static inline struct tdat_span tdat_text_span(const char *text)
{
	return (struct tdat_span){ text, strlen(text) };
}

/* Without its NUL. */
static inline void tdat_put_cstring(struct tdat_buffer *out, const char *text)
{
	tdat_put(out, text, strlen(text));
}

/* In decimal. @value is taken for an int64_t if @is_signed. */
static inline void tdat_put_integer(struct tdat_buffer *out, uint64_t value, bool is_signed)
{
	if (is_signed)
		tdat_put_signed(out, (int64_t)value);
	else
		tdat_put_decimal(out, value);
}

#define MAX_VARINT_SIZE ((size_t)10)

char *tdat_emit_long_varint(char *to, uint64_t value);

/*
 * Seven bits to a byte, the lowest first, as in Protocol Buffers and Thrift. It may write
 * MAX_VARINT_SIZE bytes, whatever it keeps.
 */
static inline char *tdat_emit_varint(char *to, uint64_t value)
{
	const uint64_t goes_on = value >= 0x80;

	if (value >= 0x4000)
		return tdat_emit_long_varint(to, value);
	to[0] = (char)(value | goes_on << 7);
	to[1] = (char)(value >> 7);
	return to + 1 + goes_on;
}

#endif
