/* SPDX-License-Identifier: MIT */
/* What the parts of the Perfetto export share. The numbers are those of Perfetto's schema. */
#ifndef TDAT_EXPORT_PERFETTO_PERFETTO_H
#define TDAT_EXPORT_PERFETTO_PERFETTO_H

#include <tracedat/symbol.h>

#include "analysis/intervals/intervals.h"
#include "export/perfetto/protobuf.h"
#include "export/rows/pass.h"

/* Perfetto refuses a trace that has a higher one. */
#define PERFETTO_LAST_CPU 1023u

enum {
	TRACE_PACKET = 1,

	PACKET_FTRACE_EVENTS = 1,
	PACKET_PROCESS_TREE = 2,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_SYSTEM_INFO = 45,
	PACKET_TRACK = 60,

	TRACK_ID = 1,

	INTERNED_ID = 1,
	INTERNED_TEXT = 2,

	EVENT_TIMESTAMP = 1,
	EVENT_PID = 2,
	EVENT_PRINT = 3,
	EVENT_SCHED_SWITCH = 4,
	EVENT_SCHED_WAKEUP = 17,
	EVENT_SCHED_WAKING = 20,
	EVENT_SOFTIRQ_ENTRY = 24,
	EVENT_IRQ_ENTRY = 36,
	EVENT_SCHED_WAKEUP_NEW = 114,
	EVENT_NEW_TASK = 235,
	EVENT_GENERIC = 327,
	EVENT_CALL_ENTRY = 437,
};

/* The upper half of a track's id. */
enum {
	TRACK_OF_SERIES,
	TRACK_OF_THREAD,
	TRACK_OF_PROCESS
};

/* Start a TracePacket; tdat_proto_close() ends it. All are of one sequence, and share its symbols.
 */
static inline size_t perfetto_open_packet(struct tdat_buffer *out)
{
	size_t packet = tdat_proto_open(out, TRACE_PACKET);

	tdat_proto_add_integer(out, PACKET_SEQUENCE_ID, 1);
	return packet;
}

/* In a packet's interned data: give @text an id in the table that is the field @number. */
static inline void perfetto_intern_text(struct tdat_buffer *out, unsigned int number, uint64_t id,
					struct tdat_span text)
{
	size_t item = tdat_proto_open(out, number);

	tdat_proto_add_integer(out, INTERNED_ID, id);
	tdat_proto_add_string(out, INTERNED_TEXT, text);
	tdat_proto_close(out, item);
}

/* kernel.c: which kernel made the trace. */

/* The bit of prev_state that means "preempted": in the trace, and where Perfetto will look. */
struct preempt_bits {
	uint64_t recorded;
	uint64_t expected;
};

/* Append the packet that starts a trace. */
struct tdat_error *tdat_perfetto_add_system_info(struct tdat_buffer *out,
						 struct tdat_reader *reader,
						 struct preempt_bits *bits);

/* native.c: the events that Perfetto has a message for. */

/* Perfetto pairs up the events of a topic, so on each CPU it may hear of them only once. */
enum topic {
	TOPIC_NONE,
	TOPIC_SWITCH,
	TOPIC_WAKING,
	TOPIC_WAKEUP,
	TOPIC_FREQUENCY,
	TOPIC_IDLE,
	TOPIC_IRQ,
	TOPIC_SOFTIRQ,
	TOPIC_WORK,
	TOPIC_NEW_TASK,
	TOPIC_FREE_TASK,
	TOPIC_SYSCALL,
	TOPIC_GRAPH,
	TOPIC_COUNT,
};

#define NATIVE_MAX_FIELDS 7

/* A type's fields, matched with those of a message. */
struct native {
	const struct message *message; /* NULL if none fits */
	unsigned int number;	       /* of the message in FtraceEvent */
	enum topic topic;
	enum tdat_interval_kind begins; /* 0 unless it is the entry of a call or an interrupt */
	const struct tdat_field *fields[NATIVE_MAX_FIELDS];
	/* Each may be NULL. */
	const struct tdat_field *symbol;     /* an address, whose name Perfetto has to be told */
	const struct tdat_field *named_task; /* a task that Perfetto learns the name of */
};

