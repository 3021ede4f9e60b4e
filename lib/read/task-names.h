/* SPDX-License-Identifier: MIT */
/* What the rest of the library may ask of the names that only scheduling events tell. */
#ifndef TDAT_READ_TASK_NAMES_H
#define TDAT_READ_TASK_NAMES_H

#include <tracedat/select.h>
#include <tracedat/task.h>

#include "read/reader.h"

/*
 * If @selection goes by the names of tasks, read the scheduling events on @threads, and add the
 * names that they tell to the reader's list. That is done once, and never for a live stream.
 */
struct tdat_error *tdat_reader_complete_tasks(struct tdat_reader *reader,
					      const struct tdat_selection *selection,
					      unsigned int threads);

/* Whether events of the type @id can tell a name. For a reader that is not live. */
bool tdat_task_names_learns_from(const struct tdat_task_names *names, uint16_t id);

/* tdat_task_names_find(), but NULL for a task without a name. */
const char *tdat_task_names_lookup(const struct tdat_task_names *names, int32_t pid);

/*
 * For threads that share the table of a reader that is not live. One at a time learns names, which
 * hold from the event with the number @known_from on. Meanwhile any may ask whether an event has a
 * name to learn, or what a task's name is for the event with some @number.
 */
struct tdat_error *tdat_task_names_learn_for(struct tdat_task_names *names,
					     const struct tdat_event *event, uint64_t known_from);
bool tdat_task_names_is_news(const struct tdat_task_names *names, const struct tdat_event *event);
const char *tdat_task_names_find_for(const struct tdat_task_names *names, int32_t pid,
				     uint64_t number);

#endif
