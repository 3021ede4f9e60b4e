// SPDX-License-Identifier: MIT
#include "export/parquet/column-chunk.h"

#define ZSTD_LEVEL 1
#define CODEC_ZSTD 6

enum page_type {
	DATA_PAGE = 0,
	DICTIONARY_PAGE = 2
};
enum {
	PAGE_TYPE = 1,
	PAGE_PLAIN_SIZE,
	PAGE_STORED_SIZE,
	PAGE_OF_DATA = 5,
	PAGE_OF_DICTIONARY = 7
};
enum {
	PAGE_VALUES = 1,
	PAGE_ENCODING,
	PAGE_DEFINITION_ENCODING,
	PAGE_REPETITION_ENCODING
};
enum {
	CHUNK_OFFSET = 2,
	CHUNK_METADATA
};
enum {
	STATISTICS_NULLS = 3,
	STATISTICS_MAX = 5,
	STATISTICS_MIN
};
enum {
	COLUMN_TYPE = 1,
	COLUMN_ENCODINGS,
	COLUMN_PATH,
	COLUMN_CODEC,
	COLUMN_VALUES,
	COLUMN_PLAIN_SIZE,
	COLUMN_SIZE,
	COLUMN_DATA_OFFSET = 9,
	COLUMN_DICTIONARY_OFFSET = 11,
	COLUMN_STATISTICS,
};

static void add_page_header(struct column_chunk *chunk, enum page_type type, size_t values,
			    size_t plain_size, size_t size)
{
	struct thrift thrift = { .out = &chunk->pages };
	size_t start = chunk->pages.size;

	tdat_thrift_begin(&thrift, THRIFT_ITEM);
	tdat_thrift_i32(&thrift, PAGE_TYPE, (int32_t)type);
	tdat_thrift_i32(&thrift, PAGE_PLAIN_SIZE, (int32_t)plain_size);
	tdat_thrift_i32(&thrift, PAGE_STORED_SIZE, (int32_t)size);
	tdat_thrift_begin(&thrift, type == DATA_PAGE ? PAGE_OF_DATA : PAGE_OF_DICTIONARY);
	tdat_thrift_i32(&thrift, PAGE_VALUES, (int32_t)values);
	tdat_thrift_i32(&thrift, PAGE_ENCODING,
			type == DATA_PAGE ? (int32_t)chunk->encoding : ENCODING_PLAIN);
	if (type == DATA_PAGE) {
		tdat_thrift_i32(&thrift, PAGE_DEFINITION_ENCODING, ENCODING_RLE);
		tdat_thrift_i32(&thrift, PAGE_REPETITION_ENCODING, ENCODING_RLE);
	}
	tdat_thrift_end(&thrift);
	tdat_thrift_end(&thrift);
	chunk->plain_size += chunk->pages.size - start + plain_size;
}

static struct tdat_error *add_page(struct column_chunk *chunk, struct encoder *encoder,
				   enum page_type type, size_t values,
				   const struct tdat_buffer *body)
{
	size_t room = ZSTD_compressBound(body->size), size;
	char *to = tdat_output_begin(&encoder->compressed, room);

	if (!to || body->failed || !(encoder->zstd = encoder->zstd ?: ZSTD_createCCtx()))
		return tdat_error_nomem();
	size = ZSTD_compressCCtx(encoder->zstd, to, room, body->data, body->size, ZSTD_LEVEL);
	/* With that much room, nothing else can go wrong. */
	if (ZSTD_isError(size))
		return tdat_error_nomem();
	add_page_header(chunk, type, values, body->size, size);
	tdat_put(&chunk->pages, to, size);
	return tdat_buffer_error(&chunk->pages);
}

/* Each row has a definition level: is there a value? */
static bool mark_nulls(struct column_chunk *chunk, struct encoder *encoder,
		       const struct chunk_source *source)
{
	uint64_t *levels = reserve_integers(&encoder->values, source->pieces->rows), *to = levels;

	if (!levels)
		return false;
	tdat_for_each_piece(piece, source->pieces) {
		const struct tdat_cells cells = tdat_piece_cells(piece, source->index);

		for (size_t row = 0; row < piece->rows; row++) {
			*to = !tdat_cells_is_null(&cells, row);
			chunk->nulls += !*to++;
		}
	}
	tdat_encode_levels(&encoder->body, (struct integers){ levels, source->pieces->rows });
	return true;
}

