/* SPDX-License-Identifier: MIT */
/* Columns to pages. The chunk is not trusted, even if its checksum is right. */
#ifndef TDAT_CODEC_COLUMNS_DECODER_H
#define TDAT_CODEC_COLUMNS_DECODER_H

#include "codec/columns/part-reader.h"

struct tdat_stored_column {
	enum tdat_column_kind kind;
	struct tdat_pack list;	      /* of a dictionary, or of moments */
	struct tdat_series distances; /* of recent values */
	struct tdat_series series;

	size_t count;
	size_t needed_count; /* of the values that needed shapes take */
	size_t slot_count;
	uint32_t shape; /* of its last slot */
	bool is_needed;
};

struct tdat_template {
	uint32_t shape;
	uint32_t offset; /* among the templates' bytes */
	uint32_t event_count;
	/* As its shape has them. */
	uint16_t size;
	uint16_t id;
	uint8_t header_size;
	bool is_needed;
	uint16_t uses;				   /* of the column at hand */
	const struct tdat_slot *slots, *slots_end; /* those of needed columns */
};

/* Scratch memory for one thread. Zeroed but for .reader.zstd, it is ready. */
struct tdat_columns_decoder {
	struct tdat_part_reader reader;
	struct tdat_buffer bytes;

	const struct tdat_needs *needs; /* NULL for the whole pages */

	/* What the chunk at hand says of itself. */
	size_t plain_size;
	size_t event_count;
	struct tdat_page_layout layout;
	struct {
		struct tdat_pack shapes, frames, references, template_shapes, templates;
		struct tdat_series differences;
	} parts;
	struct tdat_stored_column columns[TDAT_MAX_COLUMNS];
	size_t column_count;

	/* By tdat_columns_lay_out(). */
	TDAT_ARRAY(struct tdat_shape) shapes;
	TDAT_ARRAY(struct tdat_slot) slots;
	TDAT_ARRAY(struct tdat_template) templates;
	struct tdat_numbers event_templates, deltas;
	struct tdat_numbers rows; /* the numbers of the needed events */
	TDAT_ARRAY(struct tdat_outline_event) events;
	TDAT_ARRAY(struct tdat_outline_stretch) stretches;
	bool is_regular; /* walking the pages would give .events, and no fault */

	/* By tdat_columns_fill(). */
	struct tdat_numbers values, scratch;
};

void tdat_columns_decoder_release(struct tdat_columns_decoder *decoder);

/* Whether @stored is columns, of whatever version. */
bool tdat_columns_has_magic(struct tdat_span stored);

/* Find the events of @stored. Without @needs, also write all but their data to @pages. */
struct tdat_error *tdat_columns_lay_out(struct tdat_columns_decoder *decoder,
					struct tdat_span stored, const struct tdat_needs *needs,
					uint8_t *pages, size_t size);

/* Then write what is needed of the data, and drop the events that may be left out. */
struct tdat_error *tdat_columns_fill(struct tdat_columns_decoder *decoder, uint8_t *pages);

/* Its last step. @next points at the values of each needed column. */
void tdat_columns_assemble(struct tdat_columns_decoder *decoder, const uint32_t **next,
			   uint8_t *pages);

#endif
