// SPDX-License-Identifier: MIT
/* Applying a config. */
#include "tracefs/setup/apply.h"

#include <stdio.h>

#include "cli/util.h"
#include "tracefs/setup/buffers.h"
#include "tracefs/setup/events.h"
#include "tracefs/setup/functions.h"
#include "tracefs/setup/probes.h"

struct setting {
	const char *file;
	const char *value;
};

/* Settings whose files the kernel lacks are passed over. */
static struct tdat_error *set_all(const struct instance *instance, const struct setting *settings,
				  size_t count)
{
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < count; i++)
		err = instance_set_optional(instance, settings[i].file, settings[i].value);
	return err;
}

/* Fail if @name, a @kind of thing, is not among the words of @file. NULL passes. */
static struct tdat_error *check_available(const struct instance *instance, const char *file,
					  const char *kind, const char *name)
{
	TDAT_AUTO(tdat_freep) char *available = NULL;
	struct tdat_error *err;

	if (!name)
		return NULL;
	if ((err = instance_read_value(instance, file, &available)))
		return err;
	for (const char *word = available; *(word += strspn(word, " []"));) {
		const size_t length = strcspn(word, " []");

		if (length == strlen(name) && !strncmp(word, name, length))
			return NULL;
		word += length;
	}
	return tdat_error_new(TDAT_ERR_NOT_FOUND, "this kernel has no %s '%s'; it has: %s", kind,
			      name, available);
}

struct tdat_error *apply_check(const struct instance *instance)
{
	struct tdat_error *err;

	if (instance->config->whole->only_command && !pids_are_global())
		return tdat_error_new(
			TDAT_ERR_UNSUPPORTED,
			"-F does not work in a PID namespace: ftrace knows tasks by their pids outside");
	if (instance->config->whole->on_top && instance_is_persistent(instance))
		return tdat_error_new(TDAT_ERR_UNSUPPORTED,
				      "-K cannot go on in %s, whose events may be of the last boot",
				      instance->directory);
	if ((err = check_available(instance, "available_tracers", "tracer",
				   instance->config->tracer)) ||
	    (err = check_available(instance, "trace_clock", "clock", instance->config->clock)))
		return err;
	return events_check(instance);
}

/* What all instances share is set along with the first, and so is put back after them all. */
static struct tdat_error *set_shared(const struct instance *instance)
{
	const struct ftrace_config *config = instance->config->whole;
	const struct instance top = instance_top(instance);
	struct tdat_error *err;

	if (instance->config != &config->instances.items[config->instances.items[0].idle ? 1 : 0])
		return NULL;
	if (config->cmdlines_size &&
	    (err = instance_set_number(&top, "saved_cmdlines_size", config->cmdlines_size)))
		return err;
	return probes_define(&top);
}

static struct tdat_error *set_aside(const struct instance *instance)
{
	static const struct setting settings[] = {
		{ "tracing_on", "0" },
		/* Noted before the tracer and so put back after it, since a tracer resets it. */
		{ "tracing_max_latency", "0" },
		{ "current_tracer", "nop" },
		{ "set_event_pid", "" },
		{ "set_event_notrace_pid", "" },
		{ "set_ftrace_pid", "" },
		{ "set_ftrace_notrace_pid", "" },
	};
	struct tdat_error *err;

	if ((err = set_all(instance, settings, ARRAY_SIZE(settings))) ||
	    (err = events_suspend(instance)))
		return err;
	return functions_suspend(instance);
}

struct tdat_error *apply_clean_slate(const struct instance *instance)
{
	struct tdat_error *err;

	if (instance->config->whole->on_top)
		return instance_note(instance, "tracing_on") ?: apply_on_top(instance);
	if ((err = set_shared(instance)) || (err = set_aside(instance)) ||
	    (err = buffers_apply(instance)))
		return err;
	return instance_write(instance, "trace", "");
}

struct tdat_error *apply_on_top(const struct instance *instance)
{
	struct tdat_error *err = set_shared(instance);

	return err ? err : buffers_apply(instance);
}

struct tdat_error *apply_early_wakeups(const struct instance *instance)
{
	return instance_set_optional(instance, "buffer_percent", "25");
}

static struct tdat_error *follow_children(const struct instance *instance, bool follow)
{
	const struct setting settings[] = {
		{ "options/event-fork", follow ? "1" : "0" },
		{ "options/function-fork", follow ? "1" : "0" },
	};

	return set_all(instance, settings, ARRAY_SIZE(settings));
}

