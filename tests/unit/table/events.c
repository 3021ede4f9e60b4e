// SPDX-License-Identifier: MIT
/* The values of event tables, against what a cursor and the calls for single fields give. */
#include <glob.h>

#include "base/utf8.h"
#include "support/sketch.h"

/* Those before the fields, without common_text. */
enum {
	TS,
	CPU,
	PID,
	COMM,
	INSTANCE,
	ORDER,
	FIRST_FIELD
};

struct row {
	const struct tdat_table *table;
	struct ArrowArray **values;
	size_t index;
	uint64_t time, order;
};

struct result {
	TDAT_ARRAY(struct ArrowArray) batches;
	TDAT_ARRAY(struct row) rows; /* of all tables, merged */
};

static glob_t traces;
static struct tdat_reader *reader;
static struct tdat_tables *tables;
static struct sketch sketch;

static void close_all(void)
{
	tdat_tables_close(TDAT_TAKE(tables));
	tdat_reader_close(TDAT_TAKE(reader));
	sketch_release(&sketch);
	sketch = (struct sketch){ 0 };
}

static int compare_rows(const void *a, const void *b)
{
	const struct row *first = a, *second = b;

	return tdat_compare(first->time, second->time) ?: tdat_compare(first->order, second->order);
}

static uint64_t long_at(const struct ArrowArray *values, size_t index)
{
	return ((const uint64_t *)values->buffers[1])[index];
}

/* Of @only, or of all event tables if that is NULL. */
static struct result read_rows(const struct tdat_table *only, const struct tdat_scan_opts *opts)
{
	struct result result = { 0 };
	const struct tdat_table *table;
	struct ArrowArray batch;
	struct tdat_scan *scan;

	assert_ok(tdat_scan_open(tables, opts, &scan));
	assert_ok(only ? tdat_scan_add(scan, only, NULL) : tdat_scan_add_all_events(scan));
	for (;;) {
		assert_ok(tdat_scan_next(scan, &table, &batch));
		if (!table)
			break;
		*tdat_array_push(&result.batches) = batch;
		for (size_t i = 0; i < (size_t)batch.length; i++)
			*tdat_array_push(&result.rows) =
				(struct row){ table, batch.children, i,
					      long_at(batch.children[TS], i),
					      long_at(batch.children[ORDER], i) };
	}
	tdat_scan_close(scan);
	if (result.rows.count)
		qsort(result.rows.items, result.rows.count, sizeof(struct row), compare_rows);
	return result;
}

static void release_result(struct result *result)
{
	tdat_array_for_each(batch, &result->batches)
		batch->release(batch);
	free(result->batches.items);
	free(result->rows.items);
}

