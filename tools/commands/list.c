// SPDX-License-Identifier: MIT
/* tdat list: list what the running kernel can trace. */
#include <getopt.h>
#include <stdio.h>

#include "cli/util.h"
#include "commands/options.h"
#include "perf/counters/list.h"
#include "tracefs/available.h"
#include "usdt/usdt.h"

struct args {
	char **argv;
	bool events, systems, tracers, options, functions, instances, clocks, codecs, counters;
	bool plugins, plugin_options;
	bool prototypes;
	const char *usdt_path;
	struct event_query query;
	const regex_t *function_pattern;
	/* What the three patterns point to, once they are given. */
	regex_t system, name, function;
};

static void release(const regex_t **pattern, regex_t *storage)
{
	if (*pattern)
		regfree(storage);
	*pattern = NULL;
}

static struct tdat_error *compile(const char *text, const regex_t **pattern, regex_t *storage)
{
	char reason[128];
	int code;

	release(pattern, storage);
	if (!(code = regcomp(storage, text, REG_ICASE | REG_NOSUB))) {
		*pattern = storage;
		return NULL;
	}
	regerror(code, storage, reason, sizeof(reason));
	return tdat_error_new(TDAT_ERR_ARGUMENT, "'%s' is not a regular expression: %s", text,
			      reason);
}

/* getopt() finds an optional value only in the flag's own word. Take the next one too. */
static const char *optional_value(const struct args *args, const char *value)
{
	if (value || !args->argv[optind] || *args->argv[optind] == '-')
		return value;
	return args->argv[optind++];
}

/* The colon of SYSTEM:EVENT, which those of a class such as [[:digit:]] are not. */
static const char *find_separator(const char *text)
{
	for (const char *colon = text; (colon = strchr(colon, ':')); colon++) {
		if ((colon == text || colon[-1] != '[') && colon[1] != ']')
			return colon;
	}
	return NULL;
}

static struct tdat_error *set_events(void *target, const char *value)
{
	struct args *args = target;
	const char *text = optional_value(args, value);
	const char *colon = text ? find_separator(text) : NULL;
	TDAT_AUTO(tdat_freep) char *system = NULL;
	struct tdat_error *err;

	args->events = true;
	release(&args->query.system, &args->system);
	if (!colon)
		return text ? compile(text, &args->query.name, &args->name) : NULL;
	if (!(system = strndup(text, (size_t)(colon - text))))
		return tdat_error_nomem();
	err = compile(system, &args->query.system, &args->system);
	return err ? err : compile(colon + 1, &args->query.name, &args->name);
}

static struct tdat_error *set_functions(void *target, const char *value)
{
	struct args *args = target;
	const char *text = optional_value(args, value);

	args->functions = true;
	return text ? compile(text, &args->function_pattern, &args->function) : NULL;
}

static const struct flag flags[] = {
	{ 'e', NULL, "[REGEX]", "the events, or those that match", FLAG_CALL(set_events) },
	{ 'F', NULL, NULL, "with -e REGEX: their fields", FLAG_BOOL(struct args, query.fields) },
	{ 0, "full", NULL, "with -F: their print formats too",
	  FLAG_BOOL(struct args, query.print_format) },
	{ 'l', NULL, NULL, "with -e REGEX: their filters", FLAG_BOOL(struct args, query.filter) },
	{ 'R', NULL, NULL, "with -e REGEX: their triggers", FLAG_BOOL(struct args, query.trigger) },
	{ 's', NULL, NULL, "the event systems", FLAG_BOOL(struct args, systems) },
	{ 't', NULL, NULL, "the tracers", FLAG_BOOL(struct args, tracers) },
	{ 'p', NULL, NULL, "the same as -t", FLAG_BOOL(struct args, tracers) },
	{ 'o', NULL, NULL, "ftrace's options", FLAG_BOOL(struct args, options) },
	{ 'f', NULL, "[REGEX]", "the traceable functions, or those that match",
	  FLAG_CALL(set_functions) },
	{ 0, "proto", NULL, "as -f, with their parameters", FLAG_BOOL(struct args, prototypes) },
	{ 'B', NULL, NULL, "the instances", FLAG_BOOL(struct args, instances) },
	{ 'C', NULL, NULL, "the clocks, with the current one in brackets",
	  FLAG_BOOL(struct args, clocks) },
	{ 'c', NULL, NULL, "the compressions that tdat knows", FLAG_BOOL(struct args, codecs) },
	{ 0, "counters", NULL, "the counters, and which of them work here",
	  FLAG_BOOL(struct args, counters) },
	{ 0, "usdt", "PATH", "the user-space tracepoints of a program or library",
	  FLAG_STRING(struct args, usdt_path) },
	{ 'P', NULL, NULL, "the files of libtraceevent's plugins",
	  FLAG_BOOL(struct args, plugins) },
	{ 'O', NULL, NULL, "the options of report -O", FLAG_BOOL(struct args, plugin_options) },
	{ 0 },
};

