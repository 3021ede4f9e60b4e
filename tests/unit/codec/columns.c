// SPDX-License-Identifier: MIT
/* The codec "columns", on made-up pages of every layout. */
#include <stdio.h>

#include "codec/codec.h"
#include "codec/columns/decoder.h"
#include "codec/columns/encoder.h"
#include "codec/columns/tick.h"
#include "support/raw-page.h"
#include "support/unit.h"

#define IDS 5
#define LARGEST_RECORD 160

/* A made-up CPU, whose fields behave as those of real events do. */
struct machine {
	struct raw_page page;
	uint64_t seed;
	double tick;
	uint64_t ticks, time;
	uint64_t last_times[IDS];
	uint32_t pid, pointer;
	bool is_odd; /* its pages have all that a page may have */
};

struct sample {
	struct tdat_page_layout layout;
	struct tdat_buffer pages, stored, back;
	struct tdat_codec codec;
	size_t events;
};

static void sample_release(struct sample *sample)
{
	tdat_buffer_release(&sample->pages);
	tdat_buffer_release(&sample->stored);
	tdat_buffer_release(&sample->back);
	tdat_codec_release(&sample->codec);
}

static uint32_t pass_time(struct machine *machine)
{
	uint64_t before = machine->time;

	machine->ticks += 20 + random_below(&machine->seed, 256);
	machine->time = (uint64_t)((double)machine->ticks * machine->tick);
	return (uint32_t)(machine->time - before);
}

static uint32_t any_function(struct machine *machine)
{
	return 0x81000000 + 977 * random_below(&machine->seed, 120);
}

static void add_event(struct machine *machine)
{
	struct raw_page *page = &machine->page;
	uint32_t id = random_below(&machine->seed, IDS), delta = pass_time(machine);
	uint32_t words = id ? 4 : 4 + 10 * random_below(&machine->seed, 4), field;

	if (!random_below(&machine->seed, 4))
		machine->pid = 300 + random_below(&machine->seed, 500);
	if (id == 1)
		field = (uint32_t)(machine->time - machine->last_times[1]) + 3;
	else if (id == 2)
		field = (uint32_t)machine->last_times[3] - random_below(&machine->seed, 8);
	else if (id == 3)
		field = machine->pointer += 64 * random_below(&machine->seed, 9) - 192;
	else if (id == 4)
		field = any_function(machine);
	else
		field = (uint32_t)next_random(&machine->seed) >> 9;
	machine->last_times[id] = machine->time;

	raw_page_header(page, words > TDAT_RECORD_MAX_SHORT ? 0 : words, delta);
	if (words > TDAT_RECORD_MAX_SHORT)
		raw_page_word(page, 4 * words + 4);
	tdat_buffer_put_number(&page->bytes, 2, id);
	tdat_buffer_put_number(&page->bytes, 2, random_below(&machine->seed, 2));
	raw_page_word(page, machine->pid);
	raw_page_word(page, field);
	raw_page_word(page, id == 4 ? any_function(machine) : 0);
	tdat_buffer_put_zeros(&page->bytes, 4 * (words - 4));
}

static void add_other(struct machine *machine)
{
	uint32_t type = TDAT_RECORD_PADDING + random_below(&machine->seed, 3);
	uint32_t filling = type == TDAT_RECORD_PADDING ? random_below(&machine->seed, 6) : 0;

	raw_page_header(&machine->page, type, 1 + random_below(&machine->seed, 1 << 26));
	raw_page_word(&machine->page, type == TDAT_RECORD_PADDING
					      ? 4 + 4 * filling
					      : (uint32_t)next_random(&machine->seed));
	while (filling--)
		raw_page_word(&machine->page, (uint32_t)next_random(&machine->seed));
}

static size_t add_page(struct machine *machine)
{
	const bool is_short = machine->is_odd && !random_below(&machine->seed, 8);
	const bool has_loss = machine->is_odd && !random_below(&machine->seed, 4);
	struct raw_page *page = &machine->page;
	size_t events = 0;

	pass_time(machine);
	raw_page_begin(page, machine->time);
	while (raw_page_room(page) >= LARGEST_RECORD && !(is_short && events == 2)) {
		if (machine->is_odd && !random_below(&machine->seed, 40)) {
			add_other(machine);
		} else {
			add_event(machine);
			events++;
		}
	}
	raw_page_end(page, has_loss ? TDAT_COMMIT_LOST | TDAT_COMMIT_LOST_STORED : 0,
		     has_loss ? 77 : 0);
	if (machine->is_odd && !is_short)
		page->bytes.data[page->bytes.size - 1] = (uint8_t)next_random(&machine->seed);
	return events;
}

