/* SPDX-License-Identifier: MIT */
/* The course of an export that writes a file for each table that has rows. */
#ifndef TDAT_EXPORT_TABLES_FILES_H
#define TDAT_EXPORT_TABLES_FILES_H

#include "export/tables/export-table.h"
#include "table/scan/feed.h"

/* The context of a format's converter. */
struct table_files {
	const struct table_format *format;
	struct destination *destination;
	const char *source;
	TDAT_ARRAY(struct export_table *) tables;
	void *workers;
};

/* Any thread may call the converter, and one at a time .begin_table. The rest are the caller's. */
struct table_format {
	const char *extension;
	struct tdat_converter converter;

	/* Of a struct for each thread, which is TDAT_APART and starts zeroed. */
	size_t worker_size;
	void (*release_worker)(void *worker);

	/* Of a struct that starts with an export_table, and is otherwise zeroed. */
	size_t table_size;
	struct tdat_error *(*begin_table)(struct table_files *files, struct export_table *table);
	/* These two are optional. */
	struct tdat_error *(*end_table)(struct table_files *files, struct export_table *table);
	void (*release_table)(struct export_table *table);

	struct tdat_error *(*write)(struct table_files *files, struct export_table *table,
				    const struct tdat_group *group);
};

struct tdat_error *tdat_write_table_files(const struct table_format *format,
					  struct destination *destination,
					  struct tdat_cursor *cursor, const char *const *names);

#endif
