/* SPDX-License-Identifier: MIT */
/*
 * The names of tasks.
 *
 * A trace lists some names, and its scheduling events tell others. A table that has learned from
 * all earlier events gives the names that `tdat report` prints. It belongs to one thread at a
 * time: with batches, use it in .prepare and keep the pointers for .process.
 *
 * A table stays valid while a live reader (.follow) moves on, and takes in the names that have
 * arrived whenever it learns from an event. A task keeps the first name that it gets.
 */
#ifndef TRACEDAT_TASK_H
#define TRACEDAT_TASK_H

#include "event.h"
#include "reader.h"

struct tdat_task_names;

/** Start with the names that the trace lists. @reader must outlive the table. */
TDAT_API struct tdat_error *tdat_task_names_create(struct tdat_reader *reader,
						   struct tdat_task_names **names);

/** Free the table and its names. */
TDAT_API void tdat_task_names_free(struct tdat_task_names *names);

/** Take the names of unnamed tasks from any event of the reader. Few events have such names. */
TDAT_API struct tdat_error *tdat_task_names_learn(struct tdat_task_names *names,
						  const struct tdat_event *event);

/** A task's name, or "<...>" if it has none yet. It lives as long as the table. */
TDAT_API const char *tdat_task_names_find(struct tdat_task_names *names, int32_t pid);

/** An error ends the walk, and is passed on. */
typedef struct tdat_error *tdat_task_name_fn(void *context, int32_t pid, const char *name);

/** Call @visit for each task that has a name, in no set order. */
TDAT_API struct tdat_error *tdat_task_names_walk(struct tdat_task_names *names,
						 tdat_task_name_fn *visit, void *context);

#endif
