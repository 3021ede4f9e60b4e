# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Both ends of trace-cmd's protocols in one guest. An end is `tdat` or `stock`.
# The two share a kernel, so the host's side records in an instance and the agent in the top one.
# shellcheck source=support.sh
. "${BASH_SOURCE[0]%/*}/support.sh"
shorten_kallsyms
modprobe vsock_loopback
mkdir -p /var/lib /dev/virtio-ports
mount -t tmpfs tmpfs /var/lib
mount -t tmpfs tmpfs /dev/virtio-ports

EVENT=sched:sched_process_exec
MARKS=300 # several pages

stock() (
	ulimit -v 2000000
	exec timeout 300 trace-cmd "$@"
)

is_listening() { # port
	grep -qE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0-9A-F:]+ 0A " /proc/net/tcp /proc/net/tcp6
}

# Its pid is $server and its port $port. trace-cmd cannot take a port again soon after its use.
start_server() { # end command flag...
	port=$((7000 + BASHPID % 9000))
	: >server.log
	if [[ $1 == tdat ]]; then
		tdat "$2" -p "$port" "${@:3}" 2>server.log &
	else
		(ulimit -v 2000000 && exec timeout 300 stdbuf -oL trace-cmd "$2" -p "$port" "${@:3}") &>server.log &
	fi
	server=$!
	at_exit "kill $server 2>/dev/null; wait $server; cat server.log"
	wait_until server_is_up
}

server_is_up() {
	grep -q 'listening on' server.log || is_listening "$port"
}

has_marks() { # text
	tdat report trace*.dat >lines 2>stderr && [[ ! -s stderr ]] && grep -q "$1 $MARKS\$" lines
}

# The transport is udp, tcp or vsock.
expect_upload() { # recorder listener transport [flag...]
	local flags

	if [[ $3 == vsock ]]; then start_server "$2" listen -V; else start_server "$2" listen; fi
	case $3 in
	udp) flags=(-N "127.0.0.1:$port") ;;
	tcp) flags=(-t -N "127.0.0.1:$port") ;;
	vsock) flags=(-V "1:$port") ;;
	esac
	expect_status 0 "$1" record -e $EVENT "${flags[@]}" "${@:4}" taskset 2 bash -c "mark sent $MARKS"
	wait_until has_marks sent
	expect_marks lines sent $MARKS
	expect_line lines 'sched_process_exec: .*/bash'
	stock report trace*.dat >lines
	expect_marks lines sent $MARKS
}

# Named pipes stand in for virtio's ports.
make_fifos() { # name
	local cpu

	tdat setup-guest -c 3 "$1"
	for cpu in 0 1 2; do
		ln -sf "/var/lib/trace-cmd/virt/$1/trace-pipe-cpu$cpu.out" "/dev/virtio-ports/trace-pipe-cpu$cpu"
	done
	at_exit 'rm -r /var/lib/trace-cmd /dev/virtio-ports/*'
}

# trace-cmd's agent lets the host go on before it traces.
visit_both() {
	until [[ $(<"$TRACING/tracing_on") == 1 ]]; do sleep 0.1; done
	echo before >"$TRACING/instances/host/trace_marker"
	mark inside "$1"
	echo after >"$TRACING/instances/host/trace_marker"
	ls -l /proc/[0-9]*/fd >descriptors 2>&1 || true
}
export -f visit_both

time_of() { # report text
	sed -nE "s/.* ([0-9]+\.[0-9]+): .*: $2\$/\1/p" "$1"
}

# The transport is tcp, vsock or fifos. The guest's clock is decades ahead of the host's.
expect_guest() { # host agent transport [flag...]
	local agent

	[[ $3 != fifos ]] || make_fifos vm
	case $2-$3 in
	*-tcp) start_server "$2" agent -N 127.0.0.1 ;;
	tdat-*) start_server tdat agent -P 1 ;;
	*) start_server stock agent ;;
	esac
	agent=vm@1:$port
	[[ $3 != tcp ]] || agent=127.0.0.1:$port
	expect_status 0 "$1" record "${@:4}" -B host -C mono -e $EVENT -A "$agent" -C tai -e $EVENT \
		bash -c "visit_both $MARKS"
	[[ $3 != fifos ]] || expect_line descriptors 'l-wx.*trace-pipe-cpu0.out'
	expect_quiet_success tdat report trace-*.dat
	expect_marks stdout inside $MARKS
	mv stdout guest
	tdat report trace.dat >host
	# An emulated exchange takes about a millisecond.
	awk -v before="$(time_of host before)" -v inside="$(time_of guest 'inside 150')" \
		-v after="$(time_of host after)" \
		'BEGIN { exit !(before > 0 && before - 0.02 < inside && inside < after + 0.02) }' ||
		fail "the guest's times are not the host's: $(grep -h 'before\|inside 150\|after' host guest)"
	stock report trace-*.dat >guest
	expect_marks guest inside $MARKS
}