static void make_sample(struct sample *sample, uint64_t seed, size_t size, double tick, bool is_odd)
{
	struct machine machine = { .seed = seed + 1, .tick = tick, .is_odd = is_odd };

	*sample = (struct sample){
		.layout = { .page_size = is_odd ? 512u << seed / 4 % 8 : 4096,
			    .long_size = seed & 1 ? 4 : 8,
			    .big_endian = seed & 2 },
		.codec.compression = TDAT_COMPRESSION_COLUMNS,
	};
	machine.ticks = (uint64_t)1 << 33;
	machine.page.layout = sample->layout;
	while (machine.page.bytes.size < size)
		sample->events += add_page(&machine);
	sample->pages = machine.page.bytes;
	assert_ok(tdat_buffer_resize(&sample->back, sample->pages.size));
}

/* Not through the codec, which would hide a fault of the encoder's by falling back. */
static void encode(struct sample *sample)
{
	TDAT_AUTO(tdat_columns_encoder_release) struct tdat_columns_encoder encoder = { 0 };

	assert_ok(tdat_columns_encode(&encoder, 1, &sample->layout,
				      tdat_buffer_span(&sample->pages), &sample->stored));
	ck_assert(tdat_columns_has_magic(tdat_buffer_span(&sample->stored)));
}

static struct tdat_error *decode(struct sample *sample)
{
	memset(sample->back.data, 0xa5, sample->back.size);
	return tdat_codec_decompress(&sample->codec, tdat_buffer_span(&sample->stored),
				     sample->back.data, sample->back.size);
}

static void assert_comes_back(struct sample *sample)
{
	assert_ok(decode(sample));
	ck_assert(memcmp(sample->back.data, sample->pages.data, sample->pages.size) == 0);
}

static struct tdat_outline outline_of(struct sample *sample, const struct tdat_needs *needs)
{
	struct tdat_outline outline;

	memset(sample->back.data, 0xa5, sample->back.size);
	assert_ok(tdat_codec_outline(&sample->codec, tdat_buffer_span(&sample->stored),
				     &sample->layout, needs, sample->back.data, sample->back.size,
				     &outline));
	return outline;
}

/* @context has the words of each type. */
static uint64_t words_by_id(const void *context, uint16_t id)
{
	return id < IDS ? ((const uint64_t *)context)[id] : 0;
}

START_TEST(every_byte_comes_back)
{
	static const double ticks[] = { 1, 10.014941, 125.0 / 3, 1000, 2.5 };
	TDAT_AUTO(sample_release) struct sample sample;

	make_sample(&sample, _i, _i % 3 ? 128 * KIB : 32 * KIB, ticks[_i % ARRAY_SIZE(ticks)],
		    true);
	encode(&sample);
	assert_comes_back(&sample);
}
END_TEST

/* A round trip would not show that both sides have changed. */
START_TEST(odd_pages_of_version_1_still_read)
{
	static const struct {
		const char *path;
		uint32_t crc;
	} chunks[] = {
		{ "tests/data/formats/little-endian.columns-1.chunk", 0x609b8e31 },
		{ "tests/data/formats/big-endian.columns-1.chunk", 0x6bfe2762 },
	};
	TDAT_AUTO(tdat_codec_release)
	struct tdat_codec codec = { .compression = TDAT_COMPRESSION_COLUMNS };
	static uint8_t stored[8 * KIB], pages[32 * KIB];
	FILE *file = fopen(chunks[_i].path, "re");
	size_t size;

	ck_assert_ptr_nonnull(file);
	size = fread(stored, 1, sizeof(stored), file);
	fclose(file);
	assert_ok(tdat_codec_decompress(&codec, (struct tdat_span){ stored, size }, pages,
					sizeof(pages)));
	ck_assert_uint_eq(tdat_crc32(0, (struct tdat_span){ pages, sizeof(pages) }),
			  chunks[_i].crc);
}
END_TEST

START_TEST(spoiled_pages_come_back_as_they_are)
{
	const struct tdat_needs needs = { .words = words_by_id, .context = (uint64_t[IDS]){ 0 } };
	TDAT_AUTO(sample_release) struct sample sample;
	uint64_t seed = _i;

	make_sample(&sample, _i % 16, 128 * KIB, 1, true);
	for (int i = 0; i < 12; i++)
		sample.pages.data[random_below(&seed, sample.pages.size)] = next_random(&seed);
	/* One page claims more than it can hold. */
	memset(sample.pages.data + sizeof(uint64_t), 0x7f, sample.layout.long_size);
	encode(&sample);
	assert_comes_back(&sample);
	ck_assert_ptr_null(outline_of(&sample, &needs).events);
	ck_assert(memcmp(sample.back.data, sample.pages.data, sample.pages.size) == 0);
}
END_TEST