/* Check's own assertions write to a pipe even when they hold. */
#define expect(condition)                         \
	do {                                      \
		if (!(condition))                 \
			ck_abort_msg(#condition); \
	} while (0)

static bool are_same(struct tdat_span a, struct tdat_span b)
{
	return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static bool has_text(const struct row *row, size_t column, struct tdat_span text)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer valid = { 0 };

	tdat_buffer_put_utf8(&valid, text);
	return are_same(tdat_values_bytes(row->values[column], row->index),
			tdat_buffer_span(&valid));
}

static bool has_string(const struct row *row, size_t column, const char *text)
{
	return has_text(row, column, (struct tdat_span){ text, strlen(text) });
}

/* The place in a batch, which lacks common_text. */
static const struct tdat_column_info *column_at(const struct row *row, size_t place)
{
	const struct tdat_column_info *column;

	assert_ok(tdat_table_column(row->table, place + (place >= FIRST_FIELD), &column));
	return column;
}

static uint64_t integer_at(const struct row *row, size_t place)
{
	return tdat_values_integer(row->values[place], column_at(row, place), row->index);
}

static void check_field(const struct row *row, size_t place, const struct tdat_field *field,
			const struct tdat_event *event)
{
	const struct tdat_column_info *column = column_at(row, place);
	const struct ArrowArray *values = row->values[place];
	size_t first;

	if (column->type == TDAT_COLUMN_INTEGER) {
		expect(integer_at(row, place) == (uint64_t)tdat_field_int(field, event));
	} else if (column->type == TDAT_COLUMN_STRING) {
		expect(has_text(row, place, tdat_field_string(field, event)));
	} else if (column->type == TDAT_COLUMN_BINARY) {
		expect(are_same(tdat_values_bytes(values, row->index),
				tdat_field_bytes(field, event)));
	} else {
		expect(tdat_values_list(values, row->index, &first) ==
		       tdat_field_count(field, event));
		for (size_t i = 0; i < tdat_field_count(field, event); i++)
			expect(tdat_values_integer(*values->children, column, first + i) ==
			       tdat_field_item(field, event, i));
	}
}

static void check_row(const struct row *row, const struct tdat_event *event, const char *comm)
{
	const struct tdat_field *field;
	const struct tdat_type *type;
	size_t place = FIRST_FIELD;

	expect(row->time == tdat_event_time(event));
	expect(integer_at(row, CPU) == tdat_event_cpu(event));
	expect((int64_t)integer_at(row, PID) == tdat_event_pid(event));
	expect(has_string(row, COMM, comm));
	expect(has_string(row, INSTANCE,
			  tdat_reader_instance(reader, tdat_event_instance(event))->name));
	assert_ok(tdat_reader_type(reader, tdat_event_id(event), &type));
	expect(strcmp(tdat_table_info(row->table)->event, tdat_type_info(type)->name) == 0);
	for (size_t i = 0; (field = tdat_type_field(type, i)); i++) {
		const char *name = tdat_field_info(field)->name;

		if (strcmp(name, "common_type") != 0 && strcmp(name, "common_pid") != 0)
			check_field(row, place++, field, event);
	}
}

static void open_trace(const char *path)
{
	assert_ok(tdat_reader_open(path, NULL, &reader));
	assert_ok(tdat_tables_open(reader, &tables));
}

START_TEST(merged_tables_are_the_events_in_order)
{
	const struct tdat_scan_opts opts = { sizeof(opts), .threads = 1 + (unsigned int)_i % 3 };
	const struct tdat_event *event;
	struct tdat_task_names *names;
	struct tdat_cursor *cursor;
	struct result result;

	open_trace(traces.gl_pathv[_i]);
	result = read_rows(NULL, &opts);
	assert_ok(tdat_cursor_open(reader, NULL, &cursor));
	assert_ok(tdat_task_names_create(reader, &names));
	tdat_array_for_each(row, &result.rows) {
		assert_ok(tdat_cursor_next(cursor, &event));
		expect(event);
		check_row(row, event, tdat_task_names_find(names, tdat_event_pid(event)));
		assert_ok(tdat_task_names_learn(names, event));
	}
	assert_ok(tdat_cursor_next(cursor, &event));
	ck_assert_ptr_null(event);
	tdat_task_names_free(names);
	tdat_cursor_close(cursor);
	release_result(&result);
}
END_TEST

START_TEST(a_selection_changes_no_value)
{
	struct tdat_selection selection = { .size = sizeof(selection), .cpu_count = 1 };
	const struct tdat_scan_opts opts = { sizeof(opts), .selection = &selection };
	struct result all, some;
	const struct row *middle;
	unsigned int cpu;
	size_t found = 0;

	open_trace(traces.gl_pathv[_i]);
	all = read_rows(NULL, NULL);
	if (!all.rows.count)
		return;
	middle = &all.rows.items[all.rows.count / 2];
	cpu = (unsigned int)integer_at(middle, CPU);
	selection.cpus = &cpu;
	selection.from = (struct tdat_time_bound){ TDAT_TIME_ABSOLUTE, middle->time };
	some = read_rows(middle->table, &opts);
	tdat_array_for_each(row, &all.rows) {
		if (row->table != middle->table || row->time < middle->time ||
		    integer_at(row, CPU) != cpu)
			continue;
		expect(found < some.rows.count && !compare_rows(row, &some.rows.items[found]));
		expect(has_text(&some.rows.items[found++], COMM,
				tdat_values_bytes(row->values[COMM], row->index)));
	}
	ck_assert_uint_eq(found, some.rows.count);
	release_result(&all);
	release_result(&some);
}
END_TEST

/* Of a column of strings in the sketch, with a '/' after each. */
static void assert_texts(const char *table_name, const char *column, const char *wanted)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer texts = { 0 };
	const struct tdat_table *table;
	struct ArrowArrayStream stream;
	struct ArrowArray batch;

	if (!reader)
		assert_ok(tdat_tables_open(reader = sketch_open(&sketch), &tables));
	assert_ok(tdat_tables_find(tables, table_name, &table));
	assert_ok(tdat_table_stream(table, (const char *[]){ column, NULL }, NULL, &stream));
	ck_assert_int_eq(stream.get_next(&stream, &batch), 0);
	stream.release(&stream);
	ck_assert(batch.release);
	for (size_t i = 0; i < (size_t)batch.length; i++) {
		struct tdat_span text = tdat_values_bytes(*batch.children, i);

		tdat_buffer_printf(&texts, "%.*s/", (int)text.size, (const char *)text.data);
	}
	batch.release(&batch);
	ck_assert_str_eq((char *)texts.data, wanted);
}

