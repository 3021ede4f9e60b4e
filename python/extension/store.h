/* SPDX-License-Identifier: MIT */
/*
 * A table's batches in memory, which any number of consumers may take. Arrow gives a batch one
 * owner, so each of them gets structs of its own that point to the same buffers. A store needs
 * neither its trace nor the GIL, and lasts until the last of those structs is released.
 */
#ifndef TRACEDAT_PYTHON_STORE_H
#define TRACEDAT_PYTHON_STORE_H

#include <stdatomic.h>

#include "module.h"

struct store {
	atomic_size_t references;
	struct ArrowSchema schema;
	struct ArrowArray *batches;
	size_t count;
	size_t room;
	long long rows;
	void *views; /* see views.h */
};

struct tdat_error *store_new(const struct tdat_table *table, const char *const *columns,
			     struct store **store);
void store_release(struct store *store);

/* The store takes @batch, even if this fails. */
struct tdat_error *store_add(struct store *store, struct ArrowArray *batch);

/* A new store that borrows the batches, with unsigned indexes for words. NULL without memory. */
struct store *store_borrow_indexes(struct store *store);

/* A part of each batch. From 0 on, it is the dictionary of that column. */
#define PART_WHOLE (-1)

/* Start a stream of @part of each batch. Returns false without memory. */
bool store_stream(struct store *store, int part, struct ArrowArrayStream *stream);

#endif
