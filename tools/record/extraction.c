// SPDX-License-Identifier: MIT
/*
 * The course of an extraction. Reading empties the kernel's buffers, so it comes late:
 *
 *	prepare    open the instances, their buffers and the output
 *	describe   pause tracing, write the metadata, and check for room
 *	save       move the events to FILE.part
 *	finish     turn that into the file
 *	retire     end the tracing, which may discard what the kernel still holds
 *
 * Whatever happens, tracing_on is put back: if we are killed, by the guard.
 */
#include "record/extraction.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/statvfs.h>
#include <tracefs.h>

#include "cli/util.h"
#include "record/metadata/metadata.h"
#include "record/summary.h"
#include "system/files.h"
#include "system/signals.h"
#include "tracefs/cpu-buffers.h"
#include "tracefs/guard.h"
#include "tracefs/latency.h"
#include "tracefs/reset.h"
#include "tracefs/setup/apply.h"
#include "tracefs/setup/usdt-events.h"

struct source {
	struct instance_config config;
	struct instance instance;
	struct cpu_buffers *buffers; /* NULL for a latency tracer, whose text is saved instead */
	bool had_data;
};

struct extraction {
	const struct extraction_plan *request;
	const struct plan *plan;

	struct undo_log undo_log;
	struct guard guard;
	char **existing;	/* the names of all instances */
	struct source *sources; /* the top instance first, if it is saved */
	struct source *sources_end;
	struct instance top; /* has the metadata, whether it is saved or not */
	struct sink *sink;
	struct metadata metadata;
	struct summary summary;
	bool started; /* the output may hold the only copy of some events */
};

#define for_each_source(source, ex) \
	for (struct source * (source) = (ex)->sources; (source) != (ex)->sources_end; (source)++)

static bool is_saved(const struct extraction *ex, const char *name)
{
	if (!name)
		return ex->request->with_top;
	for (size_t i = 1; i < ex->plan->ftrace.instances.count; i++)
		if (!strcmp(ex->plan->ftrace.instances.items[i].name, name))
			return true;
	return ex->request->all_named;
}

static struct tdat_error *open_source(struct extraction *ex, const char *name)
{
	struct source *source = ex->sources_end++;
	struct instance *instance = &source->instance;
	struct tdat_error *err;
	bool latency;

	source->config.name = name;
	if ((err = instance_open(instance, &source->config, &ex->undo_log)) ||
	    (err = guard_hold_lock(&ex->guard, instance->lock_fd)) ||
	    (err = latency_is_measured(instance, &latency)))
		return err;
	if (!latency)
		return cpu_buffers_open(instance, ex->request->snapshot, &source->buffers);
	if (!ex->request->snapshot)
		return NULL;
	return tdat_error_new(TDAT_ERR_ARGUMENT,
			      "%s has a latency tracer and so no snapshot: extract it without -s",
			      instance->directory);
}

static struct tdat_error *open_sources(struct extraction *ex)
{
	struct tdat_error *err = NULL;
	size_t count = 0;

	ex->existing = tracefs_instances(NULL);
	while (ex->existing && ex->existing[count])
		count++;
	for (size_t i = 1; i < ex->plan->ftrace.instances.count; i++) {
		const char *name = ex->plan->ftrace.instances.items[i].name;

		if (!tracefs_instance_exists(name))
			return tdat_error_new(TDAT_ERR_NOT_FOUND, "there is no instance '%s'",
					      name);
	}
	ex->sources_end = ex->sources = calloc(count + 1, sizeof(*ex->sources));
	if (!ex->sources)
		return tdat_error_nomem();
	if (is_saved(ex, NULL))
		err = open_source(ex, NULL);
	for (size_t i = 0; !err && i < count; i++)
		if (is_saved(ex, ex->existing[i]))
			err = open_source(ex, ex->existing[i]);
	if (!err && ex->sources == ex->sources_end)
		return tdat_error_new(TDAT_ERR_NOT_FOUND,
				      "there are no named instances: -t extracts the top one");
	return err;
}

static struct tdat_error *check_container(const struct extraction *ex)
{
	if (ex->plan->container != TDAT_CONTAINER_V6 || !ex->sources_end[-1].config.name)
		return NULL;
	for_each_source(source, ex)
		if (!source->buffers)
			return tdat_error_new(TDAT_ERR_UNSUPPORTED,
					      "file version 6 cannot hold both latency text and "
					      "named instances: use version 7");
	return NULL;
}

static struct tdat_error *prepare(struct extraction *ex)
{
	static const struct instance_config unclaimed_top = { .idle = true };
	sigset_t awaited;
	struct tdat_error *err;

