#!/bin/bash
# SPDX-License-Identifier: MIT
# The names of the frames in ftrace's user_stack events.
# shellcheck source=../support/harness.sh
. "${0%/*}/../support/harness.sh"
# shellcheck source=../support/stacks.sh
. "$ROOT/tests/support/stacks.sh"

# Process 1 has run two programs at one address, each with a library of its own.
some_stacks() {
	printf 'user-symbol %b\n' '80000000 process 1' '80000001 process 1' '80000002 process 3' \
		'80000000 1000 100 shell\t/bin/one' '80000000 7000 100 wait\t/lib/c.so' \
		'80000001 1000 100 main\t/bin/two' '80000001 9000 100 read\t/lib/c.so' \
		'80000001 5000 100 unused\t/bin/two' '80000000 process 2x'
	user_stack 0 10 1 0x7010 0x1100
	user_stack 0 20 1 0x9010 0x1010 0x33
	user_stack 0 30 1 0x1010
	user_stack 0 40 2 0x7010
}

test_each_stack_takes_the_space_that_fits_it() {
	local LONG

	for LONG in 4 8; do
		some_stacks | make_trace
		tdat export --format folded --stacks events >got
		printf '%s\n' 'one;0x1010 1' 'one;0x33;main;read 1' 'one;shell;wait 1' 'two;0x7010 1' >wanted
		expect_same wanted got
	done
}

test_report_and_strip() {
	some_stacks | make_trace
	tdat report >text
	expect_line text 'user_stack: +<user stack trace>$'
	grep '^=>' text >got
	printf '=> %s\n' 'wait (7010) in /lib/c.so' 'shell (1100) in /bin/one' 'read (9010) in /lib/c.so' \
		'main (1010) in /bin/two' 33 >wanted
	expect_same wanted got

	tdat convert --strip -i trace.dat -o stripped.dat
	tdat report -i stripped.dat >got
	expect_same text got
	tdat dump --user-symbols -i stripped.dat >symbols
	! grep -E 'unused|process 3' symbols || fail "that is not used"
}

run_tests "$@"
