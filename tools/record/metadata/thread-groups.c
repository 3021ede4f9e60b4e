// SPDX-License-Identifier: MIT
#include "record/metadata/thread-groups.h"

/* The kernel's PID_MAX_LIMIT. Only the pages of the table that are in use take memory. */
#define PID_LIMIT (1 << 22)
/* Two lines have told readers that the id was used again, and more would tell them nothing. */
#define SEVERAL_PROCESSES (-1)
/* As 0, but /proc need not be asked again. */
#define GONE (-2)
/* For the births and deaths of a thousand threads on each CPU between two checkpoints. */
#define RING_KIB 64

/* The rings wake nobody: they are read at the checkpoints. */
void thread_groups_watch(struct thread_groups *groups)
{
	const struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.task = 1,
	};

	if (pids_are_global())
		tdat_error_free(rings_open_everywhere(&groups->rings, RING_KIB, &attr));
	groups->must_scan = groups->rings.count;
}

static bool is_thread(pid_t tid)
{
	return tid > 0 && tid < PID_LIMIT;
}

static void state(struct thread_groups *groups, pid_t tid, pid_t pid)
{
	if (!is_thread(tid) || groups->stated[tid] == pid ||
	    groups->stated[tid] == SEVERAL_PROCESSES)
		return;
	groups->stated[tid] = groups->stated[tid] > 0 ? SEVERAL_PROCESSES : pid;
	tdat_buffer_printf(&groups->lines, "%d %d\n", tid, pid);
}

/* A process may end at any moment, and /proc may be missing. Neither is an error. */
static void scan(struct thread_groups *groups)
{
	struct int_array pids = { 0 }, tids = { 0 };

	tdat_error_free(list_processes(&pids));
	tdat_array_for_each(pid, &pids) {
		tids.count = 0;
		tdat_error_free(list_threads(*pid, &tids));
		tdat_array_for_each(tid, &tids)
			state(groups, *tid, *pid);
	}
	free(pids.items);
	free(tids.items);
	groups->must_scan = false;
}

static struct tdat_error *take_record(void *context, struct ring *ring,
				      const struct perf_event_header *record)
{
	const struct task_record *task = (const struct task_record *)record;
	struct thread_groups *groups = context;

	if (record->type == PERF_RECORD_FORK)
		state(groups, task->tid, task->pid);
	groups->must_scan |= record->type == PERF_RECORD_LOST;
	return record->type == PERF_RECORD_EXIT ? array_append(&groups->ended, task->tid) : NULL;
}

/* The id may be another thread's by now, so the name must fit. /proc adds to those of kworkers. */
static pid_t process_of(pid_t tid, const char *traced_name)
{
	char name[TASK_NAME_SIZE];
	pid_t pid = 0;

	if (task_name(tid, name) && !strncmp(name, traced_name, strlen(traced_name)))
		tdat_error_free(task_process(tid, &pid));
	return pid;
}

/* With rings, this is for threads made on a CPU that came online later: perf tells of none. */
static struct tdat_error *look_up(struct thread_groups *groups, const char *line)
{
	char *rest;
	const pid_t tid = (pid_t)strtol(line, &rest, 10);
	pid_t pid;

	if (*rest++ != ' ' || !is_thread(tid) || (groups->rings.count && groups->stated[tid]))
		return NULL;
	if (!(pid = process_of(tid, rest))) {
		groups->stated[tid] = groups->stated[tid] ?: GONE;
		return NULL;
	}
	state(groups, tid, pid);
	/* Without rings nothing tells of its end, but it is named again while it has events. */
	return groups->rings.count ? NULL : array_append(&groups->ended, tid);
}

static struct tdat_error *gather(struct thread_groups *groups, const char *tasks)
{
	TDAT_AUTO(tdat_freep) char *copy = NULL;
	struct tdat_error *err = NULL;

	if (!groups->stated && !(groups->stated = calloc(PID_LIMIT, sizeof(*groups->stated))))
		return tdat_error_nomem();
	if ((err = rings_read(&groups->rings, take_record, groups)))
		return err;
	if (groups->must_scan)
		scan(groups);
	if (!(copy = strdup(tasks)))
		return tdat_error_nomem();
	for (char *rest = copy, *line; !err && (line = next_line(&rest));)
		err = look_up(groups, line);
	return err;
}

struct tdat_error *thread_groups_write(struct thread_groups *groups, const char *tasks,
				       struct tdat_writer *writer, bool forgets)
{
	/* An end waits for one call, since another CPU's ring may have had the birth too late. */
	struct int_array ended = groups->ended;
	struct tdat_error *err;

	if (!groups->rings.count && !pids_are_global())
		return NULL;
	groups->ended = (struct int_array){ 0 };
	if (!(err = gather(groups, tasks)) && !(err = tdat_buffer_error(&groups->lines)))
		err = tdat_writer_add_lines(writer, TDAT_ID_PROCESSES,
					    tdat_buffer_span(&groups->lines));
	groups->lines.size = 0;
	tdat_array_for_each(tid, &ended) {
		if (forgets && is_thread(*tid)) {
			tdat_writer_end_thread(writer, *tid);
			groups->stated[*tid] = GONE;
		}
	}
	free(ended.items);
	return err;
}

void thread_groups_release(struct thread_groups *groups)
{
	rings_close(&groups->rings);
	free(groups->stated);
	tdat_buffer_release(&groups->lines);
	free(groups->ended.items);
}
