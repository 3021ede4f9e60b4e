/* SPDX-License-Identifier: MIT */
/* An event type as the Perfetto export sees it: the fields of its table, read event by event. */
#ifndef TDAT_EXPORT_ROWS_ROW_TYPE_H
#define TDAT_EXPORT_ROWS_ROW_TYPE_H

#include "export/output.h"
#include "table/table.h"

struct column {
	/* NULL for the one column of unreadable events, which is the whole record as bytes. */
	const struct tdat_field *field;
	struct tdat_field_info info;
	const char *name; /* as in the table */
};

struct row_type {
	const struct tdat_table *table;
	const struct tdat_type *handle; /* NULL for unreadable events */
	const char *system;
	const char *name;
	bool tells_names;
	void *private_data; /* the format's */
	size_t column_count;
	struct column columns[];
};

/* free() ends it. */
struct tdat_error *tdat_row_type_new(const struct tdat_table *table, struct row_type **type);

/* The bytes of a string, up to its NUL, or of an array. */
static inline struct tdat_span column_bytes(const struct column *column,
					    const struct tdat_event *event)
{
	if (!column->field)
		return tdat_event_data(event);
	return column->info.kind == TDAT_FIELD_STRING ? tdat_field_string(column->field, event)
						      : tdat_field_bytes(column->field, event);
}

/* Read such an array with column_bytes(), and any other with tdat_field_item(). */
static inline bool column_holds_bytes(const struct column *column)
{
	return column->info.kind == TDAT_FIELD_ARRAY && column->info.item_size == 1 &&
	       !column->info.is_signed;
}

#endif
