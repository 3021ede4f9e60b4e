#!/bin/bash
# SPDX-License-Identifier: MIT
# How a recording ends, and what it leaves behind.
# usual kernel: 6.1
# shellcheck source=support.sh
. "${0%/*}/support.sh"
shorten_kallsyms

# Someone else's tracing, which must stay out of the recording and be there again afterwards.
set_up_neighbour() {
	set_until_exit events/sched/sched_process_exit/enable 1 0
	set_until_exit events/sched/sched_process_exec/filter 'pid == 1' 0
	set_until_exit set_event_pid '1 2' ''
	set_until_exit buffer_percent 70 50
	mark stale 1
	settings >/tmp/before
}

expect_restored() {
	settings >/tmp/after
	expect_same /tmp/before /tmp/after
}

test_success_restores() {
	set_up_neighbour
	expect_status 0 tdat record -e sched_process_exec sh -c 'exit 7'
	expect_line stderr 'sh exited with status 7'
	expect_restored
	expect_equal "$(tdat report | awk 'NR > 1 { print $4 }')" sched_process_exec:
}

test_failure_restores() {
	set_up_neighbour
	echo earlier >trace.dat
	expect_message 1 'cannot run no-such-program: No such file' tdat record -e sched no-such-program
	expect_message 1 "no event matches 'no_such'" tdat record -e sched -e no_such touch ran
	expect_message 1 "no tracer 'no_such'; it has: .*nop" tdat record -p no_such touch ran
	expect_message 1 "filter 'size == 1' for sched:sched_process_exec: Field not found" \
		tdat record -e sched_switch -f 'prev_pid == 1' -e sched_process_exec -f 'size == 1' touch ran
	expect_message 1 'cannot create nowhere/t.part' tdat record -e sched -o nowhere/t touch ran
	expect_restored
	expect_files trace.dat
	expect_equal "$(<trace.dat)" earlier
}

test_signals() {
	local signal

	set_until_exit tracing_on 0 1
	settings >/tmp/before
	for signal in INT TERM HUP; do
		start_recorder -e sched_process_exec -o "$signal.dat"
		mark "$signal" 10
		stop_recorder "$signal"
		trace_cmd report -i "$signal.dat" >/tmp/text
		expect_marks /tmp/text "$signal" 10
		[[ ! -e $signal.dat.part ]]
	done
	expect_restored
}

test_signal_reaches_the_command() {
	# shellcheck disable=SC2016 # the traced shell expands it
	expect_status 0 tdat record -e print \
		bash -c 'trap "touch told; exit" TERM; kill $PPID; for _ in {1..300}; do sleep 0.1; done'
	wait_until test -e told
}

part_shows() { # pattern [file]
	tdat report -i "${2-trace.dat.part}" >text 2>/dev/null || true
	grep -qE "$1" text
}

test_part_is_readable_and_protected() {
	start_recorder -e sched_switch
	mark quiet 1
	wait_until part_shows ' test-ending.sh-[0-9]+ .* quiet 1$'
	expect_message 1 'another tdat is recording' tdat record -e sched -o other.dat true
	cp trace.dat.part unfinished
	stop_recorder INT

	cp unfinished trace.dat.part
	expect_message 1 'trace.dat.part holds an unfinished recording' tdat record -e sched true
	expect_message 1 'holds an unfinished' tdat record -e sched -o trace.dat.part true
	expect_same unfinished trace.dat.part
}

test_full_disk_keeps_the_part() {
	settings >/tmp/before
	mkdir small
	at_exit 'umount small'
	mount -t tmpfs -o size=1m small small
	expect_status 1 tdat record -e print -o small/t.dat \
		bash -c 'mark line 5; cat /dev/zero >small/filler 2>/dev/null'
	expect_line stderr 'No space left on device'
	expect_line stderr 'tdat recover -i small/t.dat.part -o ELSEWHERE'
	[[ -s small/t.dat.part && ! -e small/t.dat ]]
	expect_restored
}

