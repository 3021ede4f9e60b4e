// SPDX-License-Identifier: MIT
/*
 * The course of a recording:
 *
 *	prepare   all that can fail without a change to tracefs
 *	set_up    apply the plan, write the metadata, start the drains
 *	run       move pages to the writer, with a checkpoint at every tick
 *	wind_up   stop tracing, and take what is left
 *	restore   replay the undo log, whatever has happened; if we are killed, the guard does
 *
 * Only then is the output finished, which may take a while.
 *
 * A plan of samples and counters alone has no sources, no undo log and no guard: it leaves tracefs
 * untouched.
 */
#include "record/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/sysinfo.h>

#include "cli/util.h"
#include "perf/session.h"
#include "record/drain.h"
#include "record/metadata/metadata.h"
#include "record/summary.h"
#include "system/clock.h"
#include "system/daemon.h"
#include "system/files.h"
#include "system/signals.h"
#include "tracefs/guard.h"
#include "tracefs/latency.h"
#include "tracefs/setup/apply.h"

#define CHECKPOINT_MS 500
/* How much may wait for the writer, over all instances. */
#define QUEUE_BYTES ((size_t)32 * 1024 * 1024)

/* An instance, and the way that its data comes out: as pages, or as latency text. */
struct source {
	struct instance instance;
	struct drain *drain;
	uint64_t latency_us;
};

struct recording {
	const struct plan *plan;
	sigset_t original_mask;
	int signal_fd;
	int pages_fd; /* an eventfd: a drain has pages for the writer */
	struct placement placement;
	struct undo_log undo_log;
	struct guard guard;
	struct workload workload;
	struct source *top;	/* the first of an array; it describes the machine */
	struct source *sources; /* those that are recorded, with or without the top */
	struct source *sources_end;
	struct session *perf;
	struct user_stacks *user_stacks;
	struct sink *sink;
	struct watcher *watcher; /* NULL without --stop-on */
	struct metadata metadata;
	struct summary summary;
	struct tdat_error *cut_short; /* why we ended early, though with a whole output */
	uint64_t last_checkpoint;     /* in raw time */
	bool started;		      /* the output may hold something worth keeping */
};

static struct tdat_error *open_sources(struct recording *rec)
{
	const struct plan *plan = rec->plan;
	struct tdat_error *err;

	rec->top = rec->sources = rec->sources_end =
		calloc(plan->ftrace.instances.count, sizeof(*rec->top));
	if (!rec->top)
		return tdat_error_nomem();
	for (size_t i = 0; i < plan->ftrace.instances.count; i++) {
		struct instance *instance = &rec->sources_end++->instance;

		if ((err = instance_open(instance, &plan->ftrace.instances.items[i],
					 &rec->undo_log)))
			return err;
		if (instance->config->idle)
			rec->sources++;
		else if ((err = guard_hold_lock(&rec->guard, instance->lock_fd)) ||
			 (err = apply_check(instance)))
			return err;
	}
	return NULL;
}

static struct tdat_error *prepare_workload(struct recording *rec)
{
	AUTO_CLOSE int output = -1;
	struct tdat_error *err;

	if (!rec->plan->command)
		return NULL;
	if (rec->sink->takes_stdout && ((output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) < 0 ||
					dup2(STDERR_FILENO, STDOUT_FILENO) < 0))
		return tdat_error_system(errno, "cannot redirect the command's output");
	err = workload_prepare(&rec->workload, rec->plan, &rec->original_mask, &rec->placement);
	if (output >= 0)
		dup2(output, STDOUT_FILENO);
	return err;
}

static struct tdat_error *claim_tracefs(struct recording *rec)
{
	struct tdat_error *err;

	if (config_is_empty(&rec->plan->ftrace))
		return NULL;
	if ((err = undo_log_open(&rec->undo_log)) ||
	    (!rec->plan->keep && (err = guard_start(&rec->guard, &rec->undo_log))))
		return err;
	return open_sources(rec);
}

/* --counters-at may name a probe that the plan has yet to define. */
static bool perf_must_wait(const struct plan *plan)
{
	return plan->perf.counters_at.count && !config_is_empty(&plan->ftrace);
}

