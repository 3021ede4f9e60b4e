// SPDX-License-Identifier: MIT
#include "analysis/stacks/tree.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <tracedat/symbol.h>

/* More are forgotten, so that memory does not grow with the trace. */
#define MOST_SYMBOLS (1 << 18)

struct tdat_stack_node {
	uint64_t self, total;
	uint32_t parent, first_child, next_sibling;
	uint32_t name;
	enum tdat_frame_kind kind;
};

struct tdat_named_code {
	struct tdat_code code;
	uint32_t name;
};

static uint32_t fail(struct tdat_stack_tree *tree, struct tdat_error *err)
{
	tree->error = tdat_error_first(tree->error, err);
	return 0;
}

static const char *text_at(const struct tdat_stack_tree *tree, uint32_t offset)
{
	return (const char *)tree->text.data + offset;
}

static uint32_t intern(struct tdat_stack_tree *tree, struct tdat_span name)
{
	size_t start = tree->text.size;
	uint32_t *offset;

	tdat_buffer_put(&tree->text, name.data, name.size);
	tdat_buffer_put_zeros(&tree->text, 1);
	if (tree->text.failed || tree->text.size > UINT32_MAX)
		return fail(tree, tdat_error_nomem());
	/* Of two names with one hash, the later takes the next key. */
	for (uint64_t key = tdat_key_of_text(name); (offset = tdat_map_get(&tree->names, key));
	     key++) {
		if (!*offset)
			return *offset = (uint32_t)start;
		if (strcmp(text_at(tree, *offset), text_at(tree, (uint32_t)start)) == 0) {
			tree->text.size = start;
			return *offset;
		}
	}
	return fail(tree, tdat_error_nomem());
}

/* A call may be its function's last instruction, so a return address may be in the next one. */
static uint32_t intern_symbol(struct tdat_stack_tree *tree, struct tdat_code code)
{
	uint64_t address = code.address - code.is_return;
	char number[sizeof("0x0123456789abcdef")];
	struct tdat_symbol_info symbol = { 0 };

	fail(tree,
	     code.kind == TDAT_FRAME_KERNEL
		     ? tdat_reader_find_instance_symbol(tree->reader, code.space, address, &symbol)
		     : tdat_reader_find_user_symbol(tree->reader, code.space, address, &symbol));
	if (symbol.name.size)
		return intern(tree, symbol.name);
	snprintf(number, sizeof(number), "0x%" PRIx64, code.address);
	return intern(tree, (struct tdat_span){ number, strlen(number) });
}

static uint32_t find_child(struct tdat_stack_tree *tree, uint32_t parent, enum tdat_frame_kind kind,
			   uint32_t name)
{
	struct tdat_stack_node *node;

	if (tree->error)
		return TDAT_STACK_ROOT;
	if (tree->nodes.count == UINT32_MAX ||
	    !(node = tdat_map_get(&tree->nodes, tdat_key_of_pair(parent, name))))
		return fail(tree, tdat_error_nomem());
	if (!node->name)
		*node = (struct tdat_stack_node){ .parent = parent, .name = name, .kind = kind };
	return (uint32_t)(node - tree->nodes.items);
}

void tdat_stack_tree_init(struct tdat_stack_tree *tree, struct tdat_reader *reader)
{
	*tree = (struct tdat_stack_tree){ .reader = reader };
	/* The root's name has offset 0, which leaves that to mean "none yet" in the maps. */
	tdat_buffer_put_string(&tree->text, "all");
	fail(tree, tdat_buffer_error(&tree->text));
	find_child(tree, TDAT_STACK_ROOT, TDAT_FRAME_NOTE, 0);
}

void tdat_stack_tree_release(struct tdat_stack_tree *tree)
{
	tdat_map_release(&tree->nodes);
	tdat_map_release(&tree->names);
	tdat_map_release(&tree->symbols);
	tdat_buffer_release(&tree->text);
	tdat_error_free(tree->error);
	free(tree->frames.items);
	*tree = (struct tdat_stack_tree){ 0 };
}

