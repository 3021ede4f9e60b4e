// SPDX-License-Identifier: MIT
#include "analysis/explain/gather.h"

#include <inttypes.h>
#include <string.h>
#include <tracedat/symbol.h>

#include "read/cursor/cursor.h"

#define KINDS                                                                                    \
	(TDAT_INTERVAL_STATE | TDAT_INTERVAL_SLICE | TDAT_INTERVAL_IRQ | TDAT_INTERVAL_SOFTIRQ | \
	 TDAT_INTERVAL_VECTOR | TDAT_INTERVAL_TIMER | TDAT_INTERVAL_IRQS_OFF |                   \
	 TDAT_INTERVAL_PREEMPT_OFF | TDAT_INTERVAL_SYSCALL | TDAT_INTERVAL_CALL)

#define MOST_FRAMES 32
/* The kernel's own dev_t. */
#define MINOR_BITS 20

enum {
	DEVICE
};
enum {
	CALLER,
	SIZE
};

struct tdat_cpu_notes {
	/* Its latest switch, until the stack has come. */
	struct {
		int32_t pid;
		uint64_t time;
	} left;
	/* A block request that the handler which still runs has completed. */
	struct {
		uint32_t device; /* 0 if there is none */
		uint8_t context;
		uint64_t time;
	} completion;
	/* Its latest event. */
	struct {
		uint8_t off; /* if the task could not give way, the bits 1 << lane of the reasons */
		int32_t pid;
		uint64_t time;
	} latest;
};

struct tdat_switch_stack {
	uint64_t time;
	size_t count;
	uint64_t addresses[MOST_FRAMES];
};

struct tdat_error *tdat_gatherer_name_function(struct tdat_gatherer *gatherer, uint64_t address,
					       const char **name)
{
	const struct tdat_scene *scene = &gatherer->scene;
	const char **known = tdat_map_get(&gatherer->functions, address);
	struct tdat_symbol_info symbol;
	struct tdat_error *err;

	if (!known)
		return tdat_error_nomem();
	if (!*known) {
		if ((err = tdat_reader_find_instance_symbol(scene->reader, scene->instance, address,
							    &symbol)))
			return err;
		*known = symbol.name.size
				 ? tdat_strings_copy(scene->strings, symbol.name)
				 : tdat_strings_printf(scene->strings, "%#" PRIx64, address);
	}
	*name = *known;
	return NULL;
}

static struct tdat_error *find_text_start(void *start, const struct tdat_symbol_info *symbol)
{
	if (symbol->name.size == strlen("_stext") &&
	    memcmp(symbol->name.data, "_stext", symbol->name.size) == 0)
		*(uint64_t *)start = symbol->address;
	return NULL;
}

static struct tdat_error *name_caller(struct tdat_gatherer *gatherer, uint32_t offset,
				      const char **name)
{
	struct tdat_error *err = NULL;

	if (!gatherer->text_start) {
		gatherer->text_start = UINT64_MAX;
		err = tdat_reader_walk_symbols(gatherer->scene.reader, find_text_start,
					       &gatherer->text_start);
	}
	if (err || gatherer->text_start == UINT64_MAX)
		return err;
	return tdat_gatherer_name_function(gatherer,
					   gatherer->text_start + (uint64_t)(int32_t)offset, name);
}

/* The frames of the tracer and of __schedule() are the same in every stack, and are left out. */
static struct tdat_error *name_frames(struct tdat_gatherer *gatherer,
				      const struct tdat_switch_stack *stack,
				      const struct tdat_frames **out)
{
	struct tdat_span bytes = { stack->addresses, stack->count * sizeof(*stack->addresses) };
	const struct tdat_frames **known = tdat_map_get(&gatherer->frames, tdat_key_of_text(bytes));
	struct tdat_frames *frames;
	struct tdat_error *err = NULL;

	if (known && (*out = *known))
		return NULL;
	frames = tdat_arena_allocate(&gatherer->scene.strings->arena,
				     sizeof(*frames) + stack->count * sizeof(*frames->names));
	if (!known || !frames)
		return tdat_error_nomem();
	for (size_t i = 0; i < stack->count; i++) {
		const char *name = "";

		if ((err = tdat_gatherer_name_function(gatherer, stack->addresses[i], &name)))
			return err;
		frames->names[frames->count++] = name;
		if (strcmp(name, "__schedule") == 0)
			frames->count = 0;
	}
	*out = *known = frames;
	return NULL;
}

