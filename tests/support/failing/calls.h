/* SPDX-License-Identifier: MIT */
/* Making one allocation, read or write fail. The linker's --wrap brings the calls to calls.c. */
#ifndef TESTS_FAILING_CALLS_H
#define TESTS_FAILING_CALLS_H

#include <stdbool.h>

/* Fail the call with this @number, counted from 1 and from now, over all threads. */
void fail_call(unsigned int number);

/* Returns whether the failing call was reached. */
bool stop_failing(void);

#endif
