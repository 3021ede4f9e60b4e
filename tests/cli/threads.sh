#!/bin/bash
# SPDX-License-Identifier: MIT
# The number of threads changes no output. These tests also run under ThreadSanitizer.
# shellcheck source=support/harness.sh
. "${0%/*}/support/harness.sh"

TRACES=("$DATA"/{all-events,graph,instances,1100-cpus}.v7-zstd.dat)

test_report() {
	local trace

	for trace in "${TRACES[@]}"; do
		tdat report --threads 1 "$trace" >one
		tdat report --threads 5 "$trace" >many
		expect_same one many
	done
}

test_convert() {
	local trace

	for trace in "${TRACES[@]}"; do
		tdat convert --threads 1 "$trace" -o one.dat
		tdat convert --threads 5 "$trace" -o many.dat
		expect_same one.dat many.dat
	done
}

test_export() {
	local format

	for format in jsonl csv; do
		tdat export --threads 1 --format $format --text "${TRACES[0]}" -o one.$format
		tdat export --threads 5 --format $format --text "${TRACES[0]}" -o many.$format
		diff -rq one.$format many.$format
	done
}

run_tests "$@"
