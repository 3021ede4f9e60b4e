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

run_tests "$@"
