// SPDX-License-Identifier: MIT
#include "base/scanner.h"

#include <inttypes.h>

#include "base/limits.h"

struct tdat_scanner tdat_scanner_over(struct tdat_span bytes, uint64_t offset, bool big_endian)
{
	return (struct tdat_scanner){
		.offset = offset,
		.end = offset + bytes.size,
		.big_endian = big_endian,
		.overrun = TDAT_ERR_DAMAGED,
		.window = bytes,
		.window_offset = offset,
	};
}

struct tdat_error *tdat_scanner_finish(struct tdat_scanner *scanner)
{
	if (scanner->error)
		scanner->end = scanner->offset;
	return TDAT_TAKE(scanner->error);
}

void tdat_scanner_fail(struct tdat_scanner *scanner, struct tdat_error *err)
{
	scanner->error = tdat_error_first(scanner->error, err);
}

static void overrun(struct tdat_scanner *scanner, const char *what)
{
	const char *limit = scanner->overrun == TDAT_ERR_TRUNCATED ? "the file" : "its container";

	if (!scanner->error)
		scanner->error = tdat_error_new(scanner->overrun,
						"at %#" PRIx64
						": no room for %s before %s ends at %#" PRIx64,
						scanner->offset, what, limit, scanner->end);
}

uint64_t tdat_scan_expect(struct tdat_scanner *scanner, uint64_t count, size_t item_size,
			  const char *what)
{
	if (count > tdat_scanner_left(scanner) / item_size)
		overrun(scanner, what);
	return scanner->error ? 0 : count;
}

void tdat_scan_skip(struct tdat_scanner *scanner, uint64_t size, const char *what)
{
	scanner->offset += tdat_scan_expect(scanner, size, 1, what);
}

/* The next @size bytes, without stepping over them. Empty on failure. */
static struct tdat_span peek(struct tdat_scanner *scanner, uint64_t size, const char *what)
{
	const struct tdat_span nothing = { "", 0 };

	if (!tdat_scan_expect(scanner, size, 1, what))
		return nothing;
	if (scanner->offset < scanner->window_offset ||
	    scanner->offset + size > scanner->window_offset + scanner->window.size) {
		if (size > TDAT_MAX_SECTION_SIZE)
			scanner->error = tdat_limit_error(what, size, TDAT_MAX_SECTION_SIZE);
		else
			scanner->error = scanner->slide(scanner, (size_t)size);
		if (scanner->error)
			return nothing;
	}
	return (struct tdat_span){
		(const uint8_t *)scanner->window.data + (scanner->offset - scanner->window_offset),
		(size_t)size,
	};
}

struct tdat_span tdat_scan_bytes(struct tdat_scanner *scanner, uint64_t size, const char *what)
{
	struct tdat_span bytes = peek(scanner, size, what);

	scanner->offset += bytes.size;
	return bytes;
}

const char *tdat_scan_string(struct tdat_scanner *scanner, const char *what)
{
	uint64_t left = tdat_scanner_left(scanner);
	struct tdat_span bytes = peek(scanner, MIN(left, TDAT_MAX_NAME_SIZE), what);
	size_t length = strnlen(bytes.data, bytes.size);

	if (length < bytes.size) {
		scanner->offset += length + 1;
		return bytes.data;
	}
	if (left <= TDAT_MAX_NAME_SIZE)
		overrun(scanner, what);
	else
		tdat_scanner_fail(scanner, tdat_error_new(TDAT_ERR_DAMAGED,
							  "at %#" PRIx64 ": %s does not end",
							  scanner->offset, what));
	return "";
}

uint64_t tdat_scan_number(struct tdat_scanner *scanner, size_t size, const char *what)
{
	struct tdat_span bytes = tdat_scan_bytes(scanner, size, what);

	return tdat_load(bytes.data, bytes.size, scanner->big_endian);
}

struct tdat_span tdat_scan_text(struct tdat_scanner *scanner, size_t length_size, const char *what)
{
	return tdat_scan_bytes(scanner, tdat_scan_number(scanner, length_size, what), what);
}
