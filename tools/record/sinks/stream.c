// SPDX-License-Identifier: MIT
/* Recording in the stream form to standard output or over TCP. */
#include <sys/stat.h>

#include "cli/cli.h"
#include "cli/util.h"
#include "net/connect.h"
#include "record/plan.h"
#include "record/sinks/sender.h"
#include "record/sinks/sink.h"

struct stream_sink {
	struct sink sink;
	struct sender sender;
	struct tdat_writer *writer;
	enum tdat_compression compression;
};

static struct stream_sink *to_stream(struct sink *sink)
{
	return (struct stream_sink *)sink;
}

static struct tdat_error *stream_begin(struct sink *sink, const struct tdat_machine *machine,
				       struct tdat_writer **writer)
{
	struct stream_sink *stream = to_stream(sink);
	const struct tdat_output_opts opts = {
		.size = sizeof(opts),
		.container = TDAT_CONTAINER_STREAM,
		.compression = stream->compression,
		.plain_when_busy = true,
		.on_warning = cli_show_warning,
	};
	struct tdat_error *err;

	if ((err = sender_start(&stream->sender)) ||
	    (err = tdat_writer_create_fd(stream->sender.input, machine, &opts, &stream->writer)))
		return err;
	*writer = stream->writer;
	/* A server waits only so long for the first frame, and the symbols take a while to read. */
	return tdat_writer_flush(stream->writer, 0);
}

static struct tdat_error *stream_checkpoint(struct sink *sink, uint64_t watermark)
{
	(void)watermark;
	return sender_error(&to_stream(sink)->sender);
}

static struct tdat_error *stream_finish(struct sink *sink, struct tdat_writer_totals *totals)
{
	struct stream_sink *stream = to_stream(sink);
	struct tdat_error *err = tdat_writer_finish(stream->writer);

	if (err)
		return err;
	*totals = *tdat_writer_totals(stream->writer);
	sender_stop(&stream->sender);
	if (!sink->takes_stdout && S_ISSOCK(stream->sender.target_mode))
		sender_confirm(&stream->sender);
	return sender_error(&stream->sender);
}

/* What has been sent is the other end's to keep. */
static void stream_close(struct sink *sink, bool keep)
{
	struct stream_sink *stream = to_stream(sink);

	(void)keep;
	tdat_writer_close(stream->writer);
	sender_stop(&stream->sender);
	if (!sink->takes_stdout)
		close(stream->sender.target);
	free(stream);
}

static bool is_standard_output(const char *output)
{
	return strcmp(output, "-") == 0;
}

bool sink_is_stream(const char *output)
{
	return is_standard_output(output) || names_peer(output);
}

static struct tdat_error *open_target(const struct plan *plan, int *fd)
{
	if (plan->container == TDAT_CONTAINER_V6)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "version 6 needs a file: use tdat convert at the other end");
	if (!is_standard_output(plan->output))
		return connect_to_peer(plan->output, fd);
	if (isatty(STDOUT_FILENO))
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "standard output is a terminal: redirect it, or pipe it to "
				      "tdat report -i -");
	*fd = STDOUT_FILENO;
	return NULL;
}

struct tdat_error *sink_open_stream_fd(const struct plan *plan, int fd, const char *name,
				       struct sink **sink)
{
	static const struct sink_ops ops = {
		.begin = stream_begin,
		.checkpoint = stream_checkpoint,
		.finish = stream_finish,
		.close = stream_close,
	};
	struct stream_sink *stream = calloc(1, sizeof(*stream));

	if (!stream) {
		close(fd);
		return tdat_error_nomem();
	}
	stream->sink.ops = &ops;
	stream->sink.takes_stdout = is_standard_output(plan->output);
	stream->sink.name = stream->sender.name = name;
	stream->sender.target = fd;
	stream->sender.is_patient = plan->ssh.is_far_end || plan->observer;
	stream->compression = plan->compression;
	*sink = &stream->sink;
	return NULL;
}

struct tdat_error *sink_open_stream(const struct plan *plan, struct sink **sink)
{
	const char *name = is_standard_output(plan->output) ? "standard output" : plan->output;
	int fd = -1;

	return open_target(plan, &fd) ?: sink_open_stream_fd(plan, fd, name, sink);
}
