// SPDX-License-Identifier: MIT
/*
 * Perfetto takes the names of tasks from scheduling events. Other names, and the processes of
 * threads, need a process tree, which must give each thread a process even if none is known. If
 * Perfetto learns of another process later it splits the thread in two, so the tree is dated at the
 * task's last event.
 */
#include "analysis/processes.h"
#include "export/perfetto/perfetto.h"

enum {
	TREE_THREAD = 2,
	THREAD_TID = 1,
	THREAD_NAME = 2,
	THREAD_TGID = 3,

	TRACK_PROCESS = 3,
	PROCESS_PID = 1,
	PROCESS_NAME = 6
};

/* The kernel's PID_MAX_LIMIT. Only the pages of the table that are in use take memory. */
#define PID_LIMIT (1 << 22)
#define MOST_ANCESTORS 64

struct task_table {
	struct task {
		uint64_t first_time;
		uint64_t last_time;
		int32_t process; /* or the thread that made this one; 0 if neither is known */
		atomic_bool has_events;
		atomic_bool is_named;
		bool is_process;
		bool is_counted;
		bool is_born; /* Perfetto has seen it start, and names its process */
	} by_pid[PID_LIMIT];
	struct tdat_processes listed;
};

struct naming {
	const struct task_table *table;
	struct destination *destination;
	struct tdat_buffer packets;
};

static bool is_task(int64_t pid)
{
	return pid > 0 && pid < PID_LIMIT;
}

struct tdat_error *tdat_task_table_create(struct tdat_reader *reader, struct task_table **table)
{
	*table = calloc(1, sizeof(**table));
	return *table ? tdat_processes_read(&(*table)->listed, reader) : tdat_error_nomem();
}

void tdat_task_table_free(struct task_table *table)
{
	if (table)
		tdat_processes_release(&table->listed);
	free(table);
}

void tdat_task_table_see(struct task_table *table, const struct tdat_event *event)
{
	int32_t pid = tdat_event_pid(event);

	if (!is_task(pid))
		return;
	table->by_pid[pid].last_time = event->time;
	if (table->by_pid[pid].has_events)
		return;
	table->by_pid[pid].first_time = event->time;
	table->by_pid[pid].has_events = true;
	tdat_task_table_set_process(table, pid, tdat_processes_find(&table->listed, pid));
}

bool tdat_task_table_is_new(const struct task_table *table, int32_t pid)
{
	return is_task(pid) && !table->by_pid[pid].has_events;
}

void tdat_task_table_set_process(struct task_table *table, int32_t pid, int32_t process)
{
	if (!is_task(pid) || !is_task(process))
		return;
	table->by_pid[pid].process = process;
	table->by_pid[process].is_process = true;
	if (!table->by_pid[process].has_events)
		table->by_pid[process].first_time = table->by_pid[pid].last_time;
}

void tdat_task_table_set_creator(struct task_table *table, int64_t pid, int32_t creator)
{
	if (is_task(pid))
		table->by_pid[pid].process = creator;
}

void tdat_task_table_set_named(struct task_table *table, int64_t pid)
{
	if (is_task(pid) && !table->by_pid[pid].is_named)
		table->by_pid[pid].is_named = true;
}

void tdat_task_table_set_born(struct task_table *table, int64_t pid)
{
	if (is_task(pid))
		table->by_pid[pid].is_born = true;
}

bool tdat_task_table_is_born(const struct task_table *table, int64_t pid)
{
	return is_task(pid) && table->by_pid[pid].is_born;
}

void tdat_task_table_set_counted(struct task_table *table, int32_t pid)
{
	if (is_task(pid))
		table->by_pid[pid].is_counted = true;
}

bool tdat_task_table_is_counted(const struct task_table *table, int64_t pid)
{
	return is_task(pid) && table->by_pid[pid].is_counted;
}

uint64_t tdat_task_table_first_time(const struct task_table *table, const struct tdat_event *event)
{
	int32_t pid = tdat_event_pid(event);

	return is_task(pid) ? table->by_pid[pid].first_time : event->time;
}

int32_t tdat_task_table_process(const struct task_table *table, int32_t pid)
{
	/* Ids that were used again can make a circle. */
	for (int steps = 0; steps < MOST_ANCESTORS && is_task(pid); steps++) {
		int32_t process = table->by_pid[pid].process;

		if (!process || process == pid)
			break;
		pid = process;
	}
	return pid;
}

/* @name may be NULL. */
static void add_thread(struct tdat_buffer *out, const struct task_table *table, int32_t pid,
		       const char *name)
{
	size_t packet = perfetto_open_packet(out), tree, thread;

	tdat_proto_add_integer(out, PACKET_TIMESTAMP, table->by_pid[pid].last_time);
	tree = tdat_proto_open(out, PACKET_PROCESS_TREE);
	thread = tdat_proto_open(out, TREE_THREAD);
	tdat_proto_add_integer(out, THREAD_TID, (uint64_t)pid);
	if (name)
		tdat_proto_add_string(out, THREAD_NAME, tdat_text_span(name));
	tdat_proto_add_integer(out, THREAD_TGID, (uint64_t)tdat_task_table_process(table, pid));
	tdat_proto_close(out, thread);
	tdat_proto_close(out, tree);
	tdat_proto_close(out, packet);
}

/* As a track, since in a process tree it would need its parent. */
static void add_process(struct tdat_buffer *out, const struct task_table *table, int32_t pid,
			const char *name)
{
	size_t packet = perfetto_open_packet(out), track, process;

	tdat_proto_add_integer(out, PACKET_TIMESTAMP, table->by_pid[pid].first_time);
	track = tdat_proto_open(out, PACKET_TRACK);
	tdat_proto_add_integer(out, TRACK_ID, tdat_key_of_pair(TRACK_OF_PROCESS, (uint32_t)pid));
	process = tdat_proto_open(out, TRACK_PROCESS);
	tdat_proto_add_integer(out, PROCESS_PID, (uint64_t)pid);
	tdat_proto_add_string(out, PROCESS_NAME, tdat_text_span(name));
	tdat_proto_close(out, process);
	tdat_proto_close(out, track);
	tdat_proto_close(out, packet);
}

static struct tdat_error *write_name(void *context, int32_t pid, const char *name)
{
	struct naming *naming = context;
	const struct task *task = is_task(pid) ? &naming->table->by_pid[pid] : NULL;
	struct tdat_buffer *out = &naming->packets;

	if (task && task->has_events && !task->is_named)
		add_thread(out, naming->table, pid, name);
	if (task && task->is_process && !task->is_born)
		add_process(out, naming->table, pid, name);
	return tdat_destination_write(naming->destination, out);
}

struct tdat_error *tdat_task_table_write(const struct task_table *table, struct export_pass *pass)
{
	struct naming naming = { .table = table, .destination = pass->destination };
	struct tdat_error *err;

	tdat_array_for_each(thread, &table->listed.threads)
		if (thread->process && is_task(thread->pid) &&
		    table->by_pid[thread->pid].has_events)
			add_thread(&naming.packets, table, thread->pid, NULL);
	err = tdat_destination_write(pass->destination, &naming.packets)
		      ?: tdat_task_names_walk(pass->tasks, write_name, &naming);
	tdat_buffer_release(&naming.packets);
	return err;
}
