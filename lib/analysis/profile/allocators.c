// SPDX-License-Identifier: MIT
/* Who holds the objects of the kernel's slabs, from the events that allocate and free them. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analysis/profile/sums.h"
#include "read/cursor/cursor.h"

enum {
	PTR,
	CALL_SITE,
	BYTES_REQ,
	BYTES_ALLOC
};

struct owner {
	struct tdat_allocator shown;
	uint64_t time;	/* of its latest allocation */
	uint64_t epoch; /* grows whenever a loss makes all that it holds unknown */
};

struct tdat_allocators {
	TDAT_MAP(struct owner) owners;
	struct tdat_arena names;
};

struct object {
	size_t owner; /* its number from 1, or 0 once it is freed */
	uint64_t epoch;
	struct tdat_allocated size;
};

struct pass {
	struct tdat_reader *reader;
	struct tdat_dispatch dispatch;
	struct tdat_gaps *gaps;
	struct tdat_allocators *allocators;
	TDAT_MAP(struct object) objects;
};

/* Two instances may both have an event. The highest bits of a kernel's addresses are all alike. */
static uint64_t key_of(const struct tdat_match *match, uint64_t address)
{
	return address ^ (uint64_t)match->instance << 56;
}

static uint64_t waste_in(struct tdat_allocated size)
{
	return tdat_excess(size.given, size.requested);
}

static void give_back(struct pass *pass, struct object *object)
{
	struct owner *owner;

	if (!object || !object->owner)
		return;
	owner = &pass->allocators->owners.items[object->owner - 1];
	if (object->epoch == owner->epoch) {
		owner->shown.held.requested -= object->size.requested;
		owner->shown.held.given -= object->size.given;
	} else {
		owner->shown.unknown -= object->size.given;
	}
	object->owner = 0;
}

/* Any CPU may have freed any object while it was losing events. */
static void advance(const struct pass *pass, struct owner *owner, uint64_t time)
{
	if (tdat_gaps_overlap(pass->gaps, owner->shown.instance, owner->time, time)) {
		owner->shown.unknown += owner->shown.held.given;
		owner->shown.held = (struct tdat_allocated){ 0 };
		owner->epoch++;
	}
	owner->time = time;
}

static struct tdat_error *find_owner(struct pass *pass, const struct tdat_match *match,
				     struct owner **out)
{
	struct tdat_allocators *all = pass->allocators;
	uint64_t site = tdat_match_uint(match, CALL_SITE);
	char number[sizeof("0x0123456789abcdef")];
	struct tdat_symbol_info symbol;
	struct owner *owner;
	struct tdat_error *err =
		tdat_reader_find_instance_symbol(pass->reader, match->instance, site, &symbol);

	if (err)
		return err;
	if (!symbol.name.size)
		symbol = (struct tdat_symbol_info){
			site, .name = { number, (size_t)sprintf(number, "0x%" PRIx64, site) }
		};
	if (!(owner = tdat_map_get(&all->owners, key_of(match, symbol.address))))
		return tdat_error_nomem();
	if (!owner->shown.function)
		owner->shown.function =
			tdat_arena_copy(&all->names, symbol.name.data, symbol.name.size);
	owner->shown.instance = match->instance;
	*out = owner;
	return tdat_arena_error(&all->names);
}

static struct tdat_error *handle_allocation(void *context, const struct tdat_match *match)
{
	struct pass *pass = context;
	struct tdat_allocated size = { tdat_match_uint(match, BYTES_REQ),
				       tdat_match_uint(match, BYTES_ALLOC) };
	uint64_t address = tdat_match_uint(match, PTR);
	struct tdat_allocator *allocator;
	struct object *object;
	struct owner *owner;
	struct tdat_error *err;

	if (!address)
		return NULL;
	if ((err = find_owner(pass, match, &owner)))
		return err;
	if (!(object = tdat_map_get(&pass->objects, key_of(match, address))))
		return tdat_error_nomem();
	/* Whatever had the address was freed, though no event says so. */
	give_back(pass, object);
	advance(pass, owner, match->time);
	*object = (struct object){ (size_t)(owner - pass->allocators->owners.items) + 1,
				   owner->epoch, size };
	allocator = &owner->shown;
	allocator->held.requested += size.requested;
	allocator->held.given += size.given;
	allocator->total.requested += size.requested;
	allocator->total.given += size.given;
	allocator->most.requested = MAX(allocator->most.requested, allocator->held.requested);
	allocator->most.given = MAX(allocator->most.given, allocator->held.given);
	allocator->most_waste = MAX(allocator->most_waste, waste_in(allocator->held));
	return NULL;
}

