# SPDX-License-Identifier: MIT
# Compare a kernel's trace file with `tdat report -N` of the same events.
#
#   awk [-v hashed=1] -f compare-text.awk KERNEL.txt REPORT.txt
#
# Prints a line for each type with the kinds of difference that Documentation/kernel-text.adoc
# explains, and fails on any other. Events are paired by their order on each CPU.

# Set cpu and text, or return 0 if the line does not start an event.
function read_event() {
	if (!match($0, /-[0-9]+ +\[[0-9]+\] [^:]*[0-9]\.[0-9]+: /))
		return 0
	cpu = substr($0, RSTART, RLENGTH)
	text = substr($0, RSTART + RLENGTH)
	sub(/^[^[]*\[/, "", cpu)
	cpu += 0
	return 1
}

function note(kind) {
	if (!noted[name, kind]++)
		kinds[name] = kinds[name] " " kind
}

function digits(number) {
	sub(/^(0x|\(nil\))/, "", number)
	sub(/^0+/, "", number)
	return number
}

# The kind of difference between two words, or "" if it is of no known kind.
function explain(theirs, ours, key) {
	if (theirs == "0x0" && ours == "0")
		return "zero"
	if (length(theirs) == 16 && theirs ~ /^[0-9a-f]+$/ && ours ~ /^(0x[0-9a-f]+|\(nil\))$/) {
		if (digits(theirs) == digits(ours))
			return "pointer"
		if (hashed && theirs ~ /^00000000/)
			return "pointer"
		if (key == "page")
			return "variable"
	}
	if (name == "mm_page_alloc_extfrag" && key == "fragmenting")
		return "grouping"
	if (theirs ~ /^[A-Za-z][A-Za-z0-9_|]*$/ && ours ~ /^0x[0-9a-f]+$/)
		return "enumerator"
	return ""
}

function agree(theirs, ours,    count, their_words, our_words, i, kind) {
	if (gsub(/\/0x[0-9a-f]+/, "", theirs))
		note("symbol")
	while (match(theirs, / \[[a-z0-9_]+\]/) && !index(ours, substr(theirs, RSTART, RLENGTH))) {
		theirs = substr(theirs, 1, RSTART - 1) substr(theirs, RSTART + RLENGTH)
		note("symbol")
	}
	if (name == "timer_start" && sub(/ flags=D\|P\|I$/, "", ours) && sub(/ flags=[DPI|]*$/, "", theirs))
		note("grouping")
	count = split(theirs, their_words, /[ =,]+/)
	if (count != split(ours, our_words, /[ =,]+/))
		return 0
	for (i = 1; i <= count; i++) {
		if (their_words[i] "" == our_words[i] "")
			continue
		if (their_words[i] ~ /:$/ && sub(/:$/, "", our_words[i]))
			sub(/:$/, "", their_words[i])
		if (their_words[i] ~ /^\(.*\)$/ && gsub(/^\(|\)$/, "", our_words[i]))
			gsub(/^\(|\)$/, "", their_words[i])
		if (!(kind = explain(their_words[i], our_words[i], our_words[i - 1])))
			return 0
		note(kind)
	}
	return 1
}

# The kernel lays out system calls by code of its own. Compare their names and values.
function plain_call(call) {
	gsub(/->|[():]/, " ", call)
	gsub(/ (0x)?0*/, " ", call)
	gsub(/ +/, " ", call)
	sub(/ $/, "", call)
	return call
}

function same_event(theirs, ours) {
	if (name ~ /^sys_(enter|exit)_/) {
		note("syscall")
		sub(/_(enter|exit)/, "", ours)
		return plain_call(theirs) == plain_call(ours)
	}
	if (name == "print")
		theirs = "print: " theirs
	sub(/: +/, ": ", theirs)
	sub(/: +/, ": ", ours)
	sub(/ +$/, "", theirs)
	sub(/ +$/, "", ours)
	return theirs == ours || agree(theirs, ours)
}

NR == FNR {
	if (read_event())
		kernel[cpu, ++kernel_count[cpu]] = text
	next
}

read_event() {
	name = substr(text, 1, index(text, ":") - 1)
	kinds[name] = kinds[name]
	wanted = kernel[cpu, ++report_count[cpu]]
	if (!same_event(wanted, text) && !(name in example)) {
		note("UNEXPLAINED")
		example[name] = "\tkernel: " wanted "\ttdat: " text
	}
}

END {
	for (name in kinds) {
		print name (kinds[name] ? kinds[name] : " same") (name in example ? example[name] : "")
		failed += name in example
		types++
	}
	for (cpu in kernel_count) {
		if (kernel_count[cpu] != report_count[cpu]) {
			print "CPU", cpu, "has", kernel_count[cpu], "events, but tdat prints", report_count[cpu]
			failed++
		}
	}
	exit failed || !types
}
