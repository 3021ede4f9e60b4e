#!/bin/bash
# SPDX-License-Identifier: MIT
# trace-cmd's protocols, where no tracing is needed. The shell plays the other end, over loopback.
# shellcheck source=../support/harness.sh
. "${0%/*}/../support/harness.sh"

SAMPLE=$DATA/sched.v6.dat
STREAM=$DATA/formats/stream-1.dat
CLOSE=0 INIT=1 DATA_PIECE=3 DATA_END=4 REQUEST=6 PROXY_REQUEST=10

await() { # pattern
	local deadline=$((SECONDS + 60))

	until grep -qE -e "$1" log; do
		((SECONDS < deadline)) || fail "the log lacks /$1/: $(<log)"
		sleep 0.05
	done
}

start_server() { # command flag...
	: >log
	tdat "$@" -p 0 2>log &
	server=$!
	trap 'kill "$server" 2>/dev/null || true' EXIT
	await '^tdat: listening on 127\.0\.0\.1:[1-9]'
	port=$(sed -n '1s/.*://p' log)
}

u32() { # number...
	perl -e 'print pack "N*", @ARGV' "$@"
}

# The payload is standard input.
message() { # type field...
	cat >payload
	u32 $((8 + 4 * $# + $(wc -c <payload))) "$1" $((4 * $# - 4)) "${@:2}"
	cat payload
}

request() { # argument...
	printf '%s\0' "$@" >words
	{ u32 0 $((4 + $(wc -c <words))) $# && cat words; } | message $REQUEST 0 0 0 1
}

# Send standard input to the agent, and wait for it to hang up.
ask_agent() {
	exec 3<>"/dev/tcp/127.0.0.1/$port"
	cat >&3
	cat <&3 >answer 2>/dev/null || true
}

test_agent_runs_and_writes_nothing() {
	local flag

	start_server agent -N 127.0.0.1
	request -e sched touch ran | ask_agent
	expect_line answer 'an agent runs no command'
	request -e sched -- touch ran | ask_agent
	expect_line answer 'an agent runs no command'
	request -e usdt:/bin/sh:a:b | ask_agent
	expect_line answer 'an agent defines no probes'
	for flag in -o --output --temp --pidfile --user --probe --sample -B -N -A; do
		request -e sched "$flag" written | ask_agent
		expect_line answer "$flag: an agent does not take this flag"
	done
	for flag in -k -K --daemonize --proc-map; do
		request -e sched "$flag" | ask_agent
		expect_line answer "$flag: an agent does not take this flag"
	done
	expect_files answer log payload words
}

test_agent_refuses_other_hosts() {
	start_server agent -N 127.0.0.2
	request -e sched >asked
	ask_agent <asked || true
	await '127.0.0.1:[0-9]+: refused: this host is not allowed'
	expect_empty answer
	expect_message 1 'does its -N or -P let this machine in' tdat record -A "127.0.0.1:$port" -e sched
}

test_agent_drops_bad_messages() {
	start_server agent -N 127.0.0.1
	u32 99999 $REQUEST 0 | ask_agent
	await 'dropped: a message claims 99999 bytes'
	{ u32 0 6 7 && printf 'a\0'; } | message $REQUEST 0 0 0 1 | ask_agent
	await 'dropped: .*wrong number of arguments'
	message $CLOSE </dev/null | ask_agent
	await 'dropped: .*type 0, not 6'
	message $PROXY_REQUEST </dev/null | ask_agent
	await "dropped: trace-cmd's --proxy is not served"
}

test_mapped_loopback_stays_on_loopback() {
	start_server agent -N ::ffff:127.0.0.1
	request -e sched touch ran | ask_agent
	expect_line answer 'an agent runs no command'
}

take() { # count
	dd bs=1 count="$1" status=none <&3
}

# Go as far as the end of the head. The port of CPU 0 is $data_port, and page-a* are four pages.
start_upload() { # [option]
	start_server listen
	exec 3<>"/dev/tcp/127.0.0.1/$port"
	expect_equal "$(take 8)" tracecmd
	printf -- '-1V3\0' >&3
	take 3 >answer
	printf '766679\0\0' >&3
	expect_equal "$(take 2)" OK
	{ (($# == 0)) || printf '%s\0' "$1"; } | message $INIT 1 4096 $# >&3
	data_port=$(take 22 | tail -c 6 | tr -d '\0')
	head -c "$(grep -abo -m 1 flyrecord "$SAMPLE" | cut -d: -f1)" "$SAMPLE" |
		perl -e 'print pack("NNN", 12 + length, $ARGV[0], 0), $_ while read STDIN, $_, 8000' \
			$DATA_PIECE >&3
	message $DATA_END </dev/null >&3
	await receiving
	tail -c 16384 "$SAMPLE" | split -b 4096 - page-
}

send_as() { # address tcp|udp file...
	perl -MIO::Socket::INET -e '($from, $proto, $port, @files) = @ARGV; $/ = undef;
		$s = IO::Socket::INET->new(LocalAddr => $from, PeerAddr => "127.0.0.1:$port",
			Proto => $proto) or die;
		for (@files) { open F, $_; syswrite $s, <F> }' "$1" "$2" "$data_port" "${@:3}"
}

# The file must have the events of these pages, and no others.
expect_pages() { # file...
	cat "$@" >wanted.cpu0
	tdat recover -i "$SAMPLE" -o wanted.dat wanted.cpu0 2>stderr
	tdat report wanted.dat | grep -F '[000]' >wanted
	tdat report trace-*.dat 2>stderr | grep -F '[000]' >got || true
	expect_same wanted got
}

test_data_port_is_for_the_recorder_alone() {
	start_upload tcp
	send_as 127.0.0.2 tcp page-ad
	await '127.0.0.2:[0-9]+: refused'
	send_as 127.0.0.1 tcp page-aa page-ab
	message $CLOSE </dev/null >&3
	await 'finished .*dat$'
	expect_pages page-aa page-ab
}

test_broken_upload_keeps_its_whole_pages() {
	start_upload tcp
	head -c 100 page-ac >torn
	send_as 127.0.0.1 tcp page-aa page-ab torn
	exec 3>&-
	await 'finished .*cut short'
	expect_pages page-aa page-ab
	tdat info trace-*.dat >facts
	expect_line facts Unfinished
}

test_cpu_that_never_connects_is_missed() {
	start_upload tcp
	message $CLOSE </dev/null >&3
	await 'finished .*cut short'
	expect_line log 'nothing has connected to the port for CPU 0'
}

test_datagrams() {
	start_upload
	send_as 127.0.0.2 udp page-ad
	send_as 127.0.0.1 udp page-aa page-ab
	message $CLOSE </dev/null >&3
	await 'finished .*dat$'
	expect_line log 'came by UDP'
	expect_pages page-aa page-ab
}

test_disorder_among_datagrams_is_marked() {
	start_upload
	head -c 100 page-ac >torn
	send_as 127.0.0.1 udp page-ab page-aa torn page-ad
	message $CLOSE </dev/null >&3
	await 'finished .*dat$'
	expect_line log '0 dropped here, 1 not whole pages, 1 out of order'
	tdat report trace-*.dat >lines 2>stderr
	expect_equal "$(grep -c 'EVENTS DROPPED' lines)" 2
}

# Its address is $agent. What it was asked is in the file NAME.request.
start_mock() { # name behaviour
	"$ROOT/tests/commands/agent/mock" "$2" "$STREAM" "$1.request" >"$1.port" &
	mocks+=($!)
	trap 'kill "${mocks[@]}" 2>/dev/null || true' EXIT
	until [[ -s $1.port ]]; do sleep 0.02; done
	agent=127.0.0.1:$(<"$1.port")
}

start_host() { # flag...
	: >log
	tdat record -A "$agent" --name vm -e sched "$@" 2>log &
	host=$!
}

expect_host_fails() { # message
	wait "$host" && fail "status 0: $(<log)"
	expect_line log "$1"
}

test_interrupt_before_the_start_replaces_nothing() {
	echo earlier >trace-vm.dat
	start_mock vm silent
	start_host touch ran
	until [[ -s vm.request ]]; do sleep 0.02; done
	kill -INT "$host"
	expect_host_fails '^tdat: interrupted before tracing began$'
	expect_equal "$(<trace-vm.dat)" earlier
	expect_files log trace-vm.dat vm.port vm.request
}

test_user_can_give_up_on_a_guest() {
	start_mock vm stall
	start_host true
	await 'press Ctrl-C to give up'
	kill -INT "$host"
	expect_host_fails 'vm: a signal has ended the wait.* cut short'
	tdat report "$STREAM" >wanted
	tdat report trace-vm.dat >got 2>stderr
	expect_same wanted got
}

test_host_ends_with_its_last_guest() {
	start_mock vm die
	start_host
	expect_host_fails 'vm: .* cut short'
	expect_line log 'trace-vm.dat: [1-9][0-9]* events'
}

# A guest's own date on top of a shift would be wrong.
test_guests_convert_their_times_or_are_shifted() {
	local first

	start_mock one whole && first=$agent
	start_mock two whole
	expect_status 0 tdat record -A "$first" --name one -e a --proxy "$agent" --name two -e b \
		--date --tsc2nsec --ts-offset 5 true
	expect_equal "$(tr '\0' ' ' <two.request)" '-C x86-tsc --date --tsc2nsec --ts-offset=5 -e b '
	expect_status 0 tdat record -A "$first" --name one -e a -A "$agent" --name two -e b true
	expect_equal "$(tr '\0' ' ' <two.request)" '-e b ptp  '
	expect_message 1 "two: its clock x86-tsc cannot be shifted to the host's mono" \
		tdat record -A "$agent" --name two -C x86-tsc -e b -A "$first" -e a true
}

test_files_of_guests_are_checked_first() {
	start_mock vm whole
	expect_message 1 'two guests are called 127.0.0.1' tdat record -A "$agent" -e a -A "$agent" -e b
	mkdir trace-vm.dat
	expect_message 1 'trace-vm.dat: not a regular file' tdat record -A "$agent" --name vm -e a
	expect_files trace-vm.dat vm.port
}

test_flags_of_record() {
	expect_status 2 tdat record -e sched -N 127.0.0.1:1 -o other.dat
	expect_line stderr 'cannot go with -A or -o'
	expect_status 2 tdat record -e sched -A 3
	expect_line stderr 'nothing to record of a guest'
	expect_status 2 tdat record -A 3 --name ../x -e sched
	expect_line stderr 'cannot name a guest'
	expect_status 2 tdat record --flight 1M -A 3 -e sched
	expect_line stderr 'cannot go with --flight'
	expect_status 2 tdat agent -N 127.0.0.1 -P 1
	expect_files
}

run_tests "$@"