static struct tdat_error *open_perf(struct recording *rec)
{
	return session_open(&rec->plan->perf, &rec->plan->ftrace, rec->workload.pid, &rec->perf);
}

static struct tdat_error *prepare_to_wait(struct recording *rec)
{
	sigset_t awaited;

	signals_block(&awaited, &rec->original_mask);
	if ((rec->signal_fd = signalfd(-1, &awaited, SFD_NONBLOCK | SFD_CLOEXEC)) < 0 ||
	    (rec->pages_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) < 0)
		return tdat_error_system(errno, "cannot prepare to wait for events");
	return NULL;
}

static struct tdat_error *prepare(struct recording *rec)
{
	struct tdat_error *err;

	if ((err = placement_settle(&rec->placement, &rec->plan->recorder_cpus)) ||
	    (err = prepare_to_wait(rec)) || (err = claim_tracefs(rec)) ||
	    (!rec->sink && (err = sink_open(rec->plan, &rec->sink))) ||
	    (err = prepare_workload(rec)))
		return err;
	rec->summary.output = rec->sink->name ? rec->sink->name : rec->plan->output;
	rec->summary.quiet = rec->plan->quiet;
	raise_file_limit();
	return perf_must_wait(rec->plan) ? NULL : open_perf(rec);
}

static struct tdat_error *open_user_stacks(struct recording *rec)
{
	AUTO_FREE char *format = NULL;

	if (!pids_are_global())
		return tdat_error_new(TDAT_ERR_UNSUPPORTED, "tdat is in a PID namespace");
	return instance_read(&rec->top->instance, "events/ftrace/user_stack/format", &format)
		       ?: user_stacks_open(format, &rec->user_stacks);
}

/* What names the user stacks of @instance, or NULL. They are still worth having without names. */
static struct user_stacks *user_stacks_of(struct recording *rec, const struct instance *instance)
{
	AUTO_FREE char *is_on = file_try_read("%s/options/userstacktrace", instance->directory);
	struct tdat_error *err;

	if (!is_on || *is_on != '1')
		return NULL;
	if (!rec->user_stacks && (err = open_user_stacks(rec))) {
		cli_warning("user stacks will have no names: %s", tdat_error_message(err));
		tdat_error_free(err);
	}
	return rec->user_stacks;
}

static struct tdat_error *start_drain(struct recording *rec, struct source *source)
{
	struct drain_opts opts = {
		.ready_fd = rec->pages_fd,
		.queue_bytes = QUEUE_BYTES / (size_t)(rec->sources_end - rec->sources),
		.priority = rec->plan->reader_priority,
		.pause_us = rec->plan->interval_us,
		.poll = rec->plan->poll,
		.isolated = &rec->placement.isolated,
		.splices = rec->sink->takes_unseen_pages,
		.observer = rec->plan->observer,
	};

	if (config_measures_latency(source->instance.config))
		return NULL;
	opts.user_stacks = user_stacks_of(rec, &source->instance);
	return drain_start(&source->instance, &opts, &source->drain);
}

static struct tdat_error *set_up_tracefs(struct recording *rec)
{
	struct tdat_error *err;

	for (struct source *source = rec->sources; source != rec->sources_end; source++) {
		if ((err = apply_clean_slate(&source->instance)) ||
		    (err = apply_early_wakeups(&source->instance)) ||
		    (!rec->plan->trace_self &&
		     (err = apply_hide_self(&source->instance, rec->sink->prints))))
			return err;
	}
	/* The symbols take a while to read, and longer once a tracer slows the kernel down. */
	if ((err = metadata_begin(&rec->metadata, &rec->top->instance, rec->sink)))
		return err;
	for (struct source *source = rec->sources; source != rec->sources_end; source++) {
		struct instance *instance = &source->instance;

		if ((err = metadata_add_instance(&rec->metadata, instance)) ||
		    (rec->plan->date && (err = metadata_add_date(&rec->metadata, instance))) ||
		    (err = apply_config(instance, rec->workload.pid)) ||
		    (err = metadata_add_formats(&rec->metadata, instance)) ||
		    (err = start_drain(rec, source)))
			return err;
	}
	thread_groups_watch(&rec->metadata.threads);
	return metadata_add_names(&rec->metadata);
}

