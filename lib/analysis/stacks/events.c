// SPDX-License-Identifier: MIT
/* The stacks that follow events: by count, or for switches by the time that tasks were blocked. */
#include <string.h>

#include "analysis/stacks/stacks.h"
#include "event/catalog.h"
#include "event/chain.h"
#include "event/user-stack.h"
#include "read/cursor/cursor.h"
#include "read/reader.h"

/* The bits of common_flags for hard and soft interrupts and NMIs. */
#define CONTEXT_FLAGS 0x58

/*
 * S, D, T, t and I in prev_state. The bits between are for tasks that are dead or parked, and the
 * mark of preemption is above, at a place that has moved between kernels.
 */
#define BLOCKED_STATES 0x8f

/* The tag of a wait that is not selected, or is no blocking. No node has this number. */
#define NOT_WANTED UINT32_MAX

enum {
	CALLER,
	SIZE,
	TGID
};

enum {
	SAMPLE_EVENT,
	SAMPLE_SPACE,
	SAMPLE_CUT,
	SAMPLE_KERNEL,
	SAMPLE_USER
};

static struct tdat_error *read_stack(struct tdat_folding *folding, struct tdat_stack_pair *pair,
				     struct tdat_addresses *stack, const struct tdat_match *match)
{
	uint64_t address;

	pair->comm = tdat_task_names_find(folding->names, match->pid);
	pair->instance = match->instance;
	for (size_t i = 0; (address = tdat_stack_address(match, CALLER, SIZE, i)); i++) {
		if (stack == &pair->kernel && address == TDAT_TRAMPOLINE_MARK)
			continue;
		if (!tdat_array_reserve(stack, stack->count + 1))
			return tdat_error_nomem();
		stack->items[stack->count++] = address;
	}
	if (stack == &pair->user && match->fields[TGID])
		pair->space =
			tdat_user_stack_in(
				tdat_catalog_user_symbols(folding->stacks.tree.reader->catalog),
				match->fields[TGID], match->fields[CALLER], match->event)
				.space;
	return NULL;
}

static uint32_t descend(struct tdat_stack_tree *tree, uint32_t node, struct tdat_code code,
			const struct tdat_addresses *stack)
{
	for (size_t i = stack->count; i > 0; i--) {
		code.address = stack->items[i - 1];
		code.is_return = (stack->is_sampled || code.kind == TDAT_FRAME_USER) && i > 1;
		node = tdat_stack_tree_code(tree, node, code);
	}
	return node;
}

/* The node of the task, the user's frames and the kernel's. The pair has a stack. */
static uint32_t node_of(struct tdat_folding *folding, const struct tdat_stack_pair *pair)
{
	struct tdat_stack_tree *tree = &folding->stacks.tree;
	uint32_t task = tdat_folding_task(folding, pair->comm);
	uint32_t node =
		pair->is_cut ? tdat_stack_tree_child(tree, task, TDAT_FRAME_NOTE, "[cut]") : task;

	node = descend(tree, node,
		       (struct tdat_code){ .kind = TDAT_FRAME_USER, .space = pair->space },
		       &pair->user);
	node = descend(tree, node,
		       (struct tdat_code){ .kind = TDAT_FRAME_KERNEL, .space = pair->instance },
		       &pair->kernel);
	/* At the end of a folded line, a task's name such as "a 7" would read as a weight. */
	return node == task ? tdat_stack_tree_child(tree, task, TDAT_FRAME_NOTE, "[no stack]")
			    : node;
}

static void empty(struct tdat_stack_pair *pair)
{
	pair->comm = NULL;
	pair->kernel.count = pair->user.count = 0;
	pair->kernel.is_sampled = pair->user.is_sampled = pair->is_cut = false;
	pair->space = 0;
}

/* Count the pair's stack, if it has one, and empty it. */
static void flush(struct tdat_folding *folding, struct tdat_stack_pair *pair)
{
	if (pair->comm)
		tdat_stack_tree_weigh(&folding->stacks.tree, node_of(folding, pair), 1);
	empty(pair);
}

