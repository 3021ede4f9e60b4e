#!/bin/bash
# SPDX-License-Identifier: MIT
# tdat recover, on a stream of 24 events that is cut and damaged in known places.
# shellcheck source=../support/harness.sh
. "${0%/*}/../support/harness.sh"
# shellcheck source=../support/tracefs-copy.sh
. "$ROOT/tests/support/tracefs-copy.sh"
# shellcheck source=../support/oracle.sh
. "${0%/*}/../support/oracle.sh"
# shellcheck source=../support/craft.sh
. "${0%/*}/../support/craft.sh"

STREAM=$DATA/formats/stream-1.dat
HEADER_SIZE=32 OPTION=4 PAGES=5 WATERMARK=7

# Print the offset, the type and the end of each frame.
frames_of() { # stream
	local offset=10 size words

	size=$(size_of "$1")
	while ((offset < size)); do
		read -ra words < <(od -An -w20 -tu4 --endian=little -j $offset -N 20 "$1")
		echo $offset $((words[1] & 0xffff)) $((offset += HEADER_SIZE + words[2] + words[4]))
	done
}

# Print the offset and the end of the first frame of a type.
first_frame() { # type
	frames_of "$STREAM" | awk -v type="$1" '$2 == type && !seen++ { print $1, $3 }'
}

# gzip ends with the CRC-32 of its input, and then the size.
crc_of() { # file
	gzip <"$1" | tail -c 8 | head -c 4
}

# Print a frame from the files fields and data.
frame() { # type
	{
		printf '\367TDF' && bytes 2 "$1" 0 && bytes 4 "$(size_of fields)" && crc_of fields
		bytes 4 "$(size_of data)" "$(size_of data)" && crc_of data
	} >header
	cat header <(crc_of header) fields data
	rm header fields data
}

watermark() { # time
	bytes 8 "$1" >fields
	: >data
	frame $WATERMARK
}

without_end() {
	head -c -$HEADER_SIZE "$STREAM"
}

# A notice takes the instance's column from the line after it.
without_notices() { # report
	sed -E '/EVENTS DROPPED/d; s/^(second:)? *//' "$1"
}

# The output must be whole, print what the input prints, and hold as many events as was said.
expect_recovered() { # status input
	expect_status "$1" tdat recover -i "$2" -o out.dat
	tdat report "$2" >before 2>/dev/null || (($? == 3))
	tdat report out.dat >after 2>/dev/null
	# Damage adds notices of lost events, which salvage.sh checks.
	if (($1 == 3)); then
		grep -av 'EVENTS DROPPED' after >events.after
		without_notices before >wanted
		without_notices after >got
		expect_same wanted got
	else
		expect_same before after
	fi
	expect_line stderr "out.dat: saved $(tdat info out.dat | awk '/^Events:/ { print $2 }') event"
}

test_recording_without_its_end() {
	{ without_end && watermark 1000 && watermark 500000000; } >in.part
	cp in.part copy
	expect_recovered 0 in.part
	expect_line stderr 'saved 24 events from 0.000000275 to 0.698972359 and latency text$'
	expect_line stderr 'every CPU is complete up to 0.500000000$'
	tdat info out.dat >facts
	expect_line facts 'version 7'
	tdat convert out.dat -o again.dat
	tdat dump --options again.dat | grep -A 1 WATERMARK >option
	expect_equal "$(xargs <option)" '[Option WATERMARK, 8 bytes] 500000000'
	cmp in.part copy
}

test_watermark_that_is_cut_does_not_count() {
	{ without_end && watermark 1000 && watermark 2000; } | head -c -1 >in.part
	expect_recovered 0 in.part
	expect_line stderr 'complete up to 0.000001000$'
}