/* Without the events of interrupts it is not known where a handler ends, but I/O is waited for in
 * D. */
static const char *device_of_wake(struct tdat_gatherer *gatherer, const struct tdat_act *sleep)
{
	const struct tdat_cpu_notes *cpu = tdat_map_find(&gatherer->cpus, sleep->woken.cpu);

	if (!cpu || !cpu->completion.device || cpu->completion.context != sleep->context ||
	    (sleep->letter != 'D' && (!gatherer->saw_irqs || !sleep->context)))
		return NULL;
	return tdat_strings_printf(gatherer->scene.strings, "%" PRIu32 ",%" PRIu32,
				   cpu->completion.device >> MINOR_BITS,
				   cpu->completion.device & ((1U << MINOR_BITS) - 1));
}

static struct tdat_error *describe_sleep(struct tdat_gatherer *gatherer,
					 const struct tdat_interval *sleep, struct tdat_act *act)
{
	const struct tdat_switch_stack *stack =
		tdat_map_find(&gatherer->switch_stacks, (uint32_t)sleep->pid);
	struct tdat_error *err = tdat_user_frames_at(&gatherer->user_frames, sleep->pid,
						     sleep->start, &act->user_stack);

	if (err)
		return err;
	if (sleep->event) {
		act->woken.pid = tdat_event_pid(sleep->event);
		act->woken.cpu = sleep->event->origin->cpu;
		act->context = tdat_context_of(sleep->event);
		act->woken.device = device_of_wake(gatherer, act);
		gatherer->last_wake = sleep->end;
	}
	if (sleep->status == TDAT_INTERVAL_WITHOUT_START) {
		act->start = 0;
		if (act->activity == TDAT_TASK_UNBORN)
			act->status = TDAT_INTERVAL_KNOWN;
	}
	return stack && stack->time == sleep->start ? name_frames(gatherer, stack, &act->stack)
						    : NULL;
}

static struct tdat_error *add_state(struct tdat_gatherer *gatherer,
				    const struct tdat_interval *state, struct tdat_act *act)
{
	struct tdat_scene *scene = &gatherer->scene;
	struct tdat_error *err;

	act->priority = state->task.priority;
	act->activity = (uint8_t)state->task.activity;
	act->letter = state->task.letter;
	act->has_migrated = state->task.has_migrated;
	act->lacks_switch = state->task.lacks_switch;
	if (!*act->name)
		act->name = tdat_strings_printf(
			scene->strings, "%s", tdat_task_names_find(scene->task_names, state->pid));
	if (state->kind == TDAT_INTERVAL_SLICE)
		return tdat_scene_add(scene, TDAT_LANE_SLICES, state->cpu, act);
	if (tdat_is_sleep(act) && (err = describe_sleep(gatherer, state, act)))
		return err;
	return tdat_scene_add(scene, TDAT_LANE_STATES, (uint32_t)state->pid, act);
}

static struct tdat_error *add_syscall(struct tdat_gatherer *gatherer, struct tdat_act *act)
{
	/* An exit without its entry is kept as a sign that the entry may lie further back. */
	if (act->status == TDAT_INTERVAL_WITHOUT_START && gatherer->scene.lacks_past)
		act->start = 0;
	else if (act->status || (tdat_is_open(act) && !gatherer->saw_syscall_exits))
		return NULL;
	return tdat_scene_add(&gatherer->scene, TDAT_LANE_SYSCALLS, (uint32_t)act->pid, act);
}

/* An exit has the call's duration, whatever became of its entry. */
static struct tdat_error *add_call(struct tdat_gatherer *gatherer, const struct tdat_interval *call,
				   struct tdat_act *act)
{
	if (!call->event || (call->status && !gatherer->scene.counts_ns))
		return NULL;
	act->status = TDAT_INTERVAL_KNOWN;
	return tdat_gatherer_name_function(gatherer, call->call.function, &act->name)
		       ?: tdat_scene_add(&gatherer->scene, TDAT_LANE_CALLS,
					 tdat_task_id(call->pid, call->cpu), act);
}

