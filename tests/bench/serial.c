// SPDX-License-Identifier: MIT
/*
 * serial TRACE [report | perfetto | jsonl | csv | parquet | tables [TABLE]]
 *
 * Report, export or scan a trace on two threads. Print the share of the CPU time that only one
 * thread can spend, with the speed-ups that Amdahl's law predicts from it. Writing the output is
 * left out. Since it counts CPU time, the machine's load hardly matters.
 *
 * The linker passes some of the library's calls through the wrappers below. Serial are: all that
 * the calling thread does outside a pool; loading symbols and compiling formats, which others
 * wait for; and the turns in the handover's first lane and in the busiest of the others.
 */
#include <err.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>
#include <tracedat.h>

#include "container/model.h"
#include "event/lazy.h"
#include "io/atomic-folder.h"
#include "io/sink.h"
#include "read/cursor/batches.h"
#include "read/cursor/slice.h"
#include "text/renderer.h"

/* A new ld refuses hidden wrappers for the calls of shared libraries. */
#define WRAP(function)                                                                 \
	__attribute__((visibility("default"))) __typeof__(function) __real_##function, \
		__wrap_##function

WRAP(tdat_pool_wait);
WRAP(tdat_lazy_ready);
WRAP(tdat_model_section_body);
WRAP(tdat_renderer_new);
WRAP(tdat_atomic_folder_append);
WRAP(tdat_sink_write);
WRAP(tdat_slice_merge);
WRAP(sem_wait);
WRAP(sem_post);

#define THREADS 2

/* Nanoseconds. */
static int64_t caller_in_pool, writing, lanes[TDAT_MAX_LANES];
static _Atomic int64_t loading;

static _Thread_local int64_t turn_start;
static _Thread_local unsigned int next_lane, loading_depth;

