/* SPDX-License-Identifier: MIT */
/*
 * Groups as Arrow arrays, and readings as Arrow schemas. A consumer may move any child out of its
 * parent, so each node has an allocation of its own.
 */
#ifndef TDAT_TABLE_SCAN_ARROW_H
#define TDAT_TABLE_SCAN_ARROW_H

#include "table/scan/shelf.h"
#include "table/scan/words.h"

struct tdat_error *tdat_arrow_schema(const struct tdat_reading *reading,
				     struct ArrowSchema *schema);

/* @array is zeroed, and is to be released on failure too. */
struct tdat_error *tdat_arrow_column(const struct tdat_pieces *pieces, size_t column,
				     struct tdat_words *words, struct tdat_shelf *shelf,
				     struct ArrowArray *array);

/* Move @columns into a new @batch. */
struct tdat_error *tdat_arrow_batch(size_t rows, struct ArrowArray *columns, size_t count,
				    struct ArrowArray *batch);

/* Unless it was released or moved. */
void tdat_arrow_release(struct ArrowArray *array);

#endif
