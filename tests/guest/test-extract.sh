#!/bin/bash
# SPDX-License-Identifier: MIT
# tdat extract, with tracing set up by hand.
# usual kernel: 6.1
# shellcheck source=support.sh
. "${0%/*}/support.sh"
shorten_kallsyms

# Reading every format is slow too. test-harnesses.sh does it.
grep '^sched:\|^raw_syscalls:' $TRACING/available_events >/tmp/available_events
mount --bind /tmp/available_events $TRACING/available_events

start_tracing() {
	at_exit "tidy"
	: >$TRACING/trace
	echo 1 >$TRACING/tracing_on
}

tidy() {
	: >$TRACING/set_event
	echo local >$TRACING/trace_clock
	echo 0 >$TRACING/snapshot
	: >$TRACING/trace
}

add_instance() { # name
	mkdir "$TRACING/instances/$1"
	at_exit "rmdir $TRACING/instances/$1 2>/dev/null"
	TRACING=$TRACING/instances/$1 mark "$1" 3
}

test_events_that_are_off_by_now() {
	start_tracing
	echo sched_process_exec >$TRACING/set_event
	/bin/true
	echo sched_process_exit >$TRACING/set_event
	echo 'pid > 1' >$TRACING/events/sched/sched_process_exit/filter
	mark early 500
	expect_status 0 tdat extract --compression none
	expect_line stderr '^tdat: trace.dat: [0-9]+ events, 0 lost'
	trace_cmd report >theirs
	expect_line theirs ' true-[0-9]+ .*sched_process_exec: +filename=/bin/true'
	expect_marks theirs early 500
	trace_cmd dump --summary >summary
	expect_line summary 'none.*Compression algorithm'

	expect_equal "$(<$TRACING/tracing_on) $(<$TRACING/set_event)" "1 "
	expect_equal "$(<$TRACING/events/sched/sched_process_exit/filter)" none
	[[ ! -e trace.dat.part ]]
}

# Each read makes events of its own here, so the buffer is never empty.
test_keep_ends_and_loses_nothing() {
	start_tracing
	mark step 300
	echo 'raw_syscalls:*' >$TRACING/set_event
	echo 'id == 0' >$TRACING/events/raw_syscalls/filter
	at_exit "echo 0 >$TRACING/events/raw_syscalls/filter"
	settings >before
	expect_status 0 timeout 100 tdat extract -k --file-version 6 -o first.dat
	settings >after
	expect_same before after
	echo 'step 301' >$TRACING/trace_marker
	expect_status 0 tdat extract -o second.dat
	{ trace_cmd report -i first.dat && trace_cmd report -i second.dat; } >both
	expect_marks both step 301
	expect_equal "$(head -c 11 first.dat | tail -c 1)" 6
}

test_losses_belong_to_one_extraction() {
	local small=$TRACING/instances/small

	add_instance small
	echo 8 >"$small/buffer_size_kb"
	TRACING=$small mark flood 2000
	expect_status 0 tdat extract -B small -k --quiet
	expect_line stderr '^tdat: warning: [1-9][0-9]+ events were lost$'
	TRACING=$small mark calm 3
	expect_quiet_success tdat extract -B small -k --quiet
	expect_status 0 tdat info trace.dat
	expect_line stdout '^Lost: +0$'
	TRACING=$small mark flood 2000
	expect_status 0 tdat extract -B small -k
	expect_line stderr 'events, ([1-9][0-9]+|0\+) lost'
	expect_line stderr 'the buffers overflowed'
}

test_instances() {
	start_tracing
	add_instance one
	add_instance two
	echo mono >$TRACING/instances/two/trace_clock
	if [[ -e $TRACING/buffer_subbuf_size_kb ]]; then
		echo 16 >$TRACING/instances/two/buffer_subbuf_size_kb
	fi
	TRACING=$TRACING/instances/two mark two 900

	echo earlier >empty.dat
	expect_status 1 tdat extract -k -o empty.dat
	expect_line stderr 'nothing to extract'
	expect_equal "$(echo empty.dat*) $(<empty.dat)" 'empty.dat earlier'
	expect_line stderr 'empty buffer, but the instance one holds data'
	expect_line stderr 'empty buffer, but the instance two holds data'

	mark top 3
	expect_status 0 tdat extract -B one -o one.dat
	trace_cmd report -i one.dat >theirs
	expect_marks theirs one 3
	expect_equal "$(grep -c print: theirs) $(ls $TRACING/instances)" "3 two"

	expect_status 0 tdat extract -a -t
	trace_cmd report >theirs
	expect_marks theirs top 3
	expect_marks theirs two 900
	trace_cmd report --stat >statistics
	expect_line statistics '^Buffer: two$'
	trace_cmd dump --options >options
	expect_line options '"mono" \[clock\]'
	expect_equal "$(ls $TRACING/instances)" ""
}

