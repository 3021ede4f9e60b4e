# shellcheck shell=bash disable=SC2034
# SPDX-License-Identifier: MIT
# The rows for --compression columns. See rows.sh.

ROWS+=(columns-size columns-convert columns-report columns-count columns-fields)

# Set IN_COLUMNS to a copy with that compression.
need_columns() {
	IN_COLUMNS=$WORK/columns.dat
	[[ -f $IN_COLUMNS ]] || tdat convert -i "$TRACE" -o "$IN_COLUMNS" --compression columns
}

row_columns_size() {
	need_columns
	NOTE=$(stat -c %s "$IN_COLUMNS" "$TRACE" | xargs | awk '
		{ printf "%.1f%% of the size: %.2f MB against %.2f", 100 * $1 / $2, $1 / 1e6, $2 / 1e6 }')
}

# From version 6. trace-cmd writes zstd.
row_columns_convert() {
	row_convert
	OURS[-1]=columns
}

row_columns_report() {
	need_columns
	need_indexed
	OURS=(tdat report -i "$IN_COLUMNS")
	BASE=(tdat report -i "$INDEXED")
	FIGURE=time NOTE="the time from tdat's file with zstd"
}

# For each type, since the index alone has the total.
row_columns_count() {
	need_columns
	against_iteration
	OURS=(tdat info --events "$IN_COLUMNS")
	NOTE+=' on zstd'
}

# Both add up the values, in the order of time, and must get the same sum.
row_columns_fields() {
	local fields sum

	need_columns
	NOTE='has none of the types'
	for fields in sched_switch:prev_pid,next_pid funcgraph_exit:calltime,rettime function:ip,parent_ip; do
		sum=$("$BUILD/tests/bench/scan" --sum "$IN_COLUMNS" "$fields" 2>/dev/null) || continue
		[[ $sum != 0 ]] || continue
		OURS=("$BUILD/tests/bench/scan" --sum "$IN_COLUMNS" "$fields")
		BASE=("$CLIENT" "$TRACE" "$fields")
		NOTE="as fast as libtracecmd on zstd, for $fields"
		[[ $(limited "${BASE[@]}") == "$sum" ]] || { echo "the sums of $fields differ" >&2 && exit 1; }
		break
	done
}
