// SPDX-License-Identifier: MIT
/* The public table of task names, which learns from the same events as a report. */
#include "read/task-names.h"

#include <inttypes.h>

#include "event/catalog.h"
#include "event/tasks.h"
#include "read/cursor/cursor.h"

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
	struct tdat_reader *reader;
	struct tdat_tasks *tasks;
	bool may_change;      /* the reader was live when it was last looked at */
	size_t listed_size;   /* of its list of names then */
	uint64_t watermark;   /* then; a list may change and keep its size */
	unsigned long serial; /* of the catalog that the namings point into */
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

static struct tdat_error *find_namings(struct tdat_task_names *names, struct tdat_catalog *catalog)
{
	names->naming_count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(naming_fields); i++) {
		struct naming *naming = &names->namings[names->naming_count];
		struct tdat_error *err = tdat_catalog_find_name(
			catalog, "sched", naming_fields[i].event, &naming->type);

		if (err)
			return err;
		if (naming->type &&
		    tdat_type_lookup(naming->type, naming_fields[i].pid, &naming->pid) &&
		    tdat_type_lookup(naming->type, naming_fields[i].comm, &naming->comm))
			names->naming_count++;
	}
	names->serial = tdat_catalog_serial(catalog);
	return NULL;
}

/* Take in the names and types that the reader has by now. A live one goes on getting more. */
static struct tdat_error *catch_up(struct tdat_task_names *names)
{
	struct tdat_catalog *catalog = names->reader->catalog;
	const struct tdat_model *model = names->reader->model;
	struct tdat_span listed;
	struct tdat_error *err = tdat_catalog_text(catalog, TDAT_ID_CMDLINES, &listed);

	if (!err && (listed.size != names->listed_size || model->watermark != names->watermark))
		err = tdat_tasks_learn_lines(names->tasks, listed);
	if (!err && tdat_catalog_serial(catalog) != names->serial)
		err = find_namings(names, catalog);
	if (err)
		return err;
	names->listed_size = listed.size;
	names->watermark = model->watermark;
	names->may_change = model->follower;
	return NULL;
}

struct tdat_error *tdat_task_names_create(struct tdat_reader *reader, struct tdat_task_names **out)
{
	TDAT_AUTO(tdat_task_names_freep) struct tdat_task_names *names = calloc(1, sizeof(*names));
	struct tdat_error *err;

	if (!names)
		return tdat_error_nomem();
	names->reader = reader;
	if ((err = tdat_tasks_new((struct tdat_span){ 0 }, &names->tasks)) ||
	    (err = catch_up(names)))
		return err;
	*out = TDAT_TAKE(names);
	return NULL;
}

/* Whether @event is of the type of @naming, and names a task that has no name yet. */
static bool read_naming(const struct tdat_task_names *names, const struct naming *naming,
			const struct tdat_event *event, int32_t *pid, struct tdat_span *comm)
{
	if (event->id != naming->type->id || event->origin->model != naming->type->model ||
	    !tdat_type_accepts(naming->type, event))
		return false;
	*pid = (int32_t)tdat_field_number(&naming->pid, event);
	return !tdat_tasks_find(names->tasks, *pid) &&
	       tdat_field_locate(&naming->comm, event, comm);
}

bool tdat_task_names_is_news(const struct tdat_task_names *names, const struct tdat_event *event)
{
	struct tdat_span comm;
	int32_t pid;

	for (size_t i = 0; i < names->naming_count; i++)
		if (read_naming(names, &names->namings[i], event, &pid, &comm))
			return true;
	return false;
}

struct tdat_error *tdat_task_names_learn_for(struct tdat_task_names *names,
					     const struct tdat_event *event, uint64_t known_from)
{
	struct tdat_error *err = names->may_change ? catch_up(names) : NULL;
	struct tdat_span comm;
	int32_t pid;

	for (size_t i = 0; !err && i < names->naming_count; i++)
		if (read_naming(names, &names->namings[i], event, &pid, &comm))
			err = tdat_tasks_learn(names->tasks, pid, comm, known_from);
	return err;
}

