/* SPDX-License-Identifier: MIT */
/* Loads and stores at any alignment, in either byte order. */
#ifndef TDAT_BASE_ENDIAN_H
#define TDAT_BASE_ENDIAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define TDAT_HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

#define TDAT_DEFINE_ACCESSORS(bits)                                                               \
	static inline uint##bits##_t tdat_load##bits(const void *from, bool big_endian)           \
	{                                                                                         \
		uint##bits##_t value;                                                             \
                                                                                                  \
		memcpy(&value, from, sizeof(value));                                              \
		return big_endian == TDAT_HOST_BIG_ENDIAN ? value : __builtin_bswap##bits(value); \
	}                                                                                         \
	static inline void tdat_store##bits(void *to, uint##bits##_t value, bool big_endian)      \
	{                                                                                         \
		value = tdat_load##bits(&value, big_endian);                                      \
		memcpy(to, &value, sizeof(value));                                                \
	}

/* tdat_load16(), tdat_store16(), and so on. */
TDAT_DEFINE_ACCESSORS(16)
TDAT_DEFINE_ACCESSORS(32)
TDAT_DEFINE_ACCESSORS(64)

/* An unsigned number of 1, 2, 4 or 8 bytes. Any other size reads as 0. */
static inline uint64_t tdat_load(const void *from, size_t size, bool big_endian)
{
	switch (size) {
	case 1:
		return *(const uint8_t *)from;
	case 2:
		return tdat_load16(from, big_endian);
	case 4:
		return tdat_load32(from, big_endian);
	case 8:
		return tdat_load64(from, big_endian);
	default:
		return 0;
	}
}

/* The low @size bytes of @value, for a size up to 8. */
static inline void tdat_store(void *to, size_t size, uint64_t value, bool big_endian)
{
	uint8_t bytes[sizeof(value)];

	tdat_store64(bytes, value, big_endian);
	memcpy(to, big_endian ? bytes + sizeof(bytes) - size : bytes, size);
}

#endif
