/* SPDX-License-Identifier: MIT */
/* Unpacking a part of a chunk: what a reader needs, and what a codec can tell it unasked. */
#ifndef TDAT_CODEC_OUTLINE_H
#define TDAT_CODEC_OUTLINE_H

#include "ring/page.h"

/* A bit for each four bytes of an event. The last bit stands for all from there on. */
static inline uint64_t tdat_word_bit(size_t offset)
{
	return (uint64_t)1 << MIN(offset / sizeof(uint32_t), 63);
}

#define TDAT_ALL_WORDS UINT64_MAX
/* An event whose first word is not needed may lie anywhere, and not where its page has it. */
#define TDAT_IN_PLACE tdat_word_bit(0)

/* Which parts of which events are going to be read. */
struct tdat_needs {
	uint64_t (*words)(const void *context, uint16_t id);
	const void *context;
	/* Unread events may be left out, but for the first, the last and those beside a loss. */
	bool skips;
};

struct tdat_outline_event {
	uint64_t time;	 /* raw */
	uint32_t offset; /* of its data, in the room for the pages */
	uint16_t size;
	uint16_t id;
};

/* The events from one loss to the next. */
struct tdat_outline_stretch {
	struct tdat_loss loss; /* before them; only the first stretch may have none */
	uint64_t loss_time;    /* of the page that marks it */
	size_t end;	       /* among all events; each starts where the one before it ends */
};

/* What walking a chunk's pages would give, all of it sound. Only the needed words are unpacked. */
struct tdat_outline {
	const struct tdat_outline_event *events;
	const struct tdat_outline_stretch *stretches;
	size_t stretch_count;
};

#endif
