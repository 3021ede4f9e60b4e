# shellcheck shell=bash disable=SC2034
# SPDX-License-Identifier: MIT
# What rows derive from the file TRACE. Each thing is made once, in the folder WORK.

COPIES=10

# Set PLAIN to a copy without compression.
need_plain() {
	PLAIN=$WORK/plain.dat
	[[ -f $PLAIN ]] || tdat convert -i "$TRACE" -o "$PLAIN" --compression none
}

# Set INDEXED to a copy that has an index.
need_indexed() {
	INDEXED=$WORK/indexed.dat
	[[ -f $INDEXED ]] || tdat convert -i "$TRACE" -o "$INDEXED" --compression zstd
}

# Set LONG to an indexed file that holds the events COPIES times over.
need_long() {
	LONG=$WORK/long.dat
	need_plain
	[[ -f $LONG ]] || "$BUILD/tests/bench/lengthen" "$COPIES" "$PLAIN" "$LONG"
}

# Set DURATION_US, EVENTS, and RAREST and RAREST_COUNT for the event type that occurs least often.
# Of several, it is the first by name.
need_census() {
	[[ -f $WORK/census ]] || tdat report -R -i "$TRACE" | awk '
		match($0, / [0-9]+\.[0-9]+: [^ :]+:/) {
			split(substr($0, RSTART + 1, RLENGTH - 2), part, ":")
			if (!events++)
				first = part[1]
			count[part[2]]++
		}
		END {
			for (name in count)
				if (!rarest || count[name] < count[rarest] ||
				    (count[name] == count[rarest] && name < rarest))
					rarest = name
			printf "%.0f %d %s %d\n", (part[1] - first) * 1e6, events, rarest, count[rarest]
		}' >"$WORK/census"
	read -r DURATION_US EVENTS RAREST RAREST_COUNT <"$WORK/census"
}

# Set WINDOW to the flags for the 10 ms in the middle of one copy of the events, counted from 0.
need_window() { # copy
	local from

	need_census
	from=$(($1 * DURATION_US + DURATION_US / 2 - 5000))
	((from > 0)) || from=0
	WINDOW=(--from "+${from}us" --to "+$((from + 10000))us")
}