static struct tdat_error *declare_perf(struct recording *rec)
{
	const struct perf_output output = {
		.writer = rec->metadata.writer,
		.forgets_names = rec->sink->forgets_names,
		.page_size = rec->metadata.page_size,
		.has_kernel_symbols = rec->top != NULL,
	};

	return session_declare(rec->perf, &output);
}

static struct tdat_error *set_up(struct recording *rec)
{
	struct tdat_error *err =
		rec->top ? set_up_tracefs(rec)
			 : metadata_begin_bare(&rec->metadata, rec->plan, rec->sink);

	if (err || (perf_must_wait(rec->plan) && (err = open_perf(rec))) ||
	    (err = metadata_watch_processes(&rec->metadata, rec->workload.pid)) ||
	    (err = declare_perf(rec)) || (err = watcher_start(rec->watcher, rec->metadata.writer)))
		return err;
	err = tdat_writer_flush(rec->metadata.writer, 0);
	/* The symbols and types took megabytes, which the heap would keep for the whole recording.
	 */
	malloc_trim(0);
	return err;
}

static struct tdat_error *switch_tracing(struct recording *rec, bool on)
{
	struct tdat_error *err = NULL;

	for (struct source *source = rec->sources; source != rec->sources_end; source++)
		err = tdat_error_first(err, apply_tracing_on(&source->instance, on));
	return err;
}

static struct tdat_error *collect(struct recording *rec)
{
	struct tdat_error *err;
	eventfd_t count;

	eventfd_read(rec->pages_fd, &count);
	for (struct source *source = rec->sources; source != rec->sources_end; source++) {
		if (source->drain && (err = drain_collect(source->drain, rec->metadata.writer)))
			return err;
	}
	return NULL;
}

/* Give the writer all that the source holds up to *@now, on its own clock. */
static struct tdat_error *flush_source(struct recording *rec, struct source *source, bool final,
				       uint64_t *now)
{
	struct tdat_writer *writer = rec->metadata.writer;
	struct tdat_error *err;

	if ((err = instance_now(&source->instance, now)) ||
	    (err = metadata_add_formats(&rec->metadata, &source->instance)))
		return err;
	if (!source->drain)
		return latency_save(&source->instance, writer, final, &source->latency_us);
	return drain_flush(source->drain, final ? UINT64_MAX : *now, writer);
}

/* Bring the output up to date, so that it can be read up to here if we are killed. */
static struct tdat_error *checkpoint(struct recording *rec, bool final)
{
	struct tdat_writer *writer = rec->metadata.writer;
	const uint64_t begun_ns = clock_now_ns(CLOCK_MONOTONIC);
	uint64_t now = rec->perf ? clock_now_ns(rec->plan->perf.clock) : UINT64_MAX, watermark;
	struct tdat_error *err;

	for (struct source *source = rec->sources; source != rec->sources_end; source++) {
		uint64_t source_now;

		if ((err = flush_source(rec, source, final, &source_now)))
			return err;
		if (source_now < now)
			now = source_now;
	}
	if ((err = metadata_add_names(&rec->metadata)) ||
	    (err = user_stacks_name(rec->user_stacks, begun_ns, final, writer)))
		return err;
	/*
	 * An event gets its time before it can be read, and the clocks of CPUs may differ a little.
	 * Staying one checkpoint behind leaves a margin for both, whatever the clock's unit is.
	 */
	watermark = final ? now : rec->last_checkpoint;
	rec->last_checkpoint = now;
	if ((err = session_checkpoint(rec->perf, watermark)) ||
	    (err = watcher_checkpoint(rec->watcher, writer)) ||
	    (err = tdat_writer_flush(writer, watermark)) || final || !rec->sink->ops->checkpoint)
		return err;
	return rec->sink->ops->checkpoint(rec->sink, watermark);
}

static struct tdat_error *trigger(struct recording *rec)
{
	struct tdat_error *err = checkpoint(rec, false);