static struct tdat_error *list_systems(const struct instance *top)
{
	struct tdat_error *err = available_print_directories(top, "events");

	putchar('\n');
	return err;
}

static struct tdat_error *list_overview(const struct instance *top)
{
	struct tdat_error *err;

	puts("event systems:");
	err = list_systems(top);
	puts("events:");
	err = tdat_error_first(err, control_print(top, "available_events"));
	puts("\ntracers:");
	err = tdat_error_first(err, control_print(top, "available_tracers"));
	puts("\noptions:");
	return tdat_error_first(err, control_print_options(top, ""));
}

static struct tdat_error *list_chosen(const struct instance *top, const struct args *args)
{
	struct tdat_error *err = args->events ? available_print_events(top, &args->query) : NULL;

	if (!err && args->tracers)
		err = control_print(top, "available_tracers");
	if (!err && args->options)
		err = control_print_options(top, "");
	if (!err && args->functions)
		err = available_print_functions(top, args->function_pattern, args->prototypes);
	if (!err && args->instances)
		err = available_print_directories(top, "instances");
	if (!err && args->clocks)
		err = control_print(top, "trace_clock");
	if (!err && args->systems)
		err = list_systems(top);
	return err;
}

static struct tdat_error *list(const struct args *args)
{
	bool chosen = args->events || args->systems || args->tracers || args->options ||
		      args->functions || args->instances || args->clocks;
	bool overview = !chosen && !args->codecs && !args->counters && !args->usdt_path &&
			!args->plugins && !args->plugin_options;
	AUTO_CONTROL struct instance top = { 0 };
	struct tdat_error *err;

	if ((chosen || overview) &&
	    ((err = control_open(&top, NULL, R_OK)) ||
	     (err = chosen ? list_chosen(&top, args) : list_overview(&top))))
		return err;
	if (args->codecs || overview)
		printf("Supported compression algorithms:\n\t%s\n\t%s\n\t%s\n",
		       tdat_compression_name(TDAT_COMPRESSION_ZSTD),
		       tdat_compression_name(TDAT_COMPRESSION_ZLIB),
		       tdat_compression_name(TDAT_COMPRESSION_COLUMNS));
	if (args->plugins && (err = print_plugin_files()))
		return err;
	if (args->plugin_options)
		print_plugin_options();
	return args->counters ? counters_list() : NULL;
}

static enum status run(int argc, char **argv)
{
	struct args args = { .argv = argv };
	const struct event_query *query = &args.query;
	enum status status = control_parse(&list_command, argc, argv, &args);

	if (status == STATUS_OK && !query->name &&
	    (query->fields || query->filter || query->trigger))
		status = cli_usage_error(&list_command, "-F, -l and -R need -e REGEX");
	args.functions |= args.prototypes;
	if (status == STATUS_OK)
		status = cli_finish(list(&args));
	if (status == STATUS_OK && args.usdt_path)
		status = usdt_list(args.usdt_path);
	release(&args.query.system, &args.system);
	release(&args.query.name, &args.name);
	release(&args.function_pattern, &args.function);
	return status;
}

const struct command list_command = {
	.name = "list",
	.summary = "list the events, tracers and functions that the kernel can trace",
	.synopsis = "[-e [REGEX] [-F]] [-f [REGEX]] [FLAG...]",
	.examples = "tdat list -e sched_wak\n"
		    "tdat list -e sched:sched_switch -F\n"
		    "tdat list -f '^vfs_'\n"
		    "tdat list --usdt /usr/bin/python3",
	.flags = flags,
	.run = run,
};
