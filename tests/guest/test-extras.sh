#!/bin/bash
# SPDX-License-Identifier: MIT
# The recorder's rarer flags, and stack, sqlhist and check-events.
# kernels: 7.2
# usual kernel: 7.2
# shellcheck source=support.sh
. "${0%/*}/support.sh"
shorten_kallsyms

PIDFILE=/var/run/trace-cmd-record.pid
JOIN='SELECT (s.TIMESTAMP - w.TIMESTAMP) AS delay
	FROM sched_waking AS w JOIN sched_switch AS s ON w.pid = s.next_pid'

test_going_on_with_what_is_set_up() {
	at_exit "echo 0 >$TRACING/events/sched/sched_process_exec/filter; echo >$TRACING/set_event"
	tdat start -e sched_process_exec -f 'filename ~ "*/true"' -e sched_process_fork
	mark early 3
	(:)
	echo 0 >$TRACING/events/sched/sched_process_fork/enable
	settings >before
	tdat record -K -e sched_process_exit bash -c '/bin/true; /bin/false; mark late 3'
	settings | diff before -
	tdat report >text
	expect_marks text early 3
	expect_marks text late 3
	expect_line text 'sched_process_fork: +comm='
	expect_line text 'sched_process_exit: +comm=false'
	expect_equal "$(grep -o 'filename=[^ ]*' text)" filename=/bin/true
}

test_daemon_that_polls() {
	local pid

	expect_message 1 'no event matches' tdat record --daemonize --pidfile own.pid -e none
	[[ ! -e own.pid ]]
	mkdir -p /var/run
	expect_status 0 tdat record --daemonize --poll -b 16 -e print
	pid=$(<$PIDFILE)
	at_exit "kill $pid 2>/dev/null"
	expect_line stderr "send SIGINT to process $pid"
	expect_message 1 'another recording has' tdat record --daemonize -B b -e print
	mark line 100
	kill -INT "$pid"
	wait_until test ! -e $PIDFILE
	tdat report >text
	expect_marks text line 100
}

test_offset_and_maps() {
	local raw shown

	sleep 60 &
	at_exit "kill $!"
	tdat record --ts-offset -1000000000 --proc-map -P $! -F -e print bash -c \
		'trap "mark signal 1" USR2; kill -USR2 $$'
	raw=$(tdat report --raw-ts | grep -oP '\d+(?=: print)')
	shown=$(trace_cmd report -t | grep -oP '[\d.]+(?=: print)')
	expect_equal "$((raw - 10#${shown/./}))" 1000000000
	trace_cmd dump --options >options
	expect_line options "^$(printf %x $!) [0-9a-f]+ /usr/bin/sleep$"
	expect_line options '^[0-9a-f]+ [0-9a-f]+ /usr/bin/bash$'
	# The command loads this after it has started, and is gone within moments.
	expect_line options '^[0-9a-f]+ [0-9a-f]+ /.*/libtinfo'
}

# An emulated counter keeps pace with the emulated kernel, whatever its rate is.
test_tsc_is_shown_as_time() {
	local times

	tdat record -C tsc2nsec -e print bash -c 'mark early 1; sleep 1; mark late 1'
	expect_line $TRACING/trace_clock '\[local\]'
	tdat report -t >text
	trace_cmd report -t | cmp - text
	times=$(grep -oP '[\d.]+(?=: print)' text | xargs)
	awk '{ exit $2 - $1 < 1 || $2 - $1 > 60 }' <<<"$times" || fail "a second lasted from $times"
}

test_promoted_instance_keeps_its_clock() {
	tdat record -C counter -e print -B timed -C mono -e print \
		bash -c "mark top 1; echo timed 1 >$TRACING/instances/timed/trace_marker"
	tdat split -B timed -t
	trace_cmd report trace.dat.1 >text
	expect_line text ' [0-9]+\.[0-9]{6}: print: .*timed 1$'
	tdat report trace.dat.1 | cmp - text
}

test_events_of_a_module() {
	at_exit "echo >$TRACING/set_event; modprobe -r qrtr"
	echo :mod:other >$TRACING/set_event
	settings >before
	expect_status 0 tdat record -e :mod:qrtr bash -c "modprobe qrtr; cp $TRACING/set_event enabled"
	expect_line stderr 'no module qrtr yet'
	expect_line enabled '^qrtr:'
	tdat report -E >types
	expect_line types '^qrtr:'
	expect_message 1 'cannot be left out before' tdat set -v -e some_event:mod:other
	expect_message 1 'no event matches' tdat set -e none:mod:qrtr
	expect_message 1 'has a glob' tdat set -e 'qrtr_*:mod:qrtr'
	expect_message 1 "does not end in a module's name" tdat set -e :mod:
	expect_message 1 'built into this kernel' tdat set -v -e console:mod:printk
	expect_message 1 'no event matches' tdat set -v -e none:mod:9pnet-virtio
	tdat set -e :mod:qrtr -v -e qrtr_ns_message:mod:qrtr
	grep -v qrtr_ns_message enabled | grep ^qrtr: | diff - <(grep ^qrtr: $TRACING/set_event)
	tdat set -v -e :mod:qrtr
	settings | diff before -
}

