#!/bin/bash
# SPDX-License-Identifier: MIT
# tdat hist.
# shellcheck source=../support/harness.sh
. "${0%/*}/../support/harness.sh"
# shellcheck source=../support/oracle.sh
. "$ROOT/tests/support/oracle.sh"
# shellcheck source=../support/stacks.sh
. "$ROOT/tests/support/stacks.sh"

# Each count, with its task and its event or function, and for a branch its caller.
counts() {
	awk '{ last = split($0, word) } # mawk 20260302 gets some $(NF - 2) wrong
		/^  %/ { top = word[2] " " word[last - 1]; print top, word[last] }
		/--%/ && !/%100/ { print top, word[last - 2], word[last] }' | sort
}

test_counts_are_those_of_trace_cmd() {
	local name flags

	for name in sched.v6 all-events.v7-zstd function.v7-zstd; do
		for flags in -i -Pi; do
			tdat hist "$flags" "$DATA/$name.dat" | counts >ours
			bounded_trace_cmd hist "$flags" "$DATA/$name.dat" | counts >theirs
			expect_same theirs ours
		done
	done
}

# trace-cmd counts a call twice if an interrupt comes just before its entry is written.
test_each_call_of_the_graph_counts_once() {
	local trace=$DATA/graph.v7-zstd.dat

	tdat hist -P "$trace" | awk '/^  %/ { print $(NF - 1), $NF }' | sort >ours
	trace_cmd report -R -F funcgraph_entry -i "$trace" | grep -oP 'func=\K\S+' | sort | uniq -c |
		awk '{ print $2, "#" $1 }' | sort >theirs
	expect_same theirs ours
	tdat hist "$trace" | counts | grep ' p9_client_rpc ' >ours
	bounded_trace_cmd hist "$trace" | counts | grep ' p9_client_rpc ' >theirs
	expect_same theirs ours
}

test_layout_is_that_of_trace_cmd() {
	tdat hist "$DATA/function.v7-zstd.dat" | grep . | sort >ours
	bounded_trace_cmd hist "$DATA/function.v7-zstd.dat" | grep . | sort >theirs
	expect_same theirs ours
}

test_an_event_with_a_stack_counts_once() {
	local trace=$DATA/stacks.v7-zstd.dat

	tdat hist -P "$trace" | counts >got
	tdat report "$trace" >text
	expect_line got "sched_switch #$(grep -c ' sched_switch: ' text)\$"
	expect_line got " schedule_idle $(grep -c '=> schedule_idle ' text)\$"
}

call() { # time function caller
	event 0 "$1" 1 1 "8:$2" "8:$3"
}

test_chains_of_the_function_tracer() {
	{
		format ftrace function 1 'unsigned long ip:8:8' 'unsigned long parent_ip:16:8'
		call 10 0x200 0x110
		FLAGS=8 call 11 0x500 0x410
		call 12 0x300 0x210
		echo lost 0 0
		call 13 0x400 0x210
		call 14 0x500 0x110
		kernel_stack 0 15 1 0x410 0x504 0x110 0x310
	} | make_trace
	tdat hist | awk 'BEGIN { RS = "" } { $1 = $2 = $3 = $4 = ""; print }' | tr -s ' ' | sort >got
	printf ' %s\n' '#1 | --- c b a' '#1 | --- d b' '#2 | --- e | |--%50.00-- a # 1 | c | |--%50.00-- d # 1' >wanted
	expect_same wanted got
}

test_callers_are_where_calls_return_to() {
	{
		format ftrace function 1 'unsigned long ip:8:8' 'unsigned long parent_ip:16:8'
		call 10 0x400 0x200
		switch 0 20 1 1 2
		kernel_stack 0 21 1 0x300 0x50
	} | make_trace
	expect_equal "$(tdat hist | grep -vE '%|\|' | xargs)" '--- d a --- *sched_switch* b 0x50'
}

test_trace_without_events() {
	expect_message 1 'no events' tdat hist "$DATA/no-events.v7-zstd.dat"
}

run_tests "$@"