#define A_AND_B FIELD("unsigned long a", 8, 8) FIELD("unsigned long b", 16, 8)

static const struct {
	const char *format, *texts; /* of `a`, for the values 1, 3 and 0x1010 */
} labels[] = {
	{ "\"%-8s %lu\", __print_symbolic(REC->a, { 1, \"ONE\" }), REC->b", "ONE/0x3/0x1010/" },
	{ "\"a=%s\", __print_flags(REC->a, \"|\", { 1, \"X\" }, { 2, \"Y\" })", "X/X|Y/0x1010/" },
	{ "\"s=%s%s b\", REC->a & 1 ? \"S\" : \"R\", REC->a & 2 ? \"+\" : \"\"", "S/S+/R/" },
	{ "\"%s b=%lu %c\", REC->a & 1 ? \"on\" : \"\", REC->b, REC->a & 2 ? 'w' : 'r'",
	  "on r/on w/r/" },
	{ "\"%pS\", (void *)REC->a", "0x1/0x3/first+0x10/" },
	{ "\"%s\", REC->b ? __print_symbolic(REC->a, { 1, \"INTEL\" }, { 3, \"no\" }) :"
	  " __print_symbolic(REC->a, { 1, \"no\" }, { 3, \"AMD\" })",
	  "INTEL/AMD/0x1010/" },
};

START_TEST(a_field_has_the_text_that_its_format_shows)
{
	uint16_t id = sketch_type(&sketch, "test", "shown", A_AND_B, labels[_i].format);
	const struct tdat_column_info *column;
	const struct tdat_table *table;

	sketch.kallsyms = "1000 T first\n2000 T last\n";
	sketch_words(&sketch, id, 1, 1);
	sketch_words(&sketch, id, 3, 0);
	sketch_words(&sketch, id, 0x1010, 0);
	assert_texts("shown", "a_text", labels[_i].texts);
	assert_ok(tdat_tables_find(tables, "shown", &table));
	assert_fails(tdat_table_find_column(table, "b_text", &column), TDAT_ERR_NOT_FOUND,
		     "the nearest is 'a_text'");
}
END_TEST

START_TEST(a_task_is_named_by_events_that_are_not_read)
{
	uint16_t other = sketch_type(&sketch, "test", "other", A_AND_B, "\"\"");
	uint16_t wakeup = sketch_type(&sketch, "sched", "sched_wakeup",
				      FIELD("char comm[8]", 8, 8) FIELD("int pid", 16, 4), "\"\"");

	sketch_words(&sketch, other, 0, 0);
	sketch_words(&sketch, wakeup, 'h' | 'i' << 8 | 0xff << 16, SKETCH_PID);
	sketch_words(&sketch, other, 0, 0);
	assert_texts("other", "common_comm", "<...>/hi" TDAT_UTF8_REPLACEMENT "/");
	assert_texts("sched_wakeup", "comm", "hi" TDAT_UTF8_REPLACEMENT "/");
}
END_TEST

