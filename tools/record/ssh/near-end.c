// SPDX-License-Identifier: MIT
/* Receiving the far end's trace into FILE.part, and finishing that as for any recording. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>

#include "record/sinks/part-file.h"
#include "record/sinks/sender.h"
#include "record/sinks/sink.h"
#include "record/ssh/client.h"
#include "record/ssh/ssh.h"
#include "system/clock.h"
#include "system/signals.h"

/* How a stream starts. Its first byte is in it only once. */
#define MAGIC "\x17\x08\x44stream"
#define MAGIC_SIZE (sizeof(MAGIC) - 1)

#define SSH_FAILED 255
/* ssh stays for as long as anything that the command has left behind holds its output. */
#define EXIT_PATIENCE_MS 3000
/* timeout(1) sends its signal twice, which is no user's second Ctrl-C. */
#define ECHO_MS 1000
#define NS_PER_MS UINT64_C(1000000)

struct reception {
	const struct plan *plan;
	struct ssh_client ssh;
	int signal_fd;
	struct part_file part; /* without a path if the trace goes to standard output */
	struct sender output;  /* for that case */
	struct tdat_checker *checker;
	const struct tdat_checker_totals *totals;
	size_t magic_seen;
	uint64_t size;	      /* of the stream so far */
	uint64_t interrupted; /* when the first signal came, or 0 */
	bool is_prompted;     /* the user knows what a second signal does */
	bool is_closed;
};

/* Returns what is wrong, or NULL. */
static const char *check(const struct plan *plan)
{
	if (!plan->ssh.host)
		return "--ssh-tdat and --ssh-option need --ssh";
	if (*plan->ssh.host == '-')
		return "--ssh needs a host, as in root@board; --ssh-option gives ssh its options";
	if (plan->flight.bytes || plan->flight.ns || plan->rotate.bytes || plan->rotate.ns ||
	    plan->max_kb_per_cpu)
		return "--ssh saves all events in one file: --flight, --rotate, -m and --stop-on "
		       "must run on the traced machine";
	if (plan->daemonize)
		return "--daemonize cannot go with --ssh";
	if (!sink_is_stream(plan->output))
		return NULL;
	if (strcmp(plan->output, "-") != 0)
		return "with --ssh, -o is a file or -";
	if (plan->container || plan->compression)
		return "--file-version and --compression need a file";
	return isatty(STDOUT_FILENO) ? "standard output is a terminal: redirect it" : NULL;
}

static struct tdat_error *save(struct reception *reception, const char *bytes, size_t size)
{
	const struct part_file *part = &reception->part;
	const int fd = part->path ? part->fd : reception->output.input;
	struct tdat_error *err =
		tdat_checker_feed(reception->checker, (struct tdat_span){ bytes, size });

	/* What follows the end is a logout script's. */
	if (reception->totals->ended) {
		size = (size_t)(reception->totals->sound_size - reception->size);
		tdat_error_free(TDAT_TAKE(err));
	}
	reception->size += size;
	for (ssize_t written; size; bytes += written, size -= (size_t)written)
		if ((written = write(fd, bytes, size)) < 0)
			return tdat_error_first(err,
						tdat_error_system(errno, "cannot write to %s",
								  part->path ?: "standard output"));
	return tdat_error_prefix(err, "the trace from %s", reception->plan->ssh.host)
		       ?: sender_error(&reception->output);
}

/* Show what comes before the trace, as ssh would. Returns how many of the bytes were used. */
static size_t seek_magic(struct reception *reception, const char *bytes, size_t size)
{
	size_t used = 0;

	for (; used < size && reception->magic_seen < MAGIC_SIZE; used++) {
		if (bytes[used] != MAGIC[reception->magic_seen])
			reception->magic_seen = 0;
		if (bytes[used] == MAGIC[reception->magic_seen])
			reception->magic_seen++;
		else
			fputc(bytes[used], stderr);
	}
	return used;
}

static struct tdat_error *take_bytes(struct reception *reception)
{
	char bytes[64 << 10];
	const ssize_t size = read(reception->ssh.output, bytes, sizeof(bytes));
	struct tdat_error *err;
	size_t used;

	if (size < 0)
		return tdat_error_system(errno, "cannot read from ssh");
	reception->is_closed = !size;
	used = seek_magic(reception, bytes, (size_t)size);
	if (reception->magic_seen < MAGIC_SIZE)
		return NULL;
	if (used && (err = save(reception, MAGIC, MAGIC_SIZE)))
		return err;
	return save(reception, bytes + used, (size_t)size - used);
}

static struct tdat_error *take_signal(struct reception *reception)
{
	const uint64_t now = clock_now_ns(CLOCK_MONOTONIC);
	struct signalfd_siginfo info;

	if (!signals_take(reception->signal_fd, &info) || info.ssi_signo == SIGCHLD ||
	    info.ssi_signo == SIGUSR1)
		return NULL;
	if (!reception->size)
		return tdat_error_new(TDAT_ERR_CANCELED, "interrupted before tracing began");
	if (!reception->interrupted)
		reception->interrupted = now;
	if (now - reception->interrupted >= ECHO_MS * NS_PER_MS)
		return tdat_error_new(TDAT_ERR_CANCELED, "gave up waiting for %s",
				      reception->plan->ssh.host);
	close_variable(&reception->ssh.input);
	return NULL;
}

