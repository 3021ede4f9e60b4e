# SPDX-License-Identifier: MIT
# Correct the text of `trace-cmd report` for the trace named by $TRACE.

BEGIN {
	without_plugins = "ulimit -v 2000000; timeout 300 trace-cmd report -N -i \"$TRACE\" 2>/dev/null" \
		" | grep -aE ': sched_switch: +(prev_comm=|.FAILED TO PARSE)'"
}

# The plugin's state letters are those of a kernel long gone. With -N, the same event is printed
# by the file's own format.
index($0, ": sched_switch: ") && match($0, /\] [A-Za-z|]+ ==> /) {
	before = substr($0, 1, RSTART + 1)
	after = substr($0, RSTART + RLENGTH - 5)
	if ((without_plugins | getline own) > 0 && match(own, / prev_state=[^ ]+ ==> /))
		$0 = before substr(own, RSTART + 12, RLENGTH - 17) after
}

index($0, "[FAILED TO PARSE]") {
	sub(/\[FAILED TO PARSE\] ?/, "")
}

{ print }