	if (err || !rec->sink->ops->trigger)
		return err;
	/* It takes a second checkpoint for the watermark to pass the signal. */
	err = checkpoint(rec, false);
	return err ? err : rec->sink->ops->trigger(rec->sink);
}

static bool ends_recording(struct recording *rec, const struct signalfd_siginfo *info)
{
	if (info->ssi_signo == SIGCHLD)
		return workload_reap(&rec->workload);
	if (info->ssi_signo == SIGUSR1)
		return false;
	/* The terminal sends Ctrl-C to the command by itself. */
	if (info->ssi_signo != SIGINT || info->ssi_code != SI_KERNEL)
		workload_signal(&rec->workload, (int)info->ssi_signo);
	return true;
}

static bool reading_has_failed(struct recording *rec)
{
	for (struct source *source = rec->sources; source != rec->sources_end; source++)
		if (source->drain)
			rec->cut_short =
				tdat_error_first(rec->cut_short, drain_take_failure(source->drain));
	return rec->cut_short != NULL;
}

static struct tdat_error *event_loop(struct recording *rec, int timer_fd)
{
	enum {
		SIGNAL,
		PAGES,
		PERF,
		TIMER
	};
	struct pollfd fds[] = {
		[SIGNAL] = { .fd = rec->signal_fd, .events = POLLIN },
		[PAGES] = { .fd = rec->pages_fd, .events = POLLIN },
		[PERF] = { .fd = session_fd(rec->perf), .events = POLLIN },
		[TIMER] = { .fd = timer_fd, .events = POLLIN },
	};
	struct tdat_error *err;

	do {
		struct signalfd_siginfo info = { 0 };

		if (TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), -1)) < 0)
			return tdat_error_system(errno, "cannot wait for events");
		if (fds[SIGNAL].revents && signals_take(rec->signal_fd, &info) &&
		    ends_recording(rec, &info))
			return NULL;
		if ((fds[PAGES].revents && (err = collect(rec))) ||
		    (fds[PERF].revents && (err = session_collect(rec->perf))) ||
		    (info.ssi_signo == SIGUSR1 && (err = trigger(rec))) ||
		    (fds[TIMER].revents && timer_has_ticked(timer_fd) &&
		     (err = checkpoint(rec, false))))
			return err;
	} while (!reading_has_failed(rec) && !watcher_has_caught(rec->watcher));
	if (watcher_has_caught(rec->watcher))
		workload_signal(&rec->workload, SIGTERM);
	return NULL;
}

static struct tdat_error *announce(const struct recording *rec, unsigned int name)
{
	struct observer *observer = rec->plan->observer;
	const struct stage stage = {
		.name = name,
		.abandoned = name == STAGE_ENDED && !rec->started,
		.writer = rec->metadata.writer,
		.trace_id = rec->metadata.trace_id,
		.instance = rec->sources != rec->sources_end ? &rec->sources->instance : NULL,
	};

	return observer ? observer->reach(observer, &stage) : NULL;
}

static struct tdat_error *run(struct recording *rec)
{
	AUTO_CLOSE int timer_fd = -1;
	struct tdat_error *err;

	/* Nothing has been traced yet, so there is nothing to replace an earlier file with. */
	if (signals_interrupted())
		return tdat_error_new(TDAT_ERR_CANCELED, "interrupted before tracing began");
	if ((err = announce(rec, STAGE_DECLARED)) ||
	    (err = timer_start(CHECKPOINT_MS, &timer_fd)) || (err = switch_tracing(rec, true)) ||
	    (err = session_start(rec->perf)) || (err = announce(rec, STAGE_STARTED)) ||
	    (err = workload_run(&rec->workload)))
		return err;
	rec->started = true;
	if (rec->plan->daemonize && !rec->plan->quiet)
		cli_message("recording; send SIGINT to process %d to stop", getpid());
	else if (!rec->plan->command && !rec->plan->quiet)
		cli_message("recording; press Ctrl-C to stop");
	daemon_ready();
	return event_loop(rec, timer_fd);
}

