#!/bin/bash
# SPDX-License-Identifier: MIT
# The recorder leaves isolated CPUs alone. CPU 1 is nohz_full, and CPU 2 is in isolcpus as well.
# kernels: 6.12-rt
# own guest: -c 3 -a nohz_full=1,2 -a isolcpus=2
# shellcheck source=support.sh
. "${0%/*}/support.sh"
shorten_kallsyms

NOISE=$TRACING/instances/noise

# Print the CPUs that the recorder's threads and helper processes may use, each list once.
recorder_cpus() {
	local pid

	for pid in "$recorder" $(pgrep -P "$recorder"); do
		cat "/proc/$pid"/task/*/status
	done | awk '$1 == "Cpus_allowed_list:" { print $2 }' | sort -u | xargs
}

# Have osnoise name every thread that disturbs CPU 1.
watch_noise() {
	set_until_exit osnoise/cpus 1 0-2
	set_until_exit osnoise/runtime_us 50000 1000000
	set_until_exit osnoise/period_us 100000 1000000
	mkdir $NOISE
	at_exit "rmdir $NOISE"
	echo 1 >$NOISE/events/osnoise/thread_noise/enable
	echo 2 >$NOISE/tracing_cpumask
	echo osnoise >$NOISE/current_tracer
}

# Fill CPU 1's buffer twice over from there, and keep the noise of that time in the file noise.
record_a_burst() { # flag...
	start_recorder -b 64 -e print "$@"
	: >$NOISE/trace
	# shellcheck disable=SC2016 # that shell expands it
	taskset -c 1 bash -c 'for _ in {1..8}; do mark "$(printf %0200d 0)" 80; sleep 0.1; done'
	cat $NOISE/trace >noise
	expect_line noise ' thread_noise: +bash:'
}

test_osnoise_sees_nothing_of_the_recorder() {
	watch_noise
	record_a_burst --flight 1M --sample page-faults -P 1
	expect_equal "$(recorder_cpus)" 0
	stop_recorder INT
	! grep -E 'thread_noise: +(tdat|tracefs-guard|flight-keeper)' noise || fail "it ran there"
	expect_equal "$(tdat report | grep -c ' print: ')" 640

	record_a_burst --recorder-cpus 1
	expect_equal "$(recorder_cpus)" 1
	stop_recorder INT
	expect_line noise ' thread_noise: +tdat-drain:'
}

test_no_mode_has_a_thread_there() {
	local flags

	for flags in '--stop-on wakeup>1h' '--rotate 1s --counters software' '--compression zlib -o -'; do
		# shellcheck disable=SC2086
		start_recorder -e print $flags >output
		expect_equal "$(recorder_cpus)" 0
		kill -INT "$recorder"
		wait "$recorder" || (($? == 4))
	done
}

# The kernel wakes a reader from an interrupt, which the CPU that writes sends to itself.
test_no_reader_is_woken_from_an_isolated_cpu() {
	local cpu

	for cpu in 0 1; do
		expect_status 0 tdat record -b 64 -e sched_waking -f 'comm == "tdat-drain"' -o $cpu.dat \
			taskset -c $cpu bash -c "mark $(printf %0200d 0) 200; sleep 0.1"
		tdat report -i $cpu.dat >$cpu.txt
	done
	expect_line 0.txt 'irq_work/0-.* sched_waking: '
	! grep '\[001\].* sched_waking: ' 1.txt || fail "CPU 1 woke a reader"
	expect_equal "$(grep -c '\[001\].* print: ' 1.txt)" 200
}

test_command_keeps_its_affinity() {
	local cpus

	for cpus in 0-1 2; do
		# shellcheck disable=SC2016 # the traced shell expands it
		expect_status 0 taskset -c $cpus tdat record -e print \
			sh -c 'grep -h Cpus_allowed_list /proc/$$/status /proc/$PPID/status'
		expect_equal "$(cut -f 2 stdout | xargs)" "$cpus 0"
	done
	expect_message 1 'names no CPU that is online' tdat record --recorder-cpus 7 -e print true
	expect_status 2 tdat record --recorder-cpus 1-0 -e print true
}

run_tests "$@"
