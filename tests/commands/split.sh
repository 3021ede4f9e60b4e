#!/bin/bash
# SPDX-License-Identifier: MIT
# tdat split, judged by trace-cmd's pieces and by the reports of its input and its output.
# shellcheck source=../support/harness.sh
. "${0%/*}/../support/harness.sh"
# shellcheck source=../support/oracle.sh
. "${0%/*}/../support/oracle.sh"
# shellcheck source=../support/craft.sh
. "${0%/*}/../support/craft.sh"
# shellcheck source=../support/stacks.sh
. "${0%/*}/../support/stacks.sh"

SCHED=$DATA/sched.v6.dat

# As root, trace-cmd split mounts tracefs.
trace_cmd_split() {
	local apart=()

	((EUID)) || apart=(unshare -m)
	(ulimit -v 2000000 && exec timeout 300 "${apart[@]}" trace-cmd split "$@" >/dev/null 2>&1)
}

# The events and the marks of losses, without the padding that depends on the instances in use.
lines_of() { # trace [flag]...
	tdat report -t -R -i "$@" 2>/dev/null | sed -E '/^cpus=/d; s/^ +//; s/: +/: /'
}

lines_of_pieces() { # base
	local piece

	for piece in "$1".*; do
		lines_of "$piece"
	done
}

test_pieces_are_trace_cmds() {
	local flags piece

	if ((!EUID)) && ! unshare -m true; then
		echo "skipped: trace-cmd split would mount tracefs"
		return
	fi
	for flags in '' '-e 100' '-r -e 2000' '-r -m 200' '-s 1' '-u 3000 11.642093' '-r -p 16' \
		'-r -c -e 1500' '-r -c -m 200' '-C 1 -e 10' '11.642093 11.671035' '0.0 11.671035'; do
		echo "with $flags"
		mkdir theirs ours
		# shellcheck disable=SC2086 # several words
		trace_cmd_split -i "$SCHED" -o theirs/piece $flags
		# shellcheck disable=SC2086
		tdat split -i "$SCHED" -o ours/piece $flags
		expect_equal "$(ls ours)" "$(ls theirs)"
		for piece in ours/*; do
			# Our pieces know more names of tasks.
			trace_cmd report -t -R "theirs/${piece#*/}" | cut -c 17- >wanted
			trace_cmd report -t -R "$piece" | cut -c 17- >got
			expect_same wanted got
		done
		rm -r theirs ours
	done
}

expect_every_event_once() { # trace
	local count

	[[ $1 != */latency-* && $1 != */no-events.* ]] || return 0
	lines_of "$1" >wanted
	count=$(($(wc -l <wanted) / 3 + 1))
	tdat split -i "$1" -o all -r -e "$count"
	lines_of_pieces all >got
	expect_same wanted got
	tdat verify all.0002 >/dev/null

	tdat split -i "$1" -o each -r -c -e $((count / 2 + 1))
	sed -E 's/^.*-([0-9]+ +\[)/\1/' wanted | sort >sorted
	lines_of_pieces each | sed -E 's/^.*-([0-9]+ +\[)/\1/' | sort >got
	expect_same sorted got
	rm all.* each.*
}

test_every_event_once() {
	for_each_trace expect_every_event_once
}

test_times_that_go_back() {
	local offset limit

	tdat convert -i "$SCHED" -o back.dat --compression none
	drop_index back.dat
	read -r offset _ < <(first_cpu_place back.dat)
	bytes 8 11640000000 | overwrite back.dat $((offset + 20 * 4096))
	lines_of back.dat >wanted
	tdat report --ts-check back.dat >text 2>&1
	expect_line text 'went backwards'
	for limit in -m100 -e1500; do
		tdat split -i back.dat -o "piece$limit" -r "$limit"
		lines_of_pieces "piece$limit" | sort >got
		sort wanted >sorted
		expect_same sorted got
	done
}

test_selections_and_forms() {
	local trace=$DATA/stacks.v7-zstd.dat form

	lines_of "$trace" -F sched_switch --from +1ms >wanted
	for form in --file-version=6 --compression=zlib --compression=none --threads=1 --strip; do
		tdat split -i "$trace" -o piece -r -e $(($(grep -c sched_switch: wanted) * 2 / 3)) \
			-F sched_switch "$form" +1ms
		lines_of_pieces piece >got
		expect_same wanted got
		rm piece.*
	done
}

test_repeating_goes_on_to_the_end_time() {
	tdat split -i "$SCHED" -o piece -r -m 5 11.642093 11.671035
	tdat report -R --from 11.642093 --to 11.671035 "$SCHED" | grep -c '\] ' >wanted
	lines_of_pieces piece | wc -l >got
	expect_same wanted got
}

