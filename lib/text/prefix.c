// SPDX-License-Identifier: MIT
#include "text/prefix.h"

#include "container/container.h"
#include "text/escape.h"

#define COMM_WIDTH 16
#define SHORT_COMM_WIDTH 8
#define SECONDS_WIDTH 5
#define COUNTER_WIDTH 12
#define DIFFERENCE_WIDTH 9
#define NS_PER_SECOND 1000000000u
/* For the columns from the task to the difference, if the task's fits a slot. */
#define COLUMNS_ROOM 192

/* The top instance speaks for the file, but another may count ticks beside its nanoseconds. */
static bool shows_seconds(const struct tdat_input *input, unsigned int instance)
{
	const char *top = tdat_reader_instance(input->reader, 0)->clock;
	const char *own = tdat_reader_instance(input->reader, instance)->clock;
	bool is_converted = !tdat_clock_counts_nanoseconds(top) || !strcmp(top, "tsc2nsec");

	return input->nanosecond_clock && (is_converted || tdat_clock_counts_nanoseconds(own));
}

struct tdat_printer *tdat_printer_new(const struct tdat_input *input)
{
	struct tdat_printer *printer =
		tdat_allocate_table(sizeof(*printer) + input->instance_count * sizeof(bool));

	if (printer) {
		printer->input = input;
		printer->opts = input->settings->opts;
		printer->name_slots = tdat_name_slots(&printer->names);
		printer->room = input->name_size + COLUMNS_ROOM;
		printer->is_plain = !printer->opts.latency_columns && !printer->opts.flags_column &&
				    !printer->opts.time_differences && !input->name_size;
		for (unsigned int i = 0; i < input->instance_count; i++)
			printer->is_plain &= printer->shows_seconds[i] = shows_seconds(input, i);
	}
	return printer;
}

static char *emit_input_name(char *to, const struct tdat_input *input,
			     const struct tdat_event *event)
{
	size_t size = input->name_size;

	return size ? tdat_emit_slack(to, input->names.data + event->origin->instance * size, size)
		    : to;
}

void tdat_put_input_name(const struct tdat_input *input, const struct tdat_event *event,
			 struct tdat_buffer *out)
{
	char *to = tdat_output_begin(out, input->name_size);

	if (to)
		tdat_output_end(out, emit_input_name(to, input, event));
}

/* Append the task column the slow way, and keep it in @slot if it fits. */
static void put_task(struct tdat_printer *printer, struct tdat_task_slot *slot, int32_t pid,
		     const struct tdat_line *line)
{
	const struct tdat_task_name *name = tdat_tasks_find(printer->input->tasks, pid);
	bool known = name && name->known_from <= line->number;
	const char *comm = known ? name->text : TDAT_UNNAMED_TASK;
	bool is_short = printer->opts.latency_columns;
	struct tdat_buffer *out = line->out;
	size_t start = out->size, pid_start;

	tdat_put_string(out, comm, is_short ? SHORT_COMM_WIDTH : strlen(comm));
	if (printer->opts.escape_names)
		tdat_escape_newlines(out, start);
	tdat_output_align(out, start, is_short ? SHORT_COMM_WIDTH : COMM_WIDTH);
	tdat_put_char(out, '-');
	pid_start = out->size;
	tdat_put_signed(out, pid);
	tdat_output_align(out, pid_start, -5);
	tdat_put_char(out, ' ');
	if (out->failed || out->size - start > sizeof(slot->text))
		return;

	slot->pid = pid;
	slot->length = (uint32_t)(out->size - start);
	memcpy(slot->text, out->data + start, slot->length);
	slot->first = known ? name->known_from : 0;
	if (known)
		slot->count = UINT64_MAX - slot->first;
	else
		slot->count = name ? name->known_from : printer->observed;
}

/* The value of a common field, which a damaged record may be too short for. */
static inline int32_t common_value(const struct tdat_field *field, const struct tdat_event *event,
				   int32_t otherwise)
{
	return tdat_field_fits(field, event) ? (int32_t)tdat_field_number(field, event) : otherwise;
}

/* A counter that only some kernels have. */
static char *emit_optional(char *to, const struct tdat_field *field, const struct tdat_event *event)
{
	int32_t value = common_value(field, event, -1);

	if (!field->size)
		return to;
	return value < 0 ? tdat_emit_literal(to, ".") : tdat_emit_decimal(to, (uint32_t)value);
}

static inline unsigned int bit(uint32_t flags, enum tdat_context_flag flag)
{
	return !!(flags & flag);
}

