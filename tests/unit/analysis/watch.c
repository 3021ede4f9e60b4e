// SPDX-License-Identifier: MIT
/* Watching a live stream. Each is short enough to wait in a pipe. */
#include <unistd.h>

#include "base/util.h"
#include "support/unit.h"

#define TASK 7
#define THRESHOLD 100

struct recording {
	struct tdat_writer *writer;
	int pipe[2];
	unsigned int wakeup, change, tick;
	uint64_t judged_until;
};

static unsigned int declare(struct recording *rec, const char *name, size_t count,
			    const struct tdat_field_spec *fields)
{
	const struct tdat_type_spec type = { .size = sizeof(type),
					     .system = "sched",
					     .name = name,
					     .fields = fields,
					     .field_count = count };
	unsigned int id;

	assert_ok(tdat_writer_declare_type(rec->writer, &type, &id));
	return id;
}

/* The types come after the first watermark, as those of a module may. */
static struct recording start(const char *clock)
{
	static const struct tdat_field_spec woken[] = { { .name = "pid",
							  .kind = TDAT_FIELD_INTEGER } };
	static const struct tdat_field_spec changed[] = {
		{ .name = "prev_pid", .kind = TDAT_FIELD_INTEGER },
		{ .name = "next_pid", .kind = TDAT_FIELD_INTEGER },
		{ .name = "prev_state", .kind = TDAT_FIELD_INTEGER }
	};
	const struct tdat_machine machine = { .size = sizeof(machine),
					      .cpu_count = 2,
					      .clock = clock };
	const struct tdat_output_opts opts = { .size = sizeof(opts),
					       .container = TDAT_CONTAINER_STREAM };
	struct recording rec = { 0 };

	ck_assert_int_eq(pipe(rec.pipe), 0);
	assert_ok(tdat_writer_create_fd(rec.pipe[1], &machine, &opts, &rec.writer));
	assert_ok(tdat_writer_flush(rec.writer, 0));
	rec.wakeup = declare(&rec, "sched_wakeup", ARRAY_SIZE(woken), woken);
	rec.change = declare(&rec, "sched_switch", ARRAY_SIZE(changed), changed);
	rec.tick = declare(&rec, "tick", 0, NULL);
	return rec;
}

static void add(struct recording *rec, unsigned int id, unsigned int cpu, uint64_t time,
		int32_t from, int32_t to)
{
	const struct tdat_field_value values[] = { { .integer = (uint64_t)from },
						   { .integer = (uint64_t)to },
						   { .integer = 1 } };
	const struct tdat_event_spec event = { .size = sizeof(event),
					       .id = id,
					       .cpu = cpu,
					       .pid = id == rec->change ? from : 0,
					       .time = time,
					       .values = values };

	assert_ok(tdat_writer_add_event(rec->writer, &event));
}

/* TASK is woken on CPU 0, runs after @length, and goes back to sleep. */
static void add_wait(struct recording *rec, uint64_t start, uint64_t length)
{
	add(rec, rec->wakeup, 0, start, TASK, 0);
	add(rec, rec->change, 0, start + length, 0, TASK);
	add(rec, rec->change, 0, start + length + 1, TASK, 0);
}

static void note_watermark(void *rec, uint64_t watermark)
{
	((struct recording *)rec)->judged_until = watermark;
}

static struct tdat_error *watch(struct recording *rec, bool follow, struct tdat_watch_result *seen)
{
	const struct tdat_open_opts open = { .size = sizeof(open), .follow = follow };
	const struct tdat_watch_opts opts = { .size = sizeof(opts),
					      .threshold_ns = THRESHOLD,
					      .on_watermark = note_watermark,
					      .context = rec };
	struct tdat_reader *reader;
	struct tdat_cursor *cursor;
	struct tdat_error *err;

	assert_ok(tdat_writer_finish(rec->writer));
	tdat_writer_close(rec->writer);
	close(rec->pipe[1]);
	assert_ok(tdat_reader_open_fd(rec->pipe[0], &open, &reader));
	assert_ok(tdat_cursor_open(reader, NULL, &cursor));
	seen->size = sizeof(*seen);
	err = tdat_watch(cursor, &opts, seen);
	tdat_cursor_close(cursor);
	tdat_reader_close(reader);
	close(rec->pipe[0]);
	return err;
}

START_TEST(first_above_the_threshold_ends_it)
{
	static const uint64_t lengths[] = { 50, THRESHOLD, THRESHOLD + 1, 500 };
	struct recording rec = start("mono");
	struct tdat_watch_result seen;

	for (uint64_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		add_wait(&rec, 1000 * (i + 1), lengths[i]);
		assert_ok(tdat_writer_flush(rec.writer, 1000 * (i + 1) + 900));
	}
	assert_ok(watch(&rec, true, &seen));
	ck_assert_uint_eq(seen.count, 3);
	ck_assert_int_eq(seen.kind, TDAT_LATENCY_WAKEUP);
	ck_assert_int_eq(seen.pid, TASK);
	ck_assert_uint_eq(seen.start, 3000);
	ck_assert_uint_eq(seen.length, THRESHOLD + 1);
	ck_assert_uint_eq(rec.judged_until, 2900);
}
END_TEST

/* The task may have run on CPU 1, whose loss shows only after the wait and its watermark. */
START_TEST(loss_on_another_cpu_spoils_a_wait)
{
	struct recording rec = start("mono");
	struct tdat_watch_result seen;

	add_wait(&rec, 100, 50);
	add(&rec, rec.tick, 1, 900, 0, 0);
	assert_ok(tdat_writer_flush(rec.writer, 950));
	add_wait(&rec, 1000, 500);
	if (_i)
		assert_ok(tdat_writer_add_loss(rec.writer, 0, 1, 20));
	add(&rec, rec.tick, 1, 5000, 0, 0);
	assert_ok(tdat_writer_flush(rec.writer, 2000));
	assert_ok(watch(&rec, true, &seen));
	ck_assert_uint_eq(seen.length, _i ? 50 : 500);
}
END_TEST

START_TEST(ticks_and_files_are_refused)
{
	struct recording rec = start(_i ? "counter" : "mono");
	struct tdat_watch_result seen;

	add_wait(&rec, 100, 500);
	assert_fails(watch(&rec, _i, &seen), _i ? TDAT_ERR_UNSUPPORTED : TDAT_ERR_ARGUMENT,
		     _i ? "counter does not count nanoseconds" : "live stream");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, first_above_the_threshold_ends_it);
	tcase_add_loop_test(tests, loss_on_another_cpu_spoils_a_wait, 0, 2);
	tcase_add_loop_test(tests, ticks_and_files_are_refused, 0, 2);
}
