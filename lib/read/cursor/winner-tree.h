/* SPDX-License-Identifier: MIT */
/* A winner tree: each iterator has a time, and the earliest is known at once. */
#ifndef TDAT_READ_CURSOR_WINNER_TREE_H
#define TDAT_READ_CURSOR_WINNER_TREE_H

#include <stdbool.h>

#include "base/util.h"

/* The iterator of a head that stands for no event. It loses even to an event at the end of time. */
#define TDAT_NO_ITER SIZE_MAX

struct tdat_head {
	uint64_t time;
	size_t iter; /* breaks ties */
};

#define TDAT_NO_HEAD ((struct tdat_head){ UINT64_MAX, TDAT_NO_ITER })

/* Node 1 is the root, the children of n are 2n and 2n + 1, and iterator i is node .iters + i. */
struct tdat_winner_tree {
	struct tdat_head *nodes;
	size_t iters;
};

static inline bool tdat_head_precedes(struct tdat_head a, struct tdat_head b)
{
	return (a.time < b.time) | ((a.time == b.time) & (a.iter < b.iter));
}

/* Leave every iterator without a time. False without memory; free(.nodes) ends the tree. */
static inline bool tdat_winner_tree_reset(struct tdat_winner_tree *tree, size_t iters)
{
	free(tree->nodes);
	tree->iters = MAX(iters, 1);
	tree->nodes = reallocarray(NULL, 2 * tree->iters, sizeof(*tree->nodes));
	for (size_t i = 0; tree->nodes && i < 2 * tree->iters; i++)
		tree->nodes[i] = TDAT_NO_HEAD;
	return tree->nodes;
}

static inline struct tdat_head tdat_winner(const struct tdat_winner_tree *tree)
{
	return tree->nodes[1];
}

static inline void tdat_winner_tree_update(const struct tdat_winner_tree *tree, size_t iter,
					   struct tdat_head head)
{
	struct tdat_head *nodes = tree->nodes;

	for (size_t node = tree->iters + iter; node > 1; node /= 2) {
		const struct tdat_head rival = nodes[node ^ 1];
		/* A branch would be mispredicted half of the time. */
		const uint64_t loses = -(uint64_t)tdat_head_precedes(rival, head);

		nodes[node] = head;
		head.time ^= (head.time ^ rival.time) & loses;
		head.iter ^= (head.iter ^ rival.iter) & (size_t)loses;
	}
	nodes[1] = head;
}

#endif
