#!/bin/bash
# SPDX-License-Identifier: MIT
# Deaths and errors at the worst moment, which strace brings about, and commands that collide.
# usual kernel: 6.1
# shellcheck source=support.sh
. "${0%/*}/support.sh"
shorten_kallsyms

TRIGGERS=$TRACING/events/sched/sched_process_exit/trigger

# LeakSanitizer cannot work under a tracer.
export ASAN_OPTIONS=detect_leaks=0

# Kill tdat at its Nth CALL on FILE. The guard must then put the settings back.
kill_at() { # n call file word...
	settings >before
	expect_status 137 strace -o calls -P "$3" -e "inject=$2:signal=KILL:when=$1" tdat "${@:4}"
	flock -w 60 $TRACING true
	settings >after
	expect_same before after
}

triggers() {
	sed '/^#/d; s/:.*//' $TRIGGERS | xargs
}

test_killed_beside_the_write_of_a_trigger() {
	local record=(record -e sched_process_exit -R stacktrace true)

	# The first close is that of reading the list.
	kill_at 2 close $TRIGGERS "${record[@]}"
	expect_line calls 'write.*"stacktrace", 10\) += 10'
	expect_equal "$(triggers)" ''
	rm trace.dat.part

	at_exit "echo '!stacktrace' >>$TRIGGERS"
	echo stacktrace >>$TRIGGERS
	kill_at 2 close $TRIGGERS "${record[@]}"
	expect_line calls 'write.*"stacktrace".* EEXIST'
	expect_equal "$(triggers)" stacktrace
}

test_triggers_of_others_stay() {
	at_exit "echo '!stacktrace' >>$TRIGGERS"
	echo stacktrace >>$TRIGGERS
	echo traceon >>$TRIGGERS
	expect_status 0 tdat record -e sched_process_exit -R stacktrace -R hist:keys=pid \
		sh -c "echo '!traceon' >>$TRIGGERS"
	expect_line stderr 'has a trigger like .stacktrace. already'
	expect_equal "$(triggers)" stacktrace
}

test_killed_extraction_leaves_tracing_on() {
	set_until_exit tracing_on 1 1
	kill_at 1 openat $TRACING/available_events extract
	expect_equal "$(<$TRACING/tracing_on)" 1
}

test_unreadable_buffer_costs_no_other_events() {
	local output

	for output in --output=trace.dat --flight=1M; do
		rm -f trace.dat
		start_recorder -e print "$output"
		kill -STOP "$recorder"
		taskset 1 bash -c 'mark line 200'
		strace -f -o calls -P $TRACING/per_cpu/cpu1/trace_pipe_raw -e inject=read:error=EIO \
			-p "$recorder" 2>strace.log &
		wait_until grep -q attached strace.log
		kill -CONT "$recorder"
		expect_status 1 wait "$recorder"
		wait
		rm strace.log
		expect_line recorder.log 'cannot read the buffer of CPU 1: Input/output error'
		trace_cmd report >text
		expect_marks text line 200
	done
}

test_reset_spares_a_recording() {
	local flags

	set_until_exit events/sched/sched_process_exit/enable 1 0
	start_recorder -B busy --probe 'p:ours vfs_rmdir' -v -e ours
	TRACING=$TRACING/instances/busy mark line 3
	for flags in '-t -B busy' --all; do
		# shellcheck disable=SC2086
		expect_message 1 'another tdat is recording from .*/busy' tdat reset $flags
	done
	expect_line $TRACING/set_event sched_process_exit
	expect_line $TRACING/kprobe_events ours
	expect_status 0 tdat reset -t -t
	stop_recorder INT
	trace_cmd report >text
	expect_marks text line 3
}

run_tests "$@"
