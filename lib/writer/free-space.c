// SPDX-License-Identifier: MIT
#include "writer/free-space.h"

static void remove_gap(struct tdat_places *gaps, size_t index)
{
	memmove(&gaps->items[index], &gaps->items[index + 1],
		(--gaps->count - index) * sizeof(*gaps->items));
}

struct tdat_place tdat_free_space_take(struct tdat_free_space *space, uint64_t size)
{
	struct tdat_places *gaps = &space->gaps;

	for (size_t i = 0; i < gaps->count; i++) {
		const struct tdat_place place = { gaps->items[i].start,
						  gaps->items[i].start + size };

		if (place.end > gaps->items[i].end)
			continue;
		gaps->items[i].start = place.end;
		if (place.end == gaps->items[i].end)
			remove_gap(gaps, i);
		return place;
	}
	space->tail += size;
	return (struct tdat_place){ space->tail - size, space->tail };
}

struct tdat_error *tdat_free_space_return(struct tdat_free_space *space, struct tdat_place *place)
{
	struct tdat_places *gaps = &space->gaps;
	size_t at = 0;

	if (!tdat_array_reserve(gaps, gaps->count + 1))
		return tdat_error_nomem();
	while (at < gaps->count && gaps->items[at].end < place->start)
		at++;
	while (at < gaps->count && gaps->items[at].start <= place->end) {
		place->start = MIN(place->start, gaps->items[at].start);
		place->end = MAX(place->end, gaps->items[at].end);
		remove_gap(gaps, at);
	}
	if (place->end == space->tail) {
		space->tail = place->start;
		place->end = UINT64_MAX;
		return NULL;
	}
	memmove(&gaps->items[at + 1], &gaps->items[at], (gaps->count++ - at) * sizeof(*place));
	gaps->items[at] = *place;
	return NULL;
}
