/* SPDX-License-Identifier: MIT */
/* perf's events by name, and opening them. */
#ifndef TDAT_PERF_EVENT_NAMES_H
#define TDAT_PERF_EVENT_NAMES_H

#include <linux/perf_event.h>
#include <sys/types.h>
#include <tracedat.h>

/* The names of all events, in turn; NULL after the last. */
const char *perf_event_name(size_t index);

/* Set the one clock of all events that this process will open. At first it is CLOCK_MONOTONIC. */
void perf_use_clock(clockid_t clock);

/* An event of any type, on that clock. All else is zero. */
struct perf_event_attr perf_attr(uint32_t type, uint64_t config);

/* The same for a name, which may end in :u or :k. An unknown one gives TDAT_ERR_ARGUMENT. */
struct tdat_error *perf_attr_by_name(const char *name, struct perf_event_attr *attr);

/* Whether the event counts nanoseconds. */
bool perf_is_clock(const struct perf_event_attr *attr);

/* Whether it never happens in user space. */
bool perf_happens_in_kernel(const struct perf_event_attr *attr);

/* TDAT_ERR_ARGUMENT if such an event is confined to user space. */
struct tdat_error *perf_check_can_happen(const struct perf_event_attr *attr, const char *name);

/* Whether the kernel lets us watch it at work, and not only user space. */
bool perf_may_watch_kernel(void);

/*
 * perf_event_open(2), for an event that errors call @name. A counter that the machine lacks gives
 * TDAT_ERR_UNSUPPORTED. Other errors have their errno: ESRCH is a task that has ended.
 */
struct tdat_error *perf_open(const struct perf_event_attr *attr, const char *name, pid_t tid,
			     int cpu, int group_fd, int *fd);

#endif
