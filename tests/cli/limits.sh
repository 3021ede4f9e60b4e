#!/bin/bash
# SPDX-License-Identifier: MIT
# Files that ask for too much are refused at once, in little memory.
# shellcheck source=support/harness.sh
. "${0%/*}/support/harness.sh"
# shellcheck source=support/oracle.sh
. "${0%/*}/support/oracle.sh"
# shellcheck source=support/craft.sh
. "${0%/*}/support/craft.sh"

# Two seconds of CPU time, so that a busy machine fails nothing. Sanitizers need more of both.
capped() ( # argument...
	if ! grep -qaE '__[at]san_init' "$(type -P tdat)"; then
		ulimit -v 500000 -t 2
	fi
	exec tdat "$@" --threads 2
)

expect_refusal() { # status pattern
	expect_status "$1" capped report t.dat
	expect_line stderr "$2"
	expect_status "$1" capped convert t.dat -o out.dat
	expect_line stderr "$2"
}

start_from() { # fixture
	install -m 644 "$DATA/$1.v7-zstd.dat" t.dat
}

offset_of() { # kind
	tdat dump --sections t.dat | awk -v kind="$1" '$4 == kind { print $1; exit }'
}

# Print standard input 2^N times.
repeat() { # N
	local i

	cat >once
	for ((i = 0; i < $1; i++)); do cat once once >twice && mv twice once; done
	cat once
}

test_options_that_loop() {
	local section

	start_from date
	section=$(size_of t.dat)
	append_options t.dat </dev/null
	bytes 8 "$section" | overwrite t.dat $(($(size_of t.dat) - 8))
	expect_refusal 3 'loop back'
}

test_too_many_cpus() {
	start_from date
	bytes 4 8193 | append_option t.dat 8
	expect_refusal 1 'number of CPUs is 8193, past the limit of 8192'
}

test_too_many_options() {
	start_from date
	{ bytes 2 999 && bytes 4 0; } | repeat 20 | append_options t.dat
	expect_refusal 1 'number of options .* past the limit'
}

test_too_many_instances() {
	start_from date
	{ bytes 2 3 && bytes 4 20 && bytes 8 "$(offset_of buffer)" && printf 'a\0b\0' &&
		bytes 4 4096 0; } | repeat 10 | append_options t.dat
	expect_refusal 1 'number of instances .* past the limit'
}

test_section_whose_size_lies() {
	local place

	start_from date
	place=$(($(offset_of cmd-lines) + 20))
	bytes 4 $((1 << 30)) | overwrite t.dat "$place"
	expect_refusal 3 'gives at most [0-9]+ bytes'
	bytes 4 $(((1 << 30) + 1)) | overwrite t.dat "$place"
	expect_refusal 1 'past the limit'
}

test_chunk_too_large() {
	local offset

	start_from date
	read -r offset _ < <(first_cpu_place t.dat)
	bytes 4 $((128 << 20)) | overwrite t.dat $((offset + 8))
	expect_refusal 1 "chunk's size .* past the limit"
}

test_shared_data_is_read_once() {
	local offset size

	start_from date
	tdat report t.dat | wc -l >expected
	read -r offset size < <(first_cpu_place t.dat)
	{ bytes 8 "$(offset_of buffer)" && printf 'twin\0local\0' && bytes 4 4096 1 0 &&
		bytes 8 "$offset" "$size"; } | append_option t.dat 3
	expect_refusal 3 'overlaps other data'
	capped report t.dat | wc -l >got || true
	expect_same expected got
}

test_bombs_on_many_cpus() {
	local cpu section size

	start_from no-events
	head -c $((64 << 20)) /dev/zero | zstd -q >frame
	{ bytes 4 1 "$(size_of frame)" $((64 << 20)) && cat frame; } >track
	size=$(size_of track)
	section=$(repeat 7 <track | append_section t.dat 3)
	bytes 2 1 | overwrite t.dat $((section + 2))
	{
		bytes 8 "$section" && printf 'bomb\0local\0' && bytes 4 4096 65
		for ((cpu = 0; cpu < 65; cpu++)); do
			bytes 4 "$cpu" && bytes 8 $((section + 16 + cpu * size)) "$size"
		done
	} | append_option t.dat 3
	expect_refusal 1 'one chunk of every CPU .* past the limit'
}

test_filter_nested_too_deeply() {
	local open close

	open=$(printf '(%.0s' {1..5000}) close=${open//(/)}
	expect_status 2 capped report -F "sched_waking: ${open}pid == 1$close" "$DATA/sched.v6.dat"
	expect_line stderr 'nest|deep'
}

run_tests "$@"
