# SPDX-License-Identifier: MIT
# Turn a public header, NAME.h, into the man page tracedat-NAME.3 and a page for each function that
# leads there. A function without a comment is an error.
#
#   awk -f scripts/header-to-man.awk -v out=DIR -v version=VERSION include/tracedat/NAME.h

function put(line) {
	print line >page
}

# Put each match of PATTERN in a font. It starts after SKIP characters, which are dropped.
function mark(text, pattern, font, skip,    done) {
	while (match(text, pattern)) {
		done = done substr(text, 1, RSTART - 1) "\\%\\f" font
		done = done substr(text, RSTART + skip, RLENGTH - skip) "\\fP"
		text = substr(text, RSTART + RLENGTH)
	}
	return done text
}

function escape(text) {
	gsub(/\\/, "\\\\e", text)
	gsub(/-/, "\\\\-", text)
	return text
}

function prose(text) {
	text = mark(escape(text), "@[a-z_0-9]+", "I", 1)
	text = mark(text, "(tdat|TDAT)_[A-Za-z_0-9]+", "B", 0)
	text = mark(text, "`[^`]+`", "B", 1)
	gsub(/`/, "", text)
	return "\\&" text
}

# The comment has a paragraph on each line.
function put_comment(    count, paragraphs, i) {
	count = split(comment, paragraphs, "\n")
	for (i = 1; i <= count; i++)
		put(".PP\n" prose(paragraphs[i]))
	comment = ""
}

# A long line of code breaks after a comma, or before the first parameter.
function put_code(code, depth) {
	gsub(/[ \t]+/, " ", code)
	gsub(/^ | $/, "", code)
	code = escape(code)
	gsub(/ /, "\\\\ ", code)
	gsub(/,\\ /, ", ", code)
	sub(/[a-z]\(/, "&\\\\:", code)
	put(".in +" 4 * depth + 8 "n\n.ti -8n\n\\fB" code "\\fP\n.in")
}

function put_top(    summary) {
	summary = comment
	sub(/\.?(\n.*)?$/, "", summary)
	put(".\\\" Generated from " header ".h.")
	put(".TH " toupper(title) " 3 \"\" \"tdat " version "\" \"tdat manual\"\n.nh\n.ad l")
	put(".SH NAME\n" escape(title " - " tolower(substr(summary, 1, 1)) substr(summary, 2)))
	put(".SH SYNOPSIS\n.B #include <tracedat.h>\n.SH DESCRIPTION")
	put_comment()
}

function put_function(code,    name, alias) {
	sub(/^TDAT_API /, "", code)
	sub(/[ \t]+(TDAT_PRINTF|__attribute__).*/, ";", code)
	sub(/\* +tdat_/, "*tdat_", code)
	match(code, /tdat_[a-z_0-9]+\(/)
	name = substr(code, RSTART, RLENGTH - 1)
	put(".SS " name "()")
	put_code(code, 0)
	if (code ~ /^typedef/)
		return
	if (comment == "") {
		printf "%s:%d: %s() has no comment\n", FILENAME, FNR, name >"/dev/stderr"
		failed = 1
	}
	alias = out "/" name ".3"
	print ".so man3/" title ".3" >alias
	close(alias)
}

# One line inside a struct or an enum, after the comment that is above or behind it.
function put_member(code) {
	if (match(code, /\/\* .* \*\/$/)) {
		comment = substr(code, RSTART + 3, RLENGTH - 6)
		code = substr(code, 1, RSTART - 1)
	}
	if (code ~ /}/)
		depth--
	if (comment != "")
		put(".in +" 4 * depth + 3 "n\n.ti -3n\n/* " prose(comment) "\\ */\n.in")
	comment = ""
	put_code(code, depth)
	if (code ~ /{/)
		depth++
}

FNR == 1 {
	header = FILENAME
	gsub(/.*\/|\.h$/, "", header)
	title = "tracedat-" header
	page = out "/" title ".3"
	next
}

in_comment || /^[ \t]*\/\*/ {
	if (!in_comment)
		is_remark = !depth && !/\/\*\*/
	in_comment = !sub(/ ?\*\/$/, "")
	sub(/^[ \t]*(\/\*+|\*) ?/, "")
	if ($0 != "")
		comment = comment (comment ~ /(^|\n)$/ ? "" : " ") $0
	else if (in_comment && comment != "")
		comment = comment "\n"
	if (in_comment || !is_remark)
		next
	if (has_top++) {
		put(".SH \"DESCRIPTION, CONTINUED\"")
		put_comment()
	} else {
		put_top()
	}
	next
}

/^#/ || !NF { next }

!depth && /^(struct|enum) [a-z_0-9]+( {|;)$/ {
	sub(/;$/, "", $2)
	put(".SS " $1 " " $2)
	is_opaque = NF == 2
	if (is_opaque && comment == "")
		comment = $2 ~ /^tdat_/ ? "An opaque handle." : "A type of another library."
	put_comment()
	if (!is_opaque) {
		put(".PP")
		put_member($0)
	}
	next
}

{ code = code (code == "" ? "" : " ") $0 }

depth && (/[;{]$|\*\/$/ || code !~ /\(/) {
	put_member(code)
	code = ""
	next
}

!depth && /;$/ {
	put_function(code)
	put_comment()
	code = ""
}

END {
	put(".SH \"SEE ALSO\"\n.BR libtracedat (3)")
	exit failed
}
