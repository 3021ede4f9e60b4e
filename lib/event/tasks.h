/* SPDX-License-Identifier: MIT */
/*
 * The names of tasks, as they become known while events go by.
 *
 * A name is never changed or removed, and says from which event on it is known. So one thread may
 * add names while others, some way behind it, see the table as it was at their own event.
 */
#ifndef TDAT_EVENT_TASKS_H
#define TDAT_EVENT_TASKS_H

#include "base/error.h"

/* What stands for the name of a task that has none. */
#define TDAT_UNNAMED_TASK "<...>"

struct tdat_task_name {
	const struct tdat_task_name *next; /* in its bucket */
	struct tdat_task_name *older;
	uint64_t known_from;
	int32_t pid;
	char text[];
};

/* Pids are dense, so their low bits are a good hash. Untouched buckets cost no memory. */
#define TDAT_TASK_BUCKETS (1u << 16)

struct tdat_tasks {
	struct tdat_task_name *newest;
	const struct tdat_task_name *_Atomic buckets[TDAT_TASK_BUCKETS];
};

/* Start with the idle task and the lines `pid name` of a CMDLINES section's text. */
struct tdat_error *tdat_tasks_new(struct tdat_span cmdlines, struct tdat_tasks **tasks);
void tdat_tasks_free(struct tdat_tasks *tasks);
TDAT_DEFINE_FREEP(tdat_tasks_free, struct tdat_tasks)

/* NULL if @pid has no name yet. */
static inline const struct tdat_task_name *tdat_tasks_find(const struct tdat_tasks *tasks,
							   int32_t pid)
{
	const struct tdat_task_name *name = tasks->buckets[(uint32_t)pid % TDAT_TASK_BUCKETS];

	while (name && name->pid != pid)
		name = name->next;
	return name;
}

/* The start of a walk over all names by .older. No thread may be adding any. */
const struct tdat_task_name *tdat_tasks_newest(const struct tdat_tasks *tasks);

/* Name @pid, unless it has a name. @name ends at a NUL if it has one. One thread at a time. */
struct tdat_error *tdat_tasks_learn(struct tdat_tasks *tasks, int32_t pid, struct tdat_span name,
				    uint64_t known_from);

/* The same for each line of a CMDLINES section's text. */
struct tdat_error *tdat_tasks_learn_lines(struct tdat_tasks *tasks, struct tdat_span cmdlines);

#endif
