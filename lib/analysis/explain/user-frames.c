// SPDX-License-Identifier: MIT
#include "analysis/explain/user-frames.h"

#include <inttypes.h>

#include "analysis/stacks/stacks.h"
#include "event/catalog.h"
#include "event/chain.h"
#include "event/user-stack.h"
#include "read/reader.h"

struct tdat_departure {
	uint64_t time;
	unsigned int cpu;
	bool awaits_stack;
	struct tdat_user_stack stack;
};

enum {
	TGID,
	CALLER
};

enum {
	SAMPLE_EVENT,
	SAMPLE_SPACE,
	SAMPLE_USER
};

static struct tdat_user_symbols *symbols_of(const struct tdat_user_frames *frames)
{
	return tdat_catalog_user_symbols(frames->scene->reader->catalog);
}

static struct tdat_error *handle_switch(void *context, const struct tdat_match *match)
{
	struct tdat_user_frames *frames = context;
	struct tdat_departure *departure;

	if (match->instance != frames->scene->instance)
		return NULL;
	if (!(departure = tdat_map_get(&frames->departures, (uint32_t)match->pid)))
		return tdat_error_nomem();
	*departure = (struct tdat_departure){ match->time, match->cpu, .awaits_stack = true };
	return NULL;
}

/* The stack of a switch comes after it, and still bears the pid of the task that leaves. */
static struct tdat_user_stack *awaited_stack(struct tdat_user_frames *frames,
					     const struct tdat_match *match)
{
	struct tdat_departure *departure = tdat_map_find(&frames->departures, (uint32_t)match->pid);

	if (!departure || !departure->awaits_stack || departure->cpu != match->cpu)
		return NULL;
	departure->awaits_stack = false;
	return &departure->stack;
}

static struct tdat_error *handle_stack(void *frames, const struct tdat_match *match)
{
	struct tdat_user_stack *stack = awaited_stack(frames, match);

	if (stack)
		*stack = tdat_user_stack_in(symbols_of(frames), match->fields[TGID],
					    match->fields[CALLER], match->event);
	return NULL;
}

static struct tdat_error *handle_sample(void *frames, const struct tdat_match *match)
{
	const struct tdat_chain chain = tdat_chain_in(match->fields[SAMPLE_USER], match->event);
	struct tdat_user_stack *stack;

	if (!tdat_is_sampled_event(tdat_match_string(match, SAMPLE_EVENT), "context-switches") ||
	    !(stack = awaited_stack(frames, match)))
		return NULL;
	stack->space = (uint32_t)tdat_match_uint(match, SAMPLE_SPACE);
	stack->count = MIN(chain.count, ARRAY_SIZE(stack->addresses));
	for (size_t i = 0; i < stack->count; i++)
		stack->addresses[i] = tdat_chain_address(chain, i);
	return NULL;
}

static const struct tdat_handler handlers[] = {
	{ "sched", "sched_switch", { 0 }, handle_switch },
	{ "ftrace", "user_stack", { "tgid", "caller" }, handle_stack },
	{ TDAT_SAMPLE_SYSTEM, TDAT_SAMPLE_NAME, { "event", "space", "user" }, handle_sample },
	{ 0 },
};

/* Most traces have no user symbols, and then no event needs a look. */
struct tdat_error *tdat_user_frames_open(struct tdat_user_frames *frames,
					 const struct tdat_scene *scene)
{
	size_t count;

	frames->scene = scene;
	tdat_user_symbols_all(symbols_of(frames), &count);
	if (!count)
		return tdat_user_symbols_error(symbols_of(frames));
	return tdat_dispatch_add(&frames->dispatch, scene->reader, handlers, frames);
}

void tdat_user_frames_forget(struct tdat_user_frames *frames)
{
	tdat_map_release(&frames->departures);
	tdat_map_release(&frames->named);
}

void tdat_user_frames_release(struct tdat_user_frames *frames)
{
	tdat_user_frames_forget(frames);
	tdat_dispatch_release(&frames->dispatch);
}

struct tdat_error *tdat_user_frames_see(struct tdat_user_frames *frames,
					const struct tdat_event *event)
{
	struct tdat_match match;

	if (!tdat_dispatch_handles(&frames->dispatch, event))
		return NULL;
	match = tdat_match_of(event);
	return tdat_dispatch(&frames->dispatch, &match);
}

static const struct tdat_frames *name_stack(const struct tdat_user_frames *frames,
					    const struct tdat_user_stack *stack)
{
	struct tdat_strings *strings = frames->scene->strings;
	struct tdat_frames *named = tdat_arena_allocate(
		&strings->arena, sizeof(*named) + stack->count * sizeof(*named->names));

	for (size_t i = 0; named && i < stack->count; i++) {
		const struct tdat_user_symbol *symbol =
			tdat_user_stack_symbol(symbols_of(frames), stack, i);

		named->names[named->count++] =
			symbol && symbol->info.name.size
				? tdat_strings_copy(strings, symbol->info.name)
				: tdat_strings_printf(strings, "%#" PRIx64, stack->addresses[i]);
	}
	return named;
}

struct tdat_error *tdat_user_frames_at(struct tdat_user_frames *frames, int32_t pid, uint64_t time,
				       const struct tdat_frames **names)
{
	const struct tdat_departure *departure = tdat_map_find(&frames->departures, (uint32_t)pid);
	const struct tdat_frames **known;
	struct tdat_span addresses;

	*names = NULL;
	if (!departure || departure->time != time || !departure->stack.space)
		return NULL;
	addresses = (struct tdat_span){ departure->stack.addresses,
					departure->stack.count * sizeof(uint64_t) };
	known = tdat_map_get(&frames->named, tdat_key_of_text(addresses) ^ departure->stack.space);
	if (!known || (!*known && !(*known = name_stack(frames, &departure->stack))))
		return tdat_error_nomem();
	*names = *known;
	return NULL;
}
