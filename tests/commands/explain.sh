#!/bin/bash
# SPDX-License-Identifier: MIT
# tdat explain. In the hand-made traces, the task N has the Nth letter for its name.
# shellcheck source=../support/harness.sh
. "${0%/*}/../support/harness.sh"
# shellcheck source=../support/stacks.sh
. "$ROOT/tests/support/stacks.sh"

SCHED=$DATA/sched.v6.dat
HARDIRQ=8 SOFTIRQ=16 NEED_RESCHED=4 IRQS_OFF=1
RUNNING=(0 0 0 0)
PRIORITY=()
ARGUMENTS=()

# Write trace.dat from standard input.
make_sched_trace() {
	local wakeup=('char comm[4]:8:4' 'int pid:12:4' 'int prio:16:4' 'int target_cpu:20:4')

	{
		graph_formats
		format ftrace kernel_stack 4 'int size:8:4' 'unsigned long caller[8]:16:64'
		format ftrace user_stack 12 'unsigned int tgid:8:4' 'unsigned long caller[8]:16:64'
		format sched sched_switch 300 'char prev_comm[4]:8:4' 'int prev_pid:12:4' 'int prev_prio:16:4' \
			'char next_comm[4]:20:4' 'int next_pid:24:4' 'int next_prio:28:4' 'int prev_state:32:4'
		format sched sched_wakeup 301 "${wakeup[@]}"
		format sched sched_waking 302 "${wakeup[@]}"
		format sched sched_migrate_task 303 'int pid:8:4' 'int orig_cpu:12:4' 'int dest_cpu:16:4'
		format irq irq_handler_entry 310 'int irq:8:4' 'char name[4]:12:4'
		format irq irq_handler_exit 311 'int irq:8:4'
		format irq softirq_entry 312 'int vec:8:4'
		format irq softirq_exit 313 'int vec:8:4'
		format irq_vectors local_timer_entry 314 'int vector:8:4'
		format irq_vectors local_timer_exit 315 'int vector:8:4'
		format nmi nmi_handler 316 'int delta_ns:8:4'
		format timer hrtimer_expire_entry 320 'unsigned int function:8:4'
		format timer hrtimer_expire_exit 321 'int hrtimer:8:4'
		format block block_rq_complete 322 'unsigned int dev:8:4'
		format raw_syscalls sys_enter 330 'int id:8:4' "${ARGUMENTS[@]}"
		format raw_syscalls sys_exit 331 'int id:8:4'
		format syscalls sys_enter_read 332 'int __syscall_nr:8:4'
		format syscalls sys_exit_read 333 'int __syscall_nr:8:4'
		format preemptirq preempt_disable 340 'int caller_offs:8:4'
		format preemptirq preempt_enable 341 'int caller_offs:8:4'
		format ftrace function 1 'unsigned int ip:8:4'
		format test other 350 'int value:8:4'
		printf 'symbol 0000000000000%s00 T %s\n' 1 _stext 2 f 3 g 4 __schedule 5 schedule 6 end
		cat
	} | "$BUILD/tests/bench/scripted-trace" trace.dat 8 local
}

task() { # pid
	echo "1:$((96 + $1)) 1:0 2:0 4:$1 4:${PRIORITY[$1]-120}"
}

# An event of whichever task the CPU runs.
on() { # cpu time id number...
	local numbers=("${@:4}")

	event "$1" "$2" "${RUNNING[$1]}" "$3" "${numbers[@]/#/4:}"
}

run() { # cpu time pid [previous-state]
	event "$1" "$2" "${RUNNING[$1]}" 300 "$(task "${RUNNING[$1]}")" "$(task "$3")" "4:${4-0}"
	RUNNING[$1]=$3
}

wake() { # cpu time pid [target-cpu]
	event "$1" "$2" "${RUNNING[$1]}" 302 "$(task "$3")" "4:${4-$1}"
	event "$1" "$2" "${RUNNING[$1]}" 301 "$(task "$3")" "4:${4-$1}"
}

irq() { # cpu from to
	on "$1" "$2" 310 7 $((0x647368)) && on "$1" "$3" 311 7
}

# The causes of the first account must be the lines "LENGTH TEXT" on standard input.
expect_causes() { # flag...
	cat >wanted
	tdat explain -q --json "$@" >out.json
	jq -r '.accounts[0].causes[] | "\(.length) \(.text)"' out.json >got
	expect_same wanted got
}

expect_task_causes() { # pid from to
	expect_causes --pid "$1" --from "$(printf '0.%09d' "$2")" --to "$(printf '0.%09d' "$3")"
}

