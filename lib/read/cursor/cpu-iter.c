// SPDX-License-Identifier: MIT
#include "read/cursor/cpu-iter.h"

struct tdat_error *tdat_loader_init(struct tdat_loader *loader, unsigned int threads)
{
	struct tdat_error *err = tdat_pool_new(threads, &loader->pool);

	if (err)
		return err;
	loader->unpackers = calloc(tdat_pool_threads(loader->pool), sizeof(*loader->unpackers));
	return loader->unpackers ? NULL : tdat_error_nomem();
}

void tdat_loader_release(struct tdat_loader *loader)
{
	unsigned int threads = loader->unpackers ? tdat_pool_threads(loader->pool) : 0;

	tdat_pool_free(loader->pool);
	for (unsigned int i = 0; i < threads; i++)
		tdat_unpacker_release(&loader->unpackers[i]);
	free(loader->unpackers);
	tdat_block_free_list(loader->spare);
	tdat_block_free_list(loader->retired);
}

static void push(struct tdat_block **list, struct tdat_block *block)
{
	block->next = *list;
	*list = block;
}

static struct tdat_block *pop(struct tdat_block **list)
{
	struct tdat_block *block = *list;

	*list = TDAT_TAKE(block->next);
	return block;
}

void tdat_loader_recycle(struct tdat_loader *loader, struct tdat_block *blocks)
{
	while (blocks)
		push(&loader->spare, pop(&blocks));
}

static struct tdat_block *take_block(struct tdat_loader *loader)
{
	return loader->spare ? pop(&loader->spare) : calloc(1, sizeof(struct tdat_block));
}

static bool has_chunks_left(const struct tdat_cpu_iter *iter)
{
	return iter->plan.next < iter->plan.end;
}

bool tdat_cpu_iter_has_blocks(const struct tdat_cpu_iter *iter)
{
	return iter->ahead || has_chunks_left(iter);
}

/* Small chunks are joined, up to half a full one, to make each task worth its handing over. */
static size_t chunks_for_block(const struct tdat_cpu_iter *iter, const struct tdat_loader *loader)
{
	const struct tdat_chunk *chunks = iter->source.track->chunks.items;
	size_t room =
		tdat_chunk_size(loader->iter_count, iter->source.instance->info.page_size) / 2;
	size_t end = iter->plan.next, size = chunks[end++].extent.plain_size;

	while (tdat_chunk_plan_has(&iter->plan, end) &&
	       (size += chunks[end].extent.plain_size) <= room)
		end++;
	return end - iter->plan.next;
}

static void load(struct tdat_task *task, unsigned int thread)
{
	struct tdat_block *block = container_of(task, struct tdat_block, task);
	const struct tdat_event *events;
	size_t i = 1;

	tdat_block_load(task, thread);
	events = block->origin.events.items;
	while (i < block->origin.events.count && events[i - 1].time <= events[i].time)
		i++;
	block->rises = i >= block->origin.events.count;
}

bool tdat_cpu_iter_queue_block(struct tdat_cpu_iter *iter, struct tdat_loader *loader)
{
	struct tdat_block *block = take_block(loader), **tail = &iter->ahead;

	if (!block)
		return false;
	tdat_block_aim(block, &iter->source, iter->plan.next, chunks_for_block(iter, loader));
	tdat_chunk_plan_advance(&iter->plan, block->chunk_count);
	while (*tail)
		tail = &(*tail)->next;
	*tail = block;
	iter->ahead_count++;
	loader->bytes_ahead += block->plain_size;
	tdat_pool_submit(loader->pool, &block->task, load);
	return true;
}

bool tdat_cpu_iter_forecast(const struct tdat_cpu_iter *iter, const struct tdat_loader *loader,
			    uint64_t *time)
{
	*time = iter->last_time + iter->ahead_count * MAX(iter->block_duration, 1);
	/* Enough for every worker to help an iterator that has all the events. */
	return has_chunks_left(iter) && iter->ahead_count < tdat_pool_threads(loader->pool) - 1;
}

/* Start at the first event that the merge has to see, if there is one. */
static void enter_block(struct tdat_cpu_iter *iter, struct tdat_loader *loader)
{
	const struct tdat_selector *selector = iter->source.selector;
	struct tdat_origin *origin = &iter->current->origin;

	tdat_array_for_each(event, &origin->events) {
		if (!iter->arrived && event->time < selector->sought)
			continue;
		if (!(event->flags & TDAT_EVENT_HIDDEN) ||
		    (selector->keep_hidden && event->time >= selector->from)) {
			iter->arrived = true;
			iter->next = event;
			iter->end = origin->events.items + origin->events.count;
			return;
		}
	}
	push(&loader->spare, TDAT_TAKE(iter->current));
}

