#!/bin/bash
# SPDX-License-Identifier: MIT
# tdat export --format perfetto, as far as its bytes tell. tests/interop has Perfetto read them.
# shellcheck source=../../support/harness.sh
. "${0%/*}/../../support/harness.sh"
# shellcheck source=../../support/stacks.sh
. "${0%/*}/../../support/stacks.sh"
# shellcheck source=../../support/oracle.sh
. "${0%/*}/../../support/oracle.sh"
# shellcheck source=../../support/craft.sh
. "${0%/*}/../../support/craft.sh"

# A file is begun anew when a loss turns up, but for a pipe the trace is read ahead.
expect_same_in_file_and_pipe() { # status
	expect_status "$1" tdat export -o out.pftrace
	sort stderr >warnings
	{ tdat export --format perfetto -o /dev/stdout 2>stderr || true; } | cat >piped
	cmp out.pftrace piped
	sort stderr | cmp - warnings
}

test_loss_that_turns_up_late() {
	local i

	for i in {1..1500}; do
		enter 0 "${i}0" 1 0x100 0 && leave 0 "${i}5" 1 0x100 0 "${i}0"
	done >calls
	{
		cat calls && enter 0 20000 1 0x200 0
		echo lost 0 0
		leave 0 20050 1 0x200 0 20040
	} | make_trace
	expect_same_in_file_and_pipe 0
	expect_line warnings '1 calls and interrupts have no slice'

	# Without an index, nothing tells of it beforehand.
	tdat convert -i trace.dat -o plain.dat --file-version 6 2>warnings && mv plain.dat trace.dat
	expect_same_in_file_and_pipe 0
	expect_line warnings '1 calls and interrupts have no slice'

	copy_with_bad_chunk "$DATA/graph.v7-zstd.dat" trace.dat
	expect_same_in_file_and_pipe 3
}

test_threads_make_no_difference() {
	local name

	for name in all-events graph s390x-big-endian stacks; do
		tdat export --threads 1 -o one.pftrace "$DATA/$name.v7-zstd.dat"
		tdat export --threads 4 -o four.perfetto-trace "$DATA/$name.v7-zstd.dat"
		expect_same one.pftrace four.perfetto-trace
	done
}

# Tasks, functions and a second instance keep turning up, over many batches.
test_what_turns_up_late_is_settled_in_order() {
	local threads

	awk 'BEGIN {
		for (i = 0; i < 30000; i++) {
			pid = 3 + i * 7 % (1 + int(i / 10))
			address = 256 * (1 + i % (1 + int(i / 6000)))
			start = "event " (i >= 20000 && i % 2) " " i % 3
			if (i % 10 == 0)
				print "task", 3 + i / 10, "task" i
			print start, 10 * i + 1, pid, 0, 11, "8:" address, "4:0"
			print start, 10 * i + 2, pid, 0, 10, "8:" address, "4:0 4:0 8:0 8:1"
		}
	}' | make_trace
	for threads in 1 2 7; do
		expect_message 0 ': 10000 events are generic' \
			tdat export --threads "$threads" -o "$threads.pftrace"
		expect_same 1.pftrace "$threads.pftrace"
	done
}

test_free_text_becomes_an_instant() {
	expect_quiet_success tdat export --format perfetto "$DATA/markers-kprobes.v7-zstd.dat"
	expect_line stdout 'I\|0\|two lines'
	expect_line stdout 'B\|1\|frame$'
}

test_symbols_and_release() {
	expect_quiet_success tdat export --format perfetto "$DATA/graph.v7-zstd.dat"
	expect_equal "$(grep -ao do_sys_openat2 stdout | wc -l)" 1
	expect_line stdout 'Linux.*6\.[0-9]+\..*x86_64'
}

test_calls_without_a_slice_are_counted() {
	{ enter 0 10 1 0x100 0 && enter 0 20 1 0x200 1; } | make_trace
	expect_quiet_success tdat export -o out.pftrace
	{ enter 0 10 1 0x100 0 && echo lost 0 0 && leave 0 30 1 0x100 0 20; } | make_trace
	expect_status 0 tdat export -o out.pftrace
	expect_line stderr ': 1 calls and interrupts have no slice'
}

test_limits_are_told() {
	expect_message 0 'ticks for nanoseconds' \
		tdat export -o out.pftrace "$DATA/counter-clock.v7-zstd.dat"
	expect_quiet_success tdat export --ts2secs 1000 -o out.pftrace "$DATA/counter-clock.v7-zstd.dat"
	expect_message 0 'no CPUs above 1023' tdat export -o out.pftrace "$DATA/1100-cpus.v7-zstd.dat"
	expect_status 2 tdat export -o out.pftrace "$DATA/sched.v6.dat" "$DATA/graph.v7-zstd.dat"
	expect_line stderr 'takes one trace'
}

run_tests "$@"
