/* SPDX-License-Identifier: MIT */
/* Numbers below 1000 by table: fractions of times, CPUs and priorities are on nearly every line. */
#ifndef TDAT_TEXT_TRIPLES_H
#define TDAT_TEXT_TRIPLES_H

#include "text/output.h"

#define TDAT_TRIPLES 1000

struct tdat_triple {
	char digits[3];
	uint8_t zeros; /* those that lead; at most 2 */
};

/* One more follows the last, to be read over. */
extern const struct tdat_triple tdat_triples[TDAT_TRIPLES + 1];

/* "%03u", for a @value below 1000. */
static inline char *tdat_emit_triple(char *to, uint64_t value)
{
	memcpy(to, &tdat_triples[value], sizeof(*tdat_triples));
	return to + 3;
}

/* "%lld", for a @value that is likely to be from 0 to 999. */
static inline char *tdat_emit_small(char *to, int64_t value)
{
	size_t zeros;

	if (unlikely((uint64_t)value >= TDAT_TRIPLES))
		return tdat_emit_signed(to, value);
	zeros = tdat_triples[value].zeros;
	memcpy(to, (const char *)&tdat_triples[value] + zeros, sizeof(*tdat_triples));
	return to + 3 - zeros;
}

/* "%03llu" */
static inline char *tdat_emit_cpu(char *to, uint64_t cpu)
{
	return likely(cpu < TDAT_TRIPLES) ? tdat_emit_triple(to, cpu) : tdat_emit_decimal(to, cpu);
}

#endif
