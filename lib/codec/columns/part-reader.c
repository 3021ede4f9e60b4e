// SPDX-License-Identifier: MIT
#include "codec/columns/part-reader.h"

#include "codec/columns/vector.h"

/* No pack holds more than so many times its chunk's plain size. */
#define MAX_PACK_RATIO 2
/* So many symbols are decoded between two checks that their bits are there. */
#define SYMBOL_BATCH ((size_t)256)
#define SYMBOL_GROUP sizeof(uint64_t)
/* So many references are checked at once. */
#define REFERENCE_BATCH 16

void tdat_part_reader_release(struct tdat_part_reader *reader)
{
	tdat_buffer_release(&reader->symbols);
	tdat_buffer_release(&reader->bits);
}

struct tdat_error *tdat_columns_error(const char *what)
{
	return tdat_error_new(TDAT_ERR_DAMAGED, "%s is not valid", what);
}

uint64_t tdat_scan_varint(struct tdat_scanner *scan, uint64_t max, const char *what)
{
	const uint8_t *bytes = scan->window.data;
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64 && tdat_scanner_left(scan); shift += 7) {
		uint8_t byte = bytes[scan->offset++ - scan->window_offset];

		if (shift == 63 && byte > 1)
			break;
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80 && value <= max)
			return value;
		if (byte < 0x80)
			break;
	}
	if (!scan->error)
		tdat_scanner_fail(scan, tdat_columns_error(what));
	return 0;
}

struct tdat_pack tdat_scan_pack(struct tdat_scanner *scan, size_t plain_size)
{
	size_t size = (size_t)tdat_scan_varint(scan, MAX_PACK_RATIO * plain_size, "a pack's size");
	size_t frame_size = (size_t)tdat_scan_varint(scan, size, "a frame's size");

	return (struct tdat_pack){ tdat_scan_bytes(scan, frame_size ?: size, "a pack"), size,
				   frame_size > 0 };
}

struct tdat_series tdat_scan_series(struct tdat_scanner *scan, size_t plain_size)
{
	struct tdat_series series;

	series.step = tdat_scan_varint(scan, UINT32_MAX, "a step") << 32;
	series.step |= tdat_scan_varint(scan, UINT32_MAX, "a step");
	series.symbols = tdat_scan_pack(scan, plain_size);
	series.bits = tdat_scan_bytes(scan, tdat_scan_varint(scan, UINT32_MAX, "a series' size"),
				      "a series");
	return series;
}

struct tdat_error *tdat_read_pack(struct tdat_part_reader *reader, const struct tdat_pack *pack,
				  struct tdat_buffer *out)
{
	struct tdat_error *err;

	if ((err = tdat_buffer_resize(out, pack->size)))
		return err;
	if (pack->is_frame)
		return tdat_codec_decompress(reader->zstd, pack->stored, out->data, pack->size);
	memcpy(out->data, pack->stored.data, pack->size);
	return NULL;
}

struct tdat_error *tdat_read_list(struct tdat_part_reader *reader, const struct tdat_pack *list,
				  uint32_t *numbers, size_t count)
{
	struct tdat_error *err = tdat_read_pack(reader, list, &reader->symbols);
	const uint8_t *bytes = reader->symbols.data;
	uint64_t number = 0;
	unsigned int shift = 0;
	size_t at, done;

	if (err)
		return err;
	at = tdat_read_short_varints(tdat_buffer_span(&reader->symbols), numbers, count, &done);
	for (; at < list->size && done < count && shift < 64; at++) {
		/* A higher shift could lose bits, and any that are set there are too many. */
		number |= (uint64_t)(bytes[at] & 0x7f) << MIN(shift, 32);
		shift += 7;
		if (number > UINT32_MAX)
			break;
		if (bytes[at] < 0x80) {
			numbers[done++] = (uint32_t)number;
			number = shift = 0;
		}
	}
	return at == list->size && done == count ? NULL : tdat_columns_error("a list");
}

/* Number the next REFERENCE_BATCH from 0, if all are to known things. This compiles to vectors. */
static inline bool take_known_references(uint32_t *numbers, uint32_t known)
{
	uint32_t unknown = 0;

	for (size_t i = 0; i < REFERENCE_BATCH; i++)
		unknown |= -(uint32_t)(numbers[i] - 1 >= known);
	if (unknown)
		return false;
	for (size_t i = 0; i < REFERENCE_BATCH; i++)
		numbers[i]--;
	return true;
}

struct tdat_error *tdat_read_references(struct tdat_part_reader *reader,
					const struct tdat_pack *list, uint32_t *numbers,
					size_t count, size_t *distinct)
{
	struct tdat_error *err = tdat_read_list(reader, list, numbers, count);
	uint32_t known = 0;

	if (err)
		return err;
	for (size_t first = 0; first < count; first += REFERENCE_BATCH) {
		const size_t end = MIN(first + REFERENCE_BATCH, count);

		if (end - first == REFERENCE_BATCH && take_known_references(numbers + first, known))
			continue;
		for (size_t i = first; i < end; i++) {
			const uint32_t number = numbers[i];

			if (unlikely(number > known))
				return tdat_columns_error("a reference");
			known += !number;
			numbers[i] = (number ?: known) - 1;
		}
	}
	*distinct = known;
	return NULL;
}

