// SPDX-License-Identifier: MIT
#include "text/output.h"

#define EIGHT_DIGITS 100000000

char *tdat_emit_long_decimal(char *to, uint64_t value)
{
	uint64_t high = value / EIGHT_DIGITS;

	/* Recurses at most twice: 64 bits have 20 digits. */
	to = tdat_emit_decimal(to, high);
	return tdat_emit_digits(to, (uint32_t)(value - high * EIGHT_DIGITS), 8);
}

static size_t decimal_length(uint64_t value)
{
	size_t length = 8;

	for (; value >= EIGHT_DIGITS; value /= EIGHT_DIGITS)
		length += 8;
	return length - tdat_leading_zero_digits(tdat_decimal_digits((uint32_t)value));
}

char *tdat_emit_decimal_padded(char *to, uint64_t value, size_t width, char fill)
{
	size_t length = decimal_length(value);

	return tdat_emit_decimal(tdat_emit_fill(to, fill, width > length ? width - length : 0),
				 value);
}

void tdat_put_fill(struct tdat_buffer *out, char fill, size_t count)
{
	char *to = tdat_output_begin(out, count);

	if (to)
		tdat_output_end(out, tdat_emit_fill(to, fill, count));
}

void tdat_put_string(struct tdat_buffer *out, const void *string, size_t size)
{
	tdat_put(out, string, strnlen(string, size));
}

void tdat_put_decimal(struct tdat_buffer *out, uint64_t value)
{
	char *to = tdat_output_begin(out, TDAT_NUMBER_SIZE);

	if (to)
		tdat_output_end(out, tdat_emit_decimal(to, value));
}

void tdat_put_signed(struct tdat_buffer *out, int64_t value)
{
	char *to = tdat_output_begin(out, TDAT_NUMBER_SIZE);

	if (to)
		tdat_output_end(out, tdat_emit_signed(to, value));
}

void tdat_put_hex(struct tdat_buffer *out, uint64_t value)
{
	char *to = tdat_output_begin(out, TDAT_NUMBER_SIZE);

	if (to)
		tdat_output_end(out, tdat_emit_hex(to, value));
}

void tdat_put_0x(struct tdat_buffer *out, uint64_t value)
{
	tdat_put_literal(out, "0x");
	tdat_put_hex(out, value);
}

void tdat_output_align(struct tdat_buffer *out, size_t start, int width)
{
	size_t length = out->size - start, wanted = (size_t)llabs(width);

	if (length >= wanted)
		return;
	tdat_put_fill(out, ' ', wanted - length);
	if (width < 0 || out->size - start != wanted)
		return;
	memmove(out->data + out->size - length, out->data + start, length);
	memset(out->data + start, ' ', wanted - length);
}
