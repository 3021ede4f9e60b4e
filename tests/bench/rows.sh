# shellcheck shell=bash disable=SC2034
# SPDX-License-Identifier: MIT
# The rows of the benchmark. For the file TRACE, a row's function sets:
#
#   OURS     the command to measure; left empty, the row does not apply to this file
#   BASE     the command to compare it with
#   RIVAL    another such; the figure is against the faster of the two
#   FIGURE   how to compare: speedup (the default), time or per-byte; or own, if OURS prints it
#   NOTE     what the figure means
#   OUTPUT   the file that the commands write, if its size matters
#   FOLDER   a folder that must not exist before a run
#   SELF_TIMED  set if the commands, other than trace-cmd, print the microseconds that count

# The first runs on the file SMALL, and the others on each file of the folder.
ROWS=(small report report-1-thread serial serial-long serial-perfetto serial-parquet
	wide raw latency formats long
	rare-event window window-long group-by query-window explain convert cursor parallel drop-in
	view-load view-hover view-scroll view-search read-at scroll read-at-stock scroll-stock
	tables polars polars-process perfetto parquet jsonl)

row_small() {
	row_report
}

row_report() {
	need_newer
	OURS=(tdat report -i "$TRACE")
	BASE=(trace-cmd report -i "$TRACE")
	((!${#NEWER[@]})) || RIVAL=("${NEWER[@]}" "${BASE[@]:1}")
	NOTE='as fast as trace-cmd'
}

row_report_1_thread() {
	row_report
	OURS+=(--threads 1)
}

row_serial() {
	OURS=("$BUILD/tests/bench/serial" "$TRACE")
	FIGURE=own
}

row_serial_long() {
	need_long
	OURS=("$BUILD/tests/bench/serial" "$LONG")
	FIGURE=own
}

row_serial_perfetto() {
	OURS=(env -C "$WORK" "$BUILD/tests/bench/serial" "$TRACE" perfetto)
	FIGURE=own
}

row_serial_parquet() {
	OURS=(env -C "$WORK" "$BUILD/tests/bench/serial" "$TRACE" parquet)
	FIGURE=own
}

row_wide() {
	need_long
	need_wide
	OURS=(tdat report -i "$WIDE")
	BASE=(tdat report -i "$LONG")
	FIGURE=time NOTE="the long report's time, with the same events on $WIDE_CPUS CPUs"
}

against_plain_report() { # flag...
	OURS=(tdat report "$@" -i "$TRACE")
	BASE=(tdat report -i "$TRACE")
	FIGURE=per-byte NOTE="the plain report's time per byte, with $*"
}

row_raw() {
	against_plain_report -t -R
}

row_latency() {
	against_plain_report -l
}

row_formats() {
	against_plain_report -N
}

row_long() {
	need_long
	OURS=(tdat report -i "$LONG")
	BASE=(tdat report -i "$TRACE")
	FIGURE=time NOTE="the plain report's time, at $COPIES times the size"
}

# The type that occurs least often, if it is at most one event in a hundred.
row_rare_event() {
	need_census
	NOTE='no event is rare'
	((RAREST_COUNT && RAREST_COUNT * 100 <= EVENTS)) || return 0
	need_indexed
	OURS=(tdat report -F "$RAREST" -i "$INDEXED")
	BASE=(trace-cmd report -F "$RAREST" -i "$INDEXED")
	NOTE="as fast as trace-cmd, for $RAREST ($RAREST_COUNT of $EVENTS)"
}

# In the file as it is, which has no index if trace-cmd wrote it.
row_window() {
	need_window 0
	row_report
	OURS+=("${WINDOW[@]}")
	NOTE="as fast as trace-cmd's whole report, for 10 ms"
}

row_window_long() {
	need_indexed
	need_long
	need_window 0
	BASE=(tdat report "${WINDOW[@]}" -i "$INDEXED")
	need_window $((COPIES / 2))
	OURS=(tdat report "${WINDOW[@]}" -i "$LONG")
	FIGURE=time NOTE="an indexed 10 ms window's time, at $COPIES times the size"
}

# Count the most frequent type's events by task.
row_group_by() {
	need_census
	OURS=(tdat query -i "$TRACE" "SELECT common_comm, common_pid, count(*) FROM $COMMONEST GROUP BY 1, 2")
	# shellcheck disable=SC2016
	BASE=(bash -o pipefail -c 'trace-cmd report -i "$0" | awk "$1"' "$TRACE"
		"/ $COMMONEST: /"' { count[$1]++ } END { for (task in count) print task, count[task] }')
	NOTE="as fast as trace-cmd report | awk, for $COMMONEST"
}

window_query() { # copy
	local from=$(($1 * DURATION_US + MIDDLE_US))

	echo "SELECT common_pid, count(*) FROM $COMMONEST WHERE common_ts BETWEEN
		trace_start() + ns('${from}us') AND trace_start() + ns('$((from + 10000))us') GROUP BY 1"
}

row_query_window() {
	need_census
	need_indexed
	need_long
	OURS=(tdat query -i "$LONG" "$(window_query $((COPIES / 2)))")
	BASE=(tdat query -i "$INDEXED" "$(window_query 0)")
	FIGURE=time NOTE="the time of a query of 10 ms, at $COPIES times the size"
}

row_explain() {
	NOTE='has no latency'
	tdat latency -q "$TRACE" &>/dev/null || return 0
	OURS=(tdat explain -i "$TRACE")
	BASE=(tdat report -i "$TRACE")
	FIGURE=time NOTE="the plain report's time"
}

# From version 6 to version 7 with zstd.
row_convert() {
	local v6=$WORK/v6.dat flags

	OUTPUT=$WORK/v7.dat
	tdat convert -i "$TRACE" -o "$v6" --file-version 6
	flags=(-i "$v6" -o "$OUTPUT" --file-version 7 --compression zstd)
	OURS=(tdat convert "${flags[@]}")
	BASE=(trace-cmd convert "${flags[@]}")
	NOTE='as fast as trace-cmd'
}

against_iteration() { # command...
	need_iterated
	OURS=("$@" "$TRACE" "$ITERATED")
	BASE=("$CLIENT" "$TRACE" "$ITERATED")
	NOTE="as fast as libtracecmd's tracecmd_iterate_events()"
}

row_cursor() {
	against_iteration "$BUILD/tests/bench/count" cursor
}

row_parallel() {
	against_iteration "$BUILD/tests/bench/count" parallel
}

row_drop_in() {
	# Without it, the loader would quietly take the system's library.
	NOTE='the drop-in is not built'
	[[ -e $BUILD/compat/libtracecmd.so.1 ]] || return 0
	against_iteration env "LD_LIBRARY_PATH=$BUILD/compat" "$CLIENT"
}

drop_in_reads() { # run
	row_drop_in
	((${#OURS[@]})) || return 0
	OURS+=("$1")
	BASE+=("$1")
	SELF_TIMED=1 NOTE="as fast as libtracecmd's tracecmd_read_at(), in 1000 runs of $1"
}

row_read_at() {
	drop_in_reads 1
}

row_scroll() {
	drop_in_reads 50
}

# With the calls that KernelShark makes: see libtracecmd/client.c.
viewer() { # action note
	drop_in_reads "$1"
	((!${#OURS[@]})) || NOTE="as fast as libtracecmd, $2"
}

row_view_load() {
	viewer load 'to open the trace and read each CPU'
}

row_view_hover() {
	viewer hover 'for a lone tracecmd_read_at() at 1000 places'
}

row_view_scroll() {
	viewer scroll 'for a screen of rows at 1000 places'
}

row_view_search() {
	viewer search 'to read every row again'
}

# What the size of our chunks costs a viewer that has the system's libtracecmd.
stock_reads() { # run
	need_iterated
	need_rechunked
	OURS=("$CLIENT" "$OUR_V7" "$ITERATED" "$1")
	BASE=("$CLIENT" "$THEIR_V7" "$ITERATED" "$1")
	SELF_TIMED=1 FIGURE=time NOTE="libtracecmd's time on trace-cmd's file, in 1000 runs of $1"
}

row_read_at_stock() {
	stock_reads 1
}

row_scroll_stock() {
	stock_reads 50
}

row_tables() {
	row_report
	OURS=("$BUILD/tests/bench/scan" --keep "$TRACE")
	NOTE="as fast as trace-cmd's report"
}

into_polars() { # note [argument]
	local python=${CONDA-}/python/bin/python

	NOTE="needs the Python that 'make check-dataframes' fetches"
	[[ -x $python ]] || return 0
	row_report
	OURS=(env "PYTHONPATH=$BUILD/python" "$python" "${0%/*}/python-tables.py" "$TRACE" "${@:2}")
	NOTE="as fast as trace-cmd's report, $1"
}

row_polars() {
	into_polars 'after the imports' --time
	SELF_TIMED=1
}

row_polars_process() {
	into_polars "with Python's start, imports and exit"
}

export_as() { # format output
	row_report
	OURS=(tdat export --format "$1" -o "$2" -i "$TRACE")
	NOTE="as fast as trace-cmd's report"
}

row_perfetto() {
	export_as perfetto /dev/null
}

row_parquet() {
	FOLDER=$WORK/parquet
	export_as parquet "$FOLDER"
}

row_jsonl() {
	export_as jsonl /dev/null
}
