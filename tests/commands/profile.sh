#!/bin/bash
# SPDX-License-Identifier: MIT
# tdat report --profile, and the flags of tdat profile. tests/guest has its recording.
# shellcheck source=../support/harness.sh
. "${0%/*}/../support/harness.sh"
# shellcheck source=../support/oracle.sh
. "$ROOT/tests/support/oracle.sh"
# shellcheck source=../support/stacks.sh
. "$ROOT/tests/support/stacks.sh"

ALL=$DATA/all-events.v7-zstd.dat

# Put the pid or the CPU before each line of an event, and keep those that match.
events_of() { # pattern
	awk '/^task:/ { sub(/.*-/, ""); group = $0 } /^(group:|Global)/ { group = $0 }
		/^  Event:/ { print group $0 }' | grep -E "$1" | sort
}

expect_as_trace_cmd() { # trace pattern flag...
	tdat report --profile "${@:3}" "$1" | events_of "$2" >ours
	bounded_trace_cmd report --profile "${@:3}" -i "$1" | events_of "$2" >theirs
	expect_same theirs ours
}

test_figures_are_those_of_trace_cmd() {
	expect_as_trace_cmd "$DATA/graph.v7-zstd.dat" .
	expect_as_trace_cmd "$DATA/function.v7-zstd.dat" .
	expect_as_trace_cmd "$DATA/markers-kprobes.v7-zstd.dat" .
	expect_as_trace_cmd "$ALL" 'irq_handler_entry|softirq_entry'
	expect_as_trace_cmd "$ALL" 'irq_handler_entry|softirq_' -G
	expect_as_trace_cmd "$ALL" 'sched_switch:[SD]|sched_waking|kmalloc|timer_'
	expect_as_trace_cmd "$ALL" 'sys_enter:([0-9]|1[0-46-9]|[2-9].|...) '
	expect_as_trace_cmd "$DATA/sched.v6.dat" 'hackbench.*sched_switch:S' --by-comm
}

test_hooks_pair_as_in_trace_cmd() {
	local flags

	for flags in '' ,p ,pg ,g; do
		expect_as_trace_cmd "$ALL" hrtimer_expire \
			-H "timer:hrtimer_expire_entry,hrtimer/hrtimer_expire_exit,hrtimer$flags"
	done
}

test_wakeups_are_those_of_latency() {
	tdat report --profile "$DATA/sched.v6.dat" | events_of sched_wakeup: |
		awk '{ gsub(/[()]/, " "); print $1, $4, $10 }' >ours
	tdat latency --json --kind wakeup "$DATA/sched.v6.dat" |
		jq -r '.views[0].subjects[] | "\(.pid) \(.count) \(.max)"' | sort >theirs
	expect_same theirs ours
}

wakeup() { # cpu time waker pid
	event "${@:1:3}" 301 "4:$4"
}

make_sched_trace() {
	{ format sched sched_wakeup 301 'int pid:8:4' && cat; } | make_trace
}

test_sleep_ends_at_the_wakeup_and_each_has_its_stack() {
	{
		switch 0 1000 1 2 2
		kernel_stack 0 1001 1 0x110 0x210
		wakeup 0 4000 2 1
		kernel_stack 0 4001 2 0x310
		switch 0 5000 2 256 1
		switch 0 6000 1 2 2
		kernel_stack 0 6001 1 0x110 0x410
		wakeup 0 7000 2 1
		switch 0 9000 2 1 1
	} | make_sched_trace
	expect_quiet_success tdat report --profile
	sed 's/(ts:[0-9.]*)//g' stdout >got
	cat >wanted <<-'END'

		task: one-1
		  Event: sched_switch:D (2) Total: 4000 Avg: 2000 Max: 3000 Min:1000
		          |
		          + a (0x110)
		              100% (2) time:4000 max:3000 min:1000 avg:2000
		                |
		                + b (0x210)
		                |   75% (1) time:3000 max:3000 min:3000 avg:3000
		                |
		                + d (0x410)
		                    25% (1) time:1000 max:1000 min:1000 avg:1000
		  Event: sched_wakeup:0x1 (2) Total: 3000 Avg: 1500 Max: 2000 Min:1000
		          |
		          + c (0x310)
		              33% (1) time:1000 max:1000 min:1000 avg:1000

		task: two-2
		  Event: sched_switch:R (1) Total: 1000 Avg: 1000 Max: 1000 Min:1000
	END
	expect_same wanted got
}

