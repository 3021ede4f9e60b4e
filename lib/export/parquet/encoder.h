/* SPDX-License-Identifier: MIT */
/* Encoding the values of a column chunk, and finding their bounds. */
#ifndef TDAT_EXPORT_PARQUET_ENCODER_H
#define TDAT_EXPORT_PARQUET_ENCODER_H

#include <zstd.h>

#include "export/parquet/dictionary.h"
#include "export/parquet/schema.h"
#include "table/scan/words.h"

/* Longer strings would swell the footer. */
#define LONGEST_BOUND 64

struct bound {
	size_t size;
	char bytes[LONGEST_BOUND];
};

/* Zeroed at first. Its owner releases .pages. */
struct column_chunk {
	struct tdat_buffer pages;
	size_t data_start; /* in .pages */
	size_t plain_size; /* of the pages before compression */
	size_t values;	   /* an empty list counts as one */
	size_t nulls;
	enum parquet_encoding encoding;
	bool has_bounds;
	struct bound least, greatest;
	bool exceeds_int64;
};

/* One thread's room to work in. Zeroed, it is ready. */
struct encoder {
	ZSTD_CCtx *zstd;
	struct dictionary dictionary;
	struct tdat_buffer values, indexes; /* uint64_t */
	struct tdat_buffer entries, body, compressed;
	size_t entry_count;
	struct tdat_words words;
} TDAT_APART;

/* The values to encode: column @index of @pieces. */
struct chunk_source {
	const struct leaf *leaf;
	size_t index;
	const struct tdat_pieces *pieces;
};

/* Each appends the values that are not null to the encoder's .body, and may fill its .entries. */
typedef struct tdat_error *column_encoder_fn(struct column_chunk *chunk, struct encoder *encoder,
					     const struct chunk_source *source);
column_encoder_fn tdat_encode_integer_column, tdat_encode_list_column, tdat_encode_string_column;

/* The encoder's .entries are the chunk's dictionary, and its values are @indexes. */
static inline void use_dictionary(struct column_chunk *chunk, struct encoder *encoder,
				  size_t entries, struct integers indexes)
{
	chunk->encoding = ENCODING_DICTIONARY;
	encoder->entry_count = entries;
	tdat_encode_indexes(&encoder->body, indexes, entries);
}

static inline uint64_t *reserve_integers(struct tdat_buffer *buffer, size_t count)
{
	return (void *)tdat_buffer_reserve(buffer, count * sizeof(uint64_t));
}

/* @values has one for each row. Keep those of the rows that are not null. */
static inline struct integers drop_nulls(const struct column_chunk *chunk,
					 const struct chunk_source *source, uint64_t *values)
{
	const uint64_t *from = values;
	uint64_t *to = values;

	for (const struct tdat_piece *piece = source->pieces->first; chunk->nulls && piece;
	     piece = piece->next) {
		const struct tdat_cells cells = tdat_piece_cells(piece, source->index);

		for (size_t row = 0; row < piece->rows; row++) {
			*to = *from++;
			to += !tdat_cells_is_null(&cells, row);
		}
	}
	return (struct integers){ values, source->pieces->rows - chunk->nulls };
}

#endif
