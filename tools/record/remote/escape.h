/* SPDX-License-Identifier: MIT */
/* The user's way out of a wait for guests, which a guest could otherwise draw out for ever. */
#ifndef TDAT_RECORD_REMOTE_ESCAPE_H
#define TDAT_RECORD_REMOTE_ESCAPE_H

#include <pthread.h>
#include <tracedat.h>

struct escape {
	int stop_fd; /* readable once the user has given up */

	int signal_fd, withdrawn_fd;
	const char *notice;
	pthread_t thread;
	bool is_offered;
};

/* escape_close() follows, also after a failure. */
struct tdat_error *escape_open(struct escape *escape);
void escape_close(struct escape *escape);

/*
 * Until the offer is withdrawn, a signal that asks us to end gives up. The signals must be blocked.
 * A @notice is shown after a while, and only signals after it count. It may be NULL, or empty.
 */
void escape_offer(struct escape *escape, const char *notice);
void escape_withdraw(struct escape *escape);

#endif