/* @bits has TDAT_BITS_SLACK bytes after the last that the symbols can ask for. */
static void read_codes(struct tdat_span symbols, const uint8_t *bits, uint64_t *bit,
		       uint32_t *codes)
{
	const uint8_t *symbol = symbols.data;
	size_t i = tdat_read_codes(symbols, bits, bit, codes);
	uint64_t next = *bit;

	for (; i < symbols.size; i++) {
		const uint32_t class = symbol[i] % TDAT_SYMBOL_CORRECTS;
		const uint32_t is_wide = -(uint32_t)(class >= TDAT_EXACT_CLASSES);
		const uint32_t width = (class / 4 - 2) & is_wide;
		const uint32_t top = class - ((4 * width + 4) & is_wide);
		const uint32_t rest = (uint32_t)(tdat_load64(bits + next / 8, false) >> next % 8);

		codes[i] = top << width | (rest & ((1u << width) - 1));
		next += width;
	}
	*bit = next;
}

struct series_state {
	uint64_t step;
	uint32_t *number;
	uint32_t fraction;
	uint32_t correction;
};

static TDAT_ALWAYS_INLINE uint64_t sum_of(const struct series_state *state,
					  enum tdat_series_kind kind, uint32_t code)
{
	uint64_t steps = kind == TDAT_SERIES_SIGNED ? (uint64_t)(int32_t)tdat_unzigzag(code) : code;

	return (kind == TDAT_SERIES_CLOCK ? state->fraction : TDAT_STEP_HALF) + steps * state->step;
}

/* Any symbol, without a branch: a correction writes a number that the next symbol replaces. */
static TDAT_ALWAYS_INLINE void take_symbol(struct series_state *state, enum tdat_series_kind kind,
					   uint8_t symbol, uint32_t code)
{
	uint32_t corrects = -(uint32_t)(symbol / TDAT_SYMBOL_CORRECTS);
	uint64_t sum = sum_of(state, kind, code);

	*state->number = (uint32_t)(sum >> 32) + state->correction;
	state->number += corrects + 1;
	if (kind == TDAT_SERIES_CLOCK && !corrects)
		state->fraction = state->correction ? tdat_corrected_fraction(state->correction)
						    : (uint32_t)sum;
	state->correction = tdat_unzigzag(code) & corrects;
}

/* Whether the next SYMBOL_GROUP symbols are there, and need no correction. */
static inline bool is_uncorrected(const struct series_state *state, const uint8_t *symbols,
				  size_t count)
{
	return count >= SYMBOL_GROUP && !state->correction &&
	       !(tdat_load64(symbols, false) & TDAT_SYMBOL_CORRECTS * 0x0101010101010101u);
}

static TDAT_ALWAYS_INLINE void take_symbols(struct series_state *out, enum tdat_series_kind kind,
					    const uint8_t *symbols, const uint32_t *codes,
					    size_t count)
{
	struct series_state state = *out;

	for (size_t i = 0; i < count; i += SYMBOL_GROUP) {
		if (!is_uncorrected(&state, symbols + i, count - i)) {
			for (size_t j = i; j < MIN(i + SYMBOL_GROUP, count); j++)
				take_symbol(&state, kind, symbols[j], codes[j]);
			continue;
		}
#pragma GCC unroll 8
		for (size_t j = 0; j < SYMBOL_GROUP; j++) {
			uint64_t sum = sum_of(&state, kind, codes[i + j]);

			*state.number++ = (uint32_t)(sum >> 32);
			state.fraction = (uint32_t)sum;
		}
	}
	*out = state;
}

struct tdat_error *tdat_read_series_up_to(struct tdat_part_reader *reader,
					  const struct tdat_series *series,
					  enum tdat_series_kind kind, uint32_t *numbers,
					  size_t *count)
{
	const size_t symbol_count = series->symbols.size, bit_count = series->bits.size * 8;
	const uint32_t *limit = numbers + *count;
	struct series_state state = { .step = series->step,
				      .number = numbers,
				      .fraction = TDAT_STEP_HALF };
	const uint8_t *symbol, *end;
	uint64_t bit = 0;
	struct tdat_error *err;

	reader->bits.size = 0;
	tdat_buffer_put(&reader->bits, series->bits.data, series->bits.size);
	tdat_buffer_put_zeros(&reader->bits,
			      MIN(symbol_count, SYMBOL_BATCH) * TDAT_WORD + TDAT_BITS_SLACK);
	if ((err = tdat_buffer_error(&reader->bits)) ||
	    (err = tdat_read_pack(reader, &series->symbols, &reader->symbols)))
		return err;
	symbol = reader->symbols.data;
	end = symbol + symbol_count;
	while (symbol < end && state.number < limit && bit <= bit_count) {
		size_t batch = MIN((size_t)MIN(end - symbol, limit - state.number), SYMBOL_BATCH);
		uint32_t codes[SYMBOL_BATCH];

		read_codes((struct tdat_span){ symbol, batch }, reader->bits.data, &bit, codes);
		if (kind == TDAT_SERIES_CLOCK)
			take_symbols(&state, TDAT_SERIES_CLOCK, symbol, codes, batch);
		else if (kind == TDAT_SERIES_SIGNED)
			take_symbols(&state, TDAT_SERIES_SIGNED, symbol, codes, batch);
		else
			take_symbols(&state, TDAT_SERIES_UNSIGNED, symbol, codes, batch);
		symbol += batch;
	}
	*count = (size_t)(state.number - numbers);
	if (symbol < end || (symbol_count && end[-1] >= TDAT_SYMBOL_CORRECTS) ||
	    (bit + 7) / 8 != series->bits.size)
		return tdat_columns_error("a series");
	return NULL;
}

struct tdat_error *tdat_read_series(struct tdat_part_reader *reader,
				    const struct tdat_series *series, enum tdat_series_kind kind,
				    uint32_t *numbers, size_t count)
{
	size_t found = count;
	struct tdat_error *err = tdat_read_series_up_to(reader, series, kind, numbers, &found);

	return err || found == count ? err : tdat_columns_error("a series' length");
}
