// SPDX-License-Identifier: MIT
/* tdat record -A: guests are traced for as long as the host is, each into a file of its own. */
#include <errno.h>
#include <inttypes.h>

#include "net/guest/machine.h"
#include "record/recording.h"
#include "record/remote/escape.h"
#include "record/remote/guest.h"
#include "record/remote/remote.h"
#include "record/workload.h"
#include "system/daemon.h"
#include "system/files.h"
#include "system/signals.h"

struct guests {
	struct observer observer;
	const struct plan *plan;
	struct guest *items;
	size_t count;
	struct escape escape;
	bool failed; /* a guest has, after the host's recording got under way */
};

static struct tdat_error *describe_to_host(const struct guest *guest, struct tdat_writer *writer)
{
	TDAT_AUTO(additions_release)
	struct additions additions = { .big_endian = TDAT_HOST_BIG_ENDIAN };
	const unsigned int cpu_count = guest->shift.cpu_count;
	TDAT_AUTO(tdat_freep) pid_t *threads = calloc(cpu_count, sizeof(*threads));
	const struct address *place = guest->places.items;

	if (!threads)
		return tdat_error_nomem();
	for (unsigned int cpu = 0; cpu < cpu_count; cpu++)
		threads[cpu] = -1;
	if (place->any.sa_family == AF_VSOCK)
		machine_find_threads(place->vsock.svm_cid, threads, cpu_count);
	return add_guest(&additions, guest->name, guest->trace_id, threads, cpu_count)
		       ?: tdat_writer_add_option(writer, TDAT_ID_GUEST,
						 additions.options.items->payload);
}

static struct tdat_error *start_one(struct guest *guest, const struct stage *stage)
{
	struct tdat_error *err = guest_start(guest, stage);

	if (!err && stage->writer)
		err = describe_to_host(guest, stage->writer);
	return tdat_error_prefix(err, "%s", guest->name);
}

static struct tdat_error *start_all(struct guests *guests, const struct stage *stage)
{
	struct tdat_error *err = NULL;

	raise_file_limit();
	escape_offer(&guests->escape, NULL);
	tdat_array_for_each(guest, guests)
		err = err ?: start_one(guest, stage);
	escape_withdraw(&guests->escape);
	/* There is nothing yet to replace earlier files with. */
	if (signals_interrupted()) {
		tdat_error_free(err);
		return tdat_error_new(TDAT_ERR_CANCELED, "interrupted before tracing began");
	}
	tdat_array_for_each(guest, guests)
		guest->is_expected_to_trace = guest->started = !err;
	return err;
}

/* One guest's failure costs neither the host nor the others their traces. */
static void stop_all(struct guests *guests, bool abandoned)
{
	escape_offer(&guests->escape,
		     guests->plan->quiet ? "" : "waiting for the guests; press Ctrl-C to give up");
	tdat_array_for_each(guest, guests)
		guest_stop(guest);
	tdat_array_for_each(guest, guests) {
		struct tdat_error *err = guest_await_end(guest);

		guest->started &= !abandoned;
		if (err && guest->started) {
			cli_message("%s: %s, so its recording is cut short", guest->name,
				    tdat_error_message(err));
			guests->failed = true;
		}
		tdat_error_free(err);
	}
	escape_withdraw(&guests->escape);
}

static struct tdat_error *reach(struct observer *observer, const struct stage *stage)
{
	struct guests *guests = (struct guests *)observer;

	if (stage->name == STAGE_ENDED)
		stop_all(guests, stage->abandoned);
	return stage->name == STAGE_DECLARED ? start_all(guests, stage) : NULL;
}

static bool is_over(const struct guests *guests, struct workload *workload)
{
	if (guests->plan->command)
		return workload_reap(workload);
	tdat_array_for_each(guest, guests)
		if (!guest->has_ended)
			return false;
	return true;
}

static void await_end(const struct guests *guests, const sigset_t *awaited,
		      struct workload *workload)
{
	siginfo_t info = { 0 };

	do
		TEMP_FAILURE_RETRY(sigwaitinfo(awaited, &info));
	while (info.si_signo == SIGUSR1 ||
	       (info.si_signo == SIGCHLD && !is_over(guests, workload)));
	/* The terminal sends Ctrl-C to the command by itself. */
	if (info.si_code != SI_KERNEL)
		workload_signal(workload, info.si_signo);
	workload_warn_of_failure(workload);
}

static struct tdat_error *record_guests_alone(struct guests *guests)
{
	const struct plan *plan = guests->plan;
	struct workload workload = { 0 };
	struct tdat_error *err = NULL;
	sigset_t awaited, original;

