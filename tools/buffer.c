// SPDX-License-Identifier: MIT
#include "buffer.h"

#include <stdarg.h>
#include <stdio.h>

#define FIRST_CAPACITY 64
#define MAX_DIGITS 20

void buffer_release(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

char *buffer_grow(struct buffer *buffer, size_t room)
{
	size_t capacity = buffer->capacity ?: FIRST_CAPACITY;
	char *data = NULL;

	if (room < SIZE_MAX / 2 - buffer->size) {
		while (capacity <= buffer->size + room)
			capacity *= 2;
		data = realloc(buffer->data, capacity);
	}
	if (!data) {
		buffer->failed = true;
		return NULL;
	}
	buffer->data = data;
	buffer->capacity = capacity;
	return data + buffer->size;
}

void buffer_add_integer(struct buffer *buffer, uint64_t value, bool is_signed)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";
	/* With room after the digits, they are copied in one piece of a fixed size. */
	char digits[2 * MAX_DIGITS] = { 0 }, *end = digits + MAX_DIGITS, *start = end;
	char *to = buffer_reserve(buffer, MAX_DIGITS + 1);

	if (!to)
		return;
	if (is_signed && (int64_t)value < 0) {
		*to++ = '-';
		value = -value;
	}
	do {
		start -= 2;
		memcpy(start, &pairs[value % 100 * 2], 2);
		value /= 100;
	} while (value);
	start += *start == '0';
	memcpy(to, start, MAX_DIGITS);
	buffer_keep(buffer, to + (end - start));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list args;
	char *text;
	int size;

	va_start(args, format);
	size = vasprintf(&text, format, args);
	va_end(args);
	if (size < 0) {
		buffer->failed = true;
		return;
	}
	buffer_add(buffer, text, (size_t)size);
	free(text);
}