test_trace_cmd_reads_instances() {
	local piece

	tdat split -i "$DATA/instances.v7-zstd.dat" -o piece -r -e 700
	for piece in piece.*; do
		expected_report "$piece" >wanted
		tdat report "$piece" >got
		expect_same_report wanted got
	done
}

test_names_from_earlier_pieces() {
	local offset piece

	# Make the list of tasks name other pids, so that only events tell the names.
	install -m 644 "$SCHED" trace.dat
	grep -aboP '^[0-9](?=[0-9]* [a-z][-a-z0-9/_:]*$)' trace.dat | cut -d : -f 1 >offsets
	while read -r offset; do
		printf 9 | overwrite trace.dat "$offset"
	done <offsets
	tdat report trace.dat | sed 1d >wanted
	tdat split -r -e 2000 --strip
	for piece in trace.dat.*; do
		tdat report "$piece" | sed 1d
	done >got
	expect_same wanted got
	tdat split -o alone +570ms
	tdat report alone.1 >text
	expect_line text '<\.\.\.>'
}

# The bytes of the first chunk of the first CPU.
first_chunk() { # trace
	local offset size

	read -r offset _ < <(first_cpu_place "$1")
	size=$(od -An -tu4 -j $((offset + 4)) -N 4 "$1")
	od -An -v -tx1 -j $((offset + 4)) -N $((size + 8)) "$1"
}

test_whole_chunks_are_copied() {
	tdat convert -i "$SCHED" -o trace.dat --level 15
	tdat split -C 0 -e 1000000
	first_chunk trace.dat >wanted
	first_chunk trace.dat.1 >got
	expect_same wanted got
}

test_strip_makes_a_small_piece() {
	tdat split -i "$DATA/all-events.v7-zstd.dat" -o whole -e 10
	tdat split -i "$DATA/all-events.v7-zstd.dat" -o small -e 10 --strip
	tdat report whole.1 >wanted
	tdat report small.1 >got
	expect_same wanted got
	(($(size_of small.1) * 4 < $(size_of whole.1)))
}

# A variable beside %pS may be the base of any address, but a field of that name is none.
test_strip_tells_fields_from_variables() {
	{
		format test note 300 '__data_loc char[] event:8:4' 'unsigned long ip:12:8' |
			sed 's/print fmt: ""/print fmt: "%s %pS", __get_str(event), REC->ip/'
		printf 'symbol 0000000000000%s00 T %s\n' 1 used 2 event 3 unused 4 end
		event 0 1000 1 300 '"hello"' 8:0x104
	} | "$BUILD/tests/bench/scripted-trace" trace.dat 8
	tdat split --strip -o small
	expect_line <(tdat report small.1) 'hello used\+0x4$'
	expect_equal "$(tdat report -f small.1 | grep -c unused || true)" 0
}

test_damage_is_told_and_marked_once() {
	copy_with_bad_chunk "$DATA/uneven-chunks.v7-zstd.dat" trace.dat
	expect_status 3 tdat split -r -e 500
	expect_equal "$(grep -c warning stderr)" 1
	lines_of trace.dat | grep -v DROPPED >wanted || true
	lines_of_pieces trace.dat >lines
	expect_equal "$(grep -c DROPPED lines)" 1
	grep -v DROPPED lines >got
	expect_same wanted got
}

test_a_missing_end_is_marked_in_any_later_window() {
	local window

	# CPU 1 loses its last events in one file, and all of them in the other.
	head -c -50000 "$SCHED" >some.dat
	tdat convert -i "$SCHED" -o whole.dat
	head -c -20000 whole.dat >all.dat
	for window in 'some.dat --from 12.1' 'all.dat --from +0s' 'all.dat --from +1ms --to +2ms'; do
		# shellcheck disable=SC2086 # several words
		expect_status 3 tdat split -o piece -i $window
		# shellcheck disable=SC2086
		expect_status 3 tdat convert -o piece.2 -i $window
		expect_equal "$(lines_of_pieces piece | grep -c 'CPU:1 .EVENTS DROPPED')" 2
	done
	expect_status 3 tdat split -o piece -i some.dat --to +1ms
	expect_equal "$(lines_of piece.1 | grep -c DROPPED)" 0
}

test_faults_in_two_pieces_draw_the_warning_of_a_report() {
	local offset page

	tdat convert -i "$SCHED" -o trace.dat --compression none
	drop_index trace.dat
	read -r offset _ < <(first_cpu_place trace.dat)
	for page in 5 13; do
		printf '\0\0\0\0\377\377\377\177%.0s' {1..20} |
			overwrite trace.dat $((offset + page * 4096 + 2000))
	done
	expect_status 3 tdat report trace.dat
	grep warning stderr >wanted
	expect_status 3 tdat split -r -e 900
	grep warning stderr >got
	expect_same wanted got
}

