// SPDX-License-Identifier: MIT
#include "read/lane.h"

/* Plain bytes that all lanes together may have loaded before they need them. */
#define READ_AHEAD_BUDGET (16 * MIB)

struct tdat_error *tdat_supply_init(struct tdat_supply *supply, unsigned int threads)
{
	struct tdat_error *err = tdat_pool_new(threads, &supply->pool);

	if (err)
		return err;
	supply->unpackers = calloc(tdat_pool_threads(supply->pool), sizeof(*supply->unpackers));
	return supply->unpackers ? NULL : tdat_error_nomem();
}

void tdat_supply_release(struct tdat_supply *supply)
{
	unsigned int threads = supply->unpackers ? tdat_pool_threads(supply->pool) : 0;

	tdat_pool_free(supply->pool);
	for (unsigned int i = 0; i < threads; i++)
		tdat_unpacker_release(&supply->unpackers[i]);
	free(supply->unpackers);
	tdat_block_free_list(supply->spare);
	tdat_block_free_list(supply->retired);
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

void tdat_supply_recycle(struct tdat_supply *supply, struct tdat_block *blocks)
{
	while (blocks)
		push(&supply->spare, pop(&blocks));
}

static struct tdat_block *take_block(struct tdat_supply *supply)
{
	return supply->spare ? pop(&supply->spare) : calloc(1, sizeof(struct tdat_block));
}

static bool has_chunks_left(const struct tdat_lane *lane)
{
	return lane->next_chunk < lane->source.track->chunks.count;
}

static bool queue_block(struct tdat_lane *lane, struct tdat_supply *supply)
{
	struct tdat_block *block = take_block(supply), **tail = &lane->ahead;

	if (!block)
		return false;
	/* Small chunks are joined, to make each task worth its handing over. */
	tdat_block_aim(block, &lane->source, lane->next_chunk,
		       tdat_chunk_size(supply->lane_count, lane->source.instance->info.page_size));
	lane->next_chunk += block->chunk_count;
	while (*tail)
		tail = &(*tail)->next;
	*tail = block;
	lane->ahead_count++;
	supply->bytes_ahead += block->plain_size;
	tdat_pool_submit(supply->pool, &block->task, tdat_block_load);
	return true;
}

void tdat_lane_read_ahead(struct tdat_lane *lane, struct tdat_supply *supply)
{
	/* Enough for every worker to help a lane that has all the events. */
	unsigned int depth = tdat_pool_threads(supply->pool) - 1;

	while (has_chunks_left(lane) && lane->ahead_count < depth &&
	       supply->bytes_ahead < READ_AHEAD_BUDGET && queue_block(lane, supply))
		;
}

static void enter_block(struct tdat_lane *lane)
{
	struct tdat_origin *origin = &lane->current->origin;

	lane->next = origin->events.items;
	lane->end = lane->next + origin->events.count;
}

static struct tdat_error *load_next_block(struct tdat_lane *lane, struct tdat_supply *supply)
{
	struct tdat_block *block;
	struct tdat_error *err;

	if (!lane->ahead && !queue_block(lane, supply))
		return tdat_error_nomem();
	block = lane->current = pop(&lane->ahead);
	lane->ahead_count--;
	supply->bytes_ahead -= block->plain_size;
	supply->stored_reached += block->stored_size;
	tdat_lane_read_ahead(lane, supply);
	tdat_pool_wait(supply->pool, &block->task);
	if ((err = tdat_block_check(block)))
		return err;

	if (block->origin.events.count && lane->loss.marks) {
		tdat_block_inherit_loss(block, &lane->loss);
		lane->loss = (struct tdat_loss){ 0 };
	}
	if (block->final_loss.marks) {
		tdat_loss_add(&lane->loss, &block->final_loss);
		lane->loss_time = block->final_loss_time;
	}
	if (block->origin.events.count)
		enter_block(lane);
	else
		push(&supply->spare, TDAT_TAKE(lane->current));
	return NULL;
}

static struct tdat_error *deliver_final_loss(struct tdat_lane *lane, struct tdat_supply *supply)
{
	struct tdat_error *err;

	lane->current = take_block(supply);
	if (!lane->current)
		return tdat_error_nomem();
	if ((err = tdat_block_hold_loss(lane->current, &lane->source, &lane->loss,
					lane->loss_time)))
		return err;
	lane->loss = (struct tdat_loss){ 0 };
	enter_block(lane);
	return NULL;
}

struct tdat_error *tdat_lane_refill(struct tdat_lane *lane, struct tdat_supply *supply)
{
	struct tdat_error *err;

	lane->next = lane->end = NULL;
	if (lane->current) {
		supply->retired_bytes += lane->current->plain_size;
		push(&supply->retired, TDAT_TAKE(lane->current));
	}
	while (!lane->current && (lane->ahead || has_chunks_left(lane)))
		if ((err = load_next_block(lane, supply)))
			return err;
	if (!lane->current && lane->loss.marks && supply->keep_final_losses)
		return deliver_final_loss(lane, supply);
	return NULL;
}

void tdat_lane_release(struct tdat_lane *lane)
{
	tdat_block_free_list(lane->current);
	tdat_block_free_list(lane->ahead);
}
