// SPDX-License-Identifier: MIT
/* tdat recover: make a normal file of an unfinished or damaged one, and say what it holds. */
#include "commands/recover/recover.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "cli/util.h"

/* What reading has found wrong with the input. */
struct findings {
	bool cut;     /* it ends early */
	bool damaged; /* anything else */
};

static const struct flag recover_flags[] = {
	{ 'i', NULL, "FILE", "the unfinished or damaged trace; - is standard input",
	  FLAG_MEMBER(flag_set_input, struct input, struct conversion, input) },
	{ 'o', "output", "FILE", "the trace to write", FLAG_STRING(struct conversion, output) },
	CONVERSION_FORM_FLAGS,
	{ 0 },
};

static void note_warning(void *context, const struct tdat_error *warning)
{
	struct findings *findings = context;

	if (tdat_error_code(warning) == TDAT_ERR_TRUNCATED && !findings->cut)
		findings->cut = true;
	else
		findings->damaged = true;
	cli_show_warning(NULL, warning);
}

/* Users delete the input afterwards, so the output must be a file that we can sync and read. */
static struct tdat_error *check_output(const struct conversion *conversion)
{
	struct stat file;

	if (conversion_overwrites_input(conversion))
		return conversion_refuse_input(conversion);
	if (conversion_writes_descriptor(conversion) ||
	    (!stat(conversion->output, &file) && !S_ISREG(file.st_mode)))
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "%s is not a regular file; tdat convert writes to others",
				      conversion->output);
	return NULL;
}

static void print_tally(const char *path, const struct tdat_tally *tally, enum time_unit unit)
{
	char span[64] = "", lost[64] = "";

	if (tally->events)
		snprintf(span, sizeof(span), " from %s to %s",
			 time_text(tally->first_time, unit).text,
			 time_text(tally->last_time, unit).text);
	if (tally->lost)
		snprintf(lost, sizeof(lost), "; marked as lost: %s%" PRIu64,
			 tally->uncounted ? "more than " : "", tally->lost);
	else if (tally->uncounted)
		snprintf(lost, sizeof(lost), "; marked as lost: some");
	cli_message("%s: saved %" PRIu64 " event%s%s%s%s", path, tally->events,
		    tally->events == 1 ? "" : "s", span,
		    tally->text_size ? " and latency text" : "", lost);
}

/* The count is the output's own: the input's summaries include chunks that proved unreadable. */
static struct tdat_error *describe_output(const struct conversion *conversion, enum time_unit unit)
{
	const struct tdat_open_opts open_opts = { .size = sizeof(open_opts), .salvage = true };
	const struct tdat_stats_opts stats_opts = {
		.size = sizeof(stats_opts),
		.threads = conversion->opts.threads,
	};
	struct tdat_reader *reader;
	struct tdat_stats *stats;
	struct tdat_error *err;

	if ((err = tdat_reader_open(conversion->output, &open_opts, &reader)))
		return err;
	if (!(err = tdat_stats_collect(reader, &stats_opts, &stats))) {
		print_tally(conversion->output, tdat_stats_total(stats), unit);
		tdat_stats_free(stats);
	}
	tdat_reader_close(reader);
	return err;
}

static struct tdat_error *describe_end(struct tdat_reader *reader, enum time_unit unit)
{
	uint64_t watermark;
	struct tdat_error *err = tdat_reader_watermark(reader, &watermark);

	if (err)
		return err;
	if (watermark)
		cli_message("every CPU is complete up to %s", time_text(watermark, unit).text);
	else
		cli_message("the recording ended before any time was known to be complete");
	return NULL;
}

static enum status recover(const struct conversion *conversion, const struct findings *findings)
{
	struct tdat_reader *reader = conversion->input.reader;
	const struct tdat_file_info *info = tdat_reader_info(reader);
	enum time_unit unit = time_unit_of(reader, TIME_NANOSECONDS);
	/* Other containers keep one CPU after another, so that a cut takes more than their end. */
	bool cut_stream = info->container == TDAT_CONTAINER_STREAM && findings->cut;
	enum status status;

	if ((status = cli_finish(conversion_run(conversion, "recovering"))) ||
	    (status = cli_finish(describe_output(conversion, unit))))
		return status;
	if (!tdat_reader_damaged(reader) && !info->unfinished) {
		cli_message("%s was whole: nothing is missing", info->name);
		return STATUS_OK;
	}
	if (!tdat_reader_damaged(reader) || (cut_stream && !findings->damaged))
		return cli_finish(describe_end(reader, unit));
	cli_message("%s is damaged: what the warnings name is missing", info->name);
	return STATUS_PARTIAL;
}

