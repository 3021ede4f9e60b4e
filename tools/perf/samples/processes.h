/* SPDX-License-Identifier: MIT */
/* Following processes by perf's records of their forks, execs, mappings and exits. */
#ifndef TDAT_PERF_SAMPLES_PROCESSES_H
#define TDAT_PERF_SAMPLES_PROCESSES_H

#include "perf/ring.h"
#include "perf/samples/threads.h"
#include "symbols/symbolizer.h"

/* What every sample holds, and every other record ends with. */
struct record_origin {
	int32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
};

struct processes {
	const struct timeline *timeline; /* of the records */
	struct threads threads;
	struct symbolizer *symbolizer;
};

/* Have an event make the records, each with its origin. */
void processes_ask_for_records(struct perf_event_attr *attr);

/* Of a record other than a sample. */
static inline const struct record_origin *record_trailer(const struct perf_event_header *record)
{
	return (const struct record_origin *)((const char *)record + record->size) - 1;
}

/* What was there before us makes no records. Look @pids up, or all processes if there are none. */
struct tdat_error *processes_scan(struct processes *processes, const struct int_array *pids);

/* Take the next record in the order of time. Those of other types are passed over. */
struct tdat_error *processes_follow(struct processes *processes, uint64_t time,
				    const struct perf_event_header *record);

void processes_release(struct processes *processes);

#endif