uint32_t tdat_stack_tree_child(struct tdat_stack_tree *tree, uint32_t parent,
			       enum tdat_frame_kind kind, const char *name)
{
	return find_child(tree, parent, kind,
			  intern(tree, (struct tdat_span){ name, strlen(name) }));
}

uint32_t tdat_stack_tree_code(struct tdat_stack_tree *tree, uint32_t parent, struct tdat_code code)
{
	struct tdat_named_code *known;

	if (tree->symbols.count == MOST_SYMBOLS)
		tdat_map_release(&tree->symbols);
	if (!(known = tdat_map_get(&tree->symbols,
				   code.address ^
					   tdat_key_of_pair(2 * code.space + code.is_return, 0))))
		return fail(tree, tdat_error_nomem());
	if (!known->name || known->code.address != code.address || known->code.kind != code.kind ||
	    known->code.space != code.space || known->code.is_return != code.is_return)
		*known = (struct tdat_named_code){ code, intern_symbol(tree, code) };
	return find_child(tree, parent, code.kind, known->name);
}

void tdat_stack_tree_weigh(struct tdat_stack_tree *tree, uint32_t node, uint64_t weight)
{
	if (tree->is_muted)
		return;
	if (__builtin_add_overflow(tree->total, weight, &tree->total))
		fail(tree,
		     tdat_error_new(TDAT_ERR_LIMIT, "the weights of the stacks exceed 64 bits"));
	if (!tree->error)
		tree->nodes.items[node].self += weight;
}

static int by_parent_and_falling_name(const void *left, const void *right, void *context)
{
	const struct tdat_stack_tree *tree = context;
	const struct tdat_stack_node *a = &tree->nodes.items[*(const uint32_t *)left];
	const struct tdat_stack_node *b = &tree->nodes.items[*(const uint32_t *)right];

	return tdat_compare(b->parent, a->parent)
		       ?: strcmp(text_at(tree, b->name), text_at(tree, a->name));
}

/* Link the children that have weight, by name, and make room for their frames. */
static struct tdat_error *link_children(struct tdat_stack_tree *tree)
{
	TDAT_AUTO(tdat_freep) uint32_t *order = calloc(tree->nodes.count, sizeof(*order));
	struct tdat_stack_node *nodes = tree->nodes.items;
	size_t count = 0;

	if (!order)
		return tdat_error_nomem();
	/* A parent is older than its children. */
	for (uint32_t i = (uint32_t)tree->nodes.count - 1; i > TDAT_STACK_ROOT; i--) {
		nodes[i].total += nodes[i].self;
		nodes[nodes[i].parent].total += nodes[i].total;
		if (nodes[i].total)
			order[count++] = i;
	}
	qsort_r(order, count, sizeof(*order), by_parent_and_falling_name, tree);
	for (size_t i = 0; i < count; i++) {
		struct tdat_stack_node *node = &nodes[order[i]];

		node->next_sibling = nodes[node->parent].first_child;
		nodes[node->parent].first_child = order[i];
	}
	return tdat_array_reserve(&tree->frames, count + 1) ? NULL : tdat_error_nomem();
}

struct tdat_error *tdat_stack_tree_finish(struct tdat_stack_tree *tree)
{
	struct tdat_error *err = TDAT_TAKE(tree->error) ?: link_children(tree);
	uint32_t at = TDAT_STACK_ROOT;
	unsigned int depth = 0;

	if (err)
		return err;
	do {
		const struct tdat_stack_node *node = &tree->nodes.items[at];

		tree->frames.items[tree->frames.count++] =
			(struct tdat_stack_frame){ text_at(tree, node->name), node->kind, depth++,
						   .self = node->self, .total = node->total };
		for (at = node->first_child; !at && --depth;
		     node = &tree->nodes.items[node->parent])
			at = node->next_sibling;
	} while (at);
	return NULL;
}
