#!/bin/bash
# SPDX-License-Identifier: MIT
# Perfetto's trace processor must find in an export what our JSON Lines have.
# shellcheck source=support/programs.sh
. "${0%/*}/support/programs.sh"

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
		jq -r .event ours.jsonl | sed 's/sched_wakeup/sched_waking/' | sort | uniq -c |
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

test_losses() {
	tdat export -o out.pftrace "$DATA/lost-events.v7-zstd.dat"
	expect_equal "$(perfetto_query out.pftrace "select idx from stats
		where name = 'ftrace_cpu_has_data_loss' and value order by 1" | xargs)" '0 1'
}

run_tests "$@"
