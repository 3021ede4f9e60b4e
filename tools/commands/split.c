// SPDX-License-Identifier: MIT
/* tdat split: divide a trace into smaller ones. */
#include "commands/split/split.h"

#include <fnmatch.h>
#include <limits.h>

#include "base/map.h"
#include "cli/progress.h"
#include "cli/traces/conversion.h"

#define NS_PER_US 1000LL
#define NS_PER_MS (1000 * NS_PER_US)
#define NS_PER_SECOND (1000 * NS_PER_MS)

struct split_args {
	struct input input;
	const char *base;
	struct split_rule rule;
	struct selection selection;
	struct string_list named; /* by -B */
	const char *last_named;	  /* NULL after --top */
	bool keeps_top;
	const char *promoted, *top_name;
	struct tdat_output_opts opts;
	TDAT_MAP(bool) warnings; /* those shown so far, by their text */
};

static struct tdat_error *set_limit(struct split_args *args, const char *value,
				    enum split_measure measure, long long scale)
{
	long long count = 0;
	struct tdat_error *err;

	if (args->rule.measure)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "give only one of -s, -m, -u, -e and -p");
	if ((err = parse_number(value, 1, LLONG_MAX / scale, &count)))
		return err;
	args->rule.measure = measure;
	args->rule.limit = (uint64_t)(count * scale);
	args->rule.per_cpu |= measure == SPLIT_PAGES;
	return NULL;
}

static struct tdat_error *set_seconds(void *args, const char *value)
{
	return set_limit(args, value, SPLIT_NANOSECONDS, NS_PER_SECOND);
}

static struct tdat_error *set_milliseconds(void *args, const char *value)
{
	return set_limit(args, value, SPLIT_NANOSECONDS, NS_PER_MS);
}

static struct tdat_error *set_microseconds(void *args, const char *value)
{
	return set_limit(args, value, SPLIT_NANOSECONDS, NS_PER_US);
}

static struct tdat_error *set_events(void *args, const char *value)
{
	return set_limit(args, value, SPLIT_EVENTS, 1);
}

static struct tdat_error *set_pages(void *args, const char *value)
{
	return set_limit(args, value, SPLIT_PAGES, 1);
}

static struct tdat_error *keep_named(void *target, const char *name)
{
	struct split_args *args = target;

	args->last_named = name;
	return string_list_add(&args->named, name)
		       ?: flag_add_instances(&args->selection.instances, name);
}

static struct tdat_error *keep_top(void *target, const char *none)
{
	struct split_args *args = target;

	args->last_named = NULL;
	args->keeps_top = true;
	return flag_add_instances(&args->selection.instances, "");
}

static struct tdat_error *promote(void *target, const char *none)
{
	struct split_args *args = target;

	if (!args->last_named || args->promoted)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "must follow -B, and only one of them");
	args->promoted = args->last_named;
	return NULL;
}

static const struct flag split_flags[] = {
	FLAG_INPUT(struct split_args, input),
	{ 'o', "output", "BASE", "write BASE.1, or with -r BASE.0001 and on (default: the input)",
	  FLAG_STRING(struct split_args, base) },
	{ 's', NULL, "N", "end a piece after N seconds", FLAG_CALL(set_seconds) },
	{ 'm', NULL, "N", "end a piece after N milliseconds", FLAG_CALL(set_milliseconds) },
	{ 'u', NULL, "N", "end a piece after N microseconds", FLAG_CALL(set_microseconds) },
	{ 'e', NULL, "N", "end a piece after N events", FLAG_CALL(set_events) },
	{ 'p', NULL, "N", "end a piece after N pages of each CPU", FLAG_CALL(set_pages) },
	{ 'r', NULL, NULL, "go on writing pieces until the end",
	  FLAG_BOOL(struct split_args, rule.repeat) },
	{ 'c', NULL, NULL, "apply the limit to each CPU by itself",
	  FLAG_BOOL(struct split_args, rule.per_cpu) },
	{ 'C', NULL, "CPU", "only this CPU, as with --cpu",
	  SELECT_CPUS(struct split_args, selection) },
	{ 'B', NULL, "NAME", "only the instance NAME", FLAG_CALL(keep_named) },
	{ 't', NULL, NULL, "make the instance of the -B before it the top one",
	  FLAG_CALL(promote) },
	{ 0, "top", NULL, "only the top instance, as with --instance top", FLAG_CALL(keep_top) },
	{ 'b', NULL, "NAME", "with --top: turn it into the instance NAME",
	  FLAG_STRING(struct split_args, top_name) },
	FLAGS_SELECTION(struct split_args, selection),
	{ 0, "strip", NULL, "drop the formats, symbols and task names that a piece does not use",
	  FLAG_BOOL(struct split_args, opts.strip) },
	FLAG_FILE_VERSION(struct split_args, opts.container),
	FLAG_COMPRESSION(struct split_args, opts.compression),
	FLAG_LEVEL(struct split_args, opts.level),
	FLAG_THREADS(struct split_args, opts.threads),
	{ 0 },
};

