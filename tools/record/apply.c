// SPDX-License-Identifier: MIT
/* Applying a plan. */
#include "record/apply.h"

#include <stdio.h>
#include <sys/stat.h>
#include <tracefs.h>

#include "cli.h"
#include "record/events.h"
#include "util.h"

/* The inode of the first PID namespace, which the kernel fixes. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU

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

static struct tdat_error *check_tracer(const struct instance *instance)
{
	const char *tracer = instance->plan->tracer;
	AUTO_FREE char *available = NULL;
	struct tdat_error *err;

	if (!tracer || tracefs_tracer_available(instance->directory, tracer))
		return NULL;
	if ((err = instance_read_value(instance, "available_tracers", &available)))
		return err;
	return tdat_error_new(TDAT_ERR_NOT_FOUND, "this kernel has no tracer '%s'; it has: %s",
			      tracer, available);
}

struct tdat_error *apply_check(const struct instance *instance)
{
	struct tdat_error *err = check_tracer(instance);

	return err ? err : events_check(instance);
}

struct tdat_error *apply_clean_slate(const struct instance *instance)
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
		/* Readers are woken with three quarters of the buffer to spare. */
		{ "buffer_percent", "25" },
	};
	struct tdat_error *err;

	if ((err = set_all(instance, settings, ARRAY_SIZE(settings))) ||
	    (err = events_suspend(instance)))
		return err;
	return instance_write(instance, "trace", "");
}

/* In a container our pid means some other task to ftrace. */
static bool pids_are_global(void)
{
	struct stat status;

	return stat("/proc/self/ns/pid", &status) || status.st_ino == INITIAL_PID_NAMESPACE;
}

struct tdat_error *apply_hide_self(const struct instance *instance)
{
	char pid[16];
	const struct setting settings[] = {
		{ "options/event-fork", "1" },
		{ "options/function-fork", "1" },
		{ "set_event_notrace_pid", pid },
		{ "set_ftrace_notrace_pid", pid },
	};

	/* The worst latency must be shown whole, also if we had a part in it. */
	if (plan_measures_latency(instance->plan) || !pids_are_global())
		return NULL;
	snprintf(pid, sizeof(pid), "%d", getpid());
	return set_all(instance, settings, ARRAY_SIZE(settings));
}

/* These lists stay: their text does not say all that it would take to put them back. */
static void warn_of_function_filters(const struct instance *instance)
{
	static const char *const files[] = {
		"set_ftrace_filter",
		"set_ftrace_notrace",
		"set_graph_function",
		"set_graph_notrace",
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		AUTO_FREE char *list = NULL;

		tdat_error_free(instance_read(instance, files[i], &list));
		/* An empty list shows a comment. */
		if (list && *list && *list != '#')
			cli_warning("%s is not empty, and limits which functions are traced",
				    instance_path(instance, files[i]).text);
	}
}

struct tdat_error *apply_plan(const struct instance *instance)
{
	const char *tracer = instance->plan->tracer;
	struct tdat_error *err;

	if ((err = events_enable(instance)) || !tracer)
		return err;
	if (!strncmp(tracer, "function", strlen("function")))
		warn_of_function_filters(instance);
	return instance_write(instance, "current_tracer", tracer);
}

struct tdat_error *apply_tracing_on(const struct instance *instance, bool on)
{
	struct tdat_error *err;

	/* A latency tracer may have measured our own setting up, without a trace to show for it. */
	if (on && plan_measures_latency(instance->plan) &&
	    (err = instance_write(instance, "tracing_max_latency", "0")))
		return err;
	return instance_write(instance, "tracing_on", on ? "1" : "0");
}