/* An interrupt may come between an event's two stacks, so each context of a CPU has a pair. */
static uint64_t key_of_context(const struct tdat_event *event, unsigned int flags)
{
	return tdat_key_of_pair(event->origin->instance,
				event->origin->cpu << 8 | (flags & CONTEXT_FLAGS));
}

static void flush_context(struct tdat_folding *folding, const struct tdat_event *event,
			  unsigned int flags)
{
	struct tdat_stack_pair *pair = tdat_map_find(&folding->pairs, key_of_context(event, flags));

	if (pair)
		flush(folding, pair);
}

/* A kernel stack waits for a user stack until its context has another event, or its CPU a loss. */
static void see_event(struct tdat_folding *folding, const struct tdat_event *event)
{
	if (!event) {
		tdat_array_for_each(pair, &folding->pairs)
			flush(folding, pair);
	} else if (event->flags & TDAT_EVENT_AFTER_LOSS) {
		for (unsigned int flags = 0; flags <= CONTEXT_FLAGS; flags += TDAT_IN_HARDIRQ)
			flush_context(folding, event, flags);
	} else if (!tdat_dispatch_handles(&folding->dispatch, event)) {
		flush_context(folding, event, tdat_flags_of(event));
	}
}

static struct tdat_error *count_stack(struct tdat_folding *folding, const struct tdat_match *match,
				      bool is_user)
{
	struct tdat_stack_pair *pair = tdat_map_get(
		&folding->pairs, key_of_context(match->event, tdat_flags_of(match->event)));
	struct tdat_error *err;

	if (!pair)
		return tdat_error_nomem();
	if (!is_user || pair->pid != match->pid)
		flush(folding, pair);
	pair->pid = match->pid;
	if (!(err = read_stack(folding, pair, is_user ? &pair->user : &pair->kernel, match)) &&
	    is_user)
		flush(folding, pair);
	return err;
}

static struct tdat_error *count_kernel_stack(void *folding, const struct tdat_match *match)
{
	return count_stack(folding, match, false);
}

static struct tdat_error *count_user_stack(void *folding, const struct tdat_match *match)
{
	return count_stack(folding, match, true);
}

static const struct tdat_handler counting_handlers[] = {
	{ "ftrace", "kernel_stack", { "caller", "?size" }, count_kernel_stack },
	{ "ftrace", "user_stack", { "caller", "?size", "?tgid" }, count_user_stack },
	{ 0 },
};

const struct tdat_stack_source_ops tdat_event_stacks = {
	.unit = "stack",
	.handlers = counting_handlers,
	.see = see_event,
};

/* Off the CPU, each task has a pair: that of its last selected switch. */
static struct tdat_error *await_stacks(void *context, const struct tdat_match *match)
{
	struct tdat_folding *folding = context;
	struct tdat_stack_pair *pair = tdat_map_get(
		&folding->pairs, tdat_key_of_pair(match->instance, (uint32_t)match->pid));

	if (!pair)
		return tdat_error_nomem();
	empty(pair);
	pair->cpu = match->cpu;
	pair->time = match->time;
	return NULL;
}

/* The stacks of a switch come after it, and still bear the pid of the task that leaves. */
static struct tdat_error *keep_stack(struct tdat_folding *folding, const struct tdat_match *match,
				     bool is_user)
{
	struct tdat_stack_pair *pair = tdat_map_find(
		&folding->pairs, tdat_key_of_pair(match->instance, (uint32_t)match->pid));

	if (!pair || pair->cpu != match->cpu || (is_user ? pair->user.count : pair->kernel.count))
		return NULL;
	return read_stack(folding, pair, is_user ? &pair->user : &pair->kernel, match);
}

static struct tdat_error *keep_kernel_stack(void *folding, const struct tdat_match *match)
{
	return keep_stack(folding, match, false);
}

static struct tdat_error *keep_user_stack(void *folding, const struct tdat_match *match)
{
	return keep_stack(folding, match, true);
}

static bool read_chain(struct tdat_addresses *stack, const struct tdat_match *match,
		       unsigned int field)
{
	const struct tdat_chain chain = tdat_chain_in(match->fields[field], match->event);

	if (chain.count && !tdat_array_reserve(stack, chain.count))
		return false;
	for (stack->count = 0; stack->count < chain.count; stack->count++)
		stack->items[stack->count] = tdat_chain_address(chain, stack->count);
	stack->is_sampled = true;
	return true;
}

