#!/bin/bash
# SPDX-License-Identifier: MIT
# The quickest pairings of trace-cmd's protocols, and what an agent must refuse or survive.
# usual kernel: 6.1
# shellcheck source=remote.sh
. "${0%/*}/remote.sh"

test_upload_to_trace_cmd() {
	expect_upload tdat stock tcp
}

test_guest_over_vsock() {
	settings >before
	expect_guest tdat tdat vsock
	settings >after
	expect_same before after
	tdat dump --options trace.dat >options
	expect_line options 'GUEST'
}

test_refusals() {
	start_server tdat agent -N 127.0.0.1
	expect_status 1 tdat record -A "127.0.0.1:$port" -e $EVENT -k touch ran
	expect_line stderr '127.0.0.1: -k: an agent does not take this flag'
	expect_status 1 tdat record -A "127.0.0.1:$port" -e no_such_event touch ran
	expect_line stderr '127.0.0.1: .*no_such_event'
	expect_status 1 tdat record -A "127.0.0.1:$port" -e $EVENT ./no-such-command
	expect_files server.log
}

# Any user of the guest could trace it that way.
test_loopback_must_be_named() {
	start_server tdat agent
	expect_status 1 tdat record -A "vm@1:$port" -e $EVENT touch ran
	wait_until grep -q '@1:[0-9]*: refused' server.log
	expect_files server.log
}

test_prototypes() {
	expect_quiet_success tdat list -f '^vfs_read$\|^vsock_loopback_get_local_cid' --proto
	expect_line stdout '^vfs_read\(struct file \*file, char \*buf, size_t count, loff_t \*pos\)$'
	expect_line stdout '^vsock_loopback_get_local_cid\(void\) \[vsock_loopback\]$'
	expect_quiet_success tdat list --proto
	expect_line stdout '^vfs_read\(struct file '
}

has_no_events() {
	! grep -q . "$TRACING/set_event"
}

test_host_is_killed() {
	start_server tdat agent -P 1
	start_recorder -A "vm@1:$port" -e $EVENT
	mark kept 50
	wait_until sh -c 'tdat report trace-vm.dat.part 2>&1 | grep -q "kept 50"'
	kill -9 "$recorder"
	wait_until has_no_events
	kill "$server"
}

test_agent_is_stopped() {
	start_server tdat agent -P 1
	start_recorder -A "vm@1:$port" -e $EVENT
	mark kept 50
	kill "$server"
	wait "$server"
	wait "$recorder" && fail 'the early end went unnoticed'
	expect_line recorder.log 'vm: its recording has ended early'
	tdat report trace-vm.dat >lines
	expect_marks lines kept 50
}

run_tests "$@"
