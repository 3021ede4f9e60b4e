/* SPDX-License-Identifier: MIT */
/* A thread that reads the stream form from a pipe, and prints its report on standard output. */
#ifndef TDAT_RECORD_PRINTER_H
#define TDAT_RECORD_PRINTER_H

#include <pthread.h>
#include <tracedat.h>

struct printer {
	/* Print events as they come, and not all at the end. Set this before the start. */
	bool follow;
	int read_fd;
	int write_fd;
	pthread_t thread;
	bool running;
	struct tdat_error *error;
};

/*
 * Start to print what is written to .write_fd. The recorder's signals must be blocked by now. If
 * printing fails, the process gets a SIGTERM to end the recording, and the rest is dropped.
 */
struct tdat_error *printer_start(struct printer *printer);

/* Close the pipe, wait until all is printed, and return what went wrong. It may be called twice. */
struct tdat_error *printer_finish(struct printer *printer);

#endif
