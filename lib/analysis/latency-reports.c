// SPDX-License-Identifier: MIT
#include "analysis/latency-reports.h"

#include <string.h>

#include "analysis/intervals/intervals.h"
#include "read/cursor/cursor.h"

#define NS_PER_US 1000

enum {
	LENGTH,
	DETAIL
};

static struct tdat_span span_of(const char *text)
{
	return (struct tdat_span){ text, strlen(text) };
}

/* The @ns before an event. A clock that counts something else cannot tell when they began. */
static struct tdat_reported ending_at(const struct tdat_latency_reports *reports,
				      const struct tdat_match *match, enum tdat_latency_kind kind,
				      uint64_t ns)
{
	const bool counts_ns = tdat_cursor_counts_ns(reports->cursor, match->instance);

	return (struct tdat_reported){
		.kind = kind,
		.instance = match->instance,
		.interval = { .start = tdat_excess(match->time, counts_ns ? ns : 0),
			      .end = match->time,
			      .length = ns,
			      .cpu = match->cpu,
			      .pid = match->pid },
		.name = span_of(""),
	};
}

static struct tdat_error *pass_on(const struct tdat_latency_reports *reports,
				  const struct tdat_match *match, enum tdat_latency_kind kind,
				  const char *source, struct tdat_span name)
{
	struct tdat_reported reported =
		ending_at(reports, match, kind, tdat_match_uint(match, LENGTH));

	reported.source = source;
	reported.name = name;
	return reports->consume(reports->context, &reported);
}

static struct tdat_error *handle_timer(void *reports, const struct tdat_match *match)
{
	static const char *const contexts[] = { "irq", "thread", "user" };
	uint64_t context = tdat_match_uint(match, DETAIL);

	return pass_on(reports, match, TDAT_LATENCY_TIMERLAT, NULL,
		       span_of(context < ARRAY_SIZE(contexts) ? contexts[context] : "other"));
}

static struct tdat_reported *open_period_of(struct tdat_latency_reports *reports,
					    const struct tdat_match *match)
{
	return tdat_map_get(&reports->open_periods, tdat_key_of_pair(match->instance, match->cpu));
}

/* The longest noise lay somewhere in the period. This event alone counts microseconds. */
static struct tdat_error *handle_period(void *context, const struct tdat_match *match)
{
	struct tdat_latency_reports *reports = context;
	struct tdat_reported *open = open_period_of(reports, match);
	struct tdat_reported period = ending_at(reports, match, TDAT_LATENCY_OSNOISE,
						tdat_match_uint(match, DETAIL) * NS_PER_US);

	if (!open)
		return tdat_error_nomem();
	open->interval.length = 0;
	period.interval.length = tdat_match_uint(match, LENGTH) * NS_PER_US;
	return reports->consume(reports->context, &period);
}

/* The longest noise lies somewhere from the first sample to the last. */
static struct tdat_error *handle_sample(void *reports, const struct tdat_match *match)
{
	struct tdat_reported *open = open_period_of(reports, match);
	struct tdat_reported noise =
		ending_at(reports, match, TDAT_LATENCY_OSNOISE, tdat_match_uint(match, LENGTH));

	if (!open)
		return tdat_error_nomem();
	if (open->interval.length)
		noise.interval.start = MIN(noise.interval.start, open->interval.start);
	noise.interval.length = MAX(noise.interval.length, open->interval.length);
	*open = noise;
	return NULL;
}

static struct tdat_error *handle_nmi(void *reports, const struct tdat_match *match)
{
	return pass_on(reports, match, TDAT_LATENCY_NOISE, "nmi", span_of(""));
}

static struct tdat_error *handle_irq(void *reports, const struct tdat_match *match)
{
	return pass_on(reports, match, TDAT_LATENCY_NOISE, "irq", tdat_match_string(match, DETAIL));
}

static struct tdat_error *handle_softirq(void *reports, const struct tdat_match *match)
{
	return pass_on(reports, match, TDAT_LATENCY_NOISE, "softirq",
		       span_of(tdat_softirq_name(tdat_match_uint(match, DETAIL))));
}

static struct tdat_error *handle_thread(void *reports, const struct tdat_match *match)
{
	return pass_on(reports, match, TDAT_LATENCY_NOISE, "thread",
		       tdat_match_string(match, DETAIL));
}

static const struct tdat_handler handlers[] = {
	{ "ftrace", "timerlat", { "timer_latency", "context" }, handle_timer },
	{ "ftrace", "osnoise", { "max_sample", "runtime" }, handle_period },
	{ "osnoise", "sample_threshold", { "duration" }, handle_sample },
	{ "osnoise", "nmi_noise", { "duration" }, handle_nmi },
	{ "osnoise", "irq_noise", { "duration", "desc" }, handle_irq },
	{ "osnoise", "softirq_noise", { "duration", "vector" }, handle_softirq },
	{ "osnoise", "thread_noise", { "duration", "comm" }, handle_thread },
	{ 0 },
};

struct tdat_error *tdat_latency_reports_bind(struct tdat_latency_reports *reports)
{
	tdat_dispatch_release(&reports->dispatch);
	return tdat_dispatch_add(&reports->dispatch, tdat_cursor_reader(reports->cursor, 0),
				 handlers, reports);
}

/* When osnoise stops tracing at a noise, as it does for rtla, that period never gets its event. */
struct tdat_error *tdat_latency_reports_finish(struct tdat_latency_reports *reports)
{
	struct tdat_error *err = NULL;

	tdat_array_for_each(open, &reports->open_periods)
		if (!err && open->interval.length)
			err = reports->consume(reports->context, open);
	tdat_map_release(&reports->open_periods);
	return err;
}

void tdat_latency_reports_release(struct tdat_latency_reports *reports)
{
	tdat_dispatch_release(&reports->dispatch);
	tdat_map_release(&reports->open_periods);
}
