#!/bin/bash
# SPDX-License-Identifier: MIT
# Whole recordings, with every symbol, as trace-cmd reads them.
# shellcheck source=support.sh
. "${0%/*}/support.sh"

# trace-cmd's letters for a task's state are not the kernel's.
without_states() {
	sed -E 's/\] [^ ]+ ==> /] ==> /'
}

test_markers_and_sched() {
	local id

	expect_status 0 tdat record -e sched bash -c 'mark line 2000'
	expect_files trace.dat
	trace_cmd report >theirs
	expect_marks theirs 'tracing_mark_write: line' 2000
	expect_line theirs ' bash-[0-9]+ .* sched_process_exec: '
	expect_line stderr "^tdat: trace.dat: $(grep -cE ' \[00[01]\] ' theirs) events, 0 lost, "

	tdat report | without_states >ours
	without_states <theirs >wanted
	expect_same wanted ours

	trace_cmd dump --summary --options >options
	expect_line options '7.*\[Version\]'
	expect_line options 'zstd.*\[Compression algorithm\]'
	for id in CPUSTAT TRACECLOCK UNAME VERSION TRACEID; do
		expect_line options "Option $id,"
	done
	expect_line options "^Linux .* $(uname -r | sed 's/+/./') x86_64"
}

test_function_tracer() {
	expect_status 0 tdat record -p function -l '^vfs_\(read\|write\)$' -n 'vfs_w*' head -c 1 /proc/uptime
	expect_equal "$(<$TRACING/current_tracer)" nop
	trace_cmd report >text
	expect_line text ' head-[0-9]+ .* function: +vfs_read$'
	expect_equal "$(grep -v 'vfs_read$' text | grep -c function:)" 0
}

run_tests "$@"
