// SPDX-License-Identifier: MIT
/* The flight recorder: nothing leaves memory until SIGUSR1 comes, or the end, or our death. */
#include <fcntl.h>
#include <stdio.h>

#include "cli/cli.h"
#include "cli/util.h"
#include "record/sinks/keeper.h"
#include "record/sinks/part-file.h"
#include "record/sinks/series.h"
#include "record/sinks/sink.h"

/* Each snapshot that waits can keep a whole history alive, so further requests are put off. */
#define MAX_BACKLOG 2
#define DEFAULT_MEMORY (256 * MIB)
#define NS_PER_SECOND 1e9

struct flight_sink {
	struct sink sink;
	const struct plan *plan;
	struct series *series;
	struct keeper keeper;
	struct tdat_writer *writer;
	unsigned int requests; /* signals that have no snapshot yet */
	uint64_t memory;
	bool ended;
	bool is_unsaved; /* the last save has failed */
};

static struct flight_sink *to_flight(struct sink *sink)
{
	return (struct flight_sink *)sink;
}

static struct tdat_error *flight_begin(struct sink *sink, const struct tdat_machine *machine,
				       struct tdat_writer **writer)
{
	struct flight_sink *flight = to_flight(sink);
	const struct plan *plan = flight->plan;
	const struct tdat_output_opts opts = part_file_writer_opts(plan);
	const struct tdat_flight_opts limits = {
		.size = sizeof(limits),
		.memory = flight->memory,
		.duration_ns = plan->flight.ns,
	};
	struct tdat_error *err = tdat_writer_create_flight_fd(flight->keeper.fd, &limits, machine,
							      &opts, &flight->writer);

	*writer = flight->writer;
	return err;
}

static struct tdat_error *take_snapshot(struct flight_sink *flight, struct part **part)
{
	struct tdat_snapshot *snapshot;
	struct tdat_error *err;
	uint64_t shortened_ns;

	if ((err = tdat_writer_snapshot(flight->writer, &snapshot)))
		return err;
	if ((err = series_add(flight->series, part))) {
		tdat_snapshot_free(snapshot);
		return err;
	}
	(*part)->snapshot = snapshot;
	shortened_ns = tdat_snapshot_shortened_ns(snapshot);
	if (shortened_ns)
		cli_warning("memory held only about %.1f s of the last %g s: raise --flight-memory",
			    (double)shortened_ns / NS_PER_SECOND,
			    (double)flight->plan->flight.ns / NS_PER_SECOND);
	return NULL;
}

/* A file that cannot be saved is no reason to give up the history: the next may fare better. */
static void serve_request(struct flight_sink *flight)
{
	struct part *part;
	struct tdat_error *err = take_snapshot(flight, &part);

	flight->requests--;
	if (err)
		series_fail(flight->series, "a snapshot", err);
	else
		series_finish_later(flight->series, part);
}

static struct tdat_error *flight_checkpoint(struct sink *sink, uint64_t watermark)
{
	struct flight_sink *flight = to_flight(sink);

	(void)watermark;
	while (flight->requests && series_backlog(flight->series) < MAX_BACKLOG)
		serve_request(flight);
	return NULL;
}

static struct tdat_error *flight_trigger(struct sink *sink)
{
	to_flight(sink)->requests++;
	return flight_checkpoint(sink, 0);
}

/* The output could not be written, and memory has the only copy. Try another file system. */
static bool rescue(const struct flight_sink *flight)
{
	const char *directory = secure_getenv("TMPDIR") ?: "/tmp";
	struct tdat_snapshot *snapshot = NULL;
	TDAT_AUTO(tdat_freep) char *path = NULL;
	AUTO_CLOSE int fd = -1;
	struct tdat_error *err;

	if (asprintf(&path, "%s/tdat-XXXXXX" PART_SUFFIX, directory) < 0) {
		path = NULL;
		return false;
	}
	if ((fd = mkostemps(path, (int)strlen(PART_SUFFIX), O_CLOEXEC)) < 0)
		return false;
	if (!(err = tdat_writer_snapshot(flight->writer, &snapshot)))
		err = tdat_snapshot_write_fd(snapshot, fd);
	if (err)
		unlink(path);
	else
		cli_message("the whole history is in %s; save it with tdat recover", path);
	tdat_snapshot_free(snapshot);
	tdat_error_free(err);
	return !err;
}

/* Save the history for the last time: to @path, or if that is NULL to the next numbered file. */
static struct tdat_error *save_last(struct flight_sink *flight, const char *path,
				    struct tdat_writer_totals *totals)
{
	struct part *part;
	struct tdat_error *err = take_snapshot(flight, &part);

	if (!err && !path)
		cli_message("the history goes to %s", part->path);
	err = err ?: series_finish_now(flight->series, part, path, totals);
	flight->is_unsaved = err && !rescue(flight);
	return err;
}

static struct tdat_error *flight_finish(struct sink *sink, struct tdat_writer_totals *totals)
{
	struct flight_sink *flight = to_flight(sink);

	flight->ended = true;
	while (flight->requests) {
		series_wait(flight->series);
		serve_request(flight);
	}
	return save_last(flight, flight->plan->output, totals) ?: series_error(flight->series);
}

static void flight_close(struct sink *sink, bool keep)
{
	struct flight_sink *flight = to_flight(sink);

	/* The recording failed, and memory has the only copy. */
	if (keep && !flight->ended)
		cli_finish(save_last(flight, NULL, &(struct tdat_writer_totals){ 0 }));
	series_close(flight->series);
	keeper_dismiss(&flight->keeper, flight->is_unsaved);
	tdat_writer_close(flight->writer);
	free(flight);
}

struct tdat_error *sink_open_flight(const struct plan *plan, struct sink **sink)
{
	static const struct sink_ops ops = {
		.begin = flight_begin,
		.checkpoint = flight_checkpoint,
		.trigger = flight_trigger,
		.finish = flight_finish,
		.close = flight_close,
	};
	struct flight_sink *flight = malloc(sizeof(*flight));
	struct tdat_error *err;

	if (!flight)
		return tdat_error_nomem();
	*flight = (struct flight_sink){ .sink = { &ops, .forgets_names = true },
					.plan = plan,
					.keeper.fd = -1 };
	flight->memory = keeper_limit_size(plan->flight.ns ? plan->flight_memory ?: DEFAULT_MEMORY
							   : plan->flight.bytes);
	if ((err = series_open(plan, &flight->series)) ||
	    (err = keeper_start(&flight->keeper, plan, flight->memory)))
		flight_close(&flight->sink, false);
	else
		*sink = &flight->sink;
	return err;
}