static struct tdat_error *add_handler(struct tdat_gatherer *gatherer,
				      const struct tdat_interval *run, struct tdat_act *act)
{
	struct tdat_scene *scene = &gatherer->scene;

	switch (run->kind) {
	case TDAT_INTERVAL_SOFTIRQ:
		return tdat_scene_add(scene, TDAT_LANE_SOFTIRQS, tdat_task_id(run->pid, run->cpu),
				      act);
	case TDAT_INTERVAL_TIMER:
		act->context = run->timer.context;
		return tdat_gatherer_name_function(gatherer, run->timer.function, &act->name)
			       ?: tdat_scene_add(scene, TDAT_LANE_TIMERS, run->cpu, act);
	case TDAT_INTERVAL_IRQS_OFF:
		return name_caller(gatherer, run->number, &act->name)
			       ?: tdat_scene_add(scene, TDAT_LANE_IRQS_OFF, run->cpu, act);
	case TDAT_INTERVAL_PREEMPT_OFF:
		return name_caller(gatherer, run->number, &act->name)
			       ?: tdat_scene_add(scene, TDAT_LANE_PREEMPT_OFF, run->cpu, act);
	case TDAT_INTERVAL_IRQ:
		act->name = tdat_strings_printf(scene->strings, "%" PRIu32 " %s", run->number,
						act->name);
		/* fall through */
	default:
		return tdat_scene_add(scene, TDAT_LANE_IRQS, run->cpu, act);
	}
}

static struct tdat_error *note_ending(struct tdat_gatherer *gatherer,
				      const struct tdat_interval *interval)
{
	struct tdat_cpu_notes *cpu;

	gatherer->saw_syscall_exits |= interval->kind == TDAT_INTERVAL_SYSCALL;
	gatherer->saw_irqs |= interval->kind == TDAT_INTERVAL_SOFTIRQ;
	if (!(interval->kind & (TDAT_INTERVAL_SLICE | TDAT_INTERVAL_IRQ | TDAT_INTERVAL_SOFTIRQ |
				TDAT_INTERVAL_VECTOR | TDAT_INTERVAL_TIMER)))
		return NULL;
	if (!(cpu = tdat_map_get(&gatherer->cpus, interval->cpu)))
		return tdat_error_nomem();
	if (interval->start <= cpu->completion.time)
		cpu->completion.device = 0;
	if (interval->kind == TDAT_INTERVAL_SLICE) {
		cpu->left.pid = interval->pid;
		cpu->left.time = interval->end;
	}
	return NULL;
}

static struct tdat_error *add_interval(void *context, const struct tdat_interval *interval)
{
	struct tdat_gatherer *gatherer = context;
	bool is_state = interval->kind & (TDAT_INTERVAL_STATE | TDAT_INTERVAL_SLICE);
	struct tdat_error *err = interval->event ? note_ending(gatherer, interval) : NULL;
	uint64_t start = interval->start;
	struct tdat_act act;

	if (interval->kind == TDAT_INTERVAL_CALL && gatherer->scene.counts_ns)
		start = MIN(interval->status ? interval->end : start,
			    tdat_excess(interval->end, interval->call.ns));
	if (err || start > MAX(gatherer->wanted_until, is_state ? 0 : gatherer->last_wake))
		return err;
	act = (struct tdat_act){
		.start = start,
		.end = gatherer->is_peeking ? UINT64_MAX : interval->end,
		.name = tdat_strings_copy(gatherer->scene.strings, interval->name),
		.pid = interval->pid,
		.priority = TDAT_NO_PRIORITY,
		.cpu = interval->cpu,
		.status = (uint8_t)interval->status,
	};
	if (gatherer->is_peeking && act.status == TDAT_INTERVAL_WITHOUT_END)
		act.status = TDAT_INTERVAL_KNOWN;
	if (is_state)
		return add_state(gatherer, interval, &act);
	if (interval->kind == TDAT_INTERVAL_SYSCALL)
		return add_syscall(gatherer, &act);
	if (interval->kind == TDAT_INTERVAL_CALL)
		return add_call(gatherer, interval, &act);
	return interval->status ? NULL : add_handler(gatherer, interval, &act);
}