	signals_block(&awaited, NULL);
	raise_file_limit();
	if ((err = placement_settle(&(struct placement){ 0 }, &ex->plan->recorder_cpus)) ||
	    (err = undo_log_open(&ex->undo_log)) ||
	    (err = guard_start(&ex->guard, &ex->undo_log)) ||
	    (err = instance_open(&ex->top, &unclaimed_top, &ex->undo_log)) ||
	    (err = open_sources(ex)) || (err = check_container(ex)))
		return err;
	return sink_open_file(ex->plan, &ex->sink);
}

/* The events mostly shrink, but there is no second try if they do not. */
static struct tdat_error *check_room(const struct extraction *ex)
{
	TDAT_AUTO(tdat_freep) char *path = strdup(ex->plan->output);
	uint64_t needed = 0, room;
	struct statvfs disk;

	if (!path)
		return tdat_error_nomem();
	for_each_source(source, ex) {
		struct tdat_error *err;
		uint64_t bytes = 0;

		if (source->buffers &&
		    (err = cpu_buffers_size(&source->instance, ex->request->snapshot, &bytes)))
			return err;
		needed += bytes;
	}
	/* Some file systems, such as ramfs, have no size to tell. */
	if (statvfs(ex->plan->temp_directory ?: dirname(path), &disk) || !disk.f_blocks)
		return NULL;
	room = (uint64_t)(geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize;
	if (room >= needed)
		return NULL;
	return tdat_error_new(TDAT_ERR_SYSTEM,
			      "no room for %s: the buffers hold %" PRIu64 " KiB and %" PRIu64
			      " KiB are free; nothing was taken from them",
			      ex->plan->output, needed / 1024, room / 1024);
}

static struct tdat_error *describe_source(struct extraction *ex, struct source *source)
{
	struct instance *instance = &source->instance;
	struct tdat_error *err;

	if ((err = apply_options(instance, &ex->plan->text_options)) ||
	    (err = metadata_add_instance(&ex->metadata, instance)) ||
	    (ex->plan->date && (err = metadata_add_date(&ex->metadata, instance))) ||
	    (source->buffers && (err = metadata_add_past(&ex->metadata, instance))))
		return err;
	/* The kernel has no statistics of a snapshot. */
	if (ex->request->snapshot || !source->buffers)
		return NULL;
	instance->is_yet_unread = true;
	return instance_add_losses(instance, &ex->summary.kernel_lost)
		       ?: metadata_add_statistics(&ex->metadata, instance);
}

static struct tdat_error *describe(struct extraction *ex)
{
	struct tdat_error *err;

	/* Or the events that our own work makes would push out those that are wanted. */
	for_each_source(source, ex) {
		if (!ex->plan->keep && (err = instance_set(&source->instance, "tracing_on", "0")))
			return err;
		ex->summary.has_events |= source->buffers != NULL;
	}
	if ((err = metadata_begin(&ex->metadata, &ex->top, ex->sink)) ||
	    (ex->summary.has_events && (err = metadata_add_all_formats(&ex->metadata))) ||
	    (err = metadata_add_names(&ex->metadata)))
		return err;
	for_each_source(source, ex)
		if ((err = describe_source(ex, source)))
			return err;
	if ((err = tdat_writer_flush(ex->metadata.writer, 0)) || (err = check_room(ex)))
		return err;
	if (signals_interrupted())
		return tdat_error_new(TDAT_ERR_CANCELED, "interrupted before anything was taken");
	return NULL;
}

static struct tdat_error *save_latency(struct extraction *ex, struct source *source)
{
	uint64_t latency_us = 0;
	struct tdat_error *err =
		latency_save(&source->instance, ex->metadata.writer, true, &latency_us);

	source->had_data = latency_us != 0;
	ex->summary.has_latency = true;
	ex->summary.latency_us = MAX(ex->summary.latency_us, latency_us);
	return err;
}

static struct tdat_error *save(struct extraction *ex)
{
	struct tdat_error *err;

