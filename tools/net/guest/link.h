/* SPDX-License-Identifier: MIT */
/* The options that tie a guest's trace to its host's. Each is in its own file's byte order. */
#ifndef TDAT_NET_GUEST_LINK_H
#define TDAT_NET_GUEST_LINK_H

#include "cli/util.h"

#define AGENT_PORT 823

/* From the guest's @time on, the host's time is (time * scale >> fraction_bits) + offset. */
struct clock_sample {
	uint64_t time;
	int64_t offset;
	uint64_t scale;
	uint64_t fraction_bits;
};

/* Rounds in a row, each with a sample for every CPU. */
struct time_shift {
	unsigned int cpu_count;
	bool interpolate;
	TDAT_ARRAY(struct clock_sample) samples;
};

/* Options for tdat_convert() to add to one trace. */
struct additions {
	bool big_endian;
	TDAT_ARRAY(struct tdat_option) options; /* it owns the payloads */
};

void additions_release(struct additions *additions);

struct tdat_error *add_trace_id(struct additions *additions, uint64_t id);

/* For the host's trace. @threads has the host's thread for each virtual CPU, or -1. */
struct tdat_error *add_guest(struct additions *additions, const char *name, uint64_t guest_id,
			     const pid_t *threads, unsigned int cpu_count);

/* For the guest's. */
struct tdat_error *add_time_shift(struct additions *additions, uint64_t host_id,
				  const struct time_shift *shift);

/* Shifted times are the host's raw ones. They need its further corrections, and not the guest's. */
struct tdat_error *add_corrections(struct additions *additions, const struct tdat_reader *host,
				   const struct tdat_reader *guest);

/* The last option with @id, or NULL. */
const struct tdat_option *find_option(const struct tdat_reader *reader, uint16_t id);

#endif