test_messages() {
	expect_message 0 'wrote piece.1: 301 events, 11.642093 to 11.671035$' \
		tdat split -i "$SCHED" -o piece 11.642093 11.671035
	expect_message 0 'wrote piece.1: no events' tdat split -i "$SCHED" -o piece 99999
	tdat split -i - -o piece -r -e 3000 <"$SCHED"
	expect_status 0 tdat split -i "$SCHED" -o piece -r -e 4000
	expect_line stderr 'piece.0003 was there before'
}

test_refusals() {
	expect_message 1 "latency tracer's text" tdat split -i "$DATA/latency-wakeup-rt.v6.dat" -o a
	expect_status 2 tdat split -i "$SCHED" -o a -e 5 -m 4
	expect_line stderr 'only one of'
	expect_status 2 tdat split trace.dat
	expect_line stderr 'name the trace with -i'
	expect_status 2 tdat split -i -
	expect_line stderr 'name them with -o'
	expect_status 2 tdat split -i "$DATA/counter-clock.v7-zstd.dat" -o a -s 1
	expect_line stderr 'does not count time'
	expect_status 2 tdat split -i "$SCHED" -o a -e 0
	expect_status 2 tdat split -i "$SCHED" -o a 12.0 11.0
	expect_status 2 tdat split -i "$SCHED" -o a -F 'sched_switch: ('
	expect_status 2 tdat split -i "$SCHED" -o a --file-version 6 --compression zstd
	expect_files
}

test_the_input_is_never_overwritten() {
	cp "$SCHED" piece.0002
	expect_status 2 tdat split -i piece.0002 -o piece -r -e 1000
	expect_line stderr 'is the input itself'
	expect_files piece.0002
	expect_same "$SCHED" piece.0002
}

test_a_failure_leaves_no_half_piece() {
	(
		trap '' XFSZ
		ulimit -f 64
		expect_status 1 tdat split -i "$SCHED" -o piece --compression none
	)
	expect_files
}

test_level() {
	tdat split -i "$SCHED" -o fast
	tdat split -i "$SCHED" -o small --level 19
	(($(stat -c %s small.1) < $(stat -c %s fast.1)))
}

test_instances_change_places() {
	local trace=$DATA/instances.v7-zstd.dat first second piece

	read -r first second < <(tdat info --json "$trace" | jq -r '[.instances[1:][].name] | join(" ")')
	tdat split -i "$trace" -o kept -B "$first" --top
	lines_of "$trace" --instance "$first,top" >wanted
	lines_of kept.1 >got
	expect_same wanted got

	tdat split -i "$trace" -o swapped -B "$first" -t --top -b old -B "$second"
	tdat split -i "$trace" -o alone -B "$first" -t --file-version 6
	tdat split -i "$trace" -o renamed --top -b old
	lines_of "$trace" --instance "$first" | sed "s/^$first: //" >wanted
	lines_of swapped.1 --instance top >got
	expect_same wanted got
	lines_of alone.1 >got
	expect_same wanted got
	lines_of "$trace" --instance top | sed 's/^/old: /' >wanted
	lines_of swapped.1 --instance old >got
	expect_same wanted got
	lines_of renamed.1 >got
	expect_same wanted got
	for piece in swapped alone renamed; do
		tdat verify $piece.1
		expect_equal "$(trace_cmd report $piece.1 | wc -l)" "$(tdat report $piece.1 | wc -l)"
	done
	# The kernel's statistics follow their instance.
	tdat report --stat "$trace" | sed -n "/^Buffer: $first/,/^Buffer: $second/p" | grep 'read events' >wanted
	tdat report --stat swapped.1 | sed '/^Buffer: /q' | grep 'read events' >got
	expect_same wanted got

	expect_status 2 tdat split -i "$trace" -o bad -t
	expect_status 2 tdat split -i "$trace" -o bad -b old
	expect_status 2 tdat split -i "$trace" -o bad --top -B "$first" -t
	expect_status 2 tdat split -i "$trace" -o bad --top -b "$first"
	expect_status 2 tdat split -i "$trace" -o bad -B none -t
	expect_status 2 tdat split -i "$trace" -o bad -B "$first" -B none
	expect_status 2 tdat split -i "$trace" -o bad --top -b a/b
	[[ ! -e bad.1 ]]
}

run_tests "$@"