	ex->started = true;
	for_each_source(source, ex) {
		if (source->buffers)
			err = cpu_buffers_save(source->buffers, ex->metadata.writer,
					       &source->had_data);
		else
			err = save_latency(ex, source);
		if (err)
			return err;
	}
	return metadata_add_names(&ex->metadata);
}

static bool holds_data(const struct instance *instance)
{
	uint64_t amount = 0;
	bool latency;
	struct tdat_error *err = latency_is_measured(instance, &latency);

	if (!err)
		err = latency ? latency_maximum(instance, &amount)
			      : cpu_buffers_size(instance, false, &amount);
	/* It may have been removed meanwhile. */
	tdat_error_free(err);
	return amount != 0;
}

static void warn_if_forgotten(const char *name, struct undo_log *undo_log)
{
	const struct instance_config plan = { .name = name, .idle = true };
	struct instance instance;
	struct tdat_error *err = instance_open(&instance, &plan, undo_log);
	bool forgotten = !err && holds_data(&instance);

	if (forgotten && name)
		cli_warning("saved an empty buffer, but the instance %s holds data: "
			    "extract it with -B %s or -a",
			    name, name);
	else if (forgotten)
		cli_warning("saved an empty buffer, but the top instance holds data: "
			    "extract it with -t");
	tdat_error_free(err);
	instance_close(&instance);
}

/* The likely cause of an empty buffer is a forgotten -B, -a or -t. */
static void warn_of_data_elsewhere(struct extraction *ex)
{
	bool some_empty = false;

	for_each_source(source, ex)
		some_empty |= !source->had_data;
	if (!some_empty)
		return;
	if (!is_saved(ex, NULL))
		warn_if_forgotten(NULL, &ex->undo_log);
	for (char **name = ex->existing; name && *name; name++)
		if (!is_saved(ex, *name))
			warn_if_forgotten(*name, &ex->undo_log);
}

/* A second extraction must not replace the first one's file by an empty one. */
static struct tdat_error *require_data(struct extraction *ex)
{
	for_each_source(source, ex)
		if (source->had_data)
			return NULL;
	ex->started = false;
	warn_of_data_elsewhere(ex);
	return tdat_error_new(TDAT_ERR_NOT_FOUND, "there is nothing to extract; %s was not written",
			      ex->plan->output);
}

/* The kernel neither changes the tracer nor removes an instance while its buffers are open. */
static void close_buffers(struct extraction *ex)
{
	for_each_source(source, ex) {
		cpu_buffers_close(source->buffers);
		source->buffers = NULL;
	}
}

/* Only a reboot could bring back an instance in reserved memory. */
static struct tdat_error *remove_or_clear(const struct instance *instance)
{
	const char *name = instance->config->name;

	if (name && !instance_is_persistent(instance)) {
		if (!rmdir(instance->directory))
			return usdt_events_remove(instance, name);
		cli_warning("cannot remove %s: %s", instance->directory, strerror(errno));
	}
	/* The buffers are empty, but their counts of lost events would stay. */
	return reset_tracer_and_events(instance) ?: usdt_events_remove(instance, name) ?: instance_write(instance, "trace", "");
}

static struct tdat_error *retire(struct extraction *ex)
{
	struct tdat_error *err = NULL;

	close_buffers(ex);
	for_each_source(source, ex) {
		const struct instance *instance = &source->instance;

		/* Beside a snapshot there are events that nobody has saved. */
		if (ex->request->snapshot)
			err = tdat_error_first(err, reset_tracer_and_events(instance));
		else
			err = tdat_error_first(err, remove_or_clear(instance));
	}
	return err;
}

static void release(struct extraction *ex)
{
	if (ex->sink)
		ex->sink->ops->close(ex->sink, ex->started);
	metadata_release(&ex->metadata);
	instance_close(&ex->top);
	close_buffers(ex);
	for_each_source(source, ex)
		instance_close(&source->instance);
	free(ex->sources);
	tracefs_list_free(ex->existing);
	undo_log_close(&ex->undo_log);
}

enum status extract(const struct extraction_plan *request)
{
	struct extraction ex = {
		.request = request,
		.plan = &request->plan,
		.metadata.plan = &request->plan,
		.undo_log.fd = -1,
		.top.lock_fd = -1,
		.summary = { .output = request->plan.output,
			     .extracted = true,
			     .quiet = request->plan.quiet },
	};
	struct tdat_error *err;
	enum status status;

	if (!(err = prepare(&ex)) && !(err = describe(&ex)) && !(err = save(&ex)) &&
	    !(err = require_data(&ex)) &&
	    !(err = ex.sink->ops->finish(ex.sink, &ex.summary.totals))) {
		warn_of_data_elsewhere(&ex);
		summary_print(&ex.summary, &(struct workload){ 0 });
		if (!ex.plan->keep)
			err = retire(&ex);
	}
	if (ex.undo_log.fd >= 0)
		err = tdat_error_first(err, undo_log_replay(&ex.undo_log));
	guard_dismiss(&ex.guard);
	status = cli_finish(err);
	release(&ex);
	return status;
}
