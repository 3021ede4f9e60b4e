#!/bin/bash
# SPDX-License-Identifier: MIT
# Latency tracers.
# kernels: 6.12-rt
# shellcheck source=support.sh
. "${0%/*}/support.sh"
shorten_kallsyms

test_wakeup_rt() {
	local worst

	set_until_exit tracing_max_latency 99999999 0
	settings >before
	expect_status 0 tdat record -p wakeup_rt cyclictest -q -l 50 -p 80
	settings >after
	expect_same before after
	expect_equal "$(<$TRACING/tracing_max_latency)" 99999999

	worst=$(sed -nE 's/.* worst latency ([1-9][0-9]*) us, .*/\1/p' stderr)
	trace_cmd report >theirs
	expect_line theirs '^# tracer: wakeup_rt$'
	expect_line theirs "^# latency: $worst us, #[1-9]"
	tdat report >ours
	expect_same theirs ours
}

test_start_and_extract() {
	local worst

	set_until_exit tracing_max_latency 99999999 0
	at_exit "echo nop >$TRACING/current_tracer"
	expect_status 0 tdat start -p wakeup_rt
	cyclictest -q -l 50 -p 80
	expect_status 0 tdat stop
	worst=$(<$TRACING/tracing_max_latency)
	((worst > 0 && worst < 99999999))
	expect_message 1 'no snapshot' tdat extract -s
	expect_status 0 tdat extract -k --file-version 6 -o 6.dat
	expect_status 0 tdat extract -p wakeup_rt -o 7.dat
	expect_line stderr "worst latency $worst us"
	expect_equal "$(<$TRACING/current_tracer)" nop
	for trace in 6.dat 7.dat; do
		trace_cmd report -i $trace >theirs
		expect_line theirs "^# latency: $worst us, #[1-9]"
	done
}

test_in_an_instance() {
	local worst

	at_exit "rmdir $TRACING/instances/rt 2>/dev/null"
	expect_status 0 tdat start -B rt -p wakeup_rt
	cyclictest -q -l 50 -p 80
	expect_status 0 tdat stop -B rt
	worst=$(<$TRACING/instances/rt/tracing_max_latency)
	expect_message 1 'use version 7' tdat extract -B rt --file-version 6
	expect_status 0 tdat extract -B rt
	tdat report >ours
	expect_line ours "^# latency: $worst us, #[1-9]"

	expect_status 0 tdat record -B rt -p wakeup_rt cyclictest -q -l 50 -p 80
	worst=$(sed -nE 's/.* worst latency ([1-9][0-9]*) us, .*/\1/p' stderr)
	tdat report >ours
	expect_line ours "^# latency: $worst us, #[1-9]"
}

part_has_the_maximum() {
	tdat report -i trace.dat.part >ours 2>/dev/null || true
	grep -q "^# latency: $(<$TRACING/tracing_max_latency) us, #[1-9]" ours
}

tracer_is_nop() {
	[[ $(<$TRACING/current_tracer) == nop ]]
}

test_text_survives_a_kill() {
	start_recorder -p wakeup_rt
	cyclictest -q -l 50 -p 80
	wait_until part_has_the_maximum
	kill -KILL "$recorder"
	wait_until tracer_is_nop
	expect_status 0 tdat recover -i trace.dat.part -o trace.dat
	trace_cmd report >theirs
	expect_line theirs '^# latency: [1-9][0-9]* us, #[1-9]'
}

run_tests "$@"
