#!/bin/bash
# SPDX-License-Identifier: MIT
# Files and lists as people keep them, and what a trace's text may do to a terminal.
# shellcheck source=support/harness.sh
. "${0%/*}/support/harness.sh"

V6=$DATA/sched.v6.dat
V7=$DATA/date.v7-zstd.dat

read_with_all() { # file
	tdat report -i "$1"
	tdat dump --options -i "$1"
	tdat convert -i "$1" -o - | cksum
}

expect_like_plain() { # file
	read_with_all "$1" >got
	expect_same got wanted
}

expect_advice() { # file pattern
	expect_message 1 "$2" tdat report "$1"
	gzip <"$1" >packed
	expect_message 1 "$2" tdat report packed
}

test_wrappers_and_padding() {
	local trace

	for trace in "$V6" "$V7" "$DATA/latency-wakeup-rt.v6.dat" "$DATA/formats/stream-1.dat"; do
		read_with_all "$trace" >wanted
		{ cat "$trace" && head -c 20000 /dev/zero; } >padded
		expect_like_plain padded
		for pack in gzip zstd; do
			{ head -c 99 "$trace" | $pack && tail -c +100 "$trace" | $pack; } >packed
			head -c 512 /dev/zero >>packed
			expect_like_plain packed
		done
	done
}

test_joined_traces() {
	local first second

	tdat convert -i "$V7" -o ours.dat
	for first in "$V6" "$V7" "$DATA/instances.v7-zstd.dat" ours.dat; do
		tdat report "$first" >wanted
		for second in "$V7" "$DATA/formats/stream-1.dat"; do
			cat "$first" "$second" >both
			expect_message 3 "another trace follows.* -c \+$(($(wc -c <"$first") + 1))$" \
				tdat report both
			expect_same stdout wanted
			expect_status 3 tdat verify both
		done
	done
}

test_pipes_and_names() {
	tdat report "$V7" >wanted
	mkfifo fifo
	gzip <"$V7" | zstd >fifo &
	expect_quiet_success tdat report fifo
	expect_same stdout wanted
	expect_quiet_success tdat report <(gzip <"$V7")
	expect_same stdout wanted
	cp "$V7" ./$'-a\n%s.gz'
	expect_quiet_success tdat report -- $'-a\n%s.gz'
	expect_same stdout wanted
}

test_cut_or_damaged_wrapper() {
	tdat report "$V6" >wanted
	for pack in gzip zstd; do
		$pack <"$V6" | head -c -2 >cut.dat
		expect_message 3 "$pack wrapper is cut" tdat report cut.dat
		expect_same stdout wanted
		printf zz >>cut.dat
		expect_message 3 "$pack wrapper is damaged" tdat report cut.dat
		expect_same stdout wanted
	done
}

test_wrapper_limits() {
	gzip <"$V7" | gzip | gzip | gzip | gzip >deep
	expect_message 1 'nested wrappers is 5' tdat report deep
	head -c 200M /dev/zero | zstd -1 >zeros
	expect_message 1 'not a trace' tdat report zeros
	zstd <"$V7" | cat - zeros >bomb
	expect_message 1 'past the limit' tdat report bomb
}

test_other_kinds_of_file() {
	touch file
	expect_advice file 'empty; record'
	tdat report "$V7" >file
	expect_advice file 'as text'
	printf 'PERFILE2h\0' >file
	expect_advice file 'perf script'
	printf '\n\2P\0\n\2P\1' >file
	expect_advice file Perfetto
	tar -cf file -C "$DATA" "${V7##*/}"
	expect_advice file 'tar -xf'
	printf 'PK\3\4' >file
	expect_advice file unzip
	xz -0 <"$V7" >file
	expect_advice file 'xz -d'
	iconv -f latin1 -t utf-16 "$V7" >file
	expect_advice file Unicode
	for trace in "$V6" "$V7"; do
		sed 's/$/\r/' "$trace" >file
		expect_advice file line-end
	done
}

# Telling takes more compressed data than a bundled trace has.
test_lost_carriage_returns() {
	{ cat "$DATA/all-events.v7-zstd.dat" && printf '\n\r.%.0s' {1..20}; } >whole.dat
	expect_quiet_success tdat dump whole.dat
	sed 's/\r$//' whole.dat >mangled.dat
	tdat report mangled.dat >stdout 2>stderr && fail "no damage was seen"
	expect_line stderr 'CR LF to LF'
}

test_standard_input_and_read_only_folder() {
	tdat report "$V7" >wanted
	mkdir kept
	gzip <"$V7" >kept/trace.dat
	chmod a-w kept
	(cd kept && tdat report) >got
	chmod u+w kept
	expect_same got wanted
	expect_quiet_success tdat report - <kept/trace.dat
	expect_same stdout wanted
	expect_files got kept kept/trace.dat wanted
}

test_terminal_gets_no_controls() {
	sed 's/hackbench/\x1b[J\xc2\x9b\x9b\xc4\x9b\r/g' "$V6" >odd.dat
	for command in report 'dump --cmd-lines'; do
		script -qec "tdat $command -i odd.dat" /dev/null >shown
		expect_line shown '\\x1b\[J\\xc2\\x9b\\x9bě\\x0d'
		expect_status 1 grep -q $'\e\[J' shown
	done
	tdat dump --cmd-lines -i odd.dat >piped
	expect_line piped $'\e\[J\xc2\x9b\x9b'
}

test_lists() {
	local bom=$'\xef\xbb\xbf'

	tdat report --event sched_switch,sched_waking --cpu 0,1 --from +1ms "$V6" >wanted
	expect_line wanted sched_switch
	expect_quiet_success tdat report --event "$bom"$'sched_switch\r\nsched_waking\r' \
		--cpu '0, 1,' --from "$bom"$'+1 ms\r' "$V6"
	expect_same stdout wanted
	expect_quiet_success tdat report --event sched/sched_switch,sched:sched_waking --cpu 0-1 \
		--from +1ms "$V6"
	expect_same stdout wanted
	expect_status 2 tdat report --cpu 1- "$V6"
	expect_line stderr "'1-' is not a range"
	expect_status 2 tdat report --event ', ' "$V6"
}

# The last flag is wrong, so that nothing is recorded.
test_lists_of_record() {
	expect_status 2 tdat record -e 'sched, irq,' -f x -P $'1, 2\r' -b 64M -b '64 MiB' -b 9999G
	expect_line stderr "'9999G' is too large"
}

run_tests "$@"