struct tdat_error *tdat_column_chunk_encode(struct column_chunk *chunk, struct encoder *encoder,
					    const struct chunk_source *source)
{
	struct tdat_error *err;

	encoder->values.size = encoder->entries.size = encoder->body.size = 0;
	chunk->values = source->pieces->rows;
	if (source->leaf->is_optional && !mark_nulls(chunk, encoder, source))
		return tdat_error_nomem();
	if (chunk->nulls == chunk->values)
		err = NULL;
	else if (source->leaf->shape == SHAPE_INTEGER)
		err = tdat_encode_integer_column(chunk, encoder, source);
	else if (source->leaf->shape == SHAPE_LIST)
		err = tdat_encode_list_column(chunk, encoder, source);
	else
		err = tdat_encode_string_column(chunk, encoder, source);
	if (!err && chunk->encoding == ENCODING_DICTIONARY)
		err = add_page(chunk, encoder, DICTIONARY_PAGE, encoder->entry_count,
			       &encoder->entries);
	chunk->data_start = chunk->pages.size;
	return err ?: add_page(chunk, encoder, DATA_PAGE, chunk->values, &encoder->body);
}

void tdat_column_encoder_release(struct encoder *encoder)
{
	ZSTD_freeCCtx(encoder->zstd);
	tdat_words_release(&encoder->words);
	tdat_dictionary_release(&encoder->dictionary);
	tdat_buffer_release(&encoder->values);
	tdat_buffer_release(&encoder->indexes);
	tdat_buffer_release(&encoder->entries);
	tdat_buffer_release(&encoder->body);
	tdat_buffer_release(&encoder->compressed);
}

static void write_bound(struct thrift *thrift, unsigned int id, const struct bound *bound)
{
	tdat_thrift_binary(thrift, id,
			   (struct tdat_span){ .data = bound->bytes, .size = bound->size });
}

void tdat_column_chunk_describe(const struct column_chunk *chunk, const struct leaf *leaf,
				uint64_t offset, struct thrift *thrift)
{
	bool has_dictionary = chunk->encoding == ENCODING_DICTIONARY;

	tdat_thrift_begin(thrift, THRIFT_ITEM);
	tdat_thrift_i64(thrift, CHUNK_OFFSET, 0);
	tdat_thrift_begin(thrift, CHUNK_METADATA);
	tdat_leaf_write_type(leaf, thrift, COLUMN_TYPE);
	tdat_thrift_list(thrift, COLUMN_ENCODINGS, THRIFT_I32, has_dictionary ? 3 : 2);
	if (has_dictionary)
		tdat_thrift_i32(thrift, THRIFT_ITEM, ENCODING_PLAIN);
	tdat_thrift_i32(thrift, THRIFT_ITEM, ENCODING_RLE);
	tdat_thrift_i32(thrift, THRIFT_ITEM, (int32_t)chunk->encoding);
	tdat_leaf_write_path(leaf, thrift, COLUMN_PATH);
	tdat_thrift_i32(thrift, COLUMN_CODEC, CODEC_ZSTD);
	tdat_thrift_i64(thrift, COLUMN_VALUES, (int64_t)chunk->values);
	tdat_thrift_i64(thrift, COLUMN_PLAIN_SIZE, (int64_t)chunk->plain_size);
	tdat_thrift_i64(thrift, COLUMN_SIZE, (int64_t)chunk->pages.size);
	tdat_thrift_i64(thrift, COLUMN_DATA_OFFSET, (int64_t)(offset + chunk->data_start));
	if (has_dictionary)
		tdat_thrift_i64(thrift, COLUMN_DICTIONARY_OFFSET, (int64_t)offset);
	if (chunk->has_bounds) {
		tdat_thrift_begin(thrift, COLUMN_STATISTICS);
		tdat_thrift_i64(thrift, STATISTICS_NULLS, (int64_t)chunk->nulls);
		write_bound(thrift, STATISTICS_MAX, &chunk->greatest);
		write_bound(thrift, STATISTICS_MIN, &chunk->least);
		tdat_thrift_end(thrift);
	}
	tdat_thrift_end(thrift);
	tdat_thrift_end(thrift);
}
