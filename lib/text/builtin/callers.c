// SPDX-License-Identifier: MIT
/*
 * The function tracer's indent. Only one thread at a time can follow a CPU's calls, so beforehand
 * any thread turns their names into small numbers, the same for functions that share a name.
 */
#include "text/builtin/callers.h"

#include "base/apart.h"
#include "base/limits.h"

#define NAME_BUCKETS (1u << 14)
#define CACHE_BITS 14
#define CACHE_WAYS 2
#define NO_NAME 0
/* Calls that are looked up together, so that their cache misses overlap. */
#define GROUP 64
#define INDEXED_PLACES 64
#define INDEX_SIZE 512

typedef uint32_t name_id;

struct name {
	struct name *next; /* in its bucket */
	struct tdat_symbol symbol;
	name_id id;
};

struct name_list {
	TDAT_ARRAY(name_id) ids;
	/* By an id's low bits: a bit for each of the first places that has such an id. */
	uint64_t index[INDEX_SIZE];
};

struct tdat_callers {
	struct tdat_symbols *symbols;
	_Atomic name_id last_id;
	struct name *_Atomic names[NAME_BUCKETS]; /* only grows, and so needs no lock */
	struct name_list *lists[TDAT_MAX_CPUS];
};

_Static_assert(sizeof(struct tdat_callers) > TDAT_MAX_INSTANCES, "no two sources are the same");

struct call_ids {
	name_id function, caller;
};

/* A call that waits for its depth. */
struct tdat_pending_call {
	struct name_list **list;
	struct call_ids ids;
	uint32_t place;
};

struct call {
	uint64_t function, caller;
	struct call_ids ids;
	uint64_t source; /* its callers' address plus its instance, or 0 in an empty way */
};

/* The calls that share a hash, newest first. They fill one cache line. */
struct call_set {
	struct call ways[CACHE_WAYS];
};

struct tdat_calls {
	TDAT_ARRAY(struct tdat_pending_call) lanes[TDAT_CALL_LANES];
	struct call_set *sets; /* in .room, from its first whole cache line on */
	char room[((1 << CACHE_BITS) + 1) * sizeof(struct call_set)];
};

struct tdat_error *tdat_callers_new(struct tdat_symbols *symbols, struct tdat_callers **callers)
{
	*callers = calloc(1, sizeof(**callers));
	if (!*callers)
		return tdat_error_nomem();
	(*callers)->symbols = symbols;
	return NULL;
}

void tdat_callers_free(struct tdat_callers *callers)
{
	if (!callers)
		return;
	for (size_t cpu = 0; cpu < ARRAY_SIZE(callers->lists); cpu++) {
		if (callers->lists[cpu])
			free(callers->lists[cpu]->ids.items);
		free(callers->lists[cpu]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(callers->names); i++) {
		for (struct name *name = callers->names[i], *next; name; name = next) {
			next = name->next;
			free(name);
		}
	}
	free(callers);
}

struct tdat_calls *tdat_calls_new(void)
{
	struct tdat_calls *calls = tdat_allocate_table(sizeof(*calls));

	if (calls)
		calls->sets = (void *)(calls->room + -(uintptr_t)calls->room % TDAT_CACHE_LINE);
	return calls;
}

void tdat_calls_free(struct tdat_calls *calls)
{
	for (size_t i = 0; calls && i < TDAT_CALL_LANES; i++)
		free(calls->lanes[i].items);
	free(calls);
}

static size_t bucket_of(struct tdat_symbol symbol)
{
	size_t hash = 0;

	for (size_t i = 0; i < symbol.length; i++)
		hash = hash * 31 + (unsigned char)symbol.name[i];
	return hash % NAME_BUCKETS;
}

static const struct name *find_name(const struct name *name, struct tdat_symbol symbol)
{
	while (name && (name->symbol.length != symbol.length ||
			memcmp(name->symbol.name, symbol.name, symbol.length) != 0))
		name = name->next;
	return name;
}

/* False without memory. */
static bool identify(struct tdat_callers *callers, unsigned int instance, uint64_t address,
		     name_id *id)
{
	struct tdat_symbol symbol =
		tdat_symbols_find(tdat_symbols_of(callers->symbols, instance), address);
	struct name *_Atomic *bucket = &callers->names[bucket_of(symbol)];
	const struct name *found;

	*id = NO_NAME;
	if (!symbol.name)
		return true;
	for (struct name *first = *bucket; !(found = find_name(first, symbol)); first = *bucket) {
		struct name *added = malloc(sizeof(*added));

		if (!added)
			return false;
		*added = (struct name){ first, symbol, ++callers->last_id };
		if (!atomic_compare_exchange_strong(bucket, &first, added))
			free(added);
	}
	*id = found->id;
	return true;
}

/* A call as its event has it. */
struct sighting {
	uint64_t function, caller;
	const struct tdat_origin *origin;
	struct call *ways; /* where the cache may have it */
};

/* Put a call first among its ways. NULL without memory. */
static __attribute__((noinline)) const struct call *learn_call(struct tdat_callers *callers,
							       const struct sighting *seen)
{
	unsigned int instance = seen->origin->instance;
	struct call added = { seen->function, seen->caller,
			      .source = (uintptr_t)callers + instance };

	if (!identify(callers, instance, seen->function, &added.ids.function) ||
	    !identify(callers, instance, seen->caller, &added.ids.caller))
		return NULL;
	memmove(seen->ways + 1, seen->ways, (CACHE_WAYS - 1) * sizeof(added));
	*seen->ways = added;
	return seen->ways;
}

/* NULL without memory. */
static inline const struct call *find_call(struct tdat_callers *callers,
					   const struct sighting *seen)
{
	for (const struct call *way = seen->ways; way < seen->ways + CACHE_WAYS; way++)
		if (likely(way->function == seen->function && way->caller == seen->caller &&
			   way->source == (uintptr_t)callers + seen->origin->instance))
			return way;
	return learn_call(callers, seen);
}

/* Read up to @most calls of @input from @events, and fetch their places in the cache. */
static size_t sight_calls(struct call_set *sets, struct tdat_call_type kind, unsigned int input,
			  const struct tdat_event *const *events, size_t most,
			  struct sighting *sightings)
{
	size_t count;

	for (count = 0; count < most; count++) {
		const struct tdat_event *event = events[count];
		uint64_t function, caller;
		struct call *ways;

		if (event->id != kind.type->id || event->origin->input != input ||
		    !tdat_type_accepts(kind.type, event))
			break;
		function = tdat_field_number(&kind.function, event);
		caller = tdat_field_number(&kind.caller, event);
		ways = sets[(function ^ caller << 24) * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS)]
			       .ways;
		__builtin_prefetch(ways);
		sightings[count] = (struct sighting){ function, caller, event->origin, ways };
	}
	return count;
}

