#!/bin/bash
# SPDX-License-Identifier: MIT
# Sub-buffers that are larger than a page.
# kernels: 6.12 6.12-rt
# shellcheck source=support.sh
. "${0%/*}/support.sh"
shorten_kallsyms

test_32_kib() {
	set_until_exit buffer_subbuf_size_kb 32 4
	expect_status 0 tdat record -e sched_switch bash -c 'mark line 3000'
	trace_cmd dump --summary >summary
	expect_line summary '32768.*Page size'
	trace_cmd report >text
	expect_marks text line 3000
}

run_tests "$@"
