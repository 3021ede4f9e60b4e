/* SPDX-License-Identifier: MIT */
/* Which chunks of a track have to be read for a choice. Reading more would give the same events. */
#ifndef TDAT_READ_ROUTE_H
#define TDAT_READ_ROUTE_H

#include "read/block.h"

struct tdat_route {
	size_t next;
	size_t end;
	bool open_ended; /* the track is still arriving, and all of it is read */
	bool *skipped;	 /* by chunk; NULL if none between .next and .end is */
};

/* The track is listed, and its choice settled. free(.skipped) ends the route. */
struct tdat_error *tdat_route_plan(struct tdat_route *route,
				   const struct tdat_block_source *source);

static inline bool tdat_route_has(const struct tdat_route *route, size_t chunk)
{
	return chunk < route->end && !(route->skipped && route->skipped[chunk]);
}

/* Step over @count chunks, and over those that are skipped after them. */
static inline void tdat_route_advance(struct tdat_route *route, size_t count)
{
	for (route->next += count; route->next < route->end && !tdat_route_has(route, route->next);)
		route->next++;
}

#endif