test_nothing_is_measured_across_a_loss() {
	{
		switch 0 1000 1 1 2
		switch 1 1500 0 0 3
		echo lost 0 1
		switch 0 5000 2 1 1
		switch 1 5500 3 1 0
		switch 0 6000 1 1 2
		switch 0 8000 2 1 1
	} | make_trace
	expect_status 0 tdat report --profile
	expect_equal "$(events_of . <stdout | cut -d ' ' -f 1,4-7)" '1 sched_switch:S (1) Total: 2000'
	expect_line stderr 'leaves out 2 intervals'
}

test_each_cpu_has_an_idle_task_to_hook() {
	{
		format a begin 500 'int n:8:4' && format a end 501 'int n:8:4'
		event 0 1000 0 500 4:7
		event 1 1500 0 500 4:7
		event 0 3000 0 501 4:7
		event 1 9000 0 501 4:7
	} | make_trace
	expect_quiet_success tdat report --profile -H begin,n/end,n
	expect_line stdout 'begin:0x7 \(2\) Total: 9500 .* Min:2000'
}

test_a_stack_serves_all_that_its_event_began_and_nothing_else() {
	{
		switch 0 1000 1 2 2
		kernel_stack 0 1001 1 0x200 0x50
		switch 0 5000 2 1 1
	} | make_trace
	tdat report --profile -H sched_switch,prev_pid/sched_switch,next_pid,g >got
	expect_equal "$(grep -cE '\+ a \(0x200\)$|  0x50 \(0x50\)$' got)" 4
	{
		format a begin 500 'int n:8:4' && format a end 501 'int n:8:4'
		event 0 1000 1 500 4:7
		event 1 1001 2 500 4:7
		kernel_stack 1 1002 2 0x210
		kernel_stack 0 1003 1 0x110
		event 1 2000 2 501 4:7
	} | make_trace
	expect_equal "$(tdat report --profile -H begin,n/end,n,g | grep -o '+ .*')" '+ b (0x210)'
}

test_chosen_tasks_keep_their_figures() {
	local trace=$DATA/sched.v6.dat pid

	tdat report --profile "$trace" | awk '/^task:/ { on = /^task: hackbench/ } on && NF' >wanted
	tdat report --profile --comm 'hack*' "$trace" | grep . >got
	expect_same wanted got
	pid=$(sed -n '1s/.*-//p' wanted)
	expect_equal "$(tdat report --profile --pid "$pid" "$trace" | grep ^task:)" "task: hackbench-$pid"
}

test_instances_are_apart() {
	expect_quiet_success tdat report --profile "$DATA/instances.v7-zstd.dat"
	expect_line stdout '^instance: timers$'
}

test_example() {
	"$BUILD/Documentation/examples/blocked-time" "$ALL" | sed 's/.*-//' | sort >ours
	bounded_trace_cmd report --profile -i "$ALL" | events_of switch:D | awk '{ print $1, $6 }' >theirs
	expect_same theirs ours
}

expect_refusal() { # pattern word...
	expect_status 2 tdat "${@:2}"
	expect_line stderr "$1"
}

test_wrong_usage() {
	local hook

	for hook in '' a a,b a,b/c a/c,d ,b/c,d a,b/c,d/e a,b/c,d,p,q; do
		expect_refusal 'is not EVENT,FIELD' report --profile -H "$hook" "$ALL"
		expect_refusal 'is not EVENT,FIELD' profile -H "$hook" true
	done
	expect_refusal 'not p, s or g' report --profile -H a,b/c,d,x "$ALL"
	expect_refusal "no integer field 'comm'" report --profile -H sched_waking,comm/kfree,ptr "$ALL"
	expect_message 1 nothing_such tdat report --profile -H nothing_such,a/kfree,ptr "$ALL"
	expect_refusal 'need --profile' report -G "$ALL"
	expect_refusal 'all of one trace' report --profile --cpu 0 "$ALL"
	expect_refusal 'all of one trace' report --profile "$ALL" "$ALL"
	expect_refusal 'nothing to profile' profile -S true
	expect_refusal 'makes no profile' profile -p wakeup true
}

run_tests "$@"
