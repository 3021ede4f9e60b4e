/* SPDX-License-Identifier: MIT */
/* Option structs that carry their size, so that old and new programs can share a library. */
#ifndef TDAT_BASE_OPTS_H
#define TDAT_BASE_OPTS_H

#include "base/error.h"

/*
 * Fill *@ours from the caller's struct, which may be NULL, shorter or longer. What it does not
 * cover is zero. A longer one is refused if it sets anything that this version does not know.
 */
#define tdat_opts_copy(ours, theirs) tdat_opts_copy_sized(ours, sizeof(*(ours)), theirs)
struct tdat_error *tdat_opts_copy_sized(void *ours, size_t our_size, const void *theirs);

/* The reverse, for a result: give the caller's struct as much of *@ours as its .size covers. */
#define tdat_opts_fill(theirs, ours) tdat_opts_fill_sized(theirs, ours, sizeof(*(ours)))
struct tdat_error *tdat_opts_fill_sized(void *theirs, const void *ours, size_t our_size);

#endif
