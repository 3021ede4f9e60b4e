// SPDX-License-Identifier: MIT
/* tdat extract: save the kernel's buffers to a file. */
#include "cli/util.h"
#include "record/extraction.h"
#include "record/plan-flags.h"

static const struct flag flags[] = {
	{ 'o', "output", "FILE", "the trace to write (default: trace.dat)",
	  FLAG_STRING(struct extraction_plan, plan.output) },
	{ 'B', NULL, "NAME", "save the instance NAME instead of the top one",
	  FLAG_MEMBER(plan_begin_instance, struct plan, struct extraction_plan, plan) },
	{ 'a', NULL, NULL, "save every named instance instead of the top one",
	  FLAG_BOOL(struct extraction_plan, all_named) },
	{ 't', NULL, NULL, "with -B or -a: save the top instance too",
	  FLAG_BOOL(struct extraction_plan, with_top) },
	{ 's', NULL, NULL, "save the snapshot instead of the live buffer",
	  FLAG_BOOL(struct extraction_plan, snapshot) },
	{ 'k', NULL, NULL, "keep the events, the tracer and the instances as they are",
	  FLAG_BOOL(struct extraction_plan, plan.keep) },
	{ 0, "date", NULL, "have times shown as the time of day",
	  FLAG_BOOL(struct extraction_plan, plan.date) },
	FLAG_FILE_VERSION(struct extraction_plan, plan.container),
	FLAG_COMPRESSION(struct extraction_plan, plan.compression),
	{ 'O', NULL, "OPTION", "set one of ftrace's options while a latency's text is read",
	  FLAG_MEMBER(plan_add_option, struct string_list, struct extraction_plan,
		      plan.text_options) },
	{ 0, "ts-offset", "TICKS", "have TICKS added to all times",
	  FLAG_MEMBER(plan_set_offset, int64_t, struct extraction_plan, plan.time_offset) },
	{ 0, "tsc2nsec", NULL, "have the TSC's ticks shown as seconds",
	  FLAG_BOOL(struct extraction_plan, plan.tsc2nsec) },
	{ 0, "quiet", NULL, "print only warnings and errors",
	  FLAG_BOOL(struct extraction_plan, plan.quiet) },
	{ 0, "temp", "DIR", "keep the unfinished file in DIR",
	  FLAG_STRING(struct extraction_plan, plan.temp_directory) },
	FLAG_LOG_LEVEL,
	FLAG_IGNORED('p', NULL, "TRACER"),
	FLAG_IGNORED(0, "stderr", NULL),
	PLAN_NO_PERF_FLAGS,
	{ 0 },
};

static enum status parse(struct extraction_plan *request, int argc, char **argv)
{
	const struct plan *plan = &request->plan;
	char **operands;
	enum status status = flags_parse(&extract_command, argc, argv, request, &operands);

	if (status != STATUS_OK)
		return status;
	if (*operands)
		return cli_usage_error(&extract_command, "unexpected '%s': name the output with -o",
				       *operands);
	if (!*plan->output || !strcmp(plan->output, "-"))
		return cli_usage_error(&extract_command, "the output must be the name of a file");
	if (plan->container == TDAT_CONTAINER_V6 && plan->compression &&
	    plan->compression != TDAT_COMPRESSION_NONE)
		return cli_usage_error(&extract_command, "version 6 has no compression");
	if (!request->all_named && !plan->current.name)
		request->with_top = true;
	return cli_finish(plan_end_instance(&request->plan));
}

static enum status run(int argc, char **argv)
{
	struct extraction_plan request = { 0 };
	enum status status;

	plan_init(&request.plan);
	status = parse(&request, argc, argv);
	if (status == STATUS_OK)
		status = extract(&request);
	plan_release(&request.plan);
	return status;
}

const struct command extract_command = {
	.name = "extract",
	.summary = "save the kernel's buffers to a file",
	.synopsis = "[-B NAME]... [-a] [-t] [-s] [-k] [-o FILE]",
	.examples = "tdat extract -o sched.dat\n"
		    "tdat extract -a -t\n"
		    "tdat extract -s -k -o snapshot.dat",
	.flags = flags,
	.run = run,
};
