#!/bin/bash
# SPDX-License-Identifier: MIT
# The CSV export, as DuckDB reads it.
# shellcheck source=support/programs.sh
. "${0%/*}/support/programs.sh"

test_rows_are_those_of_the_json() {
	local trace=$DATA/all-events.v7-zstd.dat

	tdat export --text -o out.csv "$trace"
	tdat export --text -o out.jsonl "$trace"
	duckdb "select common_ts, common_cpu, common_pid, hex(common_comm),
			hex(regexp_replace(common_text, '^''', ''))
		from read_csv('out.csv/*.csv', union_by_name = true, all_varchar = true, header = true,
			allow_quoted_nulls = false, delim = ',', quote = '\"', escape = '\"')
		order by common_seq::ubigint" >got
	duckdb "select ts, cpu, pid, hex(comm), hex(text) from read_json('out.jsonl', columns =
		{ts: 'ubigint', cpu: 'int', pid: 'int', comm: 'text', text: 'text'})" >wanted
	expect_same wanted got
}

test_odd_values_come_back() {
	"$BUILD/tests/bench/odd-trace" values odd.dat
	tdat export -o out.csv odd.dat
	tdat export -o out.jsonl --event strings odd.dat
	duckdb "select hex(regexp_replace(text, '^''', ''))
		from read_csv('out.csv/strings.csv', allow_quoted_nulls = false)" >got
	duckdb "select hex(fields.text) from 'out.jsonl'" >wanted
	expect_same wanted got
	expect_equal "$(duckdb "select max(u64), min(s64)
		from read_csv('out.csv/integers.csv', types = {u64: 'ubigint'})")" \
		18446744073709551615,-9223372036854775808
}

run_tests "$@"
