/* SPDX-License-Identifier: MIT */
/*
 * The times in which some CPU lost events. A loss shows only at that CPU's next event, which may
 * come long after an interval that it spoils has ended. So gaps take a reading of their own.
 */
#ifndef TDAT_GAPS_H
#define TDAT_GAPS_H

#include "buffer.h"

/* Zeroed, there are none. */
struct gaps {
	struct buffer *spans; /* for each instance: apart, and in order */
	unsigned int instance_count;
};

/* Read @cursor, whose one input is @reader, to its end. */
struct tdat_error *gaps_find(struct gaps *gaps, const struct tdat_reader *reader,
			     struct tdat_cursor *cursor);

/* Whether an instance may have lost events between two times. */
bool gaps_meet(const struct gaps *gaps, unsigned int instance, uint64_t from, uint64_t to);

void gaps_release(struct gaps *gaps);

#endif
