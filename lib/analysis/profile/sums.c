// SPDX-License-Identifier: MIT
#include "analysis/profile/sums.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "read/cursor/cursor.h"

#define GOLDEN_RATIO 0x9e3779b97f4a7c15

struct tdat_sum_node {
	struct tdat_profile_sum shown;
	struct tdat_sum_node *parent;
	struct tdat_sum_key key;
	unsigned int instance;
};

struct tdat_profile {
	struct tdat_arena arena;
	struct tdat_sum_node root;
	struct tdat_sum_node spare; /* stands in for those that there is no memory for */
};

/* Of a task, a hard interrupt and a soft one. */
struct tdat_cpu_owners {
	struct tdat_stack_owner by_context[TDAT_IN_SOFTIRQ / TDAT_IN_HARDIRQ + 1];
};

static struct tdat_sum_node *node_of(struct tdat_profile_sum *sum)
{
	return container_of(sum, struct tdat_sum_node, shown);
}

struct tdat_profile_sum *tdat_sum_child(struct tdat_summing *pass, struct tdat_profile_sum *parent,
					struct tdat_sum_key key)
{
	struct tdat_profile *profile = pass->profile;
	uint64_t hash =
		((uintptr_t)parent * GOLDEN_RATIO + key.variety) * GOLDEN_RATIO + key.number;
	struct tdat_sum_node **slot, *node;

	/* Of two with one hash, the later takes the next. */
	for (; (slot = tdat_map_get(&pass->nodes, hash)) && (node = *slot); hash++) {
		if (&node->parent->shown == parent && node->key.kind == key.kind &&
		    node->key.variety == key.variety && node->key.number == key.number)
			return &node->shown;
	}
	if (!slot || !(*slot = tdat_arena_allocate(&profile->arena, sizeof(**slot)))) {
		profile->arena.failed = true;
		return &profile->spare.shown;
	}
	**slot = (struct tdat_sum_node){
		.shown = { .kind = key.kind, .number = key.number },
		.parent = node_of(parent),
		.key = key,
		.instance = key.kind == TDAT_SUM_INSTANCE ? (unsigned int)key.number
							  : node_of(parent)->instance,
	};
	return &(*slot)->shown;
}

struct tdat_profile_sum *tdat_sum_of_instance(struct tdat_summing *pass, unsigned int instance)
{
	struct tdat_profile_sum *sum =
		tdat_sum_child(pass, &pass->profile->root.shown,
			       (struct tdat_sum_key){ TDAT_SUM_INSTANCE, .number = instance });

	if (!sum->name)
		tdat_sum_name(pass, sum, "%s", tdat_reader_instance(pass->reader, instance)->name);
	return sum;
}

void tdat_sum_name(struct tdat_summing *pass, struct tdat_profile_sum *sum, const char *format, ...)
{
	struct tdat_arena *arena = &pass->profile->arena;
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0) {
		arena->failed = true;
		return;
	}
	sum->name = tdat_arena_copy(arena, text, (size_t)length);
	free(text);
}

static struct tdat_symbol find_symbol(struct tdat_summing *pass, unsigned int instance,
				      uint64_t address)
{
	return tdat_symbols_find_cached(
		tdat_symbols_of(tdat_catalog_symbols(pass->reader->catalog), instance),
		pass->symbols, address);
}

uint64_t tdat_summing_function(struct tdat_summing *pass, unsigned int instance, uint64_t address)
{
	struct tdat_symbol symbol = find_symbol(pass, instance, address);

	return symbol.length ? symbol.address : address;
}

/* A call may be its function's last instruction. */
uint64_t tdat_summing_caller(struct tdat_summing *pass, unsigned int instance, uint64_t address)
{
	struct tdat_symbol symbol = find_symbol(pass, instance, address - 1);

	return symbol.length ? symbol.address : address;
}

void tdat_sum_name_code(struct tdat_summing *pass, struct tdat_profile_sum *sum, const char *before,
			uint64_t address, const char *after)
{
	struct tdat_symbol symbol = find_symbol(pass, node_of(sum)->instance, address);

	if (symbol.length)
		tdat_sum_name(pass, sum, "%s%.*s%s", before, (int)symbol.length, symbol.name,
			      after);
	else
		tdat_sum_name(pass, sum, "%s0x%" PRIx64 "%s", before, address, after);
}

void tdat_sum_name_frame(struct tdat_summing *pass, struct tdat_profile_sum *frame)
{
	tdat_sum_name_code(pass, frame, "",
			   tdat_summing_caller(pass, node_of(frame)->instance, frame->number), "");
}

void tdat_sum_set_task(struct tdat_profile_sum *sum, int32_t pid)
{
	sum->pid = pid;
	sum->comm = ""; /* until all names are known */
}

void tdat_sum_add(struct tdat_profile_sum *sum, const struct tdat_period *period)
{
	uint64_t length = period ? period->to - period->from : 0;

	sum->count++;
	if (!period)
		return;
	sum->total += length;
	if (!sum->is_timed || length > sum->max) {
		sum->max = length;
		sum->max_end = period->to;
	}
	if (!sum->is_timed || length < sum->min) {
		sum->min = length;
		sum->min_end = period->to;
	}
	sum->is_timed = true;
}

static struct tdat_error *change_owner(struct tdat_summing *pass, const struct tdat_match *match)
{
	struct tdat_cpu_owners *cpu =
		tdat_map_get(&pass->owners, tdat_key_of_pair(match->instance, match->cpu));