START_TEST(what_does_not_fit_is_zstd)
{
	TDAT_AUTO(sample_release) struct sample sample;
	struct tdat_codec zstd = { .compression = TDAT_COMPRESSION_ZSTD };
	uint64_t seed = 1;

	make_sample(&sample, 0, _i == 2 ? TDAT_COLUMNS_MAX_PLAIN_SIZE + 1 : 64 * KIB, 1, false);
	sample.layout.old_format = _i == 0;
	for (size_t i = 0; _i == 1 && i < sample.pages.size; i++)
		sample.pages.data[i] = next_random(&seed);
	assert_ok(tdat_codec_compress_pages(&sample.codec, 1, &sample.layout,
					    tdat_buffer_span(&sample.pages), &sample.stored));
	assert_comes_back(&sample);
	assert_ok(tdat_codec_decompress(&zstd, tdat_buffer_span(&sample.stored), sample.back.data,
					sample.back.size));
	tdat_codec_release(&zstd);
}
END_TEST

START_TEST(every_kind_of_column_is_chosen)
{
	TDAT_AUTO(sample_release) struct sample sample;
	struct tdat_codec zstd = { .compression = TDAT_COMPRESSION_ZSTD };
	struct tdat_columns_decoder decoder = { .reader.zstd = &zstd };
	unsigned int kinds = 0;

	make_sample(&sample, _i, 256 * KIB, 1, false);
	encode(&sample);
	assert_ok(tdat_columns_lay_out(&decoder, tdat_buffer_span(&sample.stored), NULL,
				       sample.back.data, sample.back.size));
	for (size_t i = 0; i < decoder.column_count; i++)
		kinds |= 1u << decoder.columns[i].kind;
	ck_assert_uint_eq(kinds, (2u << TDAT_STORED_MOMENT) - 1);
	tdat_columns_decoder_release(&decoder);
	tdat_codec_release(&zstd);
}
END_TEST

START_TEST(tick_of_a_clock_is_found)
{
	static const double ticks[] = { 1, 10.014941, 20, 125.0 / 3, 1e9 / 19.2e6, 1e9 / 32768 };
	struct machine machine = { .seed = 1, .tick = ticks[_i] };
	uint32_t differences[4000];

	for (size_t i = 0; i < ARRAY_SIZE(differences); i++)
		differences[i] = pass_time(&machine);
	ck_assert_double_eq_tol((double)tdat_tick_find(differences, ARRAY_SIZE(differences)) /
					TDAT_STEP_ONE,
				ticks[_i], 1e-5);
}
END_TEST

/* Vector instructions stop at the first number of three bytes, and leave the rest to plain ones. */
START_TEST(lists_read_alike_on_either_path)
{
	TDAT_AUTO(tdat_part_writer_release) struct tdat_part_writer writer = { .level = 1 };
	TDAT_AUTO(tdat_codec_release)
	struct tdat_codec zstd = { .compression = TDAT_COMPRESSION_ZSTD };
	TDAT_AUTO(tdat_part_reader_release) struct tdat_part_reader reader = { .zstd = &zstd };
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer stored = { 0 };
	uint32_t numbers[200], back[ARRAY_SIZE(numbers)];
	struct tdat_scanner scan;
	struct tdat_pack list;
	uint64_t seed = _i;

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		numbers[i] = random_below(&seed, 1u << random_below(&seed, 15));
	numbers[_i * 11] = _i % 2 ? 1 << 14 : UINT32_MAX;
	tdat_put_list(&writer, numbers, ARRAY_SIZE(numbers), &stored);
	scan = tdat_scanner_over(tdat_buffer_span(&stored), 0, false);
	list = tdat_scan_pack(&scan, KIB);
	assert_ok(tdat_read_list(&reader, &list, back, ARRAY_SIZE(back)));
	ck_assert_mem_eq(back, numbers, sizeof(numbers));
	assert_fails(tdat_read_list(&reader, &list, back, 100), TDAT_ERR_DAMAGED, "list");
}
END_TEST

