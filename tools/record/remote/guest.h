/* SPDX-License-Identifier: MIT */
/* The host's side of one guest's recording. Failures do not name the guest. */
#ifndef TDAT_RECORD_REMOTE_GUEST_H
#define TDAT_RECORD_REMOTE_GUEST_H

#include <pthread.h>

#include "net/guest/clock-sync.h"
#include "net/peer/assembly.h"
#include "record/plan.h"
#include "record/sinks/part-file.h"

struct guest_thread {
	pthread_t id;
	bool runs;
	struct tdat_error *failure;
};

struct guest {
	const struct plan *plan;
	const struct guest_request *request;
	char *name;
	struct address_list places;
	char *path;
	struct part_file part;

	struct channel control;
	uint64_t trace_id, host_id;
	bool started; /* the part may hold something worth keeping */
	int end_fd;   /* an eventfd: no more data is to be expected */
	atomic_bool is_expected_to_trace;
	atomic_bool has_ended; /* its data has; a SIGCHLD then wakes the main thread */

	/* The data comes as pages from trace-cmd, and in the stream form from tdat. */
	struct inflow inflow;
	struct assembly assembly;
	struct tdat_checker *checker;
	struct guest_thread receiver;

	struct clock_sync sync;
	struct time_shift shift;
	int sync_end_fd; /* an eventfd, too */
	struct guest_thread measurer;
};

/*
 * Find the agent and the guest's name. Waits for the agent end once @stop_fd is readable.
 * guest_close() follows, also after a failure.
 */
struct tdat_error *guest_open(struct guest *guest, const struct plan *plan,
			      const struct guest_request *request, int stop_fd);
struct tdat_error *guest_create_part(struct guest *guest);
void guest_close(struct guest *guest);

/* Have it trace. If the host is not traced, the @stage is empty. */
struct tdat_error *guest_start(struct guest *guest, const struct stage *stage);

/* Ask it to stop, and then wait for the rest of its data. */
void guest_stop(struct guest *guest);
struct tdat_error *guest_await_end(struct guest *guest);

#endif
