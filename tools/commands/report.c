// SPDX-License-Identifier: MIT
/* tdat report: print a trace's events as text. */
#include <sys/stat.h>
#include <unistd.h>

#include "input.h"
#include "output.h"
#include "progress.h"

struct report_args {
	struct input input;
	struct tdat_cursor_opts cursor;
	struct tdat_report_opts text;
};

/* -R wins over -N, in either order. */
static struct tdat_error *use_formats(void *target, const char *value)
{
	enum tdat_text_style *style = target;

	if (*style == TDAT_TEXT_DEFAULT)
		*style = TDAT_TEXT_FORMAT;
	return NULL;
}

static struct tdat_error *use_fields(void *target, const char *value)
{
	*(enum tdat_text_style *)target = TDAT_TEXT_FIELDS;
	return NULL;
}

#define STYLE(function) FLAG_MEMBER(function, enum tdat_text_style, struct report_args, text.style)

static const struct flag report_flags[] = {
	FLAG_INPUT(struct report_args, input),
	{ 'l', NULL, NULL, "show interrupt and preemption flags, and short task names",
	  FLAG_BOOL(struct report_args, text.latency_columns) },
	{ 't', NULL, NULL, "show times to the nanosecond",
	  FLAG_BOOL(struct report_args, text.nanoseconds) },
	{ 'N', NULL, NULL, "print every event by the kernel's own format", STYLE(use_formats) },
	{ 'R', NULL, NULL, "print every event as raw fields", STYLE(use_fields) },
	FLAG_THREADS(struct report_args, cursor.threads),
	{ 0 },
};

/* A progress line would garble text that reaches the terminal, as through a pager. */
static bool output_may_be_on_screen(void)
{
	struct stat file;

	return isatty(STDOUT_FILENO) || fstat(STDOUT_FILENO, &file) || S_ISFIFO(file.st_mode) ||
	       S_ISSOCK(file.st_mode);
}

static struct tdat_error *report(const struct report_args *args)
{
	struct tdat_cursor_opts opts = args->cursor;
	struct tdat_cursor *cursor;
	struct progress progress;
	struct tdat_error *err;

	if (!output_may_be_on_screen()) {
		progress_start(&progress, "reporting");
		opts.on_progress = progress_update;
		opts.context = &progress;
	}
	if ((err = tdat_cursor_open(args->input.reader, &opts, &cursor)))
		return err;
	err = tdat_report(cursor, &args->text, output_write, NULL);
	tdat_cursor_close(cursor);
	return err;
}

static enum status run_report(int argc, char **argv)
{
	struct report_args args = {
		.cursor.size = sizeof(args.cursor),
		.text.size = sizeof(args.text),
	};
	enum status status;
	char **operands;

	if ((status = flags_parse(&report_command, argc, argv, &args, &operands)) ||
	    (status = input_choose(&args.input, &report_command, operands)) ||
	    (status = input_open(&args.input)))
		return status;
	return input_finish(&args.input, report(&args));
}

const struct command report_command = {
	.name = "report",
	.summary = "print a trace's events as text",
	.synopsis = "[FLAG...] [FILE]",
	.examples = "tdat report | less\n"
		    "tdat report -t -i boot.dat > boot.txt",
	.flags = report_flags,
	.run = run_report,
};
