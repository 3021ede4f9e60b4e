// SPDX-License-Identifier: MIT
/*
 * Readings of perf's counters as tracks of rates. A value on a track holds from its time on, and a
 * reading tells of the interval before it. So each reading gives a value at the time of the last.
 */
#include "export/perfetto.h"
#include "utf8.h"

enum {
	TRACK_NAME = 2,
	TRACK_THREAD = 4,
	TRACK_PARENT = 5,
	TRACK_COUNTER = 8,
	THREAD_PID = 1,
	THREAD_TID = 2,

	PACKET_TRACK_EVENT = 11,
	VALUE_TYPE = 9,
	VALUE_TRACK = 11,
	VALUE_DOUBLE = 44,
	TYPE_COUNTER = 4,
};

enum {
	COUNTER,
	VALUE,
	ENABLED,
	RUNNING,
	PER_CPU,
	AT
};

#define NS_PER_SECOND 1e9

/* All but the time are sums from the counter's start. */
struct reading {
	uint64_t time;
	uint64_t value;
	uint64_t enabled;
	uint64_t running;
};

/* One counter of one thread or CPU. */
struct series {
	uint64_t track;
	struct reading last;
};

struct thread {
	int32_t pid;
	uint64_t time; /* of its first reading */
};

struct tdat_error *perfetto_counters_init(struct perfetto_counters *own, struct tdat_reader *reader)
{
	static const char *const fields[] = { "counter", "value", "enabled", "running",
					      "per_cpu", "at",	  NULL };

	return wanted_type_find(reader, "perf", "perf_counter", fields, &own->type);
}

static uint64_t thread_track(int32_t pid)
{
	return key_of_pair(TRACK_OF_THREAD, (uint32_t)pid);
}

static bool counts_time(struct tdat_span counter)
{
	return counter.size && memmem(counter.data, counter.size, "-clock", strlen("-clock"));
}

static void add_track(struct buffer *out, const struct series *series, struct tdat_span counter,
		      const struct tdat_event *event, bool per_cpu)
{
	size_t packet = perfetto_open_packet(out), track = proto_open(out, PACKET_TRACK);
	size_t name = proto_open(out, TRACK_NAME);

	buffer_add_utf8(out, counter);
	buffer_add_text(out, counts_time(counter) ? " %" : "/s");
	if (per_cpu)
		buffer_printf(out, " on CPU %u", tdat_event_cpu(event));
	proto_close(out, name);
	proto_add_integer(out, TRACK_ID, series->track);
	if (!per_cpu)
		proto_add_integer(out, TRACK_PARENT, thread_track(tdat_event_pid(event)));
	proto_close(out, proto_open(out, TRACK_COUNTER));
	proto_close(out, track);
	proto_close(out, packet);
}

static void add_value(struct buffer *out, const struct series *series, uint64_t time, double value)
{
	size_t packet = perfetto_open_packet(out), event;

	proto_add_integer(out, PACKET_TIMESTAMP, time);
	event = proto_open(out, PACKET_TRACK_EVENT);
	proto_add_integer(out, VALUE_TYPE, TYPE_COUNTER);
	proto_add_integer(out, VALUE_TRACK, series->track);
	proto_add_double(out, VALUE_DOUBLE, value);
	proto_close(out, event);
	proto_close(out, packet);
}

static struct series *find_series(struct perfetto_counters *own, struct tdat_span counter,
				  const struct tdat_event *event, bool per_cpu)
{
	uint32_t owner = per_cpu ? tdat_event_cpu(event) : (uint32_t)tdat_event_pid(event);
	uint32_t *number = stack_map_get(&own->names, key_of_text(counter), sizeof(*number));

	if (!number)
		return NULL;
	*number = *number ?: (uint32_t)own->names.count;
	return stack_map_get(&own->series, key_of_pair(*number << 1 | per_cpu, owner),
			     sizeof(struct series));
}

static struct tdat_error *note_thread(struct perfetto_counters *own, const struct tdat_event *event)
{
	int32_t pid = tdat_event_pid(event);
	size_t known = own->threads.count;
	struct thread *thread = stack_map_get(&own->threads, (uint32_t)pid, sizeof(*thread));

	if (!thread)
		return out_of_memory();
	if (own->threads.count > known)
		*thread = (struct thread){ .pid = pid, .time = tdat_event_time(event) };
	return NULL;
}

