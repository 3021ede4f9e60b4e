// SPDX-License-Identifier: MIT
/* Columns of integers and of lists of them: by a dictionary, by differences, or plain. */
#include "export/parquet/encoder.h"

#define MOST_INTEGER_ENTRIES 16384
/* Values this close together need no search: the dictionary is their whole range. */
#define NARROW_RANGE 256

static void set_integer_bound(struct bound *bound, uint64_t value, unsigned int size)
{
	tdat_store64(bound->bytes, value, false);
	bound->size = size;
}

/* Set the chunk's bounds. Return the distance between them, and the lower in *@least. */
static uint64_t bound_integers(struct column_chunk *chunk, const struct leaf *leaf,
			       struct integers values, uint64_t *least)
{
	const uint64_t bias = (uint64_t)leaf->is_signed << 63;
	uint64_t low = UINT64_MAX, high = 0;

	for (size_t i = 0; i < values.count; i++) {
		uint64_t rank = values.items[i] ^ bias;

		low = rank < low ? rank : low;
		high = rank > high ? rank : high;
	}
	chunk->has_bounds = leaf->shape == SHAPE_INTEGER;
	chunk->exceeds_int64 = !bias && high > INT64_MAX;
	set_integer_bound(&chunk->least, low ^ bias, leaf_stored_size(leaf));
	set_integer_bound(&chunk->greatest, high ^ bias, leaf_stored_size(leaf));
	*least = low ^ bias;
	return high - low;
}

static void use_range(struct column_chunk *chunk, struct encoder *encoder, unsigned int size,
		      struct integers values, uint64_t least, size_t entries)
{
	uint64_t *indexes = (void *)encoder->indexes.data, range[NARROW_RANGE];

	for (size_t i = 0; i < entries; i++)
		range[i] = least + i;
	tdat_encode_plain(&encoder->entries, (struct integers){ .items = range, .count = entries },
			  size);
	for (size_t i = 0; entries > 1 && i < values.count; i++)
		indexes[i] = values.items[i] - least;
	use_dictionary(chunk, encoder, entries,
		       (struct integers){ .items = indexes, .count = values.count });
}

static struct tdat_error *add_integers(struct column_chunk *chunk, struct encoder *encoder,
				       const struct leaf *leaf, struct integers values)
{
	struct dictionary *dictionary = &encoder->dictionary;
	uint64_t *indexes = reserve_integers(&encoder->indexes, values.count);
	uint64_t least, range = bound_integers(chunk, leaf, values, &least);
	unsigned int size = leaf_stored_size(leaf);
	size_t limit = values.count / 4;

	if (!indexes)
		return tdat_error_nomem();
	if (!leaf->mostly_rises) {
		if (range < NARROW_RANGE && range < limit) {
			use_range(chunk, encoder, size, values, least, (size_t)range + 1);
			return NULL;
		}
		if (!tdat_dictionary_reset(dictionary, MIN(limit, MOST_INTEGER_ENTRIES)))
			return tdat_error_nomem();
		if (tdat_dictionary_index_integers(dictionary, values, indexes)) {
			tdat_encode_plain(&encoder->entries, tdat_dictionary_integers(dictionary),
					  size);
			values.items = indexes;
			use_dictionary(chunk, encoder, dictionary->count, values);
			return NULL;
		}
	}
	if (values.count > 1 && tdat_delta_can_span(range, size)) {
		chunk->encoding = ENCODING_DELTA;
		tdat_encode_delta(&encoder->body, values, size);
	} else {
		tdat_encode_plain(&encoder->body, values, size);
	}
	return NULL;
}

static bool is_constant(const struct chunk_source *source)
{
	const struct tdat_cells first = tdat_piece_cells(source->pieces->first, source->index);

	tdat_for_each_piece(piece, source->pieces) {
		const struct tdat_cells cells = tdat_piece_cells(piece, source->index);

		if (cells.step || memcmp(cells.data, first.data, source->leaf->size) != 0)
			return false;
	}
	return true;
}

