// SPDX-License-Identifier: MIT
/* tdat convert: rewrite a trace in another file version or compression. */
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input.h"
#include "progress.h"

struct convert_args {
	struct input input;
	const char *output;
	struct tdat_output_opts opts;
};

/* Each codec has its own range, which the library checks. */
static struct tdat_error *set_level(void *target, const char *value)
{
	long long level = 0;
	struct tdat_error *err = parse_number(value, 1, INT_MAX, &level);

	*(int *)target = (int)level;
	return err;
}

static const struct flag convert_flags[] = {
	FLAG_INPUT(struct convert_args, input),
	{ 'o', "output", "FILE", "the trace to write; - is standard output",
	  FLAG_STRING(struct convert_args, output) },
	FLAG_FILE_VERSION(struct convert_args, opts.container),
	FLAG_COMPRESSION(struct convert_args, opts.compression),
	{ 0, "level", "N", "the codec's level; higher is smaller and slower (default: 1)",
	  FLAG_MEMBER(set_level, int, struct convert_args, opts.level) },
	FLAG_THREADS(struct convert_args, opts.threads),
	{ 0 },
};

static bool is_standard_stream(const char *path)
{
	return strcmp(path, "-") == 0;
}

/* Such an output is written in place, not replaced when it is whole. */
static bool names_descriptor(const char *path)
{
	return is_standard_stream(path) ||
	       !fnmatch("/dev/@(fd/*|stdout|stderr)", path, FNM_EXTMATCH) ||
	       !fnmatch("/proc/*/fd/*", path, 0);
}

static int stat_path(const char *path, int standard_fd, struct stat *file)
{
	return is_standard_stream(path) ? fstat(standard_fd, file) : stat(path, file);
}

static bool output_is_input(const struct convert_args *args)
{
	struct stat in, out;

	return !stat_path(args->input.path, STDIN_FILENO, &in) && S_ISREG(in.st_mode) &&
	       !stat_path(args->output, STDOUT_FILENO, &out) && in.st_dev == out.st_dev &&
	       in.st_ino == out.st_ino;
}

static enum status check_args(const struct convert_args *args)
{
	enum tdat_compression compression = args->opts.compression;

	if (!args->output)
		return cli_usage_error(&convert_command, "name the output with -o FILE");
	if (is_standard_stream(args->output) && isatty(STDOUT_FILENO))
		return cli_usage_error(&convert_command, "standard output is a terminal");
	if (args->opts.container == TDAT_CONTAINER_V6 && compression &&
	    compression != TDAT_COMPRESSION_NONE)
		return cli_usage_error(&convert_command, "version 6 has no compression");
	return STATUS_OK;
}

static struct tdat_error *convert(const struct convert_args *args)
{
	struct tdat_output_opts opts = args->opts;
	struct progress progress;

	progress_start(&progress, "converting");
	opts.on_warning = cli_show_warning;
	opts.on_progress = progress_update;
	opts.context = &progress;
	opts.sync = output_is_input(args);
	if (opts.sync && names_descriptor(args->output))
		return tdat_error_new(
			TDAT_ERR_ARGUMENT, "%s: %s is the input itself", args->input.path,
			is_standard_stream(args->output) ? "standard output" : args->output);
	if (!is_standard_stream(args->output))
		return tdat_convert(args->input.reader, args->output, &opts);
	return tdat_convert_fd(args->input.reader, STDOUT_FILENO, &opts);
}

static enum status run_convert(int argc, char **argv)
{
	struct convert_args args = { .opts.size = sizeof(args.opts) };
	enum status status;
	char **operands;

	if ((status = flags_parse(&convert_command, argc, argv, &args, &operands)) ||
	    (status = check_args(&args)) ||
	    (status = input_choose(&args.input, &convert_command, operands)))
		return status;
	/* A salvaged copy must not replace the only file that holds the damaged parts. */
	args.input.refuse_damage = output_is_input(&args);
	if ((status = input_open(&args.input)))
		return status;
	return input_finish(&args.input, convert(&args));
}

const struct command convert_command = {
	.name = "convert",
	.summary = "rewrite a trace in another file version or compression",
	.synopsis = "[FLAG...] -o OUTPUT [FILE]",
	.examples = "tdat convert -i trace.dat -o small.dat --level 9\n"
		    "tdat convert -i trace.dat -o gpuvis.dat --file-version 6",
	.flags = convert_flags,
	.run = run_convert,
};
