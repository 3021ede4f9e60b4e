// SPDX-License-Identifier: MIT
/* The public table of task names, which learns from the same events as a report. */
#include <tracedat/task.h>

#include "event/catalog.h"
#include "event/tasks.h"
#include "read/reader.h"

static const struct {
	const char *event, *pid, *comm;
} naming_fields[] = {
	{ "sched_switch", "prev_pid", "prev_comm" },
	{ "sched_switch", "next_pid", "next_comm" },
	{ "sched_wakeup", "pid", "comm" },
	{ "sched_wakeup_new", "pid", "comm" },
};

struct naming {
	const struct tdat_type *type;
	struct tdat_field pid, comm;
};

struct tdat_task_names {
	struct tdat_tasks *tasks;
	struct naming namings[ARRAY_SIZE(naming_fields)];
	size_t naming_count;
};

void tdat_task_names_free(struct tdat_task_names *names)
{
	if (!names)
		return;
	tdat_tasks_free(names->tasks);
	free(names);
}

TDAT_DEFINE_FREEP(tdat_task_names_free, struct tdat_task_names)

struct tdat_error *tdat_task_names_create(struct tdat_reader *reader, struct tdat_task_names **out)
{
	TDAT_AUTO(tdat_task_names_freep) struct tdat_task_names *names = calloc(1, sizeof(*names));
	struct tdat_error *err;

	if (!names)
		return tdat_error_nomem();
	if ((err = tdat_catalog_read_tasks(reader->catalog, &names->tasks)))
		return err;
	for (size_t i = 0; i < ARRAY_SIZE(naming_fields); i++) {
		struct naming *naming = &names->namings[names->naming_count];

		if ((err = tdat_catalog_find_name(reader->catalog, "sched", naming_fields[i].event,
						  &naming->type)))
			return err;
		if (naming->type &&
		    tdat_type_lookup(naming->type, naming_fields[i].pid, &naming->pid) &&
		    tdat_type_lookup(naming->type, naming_fields[i].comm, &naming->comm))
			names->naming_count++;
	}
	*out = TDAT_TAKE(names);
	return NULL;
}

struct tdat_error *tdat_task_names_learn(struct tdat_task_names *names,
					 const struct tdat_event *event)
{
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < names->naming_count; i++) {
		const struct naming *naming = &names->namings[i];
		struct tdat_span comm;

		if (event->id == naming->type->id && tdat_event_is(event, naming->type) &&
		    tdat_field_locate(&naming->comm, event, &comm))
			err = tdat_tasks_learn(names->tasks,
					       (int32_t)tdat_field_number(&naming->pid, event),
					       comm, 0);
	}
	return err;
}

const char *tdat_task_names_find(struct tdat_task_names *names, int32_t pid)
{
	const struct tdat_task_name *name = tdat_tasks_find(names->tasks, pid);

	return name ? name->text : TDAT_UNNAMED_TASK;
}

struct tdat_error *tdat_task_names_walk(struct tdat_task_names *names, tdat_task_name_fn *visit,
					void *context)
{
	struct tdat_error *err = NULL;

	for (const struct tdat_task_name *name = tdat_tasks_newest(names->tasks); name && !err;
	     name = name->older)
		err = visit(context, name->pid, name->text);
	return err;
}