void tdat_perfetto_native_match(struct native *native, const struct row_type *type);

/* Append @event as the field @number of an FtraceEvent; or nothing, if a value does not fit. */
bool tdat_perfetto_native_add(struct tdat_buffer *out, const struct native *native,
			      unsigned int number, const struct tdat_event *event,
			      const struct preempt_bits *bits);

/* The field of that name and kind, or NULL. */
const struct tdat_field *tdat_perfetto_find_field(const struct row_type *type, const char *name,
						  enum tdat_field_kind kind);

/* slices.c: which calls and interrupts may become slices. */

#define SLICE_TIME_BITS 17

/* Zeroed at first. The caller releases .broken. */
struct perfetto_slices {
	atomic_bool has_begun;
	TDAT_MAP(bool) broken; /* the keys of the entries whose intervals are not whole */
	/* By a hash of their times, which spares most others the search. */
	bool may_be_broken[1 << SLICE_TIME_BITS];
};

/* At the @time of the first event that .begins something. */
struct tdat_error *tdat_perfetto_slices_begin(struct perfetto_slices *slices,
					      struct export_pass *pass, uint64_t time);

/* After that, on any thread: whether such an event may begin a slice. */
bool tdat_perfetto_slice_is_whole(const struct perfetto_slices *slices, const struct native *native,
				  const struct tdat_event *event);

/* generic.c: any event, as names and values. */

struct generic {
	struct tdat_buffer name;  /* encoded */
	struct tdat_buffer *keys; /* the encoded name of each column */
	bool shows_symbols;
};

/* One thread's recent symbols. Zeroed, it is empty. */
#define SYMBOL_CACHE_BITS 13
struct symbol_cache {
	struct tdat_symbol_info items[1 << SYMBOL_CACHE_BITS];
	unsigned int instances[1 << SYMBOL_CACHE_BITS];
} TDAT_APART;

static inline size_t hash_address(uint64_t address, unsigned int bits)
{
	return (size_t)(address * 0x9e3779b97f4a7c15 >> (64 - bits));
}

/* tdat_perfetto_generic_release() follows, also after a failure. */
struct tdat_error *tdat_perfetto_generic_describe(struct generic *generic,
						  const struct row_type *type);
void tdat_perfetto_generic_release(struct generic *generic, const struct row_type *type);

struct tdat_error *tdat_perfetto_generic_add(struct tdat_buffer *out, const struct generic *generic,
					     const struct export_pass *pass, const struct row *row,
					     struct symbol_cache *symbols);

/* marker.c: text from trace_marker and trace_printk(). */

/* Append a print event: @text itself if Perfetto can parse it, or else an instant of that name. */
void tdat_perfetto_marker_add(struct tdat_buffer *out, struct tdat_span text);

/* The same for the "FUNCTION: message" that a report makes of trace_printk(). */
void tdat_perfetto_marker_add_printk(struct tdat_buffer *out, struct tdat_span text);

/* The process that a marker puts its thread in, or 0. */
int32_t tdat_perfetto_marker_process(struct tdat_span text);

/* tasks.c: the processes of threads, and names for those that no event names. */

struct task_table;

/* tdat_task_table_free() follows, also after a failure. */
struct tdat_error *tdat_task_table_create(struct tdat_reader *reader, struct task_table **table);
void tdat_task_table_free(struct task_table *table);

/* Any thread may call these two, while one calls the others. */
bool tdat_task_table_is_new(const struct task_table *table, int32_t pid);
void tdat_task_table_set_named(struct task_table *table, int64_t pid);