/* Each task gets its name in the middle of its events, which last for more than a batch. */
START_TEST(a_name_holds_from_its_event_on_whatever_the_threads)
{
	enum {
		TASKS = 5,
		HALF = 5000
	};
	const struct tdat_scan_opts opts = { sizeof(opts), .threads = _i < 2 ? 1 : 7 };
	uint16_t other = sketch_type(&sketch, "test", "other", A_AND_B, "\"\"");
	uint16_t wakeup = sketch_type(&sketch, "sched", "sched_wakeup",
				      FIELD("char comm[8]", 8, 8) FIELD("int pid", 16, 4), "\"\"");
	const struct tdat_table *table;
	struct result result;
	size_t seen = 0;

	for (int32_t task = 1; task <= TASKS; task++) {
		for (int i = 0; i < 2 * HALF; i++) {
			if (i == HALF)
				sketch_words(&sketch, wakeup, 'x', (uint64_t)task);
			sketch_event(&sketch, other, task, (uint64_t[2]){ 0 },
				     2 * sizeof(uint64_t));
		}
	}
	assert_ok(tdat_tables_open(reader = sketch_open(&sketch), &tables));
	assert_ok(tdat_tables_find(tables, "other", &table));
	result = read_rows(_i % 2 ? table : NULL, &opts);
	tdat_array_for_each(row, &result.rows) {
		const char *name = seen / HALF % 2 ? "x" : "<...>";

		if (row->table != table)
			continue;
		expect(has_text(row, COMM, (struct tdat_span){ name, strlen(name) }));
		seen++;
	}
	ck_assert_uint_eq(seen, (size_t)2 * HALF * TASKS);
	release_result(&result);
}
END_TEST

START_TEST(namesakes_go_by_their_systems)
{
	const struct tdat_table *table;

	sketch_words(&sketch, sketch_type(&sketch, "one", "twin", A_AND_B, "\"1\""), 0, 0);
	sketch_words(&sketch, sketch_type(&sketch, "two", "Twin", A_AND_B, "\"2\""), 0, 0);
	sketch_words(&sketch, sketch_type(&sketch, "two", "tasks", A_AND_B, "\"3\""), 0, 0);
	assert_texts("one.twin", "common_text", "1/");
	assert_texts("TWO:twin", "common_text", "2/");
	assert_texts("two.tasks", "common_text", "3/");
	assert_fails(tdat_tables_find(tables, "twin", &table), TDAT_ERR_NOT_FOUND,
		     "'one.twin' or 'two.Twin'");
	assert_fails(tdat_tables_find(tables, "tsks", &table), TDAT_ERR_NOT_FOUND,
		     "the nearest is 'tasks'");
	assert_ok(tdat_tables_find(tables, "tasks", &table));
	ck_assert_ptr_null(tdat_table_info(table)->event);
}
END_TEST

void add_tests(TCase *tests)
{
	if (glob("tests/data/*.dat", 0, NULL, &traces))
		abort();
	tcase_add_checked_fixture(tests, NULL, close_all);
	tcase_add_loop_test(tests, merged_tables_are_the_events_in_order, 0, (int)traces.gl_pathc);
	tcase_add_loop_test(tests, a_selection_changes_no_value, 0, (int)traces.gl_pathc);
	tcase_add_loop_test(tests, a_field_has_the_text_that_its_format_shows, 0,
			    (int)ARRAY_SIZE(labels));
	tcase_add_test(tests, a_task_is_named_by_events_that_are_not_read);
	tcase_add_loop_test(tests, a_name_holds_from_its_event_on_whatever_the_threads, 0, 4);
	tcase_add_test(tests, namesakes_go_by_their_systems);
}
