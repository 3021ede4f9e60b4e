// SPDX-License-Identifier: MIT
/* The handlers of hard and soft interrupts, from entry to exit. */
#include <inttypes.h>

#include "latency/view.h"

enum {
	NUMBER,
	NAME
};

struct handler {
	struct interval run;
	bool is_running;
};

const char *softirq_name(uint64_t vector)
{
	static const char *const names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

	return vector < ARRAY_SIZE(names) ? names[vector] : "unknown";
}

/* Handlers may nest, and on a real-time kernel preempt each other, but none does so to itself. */
static struct handler *find_handler(struct view *view, const struct sighting *seen)
{
	return map_get(&view->open, key_of_pair(seen->cpu, (uint32_t)seen_uint(seen, NUMBER)),
		       sizeof(struct handler));
}

/* Devices may share a number. */
static struct tdat_error *enter(struct view *view, const struct sighting *seen,
				struct tdat_span name)
{
	uint32_t number = (uint32_t)seen_uint(seen, NUMBER);
	struct handler *handler = find_handler(view, seen);
	struct subject *subject;

	if (!handler)
		return out_of_memory();
	if (handler->is_running)
		view_add_open(view, &handler->run);
	*handler = (struct handler){ .run = interval_until(seen, seen->time), .is_running = true };
	if (!(subject = view_assign(view, &handler->run, key_of_name(number, name))))
		return out_of_memory();
	if (!subject->name.size) {
		buffer_printf(&subject->name, "%" PRIu32 " ", number);
		buffer_add(&subject->name, name.data, name.size);
	}
	return NULL;
}

static struct tdat_error *take_irq_entry(struct view *view, const struct sighting *seen)
{
	return enter(view, seen, seen_string(seen, NAME));
}

static struct tdat_error *take_softirq_entry(struct view *view, const struct sighting *seen)
{
	return enter(view, seen, text_span(softirq_name(seen_uint(seen, NUMBER))));
}

static struct tdat_error *take_exit(struct view *view, const struct sighting *seen)
{
	struct handler *handler = find_handler(view, seen);
	struct interval run;

	if (!handler)
		return out_of_memory();
	if (!handler->is_running)
		return NULL;
	handler->is_running = false;
	run = interval_until(seen, handler->run.start);
	run.subject = handler->run.subject;
	return view_add(view, &run);
}

static void end(struct view *view)
{
	const struct handler *handlers = (const void *)view->open.records.data;

	for (size_t i = 0; i < view->open.count; i++) {
		if (handlers[i].is_running)
			view_add_open(view, &handlers[i].run);
	}
}

static const struct probe irq_probes[] = {
	{ "irq", "irq_handler_entry", { "irq", "name" }, take_irq_entry },
	{ "irq", "irq_handler_exit", { "irq" }, take_exit },
	{ 0 },
};

const struct kind irq_kind = {
	.name = "irq",
	.title = "Time in IRQ handlers",
	.subject_heading = "IRQ",
	.scope = ON_ONE_CPU,
	.probes = irq_probes,
	.end = end,
};

static const struct probe softirq_probes[] = {
	{ "irq", "softirq_entry", { "vec" }, take_softirq_entry },
	{ "irq", "softirq_exit", { "vec" }, take_exit },
	{ 0 },
};

const struct kind softirq_kind = {
	.name = "softirq",
	.title = "Time in softirq handlers",
	.subject_heading = "softirq",
	.scope = ON_ONE_CPU,
	.probes = softirq_probes,
	.end = end,
};
