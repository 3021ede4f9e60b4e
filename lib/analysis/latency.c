// SPDX-License-Identifier: MIT
/* Sorting the intervals of the engine, and those that tracers report, into views and rows. */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <tracedat/symbol.h>
#include <tracedat/task.h>

#include "analysis/intervals/intervals.h"
#include "analysis/latency-reports.h"
#include "analysis/latency-view.h"
#include "analysis/latency-watch.h"
#include "base/opts.h"
#include "read/cursor/cursor.h"
#include "select/selector.h"

#define KINDS (TDAT_LATENCY_NOISE + 1)
#define DEFAULT_PERCENTILE_MEMORY (48 * MIB)
/* A name is cut to this for the selection. The kernel's have 15 bytes. */
#define COMM_SIZE 64

struct tdat_latency {
	/* By instance and kind. Those with nothing to show are dropped at the end. */
	TDAT_ARRAY(struct tdat_view) views;
};

struct pass {
	struct tdat_cursor *cursor;
	struct tdat_reader *reader;
	struct tdat_latency_opts opts;
	struct tdat_selection wanted;
	const struct tdat_latency_watcher *watcher;
	struct tdat_view_limits limits;
	uint64_t from, to;
	struct pass_instance {
		bool is_wanted, counts_ns;
	} * instances;
	struct tdat_task_names *names; /* if tasks are wanted by name */
	struct tdat_intervals *intervals;
	struct tdat_latency_reports reports;
	struct tdat_latency *latency;
};

static const struct tdat_latency_kind_info kind_infos[KINDS] = {
	[TDAT_LATENCY_WAKEUP] = { "wakeup", "Wake-up latency", "task" },
	[TDAT_LATENCY_IRQ] = { "irq", "Time in IRQ handlers", "IRQ" },
	[TDAT_LATENCY_SOFTIRQ] = { "softirq", "Time in softirq handlers", "softirq" },
	[TDAT_LATENCY_FUNCTION] = { "function", "Duration of kernel functions", "function" },
	[TDAT_LATENCY_TIMERLAT] = { "timerlat", "Timer latency", "context" },
	[TDAT_LATENCY_OSNOISE] = { "osnoise", "Longest noise of each osnoise period", "CPU" },
	[TDAT_LATENCY_NOISE] = { "noise", "Sources of noise", "source" },
};

const struct tdat_latency_kind_info *tdat_latency_kind_info(enum tdat_latency_kind kind)
{
	return (size_t)kind < KINDS ? &kind_infos[kind] : NULL;
}

bool tdat_matches_any(const char *const *globs, const char *name)
{
	while (*globs && fnmatch(*globs, name, 0) != 0)
		globs++;
	return *globs;
}

/* Without @comm, the task goes by the name that a report gives it. */
static bool is_wanted_task(const struct pass *pass, int32_t pid, const struct tdat_span *comm)
{
	char name[COMM_SIZE];

	for (size_t i = 0; i < pass->wanted.pid_count; i++) {
		if (pass->wanted.pids[i] == pid)
			return true;
	}
	if (!pass->names)
		return !pass->wanted.pid_count;
	if (comm)
		snprintf(name, sizeof(name), "%.*s", (int)comm->size, (const char *)comm->data);
	return tdat_matches_any(pass->wanted.comms,
				comm ? name : tdat_task_names_find(pass->names, pid));
}

static bool is_wanted(const struct pass *pass, const struct tdat_latency_case *interval,
		      const struct tdat_span *comm)
{
	bool has_cpu = !pass->wanted.cpu_count;

	for (size_t i = 0; !has_cpu && i < pass->wanted.cpu_count; i++)
		has_cpu = pass->wanted.cpus[i] == interval->cpu;
	return has_cpu && interval->start >= pass->from && interval->end <= pass->to &&
	       is_wanted_task(pass, interval->pid, comm);
}

static struct tdat_view *view_of(const struct pass *pass, unsigned int instance,
				 enum tdat_latency_kind kind)
{
	return &pass->latency->views.items[(size_t)instance * KINDS + kind];
}

static struct tdat_error *add_to_row(struct pass *pass, struct tdat_view *view,
				     struct tdat_row *row, const struct tdat_latency_case *interval)
{
	struct tdat_distribution_budget *budget = &pass->limits.budget;
	struct tdat_error *err = tdat_view_add(view, row, interval, &pass->limits);

	while (!err && tdat_distribution_budget_tighten(budget)) {
		tdat_array_for_each(any, &pass->latency->views) {
			tdat_array_for_each(other, &any->rows)
				err = err ?: tdat_distribution_fit(&other->lengths, budget);
		}
	}
	if (!err && pass->watcher)
		err = pass->watcher->see(pass->watcher->context, &view->shown, interval);
	return err;
}

