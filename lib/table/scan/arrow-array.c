// SPDX-License-Identifier: MIT
/* Joining pieces into arrays, and reading those. */
#include "table/scan/arrow.h"

enum {
	VALIDITY,
	VALUES,
	OFFSETS = VALUES,
	BYTES,
	MOST_BUFFERS
};

/* Then come the nodes below it, pointers to those, and the buffers. */
struct node {
	void *buffers[MOST_BUFFERS];
	struct ArrowArray below[];
};

struct shape {
	size_t length;
	size_t below;
	size_t buffer_count;
	size_t sizes[MOST_BUFFERS];
};

void tdat_arrow_release(struct ArrowArray *array)
{
	if (array && array->release)
		array->release(array);
}

static void release(struct ArrowArray *array)
{
	for (int64_t i = 0; i < array->n_children; i++)
		tdat_arrow_release(array->children[i]);
	tdat_arrow_release(array->dictionary);
	tdat_shelf_free(array->private_data);
	array->release = NULL;
}

/* The nodes below it are zeroed, and are its children. Its buffers are yet to be filled. */
static struct node *make_node(struct tdat_shelf *shelf, struct ArrowArray *array,
			      const struct shape *shape)
{
	const size_t head_size =
		sizeof(struct node) + shape->below * (sizeof(struct ArrowArray) + sizeof(array));
	size_t size = head_size;
	struct ArrowArray **children;
	struct node *node;
	char *end;

	for (size_t i = 0; i < shape->buffer_count; i++)
		size += TDAT_CACHE_LINE + shape->sizes[i];
	if (!(node = tdat_shelf_allocate(shelf, size)))
		return NULL;
	end = (char *)memset(node, 0, head_size) + head_size;
	for (size_t i = !shape->sizes[VALIDITY]; i < shape->buffer_count; i++) {
		end += -(uintptr_t)end % TDAT_CACHE_LINE;
		node->buffers[i] = end;
		end += shape->sizes[i];
	}
	children = (void *)(node->below + shape->below);
	for (size_t i = 0; i < shape->below; i++)
		children[i] = &node->below[i];
	*array = (struct ArrowArray){
		.length = (int64_t)shape->length,
		.n_buffers = (int64_t)shape->buffer_count,
		.n_children = (int64_t)shape->below,
		.buffers = (void *)node->buffers,
		.children = children,
		.release = release,
		.private_data = node,
	};
	return node;
}

/* One column of some pieces. */
struct source {
	const struct tdat_pieces *pieces;
	size_t index;
	const struct tdat_column *column;
	size_t validity_size;
	struct tdat_shelf *shelf;
};

static void mark_nulls(const struct source *source, struct ArrowArray *array)
{
	uint8_t *valid = ((struct node *)array->private_data)->buffers[VALIDITY];
	size_t at = 0, nulls = 0;

	memset(valid, 0, source->validity_size);
	tdat_for_each_piece(piece, source->pieces) {
		const struct tdat_cells cells = tdat_piece_cells(piece, source->index);

		for (size_t row = 0; row < piece->rows; row++, at++) {
			bool is_null = tdat_cells_is_null(&cells, row);

			valid[at / 8] |= (uint8_t)(!is_null << at % 8);
			nulls += is_null;
		}
	}
	array->null_count = (int64_t)nulls;
}

static TDAT_ALWAYS_INLINE void repeat(size_t size, const void *number, size_t count, char *to)
{
	uint64_t copy;

	memcpy(&copy, number, size);
	for (size_t i = 0; i < count; i++)
		memcpy(to + i * size, &copy, size);
}

static bool join_integers(const struct source *source, struct ArrowArray *array)
{
	const size_t size = source->column->number_size, rows = source->pieces->rows;
	const struct shape shape = { rows, 0, 2, { source->validity_size, rows * size } };
	struct node *node = make_node(source->shelf, array, &shape);
	char *to;

	if (!node)
		return false;
	to = node->buffers[VALUES];
	tdat_for_each_piece(piece, source->pieces) {
		const struct tdat_cells cells = tdat_piece_walk_cells(piece, source->index);

		if (cells.step)
			memcpy(to, cells.data, piece->rows * size);
		else
			TDAT_FOR_SIZE(size, repeat, cells.data, piece->rows, to);
		to += piece->rows * size;
	}
	return true;
}

static size_t count_bytes(const struct source *source)
{
	size_t size = 0;

	tdat_for_each_piece(piece, source->pieces)
		size += tdat_piece_cells(piece, source->index).offsets[piece->rows];
	return size;
}

/* The offsets count items of 2^@shift bytes. */
static void copy_bytes(const struct source *source, uint32_t *offsets, int shift, char *to)
{
	uint32_t size = 0;

	*offsets++ = 0;
	tdat_for_each_piece(piece, source->pieces) {
		const struct tdat_cells cells = tdat_piece_walk_cells(piece, source->index);
		const size_t rows = piece->rows;

		for (size_t row = 1; row <= rows; row++)
			*offsets++ = (size + cells.offsets[row]) >> shift;
		memcpy(to + size, cells.data, cells.offsets[rows]);
		size += cells.offsets[rows];
	}
}

