#!/bin/bash
# SPDX-License-Identifier: MIT
# The near end of tdat record --ssh. Both ssh and the far end's tdat are scripts here.
# shellcheck source=../support/harness.sh
. "${0%/*}/../support/harness.sh"

export STREAM=$DATA/formats/instances.stream-1.dat
REQUEST=$DATA/formats/ssh-request-1
MOCKS=$(mktemp -d)
PATH=$MOCKS:$PATH

cat >"$MOCKS/ssh" <<'END'
#!/bin/bash
printf '%s\n' "$@" >ssh-words
exec sh -c "${*: -1}"
END
cat >"$MOCKS/far" <<'END'
#!/bin/bash
head -c $(($(head -c 13 | od -An -j9 -tu4 --endian=big))) >far-words
eval "$FAR"
END
chmod +x "$MOCKS"/*

# shellcheck disable=SC2016 # here and below, the far end expands it
export FAR='cat "$STREAM"'
RECORD=(tdat record --ssh me@board --ssh-tdat far -e sched)

expect_whole() { # trace
	tdat report "$STREAM" >wanted
	tdat report "$1" >got
	expect_same wanted got
}

# Start a recording in a process group of its own, and wait until its first bytes are saved.
start() {
	set -m
	"${RECORD[@]}" 2>stderr &
	set +m
	until [[ -s trace.dat.part ]]; do
		kill -0 $!
		sleep 0.02
	done
}

test_arguments_stay_arguments() {
	# shellcheck disable=SC2016,SC1003
	local odd=("it's" '"a  b"' $'two\nlines' '$(touch bad)' '`touch bad`' '' '*' '\' "\\'" '!1' '-o')

	expect_status 0 "${RECORD[@]}" -qf "${odd[3]}'" --user '' -P 1 --sample=cpu-clock -- -x "${odd[@]}"
	printf '%s\0' -e sched -q -f "${odd[3]}'" --user= -P 1 --sample=cpu-clock -- -x "${odd[@]}" >wanted
	expect_same wanted far-words
	# No shell sees them: csh, for one, would run the second line of an argument.
	expect_equal "$(tail -n 1 ssh-words)" 'far record --ssh-far-end -o -'
	expect_empty stderr
	expect_files far-words ssh-words trace.dat wanted
}

test_arguments_may_be_long() {
	expect_status 0 "${RECORD[@]}" true "$(printf %0100000d 0)"
	expect_equal "$(tr -cd 0 <far-words | wc -c)" 100000
}

test_far_end_needs_its_arguments() {
	expect_message 1 'arguments have not arrived' tdat record --ssh-far-end -o -
	expect_message 1 'arguments have not arrived' tdat record --ssh-far-end -o - <<<'no size'
	head -c 16 "$REQUEST" >short
	expect_message 1 'arguments have not arrived' tdat record --ssh-far-end -o - <short
}

test_request_has_a_version() {
	expect_status 1 tdat record --ssh board --ssh-tdat "head -c $(wc -c <"$REQUEST") >sent; :" \
		-e print sh -c 'echo frozen 1 >/sys/kernel/tracing/trace_marker'
	expect_same "$REQUEST" sent
	printf 'tdat.ssh\2\0\0\0\0' >later
	expect_message 1 'version 2 of --ssh needs a later' tdat record --ssh-far-end -o - <later
}

test_the_host_is_no_option() {
	expect_status 0 "${RECORD[@]}" --ssh-option Port=2222
	expect_equal "$(head -n -1 ssh-words | xargs)" '-T -o ControlMaster=no -o Port=2222 -- me@board'
	rm ssh-words
	expect_status 2 tdat record --ssh -V -e sched
	expect_line stderr 'needs a host'
	[[ ! -e ssh-words ]]
}

test_flags_of_the_file_stay_here() {
	mkdir temp
	expect_status 0 "${RECORD[@]}" -o here.dat --temp temp --compression none --file-version 6
	expect_equal "$(tr '\0' ' ' <far-words)" '-e sched -- '
	expect_line stderr '^tdat: saved here.dat$'
	tdat dump here.dat >summary
	expect_line summary '^\s+6\s+\[Version\]'
	expect_whole here.dat
}

test_login_scripts_may_print() {
	# shellcheck disable=SC2016
	FAR='printf "Welcome\n\27\10\27"; head -c 4 "$STREAM"; sleep 0.1; tail -c +5 "$STREAM"; echo Bye'
	expect_status 0 "${RECORD[@]}"
	expect_line stderr '^Welcome$'
	expect_whole trace.dat
	expect_status 0 "${RECORD[@]}" -o -
	expect_same "$STREAM" stdout
}

test_a_signal_to_the_whole_group_leaves_the_trace_whole() {
	local signal

	# shellcheck disable=SC2016
	FAR='head -c 9000 "$STREAM"; read -r; tail -c +9001 "$STREAM"'
	# A shell unblocks signals, which ssh does not do.
	mkdir own && PATH=$PWD/own:$PATH
	printf '#!/usr/bin/perl\nexit(system("setsid", "-w", "far") >> 8)' >own/ssh && chmod +x own/ssh
	for signal in INT TERM; do
		start
		kill -s $signal -- -$!
		wait $!
		expect_whole trace.dat
		rm trace.dat
	done
}

test_a_second_signal_gives_up() {
	# shellcheck disable=SC2016
	FAR='head -c 9000 "$STREAM"; exec sleep 60'
	start
	while kill $! 2>/dev/null; do sleep 0.2; done
	wait $! && fail 'status 0'
	expect_line stderr 'gave up waiting for me@board'
	expect_line stderr 'what was recorded is in trace.dat.part'
}

test_a_signal_ends_the_wait_for_a_stalled_reader() {
	mkfifo pipe
	exec 3<>pipe
	dd if=/dev/zero of=pipe oflag=nonblock 2>/dev/null || true
	FAR="$FAR; touch sent" timeout -s KILL 60 "${RECORD[@]}" -o - >pipe 2>stderr &
	until [[ -e sent ]]; do sleep 0.02; done
	kill -INT "$(pgrep -P $!)"
	wait $! && fail 'status 0'
	expect_line stderr 'stopped reading|interrupted before'
}

test_a_broken_connection_leaves_what_arrived() {
	echo earlier >trace.dat
	# shellcheck disable=SC2016
	FAR='head -c -100 "$STREAM"; exit 255' expect_status 1 "${RECORD[@]}"
	expect_line stderr 'the connection to me@board broke'
	expect_equal "$(<trace.dat)" earlier
	head -c -100 "$STREAM" >wanted
	expect_same wanted trace.dat.part
	expect_message 1 'holds an unfinished recording' "${RECORD[@]}"
}

test_text_within_the_trace_is_damage() {
	# shellcheck disable=SC2016
	FAR='head -c 9000 "$STREAM"; echo chatter; tail -c +9001 "$STREAM"' expect_status 1 "${RECORD[@]}"
	expect_line stderr '^tdat: the trace from me@board: '
	expect_files far-words ssh-words trace.dat.part
}

test_failure_after_a_whole_trace() {
	FAR="$FAR; exit 1" expect_status 1 "${RECORD[@]}"
	expect_whole trace.dat
}

test_what_is_missing_is_named() {
	expect_message 1 'needs the program ssh' env PATH="$BUILD" "${RECORD[@]}"
	FAR='exit 255' expect_message 1 'could not log in to me@board' "${RECORD[@]}"
	FAR='exit 2' expect_message 1 'is it older' "${RECORD[@]}"
	FAR='exit 0' expect_message 1 "'far' on me@board sent no trace" "${RECORD[@]}"
	expect_status 1 "${RECORD[@]}" --ssh-tdat ./absent
	expect_line stderr "me@board cannot run './absent'.*--ssh-tdat"
	expect_files far-words ssh-words
}

test_refusals() {
	local flags

	for flags in '--flight 1M' '--rotate 1s' '-m 100' --stop-on='wakeup>1ms' '-o 127.0.0.1:0' \
		'-o - --compression none' --daemonize; do
		# shellcheck disable=SC2086
		expect_status 2 "${RECORD[@]}" $flags
	done
	expect_status 2 tdat record --ssh me@board
	expect_status 2 tdat record --ssh me@board -A 127.0.0.1:0
	expect_line stderr 'cannot go with --ssh'
	expect_status 2 tdat record --ssh-tdat far -e sched
	expect_message 1 'cannot create' "${RECORD[@]}" -o absent/trace.dat
	expect_files
}

trap 'rm -r "$MOCKS"' EXIT
(run_tests "$@")
