// SPDX-License-Identifier: MIT
/* An input with the magic of columns is decoded. Any other is pages, which must come back. */
#include "codec/codec.h"
#include "codec/columns/decoder.h"
#include "codec/columns/encoder.h"
#include "support/fuzz.h"

/* The plain size and the layout, which a file would state elsewhere too. */
static size_t read_claims(struct tdat_span stored, struct tdat_page_layout *layout)
{
	struct tdat_scanner scan = tdat_scanner_over(stored, 0, false);
	size_t size;

	tdat_scan_skip(&scan, TDAT_COLUMNS_HEADER_SIZE, "");
	size = tdat_scan_varint(&scan, TDAT_COLUMNS_MAX_PLAIN_SIZE, "");
	layout->page_size = tdat_scan_varint(&scan, size, "");
	layout->long_size = tdat_scan_varint(&scan, 8, "");
	layout->big_endian = tdat_scan_varint(&scan, 1, "");
	return succeeded(tdat_scanner_finish(&scan)) ? size : 0;
}

/* The input's size says which types are read, so that it is one or many. */
static uint64_t some_words(const void *context, uint16_t id)
{
	const size_t size = *(const size_t *)context;

	if (id % (size % 16 + 1) != size / 16 % 2)
		return 0;
	return size / 32 % 2 ? 0x56 : 0x3c0;
}

static void compare(const struct tdat_outline *outline, const struct tdat_needs *needs,
		    const struct tdat_page_layout *layout, const uint8_t *partial,
		    struct tdat_span whole)
{
	const struct tdat_outline_event *event = outline->events;
	const struct tdat_outline_event *end =
		event + outline->stretches[outline->stretch_count - 1].end;
	struct tdat_page_walk walk;
	struct tdat_record record;

	for (size_t page = 0; page < whole.size; page += layout->page_size) {
		tdat_page_begin(&walk, layout, (const uint8_t *)whole.data + page);
		while (tdat_page_next(&walk, &record)) {
			const uint16_t id = tdat_record_id(&record, layout);
			const uint64_t words = needs->words(needs->context, id);

			while (needs->skips && event < end &&
			       !needs->words(needs->context, event->id))
				event++;
			if (needs->skips && !words)
				continue;
			require(event < end && event->time == record.time);
			require(event->size == record.size && event->id == id);
			for (size_t at = 0; at < record.size; at++)
				require(!(words & tdat_word_bit(at)) ||
					partial[event->offset + at] == record.data[at]);
			event++;
		}
		require(!walk.fault);
	}
	require(needs->skips || event == end);
}

/* @expected may be NULL. */
static void decode(struct tdat_span stored, const uint8_t *expected)
{
	const struct tdat_needs needs = { some_words, &stored.size, .skips = stored.size / 64 % 2 };
	TDAT_AUTO(tdat_codec_release)
	struct tdat_codec codec = { .compression = TDAT_COMPRESSION_COLUMNS };
	struct tdat_page_layout layout = { 0 };
	size_t size = read_claims(stored, &layout);
	uint8_t *whole = malloc(size + !size), *partial = malloc(size + !size);
	bool is_sound = succeeded(tdat_codec_decompress(&codec, stored, whole, size));
	struct tdat_outline outline;
	bool is_outlined = succeeded(
		tdat_codec_outline(&codec, stored, &layout, &needs, partial, size, &outline));

	require(!expected || (is_sound && memcmp(whole, expected, size) == 0));
	require(is_outlined || !is_sound);
	if (is_sound && outline.events)
		compare(&outline, &needs, &layout, partial, (struct tdat_span){ whole, size });
	free(whole);
	free(partial);
}

static void encode(const uint8_t *data, size_t size)
{
	TDAT_AUTO(tdat_columns_encoder_release) struct tdat_columns_encoder encoder = { 0 };
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer stored = { 0 };
	const struct tdat_page_layout layout = { .page_size = size < 4096 ? 64 : 4096,
						 .long_size = size & 1 ? 4 : 8,
						 .big_endian = size & 2 };
	const struct tdat_span pages = { data, size - size % layout.page_size };

	require(succeeded(tdat_columns_encode(&encoder, 1, &layout, pages, &stored)));
	if (stored.size)
		decode(tdat_buffer_span(&stored), data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (tdat_columns_has_magic((struct tdat_span){ data, size }))
		decode((struct tdat_span){ data, size }, NULL);
	else
		encode(data, size);
	return 0;
}