static TDAT_ALWAYS_INLINE void widen_all(size_t size, bool is_signed, const uint8_t *from,
					 size_t count, uint64_t *to)
{
	for (size_t i = 0; i < count; i++)
		to[i] = tdat_widen(size, from + i * size, is_signed);
}

static void widen(const struct leaf *leaf, const uint8_t *from, size_t count, uint64_t *to)
{
	TDAT_FOR_SIZE(leaf->size, widen_all, leaf->is_signed, from, count, to);
}

static void gather(const struct chunk_source *source, uint64_t *to)
{
	tdat_for_each_piece(piece, source->pieces) {
		const struct tdat_cells cells = tdat_piece_walk_cells(piece, source->index);
		const size_t rows = piece->rows;
		size_t given = cells.step ? rows : 1;

		widen(source->leaf, cells.data, given, to);
		for (const uint64_t shared = *to; given < rows; given++)
			to[given] = shared;
		to += rows;
	}
}

struct tdat_error *tdat_encode_integer_column(struct column_chunk *chunk, struct encoder *encoder,
					      const struct chunk_source *source)
{
	const size_t rows = source->pieces->rows;
	uint64_t *values = reserve_integers(&encoder->values, rows), only;
	const struct integers first = { values, 1 };

	if (!values)
		return tdat_error_nomem();
	if (rows == 1 || chunk->nulls || !is_constant(source)) {
		gather(source, values);
		return add_integers(chunk, encoder, source->leaf,
				    drop_nulls(chunk, source, values));
	}
	widen(source->leaf, tdat_piece_cells(source->pieces->first, source->index).data, 1, values);
	bound_integers(chunk, source->leaf, first, &only);
	tdat_encode_plain(&encoder->entries, first, leaf_stored_size(source->leaf));
	use_dictionary(chunk, encoder, 1, (struct integers){ .count = rows });
	return NULL;
}

static struct integers integers_in(const struct tdat_buffer *buffer)
{
	return (struct integers){ .items = (void *)buffer->data,
				  .count = buffer->size / sizeof(uint64_t) };
}

/* Each list has a level for each item, and an empty one has one too. */
static void add_levels(struct encoder *encoder, const struct chunk_source *source, uint64_t first)
{
	struct tdat_buffer *levels = &encoder->values;

	levels->size = 0;
	tdat_for_each_piece(piece, source->pieces) {
		const struct tdat_cells cells = tdat_piece_walk_cells(piece, source->index);

		for (size_t row = 0; row < piece->rows; row++) {
			size_t count = tdat_cells_bytes(&cells, row).size / source->leaf->size;

			tdat_put(levels, &(uint64_t){ count ? first : 0 }, sizeof(uint64_t));
			for (size_t i = 1; i < count; i++)
				tdat_put(levels, &(uint64_t){ 1 }, sizeof(uint64_t));
		}
	}
	tdat_encode_levels(&encoder->body, integers_in(levels));
}

struct tdat_error *tdat_encode_list_column(struct column_chunk *chunk, struct encoder *encoder,
					   const struct chunk_source *source)
{
	struct tdat_buffer *values = &encoder->values;

	add_levels(encoder, source, 0); /* repetition: does the item go on with a list? */
	add_levels(encoder, source, 1); /* definition: is there an item? */
	chunk->values = integers_in(values).count;
	values->size = 0;
	tdat_for_each_piece(piece, source->pieces) {
		const struct tdat_cells cells = tdat_piece_walk_cells(piece, source->index);
		const size_t count = cells.offsets[piece->rows] / source->leaf->size;
		uint64_t *to = reserve_integers(values, count);

		if (!to)
			break;
		widen(source->leaf, cells.data, count, to);
		values->size += count * sizeof(*to);
	}
	if (values->failed || !values->size)
		return tdat_buffer_error(values);
	return add_integers(chunk, encoder, source->leaf, integers_in(values));
}
