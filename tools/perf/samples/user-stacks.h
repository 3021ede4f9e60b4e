/* SPDX-License-Identifier: MIT */
/*
 * Names for the frames of ftrace's user_stack events. perf tells what each process has mapped.
 *
 * NULL stands for a recording without such events, and its calls do nothing.
 */
#ifndef TDAT_PERF_SAMPLES_USER_STACKS_H
#define TDAT_PERF_SAMPLES_USER_STACKS_H

#include <tracedat.h>

struct user_stacks;

/* Start to follow all processes. @format is that of the event. On failure *@stacks stays NULL. */
struct tdat_error *user_stacks_open(const char *format, struct user_stacks **stacks);
void user_stacks_close(struct user_stacks *stacks);

/* Note the stacks in some of ftrace's pages. */
struct tdat_error *user_stacks_see(struct user_stacks *stacks, struct tdat_span pages,
				   uint32_t page_size);

/* Give @writer the names. All events up to @time, on CLOCK_MONOTONIC, have been seen. */
struct tdat_error *user_stacks_name(struct user_stacks *stacks, uint64_t time, bool is_last,
				    struct tdat_writer *writer);

#endif
