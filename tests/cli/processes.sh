#!/bin/bash
# SPDX-License-Identifier: MIT
# The list of each thread's process: what it means, and the ways that it travels.
# shellcheck source=../support/harness.sh
. "${0%/*}/../support/harness.sh"
# shellcheck source=../support/oracle.sh
. "${0%/*}/../support/oracle.sh"
# shellcheck source=../support/stacks.sh
. "${0%/*}/../support/stacks.sh"

RECORDED=$DATA/formats/processes

tgids() { # trace [condition]
	tdat query --csv --no-header -i "$1" "SELECT pid, tgid FROM tasks WHERE ${2:-pid} ORDER BY pid" | xargs
}

expect_one_process() { # trace
	expect_equal "$(tgids "$1" "comm = 'sleepers'")" '123,123 128,123 129,123 130,123'
}

test_released_files() {
	expect_one_process "$RECORDED.index-1.dat"
	expect_one_process "$RECORDED.stream-1.dat"
	expect_one_process "$RECORDED.v6.dat"
}

test_conversions_keep_it_and_trace_cmd_passes_over_it() {
	local flags

	for flags in '--file-version 6' '--compression none' --strip '--event sched_switch'; do
		# shellcheck disable=SC2086
		expect_status 0 tdat convert $flags -i "$RECORDED.stream-1.dat" -o copy.dat
		expect_one_process copy.dat
		trace_cmd report -N copy.dat >wanted
		tdat report -N copy.dat >got
		expect_same_report wanted got
	done
	expect_status 0 tdat split -i "$RECORDED.index-1.dat" -o piece.dat -s 1000
	expect_one_process piece.dat*
}

test_odd_lines_and_ids_that_were_used_again() {
	local pid

	{
		printf 'process %s\n' '1 1' '2 1' '2 1' '3 3' '3 1' '3 3' '4 1 more' '5' '6 -1' '7 2147483648' \
			'4294967304 1' 'x 1' '0 1'
		for pid in {1..8}; do switch 0 "$pid" "$pid" 0 0; done
	} | make_trace
	expect_equal "$(tgids trace.dat 1)" '0, 1,1 2,1 3, 4, 5, 6, 7, 8,'
}

test_stripping_keeps_the_name_of_a_process() {
	{
		printf 'process %s\n' '1 1' '2 1' '3 3'
		switch 0 10 2 0 0
	} | make_trace
	expect_status 0 tdat convert --strip -i trace.dat -o stripped.dat
	expect_equal "$(tdat dump --processes --cmd-lines stripped.dat | grep '^[0-9]' | sort | xargs)" \
		'1 1 1 one 2 1 2 two'
}

test_text() {
	cat >text <<-'END'
		a-8 (      7) [000] 1.000000: softirq_raise: vec=1 [action=TIMER]
		b-9 (-------) [000] 1.000001: softirq_raise: vec=1 [action=TIMER]
	END
	expect_equal "$(tgids text)" '8,7 9,'
}

run_tests "$@"
