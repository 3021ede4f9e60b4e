// SPDX-License-Identifier: MIT
/* What each task did: intervals, the engine's and those of hooks, by length; events by count. */
#include <inttypes.h>
#include <string.h>

#include "analysis/profile/hooks.h"
#include "analysis/profile/sums.h"
#include "base/opts.h"
#include "read/cursor/cursor.h"
#include "read/task-names.h"

#define KINDS                                                               \
	(TDAT_INTERVAL_OFF_CPU | TDAT_INTERVAL_WAKEUP | TDAT_INTERVAL_IRQ | \
	 TDAT_INTERVAL_SOFTIRQ | TDAT_INTERVAL_SYSCALL | TDAT_INTERVAL_CALL)

/* A raised softirq waits for its CPU, whichever task then runs it. */
#define RAISE_HOOK "irq:softirq_raise,vec/irq:softirq_entry,vec,pg"

/* The variety of an event's sum: one of these, and a kind of interval, a type's id or an index. */
enum {
	PAIRED = 1 << 16,
	COUNTED = 2 << 16,
	HOOKED = 3 << 16,
};

/* The latest event that may begin some interval, and the stack that followed it. */
struct start {
	uint64_t time;
	uint64_t event; /* its number */
	uint64_t twin;	/* the key of another start that the same event made, or 0 */
	bool is_open;	/* of a hook */
	struct tdat_callers_list stack;
};

struct pass {
	struct tdat_summing summing;
	struct tdat_profile_opts opts;
	TDAT_ARRAY(struct tdat_hook) hooks;
	const struct tdat_type *raise;
	TDAT_MAP(struct start) starts;
	struct tdat_interval off_cpu; /* that the event at hand ends, if .kind is set */
};

static struct tdat_profile_sum *group_of(struct pass *pass, unsigned int instance,
					 enum tdat_profile_sum_kind kind, uint64_t number)
{
	return tdat_sum_child(&pass->summing, tdat_sum_of_instance(&pass->summing, instance),
			      (struct tdat_sum_key){ kind, .number = number });
}

static struct tdat_profile_sum *task_of(struct pass *pass, unsigned int instance, int32_t pid)
{
	struct tdat_profile_sum *task;
	const char *comm;

	if (!pass->opts.by_comm) {
		task = group_of(pass, instance, TDAT_SUM_TASK, (uint32_t)pid);
		tdat_sum_set_task(task, pid);
		return task;
	}
	comm = tdat_task_names_find(pass->summing.names, pid);
	task = group_of(pass, instance, TDAT_SUM_GROUP,
			tdat_key_of_text((struct tdat_span){ comm, strlen(comm) }));
	if (!task->name)
		tdat_sum_name(&pass->summing, task, "%s", comm);
	return task;
}

static struct tdat_profile_sum *interrupted(struct pass *pass, unsigned int instance,
					    unsigned int cpu, int32_t pid)
{
	return pass->opts.irqs_by_cpu ? group_of(pass, instance, TDAT_SUM_CPU, cpu)
				      : task_of(pass, instance, pid);
}

static struct tdat_profile_sum *event_in(struct pass *pass, struct tdat_profile_sum *group,
					 uint32_t variety, uint64_t number)
{
	return tdat_sum_child(&pass->summing, group,
			      (struct tdat_sum_key){ TDAT_SUM_EVENT, variety, number });
}

static void add_frames(struct pass *pass, struct tdat_profile_sum *sum,
		       const struct tdat_callers_list *stack, const struct tdat_period *period)
{
	tdat_array_for_each(address, stack) {
		sum = tdat_sum_child(&pass->summing, sum,
				     (struct tdat_sum_key){ TDAT_SUM_CODE, .number = *address });
		if (!sum->name)
			tdat_sum_name_frame(&pass->summing, sum);
		tdat_sum_add(sum, period);
	}
}

static void add_interval(struct pass *pass, struct tdat_profile_sum *sum, struct tdat_period period,
			 uint64_t start_key)
{
	const struct start *start = tdat_map_find(&pass->starts, start_key);

	tdat_sum_add(sum, &period);
	if (start && start->time == period.from)
		add_frames(pass, sum, &start->stack, &period);
}

