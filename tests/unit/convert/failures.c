// SPDX-License-Identifier: MIT
/*
 * Fail the Nth allocation, read or write of a convert and of a report, for every N.
 * Under ASan, a leak fails the test when it exits.
 */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "../../support/failing/calls.h"
#include "base/util.h"
#include "support/sketch.h"

#define TRACE "tests/data/markers-kprobes.v7-zstd.dat"
#define OLD_CONTENT "what the output held before"

static const struct form {
	enum tdat_container container;
	enum tdat_compression compression;
} forms[] = {
	{ TDAT_CONTAINER_V6, TDAT_COMPRESSION_NONE },
	{ TDAT_CONTAINER_V7, TDAT_COMPRESSION_NONE },
	{ TDAT_CONTAINER_V7, TDAT_COMPRESSION_ZLIB },
	{ TDAT_CONTAINER_V7, TDAT_COMPRESSION_ZSTD },
	{ TDAT_CONTAINER_V7, TDAT_COMPRESSION_COLUMNS },
	{ TDAT_CONTAINER_STREAM, TDAT_COMPRESSION_ZSTD },
};

static char folder[] = "/tmp/tdat-failures-XXXXXX";
static char output[sizeof(folder) + sizeof("/out")];

static void make_folder(void)
{
	ck_assert_ptr_nonnull(mkdtemp(folder));
	snprintf(output, sizeof(output), "%s/out", folder);
}

static void remove_folder(void)
{
	unlink(output);
	rmdir(folder);
}

static int count_entries(const char *path)
{
	DIR *dir = opendir(path);
	int count = 0;

	ck_assert_ptr_nonnull(dir);
	for (const struct dirent *entry; (entry = readdir(dir));)
		count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
	closedir(dir);
	return count;
}

/* All that a job wrote. It is not on the heap, whose calls fail. */
struct result {
	size_t size;
	char data[1 << 20];
};

static struct tdat_error *append(void *context, const void *data, size_t size)
{
	struct result *result = context;

	if (size > sizeof(result->data) - result->size)
		abort();
	memcpy(result->data + result->size, data, size);
	result->size += size;
	return NULL;
}

static void put_output(const void *data, size_t size)
{
	FILE *file = fopen(output, "we");

	ck_assert(file && fwrite(data, size, 1, file) == 1 && fclose(file) == 0);
}

static void load_output(struct result *result)
{
	FILE *file = fopen(output, "re");

	ck_assert_ptr_nonnull(file);
	result->size = fread(result->data, 1, sizeof(result->data), file);
	ck_assert(feof(file));
	fclose(file);
}

static struct tdat_error *convert(const char *input, const struct form *form)
{
	struct tdat_output_opts opts = { .size = sizeof(opts),
					 .container = form->container,
					 .compression = form->compression,
					 .threads = 1 };
	struct tdat_reader *reader;
	struct tdat_error *err = tdat_reader_open(input, NULL, &reader);

	if (err)
		return err;
	err = tdat_convert(reader, output, &opts);
	tdat_reader_close(reader);
	return err;
}

static struct tdat_error *report(const char *input, unsigned int threads, struct result *text)
{
	struct tdat_cursor_opts opts = { .size = sizeof(opts), .threads = threads };
	struct tdat_reader *reader;
	struct tdat_cursor *cursor;
	struct tdat_error *err = tdat_reader_open(input, NULL, &reader);

	text->size = 0;
	if (err)
		return err;
	if (!(err = tdat_cursor_open(reader, &opts, &cursor))) {
		err = tdat_report(cursor, NULL, append, text);
		tdat_cursor_close(cursor);
	}
	tdat_reader_close(reader);
	return err;
}

/* A failure of the machine must not be blamed on the trace. */
static void check_error(struct tdat_error *err, unsigned int call)
{
	enum tdat_error_code code = tdat_error_code(err);

	ck_assert_msg(code == TDAT_ERR_NOMEM || code == TDAT_ERR_SYSTEM, "call %u: %s", call,
		      tdat_error_message(err));
	tdat_error_free(err);
}

static bool starts_with(const struct result *whole, const struct result *start)
{
	return start->size <= whole->size && memcmp(whole->data, start->data, start->size) == 0;
}