/* Settle what the first events of @block take from the blocks before, and its last hand on. */
static void join_events(struct tdat_cpu_iter *iter, struct tdat_block *block)
{
	const struct tdat_selector *selector = iter->source.selector;
	const struct tdat_selected *selected = &block->selected;
	struct tdat_event *events = block->origin.events.items;
	struct tdat_loss *first_loss = &block->origin.losses.items->loss;

	if (iter->loss.marks)
		tdat_block_inherit_loss(block, &iter->loss);
	iter->loss = (struct tdat_loss){ 0 };
	if (events->time >= tdat_selector_start(selector) && !iter->past_window) {
		tdat_loss_add(&iter->lost_in_window, first_loss);
	} else if (events->flags & TDAT_EVENT_HIDDEN) {
		*first_loss = (struct tdat_loss){ 0 };
		events->flags &= (uint16_t)~TDAT_EVENT_AFTER_LOSS;
	}
	tdat_loss_add(&iter->lost_in_window, &selected->loss);
	iter->past_window = selected->last_time > selector->to;

	for (size_t i = 0; !iter->ends_shown && i < selected->leading_stacks; i++)
		events[i].flags |= TDAT_EVENT_HIDDEN;
	if (!selected->only_stacks)
		iter->ends_shown = selected->ends_shown;
}

/* Move each loss to the next event that will be delivered. The notes only get fewer. */
static void carry_losses(struct tdat_cpu_iter *iter, struct tdat_origin *origin)
{
	const struct tdat_selector *selector = iter->source.selector;
	struct tdat_loss_note *notes = origin->losses.items;
	bool arrived = iter->arrived;
	size_t next = 0, kept = 0;

	if (!iter->carried.marks && origin->losses.count == 1 && !notes->loss.marks)
		return;
	for (size_t i = 0; i < origin->events.count; i++) {
		struct tdat_event *event = &origin->events.items[i];
		bool is_sought = event->time >= selector->sought;
		bool is_delivered = !(event->flags & TDAT_EVENT_HIDDEN) && (arrived || is_sought);

		arrived |= is_delivered;
		if (next < origin->losses.count && notes[next].index == i) {
			if (notes[next].loss.marks && (is_delivered || is_sought)) {
				tdat_loss_add(&iter->carried, &notes[next].loss);
				iter->carried_time = event->time;
			}
			event->flags &= (uint16_t)~TDAT_EVENT_AFTER_LOSS;
			next++;
		}
		if (!iter->carried.marks || !is_delivered)
			continue;
		event->flags |= TDAT_EVENT_AFTER_LOSS;
		notes[kept++] = (struct tdat_loss_note){ i, iter->carried };
		iter->carried = (struct tdat_loss){ 0 };
	}
	origin->losses.count = kept;
}

static struct tdat_error *announce_losses(const struct tdat_cpu_iter *iter,
					  const struct tdat_loader *loader,
					  const struct tdat_origin *origin)
{
	struct tdat_error *err = NULL;

	tdat_array_for_each(note, &origin->losses) {
		const struct tdat_event *after = &origin->events.items[note->index];

		if (!err && loader->on_loss && note->loss.marks)
			err = loader->on_loss(loader->loss_context, origin->instance,
					      note->index ? after[-1].time : iter->last_time,
					      after->time);
	}
	return err;
}

static struct tdat_error *join_block(struct tdat_cpu_iter *iter, const struct tdat_loader *loader,
				     struct tdat_block *block)
{
	struct tdat_error *err = NULL;

	/* Chunks that were skipped hold events, and none that is shown. */
	if (block->first_chunk != iter->chunks_passed)
		iter->ends_shown = false;
	iter->chunks_passed = block->first_chunk + block->chunk_count;
	if (block->origin.events.count) {
		join_events(iter, block);
		carry_losses(iter, &block->origin);
		err = announce_losses(iter, loader, &block->origin);
		iter->block_duration = block->selected.last_time - block->origin.events.items->time;
		iter->last_time = block->selected.last_time;
	}
	tdat_loss_add(&iter->loss, &block->final_loss);
	if (tdat_loss_is_flagged(&block->final_loss))
		iter->loss_time = block->final_loss_time;
	return err;
}

struct tdat_error *tdat_cpu_iter_next_block(struct tdat_cpu_iter *iter, struct tdat_loader *loader)
{
	struct tdat_block *block;
	struct tdat_error *err;

