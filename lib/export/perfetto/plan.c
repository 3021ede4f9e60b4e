// SPDX-License-Identifier: MIT
/*
 * What becomes of a row depends on earlier ones: which symbols Perfetto knows, which instance has a
 * topic, and so on. Most of that is settled once and then stays. So a survey can pass over the rows
 * that bring nothing new, however far it runs ahead of their turn. It may pick more rows than it
 * must, and more with more threads; their turns then change nothing.
 */
#include <inttypes.h>
#include <sched.h>

#include "export/perfetto/perfetto.h"
#include "read/cursor/cursor.h"

enum {
	INTERNED_KERNEL_SYMBOL = 26
};

#define INTERNED_BITS 18
/* How many places are tried for an address. One that finds none is interned again and again. */
#define INTERNED_PLACES 16
/* How many tasks a survey follows at once. */
#define RECENT_TASKS 1024

struct slot {
	/* Of the rows that have had a turn and whose message depends on their task's past. */
	uint16_t messages[TDAT_BATCH_CAPACITY];
	/* The rows that were made generic, in all batches of this slot. */
	uint64_t beyond_last_cpu, from_other_sources, without_slice;
} TDAT_APART;

struct perfetto_plan {
	struct export_pass *pass;
	struct slot *slots;
	struct task_table *tasks;
	struct perfetto_slices slices;
	struct tdat_dispatch sample_dispatch, counter_dispatch;
	struct perfetto_samples samples;
	struct perfetto_counters counters;
	_Atomic uint64_t first_waking; /* the number of that row, or UINT64_MAX */
	/* By CPU, 1 more than the instance that had the first event of each topic. */
	atomic_uint sources[PERFETTO_LAST_CPU + 1][TOPIC_COUNT];
	_Atomic uint64_t interned[(1 << INTERNED_BITS) + INTERNED_PLACES]; /* by hash */
};

struct tdat_error *tdat_perfetto_plan_new(struct export_pass *pass, struct perfetto_plan **out)
{
	struct perfetto_plan *plan = *out = calloc(1, sizeof(*plan));
	struct tdat_error *err;

	if (!plan || !(plan->slots = tdat_calloc_apart(pass->slots, sizeof(*plan->slots))))
		return tdat_error_nomem();
	if ((err = tdat_task_table_create(pass->reader, &plan->tasks)))
		return err;
	plan->pass = pass;
	plan->first_waking = UINT64_MAX;
	plan->samples.reader = pass->reader;
	plan->samples.tasks = plan->counters.tasks = plan->tasks;
	return tdat_dispatch_add(&plan->sample_dispatch, pass->reader,
				 tdat_perfetto_sample_handlers, &plan->samples)
		       ?: tdat_dispatch_add(&plan->counter_dispatch, pass->reader,
					    tdat_perfetto_counter_handlers, &plan->counters);
}

void tdat_perfetto_plan_free(struct perfetto_plan *plan)
{
	if (!plan)
		return;
	free(plan->slots);
	tdat_task_table_free(plan->tasks);
	tdat_map_release(&plan->slices.broken);
	tdat_dispatch_release(&plan->sample_dispatch);
	tdat_dispatch_release(&plan->counter_dispatch);
	tdat_perfetto_samples_release(&plan->samples);
	tdat_perfetto_counters_release(&plan->counters);
	free(plan);
}

static bool is_for(const struct tdat_dispatch *dispatch, const struct row_type *type)
{
	return type->handle && dispatch->number_by_id[type->handle->id];
}

void tdat_perfetto_plan_add_type(const struct perfetto_plan *plan, struct row_type *type)
{
	struct perfetto_type *own = type->private_data;

	tdat_perfetto_native_match(&own->native, type);
	if (own->native.number == EVENT_NEW_TASK)
		own->clone_flags =
			tdat_perfetto_find_field(type, "clone_flags", TDAT_FIELD_INTEGER);
	if (strcmp(type->system, "ftrace") == 0) {
		if (strcmp(type->name, "print") == 0)
			own->marker = tdat_perfetto_find_field(type, "buf", TDAT_FIELD_STRING);
		own->is_printk = !strcmp(type->name, "bprint") || !strcmp(type->name, "bputs");
	}
	own->is_sample = is_for(&plan->sample_dispatch, type);
	own->is_counter = is_for(&plan->counter_dispatch, type);
}

/* The place that has @address, or else the one to put it in. */
static _Atomic uint64_t *place_of_symbol(struct perfetto_plan *plan, uint64_t address)
{
	_Atomic uint64_t *place = &plan->interned[hash_address(address, INTERNED_BITS)];

	for (int tries = 1; tries < INTERNED_PLACES && *place != address && *place; tries++)
		place++;
	return place;
}

static bool is_birth(const struct native *native)
{
	return native->number == EVENT_NEW_TASK || native->number == EVENT_SCHED_WAKEUP_NEW;
}