	signals_block(&awaited, &original);
	if (!(plan->command && (err = workload_prepare(&workload, plan, &original, NULL))) &&
	    !(err = start_all(guests, &(struct stage){ 0 })) && !(err = workload_run(&workload))) {
		if (!plan->command && !plan->quiet)
			cli_message("recording; press Ctrl-C to stop");
		daemon_ready();
		await_end(guests, &awaited, &workload);
	}
	stop_all(guests, err != NULL);
	workload_release(&workload);
	return err;
}

static struct tdat_error *link_to_host(const struct guest *guest, const struct tdat_reader *reader,
				       const struct tdat_reader *host, struct additions *additions)
{
	additions->big_endian = tdat_reader_info(reader)->big_endian;
	if (!guest->shift.samples.count)
		return NULL;
	return add_time_shift(additions, guest->host_id, &guest->shift)
		       ?: host ? add_corrections(additions, host, reader)
			       : NULL;
}

static struct tdat_error *print_summary(const struct guest *guest, struct tdat_reader *reader)
{
	struct tdat_stats *stats;
	struct tdat_error *err = tdat_stats_collect(reader, NULL, &stats);
	const struct tdat_tally *total;

	if (err)
		return err;
	total = tdat_stats_total(stats);
	if (!guest->plan->quiet || total->lost || total->uncounted)
		cli_message("%s: %" PRIu64 " event%s, %s%" PRIu64 " lost", guest->path,
			    total->events, total->events == 1 ? "" : "s",
			    total->uncounted ? "more than " : "", total->lost);
	tdat_stats_free(stats);
	return NULL;
}

/* @host is the host's finished trace, or NULL. */
static struct tdat_error *finish_file(struct guest *guest, const struct tdat_reader *host)
{
	const struct tdat_open_opts open_opts = {
		.size = sizeof(open_opts),
		.name = guest->part.path,
		.on_warning = cli_show_warning,
		.salvage = true,
	};
	struct tdat_output_opts opts = {
		.size = sizeof(opts),
		.container = guest->plan->container,
		.compression = guest->plan->compression,
		.sync = true,
		.on_warning = cli_show_warning,
	};
	TDAT_AUTO(additions_release) struct additions additions = { 0 };
	struct tdat_reader *reader;
	struct tdat_error *err;

	if (lseek(guest->part.fd, 0, SEEK_SET) < 0)
		return tdat_error_system(errno, "cannot read %s", guest->part.path);
	if ((err = tdat_reader_open_fd(guest->part.fd, &open_opts, &reader)))
		return err;
	if (!(err = link_to_host(guest, reader, host, &additions))) {
		opts.options = additions.options.items;
		opts.option_count = additions.options.count;
		err = tdat_convert(reader, guest->path, &opts) ?: print_summary(guest, reader);
	}
	tdat_reader_close(reader);
	guest->started = err != NULL;
	return err;
}

static enum status take_course(struct guests *guests)
{
	const struct plan *plan = guests->plan;
	const bool traces_host = !config_is_empty(&plan->ftrace) || perf_is_requested(&plan->perf);
	struct tdat_reader *host = NULL;
	struct plan observed = *plan;
	enum status status;

	observed.observer = &guests->observer;
	status = traces_host ? record(&observed, NULL) : cli_finish(record_guests_alone(guests));
	if (traces_host && !status)
		status = cli_finish(tdat_reader_open(plan->output, NULL, &host));
	tdat_array_for_each(guest, guests)
		if (guest->started && cli_finish(finish_file(guest, host)))
			guests->failed = true;
	tdat_reader_close(host);
	return guests->failed ? STATUS_FAILED : status;
}

static struct tdat_error *open_guest(struct guests *guests, const struct guest_request *request)
{
	struct guest *guest = guests->items + guests->count++;
	struct tdat_error *err = guest_open(guest, guests->plan, request, guests->escape.stop_fd);

	for (const struct guest *other = guests->items; !err && other != guest; other++)
		if (!strcmp(other->name, guest->name))
			err = tdat_error_new(TDAT_ERR_ARGUMENT,
					     "two guests are called %s: give one a --name",
					     guest->name);
	return err ?: guest_create_part(guest);
}

enum status record_with_guests(const struct plan *plan)
{
	TDAT_AUTO(tdat_freep) struct guest *all = calloc(plan->remote.guests.count, sizeof(*all));
	struct guests guests = { .observer.reach = reach, .plan = plan, .items = all };
	struct tdat_error *err;
	enum status status;

	if (!all)
		return cli_finish(tdat_error_nomem());
	err = escape_open(&guests.escape);
	tdat_array_for_each(request, &plan->remote.guests)
		err = err ?: open_guest(&guests, request);
	status = cli_finish(err) ?: take_course(&guests);
	tdat_array_for_each(guest, &guests)
		guest_close(guest);
	escape_close(&guests.escape);
	return status;
}
