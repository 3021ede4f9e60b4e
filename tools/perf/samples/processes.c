// SPDX-License-Identifier: MIT
#include "perf/samples/processes.h"

#include "system/clock.h"

struct mmap2_record {
	struct perf_event_header header;
	int32_t pid, tid;
	uint64_t start, size, file_offset;
	uint32_t major, minor;
	uint64_t inode, inode_generation;
	uint32_t protection, flags;
	char path[];
};

void processes_ask_for_records(struct perf_event_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	attr->sample_id_all = 1;
	attr->task = attr->comm = attr->comm_exec = attr->mmap = attr->mmap2 = 1;
}

struct tdat_error *processes_scan(struct processes *processes, const struct int_array *pids)
{
	struct int_array everyone = { 0 };
	struct tdat_error *err = pids->count ? NULL : list_processes(&everyone);

	if (!pids->count)
		pids = &everyone;
	tdat_array_for_each(pid, pids)
		if (!err && !(err = threads_scan(&processes->threads, *pid)))
			err = symbolizer_watch(processes->symbolizer, *pid);
	free(everyone.items);
	return err;
}

static struct tdat_error *take_fork(struct processes *processes, const struct task_record *record)
{
	struct tdat_error *err =
		threads_fork(&processes->threads, record->pid, record->tid, record->parent_tid);

	if (err || record->pid == record->parent_pid)
		return err;
	return symbolizer_fork(processes->symbolizer, record->parent_pid, record->pid);
}

static void take_exit(struct processes *processes, const struct task_record *record)
{
	if (threads_exit(&processes->threads, record->pid, record->tid))
		symbolizer_exit(processes->symbolizer, record->pid);
}

static struct tdat_error *take_comm(struct processes *processes, const struct comm_record *record)
{
	struct tdat_error *err =
		threads_rename(&processes->threads, record->pid, record->tid, record->name);

	if (err || !(record->header.misc & PERF_RECORD_MISC_COMM_EXEC))
		return err;
	return symbolizer_exec(processes->symbolizer, record->pid);
}

static struct tdat_error *take_mapping(struct processes *processes, uint64_t time,
				       const struct mmap2_record *record)
{
	/* The clocks drift apart, by the time spent suspended or by what NTP corrects. */
	const uint64_t age = excess(timeline_now(processes->timeline), time);
	const struct mapping mapping = {
		.start = record->start,
		.size = record->size,
		.file_offset = record->file_offset,
		.inode = record->inode,
		.time = clock_now_ns(CLOCK_MONOTONIC) - age,
		.path = record->path,
	};

	return symbolizer_map(processes->symbolizer, record->pid, &mapping);
}

struct tdat_error *processes_follow(struct processes *processes, uint64_t time,
				    const struct perf_event_header *record)
{
	switch (record->type) {
	case PERF_RECORD_FORK:
		return take_fork(processes, (const void *)record);
	case PERF_RECORD_EXIT:
		take_exit(processes, (const void *)record);
		return NULL;
	case PERF_RECORD_COMM:
		return take_comm(processes, (const void *)record);
	case PERF_RECORD_MMAP2:
		return take_mapping(processes, time, (const void *)record);
	case PERF_RECORD_LOST:
		symbolizer_lose(processes->symbolizer);
		return NULL;
	default:
		return NULL;
	}
}

void processes_release(struct processes *processes)
{
	threads_release(&processes->threads);
	symbolizer_free(processes->symbolizer);
}
