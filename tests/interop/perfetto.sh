#!/bin/bash
# SPDX-License-Identifier: MIT
# Perfetto's trace processor must find in an export what our JSON Lines have.
# shellcheck source=support/programs.sh
. "${0%/*}/support/programs.sh"
# shellcheck source=../cli/support/stacks.sh
. "${0%/*}/../cli/support/stacks.sh"

ERRORS="select 'error', name, sum(value) from stats where value > 0 and severity != 'info' group by 2"
# One kind of wake-up may stand in for the other.
COUNTS="select 'count', replace(name, 'sched_wakeup', 'sched_waking'), count(*) from ftrace_event
	group by 2"

# Leave our events in ours.jsonl, and in theirs the errors, the counts, and the rows of SQL.
load() { # sql argument...
	tdat export -o out.pftrace "${@:2}"
	tdat export -o ours.jsonl "${@:2}"
	perfetto_query out.pftrace "$ERRORS union all $COUNTS union all $1" | sort >theirs
}

# Besides the counts, theirs must hold the rows on standard input and no others.
expect_rows() {
	{
		cat
		jq -r 'select(.event != "perf_sample") | .event' ours.jsonl |
			sed 's/sched_wakeup/sched_waking/' | sort | uniq -c |
			awk -v OFS='\t' '{ print "count", $2, $1 }'
	} | sort >ours
	expect_same ours theirs
}

# The number and the total length of the spans from an event BEGIN to the END of the same KEY.
spans() { # label begin end key
	jq -r "select(.event == \"$2\" or .event == \"$3\") | [.event, .ts, ($4)] | @tsv" ours.jsonl |
		awk -v label="$1" -v begin="$2" -v end="$3" '
			$1 == end && $3 in since { n++; sum += $2 - since[$3]; delete since[$3] }
			$1 == begin { since[$3] = $2 }
			END { printf "%s\t%d\t%.0f\n", label, n, sum }'
}

SCHED="select 'sched', count(*), sum(dur) from sched where end_state is not null
	union all select 'state', end_state, count(*) from sched where end_state in ('R+', 'S', 'I')
	group by 2"

# The first switch of a CPU ends no slice.
sched_rows() {
	spans sched sched_switch sched_switch .cpu
	jq -r 'select(.event == "sched_switch") | [.cpu, .fields.prev_state] | @tsv' ours.jsonl |
		awk -v OFS='\t' 'BEGIN { name[1] = "S"; name[128] = "I"; name[256] = "R+" }
			seen[$1]++ && $2 in name { n[name[$2]]++ }
			END { for (state in n) print "state", state, n[state] }'
}

test_scheduling_and_interrupts() {
	local name

	for name in sched.v6 s390x-big-endian.v7-zstd instances.v7-zstd; do
		load "$SCHED union all select category, count(*), sum(dur) from slice
			where category = 'irq' and name like 'IRQ%' and dur >= 0" "$DATA/$name.dat"
		{ sched_rows && spans irq irq_handler_entry irq_handler_exit .cpu; } | expect_rows
	done
}

test_states_without_a_release() {
	LC_ALL=C sed 's/Linux (none) 6/Linux (none) x/' "$DATA/sched.v6.dat" >unknown.dat
	load "$SCHED union all select name, str_value, 0 from metadata where name = 'system_release'" \
		unknown.dat
	{ sched_rows && printf 'system_release\t4.14.0 or later\t0\n'; } | expect_rows
}

test_wakeups_without_waking() {
	load "select 'woken', count(*) > 900, 0 from thread_state where waker_utid is not null" \
		--event sched_switch --event sched_wakeup "$DATA/sched.v6.dat"
	printf 'woken\t1\t0\n' | expect_rows
}

