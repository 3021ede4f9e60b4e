// SPDX-License-Identifier: MIT
#include "text/output.h"

#define EIGHT_DIGITS 100000000

#define ONE(a, b, c) ((a) | (b) << 8 | (c) << 16)
#define TEN(a, b)                                                                           \
	ONE(a, b, 0), ONE(a, b, 1), ONE(a, b, 2), ONE(a, b, 3), ONE(a, b, 4), ONE(a, b, 5), \
		ONE(a, b, 6), ONE(a, b, 7), ONE(a, b, 8), ONE(a, b, 9)
#define HUNDRED(a)                                                                              \
	TEN(a, 0), TEN(a, 1), TEN(a, 2), TEN(a, 3), TEN(a, 4), TEN(a, 5), TEN(a, 6), TEN(a, 7), \
		TEN(a, 8), TEN(a, 9)

const uint32_t tdat_three_digits[1000] = {
	HUNDRED(0), HUNDRED(1), HUNDRED(2), HUNDRED(3), HUNDRED(4),
	HUNDRED(5), HUNDRED(6), HUNDRED(7), HUNDRED(8), HUNDRED(9),
};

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

	if (fill == '0' && length <= width && width <= 8)
		return tdat_emit_digits(to, (uint32_t)value, (unsigned int)width);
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
