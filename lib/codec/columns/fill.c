// SPDX-License-Identifier: MIT
/* The decoder's second step: the values of the needed columns. */
#include "codec/columns/decoder.h"

/* So many values are moved at once, whether an event has them or not. */
#define MOVED_VALUES 4

/* Count the values of each column, and find the needed ones. */
static void survey(struct tdat_columns_decoder *decoder)
{
	tdat_array_for_each(template, &decoder->templates)
		decoder->shapes.items[template->shape].event_count += template->event_count;
	tdat_array_for_each(shape, &decoder->shapes) {
		for (size_t i = 0; i < shape->slot_count; i++) {
			const struct tdat_slot *slot = &decoder->slots.items[shape->first_slot + i];
			struct tdat_stored_column *column = &decoder->columns[slot->column];

			column->count += shape->event_count;
			column->needed_count += shape->needed_words ? shape->event_count : 0;
			column->slot_count++;
			column->shape = (uint32_t)(shape - decoder->shapes.items);
			if (shape->needed_words & tdat_word_bit(slot->offset))
				column->is_needed = true;
		}
	}
}

/* They are stored as differences. *@count is as for tdat_read_series_up_to(). */
static struct tdat_error *read_new_values(struct tdat_columns_decoder *decoder,
					  const struct tdat_stored_column *column, size_t *count)
{
	uint32_t *values = decoder->scratch.items, sum = 0;
	struct tdat_error *err = tdat_read_series_up_to(&decoder->reader, &column->series,
							TDAT_SERIES_SIGNED, values, count);

	for (size_t i = 0; !err && i < *count; i++)
		values[i] = sum += values[i];
	return err;
}

static struct tdat_error *read_dictionary(struct tdat_columns_decoder *decoder,
					  const struct tdat_stored_column *column, uint32_t *values)
{
	const uint32_t *known = decoder->scratch.items;
	size_t count = column->count, new_count = count, distinct;
	struct tdat_error *err;

	if ((err = tdat_read_references(&decoder->reader, &column->list, values, count,
					&distinct)) ||
	    (err = read_new_values(decoder, column, &new_count)))
		return err;
	if (new_count != distinct)
		return tdat_columns_error("a dictionary");
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		values[i] = known[values[i]];
	return NULL;
}

static struct tdat_error *read_recent(struct tdat_columns_decoder *decoder,
				      const struct tdat_stored_column *column, uint32_t *values)
{
	const uint32_t *new_values = decoder->scratch.items;
	size_t count = column->count, new_count = count, used = 0;
	struct tdat_error *err;

	if ((err = tdat_read_series(&decoder->reader, &column->distances, TDAT_SERIES_UNSIGNED,
				    values, count)) ||
	    (err = read_new_values(decoder, column, &new_count)))
		return err;
	for (size_t i = 0; i < count; i++) {
		const size_t distance = values[i];

		if (unlikely(distance > i))
			return tdat_columns_error("a distance");
		values[i] = *(distance ? values + i - distance : new_values + used);
		used += !distance;
	}
	return used == new_count ? NULL : tdat_columns_error("the count of new values");
}

/* The numbers of the events that take their values from a needed @column of one slot. */
static const uint32_t *list_rows(struct tdat_columns_decoder *decoder,
				 const struct tdat_stored_column *column)
{
	const struct tdat_template *templates = decoder->templates.items;
	const uint32_t *numbers = decoder->event_templates.items, shape = column->shape;
	const size_t count = decoder->event_count;
	uint32_t *row = decoder->scratch.items;

	if (column->count == decoder->rows.count)
		return decoder->rows.items;
	for (uint32_t i = 0; i < count; i++) {
		*row = i;
		row += templates[numbers[i]].shape == shape;
	}
	return decoder->scratch.items;
}

static struct tdat_error *read_durations(struct tdat_columns_decoder *decoder,
					 const struct tdat_stored_column *column, uint32_t *values)
{
	const struct tdat_outline_event *events = decoder->events.items;
	const uint32_t *rows = list_rows(decoder, column);
	struct tdat_error *err = tdat_read_series(&decoder->reader, &column->series,
						  TDAT_SERIES_SIGNED, values, column->count);

	for (size_t i = 1; !err && i < column->count; i++)
		values[i] += (uint32_t)(events[rows[i]].time - events[rows[i - 1]].time);
	return err;
}

