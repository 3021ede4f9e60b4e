/* SPDX-License-Identifier: MIT */
/* One column of one row group: perhaps a dictionary page, and one page of data. */
#ifndef TDAT_EXPORT_PARQUET_COLUMN_CHUNK_H
#define TDAT_EXPORT_PARQUET_COLUMN_CHUNK_H

#include "export/parquet/encoder.h"

struct tdat_error *tdat_column_chunk_encode(struct column_chunk *chunk, struct encoder *encoder,
					    const struct chunk_source *source);
void tdat_column_encoder_release(struct encoder *encoder);

/* Write the ColumnChunk of a chunk that is at @offset in its file. */
void tdat_column_chunk_describe(const struct column_chunk *chunk, const struct leaf *leaf,
				uint64_t offset, struct thrift *thrift);

#endif
