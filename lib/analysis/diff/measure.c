// SPDX-License-Identifier: MIT
/* Sorting a trace's events and intervals into the series of a profile. */
#include <inttypes.h>
#include <stdio.h>
#include <tracedat/symbol.h>

#include "analysis/diff/profile.h"
#include "analysis/latency-watch.h"
#include "analysis/stacks/stacks.h"

#define PERCENTILE_MEMORY (24 * MIB)
/* A name is cut to this. The kernel's have 15 bytes. */
#define COMM_SIZE 64
#define WORKER "kworker"

/* The fields of perf_sample. The function tracer's event has only the first. */
enum {
	IP,
	EVENT,
	PERIOD,
	SPACE,
	KERNEL
};

static const unsigned int interval_kinds[TDAT_DIFF_KINDS] = {
	[TDAT_DIFF_CPU] = TDAT_INTERVAL_SLICE,
	[TDAT_DIFF_WAKEUP] = TDAT_INTERVAL_WAKEUP,
	[TDAT_DIFF_IRQ] = TDAT_INTERVAL_IRQ | TDAT_INTERVAL_VECTOR,
	[TDAT_DIFF_SOFTIRQ] = TDAT_INTERVAL_SOFTIRQ,
	[TDAT_DIFF_SYSCALL] = TDAT_INTERVAL_SYSCALL,
	[TDAT_DIFF_FUNCTION] = TDAT_INTERVAL_CALL,
};

static bool wants(const struct tdat_profile *profile, enum tdat_diff_kind kind)
{
	return profile->kinds >> kind & 1;
}

unsigned int tdat_profile_interval_kinds(const struct tdat_profile *profile)
{
	unsigned int kinds = 0;

	for (enum tdat_diff_kind kind = 0; kind < TDAT_DIFF_KINDS; kind++)
		kinds |= wants(profile, kind) ? interval_kinds[kind] : 0;
	return kinds;
}

static bool wants_cpu(const struct tdat_profile *profile, unsigned int cpu)
{
	bool found = !profile->wanted.cpu_count;

	for (size_t i = 0; !found && i < profile->wanted.cpu_count; i++)
		found = profile->wanted.cpus[i] == cpu;
	return found;
}

/* Without @comm, the task goes by the name that a report gives it. */
static bool wants_task(const struct tdat_profile *profile, int32_t pid, const char *comm)
{
	const char *const *globs = profile->wanted.comms;

	return !globs || !*globs ||
	       tdat_matches_any(globs, comm ?: tdat_task_names_find(profile->names, pid));
}

static const struct tdat_timeline *timeline_of(const struct tdat_profile *profile,
					       unsigned int instance)
{
	return &profile->instances.items[instance].timeline;
}

/* False if the event does not count. */
static bool place_event(const struct tdat_profile *profile, const struct tdat_match *match,
			unsigned int *stretch)
{
	return tdat_timeline_find(timeline_of(profile, match->instance), match->time, stretch) &&
	       wants_cpu(profile, match->cpu) && wants_task(profile, match->pid, NULL);
}

/* Let *@number stand for a subject. */
static struct tdat_error *remember(struct tdat_profile *profile, size_t *number,
				   const struct tdat_subject *subject)
{
	if (!subject)
		return tdat_error_nomem();
	*number = (size_t)(subject - profile->subjects.items) + 1;
	return NULL;
}

static struct tdat_error *get_function(struct tdat_profile *profile, unsigned int instance,
				       uint64_t address, struct tdat_subject **subject)
{
	size_t *number = tdat_map_get(&profile->by_address, address);
	char text[sizeof("0x0123456789abcdef")];
	struct tdat_symbol_info symbol;
	struct tdat_error *err;

	if (!number)
		return tdat_error_nomem();
	if (!*number || profile->subjects.items[*number - 1].instance != instance) {
		if ((err = tdat_reader_find_instance_symbol(profile->reader, instance, address,
							    &symbol)))
			return err;
		if (!symbol.name.size) {
			snprintf(text, sizeof(text), "0x%" PRIx64, address);
			symbol.name = tdat_name_span(text);
		}
		if ((err = remember(
			     profile, number,
			     tdat_profile_get(profile, instance, TDAT_DIFF_FUNCTION, symbol.name))))
			return err;
	}
	*subject = &profile->subjects.items[*number - 1];
	return NULL;
}

/* @subject is NULL for lack of memory. */
static struct tdat_error *add_length(struct tdat_profile *profile, struct tdat_subject *subject,
				     unsigned int stretch, uint64_t length)
{
	struct tdat_distribution_budget *budget = &profile->budget;
	struct tdat_error *err =
		subject ? tdat_series_add_length(&subject->series, stretch, length, budget)
			: tdat_error_nomem();

	while (!err && tdat_distribution_budget_tighten(budget)) {
		tdat_array_for_each(any, &profile->subjects) {
			err = err ?: tdat_distribution_fit(&any->series.all, budget);
			err = err ?: tdat_distribution_fit(&any->series.latest, budget);
		}
	}
	return err;
}

