// SPDX-License-Identifier: MIT
/*
 * The scheduler's switches and wakeups, which also tell the names of tasks:
 *
 *	trace-cmd:230 [120] S ==> swapper/1:0 [120]
 *	rcuc/0:23 [98] CPU:000
 */
#include "text/builtin/builtin.h"
#include "text/triples.h"

/* Each task is three fields in a row. */
enum {
	COMM,
	PID,
	PRIO,
	TASK_FIELDS
};
enum {
	PREV = 0,
	NEXT = TASK_FIELDS,
	PREV_STATE = 2 * TASK_FIELDS
};
enum {
	WOKEN = 0,
	SUCCESS = TASK_FIELDS,
	TARGET_CPU
};

/* For the numbers and punctuation of a line. */
#define FIXED_ROOM (8 * (size_t)TDAT_NUMBER_SIZE)
#define MAX_SWITCH_SIZE 256
#define STATE_BITS 16

/* The letters of the common states: none of the bits, and each one alone. */
struct state_table {
	struct state_text {
		char letters[TDAT_COPY_UNIT - 1];
		uint8_t length; /* 0 if they do not fit */
	} texts[1 + STATE_BITS];
};

static inline struct tdat_span comm_of(const struct tdat_renderer *renderer,
				       const struct tdat_event *event, unsigned int task)
{
	const struct tdat_field *field = &renderer->fields[task + COMM];
	struct tdat_span comm = { event->data + field->offset, field->size };

	if (unlikely(field->place != TDAT_FIELD_FIXED))
		tdat_field_locate(field, event, &comm);
	return comm;
}

static inline struct tdat_error *note_name(const struct tdat_renderer *renderer,
					   const struct tdat_batch *batch, size_t place,
					   struct tdat_findings *findings, unsigned int task)
{
	const struct tdat_event *event = batch->events[place];
	struct tdat_tasks *tasks = renderer->input->tasks;
	int32_t pid = (int32_t)tdat_value(renderer, event, task + PID);
	struct tdat_naming *naming;

	if (likely(tdat_tasks_find(tasks, pid)))
		return NULL;
	if (!(naming = tdat_array_push(&findings->namings)))
		return tdat_error_nomem();
	*naming =
		(struct tdat_naming){ tasks, comm_of(renderer, event, task), pid, (uint32_t)place };
	return NULL;
}

static struct tdat_error *observe_switch(const struct tdat_renderer *renderer,
					 const struct tdat_batch *batch, size_t *place,
					 struct tdat_findings *findings)
{
	return note_name(renderer, batch, *place, findings, PREV)
		       ?: note_name(renderer, batch, *place, findings, NEXT);
}

static struct tdat_error *observe_wakeup(const struct tdat_renderer *renderer,
					 const struct tdat_batch *batch, size_t *place,
					 struct tdat_findings *findings)
{
	return note_name(renderer, batch, *place, findings, WOKEN);
}

/*
 * The meaning of the state bits has changed many times, and only the file's print format knows
 * it. So print a blank record that has this state, and keep the word after "prev_state=".
 */
static bool put_state_by_format(const struct tdat_renderer *renderer, uint64_t state,
				struct tdat_symbol_cache *symbols, struct tdat_buffer *out)
{
	static const char key[] = "prev_state=";
	const struct tdat_field *field = &renderer->fields[PREV_STATE];
	uint8_t record[MAX_SWITCH_SIZE + TDAT_EVENT_SLACK] = { 0 };
	size_t size = renderer->type->min_size, start = out->size;
	const uint8_t *word, *end = NULL;

	if (!renderer->program || size > MAX_SWITCH_SIZE || field->size > sizeof(state))
		return false;
	tdat_store(record + field->offset, field->size, state, field->big_endian);
	tdat_program_run(renderer->program, (struct tdat_span){ record, size }, 0, symbols, out);
	tdat_put_char(out, ' ');
	if (out->failed)
		return false;
	word = memmem(out->data + start, out->size - start, key, strlen(key));
	if (word) {
		word += strlen(key);
		end = memchr(word, ' ', (size_t)(out->data + out->size - word));
	}
	out->size = start;
	if (!end || end == word)
		return false;
	memmove(out->data + start, word, (size_t)(end - word));
	out->size += (size_t)(end - word);
	return true;
}

static void put_state(const struct tdat_renderer *renderer, uint64_t state,
		      struct tdat_symbol_cache *symbols, struct tdat_buffer *out)
{
	/* Those of the kernels whose format does not name the field. */
	static const char early_letters[] = "SDTtZXxW";
	size_t start = out->size;

	if (put_state_by_format(renderer, state, symbols, out))
		return;
	for (unsigned int bit = 0; early_letters[bit]; bit++) {
		if (!(state >> bit & 1))
			continue;
		if (out->size > start)
			tdat_put_char(out, '|');
		tdat_put_char(out, early_letters[bit]);
	}
	if (out->size == start)
		tdat_put_char(out, 'R');
}

