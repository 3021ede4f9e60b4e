// SPDX-License-Identifier: MIT
#include "store.h"

struct tdat_error *store_new(const struct tdat_table *table, const char *const *columns,
			     struct store **out)
{
	struct store *store = calloc(1, sizeof(*store));
	struct tdat_error *err;

	if (!store)
		return out_of_memory();
	if ((err = tdat_table_schema(table, columns, &store->schema))) {
		free(store);
		return err;
	}
	store->references = 1;
	*out = store;
	return NULL;
}

static struct store *store_hold(struct store *store)
{
	store->references++;
	return store;
}

void store_release(struct store *store)
{
	if (--store->references)
		return;
	for (size_t i = 0; i < store->count; i++)
		store->batches[i].release(&store->batches[i]);
	store->schema.release(&store->schema);
	free(store->batches);
	free(store->views);
	free(store);
}

struct tdat_error *store_add(struct store *store, struct ArrowArray *batch)
{
	if (store->count == store->room) {
		size_t room = 2 * store->room + 1;
		struct ArrowArray *batches = reallocarray(store->batches, room, sizeof(*batches));

		if (!batches) {
			batch->release(batch);
			return out_of_memory();
		}
		store->batches = batches;
		store->room = room;
	}
	store->batches[store->count++] = *batch;
	store->rows += batch->length;
	return NULL;
}

/*
 * Schemas and arrays are trees of the same shape, and a consumer may move any node out of its tree.
 * So each lent node holds the store, and owns the structs of its children and of its dictionary.
 */
#define DEFINE_LENDING(kind, Node)                                                              \
	struct kind##_loan {                                                                    \
		struct store *store;                                                            \
		size_t count;                                                                   \
		Node nodes[];                                                                   \
	};                                                                                      \
                                                                                                \
	static void return_##kind(Node *lent)                                                   \
	{                                                                                       \
		struct kind##_loan *loan = lent->private_data;                                  \
                                                                                                \
		for (Node *node = loan->nodes; node < loan->nodes + loan->count; node++) {      \
			if (node->release)                                                      \
				node->release(node);                                            \
		}                                                                               \
		store_release(loan->store);                                                     \
		free(loan);                                                                     \
		lent->release = NULL;                                                           \
	}                                                                                       \
                                                                                                \
	static int lend_##kind(struct store *store, const Node *owned, Node *lent)              \
	{                                                                                       \
		size_t children = (size_t)owned->n_children;                                    \
		size_t count = children + (owned->dictionary != NULL);                          \
		struct kind##_loan *loan =                                                      \
			calloc(1, sizeof(*loan) + count * (sizeof(Node) + sizeof(Node *)));     \
                                                                                                \
		if (!loan)                                                                      \
			return ENOMEM;                                                          \
		loan->store = store_hold(store);                                                \
		loan->count = count;                                                            \
		*lent = *owned;                                                                 \
		lent->children = (Node **)&loan->nodes[count];                                  \
		lent->dictionary = owned->dictionary ? &loan->nodes[children] : NULL;           \
		lent->release = return_##kind;                                                  \
		lent->private_data = loan;                                                      \
		for (size_t i = 0; i < count; i++) {                                            \
			lent->children[i] = &loan->nodes[i];                                    \
			if (lend_##kind(store,                                                  \
					i < children ? owned->children[i] : owned->dictionary,  \
					&loan->nodes[i])) {                                     \
				return_##kind(lent);                                            \
				return ENOMEM;                                                  \
			}                                                                       \
		}                                                                               \
		return 0;                                                                       \
	}                                                                                       \
                                                                                                \
	static int lend_##kind##_part(struct store *store, const Node *owned, int part,         \
				      Node *lent)                                               \
	{                                                                                       \
		return lend_##kind(store, part < 0 ? owned : owned->children[part]->dictionary, \
				   lent);                                                       \
	}                                                                                       \
                                                                                                \
	static int lend_##kind##_indexes(struct store *store, const Node *owned, Node *lent)    \
	{                                                                                       \
		int status = lend_##kind(store, owned, lent);                                   \
                                                                                                \
		for (int64_t i = 0; !status && i < lent->n_children; i++)                       \
			lent->children[i]->dictionary = NULL;                                   \
		return status;                                                                  \
	}

DEFINE_LENDING(schema, struct ArrowSchema)
DEFINE_LENDING(array, struct ArrowArray)

struct store *store_borrow_indexes(struct store *store)
{
	struct store *borrower = calloc(1, sizeof(*borrower));
	struct tdat_error *err = NULL;

	if (!borrower || lend_schema_indexes(store, &store->schema, &borrower->schema)) {
		free(borrower);
		return NULL;
	}
	borrower->references = 1;
	/* polars would make an unsigned copy of signed ones. */
	for (int64_t i = 0; i < store->schema.n_children; i++)
		if (store->schema.children[i]->dictionary)
			borrower->schema.children[i]->format = "I";
	for (size_t i = 0; !err && i < store->count; i++) {
		struct ArrowArray batch;

		err = lend_array_indexes(store, &store->batches[i], &batch)
			      ? out_of_memory()
			      : store_add(borrower, &batch);
	}
	if (!err)
		return borrower;
	tdat_error_free(err);
	store_release(borrower);
	return NULL;
}

struct replay {
	struct store *store;
	int part;
	atomic_size_t next;
};

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema)
{
	struct replay *replay = stream->private_data;

	return lend_schema_part(replay->store, &replay->store->schema, replay->part, schema);
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch)
{
	struct replay *replay = stream->private_data;
	size_t index = replay->next++;

	if (index < replay->store->count)
		return lend_array_part(replay->store, &replay->store->batches[index], replay->part,
				       batch);
	batch->release = NULL;
	return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
	return "out of memory";
}

static void release(struct ArrowArrayStream *stream)
{
	struct replay *replay = stream->private_data;

	store_release(replay->store);
	free(replay);
	stream->release = NULL;
}

bool store_stream(struct store *store, int part, struct ArrowArrayStream *stream)
{
	struct replay *replay = calloc(1, sizeof(*replay));

	if (!replay)
		return false;
	replay->store = store_hold(store);
	replay->part = part;
	*stream =
		(struct ArrowArrayStream){ get_schema, get_next, get_last_error, release, replay };
	return true;
}