static int32_t process_of_marker(const struct perfetto_type *type, const struct tdat_event *event)
{
	return type->marker ? tdat_perfetto_marker_process(tdat_field_string(type->marker, event))
			    : 0;
}

static bool may_bring_news(struct perfetto_plan *plan, const struct row *row)
{
	const struct perfetto_type *type = row->type->private_data;
	const struct native *native = &type->native;

	if (!native->message)
		return type->is_sample || type->is_counter || process_of_marker(type, row->event);
	if (native->symbol) {
		uint64_t address = tdat_field_integer(native->symbol, row->event);

		if (*place_of_symbol(plan, address) != address)
			return true;
	}
	return !plan->sources[perfetto_cpu(row->event)][native->topic] || is_birth(native) ||
	       (native->begins && !plan->slices.has_begun) ||
	       (native->number == EVENT_SCHED_WAKING && plan->first_waking == UINT64_MAX);
}

/* The table of tasks needs the first row of a new task, and the batch's last row of each. */
void tdat_perfetto_plan_survey(struct perfetto_plan *plan, const struct rows *rows)
{
	const bool big_endian = tdat_reader_info(plan->pass->reader)->big_endian;
	struct recent_task {
		int32_t pid;
		struct row *last;
	} recent[RECENT_TASKS] = { 0 };

	rows->items->needs_turn = true;
	for (struct row *row = rows->items; row < rows->items + rows->count; row++) {
		const int32_t pid = tdat_event_pid_in(row->event, big_endian);
		struct recent_task *task = &recent[(uint32_t)pid % RECENT_TASKS];

		if (unlikely(task->pid != pid)) {
			if (task->last)
				task->last->needs_turn = true;
			row->needs_turn |= tdat_task_table_is_new(plan->tasks, pid);
		}
		*task = (struct recent_task){ pid, row };
		row->needs_turn |= may_bring_news(plan, row);
	}
	for (size_t i = 0; i < RECENT_TASKS; i++)
		if (recent[i].last)
			recent[i].last->needs_turn = true;
}

/* Whether Perfetto may hear of @event by its own message. */
static bool is_heard(const struct perfetto_plan *plan, const struct native *native,
		     const struct tdat_event *event)
{
	const struct tdat_origin *origin = event->origin;

	return origin->cpu <= PERFETTO_LAST_CPU &&
	       (native->topic == TOPIC_NONE ||
		plan->sources[origin->cpu][native->topic] == origin->instance + 1);
}

static unsigned int settle_birth(struct task_table *tasks, const struct native *native,
				 const struct tdat_event *event)
{
	const int64_t pid = tdat_field_int(native->named_task, event);

	/* Perfetto passes over sched_wakeup_new, and takes a new task's state from task_newtask. */
	if (native->number == EVENT_SCHED_WAKEUP_NEW)
		return tdat_task_table_is_born(tasks, pid) ? native->number : EVENT_SCHED_WAKING;
	/* A thread's counters start just before this event, which would make it a second thread. */
	if (tdat_task_table_is_counted(tasks, pid))
		return EVENT_GENERIC;
	tdat_task_table_set_born(tasks, pid);
	return native->number;
}

/* An address without a symbol is left for Perfetto to show in hexadecimal. */
static struct tdat_error *intern_symbol(struct perfetto_plan *plan, unsigned int instance,
					uint64_t address, struct tdat_buffer *out)
{
	_Atomic uint64_t *place = place_of_symbol(plan, address);
	struct tdat_symbol_info symbol;
	struct tdat_error *err;
	size_t packet, data;

	if (*place == address)
		return NULL;
	if (!*place)
		*place = address;
	if ((err = tdat_reader_find_instance_symbol(plan->pass->reader, instance, address,
						    &symbol)) ||
	    !symbol.name.size)
		return err;
	packet = perfetto_open_packet(out);
	data = tdat_proto_open(out, PACKET_INTERNED_DATA);
	perfetto_intern_text(out, INTERNED_KERNEL_SYMBOL, address, symbol.name);
	tdat_proto_close(out, data);
	tdat_proto_close(out, packet);
	return NULL;
}

static struct tdat_error *settle_native(struct perfetto_plan *plan, const struct rows *rows,
					const struct native *native, unsigned int index)
{
	const struct tdat_event *event = rows->items[index].event;
	const struct tdat_origin *origin = event->origin;
	struct tdat_error *err = NULL;

	if (origin->cpu <= PERFETTO_LAST_CPU && !plan->sources[origin->cpu][native->topic])
		plan->sources[origin->cpu][native->topic] = origin->instance + 1;
	if (is_heard(plan, native, event)) {
		if (is_birth(native))
			plan->slots[rows->slot].messages[index] =
				(uint16_t)settle_birth(plan->tasks, native, event);
		if (native->number == EVENT_SCHED_WAKING && plan->first_waking == UINT64_MAX)
			plan->first_waking = rows->first + index;
		if (native->begins && !plan->slices.has_begun)
			err = tdat_perfetto_slices_begin(&plan->slices, plan->pass, event->time);
	}
	if (err || !native->symbol)
		return err;
	return intern_symbol(plan, origin->instance, tdat_field_integer(native->symbol, event),
			     rows->out);
}

