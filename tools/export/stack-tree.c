// SPDX-License-Identifier: MIT
#include "export/stack-tree.h"

#include "utf8.h"

static void fail(struct stack_tree *tree, struct tdat_error *err)
{
	tree->error = first_error(tree->error, err);
}

static void *get(struct stack_tree *tree, struct map *map, uint64_t key, size_t size)
{
	void *record = map_get(map, key, size);

	if (!record)
		fail(tree, out_of_memory());
	return record;
}

/* The C1 controls, and U+FFFE and U+FFFF, which XML forbids. */
static bool is_unfit(const unsigned char *at, size_t length)
{
	return (length == 2 && at[0] == 0xc2 && at[1] < 0xa0) ||
	       (length == 3 && at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe);
}

static void add_clean(struct buffer *text, struct tdat_span name)
{
	const unsigned char *at = name.data, *end = at + name.size;

	for (size_t length; at < end; at += length ?: 1) {
		length = *at < 0x80 ? 1 : utf8_length(at, (size_t)(end - at));
		if (!length || *at < ' ' || *at == 0x7f || is_unfit(at, length))
			buffer_add_text(text, UTF8_REPLACEMENT);
		else if (*at == ';')
			buffer_add_char(text, ':');
		else
			buffer_add(text, at, length);
	}
	if (!name.size)
		buffer_add_text(text, "[no name]");
}

/* End the name that begins at @start of the text, and return the offset of its only copy. */
static uint32_t intern(struct stack_tree *tree, size_t start)
{
	uint32_t *offset;
	uint64_t hash;

	buffer_add_char(&tree->text, '\0');
	if (tree->text.failed || tree->text.size > UINT32_MAX) {
		fail(tree, out_of_memory());
		return 0;
	}
	hash = key_of_text(text_span(tree->text.data + start));
	/* Of two names with one hash, the later takes the next key. */
	while ((offset = get(tree, &tree->names, hash++, sizeof(*offset)))) {
		if (!*offset)
			return *offset = (uint32_t)start;
		if (strcmp(tree->text.data + *offset, tree->text.data + start) == 0) {
			tree->text.size = start;
			return *offset;
		}
	}
	return 0;
}

static uint32_t intern_text(struct stack_tree *tree, struct tdat_span name)
{
	size_t start = tree->text.size;

	add_clean(&tree->text, name);
	return intern(tree, start);
}

static uint32_t intern_frame(struct stack_tree *tree, const struct frame *frame)
{
	struct address_text room;

	return intern_text(tree, frame_name(frame, &room));
}

static uint32_t intern_symbol(struct stack_tree *tree, uint64_t address)
{
	uint32_t *name = get(tree, &tree->symbols, address, sizeof(*name));

	if (name && !*name) {
		struct frame frame = { .address = address };

		fail(tree, tdat_reader_find_symbol(tree->reader, address, &frame.symbol));
		*name = intern_frame(tree, &frame);
	}
	return name ? *name : 0;
}

static uint32_t find_child(struct stack_tree *tree, uint32_t parent, enum frame_kind kind,
			   uint32_t name)
{
	struct stack_node *node =
		tree->error ? NULL
			    : get(tree, &tree->nodes, key_of_pair(parent, name), sizeof(*node));

	if (!node)
		return STACK_ROOT;
	if (!node->name)
		*node = (struct stack_node){ .parent = parent, .name = name, .kind = kind };
	return (uint32_t)(node - stack_tree_node(tree, STACK_ROOT));
}

void stack_tree_init(struct stack_tree *tree, struct tdat_reader *reader)
{
	*tree = (struct stack_tree){ .reader = reader };
	/* The root's name has offset 0, which leaves that to mean "none yet" in the maps. */
	buffer_add(&tree->text, "all", sizeof("all"));
	find_child(tree, STACK_ROOT, FRAME_NOTE, 0);
}

void stack_tree_release(struct stack_tree *tree)
{
	map_release(&tree->nodes);
	map_release(&tree->names);
	map_release(&tree->symbols);
	buffer_release(&tree->text);
	tdat_error_free(tree->error);
}

uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, enum frame_kind kind,
			  const char *name)
{
	return find_child(tree, parent, kind, intern_text(tree, text_span(name)));
}

uint32_t stack_tree_code(struct stack_tree *tree, uint32_t parent, enum frame_kind kind,
			 uint64_t address)
{
	return find_child(tree, parent, kind,
			  kind == FRAME_KERNEL
				  ? intern_symbol(tree, address)
				  : intern_frame(tree, &(struct frame){ .address = address }));
}

uint32_t stack_tree_frame(struct stack_tree *tree, uint32_t parent, struct frame *frame)
{
	if (!frame->own)
		frame->own = intern_frame(tree, frame);
	return find_child(tree, parent, frame->kind, frame->own);
}

void stack_tree_weigh(struct stack_tree *tree, uint32_t node, uint64_t weight)
{
	if (__builtin_add_overflow(tree->total, weight, &tree->total))
		fail(tree,
		     tdat_error_new(TDAT_ERR_LIMIT, "the weights of the stacks exceed 64 bits"));
	if (!tree->error)
		stack_tree_node(tree, node)->self += weight;
}

struct tdat_error *stack_tree_error(struct stack_tree *tree)
{
	struct tdat_error *err = tree->error;

	tree->error = NULL;
	return err;
}

static int by_falling_name(const void *a, const void *b, void *tree)
{
	return strcmp(stack_tree_name(tree, *(const uint32_t *)b),
		      stack_tree_name(tree, *(const uint32_t *)a));
}

struct tdat_error *stack_tree_finish(struct stack_tree *tree)
{
	AUTO_FREE uint32_t *order = calloc(tree->nodes.count, sizeof(*order));
	struct stack_node *nodes = stack_tree_node(tree, STACK_ROOT);
	size_t count = 0;

	if (!order)
		return out_of_memory();
	/* A parent is older than its children. */
	for (uint32_t i = 1; i < tree->nodes.count; i++)
		nodes[i].depth = nodes[nodes[i].parent].depth + 1;
	for (uint32_t i = (uint32_t)tree->nodes.count - 1; i > STACK_ROOT; i--) {
		nodes[i].total += nodes[i].self;
		nodes[nodes[i].parent].total += nodes[i].total;
		if (nodes[i].total)
			order[count++] = i;
	}
	qsort_r(order, count, sizeof(*order), by_falling_name, tree);
	for (size_t i = 0; i < count; i++) {
		struct stack_node *node = &nodes[order[i]];

		node->next_sibling = nodes[node->parent].first_child;
		nodes[node->parent].first_child = order[i];
	}
	return NULL;
}

uint32_t stack_tree_next(const struct stack_tree *tree, uint32_t node)
{
	const struct stack_node *at = stack_tree_node(tree, node);

	if (at->first_child)
		return at->first_child;
	while (at->depth && !at->next_sibling)
		at = stack_tree_node(tree, at->parent);
	return at->next_sibling;
}
