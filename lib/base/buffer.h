/* SPDX-License-Identifier: MIT */
/*
 * Memory that grows: a byte buffer, and arrays.
 *
 * A buffer remembers a failed allocation and ignores what follows, so a run of appends needs one
 * check at its end. A zeroed buffer is empty and ready.
 */
#ifndef TDAT_BASE_BUFFER_H
#define TDAT_BASE_BUFFER_H

#include "base/endian.h"
#include "base/error.h"

struct tdat_buffer {
	uint8_t *data;
	size_t size;
	size_t capacity;
	bool failed;
	bool big_endian; /* for tdat_buffer_put_number() */
};

void tdat_buffer_release(struct tdat_buffer *buffer);
uint8_t *tdat_buffer_grow(struct tdat_buffer *buffer, size_t more);

/* Room for @more bytes at the end, or NULL. The caller adds what it used to .size. */
static inline uint8_t *tdat_buffer_reserve(struct tdat_buffer *buffer, size_t more)
{
	if (likely(more < buffer->capacity - buffer->size))
		return buffer->data + buffer->size;
	return tdat_buffer_grow(buffer, more);
}

/* Make the buffer @size bytes of no particular value, followed by room for one more. */
struct tdat_error *tdat_buffer_resize(struct tdat_buffer *buffer, size_t size);

void tdat_buffer_put(struct tdat_buffer *buffer, const void *data, size_t size);
void tdat_buffer_put_zeros(struct tdat_buffer *buffer, size_t count);
void tdat_buffer_put_number(struct tdat_buffer *buffer, size_t size, uint64_t value);
/* With its NUL. */
void tdat_buffer_put_string(struct tdat_buffer *buffer, const char *string);
/* Leaves a NUL after the text, which .size does not count. */
void tdat_buffer_printf(struct tdat_buffer *buffer, const char *format, ...) TDAT_PRINTF(2, 3);

static inline struct tdat_error *tdat_buffer_error(const struct tdat_buffer *buffer)
{
	return buffer->failed ? tdat_error_nomem() : NULL;
}

static inline struct tdat_span tdat_buffer_span(const struct tdat_buffer *buffer)
{
	return (struct tdat_span){ buffer->data, buffer->size };
}

/* An array that grows. Zeroed, it is empty; free(array.items) ends it. */
#define TDAT_ARRAY(type)         \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

/* Make room for @wanted items in all; false without memory. Items may move. */
#define tdat_array_reserve(array, wanted)                                                      \
	tdat_array_reserve_sized(&(array)->items, &(array)->capacity, sizeof(*(array)->items), \
				 wanted)

/* The same for one more item, in a hot loop. */
#define tdat_array_make_room(array)                    \
	(likely((array)->count < (array)->capacity) || \
	 tdat_array_reserve(array, (array)->count + 1))

/* Append a zeroed item and return it, or NULL without memory. Items may move. */
#define tdat_array_push(array)                              \
	((__typeof__((array)->items))tdat_array_push_sized( \
		&(array)->items, &(array)->count, &(array)->capacity, sizeof(*(array)->items)))

#define tdat_array_for_each(item, array)                         \
	for (__typeof__(*(array)->items) *item = (array)->items; \
	     (item) && (item) < (array)->items + (array)->count; (item)++)

bool tdat_array_reserve_sized(void *items, size_t *capacity, size_t item_size, size_t wanted);
void *tdat_array_push_sized(void *items, size_t *count, size_t *capacity, size_t item_size);

/*
 * Before filling memory that another core has used: take its cache lines back in one sweep. Between
 * dies that is several times faster than fetching them store by store.
 */
static inline void tdat_claim(void *memory, size_t size)
{
	if (size)
		memset(memory, 0, size);
}

/* malloc() for memory that is about to be filled. Huge pages spare it hundreds of faults a MiB. */
void *tdat_allocate_dense(size_t size);

/* calloc() for a hash table, each of whose pages would fault twice: when read, and when written. */
void *tdat_allocate_table(size_t size);

/* malloc() for a smaller fill: one call maps the pages, in half the time of a fault for each. */
void *tdat_allocate_mapped(size_t size);

#endif
