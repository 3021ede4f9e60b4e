#!/bin/bash
# SPDX-License-Identifier: MIT
# Recording to a pipe, and over the guest's own loopback.
# usual kernel: 6.1
# shellcheck source=support.sh
. "${0%/*}/support.sh"
shorten_kallsyms

# Its pid is $server, and its address $peer.
start_server() { # address
	: >server.log
	tdat listen -p 0 --bind "$1" 2>server.log &
	server=$!
	at_exit "kill $server 2>/dev/null"
	wait_until grep -q 'listening on' server.log
	peer=$(sed -n '1s/.* //p' server.log)
}

expect_cut_short() { # reason
	local status=0

	wait "$recorder" || status=$?
	expect_equal "$status" 1
	expect_line recorder.log "the other end has $1"
}

test_standard_output() {
	tdat record -e print -o - bash -c 'echo noise; mark piped 50' 2>stderr | cat >stream
	expect_line stderr '^noise$'
	expect_line stderr '^tdat: standard output: 50 events'
	expect_quiet_success tdat report stream
	expect_marks stdout piped 50
}

test_listen() {
	start_server ::1
	expect_message 0 '50 events' tdat record -e print -o "$peer" bash -c 'mark sent 50'
	wait_until grep -q 'finished .*dat$' server.log
	expect_quiet_success tdat report trace-*.dat
	expect_marks stdout sent 50
}

test_nc() {
	/boot/busybox nc -l -p 7000 >stream </dev/null &
	at_exit "kill $! 2>/dev/null"
	wait_until grep -q ':1B58 .* 0A ' /proc/net/tcp /proc/net/tcp6
	expect_message 0 '50 events' tdat record -e print -o 127.0.0.1:7000 bash -c 'mark sent 50'
	wait
	expect_quiet_success tdat report stream
	expect_marks stdout sent 50
}

test_peer_goes_away() {
	settings >before
	start_server 127.0.0.1
	start_recorder -e print -o "$peer"
	kill "$server"
	expect_cut_short closed
	wait "$server"
	expect_message 1 'cannot connect .*refused' tdat record -e sched -o "$peer" touch ran
	[[ ! -e ran ]]
	settings >after
	expect_same before after
}

# On a fast machine, the command ends before the recorder writes again.
test_peer_goes_away_at_the_end() {
	start_server 127.0.0.1
	expect_status 1 tdat record -e print -o "$peer" \
		sh -c "kill $server; until grep -q finished server.log; do sleep 0.05; done"
	expect_line stderr 'other end has closed'
}

is_blocked_in_write() { # pid
	grep -q pipe_write "/proc/$1/wchan"
}

test_reader_stalls() {
	mkfifo pipe
	exec 3<>pipe
	start_recorder -e print --compression none -o - >pipe
	until is_blocked_in_write "$recorder"; do mark "$(printf %0900d 0)" 100; done
	kill -s TERM "$recorder"
	expect_cut_short 'stopped reading'
}

test_names() {
	expect_message 1 'not HOST:PORT.* \./::1:80' tdat record -e print -o ::1:80 true
	expect_message 1 'not HOST:PORT' tdat record -e print -o 127.0.0.1:65536 true
	expect_message 1 'is a terminal' sh -c 'tdat record -e print -o - true >/dev/console'
	expect_status 0 tdat record -e print -o ./127.0.0.1:80 true
	expect_files 127.0.0.1:80
}

run_tests "$@"
