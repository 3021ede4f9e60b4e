#!/bin/bash
# SPDX-License-Identifier: MIT
# Files in each released version of tdat's own formats open in every later release.
# shellcheck source=../support/harness.sh
. "${0%/*}/../support/harness.sh"
# shellcheck source=../support/oracle.sh
. "${0%/*}/../support/oracle.sh"
# shellcheck source=../support/craft.sh
. "${0%/*}/../support/craft.sh"

FORMATS=$DATA/formats

test_verified() {
	expect_quiet_success tdat verify "$FORMATS"/*.{index-*,stream-*,v6}.dat
}

test_same_text_as_the_original() {
	local trace

	tdat report "$DATA/instances.v7-zstd.dat" >wanted
	for trace in "$FORMATS"/instances.*.dat; do
		expect_quiet_success tdat report "$trace"
		expect_same wanted stdout
	done
}

test_big_endian() {
	local trace cpu

	for trace in "$FORMATS"/s390x-big-endian.{index,stream}-*.dat; do
		expect_equal "$(tdat info --json "$trace" | jq .events)" 412
		for cpu in 0 1; do
			tdat report --cpu $cpu "$DATA/s390x-big-endian.v7-zstd.dat" >original
			expect_quiet_success tdat report --cpu $cpu "$trace"
			head -n "$(wc -l <stdout)" original >wanted
			expect_same wanted stdout
		done
	done
}

test_user_symbols() {
	local trace

	for trace in "$FORMATS"/samples.*.dat; do
		expect_quiet_success tdat report "$trace"
		sed -E 's/^=> (.*) \([0-9a-f]+\)/\1/' stdout | paste -sd ';' >frames
		expect_line frames ';do_syscall_64;entry_SYSCALL_64_after_hwframe;'
		expect_line frames ';grind in /tmp/demo/busy;generated code;enter_generated in '
		expect_line frames ';relay in /tmp/demo/librelay.so;main in '
	done
}

test_samples_without_layout_are_as_in_trace_cmd() {
	local flag

	for flag in -N -R; do
		trace_cmd report $flag "$FORMATS/samples.index-1.dat" >wanted
		expect_quiet_success tdat report $flag "$FORMATS/samples.index-1.dat"
		expect_same_report wanted stdout
	done
}

test_stripping_keeps_the_names_of_frames() {
	tdat report "$FORMATS/samples.stream-1.dat" >wanted
	expect_quiet_success tdat convert --strip -i "$FORMATS/samples.stream-1.dat" -o stripped.dat
	expect_quiet_success tdat report stripped.dat
	expect_same wanted stdout
}

# Only with the summaries can a report pass over a broken chunk that has none of its events.
test_summaries_are_used() {
	local trace=$FORMATS/instances.index-1.dat

	copy_with_bad_chunk "$trace" bad.dat
	expect_status 3 tdat verify bad.dat
	tdat report --event 'timer:*' "$trace" >wanted
	expect_line wanted hrtimer
	expect_quiet_success tdat report --event 'timer:*' bad.dat
	expect_same wanted stdout
}

test_watermark() {
	tdat counters --json --between enter leave "$FORMATS/unfinished.index-1.dat" >counts
	expect_equal "$(jq -c '[.calls, .left_out.over_loss]' counts)" '[1,1]'
}

test_spliced_pages() {
	expect_message 3 'the recording is unfinished' tdat report "$FORMATS/spliced.unfinished-1.dat"
	seq -f 'line %g' 600 >wanted
	grep -o 'line [0-9]*$' stdout >found
	expect_same wanted found
}

test_user_stacks() {
	expect_status 0 tdat report "$FORMATS/user-stacks.index-1.dat"
	expect_equal "$(grep -c '^=> rest (' stdout)" 9
}

test_columns_in_the_stream_form() {
	tdat report "$DATA/timerlat.v7-zstd.dat" >wanted
	expect_quiet_success tdat report "$FORMATS/timerlat.columns-1.stream-1.dat"
	expect_same wanted stdout
}

# Only the statistics say that CPU 1, which has no events, was not traced.
test_masked_cpu() {
	tdat latency --json "$FORMATS/masked.index-1.dat" >figures
	expect_equal "$(jq -c '.views[] | [.count, .over_hidden]' figures)" '[65,10]'
}

test_moved_options() {
	expect_quiet_success tdat dump --options "$FORMATS/option-8.index-1.dat"
	expect_equal "$(grep -A 1 'MOVED TEXT' stdout | tail -n 1)" '101 100'
	expect_quiet_success tdat convert -i "$FORMATS/latency.v6.dat" -o v7.dat
	expect_quiet_success tdat info v7.dat
	expect_line stdout '^Clock: +local$'
}

test_index_is_found() {
	local trace

	for trace in "$FORMATS"/*.index-*.dat; do
		expect_equal "$(tdat info --json "$trace" | jq .file.indexed)" true
	done
}

run_tests "$@"