struct tdat_error *tdat_calls_add(struct tdat_calls *calls, struct tdat_call_type kind,
				  const struct tdat_batch *batch, size_t *place)
{
	const unsigned int input = batch->events[*place]->origin->input;
	struct sighting sightings[GROUP];
	size_t at = *place, count;

	do {
		count = sight_calls(calls->sets, kind, input, batch->events + at,
				    MIN(GROUP, batch->count - at), sightings);
		for (const struct sighting *seen = sightings; seen < sightings + count; seen++) {
			const struct call *known = find_call(kind.callers, seen);
			unsigned int cpu = seen->origin->cpu % TDAT_MAX_CPUS;
			__auto_type lane = &calls->lanes[cpu % TDAT_CALL_LANES];
			struct tdat_pending_call call;

			if (unlikely(!known || !tdat_array_make_room(lane)))
				return tdat_error_nomem();
			call = (struct tdat_pending_call){ &kind.callers->lists[cpu], known->ids,
							   (uint32_t)at++ };
			lane->items[lane->count++] = call;
		}
	} while (count == GROUP);
	*place = at - 1;
	return NULL;
}

/* The first place of @id, or the length of the list. */
static inline size_t find_place(const struct name_list *list, name_id id)
{
	size_t place;

	for (uint64_t places = list->index[id % INDEX_SIZE]; places; places &= places - 1) {
		place = (size_t)__builtin_ctzll(places);
		if (likely(list->ids.items[place] == id))
			return place;
	}
	for (place = MIN(INDEXED_PLACES, list->ids.count);
	     place < list->ids.count && list->ids.items[place] != id;)
		place++;
	return place;
}

/* Later entries stay as they are. */
static inline void store(struct name_list *list, size_t place, name_id id)
{
	uint64_t bit = place < INDEXED_PLACES ? UINT64_C(1) << place : 0;

	if (likely(place < list->ids.count))
		list->index[list->ids.items[place] % INDEX_SIZE] &= ~bit;
	else
		list->ids.count++;
	list->index[id % INDEX_SIZE] |= bit;
	list->ids.items[place] = id;
}

/* Any call: store its depth in *@depth. False without memory. */
static __attribute__((noinline)) bool follow_call(const struct tdat_pending_call *call,
						  uint32_t *depth)
{
	struct name_list *list = *call->list = *call->list ?: calloc(1, sizeof(*list));
	size_t place;

	*depth = 0;
	if (!list || !tdat_array_reserve(&list->ids, list->ids.count + 2))
		return false;
	if (call->ids.caller == NO_NAME)
		return true;
	place = find_place(list, call->ids.caller);
	if (place == list->ids.count)
		store(list, place = 0, call->ids.caller);
	if (call->ids.function != NO_NAME)
		store(list, place + 1, call->ids.function);
	*depth = (uint32_t)place;
	return true;
}

/* The same if the index leads straight to the caller, and the list need not grow. */
static inline bool follow_usual_call(struct name_list *list, struct call_ids ids, uint32_t *depth)
{
	uint64_t places = likely(list) ? list->index[ids.caller % INDEX_SIZE] : 0;
	uint64_t next_bit = (places & -places) << 1;
	name_id *replaced;
	size_t place;

	if (unlikely(!next_bit || ids.function == NO_NAME))
		return false;
	place = (size_t)__builtin_ctzll(places);
	if (unlikely(list->ids.items[place] != ids.caller || place + 1 == list->ids.count))
		return false;
	replaced = &list->ids.items[place + 1];
	places = list->index[ids.function % INDEX_SIZE] | next_bit;
	list->index[*replaced % INDEX_SIZE] &= ~next_bit;
	list->index[ids.function % INDEX_SIZE] = places;
	*replaced = ids.function;
	*depth = (uint32_t)place;
	return true;
}

/* The next call is read before this one is followed: see "Loads first" in output.h. */
struct tdat_error *tdat_calls_settle(struct tdat_calls *calls, unsigned int lane, uint32_t *depths)
{
	const struct tdat_pending_call *call = calls->lanes[lane].items;
	struct name_list *next_list = NULL;
	struct call_ids next_ids = { 0 };
	size_t left = calls->lanes[lane].count;

	for (calls->lanes[lane].count = 0; left; left--, call++) {
		uint32_t *depth = &depths[call->place];
		struct name_list *list = next_list;
		struct call_ids ids = next_ids;

		if (likely(left > 1)) {
			next_list = *call[1].list;
			next_ids = call[1].ids;
		}
		if (!follow_usual_call(list, ids, depth) && !follow_call(call, depth))
			return tdat_error_nomem();
	}
	return NULL;
}
