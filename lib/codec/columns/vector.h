/* SPDX-License-Identifier: MIT */
/*
 * The decoder's loops in vector instructions. Each does the start of a job, or none of it on a
 * processor that lacks them, and returns how far it has come. Plain code does the rest.
 */
#ifndef TDAT_CODEC_COLUMNS_VECTOR_H
#define TDAT_CODEC_COLUMNS_VECTOR_H

#include "codec/columns/format.h"

/* Bytes that may be loaded from where the next bit lies. */
#define TDAT_BITS_SLACK 32

/* Up to @room numbers of one or two bytes. Returns the bytes used, and sets *@done. */
size_t tdat_read_short_varints(struct tdat_span bytes, uint32_t *numbers, size_t room,
			       size_t *done);

/* The codes of @symbols, with their bits from number *@bit on. */
size_t tdat_read_codes(struct tdat_span symbols, const uint8_t *bits, uint64_t *bit,
		       uint32_t *codes);

#endif