/*
 * perf samples a switch just after ftrace has had it, in whichever instances. Its user frames are
 * not limited to eight. ftrace's kernel frames stay, to match those of other tasks.
 */
static struct tdat_error *keep_sample(void *context, const struct tdat_match *match)
{
	struct tdat_folding *folding = context;
	const unsigned int instances =
		tdat_reader_info(folding->stacks.tree.reader)->instance_count;

	if (!tdat_is_sampled_event(tdat_match_string(match, SAMPLE_EVENT), "context-switches"))
		return NULL;
	for (unsigned int instance = 0; instance < instances; instance++) {
		struct tdat_stack_pair *pair = tdat_map_find(
			&folding->pairs, tdat_key_of_pair(instance, (uint32_t)match->pid));

		if (!pair || pair->cpu != match->cpu || pair->user.is_sampled)
			continue;
		pair->comm = tdat_task_names_find(folding->names, match->pid);
		pair->instance = instance;
		pair->space = (uint32_t)tdat_match_uint(match, SAMPLE_SPACE);
		pair->is_cut = tdat_match_uint(match, SAMPLE_CUT);
		if (!read_chain(&pair->user, match, SAMPLE_USER) ||
		    (!pair->kernel.count && !read_chain(&pair->kernel, match, SAMPLE_KERNEL)))
			return tdat_error_nomem();
	}
	return NULL;
}

/* The node of the stack at which the task blocked, or the root if it has none. */
static uint32_t tag_wait(void *context, const struct tdat_interval *wait)
{
	struct tdat_folding *folding = context;
	const struct tdat_stack_pair *pair = tdat_map_find(
		&folding->pairs, tdat_key_of_pair(wait->instance, (uint32_t)wait->pid));

	if (!pair || pair->time != wait->start || !(wait->state & BLOCKED_STATES))
		return NOT_WANTED;
	return pair->comm ? node_of(folding, pair) : TDAT_STACK_ROOT;
}

static struct tdat_error *add_wait(void *context, const struct tdat_interval *wait)
{
	struct tdat_folding *folding = context;
	struct tdat_stacks_info *info = &folding->stacks.info;
	const char *unit;

	if (wait->tag == NOT_WANTED)
		return NULL;
	if (wait->status || wait->end > tdat_cursor_window_end(folding->cursor)) {
		tdat_folding_leave_out(folding, wait->status ?: TDAT_INTERVAL_WITHOUT_END);
		return NULL;
	}
	if (wait->tag == TDAT_STACK_ROOT) {
		info->without_stack++;
		return NULL;
	}
	unit = tdat_cursor_counts_ns(folding->cursor, wait->instance) ? "ns" : "tick";
	if (folding->stacks.tree.total && strcmp(info->unit, unit) != 0)
		return tdat_error_new(
			TDAT_ERR_UNSUPPORTED,
			"%s: some instances count nanoseconds and others ticks; select one",
			tdat_reader_info(folding->stacks.tree.reader)->name);
	info->unit = unit;
	tdat_stack_tree_weigh(&folding->stacks.tree, wait->tag, wait->end - wait->start);
	return NULL;
}

static const struct tdat_handler off_cpu_handlers[] = {
	{ "sched", "sched_switch", { 0 }, await_stacks },
	{ "ftrace", "kernel_stack", { "caller", "?size" }, keep_kernel_stack },
	{ "ftrace", "user_stack", { "caller", "?size", "?tgid" }, keep_user_stack },
	{ TDAT_SAMPLE_SYSTEM,
	  TDAT_SAMPLE_NAME,
	  { "event", "space", "cut", "kernel", "user" },
	  keep_sample },
	{ 0 },
};

const struct tdat_stack_source_ops tdat_off_cpu_stacks = {
	.unit = "ns",
	.handlers = off_cpu_handlers,
	.kinds = TDAT_INTERVAL_OFF_CPU,
	.add_interval = add_wait,
	.tag_wait = tag_wait,
};