/* Add to the row "@prefix@number @name". @number may be NULL. */
static struct tdat_error *add_by_name(struct pass *pass, struct tdat_view *view,
				      const struct tdat_latency_case *interval, const char *prefix,
				      const uint32_t *number, struct tdat_span name)
{
	const struct tdat_span start = { prefix, strlen(prefix) };
	uint64_t key = tdat_key_of_text(name) ^ (number ? *number : tdat_key_of_text(start) << 1);
	struct tdat_row *row = tdat_map_get(&view->rows, key);

	if (!row)
		return tdat_error_nomem();
	if (!row->lengths.count) {
		tdat_buffer_printf(&row->name, "%s", prefix);
		if (number)
			tdat_buffer_printf(&row->name, "%" PRIu32, *number);
		if (name.size)
			tdat_buffer_printf(&row->name, " %.*s", (int)name.size,
					   (const char *)name.data);
	}
	return add_to_row(pass, view, row, interval);
}

/* A task's row has its latest name. */
static struct tdat_error *add_by_task(struct pass *pass, struct tdat_view *view,
				      const struct tdat_latency_case *interval,
				      struct tdat_span comm)
{
	struct tdat_row *row = tdat_map_get(&view->rows, (uint32_t)interval->pid);

	if (!row)
		return tdat_error_nomem();
	row->shown.pid = interval->pid;
	row->name.size = 0;
	tdat_buffer_put(&row->name, comm.data, comm.size);
	return add_to_row(pass, view, row, interval);
}

static struct tdat_error *add_by_function(struct pass *pass, struct tdat_view *view,
					  const struct tdat_latency_case *interval,
					  uint64_t address)
{
	struct tdat_row *row = tdat_map_get(&view->rows, address);
	struct tdat_symbol_info symbol;
	struct tdat_error *err;

	if (!row)
		return tdat_error_nomem();
	if (!row->lengths.count) {
		if ((err = tdat_reader_find_instance_symbol(pass->reader, view->shown.instance,
							    address, &symbol)))
			return err;
		if (symbol.name.size)
			tdat_buffer_put(&row->name, symbol.name.data, symbol.name.size);
		else
			tdat_buffer_printf(&row->name, "%#" PRIx64, address);
	}
	return add_to_row(pass, view, row, interval);
}

static enum tdat_latency_kind kind_of(enum tdat_interval_kind kind)
{
	return kind == TDAT_INTERVAL_WAKEUP    ? TDAT_LATENCY_WAKEUP
	       : kind == TDAT_INTERVAL_IRQ     ? TDAT_LATENCY_IRQ
	       : kind == TDAT_INTERVAL_SOFTIRQ ? TDAT_LATENCY_SOFTIRQ
					       : TDAT_LATENCY_FUNCTION;
}

static struct tdat_error *add_paired(void *context, const struct tdat_interval *paired)
{
	struct pass *pass = context;
	enum tdat_latency_kind kind = kind_of(paired->kind);
	struct tdat_view *view = view_of(pass, paired->instance, kind);
	enum tdat_interval_status status = paired->status;
	struct tdat_latency_case interval = { .start = paired->start,
					      .end = paired->end,
					      .length = paired->end - paired->start,
					      .cpu = paired->cpu,
					      .pid = paired->pid };

	/* An exit has the call's duration, whatever became of its entry. */
	if (kind == TDAT_LATENCY_FUNCTION && paired->event) {
		const bool counts_ns = pass->instances[paired->instance].counts_ns;

		if (status)
			interval.start = tdat_excess(interval.end, counts_ns ? paired->call.ns : 0);
		interval.length = paired->call.ns;
		status = TDAT_INTERVAL_KNOWN;
	}
	if (!is_wanted(pass, &interval, kind == TDAT_LATENCY_WAKEUP ? &paired->name : NULL))
		return NULL;
	if (status) {
		view->shown.over_loss += status == TDAT_INTERVAL_OVER_LOSS;
		view->shown.over_hidden += status == TDAT_INTERVAL_OVER_HIDDEN;
		view->shown.without_start += status == TDAT_INTERVAL_WITHOUT_START;
		view->shown.without_end += status == TDAT_INTERVAL_WITHOUT_END;
		return NULL;
	}
	if (kind == TDAT_LATENCY_WAKEUP)
		return add_by_task(pass, view, &interval, paired->name);
	if (kind == TDAT_LATENCY_FUNCTION)
		return add_by_function(pass, view, &interval, paired->call.function);
	/* Devices may share an IRQ's number. */
	return add_by_name(pass, view, &interval, "", &paired->number, paired->name);
}

