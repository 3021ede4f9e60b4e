// SPDX-License-Identifier: MIT
#include "export/output.h"

#include "base/endian.h"

/* Give each seven of the low 56 bits a byte of their own. */
static uint64_t spread_septets(uint64_t bits)
{
	bits = (bits & 0x000000000fffffff) | (bits & 0x00fffffff0000000) << 4;
	bits = (bits & 0x00003fff00003fff) | (bits & 0x0fffc0000fffc000) << 2;
	return (bits & 0x007f007f007f007f) | (bits & 0x3f803f803f803f80) << 1;
}

/* Every event has a time, and many have addresses, which would take a loop ten rounds. */
char *tdat_emit_long_varint(char *to, uint64_t value)
{
	const unsigned int last = (63 - (unsigned int)__builtin_clzll(value)) / 7;

	tdat_store64(to, spread_septets(value) | 0x8080808080808080, false);
	to[8] = (char)(value >> 56 | 0x80);
	to[last] = (char)(value >> 7 * last);
	return to + last + 1;
}
