// SPDX-License-Identifier: MIT
/* The timerlat and osnoise tracers, each of whose events holds a finished measurement. */
#include <stdio.h>

#include "latency/view.h"

#define NS_PER_US 1000

enum {
	LENGTH,
	DETAIL
};

enum source {
	FROM_NMI,
	FROM_IRQ,
	FROM_SOFTIRQ,
	FROM_THREAD
};

/* Add @interval under the name "@prefix@name". @number tells the prefixes apart. */
static struct tdat_error *add(struct view *view, struct interval interval, uint32_t number,
			      const char *prefix, struct tdat_span name)
{
	struct subject *subject = view_assign(view, &interval, key_of_name(number, name));

	if (!subject)
		return out_of_memory();
	if (!subject->name.size) {
		buffer_add_text(&subject->name, prefix);
		buffer_add(&subject->name, name.data, name.size);
	}
	return view_add(view, &interval);
}

static struct tdat_error *add_for_cpu(struct view *view, struct interval interval, const char *name)
{
	char prefix[sizeof("CPU 4294967295")];

	snprintf(prefix, sizeof(prefix), "CPU %u", interval.cpu);
	return add(view, interval, interval.cpu, prefix, text_span(name));
}

static struct interval measured(const struct view *view, const struct sighting *seen)
{
	return view_measured(view, seen, seen_uint(seen, LENGTH));
}

static struct tdat_error *take_timer(struct view *view, const struct sighting *seen)
{
	static const char *const contexts[] = { " irq", " thread", " user" };
	uint64_t context = seen_uint(seen, DETAIL);

	return add_for_cpu(view, measured(view, seen),
			   context < ARRAY_SIZE(contexts) ? contexts[context] : " other");
}

/* The longest noise lay somewhere in the period. This event alone counts microseconds. */
static struct tdat_error *take_period(struct view *view, const struct sighting *seen)
{
	struct interval period = view_measured(view, seen, seen_uint(seen, DETAIL) * NS_PER_US);

	period.length = seen_uint(seen, LENGTH) * NS_PER_US;
	return add_for_cpu(view, period, "");
}

static struct tdat_error *take_nmi(struct view *view, const struct sighting *seen)
{
	return add(view, measured(view, seen), FROM_NMI, "nmi", text_span(""));
}

static struct tdat_error *take_irq(struct view *view, const struct sighting *seen)
{
	return add(view, measured(view, seen), FROM_IRQ, "irq ", seen_string(seen, DETAIL));
}

static struct tdat_error *take_softirq(struct view *view, const struct sighting *seen)
{
	return add(view, measured(view, seen), FROM_SOFTIRQ, "softirq ",
		   text_span(softirq_name(seen_uint(seen, DETAIL))));
}

static struct tdat_error *take_thread(struct view *view, const struct sighting *seen)
{
	return add(view, measured(view, seen), FROM_THREAD, "thread ", seen_string(seen, DETAIL));
}

static const struct probe timerlat_probes[] = {
	{ "ftrace", "timerlat", { "timer_latency", "context" }, take_timer },
	{ 0 },
};

const struct kind timerlat_kind = {
	.name = "timerlat",
	.title = "Timer latency",
	.subject_heading = "context",
	.scope = ON_ONE_CPU,
	.measured_by_kernel = true,
	.probes = timerlat_probes,
};

static const struct probe osnoise_probes[] = {
	{ "ftrace", "osnoise", { "max_sample", "runtime" }, take_period },
	{ 0 },
};

const struct kind osnoise_kind = {
	.name = "osnoise",
	.title = "Longest noise of each osnoise period",
	.subject_heading = "CPU",
	.scope = ON_ONE_CPU,
	.measured_by_kernel = true,
	.probes = osnoise_probes,
};

static const struct probe noise_probes[] = {
	{ "osnoise", "nmi_noise", { "duration" }, take_nmi },
	{ "osnoise", "irq_noise", { "duration", "desc" }, take_irq },
	{ "osnoise", "softirq_noise", { "duration", "vector" }, take_softirq },
	{ "osnoise", "thread_noise", { "duration", "comm" }, take_thread },
	{ 0 },
};

const struct kind noise_kind = {
	.name = "noise",
	.title = "Sources of noise",
	.subject_heading = "source",
	.scope = ON_ONE_CPU,
	.measured_by_kernel = true,
	.probes = noise_probes,
};
