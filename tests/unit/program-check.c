// SPDX-License-Identifier: MIT
/* Which of a real kernel's formats compile, and the limits of rewriting. */
#include <tracedat.h>

#include "event/rewrite.h"
#include "support/unit.h"

struct tally {
	size_t types, compiled, named;
};

static struct tdat_error *count(void *context, const struct tdat_format_check *check)
{
	struct tally *tally = context;

	tally->types++;
	tally->compiled += check->support == TDAT_FORMAT_COMPILED;
	ck_assert_int_eq(!check->reason, check->support == TDAT_FORMAT_COMPILED);
	if (!strcmp(check->name, "mc_event")) {
		ck_assert_int_eq(check->support, TDAT_FORMAT_FIELDS_ONLY);
		ck_assert_str_eq(check->reason, "the print format calls mc_event_error_type()");
		tally->named++;
	} else if (!strcmp(check->name, "dma_map_sg") || !strcmp(check->name, "cxl_dram")) {
		ck_assert_int_eq(check->support, TDAT_FORMAT_COMPILED);
		tally->named++;
	}
	return NULL;
}

START_TEST(only_calls_into_the_kernel_do_not_compile)
{
	struct tdat_reader *reader;
	struct tally tally = { 0 };

	assert_ok(tdat_reader_open("tests/data/all-events.v7-zstd.dat", NULL, &reader));
	assert_ok(tdat_check_formats(reader, count, &tally));
	ck_assert_uint_eq(tally.types - tally.compiled, 11);
	ck_assert_uint_eq(tally.named, 3);
	tdat_reader_close(reader);
}
END_TEST

/* Each level repeats its argument many times, or only nests. */
START_TEST(endless_expansion_is_given_up)
{
	struct tdat_buffer text = { 0 }, out = { 0 };
	int levels = _i ? 5000 : 12;

	tdat_buffer_printf(&text, "\nprint fmt: \"%%d\", sizeof(u8) + ");
	for (int i = 0; i < levels; i++)
		tdat_buffer_printf(&text, "%s(", _i ? "" : "__fswab64");
	for (int i = 0; i < levels; i++)
		tdat_buffer_printf(&text, ")");
	ck_assert_int_eq(tdat_rewrite_format(tdat_buffer_span(&text), 8, &out), TDAT_REWRITE_NONE);
	tdat_buffer_release(&text);
	tdat_buffer_release(&out);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, only_calls_into_the_kernel_do_not_compile);
	tcase_add_loop_test(tests, endless_expansion_is_given_up, 0, 2);
}
