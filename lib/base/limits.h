/* SPDX-License-Identifier: MIT */
/*
 * What a file may ask of us. Each is far above real use, and checked before any allocation.
 * Documentation/limits.adoc states them to users.
 */
#ifndef TDAT_BASE_LIMITS_H
#define TDAT_BASE_LIMITS_H

#include <inttypes.h>

#include "base/error.h"

#define TDAT_MAX_CPUS 8192u
#define TDAT_MAX_INSTANCES 1024u
#define TDAT_MAX_TRACKS (1u << 20) /* the CPUs of all instances together */
#define TDAT_MAX_OPTIONS (1u << 20)
#define TDAT_MAX_OPTIONS_SIZE (128 * MIB) /* of all options sections together */
#define TDAT_MAX_OPTIONS_SECTIONS 4096u
#define TDAT_MAX_SECTIONS (1u << 14)
#define TDAT_MAX_NAME_SIZE (4 * KIB)
#define TDAT_MAX_SECTION_SIZE (1024 * MIB)
#define TDAT_MAX_METADATA_SIZE (UINT64_C(4096) * MIB) /* of all sections together */
#define TDAT_MAX_CHUNK_SIZE (64 * MIB)
#define TDAT_MAX_HELD_SIZE (UINT64_C(4096) * MIB) /* of the largest chunks of all tracks */
#define TDAT_MIN_PAGE_SIZE 64u
#define TDAT_MAX_PAGE_SIZE (16 * MIB)
#define TDAT_MAX_FORMAT_SIZE (1 * MIB)
#define TDAT_MAX_WRAPPERS 4u
#define TDAT_UNWRAP_ALLOWANCE (128 * MIB) /* what a wrapper may hold beyond its ratio */
#define TDAT_MAX_UNWRAP_RATIO 256u
#define TDAT_MAX_THREADS 256u

/* NULL if @value is within @limit. */
static inline struct tdat_error *tdat_limit_error(const char *what, uint64_t value, uint64_t limit)
{
	if (value <= limit)
		return NULL;
	return tdat_error_new(TDAT_ERR_LIMIT, "%s is %" PRIu64 ", past the limit of %" PRIu64, what,
			      value, limit);
}

#endif
