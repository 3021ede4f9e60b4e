/* SPDX-License-Identifier: MIT */
/*
 * A thread that carries the writer's bytes to a reader who may stall or go away.
 *
 * A writer waits for as long as its descriptor is full, and the recorder's signals are blocked. So
 * the writer gets a pipe, and the sender does the waiting. Once it has given up it discards what
 * comes, and the recorder is free to put tracefs back.
 */
#ifndef TDAT_RECORD_SINKS_SENDER_H
#define TDAT_RECORD_SINKS_SENDER_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>
#include <tracedat.h>

struct sender {
	/* Set these before the start. */
	int target;
	const char *name;
	bool is_patient; /* the other end sends the signal to end, and waits for the rest */

	int input; /* for the writer */
	int source;
	mode_t target_mode;
	pthread_t thread;
	bool running;
	atomic_int failure; /* an errno */
};

struct tdat_error *sender_start(struct sender *sender);

/* Why the sender has given up, if it has. */
struct tdat_error *sender_error(const struct sender *sender);

/* Wait until all has been passed on or given up. Does nothing unless the sender runs. */
void sender_stop(struct sender *sender);

/* After the stop, for a TCP target: end the stream, and wait for signs that it has arrived. */
void sender_confirm(struct sender *sender);

#endif
