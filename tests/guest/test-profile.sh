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

test_recording_keeps_its_hook() {
	tdat record --profile -S -H hrtimer_expire_entry,hrtimer/hrtimer_expire_exit,hrtimer,p sleep 0.1
	tdat report --profile >ours
	trace-cmd report --profile >theirs
	expect_line ours 'Event: hrtimer_expire_entry:0x.* Total: '
	expect_equal "$(grep Event: ours | sort)" "$(grep Event: theirs | sort)"
}

run_tests "$@"