expect_json() { # filter wanted
	expect_equal "$(jq -c "$1" out.json)" "$2"
}

test_nested_interrupts_count_once() {
	PRIORITY=([1]=19 [2]=9)
	{
		run 1 5 3 && run 0 10 2 && wake 0 100 1
		on 0 200 312 3 && irq 0 210 240 && on 0 300 313 3
		run 1 350 0 1
		on 0 400 314 236 && on 0 420 316 5 && on 0 450 315 236
		run 0 1100 1 1
	} | make_sched_trace
	expect_causes --kind wakeup <<-EOF
		850 waited for CPU 0: b-2 (real-time 90) ran
		70 waited for CPU 0: softirq NET_RX ran under b-2 (real-time 90)
		45 waited for CPU 0: interrupt local_timer ran
		30 waited for CPU 0: interrupt 7 hsd ran
		5 waited for CPU 0: interrupt NMI ran
	EOF
	expect_json '.accounts[0] | [.idle_cpu, .idle_length]' '[1,750]'
	expect_causes --kind softirq <<-EOF
		70 softirq NET_RX ran on CPU 0
		30 interrupt 7 hsd ran on CPU 0
	EOF
	expect_causes --kind irq <<<'30 interrupt 7 hsd ran on CPU 0'
}

test_migration_and_leaving_idle() {
	{
		run 1 1 3 && run 1 5 0 1 && run 0 10 2 && wake 0 100 1
		on 0 400 303 1 0 1 && run 1 450 1
	} | make_sched_trace
	expect_causes <<-EOF
		300 waited for CPU 0: b-2 (nice 0) ran
		50 waited for CPU 1: it was leaving idle
	EOF
	expect_json '.accounts[0].migrations' 1
}

test_throttling() {
	{ run 0 10 1 && run 0 100 0 && run 0 600 1 && run 0 700 0 1; } | make_sched_trace
	expect_task_causes 1 50 650 <<-EOF
		500 waited for CPU 0: it went idle, so the task was throttled
		100 ran on CPU 0
	EOF
}

# The CPU's first event shows that it is idle, and not that it has gone idle.
test_first_event_is_no_throttling() {
	{ run 1 10 2 && wake 1 100 1 0 && on 0 400 350 0 && run 0 450 1; } | make_sched_trace
	expect_causes <<-EOF
		300 waited for CPU 0: unknown: the trace has no event before this that would tell
		50 waited for CPU 0: it was leaving idle
	EOF
}

test_preemption_and_interrupts_off() {
	PRIORITY=([1]=19)
	{
		run 0 10 2 && on 0 50 340 $((0x110)) && wake 0 100 1 && on 0 400 341 0
		FLAGS=$((NEED_RESCHED | IRQS_OFF)) on 0 410 350 0
		FLAGS=$((NEED_RESCHED | IRQS_OFF)) on 0 490 350 0
		run 0 500 1
	} | make_sched_trace
	expect_causes <<-EOF
		300 waited for CPU 0: b-2 (nice 0) ran with preemption off since f
		80 waited for CPU 0: b-2 (nice 0) ran with interrupts off
		20 waited for CPU 0: b-2 (nice 0) ran
	EOF
}

inversion() {
	run 0 10 1 && run 1 20 2 && run 0 100 0 1
	run 1 200 3 && run 1 900 2 1 && wake 1 950 1 0 && run 0 960 1
}

test_priority_inversion() {
	PRIORITY=([1]=9 [2]=89 [3]=49)
	inversion | make_sched_trace
	expect_task_causes 1 100 960 <<-EOF
		700 priority inversion: b-2 (real-time 10) waited for CPU 1: c-3 (real-time 50) ran
		150 b-2 ran on CPU 1
		10 waited for CPU 0: it was leaving idle
	EOF
	# The task in the way is the more urgent one.
	PRIORITY[3]=4
	inversion | make_sched_trace
	tdat explain --json --comm a --from +0 --to +1s >out.json
	expect_json '.accounts[0].causes[0] | [.other.pid, .inversion]' '[3,false]'
}

