// SPDX-License-Identifier: MIT
/* The decoder's last step: events from their templates and the values of their slots. */
#include "codec/columns/decoder.h"

/* With more, copying each event whole is faster. */
#define MOST_MOVED_WORDS 8

static void drop_unneeded_slots(struct tdat_columns_decoder *decoder)
{
	tdat_array_for_each(shape, &decoder->shapes) {
		struct tdat_slot *slots = decoder->slots.items + shape->first_slot;
		uint16_t kept = 0;

		for (size_t i = 0; i < shape->slot_count; i++)
			if (decoder->columns[slots[i].column].is_needed)
				slots[kept++] = slots[i];
		shape->slot_count = kept;
	}
}

static void link_templates(struct tdat_columns_decoder *decoder)
{
	tdat_array_for_each(template, &decoder->templates) {
		const struct tdat_shape *shape = &decoder->shapes.items[template->shape];

		template->slots = decoder->slots.items + shape->first_slot;
		template->slots_end = template->slots + shape->slot_count;
	}
}

/* Most events are short, and for those a call costs more than the copy. */
static inline void copy_template(uint8_t *to, const uint8_t *from, size_t size)
{
	if (size >= 16 && size <= 64) {
		size_t last = size - 16, second = MIN(last, 16), third = MIN(last, 32);

		memcpy(to, from, 16);
		memcpy(to + second, from + second, 16);
		memcpy(to + third, from + third, 16);
		memcpy(to + last, from + last, 16);
	} else {
		memcpy(to, from, size);
	}
}

static TDAT_ALWAYS_INLINE void write_in_place(const struct tdat_columns_decoder *decoder,
					      const uint32_t **next, uint8_t *pages,
					      bool big_endian)
{
	const struct tdat_outline_event *events = decoder->events.items;
	const struct tdat_template *templates = decoder->templates.items;
	const uint32_t *numbers = decoder->event_templates.items;
	const uint32_t *row = decoder->rows.items, *end = row + decoder->rows.count;
	const uint8_t *bytes = decoder->bytes.data;

	for (; row < end; row++) {
		const struct tdat_template *template = &templates[numbers[*row]];
		const struct tdat_slot *slot = template->slots, *slots_end = template->slots_end;
		uint8_t *data = pages + events[*row].offset;

		copy_template(data, bytes + template->offset, template->size);
		for (; slot < slots_end; slot++)
			tdat_store32(data + slot->offset, *next[slot->column]++, big_endian);
		tdat_store16(data, template->id, big_endian);
	}
}

/* The needed words that the events of @shape have. */
static uint64_t words_of(const struct tdat_shape *shape)
{
	return shape->needed_words & (2 * tdat_word_bit(shape->size - TDAT_WORD) - 1);
}

/* The shape of all needed events, if there is one and a few of its words are enough. */
static const struct tdat_shape *find_movable_shape(const struct tdat_columns_decoder *decoder)
{
	const uint32_t number = decoder->event_templates.items[decoder->rows.items[0]];
	const struct tdat_shape *shape =
		&decoder->shapes.items[decoder->templates.items[number].shape];
	const uint64_t words = words_of(shape);

	if (shape->event_count < decoder->rows.count ||
	    words & (TDAT_IN_PLACE | tdat_word_bit(SIZE_MAX)) ||
	    __builtin_popcountll(words) > MOST_MOVED_WORDS)
		return NULL;
	return shape;
}

/* The least distance at which events can overlap without their @words meeting. */
static size_t least_stride(uint64_t words)
{
	size_t stride = 1;

	for (size_t shift = 1; shift < 64; shift += stride)
		if (words & words >> shift) {
			stride++;
			shift = 0;
		}
	return stride * TDAT_WORD;
}

/* Few words take little cache if their events overlap. They are written a word at a time. */
static TDAT_ALWAYS_INLINE void write_moved(struct tdat_columns_decoder *decoder,
					   const struct tdat_shape *shape, const uint32_t **next,
					   uint8_t *pages, bool big_endian)
{
	struct tdat_outline_event *events = decoder->events.items;
	const struct tdat_template *templates = decoder->templates.items;
	const struct tdat_slot *slot = decoder->slots.items + shape->first_slot;
	const uint32_t *numbers = decoder->event_templates.items, *rows = decoder->rows.items;
	uint64_t words = words_of(shape);
	const size_t count = shape->event_count, stride = least_stride(words);

	for (size_t i = 0; i < count; i++)
		events[rows[i]].offset = (uint32_t)(i * stride);
	for (const struct tdat_slot *end = slot + shape->slot_count; slot < end; slot++) {
		const size_t uses = decoder->columns[slot->column].needed_count / count;
		const uint32_t *values = next[slot->column]++;
		uint8_t *to = pages + slot->offset;

		if (!(words & tdat_word_bit(slot->offset)))
			continue;
		words -= tdat_word_bit(slot->offset);
#pragma GCC unroll 4
		for (size_t i = 0; i < count; i++)
			tdat_store32(to + i * stride, values[i * uses], big_endian);
	}
	for (; words; words &= words - 1) {
		const size_t offset = (size_t)__builtin_ctzll(words) * TDAT_WORD;
		const uint8_t *from = decoder->bytes.data + offset;
		uint8_t *to = pages + offset;

#pragma GCC unroll 4
		for (size_t i = 0; i < count; i++)
			memcpy(to + i * stride, from + templates[numbers[rows[i]]].offset,
			       TDAT_WORD);
	}
}

static TDAT_ALWAYS_INLINE void write_events(struct tdat_columns_decoder *decoder,
					    const uint32_t **next, uint8_t *pages, bool big_endian)
{
	const struct tdat_shape *shape = find_movable_shape(decoder);

	if (shape)
		write_moved(decoder, shape, next, pages, big_endian);
	else
		write_in_place(decoder, next, pages, big_endian);
}

/* Of each stretch, keep the needed events, and the first and the last. */
static void drop_unneeded_events(struct tdat_columns_decoder *decoder)
{
	struct tdat_outline_event *events = decoder->events.items, *kept = events;
	uint32_t *row = decoder->rows.items;
	size_t first = 0;

	row[decoder->rows.count] = UINT32_MAX;
	tdat_array_for_each(stretch, &decoder->stretches) {
		const size_t end = stretch->end;

		if (first < end) {
			*kept++ = events[first];
			for (row += *row == first; *row < end - 1; row++)
				*kept++ = events[*row];
			row += *row == end - 1;
		}
		if (first + 1 < end)
			*kept++ = events[end - 1];
		stretch->end = (size_t)(kept - events);
		first = end;
	}
}

void tdat_columns_assemble(struct tdat_columns_decoder *decoder, const uint32_t **next,
			   uint8_t *pages)
{
	if (decoder->rows.count) {
		drop_unneeded_slots(decoder);
		link_templates(decoder);
		/* The constants let the compiler drop the tests of the byte order. */
		if (decoder->layout.big_endian)
			write_events(decoder, next, pages, true);
		else
			write_events(decoder, next, pages, false);
	}
	if (decoder->rows.count < decoder->event_count && decoder->needs->skips)
		drop_unneeded_events(decoder);
}