test_output_stays_unfinished() {
	{ without_end && watermark 1000; } >in.part
	expect_recovered 0 in.part
	expect_quiet_success tdat info out.dat
	expect_line stdout '^Unfinished: .* up to 0.000001000$'
	expect_equal "$(tdat info --json out.dat | jq -c '[.unfinished, .complete_until]')" '[true,1000]'
	expect_status 0 tdat recover -i out.dat -o again.dat
	expect_line stderr 'complete up to 0.000001000$'

	without_end >in.part
	expect_recovered 0 in.part
	expect_quiet_success tdat info out.dat
	expect_line stdout '^Unfinished: +any CPU'
	expect_equal "$(tdat info --json "$STREAM" | jq -c '[.unfinished, .complete_until]')" '[false,null]'
}

test_watermark_is_corrected_like_the_events() {
	bytes 2 7 >fields
	printf '2000000000\0' >data
	{ without_end && frame $OPTION && watermark 1000; } >in.part
	expect_recovered 0 in.part
	expect_line stderr 'from 2.000000275 '
	expect_line stderr 'complete up to 2.000001000$'
}

test_cut_in_and_after_each_chunk() {
	local offset type end size

	frames_of "$STREAM" >frames
	while read -r offset type end; do
		((type == PAGES)) || continue
		for size in $((offset + 5)) $((end - 1)) "$end"; do
			head -c "$size" "$STREAM" >in.part
			expect_recovered 0 in.part
			expect_line stderr 'before any time was known to be complete'
		done
	done <frames
	expect_line stderr 'saved 24 events'
}

test_damage_inside_a_recording() {
	local offset end place

	read -r offset end < <(first_frame $PAGES)
	for place in $((offset + 8)) $((offset + HEADER_SIZE)) $((end - 4)); do
		{ without_end && watermark 1000; } >in.part
		printf junk | overwrite in.part "$place"
		expect_recovered 3 in.part
		expect_line stderr 'saved (1.|2[0-3]) events'
		expect_line stderr 'in.part is damaged'
		expect_equal "$(grep -c complete stderr)" 0
	done
}

marks_in() { # trace
	tdat report "$1" 2>/dev/null | sed -nE 's/ *(.*) \[EVENTS DROPPED\]/\1/p' | sort | paste -sd,
}

# The header and the fields of the first and of the last frame of pages. CPU 1 has no events.
test_frame_of_unknown_cpu_is_marked_on_all() {
	local offset place

	for offset in $(frames_of "$STREAM" | awk -v type=$PAGES '$2 == type { print $1 }' | sed -n '1p;$p'); do
		for place in $((offset + 8)) $((offset + HEADER_SIZE)); do
			install -m 644 "$STREAM" in.dat
			printf junk | overwrite in.dat "$place"
			expect_recovered 3 in.dat
			expect_line stderr 'marked as lost: some$'
			expect_equal "$(marks_in out.dat)" 'CPU:0,CPU:1,CPU:2,second: CPU:0,second: CPU:1,second: CPU:2'
		done
	done
	expect_message 0 'lost .*; unless damage to a file took them, .*-b' tdat report out.dat
}

test_lost_watermark_is_not_marked() {
	{ without_end && watermark 1000 | head -c -4 && printf junk; } >in.part
	expect_recovered 3 in.part
	expect_equal "$(marks_in out.dat)" ''
}

test_line_ends_of_a_small_stream() {
	bytes 2 999 >fields
	printf 'one\r\ntwo\nthree' >data
	{ without_end && frame $OPTION && tail -c $HEADER_SIZE "$STREAM"; } >whole.dat
	expect_recovered 0 whole.dat
	sed 's/\r$//' whole.dat >in.dat
	expect_status 3 tdat recover -i in.dat -o out.dat
	expect_line stderr 'not a frame|checksum'
}

test_damaged_and_cut_files_of_other_versions() {
	copy_with_bad_chunk "$DATA/uneven-chunks.v7-zstd.dat" in.dat
	expect_recovered 3 in.dat
	head -c -10000 "$DATA/sched.v6.dat" >in.dat
	expect_recovered 3 in.dat
	# trace-cmd does not show a loss that no event follows.
	expect_line after '^CPU:1 \[EVENTS DROPPED\]'
	expected_report out.dat >before
	expect_same before events.after
}

test_whole_inputs() {
	expect_recovered 0 "$STREAM"
	expect_line stderr 'nothing is missing'
	expect_recovered 0 "$DATA/lost-events.v7-zstd.dat"
	expect_line stderr 'marked as lost'
}

