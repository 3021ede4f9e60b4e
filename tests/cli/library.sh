#!/bin/bash
# SPDX-License-Identifier: MIT
# What the build gives to programs that link the library.
# shellcheck source=support/harness.sh
. "${0%/*}/support/harness.sh"

test_exports_are_the_public_header() {
	cc -E -P -I "$ROOT/include" "$ROOT/include/tracedat.h" | tr -d '\n' | tr ';' '\n' |
		grep -F 'visibility("default")' | grep -oE '\btdat_[a-z0-9_]+\(' | tr -d '(' | sort >declared
	nm -D --defined-only --without-symbol-versions "$BUILD/libtracedat.so" |
		awk '$2 != "A" { print $3 }' | sort >exported
	expect_same declared exported
}

# Static linking exposes internal symbols too. Names with two underscores are the compiler's.
test_every_global_symbol_has_the_prefix() {
	nm -g --defined-only "$BUILD/libtracedat.a" >symbols
	expect_line symbols ' tdat_version$'
	awk 'NF == 3 && $3 !~ /^(tdat_|__)/' symbols >strays
	expect_empty strays
}

test_soname() {
	readelf -d "$BUILD/libtracedat.so.1" >dynamic
	expect_line dynamic 'SONAME.*\[libtracedat\.so\.1\]'
}

run_tests "$@"