static uint64_t key_of_start(unsigned int instance, enum tdat_interval_kind kind, int32_t pid,
			     unsigned int cpu)
{
	return tdat_key_of_pair(instance << 16 | kind, tdat_task_or_idle(pid, cpu));
}

static void name_paired(struct tdat_summing *pass, struct tdat_profile_sum *sum,
			const struct tdat_interval *interval)
{
	if (interval->kind == TDAT_INTERVAL_OFF_CPU)
		tdat_sum_name(pass, sum, "sched_switch:%c", (char)sum->number);
	else if (interval->kind == TDAT_INTERVAL_WAKEUP)
		tdat_sum_name(pass, sum, "sched_wakeup:0x%" PRIx64, sum->number);
	else if (interval->kind == TDAT_INTERVAL_IRQ)
		tdat_sum_name(pass, sum, "irq_handler_entry:0x%" PRIx64, sum->number);
	else if (interval->kind == TDAT_INTERVAL_SOFTIRQ)
		tdat_sum_name(pass, sum, "softirq_entry:%s", tdat_softirq_name(sum->number));
	else if (interval->kind == TDAT_INTERVAL_SYSCALL)
		tdat_sum_name(pass, sum, "sys_enter:%" PRId32, (int32_t)sum->number);
	else
		tdat_sum_name_code(pass, sum, "func: ", sum->number, "()");
}

static void add_paired(struct pass *pass, const struct tdat_interval *interval, uint64_t number)
{
	struct tdat_profile_sum *group =
		interval->kind & (TDAT_INTERVAL_IRQ | TDAT_INTERVAL_SOFTIRQ)
			? interrupted(pass, interval->instance, interval->cpu, interval->pid)
			: task_of(pass, interval->instance, interval->pid);
	struct tdat_profile_sum *sum = event_in(pass, group, PAIRED | interval->kind, number);

	if (!sum->name)
		name_paired(&pass->summing, sum, interval);
	add_interval(
		pass, sum, (struct tdat_period){ interval->start, interval->end },
		key_of_start(interval->instance, interval->kind, interval->pid, interval->cpu));
}

static struct tdat_error *take_interval(void *context, const struct tdat_interval *interval)
{
	struct pass *pass = context;
	struct tdat_interval *off_cpu = &pass->off_cpu;

	if (interval->status) {
		tdat_sum_of_instance(&pass->summing, interval->instance)->left_out +=
			interval->status < TDAT_INTERVAL_WITHOUT_START;
	} else if (interval->kind == TDAT_INTERVAL_OFF_CPU) {
		*off_cpu = *interval;
	} else if (interval->kind == TDAT_INTERVAL_WAKEUP) {
		/* One switch ends both, and the sleep is what came before the wake-up. */
		if (off_cpu->kind && off_cpu->state & TDAT_SLEEPING_STATES)
			off_cpu->end = MAX(off_cpu->start, interval->start);
		add_paired(pass, interval, pass->opts.by_comm ? 0 : (uint32_t)interval->pid);
	} else {
		add_paired(pass, interval,
			   interval->kind == TDAT_INTERVAL_CALL ? interval->call.function
								: interval->number);
	}
	return NULL;
}

static struct start *note_start(struct pass *pass, const struct tdat_match *match, uint64_t key)
{
	struct start *start = tdat_map_get(&pass->starts, key);

	if (start && start->event != pass->summing.owner->event) {
		start->time = match->time;
		start->event = pass->summing.owner->event;
		start->stack.count = 0;
		start->twin = pass->summing.owner->key;
		pass->summing.owner->key = key;
	}
	return start;
}

static struct tdat_error *begin(struct pass *pass, const struct tdat_match *match,
				enum tdat_interval_kind kind, int32_t pid)
{
	return note_start(pass, match, key_of_start(match->instance, kind, pid, match->cpu))
		       ? NULL
		       : tdat_error_nomem();
}

