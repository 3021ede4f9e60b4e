// SPDX-License-Identifier: MIT
/* tdat profile: a recording whose sink is a pipe, with report --profile at its other end. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "cli/output.h"
#include "commands/profile/print.h"
#include "record/plan-flags.h"
#include "record/recording.h"
#include "record/sinks/tapped.h"

struct profiler {
	struct tapped_sink sink;
	const struct plan *plan;
	const char *path;
	int output;	    /* in place of standard output, or -1 */
	bool is_output_new; /* and still empty */
};

static const struct flag flags[] = {
	{ 'o', "output", "FILE", "write the profile to FILE",
	  FLAG_STRING(struct plan, profile.output) },
	{ 0, "stderr", NULL, "write it to standard error",
	  FLAG_BOOL(struct plan, profile.to_stderr) },
	{ 'G', NULL, NULL, "give interrupts to CPUs, and not to tasks",
	  FLAG_BOOL(struct plan, profile.irqs_by_cpu) },
	{ 0, "by-comm", NULL, "sum the tasks of one name",
	  FLAG_BOOL(struct plan, profile.by_comm) },
	PLAN_TRACING_FLAGS,
	PLAN_DRAINING_FLAGS,
	PLAN_NO_PERF_FLAGS,
	{ 0 },
};

/* Only now: the traced command has kept our standard output, and a failure has spared the file. */
static struct tdat_error *redirect_output(struct profiler *profiler)
{
	const char *path = profiler->path;
	struct stat file;

	if (profiler->output < 0)
		return NULL;
	if ((path && !fstat(profiler->output, &file) && S_ISREG(file.st_mode) &&
	     ftruncate(profiler->output, 0)) ||
	    dup2(profiler->output, STDOUT_FILENO) < 0)
		return tdat_error_system(errno, "cannot write to %s", path ?: "standard error");
	profiler->is_output_new = false;
	return output_protect_terminal();
}

static struct tdat_error *print_profile(void *context, struct tdat_cursor *cursor)
{
	struct profiler *profiler = context;
	const struct tdat_profile_opts opts = {
		.size = sizeof(opts),
		.by_comm = profiler->plan->profile.by_comm,
		.irqs_by_cpu = profiler->plan->profile.irqs_by_cpu,
		.hooks = profiler->plan->profile.hooks.items,
	};

	return redirect_output(profiler)
		       ?: profile_print_tasks(cursor, profiler->sink.tap.reader, &opts,
					      &(struct selection){ 0 });
}

static enum status record_and_profile(const struct plan *plan)
{
	const char *named = plan->profile.output,
		   *path = named && strcmp(named, "-") != 0 ? named : NULL;
	struct stat file;
	struct profiler profiler = {
		.sink = { .sink = { .ops = &tapped_sink_ops, .name = "profile" },
			  .tap = { .consume = print_profile, .context = &profiler },
			  .compression = TDAT_COMPRESSION_ZSTD },
		.plan = plan,
		.path = path,
		.output = plan->profile.to_stderr && !named ? STDERR_FILENO : -1,
		.is_output_new = path && lstat(path, &file),
	};
	enum status status;

	if (config_is_empty(&plan->ftrace))
		return cli_usage_error(&profile_command,
				       "nothing to profile: -S needs -e, -p or -H");
	tdat_array_for_each(instance, &plan->ftrace.instances) {
		if (config_measures_latency(instance))
			return cli_usage_error(
				&profile_command,
				"%s keeps only its worst case, which makes no profile: "
				"use tdat record, and then tdat latency",
				instance->tracer);
	}
	if (path && (profiler.output = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE)) < 0)
		return cli_finish(tdat_error_system(errno, "cannot write to %s", path));
	status = record_into(plan, &profiler.sink.sink);
	if (path)
		close(profiler.output);
	if (path && profiler.is_output_new)
		unlink(path);
	return status;
}

static enum status run(int argc, char **argv)
{
	return plan_run(&profile_command, argc, argv, record_and_profile);
}

const struct command profile_command = {
	.name = "profile",
	.summary = "trace the kernel, and show where tasks spent their time",
	.synopsis = "[FLAG...] [COMMAND...]",
	.examples = "tdat profile -F sleep 1\n"
		    "tdat profile -p nop --by-comm -o make.txt make",
	.flags = flags,
	.runs_program = true,
	.run = run,
};