test_chain_of_wakers() {
	{
		run 0 1 2 && run 0 2 3 1 && run 0 3 4 1 && run 0 4 1 1 && run 0 10 0 1
		FLAGS=$HARDIRQ && on 0 500 320 $((0x200)) && wake 0 510 4 && on 0 510 321 0 && FLAGS=0
		run 0 510 4 && wake 0 800 3 && run 0 800 3 1 && wake 0 900 2 && run 0 900 2 1
		wake 0 950 1 && run 0 950 1 1
	} | make_sched_trace
	expect_task_causes 1 10 950 <<-EOF
		500 d-4 slept (S), until woken by a timer (f)
		290 d-4 ran on CPU 0
		100 c-3 ran on CPU 0
		50 b-2 ran on CPU 0
	EOF
	expect_json '[.accounts[0].wakeups[] | select(.in_chain) | [.depth, .task.pid, .text]]' \
		'[[3,4,"a timer (f)"],[2,3,"d-4"],[1,2,"c-3"],[0,1,"b-2"]]'
}

# The task that an interrupt comes over is no waker.
test_block_io_with_system_call_and_stack() {
	{
		run 0 10 1 && on 0 20 330 0 && on 0 21 332 0 && run 0 100 2 2
		kernel_stack 0 101 1 0x200 0x400 0x500 0x300
		FLAGS=$SOFTIRQ && on 0 890 322 $((8 << 20 | 16)) && wake 0 900 1 && FLAGS=0
		run 0 910 1 && on 0 950 331 0 && on 0 951 333 0 && on 0 960 330 999 && on 0 965 331 999
	} | make_sched_trace
	expect_task_causes 1 10 965 <<-EOF
		800 was blocked (D) in read() at g, until woken by block I/O on device 8,16
		120 ran on CPU 0 in read()
		20 ran on CPU 0
		10 waited for CPU 0: b-2 (nice 0) ran
		5 ran on CPU 0 in syscall 999
	EOF
	expect_json '.accounts[0].causes[0].stack' '["schedule","g"]'
}

test_sleep_has_the_frames_of_its_program() {
	{
		printf 'user-symbol %s\n' '1 process 1' '1 1000 100 main' '1 1100 100 work'
		run 0 10 1 && run 0 100 2 1 && user_stack 0 101 1 0x1100 0x1100 0x77
		wake 0 200 1 && run 0 210 1 && run 0 300 2 1 && wake 0 350 1 && run 0 360 1
	} | make_sched_trace
	tdat explain --pid 1 --from 0.000000010 --to 0.000000360 --json |
		jq -c '[.accounts[0].wakeups[].user_stack] | sort' >got
	expect_equal "$(<got)" '[[],["work","main","0x77"]]'
}

# The kernel's own names are the oracle for those that we give to its numbers. It calls stat
# newstat, and names no exit of sigreturn.
test_names_of_system_calls() {
	local system

	for system in raw_syscalls syscalls; do
		tdat convert -i "$DATA/all-events.v7-zstd.dat" --event "sched:*,$system:*" -o "$system.dat"
		tdat explain -q --json --comm '*' --from +0 --to +1000s "$system.dat" |
			jq -r '.accounts[].causes[].syscall // empty' | sed -E 's/.*\((.*) if 64-bit\)/\1/; s/^new//; /sigreturn/d' | sort -u >"$system"
	done
	(($(wc -l <syscalls) > 5))
	expect_same syscalls raw_syscalls
}

raw_call() { # time length number argument
	event 0 "$1" 1 330 "4:$3" "8:$4" 8:0 8:0 8:0 8:0 8:0 && on 0 $(($1 + $2)) 331 "$3"
}

# On arm64, 63 is read() and 221 execve(). For its 32-bit programs, 63 is dup2().
test_calls_of_a_32_bit_program_get_no_certain_name() {
	ARGUMENTS=('unsigned long args[6]:12:48')
	{
		echo 'uname Linux host 6.1.0 aarch64'
		run 0 10 1
		raw_call 10 400 63 $((1 << 40)) && raw_call 410 300 57 3 && raw_call 710 200 221 0
		raw_call 910 100 63 $((0xffff0000)) && run 0 1010 0 1
	} | make_sched_trace
	expect_task_causes 1 10 1010 <<-EOF
		400 ran on CPU 0 in read()
		300 ran on CPU 0 in close()
		200 ran on CPU 0 in execve()
		100 ran on CPU 0 in syscall 63 (read if 64-bit)
	EOF
}

test_function() {
	{
		enter 0 100 1 0x200 0 && enter 0 120 1 0x300 1 && leave 0 190 1 0x300 1 120
		leave 0 200 1 0x200 0 100
	} | make_sched_trace
	expect_causes <<-EOF
		70 was in g
		30 was in f
	EOF
	expect_json '.accounts[0].causes[0].record_flags' '"-e sched"'
}

