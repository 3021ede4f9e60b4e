/* SPDX-License-Identifier: MIT */
/*
 * Memory for the arrays of a scan. A caller that streams them is served best by malloc(), which
 * gives the same pages again. One that keeps them all, as a data frame does, needs fresh pages for
 * each, and would spend a quarter of its time on faults. So once much is in use, arrays lie side
 * by side in huge pages.
 */
#ifndef TDAT_TABLE_SCAN_SHELF_H
#define TDAT_TABLE_SCAN_SHELF_H

#include <stdatomic.h>

#include "base/error.h"

/* One thread's. Zeroed, it is ready. */
struct tdat_shelf {
	/* The bytes in use, and 1 until the shelf is released. Whoever makes it 0 frees it. */
	atomic_size_t *in_use;
	struct tdat_slab *slab;
	size_t slab_used;
};

/* What was allocated stays valid. */
void tdat_shelf_release(struct tdat_shelf *shelf);

/* NULL without memory. @shelf may be NULL. */
void *tdat_shelf_allocate(struct tdat_shelf *shelf, size_t size);

/* On any thread, at any time. */
void tdat_shelf_free(void *memory);

#endif
