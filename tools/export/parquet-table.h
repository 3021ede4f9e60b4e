/* SPDX-License-Identifier: MIT */
/* The file of one event type: "PAR1", row groups, a footer, its length, and "PAR1" again. */
#ifndef TDAT_EXPORT_PARQUET_TABLE_H
#define TDAT_EXPORT_PARQUET_TABLE_H

#include "export/parquet-chunk.h"

struct table {
	struct schema schema;
	const struct row_type *type;
	struct buffer path;
	uint64_t size; /* of the file so far */
	uint64_t rows;
	size_t groups;
	bool times_exceed_int64;
	/* The footer's RowGroup structs. Earlier ones wait in a file, so memory does not grow. */
	struct buffer notes;
	struct buffer notes_path; /* empty until there is that file */
};

/* @table is zeroed. table_release() follows, also after a failure. */
struct tdat_error *table_init(struct table *table, const struct export *export,
			      const struct row_type *type);
void table_release(struct table *table);

/* Append a row group: a chunk for each leaf. */
struct tdat_error *table_add_group(struct table *table, const struct export *export,
				   const struct chunk *chunks, size_t rows);

/* Write the footer. */
struct tdat_error *table_finish(struct table *table, const struct export *export);

#endif