static struct tdat_error *receive(struct reception *reception)
{
	struct pollfd fds[] = {
		{ .fd = reception->ssh.output, .events = POLLIN },
		{ .fd = reception->signal_fd, .events = POLLIN },
	};
	struct tdat_error *err = NULL;

	while (!err && !reception->is_closed && !reception->totals->ended) {
		const bool may_prompt = reception->interrupted && !reception->is_prompted;
		const int ready = (int)TEMP_FAILURE_RETRY(
			poll(fds, ARRAY_SIZE(fds), may_prompt ? 2 * ECHO_MS : -1));

		if (ready < 0)
			return tdat_error_system(errno, "cannot wait for ssh");
		if (!ready) {
			cli_message("waiting for %s to finish; press Ctrl-C again to give up",
				    reception->plan->ssh.host);
			reception->is_prompted = true;
		}
		if (fds[0].revents)
			err = take_bytes(reception);
		if (!err && fds[1].revents && !reception->totals->ended)
			err = take_signal(reception);
	}
	return err;
}

/* ssh, the shell or tdat has said what went wrong. This says where, and what to do. */
static void explain(const struct reception *reception, int ssh_status)
{
	const struct ssh_request *request = &reception->plan->ssh;
	const char *tdat = request->tdat ?: "tdat";

	if (reception->size && ssh_status == STATUS_FAILED)
		cli_message("the recording on %s failed", request->host);
	else if (reception->size)
		cli_message("the connection to %s broke, so the recording is cut short",
			    request->host);
	else if (ssh_status == SSH_FAILED)
		cli_message("ssh could not log in to %s", request->host);
	else if (ssh_status == STATUS_NO_PROGRAM || ssh_status == STATUS_CANNOT_RUN)
		cli_message("%s cannot run '%s': install tdat there, or name it with --ssh-tdat",
			    request->host, tdat);
	else if (ssh_status == STATUS_USAGE)
		cli_message("'%s' on %s refuses these flags: is it older than %s?", tdat,
			    request->host, tdat_version());
	else
		cli_message("'%s' on %s sent no trace%s", tdat, request->host,
			    request->tdat ? "" : "; if it needs root, add --ssh-tdat 'sudo tdat'");
}

/* A recorder that fails before it traces has sent its metadata alone. In doubt, this is false. */
static bool lacks_events(const struct part_file *part)
{
	const struct tdat_open_opts opts = { .size = sizeof(opts), .salvage = true };
	const struct tdat_event *event = NULL;
	struct tdat_reader *reader = NULL;
	struct tdat_cursor *cursor = NULL;
	struct tdat_error *err;
	bool lacks;

	if (!(err = tdat_reader_open(part->path, &opts, &reader)) &&
	    !(err = tdat_cursor_open(reader, NULL, &cursor)))
		err = tdat_cursor_next(cursor, &event);
	lacks = !err && !event;
	tdat_error_free(err);
	tdat_cursor_close(cursor);
	tdat_reader_close(reader);
	return lacks;
}

static struct tdat_error *finish(const struct reception *reception)
{
	const struct plan *plan = reception->plan;
	struct tdat_error *err = part_file_finish(&reception->part, plan->output, plan, false);

	if (!err && !plan->quiet)
		cli_message("saved %s", plan->output);
	return err;
}

static enum status take_course(struct reception *reception)
{
	struct tdat_error *err = ssh_client_start(&reception->ssh, reception->plan);
	const struct part_file *part = &reception->part;
	int ssh_status = SSH_ABANDONED;
	bool is_saved, has_failed_there;

	if (!err) {
		err = receive(reception);
		ssh_status = ssh_client_end(&reception->ssh, err ? 0 : EXIT_PATIENCE_MS);
	}
	sender_stop(&reception->output);
	err = err ?: sender_error(&reception->output);
	has_failed_there = ssh_status == STATUS_FAILED;
	if (!err && !reception->totals->ended)
		explain(reception, ssh_status);
	else if (!err && part->path)
		err = finish(reception);
	is_saved = !cli_finish(err) && reception->totals->ended;
	if (part->path)
		part_file_dispose(part, !is_saved && reception->totals->frames &&
						!(has_failed_there && lacks_events(part)));
	return is_saved && !has_failed_there ? STATUS_OK : STATUS_FAILED;
}

static struct tdat_error *prepare(struct reception *reception)
{
	const struct plan *plan = reception->plan;
	sigset_t awaited, original;
	struct tdat_error *err;

	signals_block(&awaited, &original);
	if ((reception->signal_fd = signalfd(-1, &awaited, SFD_NONBLOCK | SFD_CLOEXEC)) < 0)
		return tdat_error_system(errno, "cannot prepare to wait for ssh");
	if ((err = tdat_checker_create(NULL, &reception->checker)))
		return err;
	reception->totals = tdat_checker_totals(reception->checker);
	return sink_is_stream(plan->output) ? sender_start(&reception->output)
					    : part_file_open(&reception->part, plan);
}

enum status ssh_record(const struct plan *plan)
{
	struct reception reception = {
		.plan = plan,
		.signal_fd = -1,
		.part.fd = -1,
		.output = { .target = STDOUT_FILENO, .name = "standard output" },
	};
	const char *problem;
	enum status status;

	if ((problem = check(plan)))
		return cli_usage_error(&record_command, "%s", problem);
	status = cli_finish(prepare(&reception)) ?: take_course(&reception);
	part_file_close(&reception.part);
	tdat_checker_close(reception.checker);
	close_variable(&reception.signal_fd);
	return status;
}