/* Count the event by the value of its first field. */
static struct tdat_error *count_event(struct pass *pass, const struct tdat_match *match)
{
	const struct tdat_type *type;
	struct tdat_error *err =
		tdat_catalog_find_id(pass->summing.reader->catalog, match->event->id, &type);
	struct tdat_profile_sum *sum;
	uint64_t value = 0;

	if (err || !type)
		return err;
	tdat_array_for_each(field, &type->fields) {
		if (!field->info.is_common) {
			value = tdat_field_integer(&field->field, match->event);
			break;
		}
	}
	sum = event_in(pass, task_of(pass, match->instance, match->pid), COUNTED | type->id, value);
	if (!sum->name && tdat_type_is(type, "ftrace", "function"))
		tdat_sum_name_code(&pass->summing, sum, "func: ", value, "()");
	else if (!sum->name)
		tdat_sum_name(&pass->summing, sum, "%s:0x%" PRIx64, type->name, value);
	tdat_sum_add(sum, NULL);
	pass->summing.owner->sum = sum;
	return NULL;
}

static struct tdat_error *handle_switch(void *context, const struct tdat_match *match)
{
	struct pass *pass = context;
	struct tdat_interval *off_cpu = &pass->off_cpu;

	if (off_cpu->kind)
		add_paired(pass, off_cpu, (uint8_t)tdat_state_letter(match->type, off_cpu->state));
	off_cpu->kind = 0;
	return begin(pass, match, TDAT_INTERVAL_OFF_CPU, (int32_t)tdat_match_uint(match, 0));
}

static struct tdat_error *handle_wakeup(void *pass, const struct tdat_match *match)
{
	return begin(pass, match, TDAT_INTERVAL_WAKEUP, (int32_t)tdat_match_uint(match, 0));
}

static struct tdat_error *handle_waking(void *pass, const struct tdat_match *match)
{
	return handle_wakeup(pass, match) ?: count_event(pass, match);
}

static struct tdat_error *handle_irq(void *pass, const struct tdat_match *match)
{
	return begin(pass, match, TDAT_INTERVAL_IRQ, match->pid);
}

static struct tdat_error *handle_softirq(void *pass, const struct tdat_match *match)
{
	return begin(pass, match, TDAT_INTERVAL_SOFTIRQ, match->pid);
}

static struct tdat_error *handle_syscall(void *pass, const struct tdat_match *match)
{
	return begin(pass, match, TDAT_INTERVAL_SYSCALL, match->pid);
}

static struct tdat_error *handle_stack(void *context, const struct tdat_match *match)
{
	struct pass *pass = context;
	const struct tdat_stack_owner *owner = &pass->summing.last_owner;
	const struct tdat_callers_list *stack = &pass->summing.stack;
	struct tdat_error *err = tdat_summing_read_stack(&pass->summing, match);
	struct start *start;

	if (err || owner->pid != match->pid || !stack->count)
		return err;
	if (owner->sum)
		add_frames(pass, owner->sum, stack, NULL);
	for (uint64_t key = owner->key; key && (start = tdat_map_find(&pass->starts, key));
	     key = start->twin) {
		/* Another CPU may have begun the same anew. */
		if (start->event != owner->event)
			break;
		if (!tdat_array_reserve(&start->stack, stack->count))
			return tdat_error_nomem();
		memcpy(start->stack.items, stack->items, stack->count * sizeof(*stack->items));
		start->stack.count = stack->count;
	}
	return NULL;
}

