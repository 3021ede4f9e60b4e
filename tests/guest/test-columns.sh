#!/bin/bash
# SPDX-License-Identifier: MIT
# Recording with --compression columns, into each kind of sink.
# shellcheck source=support.sh
. "${0%/*}/support.sh"

shorten_kallsyms

record_marks() { # flag...
	tdat record --compression columns -e sched "$@" bash -c 'mark line 1000'
}

expect_marks_in_columns() { # trace
	tdat verify "$1"
	tdat report -i "$1" >text
	expect_marks text line 1000
	grep -aqP 'tdc\x01' "$1" || fail 'no chunk is in columns'
}

test_file() {
	record_marks
	expect_marks_in_columns trace.dat
}

test_flight() {
	record_marks --flight 4M
	expect_marks_in_columns trace.dat
}

test_pipe() {
	record_marks -o - | cat >stream.dat
	expect_marks_in_columns stream.dat
}

run_tests "$@"
