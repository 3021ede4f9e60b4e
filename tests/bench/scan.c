// SPDX-License-Identifier: MIT
/*
 * Read all event tables of a trace, or the named tables, and print how many rows they have. With
 * --keep all batches stay until the end, as in a data frame. With --sum it prints the sum of
 * all values instead, which must be integers of 4 or 8 bytes.
 *
 *	scan [--keep | --sum] FILE [TABLE[:COLUMN,...]]...
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracedat.h>

#include "base/buffer.h"

static void check(struct tdat_error *err)
{
	if (!err)
		return;
	fprintf(stderr, "scan: %s\n", tdat_error_message(err));
	exit(EXIT_FAILURE);
}

/* Those of the last table that was named. */
static const char *columns[16];

static void add_table(struct tdat_scan *scan, struct tdat_tables *tables, char *words)
{
	const char *name = strsep(&words, ":");
	const struct tdat_table *table;

	for (size_t i = 0; i < ARRAY_SIZE(columns) - 1; i++)
		columns[i] = strsep(&words, ",");
	check(tdat_tables_find(tables, name, &table));
	check(tdat_scan_add(scan, table, *columns ? columns : NULL));
}

static struct tdat_scan *open_scan(const char *path, char **names)
{
	struct tdat_reader *reader;
	struct tdat_tables *tables;
	struct tdat_scan *scan;

	check(tdat_reader_open(path, NULL, &reader));
	check(tdat_tables_open(reader, &tables));
	check(tdat_scan_open(tables, NULL, &scan));
	if (!*names)
		check(tdat_scan_add_all_events(scan));
	for (; *names; names++)
		add_table(scan, tables, *names);
	tdat_tables_close(tables);
	tdat_reader_close(reader);
	return scan;
}

static uint64_t sum_of(const struct tdat_table *table, const struct ArrowArray *batch)
{
	const struct tdat_column_info *column;
	uint64_t sum = 0;

	for (size_t i = 0; columns[i]; i++) {
		const void *values = batch->children[i]->buffers[1];

		check(tdat_table_find_column(table, columns[i], &column));
		if (column->item_size == sizeof(uint64_t))
			for (int64_t row = 0; row < batch->length; row++)
				sum += ((const uint64_t *)values)[row];
		else
			for (int64_t row = 0; row < batch->length; row++)
				sum += ((const uint32_t *)values)[row];
	}
	return sum;
}

int main(int argc, char **argv)
{
	const bool keeps = argc > 1 && strcmp(argv[1], "--keep") == 0;
	const bool sums = argc > 1 && strcmp(argv[1], "--sum") == 0;
	const int file = 1 + (keeps || sums);
	TDAT_ARRAY(struct ArrowArray) kept = { 0 };
	const struct tdat_table *table;
	struct ArrowArray batch;
	struct tdat_scan *scan;
	uint64_t total = 0;

	if (argc <= file)
		check(tdat_error_new(TDAT_ERR_ARGUMENT,
				     "usage: scan [--keep | --sum] FILE [TABLE[:COLUMN,...]]..."));
	scan = open_scan(argv[file], argv + file + 1);
	while (check(tdat_scan_next(scan, &table, &batch)), table) {
		total += sums ? sum_of(table, &batch) : (uint64_t)batch.length;
		if (keeps && tdat_array_push(&kept))
			kept.items[kept.count - 1] = batch;
		else
			batch.release(&batch);
	}
	tdat_scan_close(scan);
	tdat_array_for_each(each, &kept)
		each->release(each);
	free(kept.items);
	printf("%" PRIu64 "\n", total);
	return EXIT_SUCCESS;
}
