// SPDX-License-Identifier: MIT
/* tdat show: print the kernel's trace buffer, or one of its settings. */
#include <stdio.h>

#include "cli/util.h"
#include "tracefs/control.h"
#include "tracefs/setup/events.h"

/* The flag, the file that it prints, and its help. */
#define SETTINGS(X)                                                               \
	X(tracing_on, "tracing_on", "whether tracing is on")                      \
	X(current_tracer, "current_tracer", "the tracer")                         \
	X(buffer_size, "buffer_size_kb", "each CPU's buffer size in KiB")         \
	X(buffer_total_size, "buffer_total_size_kb", "the sum of those sizes")    \
	X(buffer_subbuf_size, "buffer_subbuf_size_kb", "a sub-buffer's size")     \
	X(buffer_percent, "buffer_percent", "how full a buffer wakes its reader") \
	X(max_latency, "tracing_max_latency", "the worst latency so far")         \
	X(ftrace_filter, "set_ftrace_filter", "the functions to trace")           \
	X(ftrace_notrace, "set_ftrace_notrace", "the functions not to trace")     \
	X(ftrace_pid, "set_ftrace_pid", "the tasks whose functions are traced")   \
	X(graph_function, "set_graph_function", "the functions to graph")         \
	X(graph_notrace, "set_graph_notrace", "the functions not to graph")       \
	X(cpumask, "tracing_cpumask", "the mask of traced CPUs")

struct setting {
	const char *file;
	const char *event; /* that has the file; NULL for the instance's own */
};

struct args {
	bool pipe, snapshot, path;
	long long cpu;
	const char *instance;
	TDAT_ARRAY(struct setting) settings;
};

static struct tdat_error *add_setting(struct args *args, const char *file, const char *event)
{
	return array_append(&args->settings, ((struct setting){ file, event }));
}

#define DEFINE_SETTER(name, file, help)                                     \
	static struct tdat_error *add_##name(void *args, const char *event) \
	{                                                                   \
		return add_setting(args, file, event);                      \
	}
SETTINGS(DEFINE_SETTER)
DEFINE_SETTER(hist, "hist", "")
DEFINE_SETTER(trigger, "trigger", "")

#define SETTING_ROW(name, file, help) { 0, #name, NULL, "print " help, FLAG_CALL(add_##name) },

static const struct flag flags[] = {
	{ 'p', NULL, NULL, "consume the events, and wait for more", FLAG_BOOL(struct args, pipe) },
	{ 's', NULL, NULL, "print the snapshot", FLAG_BOOL(struct args, snapshot) },
	{ 'c', NULL, "CPU", "only the events of one CPU",
	  FLAG_MEMBER(flag_set_cpu, long long, struct args, cpu) },
	{ 'B', NULL, "NAME", "read the instance NAME", FLAG_STRING(struct args, instance) },
	{ 'f', NULL, NULL, "print the path of the buffer's file first",
	  FLAG_BOOL(struct args, path) },
	{ 0, "hist", "EVENT", "print the histograms of EVENT", FLAG_CALL(add_hist) },
	{ 0, "trigger", "EVENT", "print its triggers", FLAG_CALL(add_trigger) },
	SETTINGS(SETTING_ROW){ 0 },
};

static struct tdat_error *show_file(const struct args *args, const struct instance *instance,
				    long long cpu, const char *name)
{
	struct file_name file;
	struct tdat_error *err = control_buffer_file(instance, cpu, name, &file);

	if (err)
		return err;
	if (args->path && !args->settings.count)
		printf("%s\n", instance_path(instance, file.text).text);
	return control_print(instance, file.text);
}

/* Neither kind of file names its event, so a heading does if there are several. */
static struct tdat_error *show_event_files(const struct instance *instance,
					   const struct setting *setting)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer all = { 0 };
	TDAT_AUTO(tdat_freep) char *events = NULL;
	struct tdat_error *err = control_events(instance, &events);
	size_t matches = 0;

	for (char *rest = events, *event; !err && (event = next_line(&rest));) {
		TDAT_AUTO(tdat_freep) char *text = NULL;

		if (!event_matches(setting->event, event))
			continue;
		matches++;
		err = control_read(instance, event_file(event, setting->file).text, &text);
		if (!err && *text)
			tdat_buffer_printf(&all, "# %s\n%s\n", event, text);
	}
	if (err || (err = tdat_buffer_error(&all)))
		return err;
	if (!matches)
		return tdat_error_new(TDAT_ERR_NOT_FOUND,
				      "no event matches '%s'; 'tdat list -e' names them",
				      setting->event);
	if (!all.size)
		return tdat_error_new(TDAT_ERR_NOT_FOUND, "'%s' has no %s", setting->event,
				      strcmp(setting->file, "hist") != 0
					      ? "triggers"
					      : "histogram; 'tdat sqlhist -e' makes one");
	fputs(matches > 1 ? buffer_text(&all) : strchr(buffer_text(&all), '\n') + 1, stdout);
	return NULL;
}

static struct tdat_error *show(const struct args *args)
{
	AUTO_CONTROL struct instance instance = { 0 };
	struct tdat_error *err = control_open(&instance, args->instance, R_OK);

	for (size_t i = 0; !err && i < args->settings.count; i++) {
		const struct setting *setting = &args->settings.items[i];

		err = setting->event ? show_event_files(&instance, setting)
				     : show_file(args, &instance, -1, setting->file);
	}
	if (err || args->settings.count)
		return err;
	if (args->pipe)
		return show_file(args, &instance, args->cpu, "trace_pipe");
	return show_file(args, &instance, args->cpu, args->snapshot ? "snapshot" : "trace");
}

static enum status run(int argc, char **argv)
{
	struct args args = { .cpu = -1 };
	enum status status = control_parse(&show_command, argc, argv, &args);

	if (status == STATUS_OK && args.pipe && args.snapshot)
		status = cli_usage_error(&show_command, "give only one of -p and -s");
	if (status == STATUS_OK)
		status = cli_finish(show(&args));
	free(args.settings.items);
	return status;
}

const struct command show_command = {
	.name = "show",
	.summary = "print the kernel's trace buffer, or one of its settings",
	.synopsis = "[-p | -s] [-c CPU] [-B NAME] [-f] [--SETTING]...",
	.examples = "tdat show | less\n"
		    "tdat show -p -c 1\n"
		    "tdat show -B audio --tracing_on",
	.flags = flags,
	.run = run,
};