static size_t offsets_size(size_t rows)
{
	return (rows + 1) * sizeof(uint32_t);
}

static bool join_strings(const struct source *source, struct ArrowArray *array)
{
	const size_t rows = source->pieces->rows;
	const struct shape shape = {
		rows, 0, 3, { source->validity_size, offsets_size(rows), count_bytes(source) }
	};
	struct node *node = make_node(source->shelf, array, &shape);

	if (node)
		copy_bytes(source, node->buffers[OFFSETS], 0, node->buffers[BYTES]);
	return node;
}

static bool join_lists(const struct source *source, struct ArrowArray *array)
{
	const size_t rows = source->pieces->rows, size = count_bytes(source);
	const int shift = __builtin_ctz(source->column->info.item_size);
	const struct shape shape = { rows, 1, 2, { source->validity_size, offsets_size(rows) } };
	const struct shape item_shape = { size >> shift, 0, 2, { 0, size } };
	struct node *lists = make_node(source->shelf, array, &shape);
	struct node *items = lists ? make_node(source->shelf, lists->below, &item_shape) : NULL;

	if (items)
		copy_bytes(source, lists->buffers[OFFSETS], shift, items->buffers[VALUES]);
	return items;
}

static bool copy_words(const struct source *source, const struct tdat_words *words,
		       struct ArrowArray *array)
{
	const size_t count = words->ends.count;
	const struct shape shape = { count, 0, 3, { 0, offsets_size(count), words->bytes.size } };
	struct node *node = make_node(source->shelf, array, &shape);
	uint32_t *offsets;

	if (!node)
		return false;
	offsets = node->buffers[OFFSETS];
	offsets[0] = 0;
	memcpy(offsets + 1, words->ends.items, count * sizeof(*offsets));
	memcpy(node->buffers[BYTES], words->bytes.data, words->bytes.size);
	return true;
}

static struct tdat_error *join_words(const struct source *source, struct tdat_words *words,
				     struct ArrowArray *array)
{
	const size_t rows = source->pieces->rows;
	const struct shape shape = {
		rows, 1, 2, { source->validity_size, rows * sizeof(int32_t) }
	};
	struct node *node = make_node(source->shelf, array, &shape);
	struct tdat_error *err;

	if (!node)
		return tdat_error_nomem();
	array->n_children = 0;
	array->dictionary = node->below;
	err = tdat_words_index(words, source->pieces, source->index, node->buffers[VALUES]);
	return err || copy_words(source, words, array->dictionary) ? err : tdat_error_nomem();
}

struct tdat_error *tdat_arrow_column(const struct tdat_pieces *pieces, size_t index,
				     struct tdat_words *words, struct tdat_shelf *shelf,
				     struct ArrowArray *array)
{
	const struct tdat_column *column = pieces->first->reading->columns.items[index];
	const enum tdat_column_type type = column->info.type;
	const struct source source = { pieces, index, column,
				       column->info.is_nullable ? (pieces->rows + 7) / 8 : 0,
				       shelf };
	struct tdat_error *err = NULL;

	if (type == TDAT_COLUMN_DICTIONARY)
		err = join_words(&source, words, array);
	else if (!(type == TDAT_COLUMN_INTEGER ? join_integers(&source, array)
		   : type == TDAT_COLUMN_LIST  ? join_lists(&source, array)
					       : join_strings(&source, array)))
		err = tdat_error_nomem();
	if (!err && source.validity_size)
		mark_nulls(&source, array);
	return err;
}

struct tdat_error *tdat_arrow_batch(size_t rows, struct ArrowArray *columns, size_t count,
				    struct ArrowArray *batch)
{
	const struct shape shape = { .length = rows, .below = count, .buffer_count = 1 };
	struct node *node = make_node(NULL, batch, &shape);

	if (!node)
		return tdat_error_nomem();
	for (size_t i = 0; i < count; i++) {
		node->below[i] = columns[i];
		columns[i].release = NULL;
	}
	return NULL;
}

bool tdat_values_is_null(const struct ArrowArray *values, size_t row)
{
	const uint8_t *valid = values->buffers[VALIDITY];

	return valid && !(valid[row / 8] >> row % 8 & 1);
}

uint64_t tdat_values_integer(const struct ArrowArray *values, const struct tdat_column_info *column,
			     size_t row)
{
	const char *numbers = values->buffers[VALUES];

	return TDAT_FOR_SIZE(column->item_size, tdat_widen, numbers + row * column->item_size,
			     column->is_signed);
}

size_t tdat_values_list(const struct ArrowArray *values, size_t row, size_t *first)
{
	const uint32_t *offsets = values->buffers[OFFSETS];

	*first = offsets[row];
	return offsets[row + 1] - offsets[row];
}

struct tdat_span tdat_values_bytes(const struct ArrowArray *values, size_t row)
{
	size_t first, size;

	if (values->dictionary) {
		row = ((const uint32_t *)values->buffers[VALUES])[row];
		values = values->dictionary;
	}
	size = tdat_values_list(values, row, &first);
	return (struct tdat_span){ (const char *)values->buffers[BYTES] + first, size };
}
