// SPDX-License-Identifier: MIT
#include "read/cursor/block.h"

#include <inttypes.h>

/* A header and one word. */
#define SMALLEST_RECORD 8

static void drop_faults(struct tdat_block *block)
{
	tdat_array_for_each(fault, &block->faults)
		tdat_error_free(fault->cause);
	block->faults.count = 0;
}

void tdat_block_free_list(struct tdat_block *block)
{
	while (block) {
		struct tdat_block *next = block->next;

		drop_faults(block);
		free(block->faults.items);
		free(block->origin.events.items);
		free(block->origin.losses.items);
		tdat_buffer_release(&block->pages);
		free(block);
		block = next;
	}
}

static void reset(struct tdat_block *block, const struct tdat_block_source *source)
{
	struct tdat_origin *origin = &block->origin;

	drop_faults(block);
	block->source = source;
	block->chunk_count = block->plain_size = 0;
	block->stored_size = 0;
	block->final_loss = (struct tdat_loss){ 0 };
	origin->model = source->reader->model;
	origin->input = source->input;
	origin->instance = source->instance_number;
	origin->cpu = source->cpu;
	block->events_before = origin->events.count;
	origin->events.count = origin->losses.count = 0;
	block->out_of_memory = !tdat_array_push(&origin->losses);
}

void tdat_block_aim(struct tdat_block *block, const struct tdat_block_source *source, size_t first,
		    size_t count)
{
	const struct tdat_chunk *chunks = &source->track->chunks.items[first];

	reset(block, source);
	block->first_chunk = first;
	block->chunk_count = count;
	block->origin.plain_offset = chunks->plain_offset;
	for (size_t i = 0; i < count; i++) {
		block->plain_size += chunks[i].extent.plain_size;
		block->stored_size += chunks[i].extent.stored_size;
	}
}

static void add_fault(struct tdat_block *block, struct tdat_fault fault)
{
	struct tdat_fault *slot = tdat_array_push(&block->faults);

	tdat_loss_add_hole(&block->final_loss);
	if (slot) {
		*slot = fault;
	} else {
		tdat_error_free(fault.cause);
		block->out_of_memory = true;
	}
}

/* The loss seen since the last event belongs to the event at @index, if that has come. */
static void attach_loss(struct tdat_block *block, size_t index)
{
	struct tdat_origin *origin = &block->origin;
	struct tdat_loss_note *note;

	if (!block->final_loss.marks || index == origin->events.count)
		return;
	note = index ? tdat_array_push(&origin->losses) : origin->losses.items;
	if (!note) {
		block->out_of_memory = true;
		return;
	}
	*note = (struct tdat_loss_note){ index, block->final_loss };
	origin->events.items[index].flags |= TDAT_EVENT_AFTER_LOSS;
	block->final_loss = (struct tdat_loss){ 0 };
}

static inline __attribute__((always_inline)) void
split_page(struct tdat_origin *origin, struct tdat_page_walk *page, struct tdat_page_layout layout)
{
	struct tdat_event *event = origin->events.items + origin->events.count;
	struct tdat_page_walk walk = *page;
	struct tdat_record record;

	walk.big_endian = layout.big_endian;
	walk.old_format = layout.old_format;
	while (tdat_page_next(&walk, &record))
		*event++ = (struct tdat_event){
			.time = record.time,
			.data = record.data,
			.origin = origin,
			.size = record.size,
			.id = tdat_record_id(&record, &layout),
		};
	origin->events.count = (size_t)(event - origin->events.items);
	*page = walk;
}

/* The loop is compiled twice, so that it asks nothing about the usual layout. */
void tdat_origin_split_page(struct tdat_origin *origin, struct tdat_page_walk *page,
			    struct tdat_page_layout layout)
{
	if (layout.big_endian || layout.old_format)
		split_page(origin, page, layout);
	else
		split_page(origin, page, (struct tdat_page_layout){ 0 });
}

static void note_loss(struct tdat_block *block, const struct tdat_loss *loss, uint64_t time)
{
	if (!loss->marks)
		return;
	tdat_loss_add(&block->final_loss, loss);
	block->final_loss_time = tdat_clock_correct(block->source->clock, block->origin.cpu, time);
}

static bool reserve_events(struct tdat_block *block, size_t more)
{
	if (!tdat_array_reserve(&block->origin.events, block->origin.events.count + more + 1))
		block->out_of_memory = true;
	return !block->out_of_memory;
}

/* Append the events that the codec found in the chunk at @pages. */
static void take_outline(struct tdat_block *block, const struct tdat_outline *outline,
			 const uint8_t *pages)
{
	const struct tdat_outline_stretch *stretch = outline->stretches;
	const struct tdat_outline_stretch *last = stretch + outline->stretch_count - 1;
	const struct tdat_outline_event *found = outline->events;
	struct tdat_origin *origin = &block->origin;

	if (!reserve_events(block, last->end))
		return;
	for (; stretch <= last; stretch++) {
		const struct tdat_outline_event *end = outline->events + stretch->end;
		const size_t first = origin->events.count;
		struct tdat_event *event = origin->events.items + first;

		origin->events.count += (size_t)(end - found);
		for (; found < end; found++)
			*event++ = (struct tdat_event){
				.time = found->time,
				.data = pages + found->offset,
				.origin = origin,
				.size = found->size,
				.id = found->id,
			};
		note_loss(block, &stretch->loss, stretch->loss_time);
		attach_loss(block, first);
	}
}