/* A CPU's counter is enabled all the time, but a thread's only while the thread runs. */
static uint64_t estimate_start(const struct reading *first, uint64_t first_seen)
{
	uint64_t start = first->time > first->enabled ? first->time - first->enabled : 0;

	return first_seen < start ? first_seen : start;
}

static bool goes_back(const struct reading *last, const struct reading *now)
{
	return now->value < last->value || now->enabled < last->enabled ||
	       now->running < last->running;
}

/* Where counters took turns on the hardware, the count is scaled to the whole time. */
static double count_between(const struct reading *last, const struct reading *now)
{
	double count = (double)(now->value - last->value);

	if (now->running == last->running)
		return count;
	return count * (double)(now->enabled - last->enabled) /
	       (double)(now->running - last->running);
}

static void add_interval(struct buffer *out, struct series *series, const struct reading *now,
			 double unit, uint64_t earliest)
{
	const struct reading *last = &series->last;

	/* An interval that has no length, or in which the counter had no turn, joins the next. */
	if (now->time <= last->time ||
	    (now->running == last->running && now->enabled != last->enabled))
		return;
	add_value(out, series, last->time > earliest ? last->time : earliest,
		  unit * count_between(last, now) / (double)(now->time - last->time));
	series->last = *now;
}

struct tdat_error *perfetto_counters_add(struct perfetto_counters *own, const struct row *row,
					 const struct task_table *tasks, struct buffer *out)
{
	const struct tdat_field *const *fields = own->type.fields;
	const struct tdat_event *event = row->event;
	struct tdat_span counter = tdat_field_string(fields[COUNTER], event);
	bool per_cpu = tdat_field_uint(fields[PER_CPU], event);
	const struct reading now = {
		.time = tdat_event_time(event),
		.value = tdat_field_uint(fields[VALUE], event),
		.enabled = tdat_field_uint(fields[ENABLED], event),
		.running = tdat_field_uint(fields[RUNNING], event),
	};
	struct series *series;

	if (tdat_field_string(fields[AT], event).size)
		return NULL;
	if (!(series = find_series(own, counter, event, per_cpu)))
		return out_of_memory();
	if (!series->track) {
		series->track = key_of_pair(TRACK_OF_SERIES, (uint32_t)own->series.count);
		series->last.time = estimate_start(&now, task_table_first_time(tasks, event));
		add_track(out, series, counter, event, per_cpu);
	} else if (goes_back(&series->last, &now)) {
		/* Another thread has got the id. */
		series->last = (struct reading){ .time = series->last.time };
	}
	add_interval(out, series, &now, counts_time(counter) ? 100 : NS_PER_SECOND, own->earliest);
	return per_cpu ? NULL : note_thread(own, event);
}

/* Only at the end is it settled which process a thread is in. */
static void add_thread(struct buffer *out, const struct thread *thread, int32_t process)
{
	size_t packet = perfetto_open_packet(out), track, message;

	proto_add_integer(out, PACKET_TIMESTAMP, thread->time);
	track = proto_open(out, PACKET_TRACK);
	proto_add_integer(out, TRACK_ID, thread_track(thread->pid));
	message = proto_open(out, TRACK_THREAD);
	proto_add_integer(out, THREAD_PID, (uint64_t)process);
	proto_add_integer(out, THREAD_TID, (uint64_t)thread->pid);
	proto_close(out, message);
	proto_close(out, track);
	proto_close(out, packet);
}

void perfetto_counters_end(const struct perfetto_counters *own, struct task_table *tasks,
			   struct buffer *out)
{
	const struct series *series = (const void *)own->series.records.data;
	const struct thread *threads = (const void *)own->threads.records.data;

	for (size_t i = 0; i < own->series.count; i++) {
		if (series[i].last.time >= own->earliest)
			add_value(out, &series[i], series[i].last.time, 0);
	}
	for (size_t i = 0; i < own->threads.count; i++) {
		int32_t process = task_table_process(tasks, threads[i].pid);

		task_table_set_process(tasks, threads[i].pid, process);
		add_thread(out, &threads[i], process);
	}
}

void perfetto_counters_release(struct perfetto_counters *own)
{
	stack_map_release(&own->names);
	stack_map_release(&own->series);
	stack_map_release(&own->threads);
}
