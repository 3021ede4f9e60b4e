// SPDX-License-Identifier: MIT
/*
 * Where to cut is found by merging a sample. Each track is divided into strides, which count as
 * one event each, at their latest time. The earliest strides are taken whole until the slice is
 * half full, and the last of them is the cut. What the other tracks have before the cut is less
 * than a stride each, and so fits the other half.
 *
 * An event whose time has gone back comes right after the one before it, as if it had the latest
 * time of its track so far. So the slices together have the order that one merge would give.
 */
#include "read/cursor/slicer.h"

#define LONGEST_STRIDE 256
/* A slice keeps its retired blocks alive, so with large or sparse events it ends early. */
#define RETIRED_LIMIT (512 * KIB)
/* Events that have gone back in time leave room for the exits of the leaves that are cut. */
#define LAGGARD_LIMIT (TDAT_BATCH_CAPACITY - 64)

static uint64_t latest_time(const struct tdat_cpu_iter *iter, const struct tdat_event *end)
{
	uint64_t latest = end[-1].time;

	if (unlikely(!iter->current->rises))
		for (const struct tdat_event *event = iter->next; event < end; event++)
			latest = MAX(latest, event->time);
	return latest;
}

static void mark_stride(struct tdat_merge *merge, size_t index)
{
	struct tdat_merge_iter *track = &merge->iters.items[index];
	const struct tdat_cpu_iter *iter = &track->iter;
	struct tdat_head head = TDAT_NO_HEAD;

	if (iter->next) {
		track->stride_end =
			iter->next + MIN(merge->stride, (size_t)(iter->end - iter->next));
		head = (struct tdat_head){ latest_time(iter, track->stride_end), index };
		__builtin_prefetch(track->stride_end - 1 +
				   MIN(merge->stride, (size_t)(iter->end - track->stride_end)));
	}
	tdat_winner_tree_update(&merge->strides, index, head);
}

struct tdat_error *tdat_slicer_start(struct tdat_merge *merge)
{
	struct tdat_error *err = tdat_merge_open(merge);

	if (err)
		return err;
	if (!tdat_winner_tree_reset(&merge->strides, merge->iters.count))
		return tdat_error_nomem();
	merge->stride = MAX(1, MIN(merge->slice_size / merge->strides.iters, LONGEST_STRIDE));
	for (size_t i = 0; i < merge->iters.count; i++) {
		if (!merge->iters.items[i].iter.next && (err = tdat_merge_refill(merge, i)))
			return err;
		mark_stride(merge, i);
	}
	return NULL;
}

/* Give @slice the track's next events up to @end, which is in their block. */
static void take(struct tdat_slice *slice, struct tdat_merge_iter *track, struct tdat_event *end)
{
	struct tdat_cpu_iter *iter = &track->iter;
	struct tdat_taken *taken = &track->taken;

	if (!taken->last || taken->last->end != iter->next) {
		struct tdat_segment *added = &slice->segments.items[slice->segments.count++];

		*added = (struct tdat_segment){ .next = iter->next };
		*(taken->last ? &taken->last->sequel : &taken->first) = added;
		taken->last = added;
	}
	taken->last->end = end;
	taken->latest = MAX(taken->latest, latest_time(iter, end));
	slice->size += (size_t)(end - iter->next);
	iter->next = end;
}

/* The same for events that may end a stride or a block. */
static struct tdat_error *advance(struct tdat_merge *merge, struct tdat_slice *slice, size_t index,
				  struct tdat_event *end)
{
	struct tdat_merge_iter *track = &merge->iters.items[index];
	struct tdat_error *err = NULL;

	take(slice, track, end);
	if (end == track->iter.end)
		err = tdat_merge_refill(merge, index);
	mark_stride(merge, index);
	return err;
}

static uint64_t earliest_time(const struct tdat_merge *merge)
{
	uint64_t earliest = UINT64_MAX;

	tdat_array_for_each(track, &merge->iters)
		if (track->iter.next)
			earliest = MIN(earliest, track->iter.next->time);
	return earliest;
}

static struct tdat_error *take_strides(struct tdat_merge *merge, struct tdat_slice *slice,
				       struct tdat_head *cut)
{
	uint64_t end = slice->start + MIN(TDAT_SLICE_DURATION, UINT64_MAX - slice->start);
	const struct tdat_head limit = { MIN(end, merge->horizon), TDAT_NO_ITER };
	struct tdat_error *err;

	do {
		struct tdat_head next = tdat_winner(&merge->strides);

		if (!tdat_head_precedes(next, limit)) {
			*cut = limit;
			return NULL;
		}
		if (tdat_head_precedes(*cut, next))
			*cut = next;
		err = advance(merge, slice, next.iter, merge->iters.items[next.iter].stride_end);
	} while (!err && slice->size < merge->slice_size &&
		 merge->loader.retired_bytes < RETIRED_LIMIT);
	return err;
}

static bool is_before(const struct tdat_event *event, size_t index, struct tdat_head cut)
{
	return tdat_head_precedes((struct tdat_head){ event->time, index }, cut);
}