# Memory can be reserved only at boot. So a plain instance is given the file that marks such a one.
test_instance_in_reserved_memory_stays() {
	local instance=$TRACING/instances/kept

	add_instance kept
	echo sched_process_exec >$instance/set_event
	mkdir real marked
	mount --bind $instance real
	at_exit "umount $PWD/real"
	ln -s "$PWD"/real/* marked
	echo '# Current' >marked/last_boot_info
	mount --bind marked $instance
	at_exit "umount $instance"

	expect_status 0 tdat extract -B kept
	expect_equal "$(grep -c warning stderr)" 0
	expect_equal "$(<$instance/set_event)" ''
	tdat report >ours
	expect_marks ours kept 3
}

test_recorded_instance_and_date() {
	local before=$EPOCHSECONDS time

	expect_status 0 tdat record --date -B own -C mono -e print \
		bash -c "TRACING=$TRACING/instances/own mark own 3"
	trace_cmd report >theirs
	expect_marks theirs own 3
	time=$(sed -nE 's/^own: .* ([0-9]+)\.[0-9]+: print: .* 1$/\1/p' theirs)
	((time >= before - 1 && time <= EPOCHSECONDS + 1)) || fail "$time is not near $before"
	trace_cmd dump --options >options
	expect_line options '^Buffer: own$'
	expect_line options '"mono" \[clock\]'
}

test_overflow() {
	start_tracing
	set_until_exit buffer_size_kb 4 1408
	mark "$(printf %0900d 0)" 200
	expect_status 0 tdat extract
	expect_line stderr 'the buffers overflowed'
	expect_line stderr ' events, [1-9][0-9]* lost'
	expect_line $TRACING/per_cpu/cpu0/stats '^overrun: 0$'
	expect_line $TRACING/per_cpu/cpu1/stats '^overrun: 0$'
}

test_snapshot() {
	start_tracing
	mark old 200
	expect_message 1 'has no snapshot' tdat extract -s
	echo 1 >$TRACING/snapshot
	mark new 2
	expect_status 0 tdat extract -s
	trace_cmd report >theirs
	expect_marks theirs old 200
	expect_equal "$(grep -c print: theirs)" 200
	expect_marks $TRACING/trace new 2
}

test_date() {
	local before after time

	start_tracing
	before=${EPOCHREALTIME/./}
	mark now 1
	after=${EPOCHREALTIME/./}
	expect_status 0 tdat extract --date
	trace_cmd report >theirs
	expect_equal "$(wc -l <theirs)" 2
	time=$(sed -nE 's/.* ([0-9]+)\.([0-9]{6}): print: .*/\1\2/p' theirs)
	((time > before - 500000 && time < after + 500000)) || fail "$time is not near $before"
}

test_failures_take_nothing() {
	start_tracing
	echo counter >$TRACING/trace_clock
	mark "$(printf %0900d 0)" 100
	mark kept 3
	settings >before
	echo earlier >trace.dat
	expect_status 2 tdat extract --file-version 6 --compression zstd
	expect_message 1 "no instance 'absent'" tdat extract -t -B absent
	expect_message 1 'no named instances' tdat extract -a
	expect_message 1 'cannot create' tdat extract -o missing/trace.dat
	expect_message 1 'counter does not' tdat extract --date
	mkdir small
	mount -t tmpfs -o size=80k none small
	at_exit "umount $PWD/small"
	expect_message 1 'no room' tdat extract -o small/trace.dat
	expect_equal "$(<trace.dat) $(ls small)" "earlier "
	settings >after
	expect_same before after
	expect_marks $TRACING/trace kept 3
}

test_hidden_symbols() {
	start_tracing
	at_exit "echo $(</proc/sys/kernel/kptr_restrict) >/proc/sys/kernel/kptr_restrict"
	echo 2 >/proc/sys/kernel/kptr_restrict
	mkdir proc
	mount -t proc none proc
	head -n 2000 proc/kallsyms >hidden
	umount proc
	mount --bind hidden /proc/kallsyms
	at_exit "umount /proc/kallsyms"
	mark nameless 1
	expect_status 0 tdat extract
	expect_line stderr 'warning: .*kptr_restrict hides'
	trace_cmd report >theirs
	expect_marks theirs nameless 1
}

run_tests "$@"