test_lost_time_has_no_cause() {
	{
		run 1 5 2 && run 0 10 1 && on 1 300 350 0
		echo lost 0 1 && on 1 700 350 0 && run 0 1000 0 1
	} | make_sched_trace
	expect_task_causes 1 10 1000 <<-EOF
		590 ran on CPU 0
		400 unknown: events were lost
	EOF
}

test_unknown_names_the_flags() {
	{ run 0 10 1 && run 0 100 0 1 && run 0 900 1 && run 0 910 0 1; } | make_sched_trace
	expect_task_causes 1 100 900 <<<'800 unknown: the events were not recorded'
	tdat explain --pid 1 --from +0 --to +1s >out
	expect_line out 'record with -e sched_waking'
	expect_message 1 'no latency to show' tdat explain
}

test_hidden_switches() {
	{ run 0 10 1 && run 0 100 0 && run 0 200 1 >/dev/null && run 0 900 0 1; } | make_sched_trace
	expect_task_causes 1 100 900 <<<'800 unknown: switches are missing, as under a filter, -P or a CPU mask'
}

# A latency tracer has the wake-up, the last switch, and calls.
test_calls_show_who_ran() {
	{
		RUNNING[0]=2 && wake 0 100 1 && on 0 150 1 0 && on 0 400 1 0
		RUNNING[0]=3 && on 0 410 1 0 && run 0 500 1 1
	} | make_sched_trace
	tdat explain --json >out.json
	expect_json '[.accounts[0].causes[] | [.length, .kind, .other.pid]]' \
		'[[300,"other_task",2],[90,"other_task",3],[10,"unknown",null]]'
}

test_task_that_is_seen_to_run_has_not_waited() {
	{ wake 0 100 1 1 && RUNNING[1]=1 && on 1 150 1 0 && RUNNING[1]=0 && run 1 900 1; } | make_sched_trace
	expect_message 1 'left out' tdat explain
}

# What ran, and who was asleep, was settled long before the case.
test_state_from_far_back() {
	local late=9000000000

	{
		run 1 1 3 && run 1 2 0 1 && run 0 5 1 && run 0 10 2 2
		wake 0 $late 1 && run 0 $((late + 100)) 1
	} | make_sched_trace
	expect_causes <<<'100 waited for CPU 0: b-2 (nice 0) ran'
	expect_json '.accounts[0] | [.idle_cpu, .wakeups[0].state, .wakeups[0].asleep_since]' '[1,"D",10]'
}

test_sums() {
	{
		run 0 10 2
		wake 0 1000 1 && irq 0 1100 1200 && run 0 3000 1 && run 0 3010 2 1
		wake 0 4000 1 && irq 0 4100 5400 && run 0 5500 1 && run 0 5510 2 1
		wake 0 6000 1 && run 0 7000 1
	} | make_sched_trace
	tdat explain --kind wakeup --over 1us --json >out.json
	expect_json '.sums[] | [.count, .length, (.causes[] | [.kind, .length, .count, .largest_count])]' \
		'[2,3500,["other_task",2100,2,1],["irq",1400,2,1]]'
	expect_status 2 tdat explain --over 5
}

# More than one scene can hold: the task sleeps while another is interrupted 400,000 times.
test_long_interval() {
	{
		run 0 1 1 && run 0 2 2 1
		awk 'BEGIN { for (t = 10; t <= 4000000; t += 10)
			printf "event 0 0 %d 2 0 314 4:236\nevent 0 0 %d 2 0 315 4:236\n", t, t + 3 }'
		wake 0 4000010 3 && run 0 4000010 3 && wake 0 4000020 1 && run 0 4000020 1
	} | make_sched_trace
	expect_task_causes 2 2 4000010 <<-EOF
		2800008 ran on CPU 0
		1200000 interrupt local_timer ran on CPU 0
	EOF
	check_accounts
	tdat explain --json --pid 1 --from +0 --to +1s >out.json
	check_accounts
	expect_json '[.accounts[0].wakeups[] | select(.depth == 0) | .text]' '["c-3"]'
}

# More than are sorted in memory. The wait of the task 3 starts first and ends last.
test_sums_of_many_intervals() {
	{
		run 1 1 4 && wake 1 2 3
		awk 'BEGIN { for (t = 10; t <= 3000000; t += 10)
			printf "event 0 0 %d 0 0 312 4:1\nevent 0 0 %d 0 0 313 4:1\n", t, t + 3 }'
		run 1 3000012 3
	} | make_sched_trace
	tdat explain --json --worst 0 --over 0 >out.json
	expect_json '[.sums[] | [.count, (.causes[] | .kind, .length)]]' \
		'[[1,"other_task",3000010],[300000,"softirq",900000]]'
}