START_TEST(convert_is_right_or_changes_nothing)
{
	static struct result old = { sizeof(OLD_CONTENT) - 1, OLD_CONTENT }, right, got;
	int descriptors = count_entries("/proc/self/fd");
	unsigned int errors = 0;
	bool reached = true;

	assert_ok(convert(TRACE, &forms[_i]));
	load_output(&right);
	for (unsigned int call = 1; reached; call++) {
		const struct result *wanted = &right;
		struct tdat_error *err;

		put_output(old.data, old.size);
		fail_call(call);
		err = convert(TRACE, &forms[_i]);
		reached = stop_failing();
		if (err) {
			check_error(err, call);
			wanted = &old;
			errors++;
		}
		load_output(&got);
		ck_assert_msg(got.size == wanted->size && starts_with(wanted, &got),
			      "call %u: wrong output", call);
		ck_assert_int_eq(count_entries(folder), 1);
	}
	ck_assert_uint_gt(errors, 10);
	ck_assert_int_eq(count_entries("/proc/self/fd"), descriptors);
}

static void check_report(const char *input, unsigned int threads)
{
	static struct result right, got;
	int descriptors = count_entries("/proc/self/fd");
	unsigned int errors = 0;
	bool reached = true;

	assert_ok(report(input, 1, &right));
	for (unsigned int call = 1; reached; call++) {
		struct tdat_error *err;

		fail_call(call);
		err = report(input, threads, &got);
		reached = stop_failing();
		ck_assert_msg(starts_with(&right, &got) && (err || got.size == right.size),
			      "call %u: wrong text", call);
		if (err) {
			check_error(err, call);
			errors++;
		}
	}
	ck_assert_uint_gt(errors, 10);
	ck_assert_int_eq(count_entries("/proc/self/fd"), descriptors);
}

START_TEST(report_is_right_or_stops)
{
	assert_ok(convert(TRACE, &forms[_i]));
	check_report(output, 1);
}

START_TEST(report_of_stacks_is_right_or_stops)
{
	check_report("tests/data/stacks.v7-zstd.dat", 1);
}

START_TEST(report_of_wrapped_trace_is_right_or_stops)
{
	static struct result plain, packed;
	gzFile file;

	assert_ok(convert(TRACE, &forms[0]));
	load_output(&plain);
	file = gzopen(output, "w");
	ck_assert(file && gzwrite(file, plain.data, plain.size) > 0 && gzclose(file) == Z_OK);
	check_report(output, 1);

	packed.size = ZSTD_compress(packed.data, sizeof(packed.data), plain.data, plain.size, 1);
	ck_assert(!ZSTD_isError(packed.size));
	put_output(packed.data, packed.size);
	check_report(output, 1);
}

/* A sketch has a page for each event, so these are several batches. Each hands on new names. */
START_TEST(report_on_several_threads_is_right_or_stops)
{
	struct sketch sketch = { .kallsyms = "1000 T a\n2000 T b\n3000 T c\n4000 T d\n5000 T e\n" };
	uint16_t call =
		sketch_type(&sketch, "ftrace", "function",
			    FIELD("u64 ip", 8, 8) FIELD("u64 parent_ip", 16, 8), "\"unused\"");
	uint16_t wakeup = sketch_type(&sketch, "sched", "sched_wakeup",
				      FIELD("char comm[8]", 8, 8) FIELD("int pid", 16, 4)
					      FIELD("int prio", 20, 4),
				      "\"unused\"");

	for (uint64_t i = 0; i < 300; i++) {
		uint64_t caller = 0x1000 * (1 + i / 100);

		sketch.cpu = i % SKETCH_CPUS;
		if (i % 50)
			sketch_words(&sketch, call, caller + 0x1000, caller);
		else
			sketch_words(&sketch, wakeup, 'x', 1 + i / 50);
	}
	tdat_reader_close(sketch_open(&sketch));
	put_output(sketch.file.data, sketch.file.size);
	sketch_release(&sketch);
	check_report(output, 3);
}

void add_tests(TCase *tests)
{
	tcase_add_unchecked_fixture(tests, make_folder, remove_folder);
	tcase_add_loop_test(tests, convert_is_right_or_changes_nothing, 0, ARRAY_SIZE(forms));
	tcase_add_loop_test(tests, report_is_right_or_stops, 0, ARRAY_SIZE(forms));
	tcase_add_test(tests, report_of_stacks_is_right_or_stops);
	tcase_add_test(tests, report_of_wrapped_trace_is_right_or_stops);
	tcase_add_test(tests, report_on_several_threads_is_right_or_stops);
}
