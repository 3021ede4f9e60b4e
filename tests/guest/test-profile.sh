#!/bin/bash
# SPDX-License-Identifier: MIT
# tdat profile and record --profile. The symbols are not needed, since addresses show without them.
# shellcheck source=support.sh
. "${0%/*}/support.sh"

shorten_kallsyms

test_profile_of_a_sleep() {
	settings >before
	seq 100000 >profile.txt
	expect_status 0 tdat profile -F -o profile.txt sh -c 'echo own; exec sleep 0.2'
	settings >after
	expect_same before after
	expect_equal "$(<stdout)" own
	expect_equal "$(grep -cx 100000 profile.txt)" 0
	grep -A 2 -E 'Event: sched_switch:S .* Max: [0-9]{9,}' profile.txt >asleep
	expect_line asleep '^ +\+ .*\(0xffff'
	expect_line profile.txt 'Event: sys_enter:230 \(1\) Total: [0-9]{9,} '
	expect_line profile.txt 'Event: func: .*\(\) \([0-9]+\) Total: '
}

test_where_the_profile_goes() {
	expect_status 0 tdat profile --stderr -S -e sched_process_exec /bin/echo own
	expect_equal "$(<stdout)" own
	expect_line stderr 'Event: sched_process_exec'
	expect_status 0 tdat profile --stderr -o - -S -e sched_process_exec true
	expect_line stdout 'Event: sched_process_exec'
	expect_message 1 'no event matches' tdat profile -o new.txt -e none true
	[[ ! -e new.txt && ! -e - ]]
}

test_an_instance_is_profiled_in_place_of_the_top_one() {
	tdat profile -B own -p nop sh -c "cat $TRACING/set_event >top; cat $TRACING/instances/own/set_event >own" >text
	expect_empty top
	expect_line own raw_syscalls:sys_enter
	expect_equal "$(grep -m 1 . text)" 'instance: own'
	tdat profile -B own -e sched_process_exec -S cp $TRACING/instances/own/set_event own >text
	expect_equal "$(<own)" sched:sched_process_exec
}

test_a_wrong_hook_is_refused_before_tracing() {
	local hook

	for hook in kmalloc,none/kfree,ptr kmalloc,ptr,none/kfree,ptr kfree,ptr/sched_waking,comm \
		sched_process_exec,filename/kfree,ptr; do
		expect_message 1 'has no integer field' tdat record -H $hook touch ran
	done
	[[ ! -e ran ]]
}

test_recording_keeps_its_hook() {
	tdat record --profile -S -H hrtimer_expire_entry,hrtimer/hrtimer_expire_exit,hrtimer,p sleep 0.1
	tdat report --profile >ours
	trace-cmd report --profile >theirs
	expect_line ours 'Event: hrtimer_expire_entry:0x.* Total: '
	expect_equal "$(grep Event: ours | sort)" "$(grep Event: theirs | sort)"
}

run_tests "$@"
