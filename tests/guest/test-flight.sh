#!/bin/bash
# SPDX-License-Identifier: MIT
# The flight recorder and rotation.
# shellcheck source=support.sh
. "${0%/*}/support.sh"

shorten_kallsyms

holds() { # file pattern
	grep -aq -- "$2" <(tdat report -i "$1" 2>/dev/null)
}

# Write numbered markers, each of which is past 512 bytes even when compressed.
noise() { # count
	local i lines

	mapfile -t lines < <(head -c $((660 * $1)) /dev/urandom | base64 -w 880)
	for i in "${!lines[@]}"; do echo "${lines[i]} noise $((i + 1))"; done >"$TRACING/trace_marker"
}

test_history_outlives_a_full_disk() {
	mkdir small
	at_exit 'umount small'
	mount -t tmpfs -o size=64k small small
	TMPDIR=$PWD expect_status 1 tdat record --flight 1M -e print -o small/t.dat \
		bash -c 'mark line 5; cat /dev/zero >small/filler 2>/dev/null'
	expect_line stderr 'the whole history is in '
	tdat report tdat-*.part >text
	expect_marks text line 5
}

test_flight_saves_on_request_and_at_the_end() {
	echo mine >trace.0007.dat
	start_recorder --flight 32K -e sched_process_exec
	mark early 20
	expect_files recorder.log trace.0007.dat
	kill -USR1 "$recorder"
	wait_until grep -q 'saved trace.0008.dat' recorder.log
	noise 100
	kill -USR1 "$recorder"
	wait_until test -e trace.0009.dat
	mark late 1
	stop_recorder INT
	expect_files recorder.log trace.0007.dat trace.000{8,9}.dat trace.dat
	expect_equal "$(<trace.0007.dat)" mine

	trace_cmd report -i trace.0008.dat >text
	expect_marks text early 20
	expect_line text "$(</proc/$BASHPID/comm)-$BASHPID "

	tdat report >text
	expect_marks text late 1
	! grep early text || fail "nothing was dropped"
}

histories() {
	find /dev/shm -name 'tdat-flight-*'
}

has_no_history() {
	[[ ! $(histories) ]]
}

# A copy that is made between two checkpoints is whole.
history_holds() { # pattern
	cp "$(histories)" /tmp/peek
	tdat recover -i /tmp/peek -o /tmp/peek.dat 2>/dev/null && holds /tmp/peek.dat "$1"
}

test_killed_group_leaves_its_history_in_a_file() {
	echo mine >trace.dat
	setsid tdat record -m 16 -e sched_process_exec -f 'pid == 1' 2>log &
	recorder=$!
	at_exit "kill -KILL -- -$recorder 2>/dev/null"
	wait_until grep -q Ctrl-C log
	mark early 1
	noise 200
	wait_until history_holds 'noise 200$'
	mark late 20
	wait_until history_holds 'late 20$'
	kill -KILL -- "-$recorder"
	wait_until has_no_history
	expect_line log 'its history goes to trace.0001.dat'
	expect_files log trace.0001.dat trace.dat
	expect_equal "$(<trace.dat)" mine
	trace_cmd report -i trace.0001.dat >text
	expect_marks text late 20
	expect_line text "$(</proc/$BASHPID/comm)-$BASHPID "
	! grep early text || fail "nothing was dropped"
}

test_history_outlives_the_keeper_too() {
	local history

	start_recorder --flight 1M -e print
	history=$(histories)
	at_exit "rm -f $history"
	mark line 20
	wait_until history_holds 'line 20$'
	expect_equal "$(stat -c %a "$history")" 600
	expect_message 1 'is still in use' tdat recover -i "$history" -o saved.dat
	kill -KILL "$(pgrep -P "$recorder" -x flight-keeper)" "$recorder"
	flock -w 60 "$history" true
	expect_status 0 tdat record --flight 1M -e print true
	expect_line stderr "$history holds the history of a recorder that was killed"
	expect_status 0 tdat recover -i "$history" -o saved.dat
	expect_line stderr 'every CPU is complete up to|before any time was known'
	trace_cmd report -i saved.dat >text
	expect_marks text line 20
	expect_equal "$(histories)" "$history"
}

