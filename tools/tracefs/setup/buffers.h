/* SPDX-License-Identifier: MIT */
/* The shape of an instance's ring buffers: their clock, their sizes and their CPUs. */
#ifndef TDAT_TRACEFS_SETUP_BUFFERS_H
#define TDAT_TRACEFS_SETUP_BUFFERS_H

#include "tracefs/instance.h"

/* A histogram that uses this field makes the kernel change the clock and empty the buffers. */
#define TIMESTAMP_FIELD "common_timestamp"

/* Change what the config names. Another clock or size of sub-buffer empties the buffers. */
struct tdat_error *buffers_apply(const struct instance *instance);

/* Follows the triggers, which may have changed the clock that the above has chosen. */
struct tdat_error *buffers_keep_clock(const struct instance *instance);

/* @mask is hexadecimal, as for -M and in tracing_cpumask. */
bool cpu_mask_has(const char *mask, unsigned int cpu);

#endif
