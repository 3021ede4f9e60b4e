/* SPDX-License-Identifier: MIT */
/*
 * The times in which some CPU lost events. A loss shows only at that CPU's next event, which may
 * come long after an interval that it spoils has ended. So gaps are known only at the end.
 */
#ifndef TDAT_GAPS_H
#define TDAT_GAPS_H

#include "map.h"

/* Zeroed, there are none. */
struct gaps {
	struct buffer *spans; /* for each instance: apart, and in order */
	unsigned int instance_count;
	struct map cpus;
};

/* Make room for the instances of @reader, and then take note of each of its events in turn. */
struct tdat_error *gaps_init(struct gaps *gaps, const struct tdat_reader *reader);
struct tdat_error *gaps_note(struct gaps *gaps, const struct tdat_event *event);

/* The same for an event that came by another way than those that count, and so may lie in a gap. */
struct tdat_error *gaps_note_bystander(struct gaps *gaps, const struct tdat_event *event);

/*
 * Add the gaps that no event follows, once @cursor is at its end: losses after a CPU's last event,
 * and in a damaged or unfinished trace all the time for which a CPU's data may be missing.
 */
struct tdat_error *gaps_note_end(struct gaps *gaps, struct tdat_reader *reader,
				 struct tdat_cursor *cursor);

/* Do all that, by reading @cursor to its end. Its one input is @reader. */
struct tdat_error *gaps_find(struct gaps *gaps, struct tdat_reader *reader,
			     struct tdat_cursor *cursor);

/* Whether an instance may have lost events between two times. */
bool gaps_meet(const struct gaps *gaps, unsigned int instance, uint64_t from, uint64_t to);

/* Whether one CPU has lost events between @from and its latest one. This is known at once. */
bool gaps_since(struct gaps *gaps, unsigned int instance, unsigned int cpu, uint64_t from);

/* Whether @cpu has had any event. */
bool gaps_saw_cpu(struct gaps *gaps, unsigned int instance, unsigned int cpu);

void gaps_release(struct gaps *gaps);

#endif