static struct tdat_error *set_up_switch(struct tdat_renderer *renderer)
{
	TDAT_AUTO(tdat_freep) struct tdat_symbol_cache *symbols = calloc(1, sizeof(*symbols));
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer letters = { 0 };
	struct state_table *table = calloc(1, sizeof(*table));

	renderer->named[0] = renderer->fields[PREV + PID];
	renderer->named[1] = renderer->fields[NEXT + PID];
	renderer->tables = table;
	if (!table || !symbols)
		return tdat_error_nomem();
	for (size_t i = 0; i < ARRAY_SIZE(table->texts); i++) {
		struct state_text *text = &table->texts[i];

		letters.size = 0;
		put_state(renderer, UINT64_C(1) << i >> 1, symbols, &letters);
		if (letters.failed || letters.size > sizeof(text->letters))
			continue;
		memcpy(text->letters, letters.data, letters.size);
		text->length = (uint8_t)letters.size;
	}
	return tdat_buffer_error(&letters);
}

static struct tdat_error *set_up_wakeup(struct tdat_renderer *renderer)
{
	renderer->named[0] = renderer->named[1] = renderer->fields[WOKEN + PID];
	return NULL;
}

static const struct state_text *common_state(const struct state_table *table, uint64_t state)
{
	const struct state_text *text;

	if (state & (state - 1) || state >> STATE_BITS)
		return NULL;
	text = &table->texts[__builtin_ffs((int)state)];
	return text->length ? text : NULL;
}

struct task {
	struct tdat_span comm;
	int64_t pid;
	int32_t prio;
};

static inline __attribute__((always_inline)) struct task
task_of(const struct tdat_renderer *renderer, const struct tdat_event *event, unsigned int task)
{
	return (struct task){ comm_of(renderer, event, task),
			      (int64_t)tdat_value(renderer, event, task + PID),
			      (int32_t)tdat_value(renderer, event, task + PRIO) };
}

/* "comm:pid [prio]" */
static inline __attribute__((always_inline)) char *emit_task(char *to, struct task task)
{
	to = tdat_emit_string(to, task.comm.data, task.comm.size);
	*to++ = ':';
	to = tdat_emit_literal(tdat_emit_signed(to, task.pid), " [");
	return tdat_emit_literal(tdat_emit_small(to, task.prio), "]");
}

static void print_switch(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	const struct tdat_event *event = line->event;
	struct task prev = task_of(renderer, event, PREV), next = task_of(renderer, event, NEXT);
	uint64_t state = tdat_value(renderer, event, PREV_STATE);
	const struct state_text *text = common_state(renderer->tables, state);
	size_t room = FIXED_ROOM + prev.comm.size + next.comm.size;
	char *to = tdat_output_begin(line->out, room);

	if (!to)
		return;
	to = tdat_emit_literal(emit_task(to, prev), " ");
	if (likely(text)) {
		to = tdat_emit_unit(to, text, text->length);
	} else {
		tdat_output_end(line->out, to);
		put_state(renderer, state, line->symbols, line->out);
		if (!(to = tdat_output_begin(line->out, room)))
			return;
	}
	tdat_output_end(line->out, emit_task(tdat_emit_literal(to, " ==> "), next));
}

static void print_wakeup(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	const struct tdat_event *event = line->event;
	struct task woken = task_of(renderer, event, WOKEN);
	char *to = tdat_output_begin(line->out, FIXED_ROOM + woken.comm.size);

	if (!to)
		return;
	to = emit_task(to, woken);
	if (renderer->fields[SUCCESS].size) {
		to = tdat_emit_literal(to, " success=");
		to = tdat_emit_small(to, (int64_t)tdat_value(renderer, event, SUCCESS));
	}
	if (renderer->fields[TARGET_CPU].size) {
		to = tdat_emit_literal(to, " CPU:");
		to = tdat_emit_cpu(to, tdat_value(renderer, event, TARGET_CPU));
	}
	tdat_output_end(line->out, to);
}

#define WAKEUP(event)                                                                     \
	{                                                                                 \
		.system = "sched", .name = (event),                                       \
		.fields = { "comm", "pid", "prio", "?success", "?target_cpu" },           \
		.setup = set_up_wakeup, .observe = observe_wakeup, .print = print_wakeup, \
	}

const struct tdat_builtin tdat_sched_builtins[] = {
	{
		.system = "sched",
		.name = "sched_switch",
		.fields = { "prev_comm", "prev_pid", "prev_prio", "next_comm", "next_pid",
			    "next_prio", "prev_state" },
		.setup = set_up_switch,
		.observe = observe_switch,
		.print = print_switch,
	},
	WAKEUP("sched_wakeup"),
	WAKEUP("sched_wakeup_new"),
	{ 0 },
};