static struct tdat_error *add_reported(void *context, const struct tdat_reported *reported)
{
	struct pass *pass = context;
	const uint32_t cpu = reported->interval.cpu;

	if (!(pass->opts.kinds >> reported->kind & 1) ||
	    !is_wanted(pass, &reported->interval, NULL))
		return NULL;
	return add_by_name(pass, view_of(pass, reported->instance, reported->kind),
			   &reported->interval, reported->source ?: "CPU ",
			   reported->source ? NULL : &cpu, reported->name);
}

static struct tdat_error *take_event(struct pass *pass, const struct tdat_event *event)
{
	struct tdat_error *err = pass->names ? tdat_task_names_learn(pass->names, event) : NULL;

	if (pass->watcher && pass->watcher->follow)
		pass->watcher->follow(pass->watcher->context);
	/* A live stream may add instances. */
	if (err || event->origin->instance >= pass->latency->views.count / KINDS ||
	    !pass->instances[event->origin->instance].is_wanted)
		return err;
	if (tdat_dispatch_handles(&pass->reports.dispatch, event)) {
		struct tdat_match match = tdat_match_of(event);

		err = tdat_dispatch(&pass->reports.dispatch, &match);
	}
	return err ?: tdat_intervals_add(pass->intervals, event);
}

/* Fill the views anew. */
static struct tdat_error *read_trace(struct pass *pass)
{
	size_t memory = pass->opts.percentile_memory ?: DEFAULT_PERCENTILE_MEMORY;
	const struct tdat_event *event;
	struct tdat_error *err;

	pass->limits = (struct tdat_view_limits){ pass->opts.worst_count,
						  { .total = memory, .share = memory } };
	for (size_t i = 0; i < pass->latency->views.count; i++) {
		struct tdat_view *view = &pass->latency->views.items[i];

		tdat_view_release(view);
		*view = (struct tdat_view){
			.shown.kind = (enum tdat_latency_kind)(i % KINDS),
			.shown.instance = (unsigned int)(i / KINDS),
			.shown.in_nanoseconds = i % KINDS >= TDAT_LATENCY_FUNCTION ||
						pass->instances[i / KINDS].counts_ns,
		};
	}
	if ((err = tdat_cursor_next(pass->cursor, &event)) || !event)
		return err;
	pass->from = tdat_time_of_bound(&pass->wanted.from, event->time, 0);
	pass->to = tdat_time_of_bound(&pass->wanted.to, event->time, UINT64_MAX);
	do
		err = take_event(pass, event) ?: tdat_cursor_next(pass->cursor, &event);
	while (!err && event);
	err = err ?: tdat_latency_reports_finish(&pass->reports);
	return err ?: tdat_intervals_finish(pass->intervals);
}

static bool is_set(const char *const *list)
{
	return list && *list;
}

static struct tdat_error *take_opts(struct pass *pass, const struct tdat_latency_opts *opts)
{
	const struct tdat_selection *wanted = &pass->wanted;
	struct tdat_error *err = tdat_opts_copy(&pass->opts, opts)
					 ?: tdat_opts_copy(&pass->wanted, pass->opts.selection);

	if (err)
		return err;
	if (pass->opts.kinds >> KINDS)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "there is no such kind of latency");
	if (tdat_cursor_selects(pass->cursor) || is_set(wanted->events) ||
	    is_set(wanted->filters) || is_set(wanted->excludes) || wanted->no_hardirq ||
	    wanted->no_softirq)
		return tdat_error_new(
			TDAT_ERR_ARGUMENT,
			"latencies need all events: choose intervals instead, by time, "
			"CPU, instance or task");
	pass->opts.kinds = pass->opts.kinds ?: UINT32_MAX;
	return is_set(wanted->comms) ? tdat_task_names_create(pass->reader, &pass->names) : NULL;
}

static struct tdat_error *pass_init(struct pass *pass)
{
	static const enum tdat_interval_kind paired[] = { TDAT_INTERVAL_WAKEUP, TDAT_INTERVAL_IRQ,
							  TDAT_INTERVAL_SOFTIRQ,
							  TDAT_INTERVAL_CALL };
	unsigned int count = tdat_reader_info(pass->reader)->instance_count, kinds = 0;