/* The letters are the kernel's: see Documentation/trace/ftrace.rst there. */
static char *emit_flags(char *to, const struct tdat_renderer *renderer,
			const struct tdat_event *event)
{
	static const char counts[] = ".123456789abcdef";
	uint32_t flags = (uint32_t)common_value(&renderer->flags, event, 0);
	uint32_t preempt = (uint32_t)common_value(&renderer->preempt_count, event, 0);

	/* Real-time kernels that had this field were older than BH_OFF, and used its bit. */
	if (renderer->migrate_disable.size && flags & TDAT_BH_OFF)
		flags = (flags & ~(uint32_t)TDAT_BH_OFF) | TDAT_NEED_RESCHED_LAZY;
	*to++ = ".dbD"[bit(flags, TDAT_IRQS_OFF) | bit(flags, TDAT_BH_OFF) << 1];
	*to++ = ".nlbpNLB"[bit(flags, TDAT_NEED_RESCHED) | bit(flags, TDAT_NEED_RESCHED_LAZY) << 1 |
			   bit(flags, TDAT_PREEMPT_RESCHED) << 2];
	*to++ = ".hsHzZzZ"[bit(flags, TDAT_IN_HARDIRQ) | bit(flags, TDAT_IN_SOFTIRQ) << 1 |
			   bit(flags, TDAT_IN_NMI) << 2];
	*to++ = counts[preempt & 0xf];
	*to++ = counts[preempt >> 4 & 0xf];
	to = emit_optional(to, &renderer->migrate_disable, event);
	return emit_optional(to, &renderer->lock_depth, event);
}

static char *emit_cpu_and_flags(char *to, const struct tdat_printer *printer,
				const struct tdat_renderer *renderer,
				const struct tdat_event *event)
{
	unsigned int cpu = event->origin->cpu;

	if (!printer->opts.latency_columns) {
		to = tdat_emit_cpu(tdat_emit_literal(to, "["), cpu);
		to = tdat_emit_literal(to, "]");
		if (!printer->opts.flags_column)
			return to;
		return emit_flags(tdat_emit_literal(to, " "), renderer, event);
	}
	to = tdat_emit_small(tdat_emit_fill(to, ' ', (size_t)(cpu < 10) + (cpu < 100)), cpu);
	if (printer->opts.style != TDAT_TEXT_FIELDS)
		return emit_flags(to, renderer, event);
	return tdat_emit_0x(tdat_emit_literal(to, "-"),
			    (uint32_t)common_value(&renderer->flags, event, 0));
}

/* Make the printer's second the one of @time, as it is rounded for printing. */
static void enter_second(struct tdat_printer *printer, uint64_t time)
{
	uint64_t rounding = printer->opts.nanoseconds ? 0 : 500, second;
	char *to;

	if (time - printer->second_start < printer->second_span)
		return;
	second = (time + rounding) / NS_PER_SECOND;
	to = tdat_emit_literal(printer->second_text, " ");
	to = tdat_emit_literal(tdat_emit_decimal_padded(to, second, SECONDS_WIDTH, ' '), ".");
	printer->second_length = (size_t)(to - printer->second_text);
	printer->second_start = second * NS_PER_SECOND - rounding;
	printer->second_span = MIN(NS_PER_SECOND, UINT64_MAX - second * NS_PER_SECOND);
}

static uint64_t to_microseconds(uint64_t time)
{
	return (time + 500) / 1000;
}

char *tdat_emit_time_difference(char *to, const struct tdat_printer *printer,
				const struct tdat_event *event)
{
	uint64_t time = event->time, last = printer->last_time;
	const char *start = to;

	if (!printer->opts.nanoseconds && printer->shows_seconds[event->origin->instance]) {
		time = to_microseconds(time);
		last = to_microseconds(last);
	}
	if (last) {
		to = tdat_emit_signed(tdat_emit_literal(to, " (+"), (int64_t)(time - last));
		*to++ = ')';
	}
	return tdat_emit_pad(to, start, DIFFERENCE_WIDTH);
}

/* All that follows the task. The printer's second is the event's. */
static char *emit_after_task(char *to, struct tdat_printer *printer,
			     const struct tdat_renderer *renderer, const struct tdat_event *event)
{
	to = emit_cpu_and_flags(to, printer, renderer, event);
	if (printer->shows_seconds[event->origin->instance])
		to = tdat_emit_fraction(
			tdat_emit_unit(to, printer->second_text, printer->second_length), printer,
			(uint32_t)(event->time - printer->second_start));
	else
		to = tdat_emit_decimal_padded(to, event->time, COUNTER_WIDTH, ' ');
	*to++ = ':';
	if (printer->opts.time_differences)
		to = tdat_emit_time_difference(to, printer, event);
	printer->last_time = event->time;
	return tdat_emit_slack(to, renderer->label.data, renderer->label.size);
}

char *tdat_emit_any_prefix(char *to, struct tdat_printer *printer, const struct tdat_prefix *prefix)
{
	size_t task_length = prefix->task->length;

	to = emit_input_name(to, printer->input, prefix->event);
	memcpy(to, prefix->task->text, sizeof(prefix->task->text));
	return emit_after_task(to + task_length, printer, prefix->renderer, prefix->event);
}

void tdat_put_prefix(struct tdat_printer *printer, const struct tdat_renderer *renderer,
		     const struct tdat_line *line)
{
	int32_t pid = common_value(&renderer->pid, line->event, -1);
	struct tdat_task_slot *task = &printer->tasks[(uint32_t)pid % TDAT_TASK_SLOTS];
	char *to;

	if (tdat_task_slot_has(task, pid, line->number))
		tdat_put(line->out, task->text, task->length);
	else
		put_task(printer, task, pid, line);
	enter_second(printer, line->event->time);
	if ((to = tdat_output_begin(line->out, printer->room + renderer->label.size)))
		tdat_output_end(line->out, emit_after_task(to, printer, renderer, line->event));
}
