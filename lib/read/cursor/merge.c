// SPDX-License-Identifier: MIT
#include "read/cursor/merge.h"

#include "read/cpu-stats.h"

/* Plain bytes that may have been loaded, for each thread, before any iterator needs them. */
#define READ_AHEAD_BUDGET (2 * MIB)
/* Stored bytes from which a track's list is worth a task. */
#define LONG_TRACK_SIZE (64 * KIB)

/* By the order of the iterators. */
static int compare_with_iter(const void *source, const void *iter)
{
	const struct tdat_block_source *a = source;
	const struct tdat_block_source *b = &((const struct tdat_merge_iter *)iter)->iter.source;

	return tdat_compare(a->input, b->input)
		       ?: tdat_compare(a->instance_number, b->instance_number)
		       ?: tdat_compare(a->cpu, b->cpu);
}

/* Make iterator @index that of @source. Tracks never vanish, so if another is there, this one is
 * new.
 */
static struct tdat_error *open_iter(struct tdat_merge *merge, size_t index,
				    const struct tdat_block_source *source)
{
	struct tdat_error *err;
	struct tdat_cpu_iter *iter;

	if (index < merge->iters.count && !compare_with_iter(source, &merge->iters.items[index])) {
		iter = &merge->iters.items[index].iter;
		iter->source = *source;
		if (iter->plan.open_ended)
			iter->plan.end = source->track->chunks.count;
		return NULL;
	}
	if (!tdat_array_push(&merge->iters))
		return tdat_error_nomem();
	memmove(&merge->iters.items[index + 1], &merge->iters.items[index],
		(merge->iters.count - 1 - index) * sizeof(*merge->iters.items));
	merge->iters.items[index] = (struct tdat_merge_iter){ .iter.source = *source };
	iter = &merge->iters.items[index].iter;
	if ((err = tdat_chunk_plan_make(&iter->plan, source)))
		return err;
	for (struct tdat_chunk_plan plan = iter->plan; plan.next < plan.end;
	     tdat_chunk_plan_advance(&plan, 1))
		merge->stored_total += source->track->chunks.items[plan.next].extent.stored_size;
	return NULL;
}

struct listing {
	struct tdat_task task;
	struct tdat_model *model;
	const struct tdat_instance *instance;
	struct tdat_track *track;
};

static void list_track(struct tdat_task *task, unsigned int thread)
{
	struct listing *listing = container_of(task, struct listing, task);

	tdat_model_try_listing(listing->model, listing->instance, listing->track);
}

/* Without an index, listing takes a read for each chunk. So the threads share the tracks. */
static void list_ahead(struct tdat_pool *pool, const struct tdat_merge_input *input,
		       struct tdat_instance *instance, unsigned int instance_number)
{
	struct tdat_model *model = input->reader->model;
	TDAT_AUTO(tdat_freep) struct listing *listings = NULL;
	size_t count = 0;

	if (model->info.indexed || !(listings = calloc(instance->tracks.count, sizeof(*listings))))
		return;
	tdat_array_for_each(track, &instance->tracks) {
		if (!track->compressed || track->info.size < LONG_TRACK_SIZE ||
		    !tdat_selector_has_track(&input->selector, instance_number, track->info.cpu))
			continue;
		listings[count] = (struct listing){ { 0 }, model, instance, track };
		tdat_pool_submit(pool, &listings[count++].task, list_track);
	}
	while (count--)
		tdat_pool_wait(pool, &listings[count].task);
}

/* Open the iterators of one instance from *@opened on, and count them in. */
static struct tdat_error *open_instance(struct tdat_merge *merge,
					const struct tdat_merge_input *input,
					struct tdat_instance *instance, size_t *opened)
{
	struct tdat_model *model = input->reader->model;
	struct tdat_block_source source = {
		.reader = input->reader,
		.input = (unsigned int)(input - merge->inputs.items),
		.instance_number = (unsigned int)(instance - model->instances.items),
		.instance = instance,
		.clock = &input->clock,
		.selector = &input->selector,
		.unpackers = merge->loader.unpackers,
	};
	size_t first = *opened;
	struct tdat_error *err;

	list_ahead(merge->loader.pool, input, instance, source.instance_number);
	tdat_array_for_each(track, &instance->tracks) {
		source.track = track;
		source.cpu = track->info.cpu;
		if (!tdat_selector_has_track(&input->selector, source.instance_number, source.cpu))
			continue;
		if ((err = tdat_model_list_chunks(model, instance, track)) ||
		    (track->chunks.count && (err = open_iter(merge, (*opened)++, &source))))
			return err;
	}
	for (size_t i = first; i < *opened; i++)
		merge->iters.items[i].siblings_end = *opened;
	return NULL;
}

