/* SPDX-License-Identifier: MIT */
/*
 * A trace as tables: one for each event type, and derived ones such as thread_states. Their rows
 * come as Arrow record batches. tdat-tables(7) describes the tables and their columns.
 *
 * Things may be closed and released in any order, on any thread. A set of tables keeps its reader
 * alive, a scan or a stream keeps its set, and a batch or a schema needs none of them. A reader
 * that was closed gives no more warnings. Bytes given to tdat_reader_open_memory() must outlive all
 * sets, scans and streams.
 *
 * Any number of threads may use a set and its tables, and any number of scans may be open on them.
 * A scan or a stream belongs to one thread at a time.
 */
#ifndef TRACEDAT_TABLE_H
#define TRACEDAT_TABLE_H

#include "arrow.h"
#include "select.h"
#include "type.h"

struct tdat_tables;
struct tdat_table;
struct tdat_scan;

/** List the tables of a trace that is not live. This reads no event and parses no format. */
TDAT_API struct tdat_error *tdat_tables_open(struct tdat_reader *reader,
					     struct tdat_tables **tables);

/** Give up the set. It and its tables last until its scans and streams have ended too. */
TDAT_API void tdat_tables_close(struct tdat_tables *tables);

/** The derived tables, then one for each event type, with events or without. NULL past the last. */
TDAT_API const struct tdat_table *tdat_tables_at(const struct tdat_tables *tables, size_t index);

/**
 * Find a table by its name in any letter case; or that of an event type by SYSTEM.EVENT or
 * SYSTEM:EVENT. TDAT_ERR_NOT_FOUND tells the nearest name, or the systems to choose from.
 */
TDAT_API struct tdat_error *tdat_tables_find(const struct tdat_tables *tables, const char *name,
					     const struct tdat_table **table);

struct tdat_table_info {
	/** Unlike all others in any letter case: EVENT, or if need be SYSTEM.EVENT. */
	const char *name;
	/** What a row stands for, in a line. */
	const char *meaning;
	/** The event type. Both are NULL for a derived table. */
	const char *system;
	const char *event;
};

/** A table's names. */
TDAT_API const struct tdat_table_info *tdat_table_info(const struct tdat_table *table);

#define TDAT_ROWS_UNKNOWN UINT64_MAX

/**
 * Guess from the file's index how many rows a table has. Only a table without rows gets 0. With no
 * index, and for a derived table, the answer is TDAT_ROWS_UNKNOWN.
 */
TDAT_API struct tdat_error *tdat_table_estimate_rows(const struct tdat_table *table,
						     uint64_t *rows);

enum tdat_column_type {
	TDAT_COLUMN_INTEGER = 1,
	TDAT_COLUMN_STRING,	/* valid UTF-8, with U+FFFD for each byte that was not */
	TDAT_COLUMN_DICTIONARY, /* such strings, as int32 indexes into each batch's distinct ones */
	TDAT_COLUMN_BINARY,
	TDAT_COLUMN_LIST, /* of integers */
};

/** A condition on a table's one TIME, CPU or INSTANCE column can become part of a selection. */
enum tdat_column_role {
	TDAT_ROLE_NONE,
	TDAT_ROLE_TIME, /* of the event, or of the interval's start */
	TDAT_ROLE_CPU,
	TDAT_ROLE_INSTANCE,
	TDAT_ROLE_OTHER_TIME, /* such as the interval's end */
	TDAT_ROLE_DURATION,
	TDAT_ROLE_ADDRESS,   /* best shown in hexadecimal */
	TDAT_ROLE_ARGUMENTS, /* a JSON object of integers */
};

struct tdat_column_info {
	/** Unlike the table's others in any letter case. */
	const char *name;
	/** In a line. For a field, its C type. */
	const char *meaning;
	enum tdat_column_type type;
	enum tdat_column_role role;
	/** Of the integer, or of each item of the list: 1, 2, 4 or 8 bytes. */
	unsigned int item_size;
	bool is_signed;
	/** It is null where the trace does not tell. */
	bool is_nullable;
	/** It is costly, and so comes only to those who name it. */
	bool on_request;
};

/** Describe a table's column; *@column is NULL past the last. It lives as long as the table. */
TDAT_API struct tdat_error *tdat_table_column(const struct tdat_table *table, size_t index,
					      const struct tdat_column_info **column);