test_history_stays_if_nothing_can_be_saved() {
	mkdir small
	at_exit 'umount small; rm -f /dev/shm/tdat-flight-*'
	mount -t tmpfs -o size=64k small small
	TMPDIR=$PWD/small expect_status 1 tdat record --flight 1M -e print -o small/t.dat \
		bash -c 'mark line 5; cat /dev/zero >small/filler 2>/dev/null'
	expect_line stderr "the history is in $(histories);"
	expect_status 0 tdat recover -i "$(histories)" -o saved.dat
	tdat report -i saved.dat >text
	expect_marks text line 5
}

test_limit_on_the_size_of_files() {
	ulimit -f 1024
	expect_status 0 tdat record --flight 1h -b 4M -e print bash -c "$(declare -f noise); noise 1800"
	expect_line stderr 'ulimit -f leaves room for only 512 KiB'
	! grep 'no longer fits' stderr || fail "the history has outgrown its file"
	holds trace.dat 'noise 1800$' || fail "the end is missing"
}

test_shared_memory_fills_up() {
	at_exit 'umount /dev/shm'
	mount -t tmpfs -o size=40m small /dev/shm
	start_recorder --flight 1M -e print
	mount -o remount,size=$(($(du -k /dev/shm | cut -f 1) + 16))k /dev/shm
	noise 100
	wait_until grep -q 'no longer fits its file' recorder.log
	mark late 3
	wait_until history_holds 'late 3$'
	stop_recorder INT
	tdat report >text
	expect_marks text noise 100
}

# Without room in /dev/shm the history has no name.
test_oom_killer_leaves_the_history() {
	at_exit 'umount /dev/shm'
	mount -t tmpfs -o size=1m small /dev/shm
	start_recorder --flight 1M -e print
	has_no_history
	mark line 20
	kill -USR1 "$recorder"
	wait_until grep -q 'saved trace.0001.dat' recorder.log
	echo 1000 >"/proc/$recorder/oom_score_adj"
	echo f >/proc/sysrq-trigger
	expect_status 137 wait "$recorder"
	wait_until test -e trace.0002.dat
	trace_cmd report -i trace.0002.dat >text
	expect_marks text line 20
}

test_flight_says_when_memory_cuts_its_time() {
	start_recorder --flight 1h --flight-memory 16K -e print
	noise 40
	kill -USR1 "$recorder"
	wait_until test -e trace.0001.dat
	noise 40
	stop_recorder INT
	expect_line recorder.log 'memory held only about .* of the last 3600 s'
}

test_rotation_loses_and_repeats_nothing() {
	local file i=0

	start_recorder --rotate 1s -e sched_process_exec
	until [[ $i != 0 && -e trace.0002.dat ]]; do
		echo "line $((++i))" >$TRACING/trace_marker
		((i % 20)) || sleep 0.05
		((i < 30000)) || fail "no second file: $(<recorder.log)"
	done
	stop_recorder TERM
	for file in trace.*; do trace_cmd report -i "$file"; done >text
	expect_marks text line "$i"
	! grep '<\.\.\.>.* line ' text || fail "a file lacks the task's name"
}

test_keep_removes_only_its_own_and_a_kill_leaves_a_part() {
	echo mine >trace.0001.dat
	start_recorder --rotate 512B --keep 1 -e print
	noise 1
	wait_until test -e trace.0002.dat
	noise 1
	wait_until test ! -e trace.0002.dat
	mark last 3
	wait_until holds trace.0004.dat.part 'last 3'
	kill -KILL "$recorder"
	wait "$recorder" || true
	holds trace.0004.dat.part 'last 3' || fail "the part does not read alone"
	expect_files recorder.log trace.0001.dat trace.0003.dat trace.0004.dat.part
	expect_equal "$(<trace.0001.dat)" mine
}

test_place_is_checked_first() {
	expect_status 1 tdat record --flight 1M -e print -o missing/trace.dat true
	expect_line stderr 'cannot create files in missing/'
	expect_status 1 tdat record --rotate 1M -e print -o - true
	expect_files
}

run_tests "$@"
