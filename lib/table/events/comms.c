// SPDX-License-Identifier: MIT
#include "table/events/comms.h"

#include "read/cursor/cursor.h"
#include "table/events/fill.h"

struct tdat_error *tdat_comms_start(struct tdat_comms *comms)
{
	return tdat_task_names_create(comms->tables->reader, &comms->names);
}

void tdat_comms_release(struct tdat_comms *comms)
{
	tdat_cursor_close(comms->behind);
	tdat_task_names_free(comms->names);
}

static bool tells_names(void *names, uint16_t id)
{
	return tdat_task_names_learns_from(names, id);
}

static struct tdat_error *open_behind(struct tdat_comms *comms)
{
	struct tdat_error *err = tdat_cursor_open_unselected(comms->cursor, &comms->behind);

	if (err)
		return err;
	tdat_cursor_quiet_damage(comms->behind);
	return tdat_cursor_keep_types(comms->behind, tells_names, comms->names)
		       ?: tdat_cursor_next(comms->behind, &comms->waiting);
}

static bool comes_before(const struct tdat_tables *tables, const struct tdat_event *a,
			 const struct tdat_event *b)
{
	return a->time != b->time ? a->time < b->time
				  : tdat_event_order(tables, a) < tdat_event_order(tables, b);
}

struct tdat_error *tdat_comms_seek(struct tdat_comms *comms, const struct tdat_event *event,
				   uint64_t number)
{
	const int32_t pid = tdat_event_pid(event);
	struct tdat_error *err;

	if (!comms->cursor || tdat_task_names_lookup(comms->names, pid))
		return NULL;
	err = comms->behind ? NULL : open_behind(comms);
	while (!err && comms->waiting && comes_before(comms->tables, comms->waiting, event) &&
	       !tdat_task_names_lookup(comms->names, pid))
		err = tdat_task_names_learn_for(comms->names, comms->waiting, number)
			      ?: tdat_cursor_next(comms->behind, &comms->waiting);
	return err;
}