static struct tdat_error *sum_up(struct summary *summary, const struct source *source)
{
	if (!source->drain) {
		summary->has_latency = true;
		summary->latency_us = MAX(summary->latency_us, source->latency_us);
		return NULL;
	}
	summary->has_events = true;
	return instance_add_losses(&source->instance, &summary->kernel_lost);
}

static struct tdat_error *wind_up(struct recording *rec)
{
	struct tdat_error *err;

	if ((err = switch_tracing(rec, false)) || (err = session_stop(rec->perf)) ||
	    (err = checkpoint(rec, true)))
		return err;
	session_sum_up(rec->perf);
	rec->summary.has_events = rec->summary.has_perf = rec->perf != NULL;
	for (struct source *source = rec->sources; source != rec->sources_end; source++) {
		if ((err = metadata_add_statistics(&rec->metadata, &source->instance)) ||
		    (err = sum_up(&rec->summary, source)))
			return err;
	}
	return metadata_add_late_symbols(&rec->metadata);
}

static struct tdat_error *restore(struct recording *rec)
{
	struct tdat_error *err = NULL;

	/* A probe cannot be removed while perf holds it. */
	session_close(rec->perf);
	/* The kernel will not change the tracer while a buffer is open for reading. */
	for (struct source *source = rec->sources; source != rec->sources_end; source++)
		drain_stop(source->drain);
	if (rec->plan->keep && rec->started)
		err = switch_tracing(rec, false);
	else if (rec->undo_log.fd >= 0)
		err = undo_log_replay(&rec->undo_log);
	guard_dismiss(&rec->guard);
	return err;
}

static void release(struct recording *rec)
{
	if (rec->sink)
		rec->sink->ops->close(rec->sink, rec->started);
	user_stacks_close(rec->user_stacks);
	metadata_release(&rec->metadata);
	for (struct source *source = rec->top; source != rec->sources_end; source++)
		instance_close(&source->instance);
	free(rec->top);
	undo_log_close(&rec->undo_log);
	workload_release(&rec->workload);
	close_variable(&rec->signal_fd);
	close_variable(&rec->pages_fd);
}

static enum status take_course(const struct plan *plan, struct sink *sink, struct watcher *watcher)
{
	struct recording rec = {
		.plan = plan,
		.sink = sink,
		.watcher = watcher,
		.metadata.plan = plan,
		.undo_log.fd = -1,
		.signal_fd = -1,
		.pages_fd = -1,
	};
	struct tdat_error *err, *unrestored;
	enum status status;

	if (!(err = prepare(&rec)) && !(err = set_up(&rec)) && !(err = run(&rec)))
		err = wind_up(&rec);
	if (reading_has_failed(&rec))
		cli_warning("the recording is cut short, and may lack events");
	rec.cut_short = tdat_error_first(rec.cut_short, announce(&rec, STAGE_ENDED));
	unrestored = restore(&rec);
	rec.cut_short =
		tdat_error_first(rec.cut_short, watcher_finish(watcher, rec.metadata.writer));
	if (!err && !(err = rec.sink->ops->finish(rec.sink, &rec.summary.totals)))
		summary_print(&rec.summary, &rec.workload);
	status = cli_finish(tdat_error_first(err, rec.cut_short));
	if (status != STATUS_OK && rec.started && rec.workload.pid && !workload_reap(&rec.workload))
		cli_message("%s goes on untraced, as process %d", plan->command[0],
			    rec.workload.pid);
	if (unrestored) {
		cli_message("tracefs is not as it was: %s", tdat_error_message(unrestored));
		tdat_error_free(unrestored);
		status = STATUS_FAILED;
	}
	release(&rec);
	return status;
}

enum status record_into(const struct plan *plan, struct sink *sink)
{
	return take_course(plan, sink, NULL);
}

enum status record(const struct plan *plan, struct watcher *watcher)
{
	struct plan settled = *plan;

	/* To keep only the latest so many bytes is what the flight recorder does. */
	if (plan->max_kb_per_cpu)
		settled.flight.bytes =
			(uint64_t)plan->max_kb_per_cpu * 1024 * (uint64_t)get_nprocs();
	return take_course(&settled, NULL, watcher);
}