static const struct tdat_handler handlers[] = {
	{ "sched", "sched_switch", { "prev_pid" }, handle_switch },
	{ "sched", "sched_waking", { "pid" }, handle_waking },
	{ "sched", "sched_wakeup", { "pid" }, handle_wakeup },
	{ "sched", "sched_wakeup_new", { "pid" }, handle_waking },
	{ "irq", "irq_handler_entry", { 0 }, handle_irq },
	{ "irq", "irq_handler_exit", { 0 }, tdat_summing_pass_over },
	{ "irq", "softirq_entry", { 0 }, handle_softirq },
	{ "irq", "softirq_exit", { 0 }, tdat_summing_pass_over },
	{ "raw_syscalls", "sys_enter", { 0 }, handle_syscall },
	{ "raw_syscalls", "sys_exit", { 0 }, tdat_summing_pass_over },
	{ "ftrace", "funcgraph_entry", { 0 }, tdat_summing_pass_over },
	{ "ftrace", "fgraph_retaddr_entry", { 0 }, tdat_summing_pass_over },
	{ "ftrace", "funcgraph_exit", { 0 }, tdat_summing_pass_over },
	{ "ftrace", "kernel_stack", TDAT_STACK_FIELDS, handle_stack },
	{ "ftrace", "user_stack", { 0 }, tdat_summing_pass_over },
	{ 0 },
};

/* The start and the end of one interval have the same key. */
static uint64_t key_of_hooked(const struct pass *pass, const struct tdat_hook *hook,
			      const struct tdat_hook_end *end, const struct tdat_match *match)
{
	int32_t pid = end->pid ? (int32_t)tdat_field_integer(end->pid, match->event) : match->pid;
	const uint64_t parts[] = {
		tdat_key_of_pair((uint32_t)(hook - pass->hooks.items), match->instance),
		tdat_key_of_pair(hook->is_global ? 0 : tdat_task_or_idle(pid, match->cpu),
				 hook->is_pinned ? match->cpu : 0),
		(uint64_t)tdat_field_int(end->value, match->event),
	};

	return tdat_key_of_text((struct tdat_span){ parts, sizeof(parts) });
}

static struct tdat_profile_sum *sum_of_hooked(struct pass *pass, const struct tdat_hook *hook,
					      const struct tdat_match *match)
{
	uint64_t value = tdat_field_integer(hook->end.value, match->event);
	bool is_raise = hook->start.type == pass->raise && hook == pass->hooks.items;
	struct tdat_profile_sum *group, *sum;

	if (is_raise)
		group = interrupted(pass, match->instance, match->cpu, match->pid);
	else if (!hook->is_global)
		group = task_of(pass, match->instance, match->pid);
	else if (hook->is_pinned)
		group = group_of(pass, match->instance, TDAT_SUM_CPU, match->cpu);
	else
		group = group_of(pass, match->instance, TDAT_SUM_GLOBAL, 0);
	sum = event_in(pass, group, HOOKED + (uint32_t)(hook - pass->hooks.items), value);
	if (!sum->name && is_raise)
		tdat_sum_name(&pass->summing, sum, "softirq_raise:%s", tdat_softirq_name(value));
	else if (!sum->name)
		tdat_sum_name(&pass->summing, sum, "%s:0x%" PRIx64, hook->start.type->name, value);
	return sum;
}

static void end_hooked(struct pass *pass, const struct tdat_hook *hook,
		       const struct tdat_match *match)
{
	uint64_t key = key_of_hooked(pass, hook, &hook->end, match);
	struct start *start = tdat_map_find(&pass->starts, key);
	struct tdat_period period;

	if (!start || !start->is_open)
		return;
	start->is_open = false;
	period = (struct tdat_period){ MIN(start->time, match->time), match->time };
	if (tdat_gaps_overlap(&tdat_intervals_coverage(pass->summing.intervals)->gaps,
			      match->instance, period.from, period.to))
		tdat_sum_of_instance(&pass->summing, match->instance)->left_out++;
	else
		add_interval(pass, sum_of_hooked(pass, hook, match), period, key);
}

static struct tdat_error *begin_hooked(struct pass *pass, const struct tdat_hook *hook,
				       const struct tdat_match *match)
{
	struct start *start =
		note_start(pass, match, key_of_hooked(pass, hook, &hook->start, match));

	if (!start)
		return tdat_error_nomem();
	start->is_open = true;
	return NULL;
}

static struct tdat_error *see(void *context, struct tdat_match *match)
{
	struct pass *pass = context;
	struct tdat_error *err;
	bool is_hooked = false;

