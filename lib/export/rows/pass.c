// SPDX-License-Identifier: MIT
#include "export/rows/pass.h"

#include "read/task-names.h"
#include "table/events/pass.h"

/* After every id of an event. */
#define UNREADABLE (UINT16_MAX + 1)
/* How many events ahead their bytes are fetched. */
#define PREFETCH_LEAD 8

struct slot {
	struct rows rows;
	struct tdat_buffer out;
	struct row items[TDAT_BATCH_CAPACITY];
	size_t turn_count;
	uint16_t turns[TDAT_BATCH_CAPACITY]; /* the rows that need one */
} TDAT_APART;

/* What the formats do not see. */
struct run {
	struct export_pass pass;
	struct slot *slots;
	struct tdat_tables *tables;
	pthread_mutex_t lock; /* for adding types */
	TDAT_ARRAY(struct row_type *) types;
	const struct row_type *_Atomic *by_id;
	struct tdat_formatter **formatters; /* by thread; made when needed */
	atomic_size_t unreadable_count;
	bool must_repeat;
};

static struct tdat_error *add_type(struct run *run, const struct tdat_table *table, size_t id)
{
	struct row_type *type;
	struct tdat_error *err;

	if (!tdat_array_reserve(&run->types, run->types.count + 1))
		return tdat_error_nomem();
	if ((err = tdat_row_type_new(table, &type)))
		return err;
	run->types.items[run->types.count++] = type;
	type->tells_names =
		table->type && tdat_task_names_learns_from(run->pass.tasks, table->type->id);
	if (!(err = run->pass.writer->add_type(&run->pass, type)))
		run->by_id[id] = type;
	return err;
}

static struct tdat_error *get_type(struct run *run, const struct tdat_table *table,
				   const struct row_type **type)
{
	const size_t id = table->type ? table->type->id : UNREADABLE;
	struct tdat_error *err = NULL;

	pthread_mutex_lock(&run->lock);
	if (!run->by_id[id])
		err = add_type(run, table, id);
	pthread_mutex_unlock(&run->lock);
	*type = run->by_id[id];
	return err;
}

/* For an event that is among the first of its id, or that its type does not accept. */
static struct tdat_error *find_type(struct run *run, const struct tdat_event *event,
				    const struct row_type **type)
{
	struct tdat_error *err = get_type(run, tdat_tables_of_id(run->tables, event->id), type);

	if (err || tdat_event_is(event, (*type)->handle))
		return err;
	run->unreadable_count++;
	return get_type(run, tdat_tables_unreadable(run->tables), type);
}

static struct tdat_error *make_row(struct run *run, const struct tdat_event *event, struct row *row)
{
	const struct row_type *type = run->by_id[event->id];
	struct tdat_error *err;

	if (unlikely(!type || !tdat_type_accepts(type->handle, event)) &&
	    (err = find_type(run, event, &type)))
		return err;
	*row = (struct row){
		.event = event,
		.type = type,
		.needs_turn =
			event->flags & TDAT_EVENT_AFTER_LOSS ||
			(type->tells_names && tdat_task_names_is_news(run->pass.tasks, event)),
	};
	return NULL;
}

static struct tdat_error *survey(void *context, const struct tdat_batch *batch, unsigned int thread)
{
	struct run *run = context;
	struct slot *slot = &run->slots[batch->slot];
	struct tdat_error *err;
	size_t turn_count = 0;

	for (size_t i = 0; i < batch->count; i++) {
		/* Blocks are filled on other threads, and together they outgrow the cache. */
		__builtin_prefetch(batch->events[MIN(i + PREFETCH_LEAD, batch->count - 1)]->data);
		if ((err = make_row(run, batch->events[i], &slot->items[i])))
			return err;
	}
	slot->rows = (struct rows){
		.items = slot->items,
		.count = batch->count,
		.slot = batch->slot,
		.out = &slot->out,
	};
	run->pass.writer->survey(&run->pass, &slot->rows);
	for (size_t i = 0; i < batch->count; i++) {
		slot->turns[turn_count] = (uint16_t)i;
		turn_count += slot->items[i].needs_turn;
	}
	slot->turn_count = turn_count;
	return NULL;
}

/* A damaged trace is read to its end all the same, so that each warning comes once. */
static struct tdat_error *meet_loss(struct run *run)
{
	run->pass.may_assume_no_loss = false;
	run->must_repeat = run->pass.assumes_no_loss && !tdat_reader_damaged(run->pass.reader);
	return run->must_repeat ? tdat_error_new(TDAT_ERR_CANCELED, "events were lost") : NULL;
}

/* This is no lane of the handover, since it may read ahead, which tells the caller of progress. */
static struct tdat_error *settle(void *context, const struct tdat_batch *batch)
{
	struct run *run = context;
	struct slot *slot = &run->slots[batch->slot];
	struct tdat_error *err = NULL;

