/* SPDX-License-Identifier: MIT */
/*
 * All that the recorder's main thread waits for: signals, the clock, pages and perf.
 *
 * The signals stay blocked until the process ends, so that none can cut short the restoring of
 * tracefs or the finishing of the file.
 */
#ifndef TDAT_RECORD_WAITER_H
#define TDAT_RECORD_WAITER_H

#include <signal.h>
#include <tracedat.h>

struct waiter {
	int signal_fd;
	int timer_fd;
	int ready_fd; /* an eventfd for other threads to add to */
	sigset_t original_mask;
};

struct wakeup {
	bool tick;
	bool ready;
	bool perf;
	int signal; /* SIGCHLD, SIGUSR1, one that asks us to end, or 0 */
	bool from_terminal;
};

/* Call this before any thread is made. waiter_close() follows even a failure. */
struct tdat_error *waiter_open(struct waiter *waiter);
void waiter_close(struct waiter *waiter);

struct tdat_error *waiter_start_ticks(struct waiter *waiter, unsigned int tick_ms);

/* Whether a signal that asks us to end has come, and has yet to be waited for. */
bool waiter_interrupted(void);

/* @perf_fd may be -1. It is not read from. */
struct tdat_error *waiter_wait(struct waiter *waiter, int perf_fd, struct wakeup *wakeup);

#endif