	if ((err = tdat_dispatch(&pass->summing.dispatch, match)))
		return err;
	tdat_array_for_each(hook, &pass->hooks) {
		bool ends = tdat_event_is(match->event, hook->end.type);
		bool starts = tdat_event_is(match->event, hook->start.type);

		if (ends)
			end_hooked(pass, hook, match);
		if (starts && (err = begin_hooked(pass, hook, match)))
			return err;
		is_hooked |= starts || ends;
	}
	if (is_hooked || tdat_dispatch_handles(&pass->summing.dispatch, match->event))
		return NULL;
	return count_event(pass, match);
}

static struct tdat_error *add_hook(struct pass *pass, const char *text)
{
	struct tdat_hook hook, *added;
	struct tdat_error *err = tdat_hook_bind(pass->summing.reader, text, &hook);

	if (err)
		return err;
	tdat_array_for_each(known, &pass->hooks) {
		if (!memcmp(&known->start, &hook.start, sizeof(hook.start)) &&
		    !memcmp(&known->end, &hook.end, sizeof(hook.end)) &&
		    known->is_pinned == hook.is_pinned && known->is_global == hook.is_global)
			return NULL;
	}
	if (!(added = tdat_array_push(&pass->hooks)))
		return tdat_error_nomem();
	*added = hook;
	return NULL;
}

/* A hook that the user has not asked for now is passed over if it does not fit the trace. */
static struct tdat_error *try_hook(struct pass *pass, struct tdat_span text)
{
	TDAT_AUTO(tdat_freep) char *copy = strndup(text.size ? text.data : "", text.size);
	struct tdat_error *err = copy ? add_hook(pass, copy) : tdat_error_nomem();

	if (!err || (tdat_error_code(err) != TDAT_ERR_NOT_FOUND &&
		     tdat_error_code(err) != TDAT_ERR_ARGUMENT))
		return err;
	tdat_error_free(err);
	return NULL;
}

static struct tdat_error *add_hooks(struct pass *pass)
{
	struct tdat_error *err =
		try_hook(pass, (struct tdat_span){ RAISE_HOOK, strlen(RAISE_HOOK) });
	const struct tdat_option *option;

	pass->raise = pass->hooks.count ? pass->hooks.items->start.type : NULL;
	for (size_t i = 0; !err && (option = tdat_reader_option(pass->summing.reader, i)); i++)
		err = option->id == TDAT_ID_HOOK ? try_hook(pass, option->payload) : NULL;
	for (const char *const *hook = pass->opts.hooks; !err && hook && *hook; hook++)
		err = add_hook(pass, *hook);
	return err;
}

/* A task must be in its group from its first event on. */
static struct tdat_error *learn_all_names(struct tdat_cursor *cursor)
{
	const struct tdat_selection by_name = { .comms = (const char *const[]){ "*", NULL } };

	return tdat_reader_complete_tasks(tdat_cursor_reader(cursor, 0), &by_name,
					  tdat_cursor_threads(cursor));
}

static void pass_release(struct pass *pass)
{
	tdat_summing_release(&pass->summing);
	tdat_array_for_each(start, &pass->starts)
		free(start->stack.items);
	tdat_map_release(&pass->starts);
	free(pass->hooks.items);
}

struct tdat_error *tdat_profile_tasks(struct tdat_cursor *cursor,
				      const struct tdat_profile_opts *opts,
				      struct tdat_profile **profile)
{
	TDAT_AUTO(pass_release) struct pass pass = { 0 };
	struct tdat_error *err;

	if ((err = tdat_opts_copy(&pass.opts, opts)) || (err = tdat_profile_check_cursor(cursor)) ||
	    (pass.opts.by_comm && (err = learn_all_names(cursor))) ||
	    (err = tdat_summing_start(&pass.summing, cursor, KINDS, take_interval, handlers,
				      &pass)) ||
	    (err = add_hooks(&pass)) || (err = tdat_summing_run(&pass.summing, see, &pass)))
		return err;
	return tdat_summing_finish(&pass.summing, profile);
}
