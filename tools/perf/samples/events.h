/* SPDX-License-Identifier: MIT */
/* The sampler's side of the kernel: an event for each target and CPU. */
#ifndef TDAT_PERF_SAMPLES_EVENTS_H
#define TDAT_PERF_SAMPLES_EVENTS_H

#include "perf/context.h"
#include "perf/samples/processes.h"

struct sampler_events {
	struct perf_event_attr attr;
	struct rings rings;
};

/* Check the kernel's limits, and open the events, disabled. Close .rings after a failure too. */
struct tdat_error *sampler_events_open(struct sampler_events *events,
				       const struct perf_context *perf);
struct tdat_error *sampler_events_switch(const struct sampler_events *events, bool on);

/* All the records for which @ring had no room. 0 before Linux 6.0, which does not tell. */
uint64_t sampler_events_lost(const struct ring *ring);

#endif
