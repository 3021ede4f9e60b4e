// SPDX-License-Identifier: MIT
/* The function tracer's indent, against a list that is searched from its start. */
#include "text/builtin/callers.h"

#include "support/unit.h"

#define CALLS 20000

/* From few names that recur to many that share their low bits. */
static const uint32_t name_counts[] = { 5, 300, 100000 };

/* A function's address is its number, and 0 has no name. */
static struct record {
	uint8_t function[8], caller[8];
} records[CALLS];
static struct tdat_buffer kallsyms;

static struct tdat_error *give_kallsyms(void *context, struct tdat_span *text)
{
	*text = tdat_buffer_span(&kallsyms);
	return NULL;
}

static uint32_t plain_depth(uint64_t *list, size_t *count, const struct record *record)
{
	uint64_t function = tdat_load64(record->function, false);
	uint64_t caller = tdat_load64(record->caller, false);
	uint32_t depth = 0;

	if (!caller)
		return 0;
	while (depth < *count && list[depth] != caller)
		depth++;
	if (depth == *count)
		list[depth = 0] = caller;
	if (function)
		list[depth + 1] = function;
	*count = MAX(*count, depth + 1 + !!function);
	return depth;
}

static void make_records(uint32_t name_count)
{
	uint64_t seed = 1;

	for (uint32_t name = 1; name < name_count; name++)
		tdat_buffer_printf(&kallsyms, "%x T f%u\n", name, name);
	for (size_t i = 0; i < CALLS; i++) {
		size_t back = random_below(&seed, 200) ? 1 : 1 + random_below(&seed, 150);

		tdat_store64(records[i].function, random_below(&seed, name_count), false);
		tdat_store64(records[i].caller,
			     i >= back ? tdat_load64(records[i - back].function, false) : 1, false);
	}
}

static void find_depths(uint32_t *depths)
{
	static const struct tdat_origin origin;
	static const struct tdat_type type;
	static struct tdat_event events[CALLS];
	static const struct tdat_event *order[CALLS];
	struct tdat_call_type kind = { .type = &type,
				       .function = { .offset = 0, .size = 8, .mask = UINT64_MAX },
				       .caller = { .offset = 8, .size = 8, .mask = UINT64_MAX } };
	const struct tdat_batch batch = { .events = order, .count = CALLS };
	struct tdat_calls *calls = tdat_calls_new();
	struct tdat_symbols *symbols;
	size_t place = 0;

	for (size_t i = 0; i < CALLS; i++) {
		events[i] = (struct tdat_event){ .data = records[i].function, .origin = &origin };
		order[i] = &events[i];
	}
	assert_ok(tdat_symbols_new(give_kallsyms, NULL, &symbols));
	assert_ok(tdat_callers_new(symbols, &kind.callers));
	assert_ok(tdat_calls_add(calls, kind, &batch, &place));
	ck_assert_uint_eq(place, CALLS - 1);
	assert_ok(tdat_calls_settle(calls, 0, depths));
	tdat_calls_free(calls);
	tdat_callers_free(kind.callers);
	tdat_symbols_free(symbols);
}

START_TEST(depth_is_the_first_place_of_the_caller)
{
	static uint32_t depths[CALLS];
	static uint64_t list[CALLS + 2];
	uint32_t deepest = 0;
	size_t count = 0;

	make_records(name_counts[_i]);
	find_depths(depths);
	for (size_t i = 0; i < CALLS; i++) {
		if (depths[i] != plain_depth(list, &count, &records[i]))
			ck_abort_msg("call %zu has the wrong depth", i);
		deepest = MAX(deepest, depths[i]);
	}
	/* Only the first 64 places are indexed. */
	ck_assert(_i == 0 || deepest > 64);
	tdat_buffer_release(&kallsyms);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, depth_is_the_first_place_of_the_caller, 0,
			    ARRAY_SIZE(name_counts));
}
