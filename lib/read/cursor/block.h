/* SPDX-License-Identifier: MIT */
/* A block: consecutive chunks of one track, read, decompressed and split into events. */
#ifndef TDAT_READ_CURSOR_BLOCK_H
#define TDAT_READ_CURSOR_BLOCK_H

#include "base/pool.h"
#include "container/damage.h"
#include "event/event.h"
#include "read/reader.h"
#include "select/selector.h"

/* The track that a block comes from, and how to read it. It does not change while blocks load. */
struct tdat_block_source {
	struct tdat_reader *reader;
	unsigned int input;
	unsigned int instance_number;
	unsigned int cpu;
	const struct tdat_instance *instance;
	struct tdat_track *track;
	const struct tdat_clock *clock;
	const struct tdat_selector *selector;
	struct tdat_unpacker *unpackers; /* one for each thread */
};

static inline struct tdat_track_ref tdat_block_source_ref(const struct tdat_block_source *source)
{
	return (struct tdat_track_ref){ source->reader->model, source->instance, source->track };
}

struct tdat_block {
	struct tdat_origin origin; /* its first loss note is always there, and for event 0 */
	struct tdat_task task;
	struct tdat_block *next; /* in whichever list holds the block */

	const struct tdat_block_source *source;
	size_t first_chunk;
	size_t chunk_count;
	size_t plain_size;
	uint64_t stored_size;

	struct tdat_buffer pages;
	size_t events_before;	       /* how many it held in its last use */
	struct tdat_selected selected; /* if there are events */
	/* A loss that no event of the block follows, and the time of its page if it has one. */
	struct tdat_loss final_loss;
	uint64_t final_loss_time;
	/* What could not be read. The events are those of all the rest. */
	TDAT_ARRAY(struct tdat_fault) faults;
	bool out_of_memory;
	bool rises; /* no event is earlier than the one before it */
};

/* Append the events of a page, for which there is room, with their raw times. */
void tdat_origin_split_page(struct tdat_origin *origin, struct tdat_page_walk *page,
			    struct tdat_page_layout layout);

void tdat_origin_correct_times(struct tdat_origin *origin, const struct tdat_clock *clock);

/* Free @block and all that follow it. */
void tdat_block_free_list(struct tdat_block *block);

/* Aim @block, new or used, at @count chunks from @first on. */
void tdat_block_aim(struct tdat_block *block, const struct tdat_block_source *source, size_t first,
		    size_t count);

/* The task that loads the chunks at which the block is aimed. */
void tdat_block_load(struct tdat_task *task, unsigned int thread);

/* Add a loaded block's faults to @gap, or without one drop its damage. Returns the first fatal one.
 */
struct tdat_error *tdat_block_check(struct tdat_block *block, struct tdat_damage *gap);

/* Add @loss to what precedes the block's first event. */
void tdat_block_inherit_loss(struct tdat_block *block, const struct tdat_loss *loss);

/* Make @block hold nothing but @loss, as a TDAT_EVENT_LOSS_ONLY. */
struct tdat_error *tdat_block_hold_loss(struct tdat_block *block,
					const struct tdat_block_source *source,
					const struct tdat_loss *loss, uint64_t time);

#endif