/* What `trace-cmd restore -c` writes lacks its end by design, so its warnings are noise. */
enum status recover_cpu_files(struct conversion *conversion, const struct kernel_copy *copy)
{
	struct input *head = &conversion->input;
	enum time_unit unit = TIME_NANOSECONDS;
	enum status status = STATUS_OK;
	bool damaged = false;

	conversion->opts.sync = true;
	head->refuse_text = head->no_warnings = true;
	if (head->path && !(status = cli_finish(check_output(conversion))))
		status = input_open(head);
	if (head->reader)
		unit = time_unit_of(head->reader, unit);
	if (!status && !(status = cli_finish(join_cpu_files(conversion, copy, &damaged))) &&
	    *conversion->operands)
		status = cli_finish(describe_output(conversion, unit));
	tdat_reader_close(head->reader);
	return status == STATUS_OK && damaged ? STATUS_PARTIAL : status;
}

/*
 * A flight recorder's history becomes a stream in a file without a name, which the reader keeps
 * open. That lies beside the output: a history is also left when /tmp is full.
 */
static struct tdat_error *open_snapshot(struct conversion *conversion,
					struct tdat_snapshot *snapshot)
{
	struct input *input = &conversion->input;
	const struct tdat_open_opts opts = {
		.size = sizeof(opts),
		.name = input->path,
		.on_warning = input->on_warning,
		.context = input->context,
		.salvage = true,
	};
	struct tdat_error *err;
	AUTO_CLOSE int fd = -1;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s.XXXXXX", conversion->output);
	if ((fd = mkostemp(path, O_CLOEXEC)) < 0)
		return tdat_error_system(errno, "cannot create a file beside %s",
					 conversion->output);
	unlink(path);
	if ((err = tdat_snapshot_write_fd(snapshot, fd)))
		return err;
	lseek(fd, 0, SEEK_SET);
	return tdat_reader_open_fd(fd, &opts, &input->reader);
}

static enum status open_history_or_trace(struct conversion *conversion)
{
	struct input *input = &conversion->input;
	struct tdat_snapshot *snapshot = NULL;
	AUTO_CLOSE int fd = -1;
	struct tdat_error *err;
	struct stat file;
	bool is_in_use;

	if (stat(input->path, &file) || !S_ISREG(file.st_mode) ||
	    (fd = open(input->path, O_RDONLY | O_CLOEXEC)) < 0)
		return input_open(input);
	/* A recorder that lives holds this lock, and writes over what it has dropped. */
	is_in_use = flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
	err = tdat_snapshot_open_fd(fd, &snapshot);
	if (err && tdat_error_code(err) == TDAT_ERR_NOT_A_TRACE) {
		tdat_error_free(err);
		return input_open(input);
	}
	if (is_in_use) {
		tdat_error_free(err);
		err = tdat_error_new(TDAT_ERR_ARGUMENT,
				     "%s is still in use: SIGUSR1 has its recorder save it",
				     input->path);
	}
	err = err ?: open_snapshot(conversion, snapshot);
	tdat_snapshot_free(snapshot);
	return cli_finish(err);
}

static bool names_cpu_files(const struct conversion *conversion)
{
	char **operands = conversion->operands;

	return *operands && (conversion->input.path || is_cpu_file(*operands));
}

static enum status run_recover(int argc, char **argv)
{
	struct findings findings = { 0 };
	struct conversion conversion;
	enum status status;

	if ((status = conversion_parse(&conversion, &recover_command, argc, argv)))
		return status;
	if (names_cpu_files(&conversion))
		return recover_cpu_files(&conversion, &(struct kernel_copy){ 0 });
	conversion.opts.sync = true;
	conversion.input.refuse_text = true;
	conversion.input.on_warning = note_warning;
	conversion.input.context = &findings;
	if ((status = input_choose(&conversion.input, &recover_command, conversion.operands)) ||
	    (status = cli_finish(check_output(&conversion))) ||
	    (status = open_history_or_trace(&conversion)))
		return status;
	status = recover(&conversion, &findings);
	tdat_reader_close(conversion.input.reader);
	return status;
}

const struct command recover_command = {
	.name = "recover",
	.summary = "make a normal file of an unfinished or damaged trace",
	.synopsis = "[FLAG...] -i FILE -o OUTPUT [CPU-FILE...]",
	.examples = "tdat recover -i trace.dat.part -o trace.dat\n"
		    "sudo tdat recover -o trace.dat trace.dat.cpu*",
	.flags = recover_flags,
	.run = run_recover,
};
