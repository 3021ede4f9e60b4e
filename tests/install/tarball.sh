#!/bin/bash
# SPDX-License-Identifier: MIT
# Installing from the tarball of `make dist`.
# shellcheck source=support.bash
. "${0%/*}/support.bash"

test_install_move_and_uninstall() {
	local folders=(prefix="$PWD/first" libdir="$PWD/first/lib64/deeper")

	unpack_tarball
	make -C source CFLAGS=-O0 LDFLAGS=-Wl,-z,now
	# The build's flags stay, and other folders cost one object.
	make -C source install "${folders[@]}" >log
	expect_equal "$(awk '$1 == "CC" { print $2 }' log)" tools/commands/run.c
	readelf -d first/bin/tdat >dynamic
	expect_line dynamic BIND_NOW
	expect_line first/lib64/deeper/pkgconfig/tracedat.pc "^prefix=$PWD/first\$"
	expect_line first/share/man/man1/tdat-report.1 '^\.TH'

	mv first moved
	mv source away
	expect_working "$PWD/moved" "$PWD/moved/lib64/deeper"
	expect_example "$PWD/moved" "$PWD/moved/lib64/deeper" -static --static
	mv away source
	mv moved first

	make -C source uninstall "${folders[@]}"
	expect_nothing_left first
}

test_relative_folder_is_refused() {
	expect_status 2 make -C "$ROOT" --dry-run install prefix=here
	expect_line stderr 'prefix must be an absolute path'
}

test_tarball_makes_itself_again() {
	unpack_tarball
	make -C source dist
	cmp "source/build/tdat-$VERSION.tar.gz" "$BUILD/tdat-$VERSION.tar.gz"
}

run_tests "$@"