static int64_t spent(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static int64_t spent_by_thread(void)
{
	return spent(CLOCK_THREAD_CPUTIME_ID);
}

void __wrap_tdat_pool_wait(struct tdat_pool *pool, struct tdat_task *task)
{
	if (tdat_task_done(task))
		return;
	caller_in_pool -= spent_by_thread();
	__real_tdat_pool_wait(pool, task);
	caller_in_pool += spent_by_thread();
}

static void begin_loading(void)
{
	if (!loading_depth++)
		loading -= spent_by_thread();
}

static void end_loading(void)
{
	if (!--loading_depth)
		loading += spent_by_thread();
}

bool __wrap_tdat_lazy_ready(struct tdat_lazy *lazy, tdat_lazy_build_fn *build)
{
	bool ready;

	if (lazy->done)
		return __real_tdat_lazy_ready(lazy, build);
	begin_loading();
	ready = __real_tdat_lazy_ready(lazy, build);
	end_loading();
	return ready;
}

struct tdat_error *__wrap_tdat_model_section_body(struct tdat_model *model, uint16_t id,
						  struct tdat_span *body)
{
	struct tdat_error *error;

	begin_loading();
	error = __real_tdat_model_section_body(model, id, body);
	end_loading();
	return error;
}

struct tdat_error *__wrap_tdat_renderer_new(struct tdat_input *input, uint16_t id,
					    struct tdat_renderer **renderer)
{
	struct tdat_error *error;

	begin_loading();
	error = __real_tdat_renderer_new(input, id, renderer);
	end_loading();
	return error;
}

struct tdat_error *__wrap_tdat_atomic_folder_append(const struct tdat_atomic_folder *folder,
						    const char *name, struct tdat_span bytes)
{
	struct tdat_error *error;

	writing -= spent_by_thread();
	error = __real_tdat_atomic_folder_append(folder, name, bytes);
	writing += spent_by_thread();
	return error;
}

void __wrap_tdat_sink_write(struct tdat_sink *sink, struct tdat_span bytes)
{
}

void __wrap_tdat_slice_merge(struct tdat_slice *slice)
{
	next_lane = 0;
	__real_tdat_slice_merge(slice);
}

int __wrap_sem_wait(sem_t *baton)
{
	int result = __real_sem_wait(baton);

	turn_start = spent_by_thread();
	return result;
}

int __wrap_sem_post(sem_t *baton)
{
	lanes[next_lane++] += spent_by_thread() - turn_start;
	return __real_sem_post(baton);
}

static void check(struct tdat_error *error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", tdat_error_message(error));
}

static struct tdat_error *discard(void *context, const void *bytes, size_t size)
{
	return NULL;
}

static struct tdat_cursor *open_cursor(struct tdat_reader *reader)
{
	const struct tdat_cursor_opts opts = { .size = sizeof(opts), .threads = THREADS };
	struct tdat_cursor *cursor;

	check(tdat_cursor_open(reader, &opts, &cursor));
	return cursor;
}

static void report(struct tdat_reader *reader)
{
	struct tdat_cursor *cursor = open_cursor(reader);

	check(tdat_report(cursor, NULL, discard, NULL));
	tdat_cursor_close(cursor);
}

/* The export is not finished, so nothing appears at @path. */
static void export(struct tdat_reader *reader, enum tdat_export_format format, const char *path)
{
	const struct tdat_exporter_opts opts = { .size = sizeof(opts),
						 .format = format,
						 .write = discard };
	struct tdat_cursor *cursor = open_cursor(reader);
	struct tdat_exporter *exporter;

	check(tdat_exporter_create(path, &opts, &exporter));
	check(tdat_exporter_add_events(exporter, cursor, NULL));
	writing -= spent_by_thread();
	tdat_exporter_close(exporter);
	writing += spent_by_thread();
	tdat_cursor_close(cursor);
}

/* Without a @name, all event tables. */
static void scan_tables(struct tdat_reader *reader, const char *name)
{
	const struct tdat_scan_opts opts = { .size = sizeof(opts), .threads = THREADS };
	const struct tdat_table *table = NULL;
	struct tdat_tables *tables;
	struct ArrowArray batch;
	struct tdat_scan *scan;

	check(tdat_tables_open(reader, &tables));
	check(tdat_scan_open(tables, &opts, &scan));
	if (name)
		check(tdat_tables_find(tables, name, &table));
	check(name ? tdat_scan_add(scan, table, NULL) : tdat_scan_add_all_events(scan));
	while (check(tdat_scan_next(scan, &table, &batch)), table)
		batch.release(&batch);
	tdat_scan_close(scan);
	tdat_tables_close(tables);
}

static void run(struct tdat_reader *reader, const char *job, const char *table)
{
	if (strcmp(job, "report") == 0)
		report(reader);
	else if (strcmp(job, "perfetto") == 0)
		export(reader, TDAT_EXPORT_PERFETTO, "serial.out");
	else if (strcmp(job, "jsonl") == 0)
		export(reader, TDAT_EXPORT_JSONL, NULL);
	else if (strcmp(job, "csv") == 0)
		export(reader, TDAT_EXPORT_CSV, "serial.out");
	else if (strcmp(job, "parquet") == 0)
		export(reader, TDAT_EXPORT_PARQUET, "serial.out");
	else if (strcmp(job, "tables") == 0)
		scan_tables(reader, table);
	else
		errx(EXIT_FAILURE, "there is no job '%s'", job);
}

static double speedup(double serial_share, unsigned int cores)
{
	return 1 / (serial_share + (1 - serial_share) / cores);
}

int main(int argc, char **argv)
{
	struct tdat_reader *reader;
	int64_t caller, busiest = 0;
	double total, share;

	if (argc < 2)
		errx(EXIT_FAILURE, "usage: serial TRACE [JOB [TABLE]]");
	check(tdat_reader_open(argv[1], NULL, &reader));
	run(reader, argc > 2 ? argv[2] : "report", argc > 3 ? argv[3] : NULL);
	tdat_reader_close(reader);

	caller = spent_by_thread() - caller_in_pool - writing;
	total = (double)(spent(CLOCK_PROCESS_CPUTIME_ID) - writing);
	for (size_t lane = 1; lane < TDAT_MAX_LANES; lane++)
		busiest = MAX(busiest, lanes[lane]);
	share = (double)(caller + loading + lanes[0] + busiest) / total;
	printf("%.1f%% of %.0f ms is serial (caller %.1f, loading %.1f, handover %.1f ms); "
	       "predicted: %.1fx on 16 cores, %.1fx on 64\n",
	       100 * share, total / 1e6, caller / 1e6, loading / 1e6, (lanes[0] + busiest) / 1e6,
	       speedup(share, 16), speedup(share, 64));
	return 0;
}