/* The track's stride has an event that is not before the cut, or it would have been taken. */
static void take_up_to_cut(struct tdat_slice *slice, struct tdat_merge_iter *track, size_t index,
			   struct tdat_head cut)
{
	struct tdat_event *last = track->iter.next;

	if (!last || index == cut.iter || !is_before(last, index, cut))
		return;
	if (likely(track->iter.current->rises))
		for (size_t left = (size_t)(track->stride_end - last); left > 1; left -= left / 2)
			last += is_before(last + left / 2, index, cut) ? left / 2 : 0;
	else
		while (is_before(last + 1, index, cut))
			last++;
	take(slice, track, last + 1);
}

static const struct tdat_leaf_rule *leaves_of(const struct tdat_merge *merge,
					      const struct tdat_merge_iter *track)
{
	return &merge->inputs.items[track->iter.source.input].leaves;
}

/* The track of the instance from @first on whose leaf the cut goes through, or TDAT_NO_ITER. */
static size_t find_parted_leaf(const struct tdat_merge *merge, size_t first)
{
	const struct tdat_merge_iter *tracks = merge->iters.items;
	struct tdat_head before = { 0, 0 }, after = TDAT_NO_HEAD;

	if (!leaves_of(merge, &tracks[first])->is_pair)
		return TDAT_NO_ITER;
	for (size_t i = first; i < tracks[first].siblings_end; i++) {
		if (tracks[i].taken.last && tracks[i].taken.latest >= before.time)
			before = (struct tdat_head){ tracks[i].taken.latest, i };
		if (tracks[i].iter.next && is_before(tracks[i].iter.next, i, after))
			after = (struct tdat_head){ tracks[i].iter.next->time, i };
	}
	if (before.iter != after.iter || !tracks[after.iter].taken.last ||
	    !tdat_is_leaf(leaves_of(merge, &tracks[first]), tracks[after.iter].taken.last->end - 1,
			  tracks[after.iter].iter.next))
		return TDAT_NO_ITER;
	return after.iter;
}

/* If the last event taken is a leaf's exit, what has gone back in time moves up with it. */
static struct tdat_error *take_laggards(struct tdat_merge *merge, struct tdat_slice *slice,
					size_t index, struct tdat_head cut)
{
	const struct tdat_cpu_iter *iter = &merge->iters.items[index].iter;
	struct tdat_error *err = NULL;

	while (iter->next && is_before(iter->next, index, cut) && slice->size < LAGGARD_LIMIT)
		err = advance(merge, slice, index, iter->next + 1);
	return err;
}

static struct tdat_error *mend_leaves(struct tdat_merge *merge, struct tdat_slice *slice,
				      size_t first, struct tdat_head cut)
{
	struct tdat_error *err = NULL;
	size_t index;

	while (!err && slice->size < TDAT_BATCH_CAPACITY &&
	       (index = find_parted_leaf(merge, first)) != TDAT_NO_ITER)
		err = advance(merge, slice, index, merge->iters.items[index].iter.next + 1)
			      ?: take_laggards(merge, slice, index, cut);
	return err;
}

/* Turn what was taken from the tracks of the instance from @first on into strands. */
static void make_strands(struct tdat_merge *merge, struct tdat_slice *slice, size_t first)
{
	struct tdat_merge_iter *tracks = merge->iters.items;
	struct tdat_strand *strands = slice->strands.items;
	size_t first_strand = slice->strands.count;

	for (size_t i = first; i < tracks[first].siblings_end; i++) {
		if (!tracks[i].taken.first)
			continue;
		strands[slice->strands.count++] = (struct tdat_strand){
			.events = *tracks[i].taken.first,
			.leaves = leaves_of(merge, &tracks[i]),
			.first_sibling = (uint32_t)first_strand,
		};
		tracks[i].taken = (struct tdat_taken){ 0 };
	}
	for (size_t i = first_strand; i < slice->strands.count; i++)
		strands[i].siblings_end = (uint32_t)slice->strands.count;
}

struct tdat_error *tdat_slicer_cut(struct tdat_merge *merge, struct tdat_slice *slice)
{
	struct tdat_merge_iter *tracks = merge->iters.items;
	struct tdat_head cut = { 0, 0 };
	struct tdat_error *err;

	if (!tdat_slice_reset(slice, merge->iters.count))
		return tdat_error_nomem();
	slice->start = earliest_time(merge);
	err = take_strides(merge, slice, &cut);
	for (size_t i = 0; i < merge->iters.count; i++)
		take_up_to_cut(slice, &tracks[i], i, cut);
	if (!err && cut.iter != TDAT_NO_ITER)
		err = take_laggards(merge, slice, cut.iter, cut);
	for (size_t first = 0; first < merge->iters.count; first = tracks[first].siblings_end) {
		err = tdat_error_first(err, mend_leaves(merge, slice, first, cut));
		make_strands(merge, slice, first);
	}
	slice->retired = TDAT_TAKE(merge->loader.retired);
	merge->loader.retired_bytes = 0;
	return err;
}