test_pipe_and_version_6() {
	expect_status 0 tdat recover -i - -o out.dat --file-version 6 < <(cat "$DATA/date.v7-zstd.dat")
	expect_equal "$(head -c 11 out.dat | tail -c 1)" 6
	trace_cmd report "$DATA/date.v7-zstd.dat" >before
	trace_cmd report out.dat >after
	expect_same before after
}

test_input_is_never_the_output() {
	local name

	without_end >in.part
	ln in.part hard
	ln -s in.part soft
	for name in in.part ./in.part hard soft; do
		expect_message 1 'is the input itself' tdat recover -i in.part -o "$name"
	done
	expect_message 1 'is the input itself' tdat recover -i - -o hard <in.part
	without_end | cmp - in.part
	expect_files hard in.part soft
}

test_failure_leaves_everything_as_it_was() {
	echo precious >old.dat
	head -c 20 "$STREAM" >in.part
	mkfifo fifo
	expect_message 1 'in\.part' tdat recover -i in.part -o old.dat
	expect_message 1 'not a regular file' tdat recover -i "$STREAM" -o fifo
	expect_message 1 'not a regular file' tdat recover -i "$STREAM" -o -
	expect_status 2 tdat recover -i in.part
	expect_equal "$(<old.dat)" precious
	expect_files fifo in.part old.dat
}

test_files_of_cpus_are_joined() {
	local trace=$DATA/sched.v6.dat

	split_into_cpu_files "$trace"
	trace_cmd report "$trace" >expected
	expect_status 0 tdat recover -i "$trace" -o joined.dat crashed.cpu1 crashed.cpu0
	expect_line stderr 'saved 6527 events'
	trace_cmd report joined.dat >got
	expect_same expected got

	expect_status 1 tdat recover -i "$trace" -o crashed.cpu0 crashed.cpu0
	expect_status 1 tdat recover -i "$trace" -o twice.dat crashed.cpu0 ./crashed.cpu0
	echo notes >notes.txt
	expect_status 1 tdat recover -i "$trace" -o none.dat notes.txt
	expect_line stderr "notes.txt is not a CPU's data"
	seq 10000 >notes.txt
	expect_status 1 tdat recover -i "$trace" -o none.dat crashed.cpu0 notes.txt
	expect_line stderr "notes.txt is not a CPU's data"
	expect_message 1 "not a CPU's data: it is a trace" tdat recover -i "$trace" -o none.dat "$trace"
	[[ ! -e none.dat ]]
	: >idle.cpu0
	expect_message 1 'hold no events' tdat recover -i "$trace" -o none.dat idle.cpu0
	[[ ! -e none.dat ]]
	cp crashed.cpu0 first && cp crashed.cpu1 second && : >third
	expect_message 0 'saved 6527 events' tdat recover -i "$trace" -o joined.dat first second third
	truncate -s -100 crashed.cpu1
	expect_status 3 tdat recover -i "$trace" -o cut.dat crashed.cpu0 crashed.cpu1
	expect_line stderr 'crashed.cpu1 ends inside a page'
}

test_history_of_a_flight_recorder() {
	local history=$DATA/formats/history-1

	expect_status 0 tdat recover -i "$history" -o saved.dat
	expect_line stderr 'saved 95 events from 22.439824240 to 32.697828550'
	expect_line stderr 'every CPU is complete up to 34.343491000'
	tdat report -i saved.dat >text
	expect_equal "$(sed -n 's/^marks:.* round \(.\) cpu mask \(.\) .*/\1\2/p' text | xargs)" \
		'52 61 62 71 72 81 82'
	expect_equal "$(grep -c '^=> rest (' text)" 9

	head -c 20000 "$history" >short
	expect_message 1 'history' tdat recover -i short -o none.dat
	{ head -c 9 "$history" && printf '\2' && tail -c +11 "$history"; } >later
	expect_message 1 'version 2 of a history needs a later' tdat recover -i later -o none.dat
	[[ ! -e none.dat ]]
}

run_tests "$@"
