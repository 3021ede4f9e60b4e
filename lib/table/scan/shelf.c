// SPDX-License-Identifier: MIT
#include "table/scan/shelf.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/buffer.h"

/* More than one thread has in use while the caller releases each batch. */
#define KEPT_BYTES (8 * MIB)
#define SLAB_SIZE (8 * MIB)
#define SMALLEST_IN_SLAB (8 * KIB)
#define LARGEST_IN_SLAB (SLAB_SIZE / 4)

struct tdat_slab {
	atomic_size_t holds; /* of its items and its shelf */
	max_align_t items[];
};

struct item {
	atomic_size_t *in_use;	/* NULL without a shelf */
	struct tdat_slab *slab; /* NULL if it is from malloc() */
	size_t size;		/* of all this */
	max_align_t memory[];
};

static void drop_slab(struct tdat_slab *slab)
{
	if (slab && !--slab->holds)
		free(slab);
}

static void give_back(atomic_size_t *in_use, size_t size)
{
	if (in_use && atomic_fetch_sub(in_use, size) == size)
		free(in_use);
}

void tdat_shelf_release(struct tdat_shelf *shelf)
{
	drop_slab(shelf->slab);
	give_back(shelf->in_use, 1);
}

static struct item *take_from_slab(struct tdat_shelf *shelf, size_t size)
{
	if (!shelf->slab || size > SLAB_SIZE - shelf->slab_used) {
		drop_slab(shelf->slab);
		if (!(shelf->slab = tdat_allocate_dense(SLAB_SIZE)))
			return NULL;
		atomic_init(&shelf->slab->holds, 1);
		shelf->slab_used = sizeof(struct tdat_slab);
	}
	shelf->slab->holds++;
	shelf->slab_used += size;
	return (void *)((char *)shelf->slab + shelf->slab_used - size);
}

/* For the pages that are all the item's own. */
static void advise(struct item *item, int advice)
{
	const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
	const size_t lead = -(uintptr_t)item % page_size;

	if (item->size > lead)
		madvise((char *)item + lead, (item->size - lead) / page_size * page_size, advice);
}

void *tdat_shelf_allocate(struct tdat_shelf *shelf, size_t wanted)
{
	const size_t size =
		(size_t)tdat_round_up(sizeof(struct item) + wanted, sizeof(max_align_t));
	struct item *item;
	bool in_slab;

	if (shelf && !shelf->in_use) {
		if (!(shelf->in_use = malloc(sizeof(*shelf->in_use))))
			return NULL;
		atomic_init(shelf->in_use, 1);
	}
	in_slab = shelf && *shelf->in_use > KEPT_BYTES && size >= SMALLEST_IN_SLAB &&
		  size <= LARGEST_IN_SLAB;
	if (!(item = in_slab ? take_from_slab(shelf, size) : tdat_allocate_mapped(size)))
		return NULL;
	*item = (struct item){ shelf ? shelf->in_use : NULL, in_slab ? shelf->slab : NULL, size };
	if (shelf)
		*shelf->in_use += size;
	/* The system may have no huge pages to give. */
	if (in_slab)
		advise(item, MADV_POPULATE_WRITE);
	return item->memory;
}

void tdat_shelf_free(void *memory)
{
	struct item *item = container_of(memory, struct item, memory);
	struct tdat_slab *slab = item->slab;

	give_back(item->in_use, item->size);
	if (!slab) {
		free(item);
		return;
	}
	/* One array that is kept must not keep its neighbours' pages. */
	advise(item, MADV_DONTNEED);
	drop_slab(slab);
}
