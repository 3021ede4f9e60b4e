#!/bin/bash
# SPDX-License-Identifier: MIT
# tdat sqlhist on a copy of tracefs. tests/guest/test-extras.sh has the kernel do what it prints.
# shellcheck source=../support/harness.sh
. "${0%/*}/../support/harness.sh"
# shellcheck source=../support/tracefs-copy.sh
. "$ROOT/tests/support/tracefs-copy.sh"

EVENTS=/sys/kernel/tracing/events

test_histogram() {
	copy_tracefs_of "$DATA/sched.v6.dat" sched
	expect_quiet_success tdat sqlhist -t copy SELECT next_pid FROM sched_switch WHERE 'next_prio < 100'
	expect_line stdout "^echo 'hist:keys=next_pid if next_prio < 100' >+ $EVENTS/sched/sched_switch/trigger$"
	mkdir -p copy/instances/audio
	expect_quiet_success tdat sqlhist -t copy -B audio -f - <<<'SELECT pid FROM sched.sched_waking'
	expect_line stdout 'instances/audio/events/sched/sched_waking/trigger$'
}

test_mistakes() {
	local join='SELECT (s.TIMESTAMP - w.TIMESTAMP) AS delay
		FROM sched_waking AS w JOIN sched_switch AS s ON w.pid = s.next_pid'

	copy_tracefs_of "$DATA/sched.v6.dat" sched
	expect_status 1 tdat sqlhist -t copy 'SELECT colour FROM sched_switch'
	expect_line stderr 'not understood'
	# Here libtracefs loses a copy of its message.
	ASAN_OPTIONS=detect_leaks=0:${ASAN_OPTIONS-} \
		expect_status 1 tdat sqlhist -t copy 'SELECT pid FROM nothing'
	expect_line stderr 'event not found'
	expect_status 1 tdat sqlhist -t copy 'SELECT pid FROM'
	expect_line stderr 'not understood'
	expect_message 1 "'dealy' is not a name" tdat sqlhist -t copy -m dealy "$join"
	expect_message 1 'second event lacks' tdat sqlhist -t copy -m delay -S colour "$join"
	expect_message 1 'need a statement with JOIN' tdat sqlhist -t copy -m pid 'SELECT pid FROM sched_waking'
	expect_message 1 'nowhere/events has no events' tdat sqlhist -t nowhere "$join"
	expect_status 2 tdat sqlhist -t copy
	expect_status 2 tdat sqlhist -t copy -s "$join"
	expect_status 2 tdat sqlhist -t copy -m delay -c delay "$join"
}

run_tests "$@"
