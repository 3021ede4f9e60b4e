// SPDX-License-Identifier: MIT
#include "codec/columns/vector.h"

#ifdef __x86_64__

#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2,popcnt")))
#define LANES 8

/* The places of the bits that are set in a mask of four, a byte for each. */
static const uint32_t places[16] = {
	0,    0x00,   0x01,   0x0100,	0x02,	0x0200,	  0x0201,   0x020100,
	0x03, 0x0300, 0x0301, 0x030100, 0x0302, 0x030200, 0x030201, 0x03020100,
};

/* The numbers of the lanes that have a bit in @mask, side by side. */
WITH_AVX2 static inline __m256i chosen_lanes(uint32_t mask)
{
	const uint64_t upper = places[mask / 16] + 0x04040404;
	const uint64_t all = places[mask % 16] | upper << 8 * __builtin_popcount(mask % 16);

	return _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)all));
}

/* Each lane reads a number as if one started at its byte. Those where none does are dropped. */
WITH_AVX2 static size_t read_short_varints(struct tdat_span bytes, uint32_t *numbers, size_t room,
					   size_t *done)
{
	const uint8_t *from = bytes.data;
	size_t at = 0, count = 0;
	uint32_t is_inside = 0;

	for (; bytes.size - at > LANES && room - count >= LANES; at += LANES) {
		__m128i these = _mm_loadu_si64(from + at),
			following = _mm_loadu_si64(from + at + 1);
		uint32_t go_on = (uint32_t)_mm_movemask_epi8(these);
		uint32_t starts = ~(go_on << 1 | is_inside) & 0xff;
		__m256i low = _mm256_cvtepi8_epi32(these), high = _mm256_cvtepu8_epi32(following);

		if (go_on & (uint32_t)_mm_movemask_epi8(following))
			break;
		high = _mm256_and_si256(_mm256_slli_epi32(high, 7), _mm256_srai_epi32(low, 7));
		low = _mm256_or_si256(_mm256_and_si256(low, _mm256_set1_epi32(0x7f)), high);
		_mm256_storeu_si256((void *)(numbers + count),
				    _mm256_permutevar8x32_epi32(low, chosen_lanes(starts)));
		count += (size_t)__builtin_popcount(starts);
		is_inside = go_on >> (LANES - 1);
	}
	*done = count;
	return at + is_inside;
}

/* Eight codes take less than 256 bits, and each lane picks its own from two words of those. */
WITH_AVX2 static size_t read_codes(struct tdat_span symbols, const uint8_t *bits, uint64_t *bit,
				   uint32_t *codes)
{
	const __m256i one = _mm256_set1_epi32(1), thirty_one = _mm256_set1_epi32(31);
	const uint8_t *symbol = symbols.data;
	uint64_t next = *bit;
	size_t at = 0;

	for (; symbols.size - at >= LANES; at += LANES) {
		__m128i classes = _mm_loadu_si64(symbol + at) & _mm_set1_epi8(0x7f);
		__m128i is_wide = _mm_cmpgt_epi8(classes, _mm_set1_epi8(TDAT_EXACT_CLASSES - 1));
		__m128i quarters = _mm_srli_epi16(classes, 2) & _mm_set1_epi8(0x1f);
		__m128i widths = _mm_sub_epi8(quarters, _mm_set1_epi8(2)) & is_wide;
		__m128i tops = _mm_blendv_epi8(
			classes, (classes & _mm_set1_epi8(3)) | _mm_set1_epi8(4), is_wide);
		/* Multiplying adds each byte to all those above it. */
		uint64_t ends = (uint64_t)_mm_cvtsi128_si64(widths) * 0x0101010101010101;
		uint64_t starts = (ends << 8) + next % 8 * 0x0101010101010101;
		__m256i start = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)starts));
		__m256i width = _mm256_cvtepu8_epi32(widths);
		__m256i words = _mm256_loadu_si256((const void *)(bits + next / 8));
		__m256i word = _mm256_srli_epi32(start, 5), shift = start & thirty_one;
		__m256i low = _mm256_permutevar8x32_epi32(words, word);
		__m256i high = _mm256_permutevar8x32_epi32(words, _mm256_add_epi32(word, one));
		__m256i rest = _mm256_srlv_epi32(low, shift) |
			       _mm256_sllv_epi32(_mm256_add_epi32(high, high), shift ^ thirty_one);

		rest &= _mm256_sub_epi32(_mm256_sllv_epi32(one, width), one);
		_mm256_storeu_si256((void *)(codes + at),
				    _mm256_sllv_epi32(_mm256_cvtepu8_epi32(tops), width) | rest);
		next += ends >> 56;
	}
	*bit = next;
	return at;
}

#endif

size_t tdat_read_codes(struct tdat_span symbols, const uint8_t *bits, uint64_t *bit,
		       uint32_t *codes)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return read_codes(symbols, bits, bit, codes);
#endif
	return 0;
}

size_t tdat_read_short_varints(struct tdat_span bytes, uint32_t *numbers, size_t room, size_t *done)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return read_short_varints(bytes, numbers, room, done);
#endif
	return *done = 0;
}
