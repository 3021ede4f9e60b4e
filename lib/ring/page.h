/* SPDX-License-Identifier: MIT */
/*
 * Walking the records of a ring-buffer page, with every length checked.
 *
 *	u64 time | long commit | records ... | long count of lost events, if flagged
 *
 * The commit word holds the records' size and two loss flags. A record starts with a u32 that
 * holds a 5-bit type and a 27-bit time delta, in the order of the machine's bit fields.
 */
#ifndef TDAT_RING_PAGE_H
#define TDAT_RING_PAGE_H

#include "base/endian.h"
#include "base/error.h"

#define TDAT_COMMIT_SIZE_MASK ((1u << 27) - 1)
#define TDAT_COMMIT_LOST_STORED (1u << 30)
#define TDAT_COMMIT_LOST (1u << 31)
#define TDAT_DELTA_BITS 27
#define TDAT_TYPE_BITS 5

enum tdat_record_type {
	TDAT_RECORD_LONG_EVENT = 0, /* the next word holds the length */
	TDAT_RECORD_MAX_SHORT = 28, /* 1 to 28: the length in words */
	TDAT_RECORD_PADDING = 29,
	TDAT_RECORD_TIME_EXTEND = 30,
	TDAT_RECORD_TIME_STAMP = 31,
};

struct tdat_page_layout {
	uint32_t page_size;
	uint8_t long_size; /* the kernel's */
	bool big_endian;
	bool old_format; /* the record headers of kernels before 2.6.30 */
};

static inline size_t tdat_page_header_size(const struct tdat_page_layout *layout)
{
	return sizeof(uint64_t) + layout->long_size;
}

/* Events that the kernel dropped, or that damage took. Losses add up member by member. */
struct tdat_loss {
	uint64_t count;
	uint32_t marks;	    /* pages that were flagged, and holes; 0 if nothing was lost */
	uint32_t uncounted; /* flagged pages that had no room for a count */
	uint32_t holes;	    /* unreadable data that a cursor passed over; never in a file */
};

static inline void tdat_loss_add_hole(struct tdat_loss *loss)
{
	loss->marks++;
	loss->holes++;
}

static inline bool tdat_loss_is_flagged(const struct tdat_loss *loss)
{
	return loss->marks > loss->holes;
}

static inline void tdat_loss_add(struct tdat_loss *sum, const struct tdat_loss *more)
{
	sum->count += more->count;
	sum->marks += more->marks;
	sum->uncounted += more->uncounted;
	sum->holes += more->holes;
}

struct tdat_record {
	uint64_t time;
	const uint8_t *data;
	uint32_t size; /* a multiple of 4, and at least 4 */
};

struct tdat_page_walk {
	const uint8_t *page;
	const uint8_t *next;
	const uint8_t *end;
	uint64_t time;
	struct tdat_loss loss; /* before the page's first event */
	bool big_endian;
	bool old_format;
	const char *fault; /* why the walk ended early, or NULL */
};

/* Start at @page. A bad header gives a walk with no records and a fault. */
void tdat_page_begin(struct tdat_page_walk *walk, const struct tdat_page_layout *layout,
		     const uint8_t *page);

bool tdat_page_next_slow(struct tdat_page_walk *walk, struct tdat_record *record);

struct tdat_record_header {
	uint32_t type;
	uint32_t delta;
};

static inline struct tdat_record_header tdat_record_header(const uint8_t *record, bool big_endian)
{
	uint32_t word = tdat_load32(record, big_endian);

	if (big_endian)
		return (struct tdat_record_header){ word >> TDAT_DELTA_BITS,
						    word & ((1u << TDAT_DELTA_BITS) - 1) };
	return (struct tdat_record_header){ word & ((1u << TDAT_TYPE_BITS) - 1),
					    word >> TDAT_TYPE_BITS };
}

static inline void tdat_store_record_header(uint8_t *record, struct tdat_record_header header,
					    bool big_endian)
{
	tdat_store32(record,
		     big_endian ? header.type << TDAT_DELTA_BITS | header.delta
				: header.delta << TDAT_TYPE_BITS | header.type,
		     big_endian);
}

/* The time after a record that comes at @time and has the second word @word. */
uint64_t tdat_time_after_record(uint64_t time, struct tdat_record_header header, uint64_t word);

/* Step to the next event. False at the end of the page, or at a fault. */
static inline bool tdat_page_next(struct tdat_page_walk *walk, struct tdat_record *record)
{
	size_t left = (size_t)(walk->end - walk->next);
	struct tdat_page_walk slow_walk;
	struct tdat_record slow_record;
	bool found;

	if (likely(left >= sizeof(uint32_t) && !walk->old_format)) {
		struct tdat_record_header header = tdat_record_header(walk->next, walk->big_endian);
		uint32_t size = header.type * 4;

		if (likely(header.type - 1 < TDAT_RECORD_MAX_SHORT &&
			   size <= left - sizeof(uint32_t))) {
			walk->time += header.delta;
			*record = (struct tdat_record){ walk->time, walk->next + sizeof(uint32_t),
							size };
			walk->next = record->data + size;
			return true;
		}
	}
	/* Copies, so that the caller's walk and record can stay in registers. */
	slow_walk = *walk;
	found = tdat_page_next_slow(&slow_walk, &slow_record);
	walk->next = slow_walk.next;
	walk->end = slow_walk.end;
	walk->time = slow_walk.time;
	walk->fault = slow_walk.fault;
	if (found)
		*record = slow_record;
	return found;
}

/* The id of a record's event type, which every kernel puts first. */
static inline uint16_t tdat_record_id(const struct tdat_record *record,
				      const struct tdat_page_layout *layout)
{
	/* Before 2.6.30 it had one byte. */
	return layout->old_format ? record->data[0] : tdat_load16(record->data, layout->big_endian);
}

/* NULL if the walk met no fault. @page_offset is the page's place among its CPU's pages. */
struct tdat_error *tdat_page_error(const struct tdat_page_walk *walk, uint64_t page_offset);

#endif
