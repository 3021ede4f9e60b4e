// SPDX-License-Identifier: MIT
/* Whichever allocation fails, a scan or an export gives an error or all of its output. */
#include "../../support/failing/calls.h"
#include "support/sketch.h"

static struct tdat_error *keep(void *output, const void *data, size_t size)
{
	*(size_t *)output += size;
	return NULL;
}

static struct tdat_error *scan_all(struct tdat_reader *reader, size_t *output)
{
	const struct tdat_scan_opts opts = { sizeof(opts), .threads = 1 };
	const struct tdat_table *table;
	struct tdat_tables *tables = NULL;
	struct tdat_scan *scan = NULL;
	struct ArrowArray batch;
	struct tdat_error *err = tdat_tables_open(reader, &tables);

	err = err ?: tdat_scan_open(tables, &opts, &scan) ?: tdat_scan_add_all_events(scan);
	while (!err && !(err = tdat_scan_next(scan, &table, &batch)) && table) {
		for (size_t row = 0; row < (size_t)batch.length; row++)
			*output +=
				tdat_values_bytes(batch.children[batch.n_children - 1], row).size;
		batch.release(&batch);
	}
	tdat_scan_close(scan);
	tdat_tables_close(tables);
	return err;
}

static struct tdat_error *export_all(struct tdat_reader *reader, enum tdat_export_format format,
				     size_t *output)
{
	const struct tdat_exporter_opts opts = { sizeof(opts), format, .write = keep,
						 .context = output };
	const struct tdat_cursor_opts cursor_opts = { sizeof(cursor_opts), .threads = 1 };
	struct tdat_exporter *exporter = NULL;
	struct tdat_cursor *cursor = NULL;
	struct tdat_error *err = tdat_cursor_open(reader, &cursor_opts, &cursor);

	err = err ?: tdat_exporter_create(NULL, &opts, &exporter);
	err = err ?: tdat_exporter_add_events(exporter, cursor, NULL);
	tdat_exporter_close(exporter);
	tdat_cursor_close(cursor);
	return err;
}

static struct tdat_error *run(struct tdat_reader *reader, int way, size_t *output)
{
	static const enum tdat_export_format formats[] = { TDAT_EXPORT_JSONL, TDAT_EXPORT_CSV,
							   TDAT_EXPORT_PERFETTO };

	*output = 0;
	return way ? export_all(reader, formats[way - 1], output) : scan_all(reader, output);
}

START_TEST(nothing_is_lost_unnoticed)
{
	TDAT_AUTO(sketch_release) struct sketch sketch = { 0 };
	uint16_t id = sketch_type(&sketch, "test", "mixed",
				  FIELD("char name[8]", 8, 8) FIELD("u32 items[2]", 16, 8)
					  FIELD("u64 kind", 24, 8),
				  "\"%s\", __print_symbolic(REC->kind, { 1, \"ONE\" })");
	struct tdat_reader *reader;
	size_t wanted, output;
	unsigned int errors = 0;
	bool reached = true;

	sketch_words(&sketch, id, 'a', 2, 1);
	sketch_words(&sketch, id, 0xff, 3, 2);
	reader = sketch_open(&sketch);
	assert_ok(run(reader, _i, &wanted));
	for (unsigned int call = 1; reached; call++) {
		struct tdat_error *err;

		fail_call(call);
		err = run(reader, _i, &output);
		reached = stop_failing();
		ck_assert_msg(err ? reached : output == wanted, "call %u", call);
		errors += err != NULL;
		tdat_error_free(err);
	}
	ck_assert_uint_gt(errors, 0);
	tdat_reader_close(reader);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, nothing_is_lost_unnoticed, 0, 4);
}