/* Planning and writing meet the same faults, and so may every piece. */
static void warn_once(void *context, const struct tdat_error *warning)
{
	struct split_args *args = context;
	uint64_t key = tdat_key_of_text(text_span(tdat_error_message(warning)));

	if (tdat_map_find(&args->warnings, key))
		return;
	cli_show_warning(NULL, warning);
	tdat_map_get(&args->warnings, key);
}

static enum status take_time(struct time_bound *bound, const char *word, const char *flag)
{
	struct tdat_error *err;

	if (bound->text)
		return cli_usage_error(&split_command, "give either %s or '%s'", flag, word);
	if (!(err = flag_set_time(bound, word)))
		return STATUS_OK;
	tdat_error_free(err);
	return cli_usage_error(&split_command, "'%s' is not a time; name the trace with -i", word);
}

static enum status take_operands(struct selection *selection, char **operands)
{
	struct time_bound *from = &selection->from;
	enum status status;

	if (!operands[0])
		return STATUS_OK;
	if ((status = take_time(from, operands[0], "--from")))
		return status;
	/* 0.0 stands for the start, whatever the clock counts. */
	if (!from->relative && !from->whole && !from->fraction_ns)
		*from = (struct time_bound){ 0 };
	if (!operands[1])
		return STATUS_OK;
	if (operands[2])
		return cli_usage_error(&split_command, "'%s' follows the end time", operands[2]);
	return take_time(&selection->to, operands[1], "--to");
}

static bool may_select_top(const struct selection *selection)
{
	tdat_array_for_each(glob, &selection->instances)
		if (!strcmp(*glob, TOP_INSTANCE) || !fnmatch(*glob, "", 0))
			return true;
	return false;
}

static enum status parse(struct split_args *args, int argc, char **argv)
{
	enum status status;
	char **operands;

	if ((status = flags_parse(&split_command, argc, argv, args, &operands)) ||
	    (status = take_operands(&args->selection, operands)))
		return status;
	if (args->top_name && !args->keeps_top)
		return cli_usage_error(&split_command, "-b needs --top");
	if (args->top_name && strchr(args->top_name, '/'))
		return cli_usage_error(&split_command, "'%s' cannot name an instance",
				       args->top_name);
	if (args->promoted && !args->top_name && may_select_top(&args->selection))
		return cli_usage_error(&split_command,
				       "-t replaces the top instance: keep it with --top -b NAME");
	if (!args->input.path)
		args->input.path = DEFAULT_TRACE;
	if (!args->base)
		args->base = args->input.path;
	if (!*args->base || strcmp(args->base, "-") == 0)
		return cli_usage_error(&split_command, "pieces are files; name them with -o BASE");
	return STATUS_OK;
}

/* A span of time counts from the start as it was given, not as it is widened for rounding. */
static struct tdat_error *settle_rule(struct split_args *args, enum time_unit unit)
{
	struct tdat_selection exact = { 0 };
	struct tdat_error *err;

