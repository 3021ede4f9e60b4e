/* SPDX-License-Identifier: MIT */
/* The names of the tasks that perf's events speak of, on their way to the writer. */
#ifndef TDAT_PERF_ROLL_CALL_H
#define TDAT_PERF_ROLL_CALL_H

#include <sys/types.h>

#include "buffer.h"

/* Zeroed, it is empty. */
struct roll_call {
	/* The writer forgets a name unless that is stated again at each checkpoint. */
	bool repeats;
	struct buffer entries;
};

struct tdat_error *roll_call_add(struct roll_call *roll, pid_t tid, const char *name);

/* Give @writer the names. All events up to the time @written have reached it. */
struct tdat_error *roll_call_state(struct roll_call *roll, struct tdat_writer *writer, uint64_t now,
				   uint64_t written);

void roll_call_release(struct roll_call *roll);

#endif