struct input_iters {
	struct tdat_merge *merge;
	unsigned int input;
};

static void note_dropped(void *context, const struct tdat_cpu_stats *stats)
{
	const struct input_iters *of = context;
	const struct tdat_block_source source = {
		.input = of->input,
		.instance_number = stats->instance,
		.cpu = stats->cpu,
	};
	struct tdat_merge_iter *found =
		bsearch(&source, of->merge->iters.items, of->merge->iters.count, sizeof(*found),
			compare_with_iter);

	if (found)
		found->iter.dropped = stats->dropped;
}

/* Those that exist keep their place in their tracks, which may have grown. No task may be running.
 */
static struct tdat_error *open_iters(struct tdat_merge *merge)
{
	struct tdat_error *err;
	size_t opened = 0;

	tdat_array_for_each(input, &merge->inputs)
		tdat_array_for_each(instance, &input->reader->model->instances)
			if ((err = open_instance(merge, input, instance, &opened)))
				return err;
	tdat_array_for_each(iter, &merge->iters)
		tdat_cpu_iter_rebind(&iter->iter);
	for (unsigned int i = 0; opened && i < merge->inputs.count; i++)
		tdat_walk_cpu_stats(merge->inputs.items[i].reader->model, note_dropped,
				    &(struct input_iters){ merge, i });
	return NULL;
}

static void forecast(struct tdat_merge *merge, size_t index)
{
	struct tdat_head need = { .iter = index };

	if (!tdat_cpu_iter_forecast(&merge->iters.items[index].iter, &merge->loader, &need.time))
		need = TDAT_NO_HEAD;
	tdat_winner_tree_update(&merge->needs, index, need);
}

/* With many tracks, the budget does not reach for a block of each. */
static void read_ahead(struct tdat_merge *merge)
{
	struct tdat_loader *loader = &merge->loader;
	size_t budget = tdat_pool_threads(loader->pool) * (size_t)READ_AHEAD_BUDGET, index;

	while (loader->bytes_ahead < budget &&
	       (index = tdat_winner(&merge->needs).iter) != TDAT_NO_ITER &&
	       tdat_cpu_iter_queue_block(&merge->iters.items[index].iter, loader))
		forecast(merge, index);
}

struct tdat_error *tdat_merge_refill(struct tdat_merge *merge, size_t index)
{
	struct tdat_cpu_iter *iter = &merge->iters.items[index].iter;
	struct tdat_error *err = NULL;

	tdat_cpu_iter_leave_block(iter, &merge->loader);
	while (!err && !iter->next && tdat_cpu_iter_has_blocks(iter)) {
		err = tdat_cpu_iter_next_block(iter, &merge->loader);
		forecast(merge, index);
		read_ahead(merge);
	}
	return err || iter->next ? err : tdat_cpu_iter_run_dry(iter, &merge->loader);
}

struct tdat_error *tdat_merge_open(struct tdat_merge *merge)
{
	struct tdat_error *err;

	if ((err = open_iters(merge)))
		return err;
	if (!tdat_winner_tree_reset(&merge->needs, merge->iters.count))
		return tdat_error_nomem();
	merge->loader.iter_count = merge->iters.count;
	for (size_t i = 0; i < merge->iters.count; i++)
		forecast(merge, i);
	read_ahead(merge);
	return NULL;
}

void tdat_merge_drop_iters(struct tdat_merge *merge)
{
	tdat_array_for_each(iter, &merge->iters)
		tdat_cpu_iter_drop(&iter->iter, &merge->loader);
	merge->iters.count = 0;
	merge->stored_total = merge->loader.stored_reached = 0;
}

void tdat_merge_pause(struct tdat_merge *merge)
{
	tdat_array_for_each(iter, &merge->iters)
		tdat_cpu_iter_pause(&iter->iter, &merge->loader);
}

void tdat_merge_release(struct tdat_merge *merge)
{
	tdat_loader_release(&merge->loader);
	tdat_array_for_each(iter, &merge->iters)
		tdat_cpu_iter_release(&iter->iter);
	tdat_array_for_each(input, &merge->inputs)
		tdat_selector_release(&input->selector);
	free(merge->iters.items);
	free(merge->inputs.items);
	free(merge->needs.nodes);
	free(merge->strides.nodes);
}