START_TEST(numbers_that_overflow_are_damage)
{
	TDAT_AUTO(tdat_part_reader_release) struct tdat_part_reader reader = { 0 };
	static const uint8_t two_to_64[] = "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x02";
	static const uint8_t two_to_32[] = "\x80\x80\x80\x80\x10";
	struct tdat_pack lists[] = { { { two_to_32, 5 }, .size = 5 },
				     { { two_to_64, 10 }, .size = 10 } };
	struct tdat_scanner scan = tdat_scanner_over(lists[1].stored, 0, false);
	uint32_t number;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		assert_fails(tdat_read_list(&reader, &lists[i], &number, 1), TDAT_ERR_DAMAGED,
			     "list");
	tdat_scan_varint(&scan, UINT64_MAX, "a number");
	assert_fails(tdat_scanner_finish(&scan), TDAT_ERR_DAMAGED, "a number");
}
END_TEST

/* Vector instructions take symbols by eights, so short series are left to plain ones. */
START_TEST(series_read_alike_on_either_path)
{
	TDAT_AUTO(tdat_part_writer_release)
	struct tdat_part_writer writer = { .level = 1, .tick = TDAT_STEP_ONE * 10015 / 1000 };
	TDAT_AUTO(tdat_codec_release)
	struct tdat_codec zstd = { .compression = TDAT_COMPRESSION_ZSTD };
	TDAT_AUTO(tdat_part_reader_release) struct tdat_part_reader reader = { .zstd = &zstd };
	const enum tdat_series_kind kind = _i % 3;
	const size_t length = _i % 2 ? 3 : 900;
	uint32_t numbers[900], back[ARRAY_SIZE(numbers)];
	uint64_t seed = _i + 1;

	/* Of any width; all of the widest; or near the ticks. */
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		numbers[i] = (uint32_t)next_random(&seed) >> (_i / 6 ? 0 : random_below(&seed, 32));
		if (_i / 6 == 2)
			numbers[i] = (uint32_t)(numbers[i] % 5000 * 10.015);
	}
	for (size_t first = 0; first < ARRAY_SIZE(numbers); first += length) {
		TDAT_AUTO(tdat_buffer_release) struct tdat_buffer stored = { 0 };
		struct tdat_scanner scan;
		struct tdat_series series;

		tdat_put_series(&writer, kind, numbers + first, length, &stored);
		scan = tdat_scanner_over(tdat_buffer_span(&stored), 0, false);
		series = tdat_scan_series(&scan, KIB);
		assert_ok(tdat_read_series(&reader, &series, kind, back + first, length));
	}
	ck_assert_mem_eq(back, numbers, sizeof(numbers));
}
END_TEST

/* Goes through an outline beside a walk over the pages. */
struct comparison {
	const struct sample *sample;
	const struct tdat_needs *needs;
	const struct tdat_outline_event *event;
	struct tdat_record left_out; /* the last record, if it was */
	bool starts_stretch;
};

static void expect_event(struct comparison *comparison, const struct tdat_record *record)
{
	const struct sample *sample = comparison->sample;
	const struct tdat_outline_event *event = comparison->event++;
	const uint64_t words = words_by_id(comparison->needs->context, event->id);
	const ptrdiff_t offset = record->data - sample->pages.data;
	bool is_same = event->time == record->time && event->size == record->size &&
		       event->id == tdat_record_id(record, &sample->layout) &&
		       (!(words & TDAT_IN_PLACE) || event->offset == (size_t)offset);

	for (size_t at = 0; is_same && at < record->size; at++)
		is_same = !(words & tdat_word_bit(at)) ||
			  sample->back.data[event->offset + at] == record->data[at];
	if (!is_same)
		ck_abort_msg("the event at %td differs", offset);
}

static void compare_record(struct comparison *comparison, const struct tdat_record *record)
{
	const struct tdat_needs *needs = comparison->needs;

	comparison->left_out = (struct tdat_record){ 0 };
	if (!needs->skips || comparison->starts_stretch ||
	    words_by_id(needs->context, tdat_record_id(record, &comparison->sample->layout)))
		expect_event(comparison, record);
	else
		comparison->left_out = *record;
	comparison->starts_stretch = false;
}

static void end_stretch(struct comparison *comparison, const struct tdat_outline_event *end)
{
	if (comparison->left_out.data)
		expect_event(comparison, &comparison->left_out);
	ck_assert_ptr_eq(comparison->event, end);
	comparison->left_out.data = NULL;
	comparison->starts_stretch = true;
}

