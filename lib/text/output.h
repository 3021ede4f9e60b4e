/* SPDX-License-Identifier: MIT */
/*
 * Text output for hot loops, without printf.
 *
 * tdat_emit_*() write at @to, in room that the caller has reserved, and return the end of their
 * text. They store whole words, so the room must reach TDAT_EMIT_SLACK bytes past that end.
 * tdat_put_*() append to a buffer and reserve the room themselves.
 *
 * Loads first: many servers forbid speculation past stores, and there a load waits until the
 * addresses of all earlier stores are known. Those of text depend on the lengths before it. So hot
 * code reads what it can before it writes.
 */
#ifndef TDAT_TEXT_OUTPUT_H
#define TDAT_TEXT_OUTPUT_H

#include "base/buffer.h"

#define TDAT_EMIT_SLACK 32
/* The longest number before padding: 64 bits in octal, with a prefix. */
#define TDAT_NUMBER_SIZE 24
/* What tdat_emit_slack() and tdat_emit_string() copy at a time. */
#define TDAT_COPY_UNIT 16

/* Room for @size bytes of text and the slack, or NULL without memory. */
static inline char *tdat_output_begin(struct tdat_buffer *out, size_t size)
{
	return (char *)tdat_buffer_reserve(out, size + TDAT_EMIT_SLACK);
}

/* Keep what was written up to @end since tdat_output_begin(). */
static inline void tdat_output_end(struct tdat_buffer *out, const char *end)
{
	out->size = (size_t)(end - (const char *)out->data);
}

static inline char *tdat_emit(char *to, const void *text, size_t length)
{
	memcpy(to, text, length);
	return to + length;
}

#define tdat_emit_literal(to, literal) tdat_emit(to, "" literal, sizeof(literal) - 1)

/* For a text of at most TDAT_COPY_UNIT bytes, which are all read. */
static inline char *tdat_emit_unit(char *to, const void *text, size_t length)
{
	memcpy(to, text, TDAT_COPY_UNIT);
	return to + length;
}

/* Faster for short texts, but reads up to TDAT_COPY_UNIT bytes past the end of @text. */
static inline char *tdat_emit_slack(char *to, const void *text, size_t length)
{
	memcpy(to, text, TDAT_COPY_UNIT);
	for (size_t done = TDAT_COPY_UNIT; done < length; done += TDAT_COPY_UNIT)
		memcpy(to + done, (const char *)text + done, TDAT_COPY_UNIT);
	return to + length;
}

static inline char *tdat_emit_fill(char *to, char fill, size_t count)
{
	memset(to, fill, TDAT_COPY_UNIT);
	if (count > TDAT_COPY_UNIT)
		memset(to, fill, count);
	return to + count;
}

/* Spaces until the text from @start to @to is @width long: what "%-5d" adds. */
static inline char *tdat_emit_pad(char *to, const char *start, size_t width)
{
	size_t length = (size_t)(to - start);

	return tdat_emit_fill(to, ' ', width > length ? width - length : 0);
}

/* How many of 8 bytes precede the first NUL. */
static inline size_t tdat_word_length(const char *text)
{
	uint64_t word = tdat_load64(text, false);
	uint64_t zeros = (word - 0x0101010101010101) & ~word & 0x8080808080808080;

	return zeros ? (size_t)__builtin_ctzll(zeros) / 8 : 8;
}

/* A string that ends at a NUL or after @size bytes. Reads up to TDAT_COPY_UNIT bytes past those. */
static inline char *tdat_emit_string(char *to, const void *string, size_t size)
{
	const char *text = string;
	size_t length = 0, more;

	do {
		size_t second = tdat_word_length(text + length + 8);

		more = tdat_word_length(text + length);
		more += more == 8 ? second : 0;
		memcpy(to + length, text + length, TDAT_COPY_UNIT);
		length += more;
	} while (more == TDAT_COPY_UNIT && length < size);
	return to + MIN(length, size);
}

/* The 3 digits of each number below 1000, one a byte and not yet ASCII, the first in the low byte.
 */
extern const uint32_t tdat_three_digits[1000] __attribute__((visibility("hidden")));

/* The same for the 8 digits of a @value below 10^8. */
static inline uint64_t tdat_decimal_digits(uint32_t value)
{
	uint32_t millions = value / 1000000, thousands = value / 1000;

	return tdat_three_digits[millions] >> 8 |
	       (uint64_t)tdat_three_digits[thousands - millions * 1000] << 16 |
	       (uint64_t)tdat_three_digits[value - thousands * 1000] << 40;
}