test_show_settings_of_newer_kernels() {
	set_until_exit buffer_percent 37 50
	expect_equal "$(tdat show --buffer_percent --buffer_subbuf_size | xargs)" '37 4'
}

test_snapshot_of_one_cpu_needs_a_kernel_that_can() {
	at_exit 'tdat snapshot -f'
	expect_message 1 'needs CONFIG_RING_BUFFER_ALLOW_SWAP' tdat snapshot -s -c 1
}

test_stack() {
	tdat stack --reset --start
	at_exit 'tdat stack --stop'
	expect_quiet_success tdat stack
	expect_line stdout '^\(stack tracer running\)$'
	tdat stack --stop
	tdat stack >ours
	trace_cmd stack >theirs
	expect_same theirs ours
	expect_line ours '^ +0\) +[0-9]+ '
	tdat stack --reset
	expect_equal "$(<$TRACING/stack_max_size)" 0
}

test_actions_of_a_synthetic_event() {
	tdat sqlhist -f - <<<"$JOIN" >commands
	expect_line commands 'Anonymous u64 delay'
	expect_line commands 'onmatch\(sched.sched_waking\)'
	tdat sqlhist -n woken -m delay -T "$JOIN" >commands
	expect_line commands 'onmax\(.*\)\.(trace\(woken|woken\().*onmax\(.*\)\.snapshot\(\)'
	tdat sqlhist -c delay -S next_comm,next_prio "$JOIN" >commands
	expect_line commands "onchange\([^)]*\)\.save\(next_comm,next_prio\)'"
	expect_equal "$(<$TRACING/dynamic_events)" ''
}

test_histogram_and_synthetic_event() {
	at_exit 'tdat reset --all'
	tdat sqlhist -e -B counts 'SELECT next_pid FROM sched_switch'
	tdat sqlhist -e -n woken -m delay "$JOIN"
	expect_status 1 tdat sqlhist -e -n woken 'SELECT w.prio FROM sched_waking AS w' \
		'JOIN sched_switch AS s ON w.pid = s.next_pid'
	expect_line stderr 'the kernel refuses the statement'
	tdat show -B counts --trigger sched_switch --hist sched:sched_switch >text
	expect_line text '^hist:keys=next_pid'
	expect_line text "next_pid: +$BASHPID \} hitcount: +[1-9]"
	tdat show --hist sched_switch >text
	expect_line text 'onmax'
	expect_message 1 "no event matches 'none'" tdat show --hist none
	expect_message 1 'has no histogram' tdat show --hist kfree
	expect_equal "$(tdat show --hist sched | grep '^# sched:' | sort | xargs)" \
		'# sched:sched_switch # sched:sched_waking'

	echo 'p:entered vfs_read' >>$TRACING/dynamic_events
	echo 'r:left vfs_read' >>$TRACING/dynamic_events
	tdat reset --all -k kretprobe -k synth
	expect_equal "$(grep -oE '/[a-z]+' $TRACING/dynamic_events | xargs)" '/woken /left'
}

test_times_in_a_histogram_spoil_no_clock() {
	local trigger=hist:keys=pid:woken=common_timestamp clock

	for clock in '' mono; do
		tdat record ${clock:+-C $clock} -e sched_waking -R $trigger cp $TRACING/trace_clock used
		expect_line used "\[${clock:=global}\]"
		expect_equal "$(tdat info --json | jq -r '.instances[].clock')" "$clock"
		expect_line $TRACING/trace_clock '\[local\]'
	done

	start_recorder -e print
	expect_message 1 'another tdat is recording' tdat sqlhist -e "$JOIN"
	stop_recorder INT
}

test_check_events_lists_what_a_report_would() {
	local status=0

	tdat record -a -e print true
	tdat report --check-events >wanted || status=$?
	expect_status "$status" unshare -m sh -c "mount -o remount,bind,ro $TRACING && tdat check-events -N"
	expect_same wanted stdout
	expect_line stdout '^[a-z0-9_]+:[a-z0-9_]+: '
}

run_tests "$@"