static struct tdat_error *handle_completion(void *context, const struct tdat_match *match)
{
	struct tdat_gatherer *gatherer = context;
	struct tdat_cpu_notes *cpu = tdat_map_get(&gatherer->cpus, match->cpu);

	if (!cpu)
		return tdat_error_nomem();
	cpu->completion.device = (uint32_t)tdat_match_uint(match, DEVICE);
	cpu->completion.context = tdat_context_of(match->event);
	cpu->completion.time = match->time;
	return NULL;
}

static void read_stack(const struct tdat_match *match, struct tdat_switch_stack *stack)
{
	for (stack->count = 0; stack->count < MOST_FRAMES; stack->count++) {
		uint64_t address = tdat_stack_address(match, CALLER, SIZE, stack->count);

		if (!address)
			break;
		stack->addresses[stack->count] = address;
	}
}

static struct tdat_error *offer_stack(struct tdat_gatherer *gatherer,
				      const struct tdat_match *match)
{
	const struct tdat_frames *frames = NULL;
	struct tdat_switch_stack stack;
	struct tdat_error *err;

	if (!tdat_noises_await_stack(&gatherer->noises, match->cpu))
		return NULL;
	read_stack(match, &stack);
	if (!(err = name_frames(gatherer, &stack, &frames)))
		tdat_noises_offer_stack(&gatherer->noises, match->cpu, frames);
	return err;
}

/* The stack of a switch comes after it, and still bears the pid of the task that leaves. */
static struct tdat_error *handle_stack(void *context, const struct tdat_match *match)
{
	struct tdat_gatherer *gatherer = context;
	struct tdat_cpu_notes *cpu = tdat_map_find(&gatherer->cpus, match->cpu);
	struct tdat_switch_stack *stack;

	if (!cpu || !match->pid || cpu->left.pid != match->pid)
		return offer_stack(gatherer, match);
	if (!(stack = tdat_map_get(&gatherer->switch_stacks, (uint32_t)match->pid)))
		return tdat_error_nomem();
	cpu->left.pid = 0;
	stack->time = cpu->left.time;
	read_stack(match, stack);
	return NULL;
}

/* A latency tracer has no switches but the last, and its calls still show which task ran. */
static struct tdat_error *handle_call(void *context, const struct tdat_match *match)
{
	struct tdat_gatherer *gatherer = context;
	const struct tdat_cpu_notes *cpu = tdat_map_find(&gatherer->cpus, match->cpu);

	if (!cpu || cpu->latest.pid != match->pid || !cpu->latest.time ||
	    cpu->latest.time > gatherer->wanted_until)
		return NULL;
	return tdat_scene_add(&gatherer->scene, TDAT_LANE_CALLERS, match->cpu,
			      &(struct tdat_act){ .start = cpu->latest.time,
						  .end = match->time,
						  .name = "",
						  .pid = match->pid });
}

static const struct tdat_handler handlers[] = {
	{ "ftrace", "function", { 0 }, handle_call },
	{ "block", "block_rq_complete", { "dev" }, handle_completion },
	{ "block", "block_bio_complete", { "dev" }, handle_completion },
	{ "ftrace", "kernel_stack", { "caller", "?size" }, handle_stack },
	{ 0 },
};

/*
 * A task that must give way does so as soon as it can. So if two events in a row are marked with
 * need-resched, what they both have off has stayed off between them.
 */