static struct tdat_error *handle_free(void *context, const struct tdat_match *match)
{
	struct pass *pass = context;

	give_back(pass, tdat_map_find(&pass->objects, key_of(match, tdat_match_uint(match, PTR))));
	return NULL;
}

#define ALLOCATION_FIELDS                                      \
	{                                                      \
		"ptr", "call_site", "bytes_req", "bytes_alloc" \
	}

static const struct tdat_handler handlers[] = {
	{ "kmem", "kmalloc", ALLOCATION_FIELDS, handle_allocation },
	{ "kmem", "kmalloc_node", ALLOCATION_FIELDS, handle_allocation },
	{ "kmem", "kmem_cache_alloc", ALLOCATION_FIELDS, handle_allocation },
	{ "kmem", "kmem_cache_alloc_node", ALLOCATION_FIELDS, handle_allocation },
	{ "kmem", "kfree", { "ptr" }, handle_free },
	{ "kmem", "kmem_cache_free", { "ptr" }, handle_free },
	{ 0 },
};

static int compare_owners(const void *left, const void *right)
{
	const struct tdat_allocator *a = &((const struct owner *)left)->shown;
	const struct tdat_allocator *b = &((const struct owner *)right)->shown;

	return tdat_compare(a->instance, b->instance) ?:
	       tdat_compare(waste_in(b->held), waste_in(a->held)) ?:
	       tdat_compare(b->held.given, a->held.given) ?: tdat_compare(b->unknown, a->unknown) ?:
	       strcmp(a->function, b->function);
}

static struct tdat_error *find_gaps(struct tdat_cursor *cursor, struct tdat_gaps **gaps)
{
	TDAT_AUTO(tdat_cursor_closep) struct tdat_cursor *ahead = NULL;

	tdat_cursor_quiet_damage(cursor);
	return tdat_cursor_open_unselected(cursor, &ahead)
		       ?: tdat_gaps_find(ahead, NULL, NULL, gaps);
}

static void pass_release(struct pass *pass)
{
	tdat_dispatch_release(&pass->dispatch);
	tdat_gaps_free(pass->gaps);
	tdat_allocators_free(pass->allocators);
	tdat_map_release(&pass->objects);
}

struct tdat_error *tdat_allocators_collect(struct tdat_cursor *cursor,
					   struct tdat_allocators **allocators)
{
	TDAT_AUTO(pass_release) struct pass pass = { .reader = tdat_cursor_reader(cursor, 0) };
	struct tdat_error *err =
		tdat_profile_check_cursor(cursor) ?: find_gaps(cursor, &pass.gaps)
			?: tdat_dispatch_add(&pass.dispatch, pass.reader, handlers, &pass);
	const struct tdat_event *event;

	if (err)
		return err;
	if (!(pass.allocators = calloc(1, sizeof(*pass.allocators))))
		return tdat_error_nomem();
	while (!err && !(err = tdat_cursor_next(cursor, &event)) && event) {
		struct tdat_match match = tdat_match_of(event);

		err = tdat_dispatch(&pass.dispatch, &match);
	}
	if (err)
		return err;
	tdat_array_for_each(owner, &pass.allocators->owners)
		advance(&pass, owner, tdat_gaps_time_span(pass.gaps).to);
	if (pass.allocators->owners.count)
		qsort(pass.allocators->owners.items, pass.allocators->owners.count,
		      sizeof(struct owner), compare_owners);
	*allocators = TDAT_TAKE(pass.allocators);
	return NULL;
}

const struct tdat_allocator *tdat_allocators_at(const struct tdat_allocators *allocators,
						size_t index)
{
	return index < allocators->owners.count ? &allocators->owners.items[index].shown : NULL;
}

void tdat_allocators_free(struct tdat_allocators *allocators)
{
	if (!allocators)
		return;
	tdat_map_release(&allocators->owners);
	tdat_arena_release(&allocators->names);
	free(allocators);
}
