// SPDX-License-Identifier: MIT
#include "unit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Only there to catch hangs, under sanitizers on a busy machine too. */
#define TIMEOUT_SECONDS 120

void check_failure(struct tdat_error *err, enum tdat_error_code code, const char *words,
		   const char *file, int line)
{
	if (!err)
		ck_abort_msg("%s:%d: the call succeeded", file, line);
	if (tdat_error_code(err) != code || !strstr(tdat_error_message(err), words))
		ck_abort_msg("%s:%d: wanted code %d with \"%s\", got code %d: %s", file, line, code,
			     words, tdat_error_code(err), tdat_error_message(err));
	tdat_error_free(err);
}

/* SplitMix64, which mixes well from any seed. */
uint64_t next_random(uint64_t *state)
{
	uint64_t value = *state += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

int main(void)
{
	Suite *suite = suite_create(program_invocation_short_name);
	TCase *tests = tcase_create("all");
	SRunner *runner = srunner_create(suite);
	int failed;

	tcase_set_timeout(tests, TIMEOUT_SECONDS);
	add_tests(tests);
	suite_add_tcase(suite, tests);
	srunner_run_all(runner, CK_ENV);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