test_function_graph() {
	load "select 'calls', count(*), sum(dur) from slice where name not like '0x%'
		union all select 'task', name, tid from thread where tid" "$DATA/graph.v7-zstd.dat"
	{
		spans calls funcgraph_entry funcgraph_exit '"\(.pid)/\(.fields.depth)"'
		printf 'task\tcat\t344\n'
	} | expect_rows
}

test_markers_and_generic_fields() {
	load "select 'slice', name, dur from slice where name in ('frame', 'two lines')
		union all select 'counter', name, cast(value as int)
			from counter join counter_track on track_id = counter_track.id
		union all select distinct 'field', key, int_value from args where key = 'dfd'" \
		"$DATA/markers-kprobes.v7-zstd.dat"
	printf '%s\t%s\t%s\n' slice frame 3229718 slice 'two lines' 0 counter depth 7 field dfd -100 |
		expect_rows
}

test_samples() {
	{ some_samples && echo lost 0 1 && sample 1 80 2 0 0x100 ''; } | make_trace
	load "select * from (with recursive path(id, names) as (
			select c.id, f.name from stack_profile_callsite c
				join stack_profile_frame f on f.id = frame_id where parent_id is null
			union all select c.id, names || ' ' || f.name from path
				join stack_profile_callsite c on parent_id = path.id
				join stack_profile_frame f on f.id = frame_id)
		select ts, printf('%d %d %s', cpu, tid, cpu_mode), names from perf_sample
			join thread using (utid) join path on path.id = callsite_id)
		union all select distinct 'file', f.name, m.name from stack_profile_frame f
			join stack_profile_mapping m on m.id = mapping where f.name in ('work', '0x2010')
		union all select 'task', t.name, p.name from thread t join process p using (upid) where tid" \
		trace.dat
	printf '%s\t%s\t%s\n' 10 '0 1 user' 'main work' 20 '1 1 user' 'main work' \
		30 '0 1 kernel' 'main work a b' 40 '0 2 user' '0x7001 other;main 0x2010' \
		50 '0 2 user' '[cut] 0x1000' 60 '0 0 kernel' c 70 '0 1 user' main 80 '1 2 kernel' a \
		file work /lib/work.so file 0x2010 /lib/stripped.so task one one task two one \
		error perf_cpu_lost_records 1 | expect_rows
}

COUNTERS="select ts, printf('%s of %s', c.name, ifnull(t.name, 'all')), cast(value as int) from counter
	join counter_track c on c.id = track_id left join thread_counter_track k on k.id = c.id
	left join thread t using (utid) where c.type != 'perf_counter_track'"

test_counters() {
	{
		switch 0 1000 2 0 1
		reading 0 2000 2 task-clock 500 500 500
		reading 1 2000 0 cycles 100 1000 500
		AT=sched:sched_switch reading 0 2500 2 task-clock 9 9 9
		reading 0 3000 2 task-clock 750 750 750
		# Without a turn on the hardware, and then with a quarter of the time.
		reading 1 3000 0 cycles 100 2000 500
		reading 1 4000 0 cycles 300 3000 1000
		# Asleep; and then another thread of that id.
		reading 0 4000 2 task-clock 750 750 750
		reading 0 5000 2 task-clock 100 100 100
		sample 0 6000 2 0 0x100 ''
	} | make_trace
	load "$COUNTERS union all select 'threads', count(*), pid from thread
		join process using (upid) where tid = 2" trace.dat
	{
		printf '%s\ttask-clock %% of two\t%s\n' 1000 50 2000 25 3000 0 4000 10 5000 0
		printf '%s\tcycles/s on CPU 1 of all\t%s\n' 1000 200000000 2000 400000000 4000 0
		printf 'threads\t1\t1\n'
	} | expect_rows
}

test_losses() {
	tdat export -o out.pftrace "$DATA/lost-events.v7-zstd.dat"
	expect_equal "$(perfetto_query out.pftrace "select idx from stats
		where name = 'ftrace_cpu_has_data_loss' and value order by 1" | xargs)" '0 1'
}

run_tests "$@"