/* The page at @offset in the block. */
static void load_page(struct tdat_block *block, size_t offset)
{
	const struct tdat_page_layout *layout = &block->source->instance->layout;
	struct tdat_origin *origin = &block->origin;
	const size_t first = origin->events.count;
	struct tdat_page_walk walk;

	tdat_page_begin(&walk, layout, origin->pages + offset);
	note_loss(block, &walk.loss, walk.time);
	if (!reserve_events(block, (size_t)(walk.end - walk.next) / SMALLEST_RECORD))
		return;
	tdat_origin_split_page(origin, &walk, *layout);
	attach_loss(block, first);
	if (walk.fault)
		add_fault(block, tdat_page_fault(&walk, layout, origin->plain_offset + offset));
}

void tdat_origin_correct_times(struct tdat_origin *origin, const struct tdat_clock *clock)
{
	uint64_t offset = tdat_clock_correct(clock, origin->cpu, 0);

	if (!tdat_clock_only_adds(clock, origin->cpu))
		tdat_array_for_each(event, &origin->events)
			event->time = tdat_clock_correct(clock, origin->cpu, event->time);
	else if (offset)
		tdat_array_for_each(event, &origin->events)
			event->time += offset;
}

/* Taken once, for the whole block, since events point into it. */
static uint8_t *room_for_pages(struct tdat_block *block)
{
	uint8_t *pages = tdat_buffer_reserve(&block->pages, block->plain_size + TDAT_EVENT_SLACK);

	if (pages)
		memset(pages + block->plain_size, 0, TDAT_EVENT_SLACK);
	else
		block->out_of_memory = true;
	block->origin.pages = pages;
	return pages;
}

static struct tdat_error *load_chunk(struct tdat_block *block, const struct tdat_chunk *chunk,
				     struct tdat_unpacker *unpacker)
{
	const struct tdat_model *model = block->source->reader->model;
	const struct tdat_extent *extent = &chunk->extent;
	size_t start = (size_t)(chunk->plain_offset - block->origin.plain_offset);
	const struct tdat_page_layout *layout = &block->source->instance->layout;
	const struct tdat_needs needs = tdat_selector_needs(block->source->selector);
	struct tdat_outline outline;
	struct tdat_error *err;
	uint8_t *pages;

	if (chunk->follows_gap)
		tdat_loss_add_hole(&block->final_loss);
	if ((err = tdat_model_fetch_chunk(model, extent, unpacker)) ||
	    !(pages = room_for_pages(block)) ||
	    (err = tdat_model_outline_chunk(model, extent, unpacker, layout, &needs, pages + start,
					    &outline)))
		return err;
	if (outline.events)
		take_outline(block, &outline, pages + start);
	else
		for (size_t page = 0; page < extent->plain_size / layout->page_size; page++)
			load_page(block, start + page * layout->page_size);
	return NULL;
}

void tdat_block_load(struct tdat_task *task, unsigned int thread)
{
	struct tdat_block *block = container_of(task, struct tdat_block, task);
	const struct tdat_block_source *source = block->source;
	const struct tdat_chunk *chunks = source->track->chunks.items + block->first_chunk;

	tdat_claim(block->origin.events.items, block->events_before * sizeof(struct tdat_event));
	for (size_t i = 0; i < block->chunk_count && !block->out_of_memory; i++) {
		struct tdat_error *err = load_chunk(block, &chunks[i], &source->unpackers[thread]);

		if (err)
			add_fault(block, tdat_chunk_fault(err, &chunks[i]));
	}
	/* Blocks are used again, and each would keep the room that some bad chunk asked for. */
	if (block->faults.count && !block->origin.events.count)
		tdat_buffer_release(&block->pages);
	tdat_origin_correct_times(&block->origin, source->clock);
	if (block->origin.events.count && !block->out_of_memory)
		block->selected = tdat_selector_apply(&block->origin, source->selector);
}

static struct tdat_error *memory_error(const struct tdat_block *block)
{
	const struct tdat_block_source *source = block->source;
	const struct tdat_extent *extent = &source->track->chunks.items[block->first_chunk].extent;
	struct tdat_error *err =
		tdat_error_new(TDAT_ERR_NOMEM,
			       "chunk at %#" PRIx64 ": no memory for its %" PRIu32
			       " bytes and their events, beside a chunk of every other CPU",
			       extent->offset, extent->plain_size);

	return tdat_model_blame_track(source->reader->model, source->instance, source->track, err);
}

struct tdat_error *tdat_block_check(struct tdat_block *block, struct tdat_damage *gap)
{
	struct tdat_error *err = block->out_of_memory ? memory_error(block) : NULL;

	for (size_t i = 0; !err && i < block->faults.count; i++) {
		if (!gap && tdat_error_is_damage(block->faults.items[i].cause))
			continue;
		err = tdat_damage_add(gap, tdat_block_source_ref(block->source),
				      block->faults.items[i]);
		block->faults.items[i].cause = NULL;
	}
	return err;
}

void tdat_block_inherit_loss(struct tdat_block *block, const struct tdat_loss *loss)
{
	tdat_loss_add(&block->origin.losses.items[0].loss, loss);
	block->origin.events.items[0].flags |= TDAT_EVENT_AFTER_LOSS;
}

struct tdat_error *tdat_block_hold_loss(struct tdat_block *block,
					const struct tdat_block_source *source,
					const struct tdat_loss *loss, uint64_t time)
{
	static const uint8_t no_data[TDAT_EVENT_SLACK];
	struct tdat_event *event;

	reset(block, source);
	event = tdat_array_push(&block->origin.events);
	if (!event || block->out_of_memory)
		return tdat_error_nomem();
	*event = (struct tdat_event){
		.time = time,
		.data = no_data,
		.origin = &block->origin,
		.flags = TDAT_EVENT_LOSS_ONLY,
	};
	tdat_block_inherit_loss(block, loss);
	return NULL;
}
