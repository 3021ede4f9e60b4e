#!/bin/bash
# SPDX-License-Identifier: MIT
# tdat restore and recover on the files of CPUs, as a crashed trace-cmd leaves them.
# shellcheck source=support.sh
. "${0%/*}/support.sh"

shorten_kallsyms

test_pages_are_joined_with_any_head() {
	: >$TRACING/trace
	taskset 1 bash -c 'mark line 20'
	dd if=$TRACING/per_cpu/cpu0/trace_pipe_raw of=t.cpu0 bs=4096 count=1 status=none
	tdat recover -o own.dat t.cpu0
	tdat report own.dat >text
	expect_marks text line 20

	trace_cmd restore -c -o head.dat
	tdat recover -i head.dat -o theirs.dat t.cpu0
	tdat report theirs.dat >text
	expect_marks text line 20

	tdat restore -c
	tdat restore -i trace-partial.dat t.cpu0
	tdat report >text
	expect_marks text line 20
	trace_cmd restore -i trace-partial.dat -o joined.dat t.cpu0
	tdat report joined.dat >text
	expect_marks text line 20

	expect_quiet_success tdat report -f own.dat
	touch -d 2000-01-01 t.cpu0
	expect_status 0 tdat restore t.cpu0
	expect_line stderr 'older than this boot'
	tdat report >text
	expect_marks text line 20
	expect_message 1 'holds no kernel symbols' tdat report -f
}

run_tests "$@"
