/* SPDX-License-Identifier: MIT */
/* Stacks with weights, as a tree: the root, tasks below it, and callees below their callers. */
#ifndef TDAT_EXPORT_STACK_TREE_H
#define TDAT_EXPORT_STACK_TREE_H

#include "export/samples.h"

/* Nodes go by number. The root is nobody's child or sibling, so its number also means none. */
#define STACK_ROOT 0

struct stack_node {
	uint64_t self;
	uint32_t parent;
	uint32_t name;
	enum frame_kind kind;

	/* These are set by stack_tree_finish(). Nodes without any weight are not linked. */
	uint32_t first_child;
	uint32_t next_sibling;
	uint32_t depth;
	uint64_t total; /* with all descendants */
};

/* Running out of memory sticks, as in a buffer, and stack_tree_error() tells of it. */
struct stack_tree {
	struct tdat_reader *reader;
	struct map nodes;   /* by parent and name */
	struct map names;   /* offsets into .text, by the text's hash */
	struct map symbols; /* the same by kernel address */
	struct buffer text;
	uint64_t total;
	struct tdat_error *error;
};

/* stack_tree_release() follows. */
void stack_tree_init(struct stack_tree *tree, struct tdat_reader *reader);
void stack_tree_release(struct stack_tree *tree);

/* Find or add a child. Its name becomes UTF-8 that XML allows, without controls or semicolons. */
uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, enum frame_kind kind,
			  const char *name);

/* The same for code in the kernel or a program. Without a symbol, its name is the address. */
uint32_t stack_tree_code(struct stack_tree *tree, uint32_t parent, enum frame_kind kind,
			 uint64_t address);

/* The same for a frame of a sample, whose .own becomes the tree's. */
uint32_t stack_tree_frame(struct stack_tree *tree, uint32_t parent, struct frame *frame);

void stack_tree_weigh(struct stack_tree *tree, uint32_t node, uint64_t weight);

/* Take the first failure of the calls above, if there was one. */
struct tdat_error *stack_tree_error(struct stack_tree *tree);

/* Sum the weights, and link each node's children in the byte order of their names. */
struct tdat_error *stack_tree_finish(struct stack_tree *tree);

/* In a finished tree, the node after @node, depth first; at the end, STACK_ROOT. */
uint32_t stack_tree_next(const struct stack_tree *tree, uint32_t node);

static inline struct stack_node *stack_tree_node(const struct stack_tree *tree, uint32_t node)
{
	return (struct stack_node *)(void *)tree->nodes.records.data + node;
}

static inline const char *stack_tree_name(const struct stack_tree *tree, uint32_t node)
{
	return tree->text.data + stack_tree_node(tree, node)->name;
}

#endif