/** Find a column by its name in any letter case. TDAT_ERR_NOT_FOUND tells the nearest name. */
TDAT_API struct tdat_error *tdat_table_find_column(const struct tdat_table *table, const char *name,
						   const struct tdat_column_info **column);

/**
 * The schema of a table's batches: a struct with a child for each of @columns, a list of names that
 * ends with NULL. It may be empty, to count rows. A NULL list means all columns but those
 * .on_request. The caller releases @schema.
 */
TDAT_API struct tdat_error *tdat_table_schema(const struct tdat_table *table,
					      const char *const *columns,
					      struct ArrowSchema *schema);

/** Callbacks run on the thread that asks for a batch. */
struct tdat_scan_opts {
	size_t size;
	/**
	 * Which rows to give; it changes none of their values. All of it applies to events. Derived
	 * tables go by its times, CPUs and instances, and give the intervals that overlap the
	 * times.
	 */
	const struct tdat_selection *selection;
	/** Threads to work on, the caller's included. The default is every CPU that it may use. */
	unsigned int threads;
	/** For a LIMIT: a table's first batch is sent off with this many rows or a few more. */
	unsigned int first_rows;
	/** Is called every few milliseconds of work. It may return TDAT_ERR_CANCELED. */
	tdat_progress_fn *on_progress;
	/**
	 * Hears, before the scan ends, of lost events as TDAT_ERR_LOST, and of damaged or
	 * unreadable ones as TDAT_ERR_DAMAGED.
	 */
	tdat_warning_fn *on_warning;
	/** The last call that gets .context, on the thread that ends a scan that was opened. */
	void (*on_close)(void *context);
	void *context;
};

/** Start a scan, which reads any number of tables together. Add them before its first batch. */
TDAT_API struct tdat_error *tdat_scan_open(struct tdat_tables *tables,
					   const struct tdat_scan_opts *opts,
					   struct tdat_scan **scan);

/** Stop the scan's threads, and free it. Its batches stay valid. */
TDAT_API void tdat_scan_close(struct tdat_scan *scan);

/** Add a table of the scan's set, once. @columns are as for tdat_table_schema(). */
TDAT_API struct tdat_error *tdat_scan_add(struct tdat_scan *scan, const struct tdat_table *table,
					  const char *const *columns);

/** Add the table of every other event type that turns out to have events, with a NULL @columns. */
TDAT_API struct tdat_error *tdat_scan_add_all_events(struct tdat_scan *scan);

/**
 * Get the next batch, of whichever table; *@table is NULL at the end. No batch is empty, and each
 * table's come in the order of its rows. The caller releases @batch. After an error the scan can
 * only be closed.
 */
TDAT_API struct tdat_error *tdat_scan_next(struct tdat_scan *scan, const struct tdat_table **table,
					   struct ArrowArray *batch);

/** Make the scan fail soon with TDAT_ERR_CANCELED. Any thread or signal handler may call this. */
TDAT_API void tdat_scan_cancel(struct tdat_scan *scan);

/** At the scan's end, what tdat_cursor_loss() would give. */
TDAT_API const struct tdat_cpu_loss *tdat_scan_loss(struct tdat_scan *scan, size_t index);

/**
 * Scan one table as an Arrow stream, which the caller releases. Its calls fail with ECANCELED,
 * ENOMEM, EINVAL, the errno of a system call, or EIO for a bad file.
 */
TDAT_API struct tdat_error *tdat_table_stream(const struct tdat_table *table,
					      const char *const *columns,
					      const struct tdat_scan_opts *opts,
					      struct ArrowArrayStream *stream);

/** The scan within such a stream, until that is released: to cancel it, or to ask for losses. */
TDAT_API struct tdat_scan *tdat_stream_scan(const struct ArrowArrayStream *stream);

/** Whether a value is null. This and the calls below read @values, a child of a batch. */
TDAT_API bool tdat_values_is_null(const struct ArrowArray *values, size_t row);

/**
 * An integer, with the sign extended if @column has one. For an item of a list, pass the child of
 * its values.
 */
TDAT_API uint64_t tdat_values_integer(const struct ArrowArray *values,
				      const struct tdat_column_info *column, size_t row);

/** A string, in a dictionary or not, or binary data. It lives as long as @values, without a NUL. */
TDAT_API struct tdat_span tdat_values_bytes(const struct ArrowArray *values, size_t row);

/** How many items a list has. They are the rows of values->children[0] from *@first on. */
TDAT_API size_t tdat_values_list(const struct ArrowArray *values, size_t row, size_t *first);

#endif