/* False if the interval does not count. */
static bool place_interval(const struct tdat_profile *profile, const struct tdat_interval *interval,
			   unsigned int *stretch)
{
	const struct tdat_timeline *timeline = timeline_of(profile, interval->instance);

	return interval->start >= timeline->window.from &&
	       tdat_timeline_find(timeline, interval->end, stretch);
}

/* A CPU's first slice began before the trace, and its last goes on after it. */
static struct tdat_period period_of_slice(const struct tdat_profile *profile,
					  const struct tdat_interval *slice)
{
	uint64_t first =
		tdat_gaps_of_cpu(&profile->coverage->gaps, slice->instance, slice->cpu).first_time;
	bool is_first = slice->start == first && slice->task.lacks_switch && !slice->status;

	return (struct tdat_period){
		is_first ? 0 : slice->start,
		slice->status == TDAT_INTERVAL_WITHOUT_END ? UINT64_MAX : slice->end,
	};
}

/* Without a @name, the slice is only looked at for the time that it hides. */
static struct tdat_error *add_slice(struct tdat_profile *profile, const struct tdat_interval *slice,
				    const char *name)
{
	struct tdat_profile_instance *instance = &profile->instances.items[slice->instance];
	const struct tdat_timeline *timeline = &instance->timeline;
	struct tdat_period period = period_of_slice(profile, slice);
	double from = tdat_timeline_position(timeline, period.from);
	double to = tdat_timeline_position(timeline, period.to);
	double time = (to - from) / TDAT_STRETCHES * (double)timeline->duration;
	bool is_hidden =
		slice->status == TDAT_INTERVAL_OVER_HIDDEN ||
		tdat_coverage_task_lacks_cpu(profile->coverage, slice->instance, slice->pid);
	struct tdat_subject *subject;

	if (from >= to)
		return NULL;
	if (!name) {
		instance->hidden_time += is_hidden ? time : 0;
		return NULL;
	}
	if (!(subject = tdat_profile_get(profile, slice->instance, TDAT_DIFF_CPU,
					 tdat_name_span(name))))
		return tdat_error_nomem();
	if (is_hidden)
		subject->hidden_time += time;
	else
		tdat_series_add_time(&subject->series, timeline, from, to);
	return NULL;
}

static struct tdat_error *add_wakeup(struct tdat_profile *profile,
				     const struct tdat_interval *wakeup, const char *name)
{
	unsigned int stretch;

	if (wakeup->status || !place_interval(profile, wakeup, &stretch))
		return NULL;
	return add_length(
		profile,
		tdat_profile_get(profile, wakeup->instance, TDAT_DIFF_WAKEUP, tdat_name_span(name)),
		stretch, wakeup->end - wakeup->start);
}

/* It counts for its task's name, and for all tasks. */
static struct tdat_error *
add_to_task(struct tdat_profile *profile, const struct tdat_interval *interval,
	    struct tdat_error *(*add)(struct tdat_profile *, const struct tdat_interval *,
				      const char *))
{
	char comm[COMM_SIZE] = "";
	const char *name = comm;

	if (interval->name.size)
		memcpy(comm, interval->name.data, MIN(interval->name.size, COMM_SIZE - 1));
	else
		name = tdat_task_names_find(profile->names, interval->pid);
	if (!interval->pid || !wants_task(profile, interval->pid, name))
		return NULL;
	/* Which worker takes a piece of work is chance. */
	if (strncmp(name, WORKER "/", strlen(WORKER "/")) == 0)
		name = WORKER;
	return add(profile, interval, name) ?: add(profile, interval, TDAT_DIFF_ALL_TASKS);
}

/* An exit has the call's duration, whatever became of its entry. */
static struct tdat_error *add_call(struct tdat_profile *profile, const struct tdat_interval *call)
{
	struct tdat_subject *subject = NULL;
	unsigned int stretch;

	if (!call->event || !place_interval(profile, call, &stretch))
		return NULL;
	return get_function(profile, call->instance, call->call.function, &subject)
		       ?: add_length(profile, subject, stretch, call->call.ns);
}

struct tdat_error *tdat_profile_add_interval(void *context, const struct tdat_interval *interval)
{
	struct tdat_profile *profile = context;
	enum tdat_diff_kind kind = 0;
	unsigned int stretch;

	if (!timeline_of(profile, interval->instance)->duration ||
	    !wants_cpu(profile, interval->cpu))
		return NULL;
	while (!(interval_kinds[kind] & interval->kind))
		kind++;
	if (kind == TDAT_DIFF_CPU) {
		if (!tdat_coverage_of(profile->coverage, interval->instance)->has_switches)
			return NULL;
		return add_slice(profile, interval, NULL)
			       ?: add_to_task(profile, interval, add_slice);
	}
	if (kind == TDAT_DIFF_WAKEUP)
		return add_to_task(profile, interval, add_wakeup);
	if (!wants_task(profile, interval->pid, NULL))
		return NULL;
	if (kind == TDAT_DIFF_FUNCTION)
		return add_call(profile, interval);
	if (interval->status || !place_interval(profile, interval, &stretch))
		return NULL;
	return add_length(profile,
			  tdat_profile_get(profile, interval->instance, kind, interval->name),
			  stretch, interval->end - interval->start);
}