static void check_outline(struct sample *sample, const struct tdat_needs *needs)
{
	const struct tdat_outline outline = outline_of(sample, needs);
	const struct tdat_outline_stretch *stretch = outline.stretches;
	struct comparison comparison = { sample, needs, outline.events, .starts_stretch = true };
	struct tdat_page_walk walk;
	struct tdat_record record;

	ck_assert_ptr_nonnull(outline.events);
	for (size_t at = 0; at < sample->pages.size; at += sample->layout.page_size) {
		tdat_page_begin(&walk, &sample->layout, sample->pages.data + at);
		if (at && walk.loss.marks)
			end_stretch(&comparison, outline.events + stretch++->end);
		if (!at || walk.loss.marks)
			ck_assert(stretch->loss.count == walk.loss.count &&
				  stretch->loss_time == walk.time);
		while (tdat_page_next(&walk, &record))
			compare_record(&comparison, &record);
	}
	end_stretch(&comparison, outline.events + stretch++->end);
	ck_assert_ptr_eq(stretch, outline.stretches + outline.stretch_count);
}

/* Of each type. The second word of all is in one column, and the type 0 has several sizes. */
static const uint64_t wishes[][IDS] = {
	{ 0 },
	{ [1] = 04, [3] = TDAT_ALL_WORDS },
	{ [0] = 02 },
	{ [1] = 06 },
	{ [2] = 016 },
	{ [2] = 04, [3] = 02 },
	{ [3] = (uint64_t)1 << 63 },
	{ [4] = 012 },
	{ [4] = 015 },
};

START_TEST(outline_has_what_is_needed)
{
	const struct tdat_needs needs = { words_by_id, wishes[_i / 4], .skips = _i % 3 };
	TDAT_AUTO(sample_release) struct sample sample;

	make_sample(&sample, _i, 128 * KIB, 1, true);
	encode(&sample);
	check_outline(&sample, &needs);

	/* A chunk that has other pages than its instance's is walked as those. */
	sample.layout.long_size ^= 4 ^ 8;
	ck_assert_ptr_null(outline_of(&sample, &needs).events);
	ck_assert(memcmp(sample.back.data, sample.pages.data, sample.pages.size) == 0);
}
END_TEST

static void seal(struct tdat_buffer *stored)
{
	struct tdat_span body = { stored->data + TDAT_COLUMNS_HEADER_SIZE,
				  stored->size - TDAT_COLUMNS_HEADER_SIZE };

	tdat_store32(stored->data + TDAT_COLUMNS_HEADER_SIZE - 4, tdat_crc32(0, body), false);
}

START_TEST(damage_shows)
{
	TDAT_AUTO(sample_release) struct sample sample;
	uint64_t seed = _i;
	size_t size;

	make_sample(&sample, 16 + _i, 16 * KIB, 10.5, true);
	encode(&sample);
	size = sample.stored.size;
	for (size_t at = 0; at < size; at += 1 + at / 200) {
		uint8_t bit = 1 << random_below(&seed, 8);
		struct tdat_error *err;

		sample.stored.data[at] ^= bit;
		assert_fails(decode(&sample), TDAT_ERR_DAMAGED, "");
		/* With a new checksum it may be another sound chunk. */
		seal(&sample.stored);
		err = decode(&sample);
		ck_assert(!err || tdat_error_is_damage(err));
		tdat_error_free(err);
		sample.stored.data[at] ^= bit;

		sample.stored.size = MAX(at, TDAT_COLUMNS_HEADER_SIZE);
		seal(&sample.stored);
		assert_fails(decode(&sample), TDAT_ERR_DAMAGED, "");
		sample.stored.size = size;
		seal(&sample.stored);
	}
	assert_comes_back(&sample);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, every_byte_comes_back, 0, 72);
	tcase_add_loop_test(tests, odd_pages_of_version_1_still_read, 0, 2);
	tcase_add_loop_test(tests, spoiled_pages_come_back_as_they_are, 0, 32);
	tcase_add_loop_test(tests, what_does_not_fit_is_zstd, 0, 3);
	tcase_add_loop_test(tests, every_kind_of_column_is_chosen, 0, 4);
	tcase_add_loop_test(tests, tick_of_a_clock_is_found, 0, 6);
	tcase_add_loop_test(tests, lists_read_alike_on_either_path, 0, 19);
	tcase_add_test(tests, numbers_that_overflow_are_damage);
	tcase_add_loop_test(tests, series_read_alike_on_either_path, 0, 18);
	tcase_add_loop_test(tests, outline_has_what_is_needed, 0, 4 * ARRAY_SIZE(wishes));
	tcase_add_loop_test(tests, damage_shows, 0, 4);
}
