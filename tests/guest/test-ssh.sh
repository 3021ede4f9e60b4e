#!/bin/bash
# SPDX-License-Identifier: MIT
# tdat record --ssh, from OpenSSH's client to a dropbear on the guest's loopback.
# kernels: 6.1 6.12 6.12-rt
# usual kernel: 6.1
# shellcheck source=support.sh
. "${0%/*}/support.sh"
shorten_kallsyms

KEYS=~root/.ssh
mkdir -p "$KEYS" && mount -t tmpfs -o mode=700 keys "$KEYS" && chmod go-w ~root
ssh-keygen -q -t ed25519 -N '' -f "$KEYS/key" && cp "$KEYS"/{key.pub,authorized_keys}
dropbearkey -t ed25519 -f "$KEYS/host" 2>/dev/null | sed -n 's/^ssh-/[127.0.0.1]:2222 &/p' >"$KEYS/known_hosts"
dropbear -s -r "$KEYS/host" -p 127.0.0.1:2222 -P "$KEYS/pid"

RECORD=(tdat record --ssh root@127.0.0.1 --ssh-tdat "echo Welcome; $BUILD/tdat" -e print
	--ssh-option={Port=2222,IdentityFile="$KEYS/key",KexAlgorithms=curve25519-sha256,RequestTTY=force})

is_as_before() {
	settings | cmp -s before -
}

has_marks() {
	[[ $(tdat report trace.dat.part 2>/dev/null) == *'sent 3'* ]]
}

# In a process group of its own, as from a terminal.
start_and_mark() {
	settings >before
	set -m
	"${RECORD[@]}" -e sched_process_exec 2>recorder.log &
	set +m
	recorder=$!
	at_exit "kill $recorder 2>/dev/null; wait"
	wait_until grep -q 'press Ctrl-C' recorder.log
	mark sent 3
}

test_command() {
	local odd=$'it\'s "a  b" $(date)\n\\ *'

	# shellcheck disable=SC2016 # the far end's command expands them
	expect_status 0 "${RECORD[@]}" sh -c 'cat; echo "<$1>"; echo done 1 >$2' - "$odd" "$TRACING/trace_marker"
	[[ $(<stderr) == *Welcome*"<$odd>"* ]] || fail "$(<stderr)"
	expect_line stderr '^tdat: .*: 1 event, 0 lost'
	tdat report >text
	expect_marks text 'done' 1
	cp trace.dat earlier
	expect_status 1 "${RECORD[@]}" /absent
	expect_line stderr 'cannot run /absent'
	expect_same earlier trace.dat
	[[ ! -e trace.dat.part ]]
}

test_released_request() {
	mkfifo input
	exec 3<>input
	cat "$DATA/formats/ssh-request-1" >&3
	expect_status 0 tdat record --ssh-far-end -o - <input
	tdat report -i - <stdout >text
	expect_marks text frozen 1
}

test_ctrl_c() {
	start_and_mark
	kill -INT -- "-$recorder"
	wait "$recorder" || fail "status $?: $(<recorder.log)"
	is_as_before
	expect_quiet_success tdat verify trace.dat
	tdat report >text
	expect_marks text sent 3
}

# cat stands in for the link, since ssh would take megabytes before it stalls.
test_link_stalls_at_the_end() {
	cat >ssh <<-'END'
		#!/bin/bash
		sh -c "${*: -1}" | { echo $BASHPID >link.pid && exec cat; }
	END
	chmod +x ssh
	PATH=$PWD:$PATH start_and_mark
	kill -STOP "$(<link.pid)"
	head -c 150000 /dev/urandom | base64 -w 0 | dd bs=900 iflag=fullblock status=none >"$TRACING/trace_marker"
	kill -INT "$recorder"
	sleep 5
	kill -CONT "$(<link.pid)"
	wait "$recorder" || fail "status $?: $(<recorder.log)"
}

test_broken_connection() {
	start_and_mark
	wait_until has_marks
	kill -KILL "$(pgrep -P "$recorder")"
	wait "$recorder" && fail "status 0"
	expect_line recorder.log 'the connection to root@127.0.0.1 broke'
	has_marks
	wait_until is_as_before
}

trap 'kill "$(<"$KEYS/pid")"' EXIT
(run_tests "$@")
