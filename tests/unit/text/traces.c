// SPDX-License-Identifier: MIT
/* Reports of the traces in tests/data. */
#include <glob.h>

#include "support/sketch.h"

#define DATA "tests/data/"

static char *report_of(const char *path, struct tdat_report_opts opts, unsigned int threads)
{
	struct tdat_reader *reader;
	char *text;

	opts.size = sizeof(opts);
	assert_ok(tdat_reader_open(path, NULL, &reader));
	text = report_to_string(reader, &opts, threads);
	tdat_reader_close(reader);
	return text;
}

/* _i is the style. */
START_TEST(every_event_prints_as_libtraceevent_prints_it)
{
	struct tdat_report_opts compiled = { .style = _i };
	struct tdat_report_opts interpreted = { .style = _i, .interpret = true };
	glob_t files;

	ck_assert_int_eq(glob(ORACLE_TRACES, 0, NULL, &files), 0);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		TDAT_AUTO(tdat_freep) char *ours = report_of(files.gl_pathv[i], compiled, 3);
		TDAT_AUTO(tdat_freep) char *theirs = report_of(files.gl_pathv[i], interpreted, 1);

		assert_same_lines(ours, theirs);
	}
	globfree(&files);
}
END_TEST

static const struct tdat_report_opts layouts[] = {
	{ 0 },
	{ .nanoseconds = true, .flags_column = true },
	{ .latency_columns = true, .time_differences = true },
};

/* With names escaped, each line is printed by itself. No name in these traces needs it. */
START_TEST(runs_print_what_single_lines_do)
{
	struct tdat_report_opts singly = layouts[_i];
	glob_t files;

	singly.escape_names = true;
	ck_assert_int_eq(glob(ORACLE_TRACES, 0, NULL, &files), 0);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		TDAT_AUTO(tdat_freep) char *runs = report_of(files.gl_pathv[i], layouts[_i], 1);
		TDAT_AUTO(tdat_freep) char *lines = report_of(files.gl_pathv[i], singly, 1);

		assert_same_lines(runs, lines);
	}
	globfree(&files);
}
END_TEST

static const struct {
	const char *path;
	const char *text;
} corrections[] = {
	{ DATA "lost-1234-before-time-record.v7-zstd.dat", " [1234 EVENTS DROPPED]\n" },
	{ DATA "sched.v6.dat", "] I ==> " },
	{ DATA "all-events.v7-zstd.dat", " ma_read:              mt_find\tNode: (nil) (0 " },
};

START_TEST(what_trace_cmd_garbles_is_right)
{
	TDAT_AUTO(tdat_freep)
	char *text = report_of(corrections[_i].path, (struct tdat_report_opts){ 0 }, 0);

	ck_assert_msg(strstr(text, corrections[_i].text), "no %s", corrections[_i].text);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, every_event_prints_as_libtraceevent_prints_it, TDAT_TEXT_DEFAULT,
			    TDAT_TEXT_FIELDS + 1);
	tcase_add_loop_test(tests, runs_print_what_single_lines_do, 0, ARRAY_SIZE(layouts));
	tcase_add_loop_test(tests, what_trace_cmd_garbles_is_right, 0, ARRAY_SIZE(corrections));
}