	if (!cpu)
		return tdat_error_nomem();
	if (match->event->flags & TDAT_EVENT_AFTER_LOSS)
		*cpu = (struct tdat_cpu_owners){ 0 };
	pass->owner = &cpu->by_context[tdat_context_of(match->event) / TDAT_IN_HARDIRQ];
	pass->last_owner = *pass->owner;
	*pass->owner = (struct tdat_stack_owner){ .event = ++pass->event_count, .pid = match->pid };
	return NULL;
}

struct tdat_error *tdat_summing_pass_over(void *context, const struct tdat_match *match)
{
	return NULL;
}

struct tdat_error *tdat_summing_read_stack(struct tdat_summing *pass,
					   const struct tdat_match *match)
{
	struct tdat_callers_list *stack = &pass->stack;
	uint64_t address;

	if (!tdat_array_reserve(stack, TDAT_MOST_CALLERS))
		return tdat_error_nomem();
	stack->count = 0;
	for (size_t i = 0; i < TDAT_MOST_CALLERS && (address = tdat_stack_address(match, 0, 1, i));
	     i++) {
		if (address != TDAT_TRAMPOLINE_MARK)
			stack->items[stack->count++] = address;
	}
	return NULL;
}

struct tdat_error *tdat_profile_check_cursor(const struct tdat_cursor *cursor)
{
	if (tdat_cursor_selects(cursor))
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "a profile needs all events: to look at a part of a trace, "
				      "convert that part first");
	return tdat_cursor_check_for_analysis(cursor);
}

struct tdat_error *tdat_summing_start(struct tdat_summing *pass, struct tdat_cursor *cursor,
				      unsigned int kinds, tdat_interval_fn *consume,
				      const struct tdat_handler *handlers, void *context)
{
	pass->cursor = cursor;
	pass->reader = tdat_cursor_reader(cursor, 0);
	if (!(pass->profile = calloc(1, sizeof(*pass->profile))) ||
	    !(pass->symbols = calloc(1, sizeof(*pass->symbols))))
		return tdat_error_nomem();
	return tdat_task_names_create(pass->reader, &pass->names) ?:
	       tdat_dispatch_add(&pass->dispatch, pass->reader, handlers, context) ?:
	       tdat_intervals_new(cursor, kinds, consume, context, &pass->intervals) ?:
	       tdat_intervals_survey(pass->intervals);
}

void tdat_summing_release(struct tdat_summing *pass)
{
	tdat_intervals_free(pass->intervals);
	tdat_dispatch_release(&pass->dispatch);
	tdat_task_names_free(pass->names);
	tdat_profile_free(pass->profile);
	tdat_map_release(&pass->nodes);
	tdat_map_release(&pass->owners);
	free(pass->stack.items);
	free(pass->symbols);
}

struct tdat_error *tdat_summing_run(struct tdat_summing *pass, tdat_sum_event_fn *see,
				    void *context)
{
	const struct tdat_event *event;
	struct tdat_error *err;

	while (!(err = tdat_cursor_next(pass->cursor, &event)) && event) {
		struct tdat_match match = tdat_match_of(event);

		if ((err = tdat_task_names_learn(pass->names, event)) ||
		    (err = tdat_intervals_add(pass->intervals, event)) ||
		    (err = change_owner(pass, &match)) || (err = see(context, &match)) ||
		    (err = tdat_arena_error(&pass->profile->arena)))
			return err;
	}
	return err ?: tdat_intervals_finish(pass->intervals);
}

/* The order among siblings. */
static int compare_nodes(const void *left, const void *right)
{
	const struct tdat_profile_sum *a = &(*(struct tdat_sum_node *const *)left)->shown;
	const struct tdat_profile_sum *b = &(*(struct tdat_sum_node *const *)right)->shown;
	int order = tdat_compare(MIN(a->kind, TDAT_SUM_EVENT), MIN(b->kind, TDAT_SUM_EVENT));

	if (order || a->kind < TDAT_SUM_GROUP)
		return order ?: tdat_compare(a->number, b->number);
	return tdat_compare(b->is_timed, a->is_timed) ?: tdat_compare(b->total, a->total) ?:
	       tdat_compare(b->count, a->count) ?: tdat_compare((uint32_t)a->pid, (uint32_t)b->pid) ?:
	       strcmp(a->name, b->name) ?: tdat_compare(a->number, b->number);
}

struct tdat_error *tdat_summing_finish(struct tdat_summing *pass, struct tdat_profile **profile)
{
	struct tdat_arena *arena = &pass->profile->arena;
	struct tdat_error *err =
		tdat_arena_error(arena)
			?: tdat_symbols_error(tdat_catalog_symbols(pass->reader->catalog));

	if (err)
		return err;
	if (pass->nodes.count)
		qsort(pass->nodes.items, pass->nodes.count, sizeof(struct tdat_sum_node *),
		      compare_nodes);
	for (size_t i = pass->nodes.count; i--;) {
		struct tdat_sum_node *node = pass->nodes.items[i];
		struct tdat_profile_sum *sum = &node->shown;

		if (sum->comm) {
			const char *comm = tdat_task_names_find(pass->names, sum->pid);

			sum->comm = tdat_arena_copy(arena, comm, strlen(comm));
		}
		sum->name = sum->name ?: sum->comm ?: "";
		sum->next_sibling = node->parent->shown.first_child;
		node->parent->shown.first_child = sum;
	}
	if (!(err = tdat_arena_error(arena)))
		*profile = TDAT_TAKE(pass->profile);
	return err;
}

const struct tdat_profile_sum *tdat_profile_first(const struct tdat_profile *profile)
{
	return profile->root.shown.first_child;
}

void tdat_profile_free(struct tdat_profile *profile)
{
	if (profile)
		tdat_arena_release(&profile->arena);
	free(profile);
}