struct tdat_error *tdat_task_names_learn(struct tdat_task_names *names,
					 const struct tdat_event *event)
{
	return tdat_task_names_learn_for(names, event, 0);
}

bool tdat_task_names_learns_from(const struct tdat_task_names *names, uint16_t id)
{
	for (size_t i = 0; i < names->naming_count; i++)
		if (names->namings[i].type->id == id)
			return true;
	return false;
}

const char *tdat_task_names_lookup(const struct tdat_task_names *names, int32_t pid)
{
	const struct tdat_task_name *name = tdat_tasks_find(names->tasks, pid);

	return name ? name->text : NULL;
}

const char *tdat_task_names_find_for(const struct tdat_task_names *names, int32_t pid,
				     uint64_t number)
{
	const struct tdat_task_name *name = tdat_tasks_find(names->tasks, pid);

	return name && name->known_from <= number ? name->text : TDAT_UNNAMED_TASK;
}

const char *tdat_task_names_find(struct tdat_task_names *names, int32_t pid)
{
	return tdat_task_names_lookup(names, pid) ?: TDAT_UNNAMED_TASK;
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

static bool any_mentions_comm(const char *const *filters)
{
	for (; filters && *filters; filters++)
		if (strstr(*filters, "COMM"))
			return true;
	return false;
}

static struct tdat_error *learn_from_batch(void *names, const struct tdat_batch *batch)
{
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < batch->count; i++)
		err = tdat_task_names_learn(names, batch->events[i]);
	return err;
}

static struct tdat_error *learn_from_all_events(struct tdat_task_names *names, unsigned int threads)
{
	const struct tdat_cursor_opts opts = { .size = sizeof(opts), .threads = threads };
	const struct tdat_batch_ops ops = { .size = sizeof(ops), .prepare = learn_from_batch };
	const char *events[ARRAY_SIZE(naming_fields) + 1] = { 0 };
	const struct tdat_selection selection = { .size = sizeof(selection), .events = events };
	struct tdat_cursor *cursor;
	struct tdat_error *err;

	for (size_t i = 0; i < names->naming_count; i++)
		events[i] = names->namings[i].type->name;
	if (!*events)
		return NULL;
	if ((err = tdat_cursor_open(names->reader, &opts, &cursor)))
		return err;
	/* Whoever reads the events will hear of it. */
	tdat_cursor_quiet_damage(cursor);
	err = tdat_cursor_select(cursor, &selection) ?: tdat_cursor_run(cursor, &ops, names);
	tdat_cursor_close(cursor);
	return err;
}

struct tdat_error *tdat_reader_complete_tasks(struct tdat_reader *reader,
					      const struct tdat_selection *selection,
					      unsigned int threads)
{
	TDAT_AUTO(tdat_task_names_freep) struct tdat_task_names *names = NULL;
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer text = { 0 };
	bool goes_by_name = (selection->comms && *selection->comms) ||
			    any_mentions_comm(selection->filters) ||
			    any_mentions_comm(selection->excludes);
	const struct tdat_task_name *last_listed;
	struct tdat_span listed;
	struct tdat_error *err;

	if (!goes_by_name || reader->model->is_followed ||
	    tdat_catalog_has_all_tasks(reader->catalog))
		return NULL;
	if ((err = tdat_task_names_create(reader, &names)))
		return err;
	last_listed = tdat_tasks_newest(names->tasks);
	if ((err = learn_from_all_events(names, threads)) ||
	    (err = tdat_catalog_text(reader->catalog, TDAT_ID_CMDLINES, &listed)))
		return err;
	/* They go first, since the trace's own list may end in the middle of a line. */
	for (const struct tdat_task_name *name = tdat_tasks_newest(names->tasks);
	     name != last_listed; name = name->older)
		if (!strchr(name->text, '\n'))
			tdat_buffer_printf(&text, "%" PRId32 " %s\n", name->pid, name->text);
	tdat_buffer_put(&text, listed.data, listed.size);
	if (!(err = tdat_buffer_error(&text)))
		tdat_catalog_set_all_tasks(reader->catalog, &text);
	return err;
}
