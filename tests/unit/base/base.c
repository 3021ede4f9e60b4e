// SPDX-License-Identifier: MIT
/* Errors, option structs, buffers, the scanner and the pool. */
#include <errno.h>

#include "base/buffer.h"
#include "base/opts.h"
#include "base/pool.h"
#include "base/scanner.h"
#include "support/unit.h"

START_TEST(error_keeps_its_cause_under_a_prefix)
{
	struct tdat_error *err = tdat_error_prefix(tdat_error_system(ENOSPC, "write"), "a\nb\033");

	ck_assert_str_eq(tdat_error_message(err), "a?b?: write: No space left on device");
	ck_assert_int_eq(tdat_error_errno(err), ENOSPC);
	assert_fails(tdat_error_first(err, tdat_error_nomem()), TDAT_ERR_SYSTEM, "write");
	ck_assert_ptr_null(tdat_error_prefix(NULL, "nothing"));
}
END_TEST

START_TEST(options_may_be_older_or_newer)
{
	struct {
		size_t size, known;
	} ours;
	struct {
		size_t size, known, later;
	} theirs = { sizeof(theirs), 7, 0 };

	assert_ok(tdat_opts_copy(&ours, &theirs));
	ck_assert_uint_eq(ours.known, 7);
	theirs.later = 1;
	assert_fails(tdat_opts_copy(&ours, &theirs), TDAT_ERR_UNSUPPORTED, "does not know");
	theirs.size = sizeof(theirs.size);
	assert_ok(tdat_opts_copy(&ours, &theirs));
	ck_assert_uint_eq(ours.known, 0);
	theirs.size = 0;
	assert_fails(tdat_opts_copy(&ours, &theirs), TDAT_ERR_ARGUMENT, ".size");
}
END_TEST

START_TEST(results_may_be_older_or_newer)
{
	const struct {
		size_t size, first, second;
	} ours = { 0, 1, 2 };
	size_t theirs[4] = { 2 * sizeof(size_t), 0, 0, 9 };

	assert_ok(tdat_opts_fill(theirs, &ours));
	ck_assert(theirs[0] == 2 * sizeof(size_t) && theirs[1] == 1 && theirs[2] == 0);
	theirs[0] = sizeof(theirs);
	assert_ok(tdat_opts_fill(theirs, &ours));
	ck_assert(theirs[0] == sizeof(theirs) && theirs[2] == 2 && theirs[3] == 9);
	theirs[0] = 0;
	assert_fails(tdat_opts_fill(theirs, &ours), TDAT_ERR_ARGUMENT, ".size");
}
END_TEST

START_TEST(buffer_writes_either_byte_order)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer buffer = { .big_endian = true };

	tdat_buffer_put_number(&buffer, 4, 0x01020304);
	buffer.big_endian = false;
	tdat_buffer_put_number(&buffer, 2, 0x0506);
	tdat_buffer_printf(&buffer, "%d", 42);
	assert_ok(tdat_buffer_error(&buffer));
	ck_assert_str_eq((char *)buffer.data, "\1\2\3\4\6\00542");

	ck_assert_ptr_null(tdat_buffer_reserve(&buffer, SIZE_MAX - 4));
	assert_fails(tdat_buffer_error(&buffer), TDAT_ERR_NOMEM, "memory");
}
END_TEST

static const char scanned[] = "\0\0\0\3abcname\0\1\2";

START_TEST(scanner_reads_what_is_there)
{
	struct tdat_scanner scan = tdat_scanner_over((struct tdat_span){ scanned, 14 }, 100, true);

	ck_assert_mem_eq(tdat_scan_text(&scan, 4, "text").data, "abc", 3);
	ck_assert_str_eq(tdat_scan_string(&scan, "name"), "name");
	ck_assert_uint_eq(tdat_scan_u16(&scan, "number"), 0x0102);
	ck_assert_uint_eq(scan.offset, 114);
	assert_ok(tdat_scanner_finish(&scan));
}
END_TEST

START_TEST(scanner_names_the_item_that_is_cut)
{
	struct tdat_scanner scan = tdat_scanner_over((struct tdat_span){ scanned, _i }, 0, true);

	tdat_scan_text(&scan, 4, "text");
	tdat_scan_string(&scan, "name");
	ck_assert_uint_eq(tdat_scan_u16(&scan, "number"), 0);
	assert_fails(tdat_scanner_finish(&scan), TDAT_ERR_DAMAGED,
		     _i < 7    ? "text"
		     : _i < 12 ? "name"
			       : "number");
}
END_TEST

struct counted_task {
	struct tdat_task task;
	unsigned int runs, thread;
};

static void count_run(struct tdat_task *task, unsigned int thread)
{
	struct counted_task *counted = container_of(task, struct counted_task, task);

	counted->runs++;
	counted->thread = thread;
}

START_TEST(pool_runs_each_task_once)
{
	struct counted_task tasks[500] = { 0 };
	struct tdat_pool *pool;

	assert_ok(tdat_pool_new(_i, &pool));
	for (size_t i = 0; i < ARRAY_SIZE(tasks); i++)
		tdat_pool_submit(pool, &tasks[i].task, count_run);
	for (size_t i = ARRAY_SIZE(tasks); i-- > 0;) {
		tdat_pool_wait(pool, &tasks[i].task);
		ck_assert_uint_eq(tasks[i].runs, 1);
		ck_assert_uint_lt(tasks[i].thread, _i);
	}
	tdat_pool_free(pool);
}
END_TEST

START_TEST(canceled_task_never_runs)
{
	struct counted_task canceled = { 0 }, kept = { 0 };
	struct tdat_pool *pool;

	assert_ok(tdat_pool_new(1, &pool));
	tdat_pool_submit(pool, &canceled.task, count_run);
	tdat_pool_submit(pool, &kept.task, count_run);
	tdat_pool_cancel(pool, &canceled.task);
	tdat_pool_wait(pool, &kept.task);
	ck_assert(tdat_task_done(&canceled.task));
	ck_assert_uint_eq(canceled.runs, 0);
	ck_assert_uint_eq(kept.runs, 1);
	tdat_pool_free(pool);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, error_keeps_its_cause_under_a_prefix);
	tcase_add_test(tests, options_may_be_older_or_newer);
	tcase_add_test(tests, results_may_be_older_or_newer);
	tcase_add_test(tests, buffer_writes_either_byte_order);
	tcase_add_test(tests, scanner_reads_what_is_there);
	tcase_add_loop_test(tests, scanner_names_the_item_that_is_cut, 0, 14);
	tcase_add_loop_test(tests, pool_runs_each_task_once, 1, 5);
	tcase_add_test(tests, canceled_task_never_runs);
}