static struct tdat_error *read_moments(struct tdat_columns_decoder *decoder,
				       const struct tdat_stored_column *column, uint32_t *values)
{
	const struct tdat_outline_event *events = decoder->events.items;
	const uint32_t *rows = list_rows(decoder, column);
	/* The times have been placed, so their room is free. */
	uint32_t *distances = decoder->deltas.items;
	const size_t count = column->count;
	struct tdat_error *err;

	if ((err = tdat_read_list(&decoder->reader, &column->list, distances, count)) ||
	    (err = tdat_read_series(&decoder->reader, &column->series, TDAT_SERIES_UNSIGNED, values,
				    count)))
		return err;
	for (size_t i = 0; i < count; i++) {
		if (unlikely(distances[i] > rows[i]))
			return tdat_columns_error("a distance");
		values[i] = (uint32_t)events[rows[i] - distances[i]].time - values[i];
	}
	return NULL;
}

static struct tdat_error *read_column(struct tdat_columns_decoder *decoder,
				      const struct tdat_stored_column *column, uint32_t *values)
{
	if (tdat_column_is_timed(column->kind) && column->slot_count != 1)
		return tdat_columns_error("a column of times");
	switch (column->kind) {
	case TDAT_STORED_RECENT:
		return read_recent(decoder, column, values);
	case TDAT_STORED_DICTIONARY:
		return read_dictionary(decoder, column, values);
	case TDAT_STORED_DURATION:
		return read_durations(decoder, column, values);
	case TDAT_STORED_MOMENT:
		return read_moments(decoder, column, values);
	default:
		return tdat_read_series(&decoder->reader, &column->series, TDAT_SERIES_UNSIGNED,
					values, column->count);
	}
}

static void count_uses(struct tdat_columns_decoder *decoder, size_t column)
{
	uint32_t *uses = decoder->scratch.items;

	tdat_array_for_each(shape, &decoder->shapes) {
		const struct tdat_slot *slots = decoder->slots.items + shape->first_slot;

		*uses = 0;
		for (size_t i = 0; i < shape->slot_count; i++)
			*uses += slots[i].column == column;
		uses++;
	}
	tdat_array_for_each(template, &decoder->templates)
		template->uses = (uint16_t)decoder->scratch.items[template->shape];
}

/* Move the values of needed events to @to, which is MOVED_VALUES before all of them. */
static void keep_needed_values(struct tdat_columns_decoder *decoder, size_t column, uint32_t *to)
{
	const struct tdat_template *templates = decoder->templates.items;
	const uint32_t *number = decoder->event_templates.items;
	const uint32_t *end = number + decoder->event_count, *from = to + MOVED_VALUES;

	count_uses(decoder, column);
	for (; number < end; number++) {
		const size_t uses = templates[*number].uses;
		const size_t kept = uses * templates[*number].is_needed;

		if (likely(kept <= MOVED_VALUES))
			memcpy(to, from, MOVED_VALUES * sizeof(*to));
		else
			memmove(to, from, kept * sizeof(*to));
		from += uses;
		to += kept;
	}
}

/* Point @next at the needed values of each needed column. */
static struct tdat_error *read_columns(struct tdat_columns_decoder *decoder, const uint32_t **next)
{
	uint32_t *values = decoder->values.items;
	struct tdat_error *err;

	for (size_t i = 0; i < decoder->column_count; i++) {
		const struct tdat_stored_column *column = &decoder->columns[i];
		const bool has_more = column->needed_count < column->count;

		if (!column->is_needed)
			continue;
		if ((err = read_column(decoder, column, values + (has_more ? MOVED_VALUES : 0))))
			return err;
		if (has_more)
			keep_needed_values(decoder, i, values);
		next[i] = values;
		values += column->needed_count;
	}
	return NULL;
}

struct tdat_error *tdat_columns_fill(struct tdat_columns_decoder *decoder, uint8_t *pages)
{
	/* The events fit the pages, so that is a bound for their slots too. */
	const size_t words = decoder->plain_size / TDAT_WORD;
	const uint32_t *next[TDAT_MAX_COLUMNS];
	struct tdat_error *err;

	if (decoder->rows.count) {
		if (!tdat_array_reserve(&decoder->values, words + 2 * MOVED_VALUES) ||
		    !tdat_array_reserve(&decoder->scratch, words + 1))
			return tdat_error_nomem();
		survey(decoder);
		if ((err = read_columns(decoder, next)) ||
		    (err = tdat_read_pack(&decoder->reader, &decoder->parts.templates,
					  &decoder->bytes)))
			return err;
	}
	tdat_columns_assemble(decoder, next, pages);
	return NULL;
}
