# shellcheck shell=bash disable=SC2034
# SPDX-License-Identifier: MIT
# The rows of the benchmark. A row's function sets the commands OURS and THEIRS for the file TRACE,
# and OUTPUT if they write a file whose size matters. $SCRATCH/trace lasts as long as TRACE's rows.

ROWS=(report report-1-thread convert)

row_report() {
	OURS=(tdat report -i "$TRACE")
	THEIRS=(trace-cmd report -i "$TRACE")
}

row_report_1_thread() {
	row_report
	OURS+=(--threads 1)
}

# From version 6 to version 7 with zstd.
row_convert() {
	local v6=$SCRATCH/trace/v6.dat flags

	OUTPUT=$SCRATCH/trace/v7.dat
	tdat convert -i "$TRACE" -o "$v6" --file-version 6
	flags=(-i "$v6" -o "$OUTPUT" --file-version 7 --compression zstd)
	OURS=(tdat convert "${flags[@]}")
	THEIRS=(trace-cmd convert "${flags[@]}")
}
