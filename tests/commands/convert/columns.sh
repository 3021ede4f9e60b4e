#!/bin/bash
# SPDX-License-Identifier: MIT
# --compression columns, judged by the same trace in zstd.
# shellcheck source=../../support/harness.sh
. "${0%/*}/../../support/harness.sh"
# shellcheck source=../../support/oracle.sh
. "${0%/*}/../../support/oracle.sh"
# shellcheck source=../../support/craft.sh
. "${0%/*}/../../support/craft.sh"

to_columns() { # trace
	tdat convert -i "$1" -o columns.dat --compression columns
}

expect_same_pages() { # trace trace [flag]
	tdat convert -i "$1" -o one.dat --file-version 6 "${@:3}"
	tdat convert -i "$2" -o other.dat --file-version 6 "${@:3}"
	cmp one.dat other.dat
}

comes_back() { # trace
	tdat convert -i "$1" -o zstd.dat --level 1
	tdat convert -i "$1" -o columns.dat --level 1 --compression columns
	expect_same_pages "$1" columns.dat
	(($(size_of columns.dat) <= $(size_of zstd.dat)))
}

test_every_byte_comes_back_and_no_file_grows() {
	for_each_trace comes_back
}

test_busy_traces_shrink_by_a_third() {
	local name

	for name in graph subbuf-32k ppc64le-64k-pages s390x-big-endian; do
		to_columns "$DATA/$name.v7-zstd.dat"
		(($(size_of columns.dat) * 3 < $(size_of "$DATA/$name.v7-zstd.dat") * 2))
	done
}

expect_alike() { # trace command...
	tdat "${@:2}" "$1" 2>&1 | sed "s|$1|FILE|" >wanted
	tdat "${@:2}" columns.dat 2>&1 | sed 's|columns.dat|FILE|' >got
	expect_same wanted got
}

# Each of these unpacks another part of the columns.
test_partial_reads_agree() {
	local name trace

	for name in lost-events s390x-big-endian all-events; do
		trace=$DATA/$name.v7-zstd.dat
		to_columns "$trace"
		expect_alike "$trace" report
		expect_alike "$trace" report --event sched_switch
		expect_alike "$trace" report --event 'sched_wak*' --from +20ms --to +300ms
		expect_alike "$trace" report -F 'sched_switch: next_pid > 20'
		expect_alike "$trace" report --pid 0 --event sched_switch
		expect_alike "$trace" query 'SELECT prev_pid, next_pid FROM sched_switch'
		expect_alike "$trace" query 'SELECT common_ts, common_cpu FROM sched_switch'
		expect_alike "$trace" query 'SELECT common_order, next_pid FROM sched_switch'
		expect_alike "$trace" query 'SELECT next_comm, prev_state FROM sched_switch'
		expect_alike "$trace" query 'SELECT common_comm, next_comm, prev_state FROM sched_switch'
		tdat info --events "$trace" | grep -Ev '^(File|Data):' >wanted
		tdat info --events columns.dat | grep -Ev '^(File|Data):' >got
		expect_same wanted got
	done
}

test_stacks_follow_their_events() {
	to_columns "$DATA/stacks.v7-zstd.dat"
	expect_alike "$DATA/stacks.v7-zstd.dat" report -F sched_switch
	expect_line got 'stack trace'
}

test_output_does_not_depend_on_threads() {
	to_columns "$DATA/all-events.v7-zstd.dat"
	tdat convert -i "$DATA/all-events.v7-zstd.dat" -o alone.dat --compression columns --threads 1
	cmp alone.dat columns.dat
}

test_selections_and_splits() {
	local trace=$DATA/lost-events.v7-zstd.dat

	to_columns "$trace"
	tdat convert -i "$trace" -o zstd.dat --from +50ms
	tdat convert -i columns.dat -o part.dat --from +50ms --compression columns
	expect_same_pages zstd.dat part.dat
	tdat split -i "$trace" -o zstd -e 300 -r
	tdat split -i columns.dat -o part -e 300 -r --compression columns
	expect_same_pages zstd.0002 part.0002
	tdat info part.0002 >stdout
	expect_line stdout 'with columns'
}

test_damage_is_found_without_an_index() {
	local offset

	to_columns "$DATA/lost-events.v7-zstd.dat"
	expect_status 0 tdat verify columns.dat
	drop_index columns.dat
	offset=$(grep -aboP 'tdc\x01' columns.dat | head -n 1)
	printf 'spoiled' | overwrite columns.dat $((${offset%%:*} + 200))
	expect_status 3 tdat report -i columns.dat
	expect_line stderr 'checksum does not match'
	expect_line stdout '\[001\]'
	expect_status 3 tdat recover -i columns.dat -o mended.dat
	expect_status 0 tdat verify mended.dat
}

test_trace_cmd_refuses_it_by_name() {
	to_columns "$DATA/graph.v7-zstd.dat"
	if bounded_trace_cmd report --verbose=warning -i columns.dat >stdout 2>stderr; then
		fail 'trace-cmd has read the file'
	fi
	expect_line stderr 'Unsupported file compression columns 1'
}

test_a_later_version_is_refused() {
	to_columns "$DATA/graph.v7-zstd.dat"
	printf 2 | overwrite columns.dat 26
	expect_message 1 'columns has version "2"' tdat report -i columns.dat
}

test_version_1_still_reads() {
	local name

	for name in graph timerlat s390x-big-endian; do
		expect_same_pages "$DATA/$name.v7-zstd.dat" "$DATA/formats/$name.columns-1.dat" --strip
	done
}

run_tests "$@"