# Causes and stretches each make up the whole, and the detail is bounded.
check_accounts() {
	expect_json '[(.accounts[], .sums[]) | select(([.causes[].length] | add // 0) != .length)] | length' 0
	expect_json '[.accounts[] | select([.start, .stretches[].end] != [.stretches[].start, .end] or
		([.stretches, .spans, .wakeups | length] | max) > 1000)] | length' 0
}

check_trace() { # trace
	tdat latency -q --json --worst 3 "$1" >latency.json 2>/dev/null || return 0
	[ "$(jq '[.views[].count] | add // 0' latency.json)" != 0 ] || return 0
	tdat explain -q --json --worst 3 "$1" >out.json
	check_accounts
	expect_json '[.accounts[].end]' "$(jq -c '[.views[].worst[].end]' latency.json)"
}

test_every_trace_adds_up() {
	for_each_trace check_trace
}

# The sums read the whole trace, and an account only around its case.
test_sums_agree_with_accounts() {
	local by_kind='causes[]] | group_by(.kind) | map([.[0].kind, (map(.length) | add)])'

	tdat explain --json --kind wakeup --worst 0 --over 5ms "$SCHED" >out.json
	check_accounts
	tdat explain --json --kind wakeup --worst "$(jq '.sums[0].count' out.json)" "$SCHED" >accounts.json
	expect_json "[.sums[].$by_kind" "$(jq -c "[.accounts[].$by_kind" accounts.json)"
}

test_text() {
	PRIORITY=([2]=9)
	{ run 0 5 1 && run 0 10 2 1 && wake 0 1000 1 && irq 0 1100 1600 && run 0 3000 1; } | make_sched_trace
	tdat explain --kind wakeup --rows 1 >got
	cat >wanted <<'END'
Wake-up latency: 2.000 us, a-1 on CPU 0
  from 0.000001000 to 0.000003000

              us   share   times  cause
           1.500   75.0%       2  waited for CPU 0: b-2 (real-time 90) ran
           0.500   25.0%          (1 more; --rows shows them)

  Before the wait:
    0.000001000  a-1 was woken by b-2, after 0.990 us in state S
END
	expect_same wanted got
}

# The text of an arm64 kernel, where an IPI lies in an IRQ, under the clock counter.
test_ticks_and_arm_ipis() {
	cat >text <<-'EOF'
		<idle>-0 [001] d..2. 50: sched_switch: swapper/1:0 [120] R ==> c:3 [120]
		c-3 [001] d..2. 60: sched_switch: c:3 [120] S ==> swapper/1:0 [120]
		a-1 [000] d..2. 100: sched_switch: a:1 [9] S ==> b:2 [5]
		b-2 [000] d..3. 1000: sched_waking: comm=a pid=1 prio=9 target_cpu=000
		b-2 [000] d..3. 1000: sched_wakeup: comm=a pid=1 prio=9 target_cpu=000
		b-2 [000] d.h1. 1100: irq_handler_entry: irq=2 name=IPI
		b-2 [000] d.h1. 1110: ipi_entry: (Function call interrupts)
		b-2 [000] d.h1. 1410: ipi_exit: (Function call interrupts)
		b-2 [000] d.h1. 1420: irq_handler_exit: irq=2 ret=handled
		b-2 [000] d..3. 1500: sched_migrate_task: comm=a pid=1 prio=9 orig_cpu=0 dest_cpu=1
		<idle>-0 [001] d..2. 1540: sched_switch: swapper/1:0 [120] R ==> a:1 [9]
	EOF
	expect_causes --kind wakeup --over 500 text <<-EOF
		300 waited for CPU 0: interrupt Function call interrupts ran
		180 waited for CPU 0: b-2 (real-time 94) ran
		40 waited for CPU 1: it was leaving idle
		20 waited for CPU 0: interrupt 2 IPI ran
	EOF
	expect_json '[.accounts[0] | .unit, .migrations, .idle_cpu, .idle_length]' '["ticks",1,1,500]'
	expect_json '[.sums[0] | .unit, .length]' '["ticks",540]'
}

test_nothing_to_explain() {
	expect_message 1 'none matches' tdat explain --comm nobody "$SCHED"
	expect_message 1 'no task' tdat explain --comm nobody --from +0 --to +1s "$SCHED"
	expect_message 1 'no latency to show' tdat explain "$DATA/no-events.v7-zstd.dat"
}

run_tests "$@"
