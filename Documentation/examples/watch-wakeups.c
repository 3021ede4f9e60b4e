// SPDX-License-Identifier: MIT
/*
 * End at the first wake-up that takes more than a millisecond:
 *
 *	tdat record -e sched -o - | watch-wakeups
 */
#include <inttypes.h>
#include <stdio.h>
#include <tracedat.h>
#include <unistd.h>

int main(void)
{
	const struct tdat_open_opts live = { .size = sizeof(live), .follow = true };
	const struct tdat_latency_opts wakeups = { .size = sizeof(wakeups),
						   .kinds = 1 << TDAT_LATENCY_WAKEUP };
	const struct tdat_watch_opts opts = { .size = sizeof(opts),
					      .latency = &wakeups,
					      .threshold_ns = 1000000 };
	struct tdat_reader *reader = NULL;
	struct tdat_cursor *cursor = NULL;
	struct tdat_watch_result seen = { .size = sizeof(seen) };
	struct tdat_error *err;
	int status = 1;

	if ((err = tdat_reader_open_fd(STDIN_FILENO, &live, &reader)) ||
	    (err = tdat_cursor_open(reader, NULL, &cursor)) ||
	    (err = tdat_watch(cursor, &opts, &seen))) {
		fprintf(stderr, "%s\n", tdat_error_message(err));
		tdat_error_free(err);
	} else if (seen.length > opts.threshold_ns) {
		printf("task %" PRId32 " waited %" PRIu64 " ns\n", seen.pid, seen.length);
		status = 0;
	}
	tdat_cursor_close(cursor);
	tdat_reader_close(reader);
	return status;
}
