// SPDX-License-Identifier: MIT
/*
 * Perfetto takes the names of tasks from scheduling events. The others need a process tree, which
 * must give each thread a process, though a trace does not list those. If Perfetto learns of
 * another process later it splits the thread in two, so a name is dated at the task's last event.
 */
#include "export/perfetto.h"

enum {
	TREE_THREAD = 2,
	THREAD_TID = 1,
	THREAD_NAME = 2,
	THREAD_TGID = 3
};

/* The kernel's PID_MAX_LIMIT. Only the pages of the table that are in use take memory. */
#define PID_LIMIT (1 << 22)

struct task_table {
	struct task {
		uint64_t last_time;
		int32_t process; /* as its markers say, or 0 */
		bool has_events;
		bool is_named;
	} by_pid[PID_LIMIT];
};

struct naming {
	const struct task_table *table;
	struct destination *destination;
	struct buffer packet;
};

static bool is_task(int64_t pid)
{
	return pid > 0 && pid < PID_LIMIT;
}

struct task_table *task_table_create(void)
{
	return calloc(1, sizeof(struct task_table));
}

void task_table_see(struct task_table *table, const struct tdat_event *event)
{
	int32_t pid = tdat_event_pid(event);

	if (is_task(pid)) {
		table->by_pid[pid].last_time = tdat_event_time(event);
		table->by_pid[pid].has_events = true;
	}
}

void task_table_set_process(struct task_table *table, int32_t pid, int32_t process)
{
	if (is_task(pid) && process)
		table->by_pid[pid].process = process;
}

void task_table_set_named(struct task_table *table, int64_t pid)
{
	if (is_task(pid))
		table->by_pid[pid].is_named = true;
}

static struct tdat_error *write_name(void *context, int32_t pid, const char *name)
{
	struct naming *naming = context;
	const struct task *task = is_task(pid) ? &naming->table->by_pid[pid] : NULL;
	struct buffer *out = &naming->packet;
	size_t packet, tree, thread;

	if (!task || !task->has_events || task->is_named)
		return NULL;
	out->size = 0;
	packet = perfetto_open_packet(out);
	proto_add_integer(out, PACKET_TIMESTAMP, task->last_time);
	tree = proto_open(out, PACKET_PROCESS_TREE);
	thread = proto_open(out, TREE_THREAD);
	proto_add_integer(out, THREAD_TID, (uint64_t)pid);
	proto_add_string(out, THREAD_NAME, text_span(name));
	proto_add_integer(out, THREAD_TGID, (uint64_t)(task->process ?: pid));
	proto_close(out, thread);
	proto_close(out, tree);
	proto_close(out, packet);
	return buffer_error(out) ?: destination_write(naming->destination, buffer_span(out));
}

struct tdat_error *task_table_write(const struct task_table *table, struct export *export)
{
	struct naming naming = { .table = table, .destination = export->destination };
	struct tdat_error *err = tdat_task_names_walk(export->inputs->tasks, write_name, &naming);

	buffer_release(&naming.packet);
	return err;
}
