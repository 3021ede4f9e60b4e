#!/bin/bash
# SPDX-License-Identifier: MIT
# The tool of `make static`.
# shellcheck source=support.bash
. "${0%/*}/support.bash"

STATIC=$BUILD/static/tdat

test_needs_no_library() {
	readelf --program-headers --dynamic "$STATIC" >headers
	expect_line headers LOAD
	expect_status 1 grep -E 'INTERP|NEEDED' headers
}

expect_static_report() { # trace
	expect_report "$STATIC" "$1"
}

test_reports_the_same_text() {
	for_each_trace expect_static_report
}

test_writes_traces() {
	"$STATIC" convert -i "$TRACE" -o copy.dat
	"$BUILD/tdat" verify copy.dat
}

run_tests "$@"
