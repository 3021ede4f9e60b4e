#!/bin/bash
# SPDX-License-Identifier: MIT
# stop, restart, clear, reset, show, stat, list and snapshot.
# usual kernel: 6.1
# shellcheck source=support.sh
. "${0%/*}/support.sh"

OTHER=$TRACING/instances/other

make_instance() {
	mkdir "$OTHER"
	at_exit "rmdir $OTHER 2>/dev/null"
}

switches() {
	echo "$(<$TRACING/tracing_on)$(<$OTHER/tracing_on)"
}

expect_as_trace_cmd() { # word...
	trace_cmd "$@" >theirs
	expect_line theirs .
	expect_quiet_success tdat "$@"
	expect_same theirs stdout
}

test_stop_restart_and_clear() {
	make_instance
	set_until_exit tracing_on 1 1
	tdat stop
	expect_equal "$(switches)" 01
	tdat stop -a
	tdat restart
	expect_equal "$(switches)" 10
	expect_message 1 "no instance 'nowhere'" tdat restart -B other -B nowhere
	expect_message 1 "cannot be an instance's name" tdat stop -B ..
	expect_equal "$(switches)" 10
	tdat restart -t -B other
	expect_equal "$(switches)" 11

	echo first >$TRACING/trace_marker
	echo second >$OTHER/trace_marker
	tdat clear
	expect_status 1 grep first $TRACING/trace
	expect_line $OTHER/trace second
	tdat clear -a
	expect_status 1 grep second $OTHER/trace
}

test_show_and_snapshot() {
	make_instance
	echo before >$OTHER/trace_marker
	tdat snapshot -B other -s
	echo after >$OTHER/trace_marker
	expect_quiet_success tdat snapshot -B other
	cmp $OTHER/snapshot stdout
	expect_line stdout ': before$'
	expect_as_trace_cmd show -B other -f
	expect_line stdout ': after$'
	expect_as_trace_cmd show -B other -f -s -c 1
	expect_as_trace_cmd show --tracing_on --cpumask --buffer_size
	expect_message 1 'no CPU 999' tdat show -c 999
	# Only a kernel with a latency tracer has it.
	if [[ -e $OTHER/tracing_max_latency ]]; then
		echo 123 >$OTHER/tracing_max_latency
		expect_equal "$(tdat show -B other --max_latency)" 123
	else
		expect_message 1 'has no .*/tracing_max_latency' tdat show -B other --max_latency
	fi
	tdat snapshot -B other -r
	expect_line $OTHER/snapshot 'Snapshot is allocated'
	tdat snapshot -B other -f
	expect_line $OTHER/snapshot 'Snapshot is freed'

	tdat show -B other -p >piped &
	at_exit "kill $!; wait"
	wait_until grep -q ': after$' piped
}

test_list() {
	make_instance
	expect_as_trace_cmd list -t -o -B -s
	expect_as_trace_cmd list -e '^SCHED_wak'
	expect_as_trace_cmd list -e 'sig:gen' -F
	expect_as_trace_cmd list -e signal -F --full
	expect_as_trace_cmd list -e sched_waking -l
	tdat list -e sched_waking -R >triggers
	expect_line triggers '^# Available triggers'
	tdat list -e | cmp - $TRACING/available_events
	tdat list -C | cmp - $TRACING/trace_clock
}

# Settings of every kind that stat shows and reset undoes, but for the slow function tracer's.
configure() {
	local sched=$TRACING/events/sched

	echo 'p:theirs vfs_rmdir' >>$TRACING/kprobe_events
	echo 's:made u64 a' >>$TRACING/dynamic_events
	echo 'e:attached synthetic.made' >>$TRACING/dynamic_events
	echo 1 | tee $TRACING/events/signal/enable $OTHER/events/signal/enable \
		$sched/sched_wait_task/enable >/dev/null
	echo 'pid == 1' >$sched/sched_wait_task/filter
	echo 'traceoff if pid == 1' >$sched/sched_wait_task/trigger
	echo 'hist:keys=pid:began=common_timestamp' >$sched/sched_process_wait/trigger
	echo "hist:keys=pid:took=common_timestamp-\$began" >$sched/sched_process_free/trigger
	echo 1 | tee $TRACING/{set_event_pid,tracing_cpumask} >/dev/null
	[[ ! -e $TRACING/tracing_max_latency ]] || echo 1 >$TRACING/tracing_max_latency
	echo mono >$TRACING/trace_clock
	echo 100 >$TRACING/buffer_size_kb
	echo 200 >$TRACING/per_cpu/cpu1/buffer_size_kb
	echo 0 >$TRACING/tracing_on
}

test_stat_and_reset() {
	local mask size

	mask=$(<$TRACING/tracing_cpumask)
	make_instance
	at_exit 'tdat reset --all -b 1408'
	configure
	expect_as_trace_cmd stat -o
	expect_line stdout '^Triggers:'

	size=$(<$TRACING/buffer_total_size_kb)
	echo 3 >$TRACING/max_graph_depth
	expect_status 0 tdat reset
	expect_line stderr 'left the dynamic event kprobes/theirs'
	expect_line stderr 'left the instance other'
	expect_line $TRACING/kprobe_events theirs
	expect_line $OTHER/set_event signal
	expect_equal "$(<$TRACING/max_graph_depth)" 0
	expect_equal "$(<$TRACING/buffer_total_size_kb)" "$size"
	expect_equal "$(<$TRACING/tracing_cpumask)" "$mask"
	expect_quiet_success tdat stat
	expect_line stdout '^ All disabled'
	expect_line stdout '^Tracing is enabled'
	mv stdout status
	expect_status 1 grep -E '^(Filter|Triggers|Clock|CPU mask|Max Latency)' status

	expect_quiet_success tdat reset -B other -b 8
	expect_equal "$(<$OTHER/set_event)" ''
	(($(<$OTHER/buffer_size_kb) < 16))
	expect_quiet_success tdat reset --all
	expect_equal "$(<$TRACING/dynamic_events)" ''
	[[ ! -e $OTHER ]]
}

test_offline_cpu() {
	local mask

	make_instance
	mask=$(<$OTHER/tracing_cpumask)
	echo 1 >$OTHER/tracing_cpumask
	at_exit 'echo 1 >/sys/devices/system/cpu/cpu1/online'
	echo 0 >/sys/devices/system/cpu/cpu1/online
	expect_quiet_success tdat reset -B other
	expect_equal "$(<$OTHER/tracing_cpumask)" "$mask"
	expect_quiet_success tdat show -B other -c 1
}

test_without_permission() {
	local command

	cp "$(command -v tdat)" /tmp/tdat-for-all
	at_exit 'rm /tmp/tdat-for-all'
	for command in stop reset stat list; do
		expect_message 1 'root, for example with sudo' \
			setpriv --reuid 65534 --regid 65534 --clear-groups /tmp/tdat-for-all "$command"
	done
}

run_tests "$@"
