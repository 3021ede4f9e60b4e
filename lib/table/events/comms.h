/* SPDX-License-Identifier: MIT */
/*
 * The name of each event's task, as a report of all events shows it: from the trace's list, or else
 * from an earlier scheduling event. A pass that does not see all of those has a second cursor read
 * them, but only when a task has no name yet, and only as far as it must.
 */
#ifndef TDAT_TABLE_EVENTS_COMMS_H
#define TDAT_TABLE_EVENTS_COMMS_H

#include "read/task-names.h"
#include "table/table.h"

#define TDAT_RECENT_COMMS 1024

/* Names last until it is released. */
struct tdat_comms {
	struct tdat_task_names *names;
	const struct tdat_tables *tables;
	/* The pass's, if names are to be sought beyond its events. */
	const struct tdat_cursor *cursor;
	struct tdat_cursor *behind;
	const struct tdat_event *waiting; /* the next of .behind; NULL at its end */
};

/* One thread's, for any inputs. Zeroed, it is empty. */
struct tdat_recent_comms {
	struct tdat_recent_comm {
		const struct tdat_comms *comms;
		const char *name;
		int32_t pid;
	} items[TDAT_RECENT_COMMS];
};

/* The caller has zeroed @comms and set its .tables, and maybe its .cursor. */
struct tdat_error *tdat_comms_start(struct tdat_comms *comms);
void tdat_comms_release(struct tdat_comms *comms);

/* With a .cursor, seek the name of @event's task. Events come in order, and this has @number. */
struct tdat_error *tdat_comms_seek(struct tdat_comms *comms, const struct tdat_event *event,
				   uint64_t number);

/* On any thread: the name that is known by now, or NULL. */
static inline const char *tdat_comms_known(const struct tdat_comms *comms,
					   struct tdat_recent_comms *recents, int32_t pid)
{
	struct tdat_recent_comm *recent = &recents->items[(uint32_t)pid % TDAT_RECENT_COMMS];

	if (unlikely(recent->pid != pid || recent->comms != comms || !recent->name))
		*recent =
			(struct tdat_recent_comm){ comms, tdat_task_names_lookup(comms->names, pid),
						   pid };
	return recent->name;
}

#endif
