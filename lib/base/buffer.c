// SPDX-License-Identifier: MIT
#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_SIZE ((size_t)2 << 20)
#define FEWEST_MAPPED_PAGES 4

void *tdat_allocate_dense(size_t size)
{
	size_t rounded = (size_t)tdat_round_up(size, HUGE_PAGE_SIZE);
	void *memory;

	if (size < HUGE_PAGE_SIZE / 2 || rounded < size)
		return malloc(size);
	memory = aligned_alloc(HUGE_PAGE_SIZE, rounded);
	if (memory)
		madvise(memory, rounded, MADV_HUGEPAGE);
	return memory;
}

void *tdat_allocate_table(size_t size)
{
	void *memory = tdat_allocate_dense(size);

	return memory ? memset(memory, 0, size) : NULL;
}

void *tdat_allocate_mapped(size_t size)
{
	const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
	char *memory = malloc(size);
	const size_t lead = -(uintptr_t)memory % page_size;

	if (memory && size >= FEWEST_MAPPED_PAGES * page_size)
		madvise(memory + lead, size - lead, MADV_POPULATE_WRITE);
	return memory;
}

bool tdat_array_reserve_sized(void *items, size_t *capacity, size_t item_size, size_t wanted)
{
	size_t grown = MAX(wanted, *capacity + *capacity / 2 + 4);
	void *old, *moved;

	if (wanted <= *capacity)
		return true;
	memcpy(&old, items, sizeof(old));
	moved = reallocarray(old, grown, item_size);
	if (!moved)
		return false;
	memcpy(items, &moved, sizeof(moved));
	*capacity = grown;
	return true;
}

void *tdat_array_push_sized(void *items, size_t *count, size_t *capacity, size_t item_size)
{
	char *base;

	if (!tdat_array_reserve_sized(items, capacity, item_size, *count + 1))
		return NULL;
	memcpy(&base, items, sizeof(base));
	return memset(base + (*count)++ * item_size, 0, item_size);
}

void tdat_buffer_release(struct tdat_buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct tdat_buffer){ .big_endian = buffer->big_endian };
}

uint8_t *tdat_buffer_grow(struct tdat_buffer *buffer, size_t more)
{
	if (buffer->failed || more >= SIZE_MAX / 2 - buffer->size ||
	    !tdat_array_reserve_sized(&buffer->data, &buffer->capacity, 1,
				      buffer->size + more + 1)) {
		buffer->failed = true;
		return NULL;
	}
	return buffer->data + buffer->size;
}

struct tdat_error *tdat_buffer_resize(struct tdat_buffer *buffer, size_t size)
{
	buffer->size = 0;
	if (!buffer->data && size < SIZE_MAX && (buffer->data = tdat_allocate_dense(size + 1)))
		buffer->capacity = size + 1;
	if (!tdat_buffer_reserve(buffer, size))
		return tdat_error_nomem();
	buffer->size = size;
	return NULL;
}

void tdat_buffer_put(struct tdat_buffer *buffer, const void *data, size_t size)
{
	uint8_t *room = tdat_buffer_reserve(buffer, size);

	if (room && size) {
		memcpy(room, data, size);
		buffer->size += size;
	}
}

void tdat_buffer_put_zeros(struct tdat_buffer *buffer, size_t count)
{
	uint8_t *room = tdat_buffer_reserve(buffer, count);

	if (room) {
		memset(room, 0, count);
		buffer->size += count;
	}
}

void tdat_buffer_put_number(struct tdat_buffer *buffer, size_t size, uint64_t value)
{
	uint8_t bytes[sizeof(value)];

	tdat_store(bytes, size, value, buffer->big_endian);
	tdat_buffer_put(buffer, bytes, size);
}

void tdat_buffer_put_string(struct tdat_buffer *buffer, const char *string)
{
	tdat_buffer_put(buffer, string, strlen(string) + 1);
}

void tdat_buffer_printf(struct tdat_buffer *buffer, const char *format, ...)
{
	va_list args;
	uint8_t *room;
	int length;

	va_start(args, format);
	length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	room = tdat_buffer_reserve(buffer, length < 0 ? SIZE_MAX : (size_t)length);
	if (!room)
		return;
	va_start(args, format);
	vsnprintf((char *)room, (size_t)length + 1, format, args);
	va_end(args);
	buffer->size += (size_t)length;
}
