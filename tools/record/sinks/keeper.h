/* SPDX-License-Identifier: MIT */
/*
 * Keeping a flight recorder's history beyond the recorder's death.
 *
 * The history is a file in /dev/shm. The keeper is a sleeping process outside the recorder's
 * process group, which saves that file if the recorder dies. If both die, tdat recover can.
 */
#ifndef TDAT_RECORD_SINKS_KEEPER_H
#define TDAT_RECORD_SINKS_KEEPER_H

#include <sys/types.h>

#include "record/plan.h"

#define HISTORY_FOLDER "/dev/shm"
#define HISTORY_PREFIX HISTORY_FOLDER "/tdat-flight-"

struct keeper {
	int fd;					    /* of the history */
	char path[sizeof(HISTORY_PREFIX "XXXXXX")]; /* empty if it has no name */
	pid_t pid;
};

/* The most of @wanted bytes that a history can have, if it is to be saved under ulimit -f. */
uint64_t keeper_limit_size(uint64_t wanted);

/*
 * Make the file for a history of @size bytes, and the process. Call this before any thread is
 * made. keeper_dismiss() follows, also after a failure.
 */
struct tdat_error *keeper_start(struct keeper *keeper, const struct plan *plan, uint64_t size);

/* End the process, which then saves nothing. The file is removed, unless it @is_only_copy. */
void keeper_dismiss(struct keeper *keeper, bool is_only_copy);

#endif
