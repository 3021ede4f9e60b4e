/* SPDX-License-Identifier: MIT */
/* What every unit test shares. Each file in tests/unit is a program that defines add_tests(). */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <check.h>
#include <limits.h>
#include <tracedat.h>

void add_tests(TCase *tests);

/*
 * The traces that libtraceevent prints rightly. It takes the host's byte order for arrays and
 * pointers to strings, the host's long for the kernel's, and the host's char for a signed one.
 */
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && LONG_MAX > INT_MAX && CHAR_MIN < 0
#define ORACLE_TRACES "tests/data/*.dat"
#else
#define ORACLE_TRACES "tests/data/sched.*.dat"
#endif

#define assert_ok(call)                                                                 \
	do {                                                                            \
		struct tdat_error *unexpected_ = (call);                                \
                                                                                        \
		if (unexpected_)                                                        \
			ck_abort_msg("%s: %s", #call, tdat_error_message(unexpected_)); \
	} while (0)

/* @call must fail with @code, and with @words in its message. */
#define assert_fails(call, code, words) check_failure(call, code, words, __FILE__, __LINE__)
void check_failure(struct tdat_error *err, enum tdat_error_code code, const char *words,
		   const char *file, int line);

/* A seeded generator, so that a failing case can be run again. */
uint64_t next_random(uint64_t *state);

/* From 0 to @bound - 1. */
static inline uint32_t random_below(uint64_t *state, uint32_t bound)
{
	return (uint32_t)(next_random(state) % bound);
}

#endif