static struct tdat_error *handle_function(void *context, const struct tdat_match *match)
{
	struct tdat_profile *profile = context;
	struct tdat_subject *subject = NULL;
	struct tdat_error *err;
	unsigned int stretch;

	if (!wants(profile, TDAT_DIFF_FUNCTION) || !place_event(profile, match, &stretch))
		return NULL;
	if (!(err = get_function(profile, match->instance, tdat_match_uint(match, IP), &subject)))
		tdat_series_add(&subject->series, stretch, 1);
	return err;
}

/* Code without a symbol goes by its file, since its address may differ from run to run. */
static struct tdat_error *name_sample(struct tdat_reader *reader, const struct tdat_match *match,
				      struct tdat_span *name)
{
	uint32_t space = (uint32_t)tdat_match_uint(match, SPACE);
	uint64_t ip = tdat_match_uint(match, IP);
	struct tdat_symbol_info symbol = { 0 };
	struct tdat_error *err =
		tdat_field_count(match->fields[KERNEL], match->event)
			? tdat_reader_find_instance_symbol(reader, match->instance, ip, &symbol)
			: tdat_reader_find_user_symbol(reader, space, ip, &symbol);

	*name = symbol.name.size ? symbol.name : symbol.module;
	return err;
}

static struct tdat_error *handle_sample(void *context, const struct tdat_match *match)
{
	struct tdat_profile *profile = context;
	struct tdat_profile_instance *instance = &profile->instances.items[match->instance];
	struct tdat_span event = tdat_match_string(match, EVENT), name;
	struct tdat_subject *subject;
	struct tdat_error *err;
	unsigned int stretch;

	instance->sampled_event = tdat_key_of_text(event) | 1;
	instance->samples_time = tdat_is_clock_event(event);
	/* The idle task has more samples when there is less work. */
	if (!wants(profile, TDAT_DIFF_SAMPLE) || !match->pid ||
	    !place_event(profile, match, &stretch))
		return NULL;
	if ((err = name_sample(profile->reader, match, &name)))
		return err;
	if (!(subject = tdat_profile_get(profile, match->instance, TDAT_DIFF_SAMPLE, name)))
		return tdat_error_nomem();
	tdat_series_add(&subject->series, stretch, (double)tdat_match_uint(match, PERIOD));
	return NULL;
}

static const struct tdat_handler handlers[] = {
	{ "ftrace", "function", { "ip" }, handle_function },
	{ "perf", "perf_sample", { "ip", "event", "period", "space", "kernel" }, handle_sample },
	{ 0 },
};

static struct tdat_error *name_type(struct tdat_profile *profile, const struct tdat_match *match,
				    size_t *number)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer name = { 0 };
	const struct tdat_type *type = NULL;
	struct tdat_error *err = tdat_reader_type(profile->reader, match->event->id, &type);

	if (err && tdat_error_code(err) == TDAT_ERR_NOMEM)
		return err;
	tdat_error_free(err);
	if (type)
		tdat_buffer_printf(&name, "%s:%s", type->system, type->name);
	return tdat_buffer_error(&name)
		       ?: remember(profile, number,
				   tdat_profile_get(profile, match->instance, TDAT_DIFF_EVENT,
						    tdat_buffer_span(&name)));
}

static struct tdat_error *count_event(struct tdat_profile *profile, const struct tdat_match *match)
{
	struct tdat_error *err;
	unsigned int stretch;
	size_t *number;

	if (!wants(profile, TDAT_DIFF_EVENT) || !place_event(profile, match, &stretch))
		return NULL;
	if (!(number = tdat_map_get(&profile->by_id,
				    tdat_key_of_pair(match->instance, match->event->id))))
		return tdat_error_nomem();
	if (!*number && (err = name_type(profile, match, number)))
		return err;
	tdat_series_add(&profile->subjects.items[*number - 1].series, stretch, 1);
	return NULL;
}

static struct tdat_error *take_event(struct tdat_profile *profile, const struct tdat_event *event)
{
	struct tdat_match match = tdat_match_of(event);
	struct tdat_error *err;

	if ((err = tdat_task_names_learn(profile->names, event)) ||
	    (err = count_event(profile, &match)) ||
	    (err = tdat_dispatch(&profile->dispatch, &match)))
		return err;
	return tdat_intervals_add(profile->intervals, event);
}

struct tdat_error *tdat_profile_measure(struct tdat_profile *profile)
{
	const struct tdat_event *event;
	struct tdat_error *err = tdat_task_names_create(profile->reader, &profile->names)
					 ?: tdat_dispatch_add(&profile->dispatch, profile->reader,
							      handlers, profile);

	profile->budget.total = profile->budget.share = PERCENTILE_MEMORY;
	while (!err && !(err = tdat_cursor_next(profile->cursor, &event)) && event)
		err = take_event(profile, event);
	if (err || (err = tdat_intervals_finish(profile->intervals)))
		return err;
	tdat_array_for_each(subject, &profile->subjects)
		tdat_series_finish(&subject->series, &profile->budget);
	return NULL;
}
