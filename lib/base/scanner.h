/* SPDX-License-Identifier: MIT */
/*
 * The bounds-checked cursor through which untrusted bytes are parsed.
 *
 * The first failure sticks: later reads give zeros and empty strings, so a parser checks once
 * before it acts on what it read. @what names the item for the message, as in "the CPU count".
 */
#ifndef TDAT_BASE_SCANNER_H
#define TDAT_BASE_SCANNER_H

#include "base/endian.h"
#include "base/error.h"

struct tdat_scanner {
	uint64_t offset; /* of the next byte, as messages give it */
	uint64_t end;
	bool big_endian;
	/* What running into .end means: damage within a section, but a cut at the end of a file. */
	enum tdat_error_code overrun;
	struct tdat_error *error;

	struct tdat_span window; /* the bytes at hand */
	uint64_t window_offset;
	/* Move the window over @size bytes at .offset. NULL if it covers everything. */
	struct tdat_error *(*slide)(struct tdat_scanner *scanner, size_t size);
};

/* Scan @bytes, whose first is at @offset in the file. */
struct tdat_scanner tdat_scanner_over(struct tdat_span bytes, uint64_t offset, bool big_endian);

/* Hand over the failure, if any. The scanner has nothing left after one. */
struct tdat_error *tdat_scanner_finish(struct tdat_scanner *scanner);

/* Fail with @err, unless the scanner has failed already. NULL does nothing. */
void tdat_scanner_fail(struct tdat_scanner *scanner, struct tdat_error *err);

static inline uint64_t tdat_scanner_left(const struct tdat_scanner *scanner)
{
	return scanner->error ? 0 : scanner->end - scanner->offset;
}

/* Fail unless @count items of at least @item_size bytes can follow. Returns @count, or 0. */
uint64_t tdat_scan_expect(struct tdat_scanner *scanner, uint64_t count, size_t item_size,
			  const char *what);

void tdat_scan_skip(struct tdat_scanner *scanner, uint64_t size, const char *what);

/* Bytes and strings point into the window, and so are valid until a sliding scanner moves. */
struct tdat_span tdat_scan_bytes(struct tdat_scanner *scanner, uint64_t size, const char *what);
const char *tdat_scan_string(struct tdat_scanner *scanner, const char *what);

/* A number of 1, 2, 4 or 8 bytes. */
uint64_t tdat_scan_number(struct tdat_scanner *scanner, size_t size, const char *what);

/* A length of @length_size bytes, then that many bytes. */
struct tdat_span tdat_scan_text(struct tdat_scanner *scanner, size_t length_size, const char *what);

static inline uint8_t tdat_scan_u8(struct tdat_scanner *scanner, const char *what)
{
	return (uint8_t)tdat_scan_number(scanner, sizeof(uint8_t), what);
}

static inline uint16_t tdat_scan_u16(struct tdat_scanner *scanner, const char *what)
{
	return (uint16_t)tdat_scan_number(scanner, sizeof(uint16_t), what);
}

static inline uint32_t tdat_scan_u32(struct tdat_scanner *scanner, const char *what)
{
	return (uint32_t)tdat_scan_number(scanner, sizeof(uint32_t), what);
}

static inline uint64_t tdat_scan_u64(struct tdat_scanner *scanner, const char *what)
{
	return tdat_scan_number(scanner, sizeof(uint64_t), what);
}

#endif