	slot->rows.first = batch->first;
	for (size_t i = 0; !err && i < slot->turn_count; i++) {
		const struct row *row = &slot->items[slot->turns[i]];

		if (row->event->flags & TDAT_EVENT_AFTER_LOSS)
			err = meet_loss(run);
		if (!err && row->type->tells_names)
			err = tdat_task_names_learn(run->pass.tasks, row->event);
		err = err ?: run->pass.writer->settle(&run->pass, &slot->rows, slot->turns[i]);
	}
	return err;
}

static struct tdat_error *process(void *context, const struct tdat_batch *batch,
				  unsigned int thread)
{
	struct run *run = context;

	return run->pass.writer->process(&run->pass, &run->slots[batch->slot].rows, thread);
}

static struct tdat_error *finish(void *context, const struct tdat_batch *batch)
{
	struct run *run = context;

	return tdat_destination_write(run->pass.destination, &run->slots[batch->slot].out);
}

struct tdat_error *tdat_pass_text(struct export_pass *pass, const struct row *row,
				  unsigned int thread, struct tdat_span *text)
{
	struct tdat_formatter **formatter =
		&container_of(pass, struct run, pass)->formatters[thread];
	struct tdat_error *err;

	if (!*formatter && (err = tdat_formatter_create(pass->reader, NULL, formatter)))
		return err;
	return tdat_formatter_text(*formatter, row->event, text);
}

static struct tdat_error *allocate(struct run *run)
{
	struct export_pass *pass = &run->pass;

	pass->private_data = calloc(1, pass->writer->private_size);
	run->slots = tdat_calloc_apart(pass->slots, sizeof(*run->slots));
	run->by_id = calloc(UNREADABLE + 1, sizeof(*run->by_id));
	run->formatters = calloc(pass->threads, sizeof(*run->formatters));
	if (!pass->private_data || !run->slots || !run->by_id || !run->formatters)
		return tdat_error_nomem();
	return tdat_task_names_create(pass->reader, &pass->tasks)
		       ?: tdat_tables_open(pass->reader, &run->tables);
}

static void release(struct run *run)
{
	struct export_pass *pass = &run->pass;

	tdat_array_for_each(type, &run->types) {
		if ((*type)->private_data)
			pass->writer->release_type(*type);
		free(*type);
	}
	for (unsigned int i = 0; run->slots && i < pass->slots; i++)
		tdat_buffer_release(&run->slots[i].out);
	for (unsigned int i = 0; run->formatters && i < pass->threads; i++)
		tdat_formatter_free(run->formatters[i]);
	tdat_task_names_free(pass->tasks);
	tdat_tables_close(run->tables);
	free(run->types.items);
	free(pass->private_data);
	free(run->slots);
	free(run->formatters);
	free(run->by_id);
}

static struct tdat_error *write_rows(struct run *run)
{
	static const struct tdat_handover handover = { .survey = survey, .lanes = 1 };
	static const struct tdat_batch_ops ops = { sizeof(ops), settle, process, finish };
	struct export_pass *pass = &run->pass;
	const struct row_writer *writer = pass->writer;
	struct tdat_error *err = writer->begin(pass);

	err = err ?: tdat_cursor_run_with(pass->cursor, &handover, &ops, run);
	if (run->must_repeat) {
		tdat_error_free(TDAT_TAKE(err));
	} else if (!err && pass->assumes_no_loss && tdat_cursor_loss(pass->cursor, 0)) {
		run->must_repeat = true;
		tdat_cursor_quiet_damage(pass->cursor);
	}
	if (!err && !run->must_repeat)
		err = writer->end(pass);
	writer->release(pass);
	return err;
}

static struct tdat_error *run_once(const struct export_pass *pass, bool *must_repeat)
{
	struct run run = { .pass = *pass, .lock = PTHREAD_MUTEX_INITIALIZER };
	struct tdat_error *err = allocate(&run) ?: write_rows(&run);

	*must_repeat = run.must_repeat;
	if (!err && !run.must_repeat)
		tdat_destination_pass_on(pass->destination,
					 tdat_unreadable_warning(run.unreadable_count));
	release(&run);
	return err;
}

struct tdat_error *tdat_pass_run(const struct row_writer *writer, struct destination *destination,
				 struct tdat_cursor *cursor)
{
	struct export_pass pass = {
		.writer = writer,
		.destination = destination,
		.cursor = cursor,
		.reader = tdat_cursor_reader(cursor, 0),
		.threads = tdat_cursor_threads(cursor),
		.slots = tdat_cursor_slots(cursor),
		.may_assume_no_loss = destination->file && tdat_sink_can_restart(destination->file),
	};
	bool must_repeat;
	struct tdat_error *err = run_once(&pass, &must_repeat);

	if (!must_repeat)
		return err;
	pass.may_assume_no_loss = false;
	pass.has_started_over = true;
	tdat_sink_restart(destination->file);
	return tdat_cursor_restart(cursor) ?: run_once(&pass, &must_repeat);
}
