// SPDX-License-Identifier: MIT
/* Formats on which libtraceevent would crash, hang or run out of memory. */
#include "event/format-syntax.h"
#include "support/sketch.h"

#define FIELDS FIELD("long a", 8, 8) FIELD("long z", 16, 8)
#define AS_FIELDS "a=0x77359400 z=0x0\n"

static const char *const bad_print_formats[] = {
	"\"%d\", REC->z ? 1 : REC->a[12]",
	"\"%d\", REC->z ? 1 : (u8)REC->a[12]",
	"\"%d\", REC->a[1][2]",
	"\"%d\", REC->a[REC->z ? 1 : 2]",
	"\"%d\", REC->a[REC->z[0]]",
	"\"%d\", (REC->a",
	"\"%d\", REC->a]",
	"\"%d",
	"\"%s\", \"a",
	"\"%d\", 1 / 0",
	"\"%d\", sizeof(REC->a)",
	"\"%d\", REC->a + 1 % name",
	"\"%d\", REC->a % REC->z",
	"\"%s\", __print_flags(REC->missing, \"|\", { 1, \"A\" })",
	"\"%s\", __print_symbolic(REC->a, { 1, \"A\" }",
	"\"%s\", __get_bitmask(a)",
};

static const char *const bad_fields[] = {
	FIELD("a", 8, 8),
	FIELD("[4]", 8, 8),
	FIELD("long a[4", 8, 8),
	FIELD("long \"a", 8, 8),
	FIELD("long __attribute__((user a", 8, 8),
	FIELD("long a", -8, 8),
	FIELD("long a", 8, 2147483647),
	FIELD("__data_loc char[] a", 8, 0),
};

static void assert_prints(const char *print_format, bool interpret, const char *expected)
{
	struct tdat_report_opts opts = { .size = sizeof(opts), .interpret = interpret };
	struct sketch sketch = { 0 };

	sketch_words(&sketch, sketch_type(&sketch, "test", "bad", FIELDS, print_format), 2000000000,
		     0);
	ck_assert_str_eq(sketch_texts(&sketch, &opts), expected);
	sketch_release(&sketch);
}

START_TEST(bad_print_format_leaves_the_fields)
{
	assert_prints(bad_print_formats[_i], true, AS_FIELDS);
}
END_TEST

START_TEST(endless_expression_leaves_the_fields)
{
	static const char *const parts[][2] = {
		{ "(", ")" }, { "1+", "" }, { "!", "" }, { "(int)", "" }, { "1?1:", "" },
	};
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer text = { 0 };

	tdat_buffer_printf(&text, "\"%%d\", ");
	for (int i = 0; i < 200000; i++)
		tdat_buffer_printf(&text, "%s%s", i == 100000 ? "1" : "", parts[_i][i >= 100000]);
	assert_prints((const char *)text.data, false, AS_FIELDS);
}
END_TEST

START_TEST(size_of_int_is_rewritten)
{
	assert_prints("\"%d\", sizeof(int)", true, "4\n");
	assert_prints("\"%d\", sizeof(unsigned int)", true, "4\n");
	assert_prints("\"%d\", sizeof(long long)", true, "8\n");
	assert_prints("\"%d\", sizeof(unsigned long long)", true, "8\n");
}
END_TEST

START_TEST(huge_width_is_not_interpreted)
{
	assert_prints("\"%2000000000d\", REC->z", true, AS_FIELDS);
	assert_prints("\"%*d\", REC->a, REC->z", true, AS_FIELDS);
}
END_TEST

static size_t safe_size(const char *field)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer text = { 0 };

	tdat_buffer_printf(&text, "name: a\nID: 1\nformat:\n%s\nprint fmt: \"\"\n", field);
	return tdat_format_safe_part(tdat_buffer_span(&text)).size;
}

START_TEST(bad_field_is_refused)
{
	ck_assert_uint_gt(safe_size(FIELD("long a[4]", 8, 32)), 0);
	ck_assert_uint_eq(safe_size(bad_fields[_i]), 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, bad_print_format_leaves_the_fields, 0,
			    ARRAY_SIZE(bad_print_formats));
	tcase_add_loop_test(tests, endless_expression_leaves_the_fields, 0, 5);
	tcase_add_test(tests, size_of_int_is_rewritten);
	tcase_add_test(tests, huge_width_is_not_interpreted);
	tcase_add_loop_test(tests, bad_field_is_refused, 0, ARRAY_SIZE(bad_fields));
}