/* It must see at least each task's first and last event. */
void tdat_task_table_see(struct task_table *table, const struct tdat_event *event);
void tdat_task_table_set_process(struct task_table *table, int32_t pid, int32_t process);
/* @creator has made the thread @pid, so they are of one process. */
void tdat_task_table_set_creator(struct task_table *table, int64_t pid, int32_t creator);
void tdat_task_table_set_born(struct task_table *table, int64_t pid);
/* A counted task has had a perf_counter event. */
void tdat_task_table_set_counted(struct task_table *table, int32_t pid);
bool tdat_task_table_is_born(const struct task_table *table, int64_t pid);
bool tdat_task_table_is_counted(const struct task_table *table, int64_t pid);
/* The time of the first event of @event's task, which the table has seen. */
uint64_t tdat_task_table_first_time(const struct task_table *table, const struct tdat_event *event);
/* A task of no known process is taken for one of its own. */
int32_t tdat_task_table_process(const struct task_table *table, int32_t pid);
struct tdat_error *tdat_task_table_write(const struct task_table *table, struct export_pass *pass);

/* samples.c and counters.c: perf's events. Their handlers append whole packets to .out. */

/* The caller sets the first three, and zeroes the rest. */
struct perfetto_samples {
	struct tdat_reader *reader;
	struct task_table *tasks;
	struct tdat_buffer *out;

	TDAT_MAP(struct known_address) addresses;
	TDAT_MAP(uint32_t) mappings; /* their ids, by the file's name */
	TDAT_MAP(uint32_t) frames;   /* their ids, by name and file */
	TDAT_MAP(bool) calls;	     /* whether a stack that ends there is defined */
	TDAT_ARRAY(uint32_t) stack;  /* the frames of the sample at hand, the outermost first */
	uint32_t frame_count;
	uint64_t forgotten_calls;
	uint64_t periods[PERFETTO_LAST_CPU + 1];
};

/* For the samples of CPUs that Perfetto has. */
extern const struct tdat_handler tdat_perfetto_sample_handlers[];
void tdat_perfetto_samples_release(struct perfetto_samples *samples);

/* Likewise. */
struct perfetto_counters {
	uint64_t earliest; /* the time of the export's first event */
	struct task_table *tasks;
	struct tdat_buffer *out;

	TDAT_MAP(uint32_t) names;
	TDAT_MAP(struct series) series;
	TDAT_MAP(struct counted_thread) threads;
};

extern const struct tdat_handler tdat_perfetto_counter_handlers[];
void tdat_perfetto_counters_end(const struct perfetto_counters *counters, struct tdat_buffer *out);
void tdat_perfetto_counters_release(struct perfetto_counters *counters);

/* plan.c: what becomes of each row. */

/* The .private_data of a row's type. */
struct perfetto_type {
	struct native native;
	struct generic generic;
	const struct tdat_field *marker;      /* the text of a print event */
	const struct tdat_field *clone_flags; /* of task_newtask */
	bool is_printk;
	bool is_sample;
	bool is_counter;
};

/* A sample is a packet of its own, and is in no bundle. */
static inline bool perfetto_is_sample(const struct row *row)
{
	const struct perfetto_type *type = row->type->private_data;

	return type->is_sample && row->event->origin->cpu <= PERFETTO_LAST_CPU;
}

/* An event of a CPU that Perfetto does not have goes to its last. */
static inline unsigned int perfetto_cpu(const struct tdat_event *event)
{
	return MIN(event->origin->cpu, PERFETTO_LAST_CPU);
}

struct perfetto_plan;

/* tdat_perfetto_plan_free() follows, also after a failure. */
struct tdat_error *tdat_perfetto_plan_new(struct export_pass *pass, struct perfetto_plan **plan);
void tdat_perfetto_plan_free(struct perfetto_plan *plan);

/* These take part in the calls of struct row_writer. The first sets all but .generic. */
void tdat_perfetto_plan_add_type(const struct perfetto_plan *plan, struct row_type *type);
void tdat_perfetto_plan_survey(struct perfetto_plan *plan, const struct rows *rows);
struct tdat_error *tdat_perfetto_plan_settle(struct perfetto_plan *plan, const struct rows *rows,
					     unsigned int index);
struct tdat_error *tdat_perfetto_plan_end(struct perfetto_plan *plan);

/* In .process, once for each row: the field of FtraceEvent that it becomes. */
unsigned int tdat_perfetto_plan_message(struct perfetto_plan *plan, const struct rows *rows,
					unsigned int index);

#endif