/* How many of those digits a number leaves out. The last one always stays. */
static inline unsigned int tdat_leading_zero_digits(uint64_t digits)
{
	return (unsigned int)__builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
}

/* Exactly @count digits, from 1 to 8, of a @value below 10^8: "%06u". */
static inline char *tdat_emit_digits(char *to, uint32_t value, unsigned int count)
{
	tdat_store64(to, (tdat_decimal_digits(value) | 0x3030303030303030) >> (8 - count) * 8,
		     false);
	return to + count;
}

char *tdat_emit_long_decimal(char *to, uint64_t value);

/* "%llu" */
static inline char *tdat_emit_decimal(char *to, uint64_t value)
{
	uint64_t digits;
	unsigned int zeros;

	if (value < 1000)
		digits = (uint64_t)tdat_three_digits[value] << 40;
	else if (value < 100000000)
		digits = tdat_decimal_digits((uint32_t)value);
	else
		return tdat_emit_long_decimal(to, value);
	zeros = tdat_leading_zero_digits(digits);
	tdat_store64(to, (digits | 0x3030303030303030) >> zeros * 8, false);
	return to + 8 - zeros;
}

/* "%lld" */
static inline char *tdat_emit_signed(char *to, int64_t value)
{
	if (likely(value >= 0))
		return tdat_emit_decimal(to, (uint64_t)value);
	*to = '-';
	return tdat_emit_decimal(to + 1, -(uint64_t)value);
}

/* "%*llu" if @fill is a space, "%0*llu" if it is '0'. */
char *tdat_emit_decimal_padded(char *to, uint64_t value, size_t width, char fill);

/* The 8 hex digits of @value in ASCII, the first in the high byte. */
static inline uint64_t tdat_hex_digits(uint32_t value)
{
	uint64_t digits = value;

	digits = (digits | digits << 16) & 0x0000ffff0000ffff;
	digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
	digits = (digits | digits << 4) & 0x0f0f0f0f0f0f0f0f;
	return digits + 0x3030303030303030 +
	       ((digits + 0x0606060606060606) >> 4 & 0x0101010101010101) * ('a' - '9' - 1);
}

/* "%0*llx", for a @width up to 16. */
static inline char *tdat_emit_hex_padded(char *to, uint64_t value, unsigned int width)
{
	unsigned int count = 16 - (unsigned int)__builtin_clzll(value | 1) / 4;

	count = MAX(count, width);
	value <<= (16 - count) * 4 % 64;
	tdat_store64(to, tdat_hex_digits((uint32_t)(value >> 32)), true);
	if (count > 8)
		tdat_store64(to + 8, tdat_hex_digits((uint32_t)value), true);
	return to + count;
}

/* "%llx" */
static inline char *tdat_emit_hex(char *to, uint64_t value)
{
	return tdat_emit_hex_padded(to, value, 0);
}

/* "0x%llx" */
static inline char *tdat_emit_0x(char *to, uint64_t value)
{
	return tdat_emit_hex(tdat_emit_literal(to, "0x"), value);
}

/* "%02x" */
static inline char *tdat_emit_hex_byte(char *to, uint8_t byte)
{
	tdat_store16(to, (uint16_t)tdat_hex_digits(byte), true);
	return to + 2;
}

static inline void tdat_put(struct tdat_buffer *out, const void *text, size_t length)
{
	char *to = tdat_output_begin(out, length);

	if (likely(to))
		tdat_output_end(out, tdat_emit(to, text, length));
}

#define tdat_put_literal(out, literal) tdat_put(out, "" literal, sizeof(literal) - 1)

static inline void tdat_put_char(struct tdat_buffer *out, char character)
{
	tdat_put(out, &character, 1);
}

void tdat_put_fill(struct tdat_buffer *out, char fill, size_t count);
/* Ends at a NUL or after @size bytes, and reads no further. */
void tdat_put_string(struct tdat_buffer *out, const void *string, size_t size);
void tdat_put_decimal(struct tdat_buffer *out, uint64_t value);
void tdat_put_signed(struct tdat_buffer *out, int64_t value);
void tdat_put_hex(struct tdat_buffer *out, uint64_t value);
void tdat_put_0x(struct tdat_buffer *out, uint64_t value);

/* Pad the text from offset @start on with spaces: before it, or after it if @width is negative. */
void tdat_output_align(struct tdat_buffer *out, size_t start, int width);

#endif
