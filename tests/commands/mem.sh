#!/bin/bash
# SPDX-License-Identifier: MIT
# tdat mem.
# shellcheck source=../support/harness.sh
. "${0%/*}/../support/harness.sh"
# shellcheck source=../support/oracle.sh
. "$ROOT/tests/support/oracle.sh"
# shellcheck source=../support/stacks.sh
. "$ROOT/tests/support/stacks.sh"

# Without MaxWaste, and the two functions whose addresses are given out again.
comparable() {
	grep -vE ' (mas_alloc_nodes|__kmalloc_node_noprof)\b' | sed 's/\t[^\t]*$//' | sort
}

test_figures_are_those_of_trace_cmd() {
	tdat mem "$DATA/all-events.v7-zstd.dat" | comparable >ours
	bounded_trace_cmd mem "$DATA/all-events.v7-zstd.dat" | comparable >theirs
	expect_same theirs ours
	(($(wc -l <ours) > 70))
}

allocate() { # time site address requested given
	event 0 "$1" 1 500 "8:$2" "8:$3" "8:$4" "8:$5"
}

make_kmem_trace() {
	{
		format kmem kmalloc 500 'unsigned long '{call_site:8:8,ptr:16:8,bytes_req:24:8,bytes_alloc:32:8}
		format kmem kfree 501 'unsigned long ptr:8:8'
		cat
	} | make_trace
}

test_an_address_has_one_owner() {
	{
		allocate 1 0x110 0x1000 10 32
		event 0 2 1 501 8:0x1000
		event 0 3 1 501 8:0x1000
		allocate 4 0x120 0x2000 64 64
		allocate 5 0x210 0x2000 5 8
		allocate 6 0x210 0 100 128
	} | make_kmem_trace
	expect_quiet_success tdat mem
	expect_equal "$(tail -n +3 stdout | xargs)" 'b 3 8 5 8 5 8 5 3 a 0 0 0 96 74 64 64 22'
}

test_a_loss_is_no_leak() {
	{
		allocate 1 0x110 0x1000 10 32
		allocate 2 0x110 0x2000 10 16
		allocate 3 0x210 0x3000 60 64
		event 1 4 2 501 8:0
		allocate 5 0x110 0x4000 100 128
		echo lost 0 1
		event 1 6 2 501 8:0x2000
		allocate 7 0x110 0x5000 5 8
	} | make_kmem_trace
	expect_message 0 'lost on CPU 1' tdat mem
	expect_line stdout 'MaxWaste.Unknown$'
	expect_equal "$(tail -n +3 stdout | xargs)" \
		'a 3 8 5 184 125 128 100 28 160 b 0 0 0 64 60 64 60 4 64'
}

test_a_cpu_whose_buffer_wrapped_may_have_freed_anything() {
	{
		allocate 1 0x110 0x1000 10 32
		echo lost 0 1
		event 1 6 2 501 8:0
		allocate 7 0x210 0x2000 5 8
	} | make_kmem_trace
	expect_status 0 tdat mem
	expect_equal "$(tail -n +3 stdout | xargs)" 'b 3 8 5 8 5 8 5 3 0 a 0 0 0 32 10 32 10 22 32'
}

test_trace_without_allocations() {
	expect_message 1 'no allocations: record with -e kmem' tdat mem "$DATA/sched.v6.dat"
}

run_tests "$@"