static struct tdat_error *pass_to(const struct tdat_dispatch *dispatch, const struct row *row)
{
	struct tdat_match match = tdat_match_of(row->event);

	return tdat_dispatch(dispatch, &match);
}

struct tdat_error *tdat_perfetto_plan_settle(struct perfetto_plan *plan, const struct rows *rows,
					     unsigned int index)
{
	const struct row *row = &rows->items[index];
	const struct perfetto_type *type = row->type->private_data;
	const struct tdat_event *event = row->event;

	if (!index) {
		plan->samples.out = plan->counters.out = rows->out;
		if (!rows->first)
			plan->counters.earliest = event->time;
	}
	tdat_task_table_see(plan->tasks, event);
	if (type->clone_flags && tdat_field_uint(type->clone_flags, event) & CLONE_THREAD)
		tdat_task_table_set_creator(plan->tasks,
					    tdat_field_int(type->native.named_task, event),
					    tdat_event_pid(event));
	if (type->marker && event->origin->cpu <= PERFETTO_LAST_CPU)
		tdat_task_table_set_process(plan->tasks, tdat_event_pid(event),
					    process_of_marker(type, event));
	if (perfetto_is_sample(row))
		return pass_to(&plan->sample_dispatch, row);
	if (type->is_counter)
		return pass_to(&plan->counter_dispatch, row);
	return type->native.message ? settle_native(plan, rows, &type->native, index) : NULL;
}

static unsigned int make_generic(uint64_t *count)
{
	++*count;
	return EVENT_GENERIC;
}

static unsigned int choose_message(struct perfetto_plan *plan, const struct rows *rows,
				   unsigned int index)
{
	const struct tdat_event *event = rows->items[index].event;
	const struct perfetto_type *type = rows->items[index].type->private_data;
	const struct native *native = &type->native;
	struct slot *slot = &plan->slots[rows->slot];

	if (event->origin->cpu > PERFETTO_LAST_CPU)
		return make_generic(&slot->beyond_last_cpu);
	if (!native->message)
		return type->marker || type->is_printk ? EVENT_PRINT : EVENT_GENERIC;
	if (!is_heard(plan, native, event))
		return make_generic(&slot->from_other_sources);
	if (native->begins && !tdat_perfetto_slice_is_whole(&plan->slices, native, event))
		return make_generic(&slot->without_slice);
	/* Only sched_waking makes a thread runnable, so sched_wakeup stands in until one comes. */
	if (native->number == EVENT_SCHED_WAKEUP && rows->first + index < plan->first_waking)
		return EVENT_SCHED_WAKING;
	return is_birth(native) ? slot->messages[index] : native->number;
}

unsigned int tdat_perfetto_plan_message(struct perfetto_plan *plan, const struct rows *rows,
					unsigned int index)
{
	const struct tdat_event *event = rows->items[index].event;
	const struct perfetto_type *type = rows->items[index].type->private_data;
	const unsigned int message = choose_message(plan, rows, index);

	if (message == EVENT_SCHED_SWITCH)
		tdat_task_table_set_named(plan->tasks, tdat_event_pid(event));
	if (message != EVENT_GENERIC && type->native.named_task)
		tdat_task_table_set_named(plan->tasks,
					  tdat_field_int(type->native.named_task, event));
	return message;
}

static void warn_of_generic_rows(const struct perfetto_plan *plan)
{
	const struct destination *destination = plan->pass->destination;
	uint64_t beyond_last_cpu = 0, from_other_sources = 0, without_slice = 0;

	for (unsigned int i = 0; i < plan->pass->slots; i++) {
		beyond_last_cpu += plan->slots[i].beyond_last_cpu;
		from_other_sources += plan->slots[i].from_other_sources;
		without_slice += plan->slots[i].without_slice;
	}
	if (beyond_last_cpu)
		tdat_destination_warn(destination,
				      "Perfetto has no CPUs above %u: their %" PRIu64
				      " events are generic ones on that CPU",
				      PERFETTO_LAST_CPU, beyond_last_cpu);
	if (from_other_sources)
		tdat_destination_warn(destination,
				      "%" PRIu64
				      " events are generic, since another instance has their kind "
				      "on the same CPU",
				      from_other_sources);
	if (without_slice)
		tdat_destination_warn(
			destination,
			"%" PRIu64
			" calls and interrupts have no slice, since events were lost and their ends are not certain",
			without_slice);
}

struct tdat_error *tdat_perfetto_plan_end(struct perfetto_plan *plan)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer out = { 0 };

	warn_of_generic_rows(plan);
	tdat_perfetto_counters_end(&plan->counters, &out);
	return tdat_destination_write(plan->pass->destination, &out)
		       ?: tdat_task_table_write(plan->tasks, plan->pass);
}
