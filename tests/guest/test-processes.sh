#!/bin/bash
# SPDX-License-Identifier: MIT
# The processes of threads, and where their programs block.
# usual kernel: 6.1
# shellcheck source=support.sh
. "${0%/*}/support.sh"
shorten_kallsyms

SLEEPERS=$BUILD/tests/guest/programs/symbols/sleepers

# The file stdout has lines "THREAD PROCESS", which the trace must agree with.
expect_processes() { # trace
	sort stdout >wanted
	tdat query --csv --no-header -i "$1" 'SELECT pid, tgid FROM tasks' | tr , ' ' | sort >all
	comm -12 wanted all >got
	expect_same wanted got
}

test_threads_old_and_short_lived() {
	local flags

	for flags in '' '--flight 1M'; do
		# shellcheck disable=SC2086
		expect_status 0 tdat record -e sched_switch $flags "$SLEEPERS"
		expect_processes trace*.dat
		expect_equal "$(grep -v '^0 ' all | grep -c ' $' || true)" 0
		rm trace*.dat
	done
}

# Print "THREAD PROCESS" for each task of trace.dat that has a process.
stated_processes() {
	tdat query --csv --no-header 'SELECT pid, tgid FROM tasks WHERE tgid > 0' | tr , ' '
}

test_without_perf_those_that_stay_are_known() {
	expect_status 0 setpriv --bounding-set -perfmon,-sys_admin tdat record -e sched_switch \
		-O userstacktrace bash -c "$SLEEPERS >threads; echo \$\$ \$\$; sleep 1"
	expect_line stderr 'user stacks will have no names: cannot open'
	expect_processes trace.dat
	expect_equal "$(stated_processes | awk 'NR == FNR { of[$1] = $2; next }
		$1 in of && of[$1] != $2' threads -)" ''
}

test_pid_namespace_gives_no_processes_and_no_names() {
	expect_status 0 unshare -pf --mount-proc tdat record -e sched_switch -O userstacktrace "$SLEEPERS"
	expect_line stderr 'user stacks will have no names: tdat is in a PID namespace'
	expect_equal "$(stated_processes)" ''
}

test_cpu_that_goes_and_comes_back() {
	local online=/sys/devices/system/cpu/cpu1/online

	at_exit "echo 1 >$online"
	expect_status 0 tdat record -e sched_switch bash -c "
		taskset 2 bash -c 'mark before 3'; echo 0 >$online; sleep 0.6; echo 1 >$online
		taskset 2 bash -c 'mark after 3; sleep 1 & echo \$! \$!; wait'"
	expect_processes trace.dat
	tdat report --cpu 1 >text
	expect_marks text before 3
	expect_marks text after 3
}

test_symbols_of_a_module_that_comes_later() {
	at_exit 'modprobe -r dummy'
	expect_status 0 tdat record -e print bash -c "modprobe dummy
		printf 'ffffffffc0001000 t %s\t[%s]\n' late dummy known 9p >>/tmp/kallsyms"
	tdat dump --kallsyms >symbols
	expect_line symbols ' t late.\[dummy]'
	! grep ' t known' symbols || fail "a module's symbols were added again"
}

test_extract() {
	at_exit "tdat reset; echo 0 >$TRACING/options/record-tgid"
	tdat start -e sched_switch
	tdat extract
	echo "$BASHPID $BASHPID" >stdout
	expect_processes trace.dat
	tdat start -e sched_switch -O record-tgid "$SLEEPERS" >stdout
	tdat extract
	expect_processes trace.dat
}

test_off_cpu_frames_have_names() {
	local flags

	for flags in '--sample context-switches --sample-period 1' '-T -O userstacktrace --flight 1M'; do
		# shellcheck disable=SC2086
		expect_status 0 tdat record -e sched_switch -e sched_wakeup $flags "$SLEEPERS"
		tdat export --off-cpu --format folded >stacks
		# Three times 50 ms.
		(($(awk '/^sleepers;.*sleeper;rest;.*syscall[; ]/ { ns += $NF } END { print ns + 0 }' stacks) > 100000000)) ||
			fail "$flags: $(<stacks)"
		tdat report >text
		expect_line text "^=> rest \([0-9a-f]+\) in $SLEEPERS"
		tdat explain --comm sleepers --from +0 --to +1000 >text
		expect_line text 'called from syscall < .*rest < sleeper'
	done
}

run_tests "$@"