struct tdat_error *apply_hide_self(const struct instance *instance, bool from_events)
{
	const struct instance_config *config = instance->config;
	struct tdat_error *err;
	char pid[16];
	const struct setting settings[] = {
		{ "set_ftrace_notrace_pid", pid },
		{ "set_event_notrace_pid", pid },
	};

	if (!from_events && (!config->tracer || !strcmp(config->tracer, "nop")))
		return NULL;
	/* The lists of tasks, and whether children join them, are then someone else's. */
	if (config->whole->on_top && !from_events)
		return NULL;
	/* The worst latency must be shown whole, also if we had a part in it. */
	if (config_measures_latency(config) || config_chooses_tasks(config) || !pids_are_global())
		return NULL;
	snprintf(pid, sizeof(pid), "%d", getpid());
	err = follow_children(instance, true);
	return err ? err : set_all(instance, settings, from_events ? ARRAY_SIZE(settings) : 1);
}

static struct tdat_error *set_tasks(const struct instance *instance, pid_t command)
{
	const struct instance_config *config = instance->config;
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer pids = { 0 };

	if (!config_chooses_tasks(config))
		return config->follow_children ? follow_children(instance, true) : NULL;
	tdat_array_for_each(pid, &config->pids)
		tdat_buffer_printf(&pids, "%d ", *pid);
	if (config->whole->only_command)
		tdat_buffer_printf(&pids, "%d ", command);
	return tdat_buffer_error(&pids) ?: follow_children(instance, config->follow_children) ?:
	       instance_set(instance, "set_event_pid", buffer_text(&pids)) ?:
	       instance_set_optional(instance, "set_ftrace_pid", buffer_text(&pids));
}

/* Some options of tracers exist only in the top instance, and hold for all. */
static struct tdat_error *set_option(const struct instance *instance, const char *option)
{
	const struct instance owners[] = { *instance, instance_top(instance) };
	const char *negated = strncmp(option, "no", 2) ? NULL : option + 2;

	if (!strcmp(option, "func_stack_trace"))
		return functions_add_stacks(instance);
	for (size_t i = 0; i < ARRAY_SIZE(owners); i++) {
		if (instance_has(&owners[i], option_file(option).text))
			return instance_set(&owners[i], option_file(option).text, "1");
		if (negated && *negated && instance_has(&owners[i], option_file(negated).text))
			return instance_set(&owners[i], option_file(negated).text, "0");
	}
	return tdat_error_new(TDAT_ERR_NOT_FOUND,
			      "this kernel has no option '%s'; %s/options lists them", option,
			      instance->top_directory);
}

struct tdat_error *apply_options(const struct instance *instance, const struct string_list *options)
{
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < options->count; i++)
		err = set_option(instance, options->items[i]);
	return err;
}

/* timerlat can tell what its interrupt found running, for each latency above so many us. */
static struct tdat_error *set_timerlat_stacks(const struct instance *instance)
{
	const struct instance_config *config = instance->config;
	const struct instance top = instance_top(instance);

	if (!config->latency_preset || !config->tracer || strcmp(config->tracer, "timerlat") != 0)
		return NULL;
	return instance_set_optional(&top, "osnoise/print_stack", "1");
}

/* The tracer comes last, so that it is the first to go, before its functions are unlimited. */
struct tdat_error *apply_config(const struct instance *instance, pid_t command)
{
	const struct instance_config *config = instance->config;
	struct tdat_error *err;

	if ((err = set_tasks(instance, command)) || (err = functions_apply(instance)) ||
	    (config->event_stacks && (err = set_option(instance, "stacktrace"))) ||
	    (err = apply_options(instance, &config->options)) ||
	    (err = set_timerlat_stacks(instance)) || (err = events_enable(instance)) ||
	    (err = buffers_keep_clock(instance)) || !config->tracer ||
	    (err = instance_set(instance, "current_tracer", config->tracer)))
		return err;
	return config_measures_latency(config) ? instance_set(instance, "tracing_max_latency", "0")
					       : NULL;
}

struct tdat_error *apply_tracing_on(const struct instance *instance, bool on)
{
	struct tdat_error *err;

	/* A latency tracer may have measured our own setting up, without a trace to show for it. */
	if (on && config_measures_latency(instance->config) &&
	    (err = instance_write(instance, "tracing_max_latency", "0")))
		return err;
	return instance_write(instance, "tracing_on", on ? "1" : "0");
}
