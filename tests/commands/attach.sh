#!/bin/bash
# SPDX-License-Identifier: MIT
# tdat attach.
# shellcheck source=../support/harness.sh
. "${0%/*}/../support/harness.sh"

make_traces() { # id-of-the-second-CPU
	"$BUILD/tests/commands/attach/kvm-host" host.dat "501=$1" 777=0 500=0
	cat >guest.txt <<-END
		 sh-1 [000] ..... 5.000000: tracing_mark_write: zero
		 sh-2 [001] ..... 6.000000: tracing_mark_write: one
	END
	tdat convert -i guest.txt -o guest.dat
}

times_of() { # trace
	tdat report "$1" | grep -oE '[0-9]+\.[0-9]{6}' | xargs
}

test_each_cpu_has_its_shift() {
	make_traces 1
	expect_quiet_success tdat attach -s 95000000000 -s 90000000000,4,1 host.dat guest.dat 499 500 501
	expect_equal "$(times_of guest.dat)" '100.000000 102.000000'
	expect_equal "$(times_of host.dat)" '100.000000 100.000100 100.000200'
	tdat dump --options host.dat >options
	expect_equal "$(grep -oE '^ *[01] +50[01]' options | xargs)" '0 500 1 501'
	expect_quiet_success tdat verify guest.dat
}

test_again_replaces_the_shift() {
	make_traces 8
	tdat attach -s 1 host.dat guest.dat 500 501
	cp host.dat once.dat
	expect_quiet_success tdat attach -s -1000000000 host.dat guest.dat 500 501
	expect_equal "$(times_of guest.dat)" '4.000000 5.000000'
	cmp once.dat host.dat
}

test_guest_takes_the_hosts_date_for_its_own() {
	DATE=0x1e8480 make_traces 1
	DATE=7000000 "$BUILD/tests/commands/attach/kvm-host" guest.dat 1=0
	for _ in once again; do
		tdat attach -s 1000000000 host.dat guest.dat 500
		expect_equal "$(times_of guest.dat)" 103.000000
	done
}

test_every_cpu_is_shifted() {
	make_traces 1
	tdat attach -c 1 -s 1000000000 host.dat guest.dat 500
	expect_equal "$(times_of guest.dat)" '6.000000 7.000000'
}

test_failure_changes_nothing() {
	make_traces 8
	gzip -k guest.dat
	cksum host.* guest.* >before
	expect_message 1 'guest.dat.gz is not a plain' tdat attach -s 1 host.dat guest.dat.gz 500 501
	expect_status 2 tdat attach -s 1,-1 host.dat guest.dat 500 501
	expect_message 1 "running 0 of the guest's 2 CPUs" tdat attach -s 1 host.dat guest.dat 9
	expect_message 1 "running 1 of the guest's 2 CPUs" tdat attach -s 1 host.dat guest.dat 501
	expect_message 1 'recorded with -e kvm_entry' tdat attach -s 1 guest.dat host.dat 1
	expect_status 2 tdat attach host.dat guest.dat 500
	expect_status 2 tdat attach -s 1,x host.dat guest.dat 500
	cksum host.* guest.* >after
	expect_same before after
}

run_tests "$@"
