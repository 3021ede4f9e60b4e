#!/bin/bash
# SPDX-License-Identifier: MIT
# Every pairing of tdat and trace-cmd over every transport. `make check-pairings` runs it.
# usual kernel: none
# shellcheck source=remote.sh
. "${0%/*}/remote.sh"

for ends in 'tdat tdat' 'tdat stock' 'stock tdat'; do
	for transport in udp tcp vsock; do
		eval "test_${ends/ /_to_}_listener_by_$transport() { expect_upload $ends $transport; }"
	done
	for transport in tcp vsock fifos; do
		eval "test_${ends/ /_with_}_agent_by_$transport() { expect_guest $ends $transport; }"
	done
done

test_version_6_from_stock() {
	expect_upload stock tdat tcp --file-version 6 -C mono
	tdat info trace*.dat >facts
	expect_line facts mono
}

# Linux 6.1 has one size only.
if [[ -e $TRACING/buffer_subbuf_size_kb ]]; then
	test_large_pages_from_stock() {
		at_exit "echo 4 >$TRACING/buffer_subbuf_size_kb"
		expect_upload stock tdat tcp --subbuf-size 8
	}

	test_large_pages_to_stock() {
		expect_upload tdat stock tcp --subbuf-size 8
	}
fi

test_clocks_are_compared_at_intervals() {
	expect_guest tdat stock tcp --tsync-interval 2000
}

test_two_guests_in_turn() {
	start_server tdat agent -P 1
	expect_status 0 stock record -A "one@1:$port" -e $EVENT bash -c "mark first $MARKS"
	expect_status 0 tdat record -A "two@1:$port" -e $EVENT bash -c "mark second $MARKS"
	tdat report trace-one.dat >lines
	expect_marks lines first $MARKS
	tdat report trace-two.dat >lines
	expect_marks lines second $MARKS
	[[ ! -e trace.dat ]]
}

test_guest_gets_the_hosts_date() {
	start_server tdat agent -P 1
	expect_status 0 tdat record --date -B host -e $EVENT -A "vm@1:$port" -e $EVENT bash -c 'mark inside 1'
	tdat report trace-vm.dat >lines
	(($(date +%s) - $(time_of lines 'inside 1' | cut -d. -f1) < 120))
	(($(date +%s) - $(time_of lines 'inside 1' | cut -d. -f1) > -2))
}

# The guest's clock is decades ahead of the host's.
expect_time_since_boot() { # trace text
	tdat report "$1" >lines
	expect_line lines "$2"
	(($(time_of lines "$2" | cut -d. -f1) <= $(cut -d. -f1 /proc/uptime)))
}

test_guest_is_shifted_to_a_host_with_only_samples() {
	start_server tdat agent -P 1
	expect_status 0 tdat record --sample cpu-clock --sample-freq 10 -A "vm@1:$port" -C tai -e $EVENT \
		bash -c 'mark inside 1'
	expect_time_since_boot trace-vm.dat 'inside 1'
}

test_guests_are_aligned_by_any_user() {
	start_server tdat agent -P 1
	"$ROOT/tests/commands/agent/mock" whole "$DATA/formats/stream-1.dat" request >mock &
	at_exit "kill $!"
	wait_until test -s mock
	chmod 777 . ..
	expect_status 0 setpriv --reuid 1 tdat record -A "vm@1:$port" -C tai -e $EVENT \
		-A "127.0.0.1:$(<mock)" -e $EVENT /bin/true
	expect_time_since_boot trace-vm.dat ' *filename=.bin.true .*'
}

test_stock_guest_takes_the_hosts_ticks() {
	start_server stock agent -N 127.0.0.1
	expect_status 0 tdat record -B host -C x86-tsc -e $EVENT -A "127.0.0.1:$port" -e $EVENT \
		bash -c "visit_both $MARKS"
	tdat info trace-*.dat >facts
	expect_line facts x86-tsc
	tdat report -i trace.dat -i trace-*.dat >lines
	expect_equal "$(grep -oE '(before|inside 150|after)$' lines | xargs)" 'before inside 150 after'
}

test_clocks_are_compared_on_the_recorders_cpus() {
	start_server tdat agent -P 1
	start_recorder -B host -e $EVENT -A "vm@1:$port" -e $EVENT --recorder-cpus 0
	at_exit "kill $server"
	expect_equal "$(cat "/proc/$(pgrep -P "$server")"/task/*/status | sed -n 's/^Cpus_allowed_list:\s*//p' | sort -u)" 0
	stop_recorder INT
}

test_fifos_have_one_reader() {
	make_fifos vm
	start_server tdat agent -P 1
	start_recorder -A "vm@1:$port" -e $EVENT
	at_exit "kill $server"
	expect_message 1 'another recording is reading' tdat record -o other.dat -A "vm@1:$port" -e $EVENT true
	mark inside $MARKS
	stop_recorder INT
	has_marks inside
}

# Scripts stand in for virsh and QEMU.
test_libvirt() {
	mkdir bin
	cat >bin/virsh <<-'END'
		#!/bin/sh
		case $1 in
		vcpucount) echo 2 ;;
		dumpxml) echo "<vsock model='virtio'><cid auto='yes' address='1'/></vsock>" ;;
		attach-device) echo "$2 $3 $(cat "$4")" >>attached ;;
		esac
	END
	chmod +x bin/virsh
	PATH=$PWD/bin:$PATH
	at_exit 'rm -r /var/lib/trace-cmd'
	expect_quiet_success tdat setup-guest -a -p 640 -g daemon "o'b"
	expect_equal "$(stat -c '%F %a %G' /var/lib/trace-cmd/virt/o\'b/* | uniq -c | xargs)" '4 fifo 640 daemon'
	expect_line attached "^--config o'b .*/o&#39;b/trace-pipe-cpu1'.*name='trace-pipe-cpu1'"
	bash -c 'printf "CPU 1/KVM" >/proc/self/comm; while sleep 1; do :; done' guest-cid=1 &
	qemu=$!
	at_exit "kill $qemu"
	start_server tdat agent -P 1
	expect_status 0 tdat record -B host -e $EVENT -A "web:$port" -e $EVENT true
	tdat dump --options trace.dat >options
	expect_line options "^[[:space:]]*1 +$qemu\\b"
	[[ -s trace-web.dat ]]
}

test_what_trace_cmd_cannot_carry() {
	start_server stock listen
	expect_message 1 'is trace-cmd.* no room for -B' tdat record -N "127.0.0.1:$port" -B x -e $EVENT true
	expect_message 1 "no room for a latency tracer's" tdat record -N "$port" -p wakeup true
}

test_stock_recorder_is_killed() {
	start_server tdat listen
	setsid trace-cmd record -b 100 -t -N "127.0.0.1:$port" -e $EVENT bash -c \
		'until ((SECONDS > 30)) || tdat report trace*.part | grep -q kept; do mark kept 1000; done; kill -9 0' \
		&>recorder.log || true
	at_exit 'tdat reset'
	wait_until grep -q 'finished .*cut short' server.log
	tdat report trace*.dat >lines 2>stderr
	expect_line lines "kept [0-9]+$"
}

test_stock_host_asks_for_a_file() {
	start_server tdat agent -P 1
	! stock record -A "vm@1:$port" -e $EVENT -o /tmp/written true &>log || fail "$(<log)"
	wait_until grep -q 'agent does not take this flag' server.log
	[[ ! -e /tmp/written ]]
}

run_tests "$@"