	if (!(pass->instances = calloc(count, sizeof(*pass->instances))) ||
	    !(pass->latency = calloc(1, sizeof(*pass->latency))) ||
	    !(pass->latency->views.items = calloc(count, KINDS * sizeof(struct tdat_view))))
		return tdat_error_nomem();
	pass->latency->views.count = (size_t)count * KINDS;
	for (unsigned int i = 0; i < count; i++) {
		pass->instances[i].counts_ns = tdat_cursor_counts_ns(pass->cursor, i);
		pass->instances[i].is_wanted =
			!is_set(pass->wanted.instances) ||
			tdat_matches_any(pass->wanted.instances,
					 tdat_reader_instance(pass->reader, i)->name);
	}
	for (size_t i = 0; i < ARRAY_SIZE(paired); i++)
		kinds |= pass->opts.kinds >> kind_of(paired[i]) & 1 ? paired[i] : 0;
	if (pass->watcher)
		kinds |= TDAT_INTERVAL_COVERAGE;
	pass->reports = (struct tdat_latency_reports){ .cursor = pass->cursor,
						       .consume = add_reported,
						       .context = pass };
	return tdat_latency_reports_bind(&pass->reports)
		       ?: tdat_intervals_new(pass->cursor, kinds, add_paired, pass,
					     &pass->intervals);
}

static void pass_release(struct pass *pass)
{
	tdat_latency_free(pass->latency);
	tdat_intervals_free(pass->intervals);
	tdat_latency_reports_release(&pass->reports);
	tdat_task_names_free(pass->names);
	free(pass->instances);
}

static struct tdat_error *finish_views(struct tdat_latency *latency)
{
	struct tdat_error *err = NULL;
	size_t kept = 0;

	tdat_array_for_each(view, &latency->views) {
		if (view->rows.count || view->shown.over_loss || view->shown.over_hidden ||
		    view->shown.without_start || view->shown.without_end)
			latency->views.items[kept++] = *view;
	}
	latency->views.count = kept;
	tdat_array_for_each(view, &latency->views)
		err = err ?: tdat_view_finish(view);
	return err;
}

static struct tdat_error *read_again(struct pass *pass)
{
	if (pass->watcher)
		pass->watcher->forget(pass->watcher->context);
	return tdat_intervals_rewind(pass->intervals) ?: read_trace(pass);
}

struct tdat_error *tdat_latency_watch(struct tdat_cursor *cursor,
				      const struct tdat_latency_opts *opts,
				      const struct tdat_latency_watcher *watcher,
				      struct tdat_latency **latency)
{
	TDAT_AUTO(pass_release)
	struct pass pass = { .cursor = cursor,
			     .reader = tdat_cursor_reader(cursor, 0),
			     .watcher = watcher };
	struct tdat_error *err;

	if ((err = tdat_cursor_check_for_analysis(cursor)) || (err = take_opts(&pass, opts)) ||
	    (err = pass_init(&pass)) || (err = read_trace(&pass)))
		return err;
	if (tdat_intervals_must_repeat(pass.intervals) && (err = read_again(&pass)))
		return err;
	if ((err = finish_views(pass.latency)))
		return err;
	if (watcher)
		tdat_intervals_take_coverage(pass.intervals, watcher->coverage);
	*latency = TDAT_TAKE(pass.latency);
	return NULL;
}

static struct tdat_error *renew_types(void *context, unsigned int input, bool new_catalog)
{
	struct pass *pass = context;

	if (!new_catalog)
		return NULL;
	return tdat_latency_reports_bind(&pass->reports)
		       ?: tdat_intervals_renew_types(pass->intervals);
}

struct tdat_error *tdat_latency_follow(struct tdat_cursor *cursor,
				       const struct tdat_latency_opts *opts,
				       const struct tdat_latency_watcher *watcher)
{
	TDAT_AUTO(pass_release)
	struct pass pass = { .cursor = cursor,
			     .reader = tdat_cursor_reader(cursor, 0),
			     .watcher = watcher };
	struct tdat_error *err;

	tdat_cursor_on_news(cursor, renew_types, &pass);
	err = take_opts(&pass, opts) ?: pass_init(&pass) ?: read_trace(&pass);
	tdat_cursor_on_news(cursor, NULL, NULL);
	return err;
}

struct tdat_error *tdat_latency_measure(struct tdat_cursor *cursor,
					const struct tdat_latency_opts *opts,
					struct tdat_latency **latency)
{
	return tdat_latency_watch(cursor, opts, NULL, latency);
}

void tdat_latency_free(struct tdat_latency *latency)
{
	if (!latency)
		return;
	tdat_array_for_each(view, &latency->views)
		tdat_view_release(view);
	free(latency->views.items);
	free(latency);
}

const struct tdat_latency_view *tdat_latency_view(const struct tdat_latency *latency, size_t index)
{
	return index < latency->views.count ? &latency->views.items[index].shown : NULL;
}