test_disk_fills_while_recording() {
	settings >/tmp/before
	mkdir small
	at_exit 'umount small'
	mount -t tmpfs -o size=1m small small
	start_recorder -e sched_switch -o small/t.dat
	mark line 5
	wait_until part_shows 'line 5$' small/t.dat.part
	cat /dev/zero >small/filler 2>/dev/null || true
	mark more 1000 2>/dev/null || true
	expect_status 1 wait "$recorder"
	expect_line recorder.log 'No space left on device'
	expect_line recorder.log 'tdat recover -i small/t.dat.part -o ELSEWHERE'
	expect_restored
	tdat recover -i small/t.dat.part -o saved.dat
	trace_cmd report -i saved.dat >text
	expect_marks text line 5
}

guard_of() { # pid
	pgrep -P "$1" -x tracefs-guard
}

# Whoever adopts an orphan may be slow to reap it.
has_ended() { # pid
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# The kernel refuses to change this tracer back while any of the recorder's buffers is open.
test_killed_group() {
	local guard

	set_up_neighbour
	set_until_exit set_ftrace_filter vfs_read ''
	setsid tdat record -p function -l vfs_rmdir -e sched_switch sh -c 'touch ran; exec sleep 100' 2>log &
	recorder=$!
	at_exit "kill -KILL -- -$recorder 2>/dev/null"
	wait_until test -e ran
	guard=$(guard_of "$recorder")
	expect_equal "$(readlink "/proc/$guard"/fd/* | cut -d : -f 1 | xargs)" '/memfd socket'
	mark line 300
	wait_until part_shows 'line 300$'
	kill -KILL -- "-$recorder"
	wait_until has_ended "$guard"
	expect_restored
	tdat recover -i trace.dat.part -o saved.dat
	trace_cmd report -i saved.dat >text
	expect_marks text line 300
	expect_line text ' test-ending.sh-[0-9]+ .* line 1$'
}

test_guard_keeps_the_lock_and_goes() {
	local guard

	settings >/tmp/before
	start_recorder -e sched_switch
	guard=$(guard_of "$recorder")
	kill -KILL "$recorder"
	wait "$recorder" || true
	flock -w 60 "$TRACING" true
	expect_restored

	start_recorder -e sched_switch -o next.dat
	guard=$(guard_of "$recorder")
	stop_recorder INT
	[[ ! -e /proc/$guard ]]
}

test_keep_and_quiet() {
	at_exit "cd $TRACING; echo >set_event; echo 50 >buffer_percent; echo 1 >tracing_on"
	expect_status 0 tdat record -k -q --no-filter -e sched_process_exec false
	expect_equal "$(<stderr)" ''
	expect_equal "$(<$TRACING/set_event) $(<$TRACING/tracing_on)" 'sched:sched_process_exec 0'
}

test_reader_flags_and_temp() {
	mkdir temp
	start_recorder -e print -r 7 -s 100000000 --temp temp --file-version 6
	expect_equal "$(ps -Lo comm=,cls=,rtprio= "$recorder" | sed /drain/!d | sort -u | xargs)" \
		'tdat-drain FF 7'
	kill -USR1 "$recorder"
	mark line 200
	wait_until part_shows 'line 200$' temp/trace.dat.part
	stop_recorder INT
	rmdir temp
	trace_cmd dump --summary >summary
	expect_line summary '6.*\[Version\]'
	expect_message 1 'cannot create nowhere/t:' tdat record -e print --temp . -o nowhere/t true
}

test_without_permission() {
	cp "$BUILD/tdat" .
	chmod 777 .
	expect_message 1 "no permission to trace: run as root.*$TRACING" \
		setpriv --reuid 65534 --regid 65534 --clear-groups ./tdat record -e sched true
	expect_files tdat
}

# libtracefs would mount tracefs at the first call.
test_usage_leaves_tracefs_alone() {
	at_exit "mount -t tracefs trace $TRACING"
	umount "$TRACING"
	expect_status 0 tdat record --help
	expect_status 2 tdat record true
	expect_status 2 tdat record -f 'pid == 1' -e sched
	expect_status 2 tdat record -p function -p nop
	expect_equal "$(grep -cE 'tracefs|debugfs' /proc/self/mounts)" 0
}

run_tests "$@"