static struct tdat_error *follow_flags(struct tdat_gatherer *gatherer,
				       const struct tdat_match *match)
{
	const struct tdat_event *event = match->event;
	struct tdat_cpu_notes *cpu = tdat_map_get(&gatherer->cpus, match->cpu);
	struct tdat_act section = { .end = match->time, .name = "" };
	uint8_t off = 0, before;

	if (!cpu)
		return tdat_error_nomem();
	if (tdat_flags_of(event) & TDAT_NEED_RESCHED && !tdat_context_of(event))
		off = (uint8_t)((tdat_flags_of(event) & TDAT_IRQS_OFF ? 1 << TDAT_LANE_IRQS_OFF
								      : 0) |
				(tdat_has_preemption_off(event) ? 1 << TDAT_LANE_PREEMPT_OFF : 0));
	before = cpu->latest.pid == match->pid ? cpu->latest.off : 0;
	section.start = cpu->latest.time;
	cpu->latest.off = off;
	cpu->latest.pid = match->pid;
	cpu->latest.time = match->time;
	if (!(off & before) || section.start > gatherer->wanted_until)
		return NULL;
	return tdat_scene_add(&gatherer->scene, (enum tdat_lane_kind)__builtin_ctz(off & before),
			      match->cpu, &section);
}

struct tdat_error *tdat_gatherer_add(struct tdat_gatherer *gatherer, const struct tdat_event *event)
{
	struct tdat_match match = tdat_match_of(event);

	return tdat_dispatch(&gatherer->dispatch, &match) ?: follow_flags(gatherer, &match) ?: tdat_intervals_add(gatherer->intervals, event);
}

struct tdat_error *tdat_gatherer_pause(struct tdat_gatherer *gatherer)
{
	struct tdat_error *err;

	gatherer->is_peeking = true;
	err = tdat_intervals_peek(gatherer->intervals) ?: tdat_noises_pause(&gatherer->noises);
	gatherer->is_peeking = false;
	tdat_scene_arrange(&gatherer->scene);
	return err;
}

static void forget_events(struct tdat_gatherer *gatherer)
{
	tdat_scene_release(&gatherer->scene);
	tdat_noises_forget(&gatherer->noises);
	tdat_user_frames_forget(&gatherer->user_frames);
	tdat_map_release(&gatherer->cpus);
	tdat_map_release(&gatherer->switch_stacks);
	tdat_map_release(&gatherer->frames);
	tdat_map_release(&gatherer->functions);
	gatherer->wanted_until = gatherer->last_wake = 0;
}

struct tdat_error *tdat_gatherer_seek(struct tdat_gatherer *gatherer, unsigned int instance,
				      uint64_t time)
{
	forget_events(gatherer);
	gatherer->scene.instance = instance;
	gatherer->scene.counts_ns = tdat_cursor_counts_ns(gatherer->cursor, instance);
	gatherer->scene.from = 0;
	gatherer->scene.lacks_past = time > 0;
	return tdat_intervals_seek(gatherer->intervals, time);
}

struct tdat_error *tdat_gatherer_open(struct tdat_gatherer *gatherer, struct tdat_cursor *cursor,
				      struct tdat_coverage *coverage, struct tdat_strings *strings)
{
	struct tdat_scene *scene = &gatherer->scene;
	struct tdat_error *err;

	scene->reader = tdat_cursor_reader(cursor, 0);
	scene->strings = strings;
	gatherer->noises =
		(struct tdat_noises){ .scene = scene, .wanted_until = &gatherer->wanted_until };
	if ((err = tdat_cursor_open_unselected(cursor, &gatherer->cursor)) ||
	    (err = tdat_intervals_new(gatherer->cursor, KINDS, add_interval, gatherer,
				      &gatherer->intervals)))
		return err;
	if ((err = tdat_user_frames_open(&gatherer->user_frames, scene)))
		return err;
	scene->coverage = tdat_intervals_give_coverage(gatherer->intervals, coverage);
	return tdat_task_names_create(scene->reader, &scene->task_names)
		       ?: tdat_dispatch_add(&gatherer->dispatch, scene->reader, handlers, gatherer) ?:
	tdat_dispatch_add(&gatherer->dispatch, scene->reader, tdat_noise_handlers, &gatherer->noises);
}

void tdat_gatherer_release(struct tdat_gatherer *gatherer)
{
	forget_events(gatherer);
	tdat_task_names_free(gatherer->scene.task_names);
	tdat_dispatch_release(&gatherer->dispatch);
	tdat_user_frames_release(&gatherer->user_frames);
	tdat_intervals_free(gatherer->intervals);
	tdat_cursor_close(gatherer->cursor);
}
