// SPDX-License-Identifier: MIT
#include "tracefs/setup/preset.h"

#include "cli/flags.h"

static const struct preset_event {
	const char *pattern;
	const char *trigger;
} latency_events[] = {
	/* A system call says why a task sleeps. Where one blocks, only its stack tells. */
	{ "sched:sched_switch", "stacktrace if prev_state & 2" },
	{ .pattern = "sched:sched_waking" },
	{ .pattern = "sched:sched_wakeup*" },
	{ .pattern = "sched:sched_migrate_task" },
	{ .pattern = "irq:irq_handler_*" },
	{ .pattern = "irq:softirq_e*" },
	{ .pattern = "irq_vectors:*_entry" },
	{ .pattern = "irq_vectors:*_exit" },
	{ .pattern = "ipi:ipi_e*" },
	{ .pattern = "nmi:nmi_handler" },
	{ .pattern = "timer:*timer_expire_*" },
	{ .pattern = "block:block_rq_complete" },
	{ .pattern = "raw_syscalls:*" },
	{ .pattern = "preemptirq:*" },
	{ .pattern = "osnoise:*_noise" },
	{ .pattern = "osnoise:sample_threshold" },
};

static const struct preset_event profile_events[] = {
	{ "sched:sched_switch", "stacktrace" },
	{ "sched:sched_wakeup", "stacktrace" },
	{ .pattern = "sched:sched_process_exec" },
	{ .pattern = "irq:irq_handler_*" },
	{ .pattern = "irq:softirq_*" },
	{ .pattern = "raw_syscalls:*" },
	{ .pattern = "exceptions:page_fault_user" },
};

static struct tdat_error *prepend(struct event_requests *requests, const struct preset_event *event)
{
	struct tdat_error *err = array_append(requests, (struct event_request){ 0 });
	struct event_request *first = requests->items;

	if (err)
		return err;
	memmove(first + 1, first, (requests->count - 1) * sizeof(*first));
	*first = (struct event_request){ .pattern = strdup(event->pattern), .optional = true };
	if (!first->pattern)
		return tdat_error_nomem();
	return event->trigger ? flag_add_string(&first->triggers, event->trigger) : NULL;
}

struct tdat_error *preset_add_latency(struct event_requests *requests)
{
	struct tdat_error *err = NULL;

	for (size_t i = ARRAY_SIZE(latency_events); !err && i--;)
		err = prepend(requests, &latency_events[i]);
	return err;
}

struct tdat_error *preset_add_profile(struct instance_config *instance)
{
	struct tdat_error *err = NULL;

	if (!instance->tracer) {
		instance->tracer = "function_graph";
		instance->max_graph_depth = instance->max_graph_depth ?: "1";
	}
	for (size_t i = ARRAY_SIZE(profile_events); !err && i--;)
		err = prepend(&instance->events, &profile_events[i]);
	return err;
}

static struct tdat_error *append(struct event_requests *requests, struct tdat_span event,
				 struct tdat_span field, struct tdat_span pid_field)
{
	struct event_request *request = tdat_array_push(requests);

	if (!request)
		return tdat_error_nomem();
	*request = (struct event_request){ .pattern = strndup(event.data, event.size),
					   .hooked_fields = { field, pid_field } };
	return request->pattern ? NULL : tdat_error_nomem();
}

struct tdat_error *preset_add_hook(struct event_requests *requests, const char *text)
{
	struct tdat_hook_info hook = { .size = sizeof(hook) };
	struct tdat_error *err;

	if ((err = tdat_hook_describe(text, &hook)) ||
	    (err = append(requests, hook.start, hook.start_field, hook.pid_field)) ||
	    (hook.wants_stack &&
	     (err = flag_add_string(&requests->items[requests->count - 1].triggers, "stacktrace"))))
		return err;
	return append(requests, hook.end, hook.end_field, (struct tdat_span){ 0 });
}
