/* SPDX-License-Identifier: MIT */
/* What the command line says of other machines. */
#ifndef TDAT_RECORD_REMOTE_REQUEST_H
#define TDAT_RECORD_REMOTE_REQUEST_H

#include "cli/flags.h"

/* One -A, and the flags after it. */
struct guest_request {
	const char *agent;
	const char *name;
	struct tdat_buffer words; /* each with its NUL */
	const char *clock;	  /* of its own -C, or NULL */
};

struct remote_request {
	const char *listener; /* -N or -V */
	bool over_vsock;
	TDAT_ARRAY(struct guest_request) guests;
	bool in_guest; /* while parsing: the flags are for the last guest */
	bool no_fifos;
	int sync_interval_ms; /* 0: at the start and the end only; below 0: never */
};

static inline void remote_request_release(struct remote_request *request)
{
	tdat_array_for_each(guest, &request->guests)
		tdat_buffer_release(&guest->words);
	free(request->guests.items);
}

#endif