	if (args->rule.measure != SPLIT_NANOSECONDS)
		return NULL;
	if (unit == TIME_TICKS)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "the clock of %s does not count time; use -e or -p",
				      tdat_reader_info(args->input.reader)->name);
	err = time_bounds_resolve(&args->selection.from, &(struct time_bound){ 0 },
				  TIME_NANOSECONDS, &exact);
	if (!err && exact.from.base == TDAT_TIME_ABSOLUTE)
		args->rule.start = exact.from.time;
	return err;
}

static struct tdat_error *make_plan(struct split_args *args, enum time_unit unit,
				    struct split_plan *plan)
{
	struct tdat_reader *reader = args->input.reader;
	struct progress progress;
	const struct tdat_cursor_opts opts = {
		.size = sizeof(opts),
		.threads = args->opts.threads,
		.on_progress = progress_update,
		.context = &progress,
	};
	struct tdat_cursor *cursor = NULL;
	struct tdat_error *err;

	progress_start(&progress, "reading");
	if (!(err = settle_rule(args, unit)) &&
	    !(err = selection_open_cursor(&args->selection, reader, &opts, unit, &cursor)))
		err = split_plan_make(plan, &args->rule, reader, cursor);
	tdat_cursor_close(cursor);
	return err;
}

/* A slip of the hand must not replace a piece with an empty one. */
static struct tdat_error *check_named(const struct split_args *args)
{
	tdat_array_for_each(name, &args->named) {
		const struct tdat_instance_info *instance;
		unsigned int i = 1;

		while ((instance = tdat_reader_instance(args->input.reader, i)) &&
		       strcmp(instance->name, *name) != 0)
			i++;
		if (!instance)
			return tdat_error_new(TDAT_ERR_ARGUMENT,
					      "%s has no instance '%s'; 'tdat info' names them",
					      tdat_reader_info(args->input.reader)->name, *name);
	}
	return NULL;
}

static struct tdat_error *create_splitter(struct split_args *args, struct split_output *output)
{
	struct tdat_output_opts opts = args->opts;
	struct resolved_selection resolved;
	struct tdat_error *err =
		selection_resolve(&args->selection, 0, args->input.reader, output->unit, &resolved);

	opts.selection = &resolved.wanted;
	opts.on_warning = warn_once;
	opts.context = args;
	if (!err)
		err = tdat_splitter_create(args->input.reader, &opts, &output->splitter);
	resolved_selection_release(&resolved);
	return err;
}

static enum status split(struct split_args *args)
{
	struct split_output output = {
		.input = args->input.path,
		.base = args->base,
		.promoted = args->promoted,
		.top_name = args->top_name,
		.is_series = args->rule.repeat,
		.unit = time_unit_of(args->input.reader, TIME_MICROSECONDS),
	};
	struct split_plan plan = { 0 };
	struct tdat_error *err;

	if (!(err = check_named(args)) && !(err = create_splitter(args, &output)) &&
	    !(err = make_plan(args, output.unit, &plan)) &&
	    !(err = input_require_events(args->input.reader)))
		err = split_write(&plan, &output);
	split_plan_release(&plan);
	tdat_splitter_free(output.splitter);
	return input_finish(&args->input, cli_conclude(&split_command, err));
}

static enum status run_split(int argc, char **argv)
{
	struct split_args args = {
		.input = { .on_warning = warn_once, .context = &args },
		.opts.size = sizeof(args.opts),
	};
	enum status status;

	if (!(status = parse(&args, argc, argv)) && !(status = input_open(&args.input)))
		status = split(&args);
	tdat_map_release(&args.warnings);
	free(args.named.items);
	selection_release(&args.selection);
	return status;
}

const struct command split_command = {
	.name = "split",
	.summary = "divide a trace into smaller ones",
	.synopsis = "[FLAG...] [START [END]]",
	.examples = "tdat split -i trace.dat -r -e 1000\n"
		    "tdat split -i trace.dat -o part -r -m 100 --cpu 0\n"
		    "tdat split -i trace.dat -o bug --strip +20ms +30ms",
	.flags = split_flags,
	.run = run_split,
};
