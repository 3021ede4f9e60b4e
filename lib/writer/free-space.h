/* SPDX-License-Identifier: MIT */
/* Handing out the places of a file, so that it grows only when no gap will do. */
#ifndef TDAT_WRITER_FREE_SPACE_H
#define TDAT_WRITER_FREE_SPACE_H

#include "base/buffer.h"

struct tdat_place {
	uint64_t start, end;
};

struct tdat_places {
	struct tdat_place *items;
	size_t count, capacity;
};

struct tdat_free_space {
	struct tdat_places gaps; /* in order; none touches another, or the tail */
	uint64_t tail;		 /* all from here on is free */
};

static inline uint64_t tdat_place_size(struct tdat_place place)
{
	return place.end - place.start;
}

/* The lowest free place of @size bytes. */
struct tdat_place tdat_free_space_take(struct tdat_free_space *space, uint64_t size);

/* Give *@place back, and widen it to the gap that it is then part of. The tail's has no end. */
struct tdat_error *tdat_free_space_return(struct tdat_free_space *space, struct tdat_place *place);

#endif
