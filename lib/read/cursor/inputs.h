/* SPDX-License-Identifier: MIT */
/* The traces that a cursor merges, each with its own clock and selector. */
#ifndef TDAT_READ_CURSOR_INPUTS_H
#define TDAT_READ_CURSOR_INPUTS_H

#include "base/pool.h"
#include "read/cursor/cursor.h"
#include "select/selector.h"

struct tdat_merge_input {
	struct tdat_reader *reader;
	struct tdat_clock clock; /* shares the reader's samples */
	struct tdat_selector selector;
	struct tdat_leaf_rule leaves; /* if .is_pair is set */
	struct tdat_task symbols_task;
};

/* Replace the selector. @selection has its full size. Finding the names of tasks may take @threads.
 */
struct tdat_error *tdat_input_select(struct tdat_merge_input *input,
				     const struct tdat_selection *selection, unsigned int threads);

/* Have @pool load the symbols of long inputs, and of those whose window has to be sought. */
void tdat_inputs_preload_symbols(struct tdat_merge_input *inputs, size_t count,
				 struct tdat_pool *pool);

/* Let the selector keep what the pairing of leaves has to see. */
void tdat_input_settle_leaves(struct tdat_merge_input *input);

/* Settle what depends on the first event of all inputs: aligned times, and relative windows. */
struct tdat_error *tdat_inputs_settle(struct tdat_merge_input *inputs, size_t count,
				      bool align_times);

#endif