	if (!iter->ahead && !tdat_cpu_iter_queue_block(iter, loader))
		return tdat_error_nomem();
	block = iter->current = pop(&iter->ahead);
	iter->ahead_count--;
	loader->bytes_ahead -= block->plain_size;
	loader->stored_reached += block->stored_size;
	tdat_pool_wait(loader->pool, &block->task);
	if ((err = tdat_block_check(block, loader->ignores_damage ? NULL : &iter->gap)) ||
	    (err = join_block(iter, loader, block)))
		return err;
	enter_block(iter, loader);
	return NULL;
}

/* Count and carry the loss after the track's last event, as far as it lies within the window. */
static void carry_final_loss(struct tdat_cpu_iter *iter)
{
	struct tdat_loss loss = iter->loss;

	iter->loss = (struct tdat_loss){ 0 };
	if (iter->past_window)
		return;
	/* Unlike a flagged page, a hole at the end may have lasted until any time. */
	if (iter->loss_time < tdat_selector_start(iter->source.selector))
		loss = (struct tdat_loss){ .marks = loss.holes, .holes = loss.holes };
	tdat_loss_add(&iter->lost_in_window, &loss);
	tdat_loss_add(&iter->carried, &loss);
	if (tdat_loss_is_flagged(&loss))
		iter->carried_time = iter->loss_time;
}

/* The track is over, so what is still carried has no event to go to. */
static struct tdat_error *end_track(struct tdat_cpu_iter *iter, struct tdat_loader *loader)
{
	struct tdat_loss loss;
	struct tdat_error *err;

	carry_final_loss(iter);
	loss = iter->carried;
	iter->carried = (struct tdat_loss){ 0 };
	iter->ends_in_loss |= loss.marks > 0;
	if (loader->on_loss && (loss.marks || iter->dropped) &&
	    (err = loader->on_loss(loader->loss_context, iter->source.instance_number,
				   iter->last_time, UINT64_MAX)))
		return err;
	if (!loader->keep_final_losses || !tdat_loss_is_flagged(&loss))
		return NULL;
	if (!(iter->current = take_block(loader)))
		return tdat_error_nomem();
	if ((err = tdat_block_hold_loss(iter->current, &iter->source, &loss, iter->carried_time)))
		return err;
	enter_block(iter, loader);
	return NULL;
}

static void tell_gap(struct tdat_cpu_iter *iter)
{
	if (iter->gap.faults)
		tdat_damage_finish(&iter->gap, tdat_block_source_ref(&iter->source));
}

void tdat_cpu_iter_leave_block(struct tdat_cpu_iter *iter, struct tdat_loader *loader)
{
	iter->next = iter->end = NULL;
	if (iter->current) {
		loader->retired_bytes += iter->current->plain_size;
		push(&loader->retired, TDAT_TAKE(iter->current));
	}
}

struct tdat_error *tdat_cpu_iter_run_dry(struct tdat_cpu_iter *iter, struct tdat_loader *loader)
{
	tell_gap(iter);
	return loader->more_to_come ? NULL : end_track(iter, loader);
}

void tdat_cpu_iter_pause(struct tdat_cpu_iter *iter, struct tdat_loader *loader)
{
	for (struct tdat_block *block = iter->ahead; block; block = block->next)
		tdat_pool_wait(loader->pool, &block->task);
	tell_gap(iter);
	for (; iter->chunks_forgotten < iter->chunks_passed; iter->chunks_forgotten++) {
		const struct tdat_extent *extent =
			&iter->source.track->chunks.items[iter->chunks_forgotten].extent;

		tdat_source_forget(iter->source.reader->model->source, extent->offset,
				   extent->stored_size);
	}
}

static void rebind_list(struct tdat_block *block, const struct tdat_block_source *source)
{
	for (; block; block = block->next)
		block->source = source;
}

void tdat_cpu_iter_rebind(struct tdat_cpu_iter *iter)
{
	rebind_list(iter->current, &iter->source);
	rebind_list(iter->ahead, &iter->source);
}

void tdat_cpu_iter_drop(struct tdat_cpu_iter *iter, struct tdat_loader *loader)
{
	for (struct tdat_block *block = iter->ahead; block; block = block->next) {
		tdat_pool_cancel(loader->pool, &block->task);
		loader->bytes_ahead -= block->plain_size;
	}
	tdat_loader_recycle(loader, TDAT_TAKE(iter->ahead));
	tdat_loader_recycle(loader, TDAT_TAKE(iter->current));
	tdat_cpu_iter_release(iter);
}

void tdat_cpu_iter_release(struct tdat_cpu_iter *iter)
{
	tell_gap(iter);
	tdat_block_free_list(iter->current);
	tdat_block_free_list(iter->ahead);
	free(iter->plan.skipped);
}
