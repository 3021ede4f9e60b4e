// SPDX-License-Identifier: MIT
/*
 * Merging a slice, by a winner tree over keys of one word:
 *
 *	time since the slice's start | number of the strand
 *
 * Which CPU has the next event is as good as random, so a heap would mispredict a branch or two
 * for every event. Here a level costs one comparison and no branch. Node 1 is the root, the
 * children of n are 2n and 2n + 1, and the leaves follow the inner nodes.
 */
#include "read/cursor/slice.h"

#define STRAND_BITS 14
#define NO_KEY UINT64_MAX
/* How many events ahead in a strand. A processor follows only a few strands by itself. */
#define PREFETCH_LEAD 4
/* A strand that has won so often in a row is taken to have the trace to itself for a while. */
#define LONG_STREAK 8

_Static_assert(TDAT_BATCH_CAPACITY < 1 << STRAND_BITS, "each event may have its own strand");

bool tdat_slice_reset(struct tdat_slice *slice, size_t tracks)
{
	size_t strands = MIN(tracks, TDAT_BATCH_CAPACITY);

	slice->size = slice->count = slice->strands.count = slice->segments.count = 0;
	return tdat_array_reserve(&slice->strands, strands) &&
	       tdat_array_reserve(&slice->tree, 2 * strands) &&
	       tdat_array_reserve(&slice->segments, TDAT_BATCH_CAPACITY);
}

void tdat_slice_release(struct tdat_slice *slice)
{
	free(slice->strands.items);
	free(slice->segments.items);
	free(slice->tree.items);
	tdat_block_free_list(slice->retired);
}

struct tree {
	uint64_t *nodes;
	size_t leaves;
};

/* Give @strand a new key, and return the winner. */
static inline uint64_t update(struct tree tree, size_t strand, uint64_t key)
{
	for (size_t node = tree.leaves + strand; node > 1; node /= 2) {
		tree.nodes[node] = key;
		key = MIN(key, tree.nodes[node ^ 1]);
	}
	return tree.nodes[1] = key;
}

static uint64_t winner_among(struct tree tree, size_t first, size_t end)
{
	uint64_t best = NO_KEY;

	for (first += tree.leaves, end += tree.leaves; first < end; first /= 2, end /= 2) {
		if (first % 2)
			best = MIN(best, tree.nodes[first]);
		if (end % 2)
			best = MIN(best, tree.nodes[end - 1]);
		first += first % 2;
	}
	return best;
}

/*
 * Two kinds of event lie outside the slice's time, and only have to stay on their side of all
 * others: one whose CPU's time has gone back, and the exit of a leaf that has joined its entry.
 */
static inline uint64_t key_of(const struct tdat_event *event, uint64_t start, size_t strand)
{
	uint64_t offset = event->time - start;

	if (unlikely(offset > TDAT_SLICE_DURATION))
		return (event->time < start ? 0 : TDAT_SLICE_DURATION + 1) << STRAND_BITS | strand;
	return offset << STRAND_BITS | strand;
}

/* Step over a strand's next event, and return the key of the one after it. */
static inline uint64_t step(struct tdat_segment *events, uint64_t start, size_t strand)
{
	if (unlikely(++events->next == events->end)) {
		if (!events->sequel)
			return NO_KEY;
		*events = *events->sequel;
	}
	__builtin_prefetch(events->next + PREFETCH_LEAD);
	__builtin_prefetch(events->next->data + events->next->size);
	return key_of(events->next, start, strand);
}

static inline const struct tdat_event **
deliver_exit(struct tdat_event *entry, struct tdat_event *exit, const struct tdat_event **out)
{
	entry->flags |= TDAT_EVENT_LEAF_ENTRY;
	exit->flags |= TDAT_EVENT_LEAF_EXIT;
	*out = exit;
	return out + 1;
}

/*
 * Deliver the events of the winning strand, number @index, for as long as it has the next two. Its
 * segment's last ones stay too, so the tree sees every leaf that may be in doubt.
 */
static const struct tdat_event **take_run(struct tree tree, struct tdat_strand *strand,
					  uint64_t start, size_t index,
					  const struct tdat_event **out)
{
	const uint64_t rival =
		MIN(winner_among(tree, 0, index), winner_among(tree, index + 1, tree.leaves));
	const struct tdat_leaf_rule leaves = *strand->leaves;
	struct tdat_event *event = strand->events.next, *end = strand->events.end;

	while (end - event > 2 && key_of(event, start, index) < rival &&
	       key_of(event + 1, start, index) < rival) {
		if (likely(!(event->flags & TDAT_EVENT_HIDDEN)))
			*out++ = event;
		if (tdat_is_leaf(&leaves, event, event + 1)) {
			out = deliver_exit(event, event + 1, out);
			event++;
		}
		event++;
	}
	strand->events.next = event;
	update(tree, index, key_of(event, start, index));
	return out;
}

void tdat_slice_merge(struct tdat_slice *slice)
{
	const struct tree tree = { slice->tree.items, slice->strands.count };
	struct tdat_strand *strands = slice->strands.items;
	const struct tdat_event **out = slice->events;
	const uint64_t start = slice->start;
	size_t streak = 0;

	if (!tree.leaves)
		return;
	tdat_claim(slice->events, slice->size * sizeof(*slice->events));
	for (size_t i = 0; i < tree.leaves; i++) {
		tree.nodes[tree.leaves + i] = key_of(strands[i].events.next, start, i);
		__builtin_prefetch(strands[i].events.next + PREFETCH_LEAD / 2);
		__builtin_prefetch(strands[i].events.next->data);
	}
	for (size_t node = tree.leaves - 1; node; node--)
		tree.nodes[node] = MIN(tree.nodes[2 * node], tree.nodes[2 * node + 1]);

	for (uint64_t winner = tree.nodes[1]; winner != NO_KEY;) {
		size_t index = winner % (1 << STRAND_BITS);
		struct tdat_strand *strand = &strands[index];
		struct tdat_event *event = strand->events.next, *next;
		uint64_t key = step(&strand->events, start, index);

		if (likely(!(event->flags & TDAT_EVENT_HIDDEN)))
			*out++ = event;
		winner = update(tree, index, key);
		streak = (streak + 1) & -(size_t)(key == winner);
		next = strand->events.next;
		if (key != NO_KEY && tdat_is_leaf(strand->leaves, event, next) &&
		    (key == winner ||
		     key == winner_among(tree, strand->first_sibling, strand->siblings_end))) {
			out = deliver_exit(event, next, out);
			winner = update(tree, index, step(&strand->events, start, index));
		} else if (unlikely(streak >= LONG_STREAK) && key != NO_KEY) {
			out = take_run(tree, strand, start, index, out);
			winner = tree.nodes[1];
			streak = 0;
		}
	}
	slice->count = (size_t)(out - slice->events);
	slice->strands.count = 0;
}
