// SPDX-License-Identifier: MIT
/* The decoder's first step: the shape, time and place of each event, and the pages around them. */
#include "base/limits.h"
#include "codec/columns/decoder.h"

#define MAX_DELTA ((1u << TDAT_DELTA_BITS) - 1)

void tdat_columns_decoder_release(struct tdat_columns_decoder *decoder)
{
	tdat_part_reader_release(&decoder->reader);
	tdat_buffer_release(&decoder->bytes);
	free(decoder->shapes.items);
	free(decoder->slots.items);
	free(decoder->templates.items);
	free(decoder->event_templates.items);
	free(decoder->deltas.items);
	free(decoder->rows.items);
	free(decoder->events.items);
	free(decoder->stretches.items);
	free(decoder->values.items);
	free(decoder->scratch.items);
}

bool tdat_columns_has_magic(struct tdat_span stored)
{
	return stored.size >= TDAT_COLUMNS_MAGIC_SIZE &&
	       memcmp(stored.data, TDAT_COLUMNS_MAGIC, TDAT_COLUMNS_MAGIC_SIZE) == 0;
}

static uint32_t scan_u32(struct tdat_scanner *scan, size_t max, const char *what)
{
	return (uint32_t)tdat_scan_varint(scan, max, what);
}

static void require(struct tdat_scanner *scan, bool holds, const char *what)
{
	if (!holds && !scan->error)
		tdat_scanner_fail(scan, tdat_columns_error(what));
}

static struct tdat_error *finish(struct tdat_scanner *scan, const char *what)
{
	require(scan, !tdat_scanner_left(scan), what);
	return tdat_scanner_finish(scan);
}

static struct tdat_error *check_header(struct tdat_scanner *scan, struct tdat_span stored)
{
	uint32_t crc;
	uint8_t version;

	tdat_scan_skip(scan, TDAT_COLUMNS_MAGIC_SIZE, "the magic");
	version = tdat_scan_u8(scan, "the version");
	crc = tdat_scan_u32(scan, "the checksum");
	if (scan->error)
		return tdat_scanner_finish(scan);
	/* The file's header has the version too, so another one here is damage. */
	if (version != TDAT_COLUMNS_VERSION)
		return tdat_columns_error("the version");
	if (tdat_crc32(0, (struct tdat_span){ (const uint8_t *)stored.data + scan->offset,
					      stored.size - TDAT_COLUMNS_HEADER_SIZE }) != crc)
		return tdat_error_new(TDAT_ERR_DAMAGED, "the checksum does not match");
	return NULL;
}

static void scan_column(struct tdat_scanner *scan, size_t size, struct tdat_stored_column *column)
{
	*column = (struct tdat_stored_column){ .kind = scan_u32(scan, TDAT_STORED_MOMENT,
								"a column's kind") };
	if (column->kind == TDAT_STORED_DICTIONARY || column->kind == TDAT_STORED_MOMENT)
		column->list = tdat_scan_pack(scan, size);
	if (column->kind == TDAT_STORED_RECENT)
		column->distances = tdat_scan_series(scan, size);
	column->series = tdat_scan_series(scan, size);
}

static struct tdat_error *find_parts(struct tdat_columns_decoder *decoder, struct tdat_span stored,
				     size_t size)
{
	struct tdat_scanner scan = tdat_scanner_over(stored, 0, false);
	struct tdat_page_layout *layout = &decoder->layout;
	struct tdat_error *err;

	if ((err = check_header(&scan, stored)))
		return err;
	decoder->plain_size = scan_u32(&scan, TDAT_COLUMNS_MAX_PLAIN_SIZE, "the plain size");
	require(&scan, decoder->plain_size == size, "the plain size");
	layout->page_size = scan_u32(&scan, size, "the page size");
	require(&scan, layout->page_size >= TDAT_MIN_PAGE_SIZE && size % layout->page_size == 0,
		"the page size");
	layout->long_size = (uint8_t)scan_u32(&scan, 8, "the size of long");
	require(&scan, layout->long_size == 4 || layout->long_size == 8, "the size of long");
	layout->big_endian = scan_u32(&scan, 1, "the byte order");
	decoder->event_count = scan_u32(&scan, size / (2 * TDAT_WORD), "the count of events");
	require(&scan, decoder->event_count, "the count of events");
	decoder->column_count = scan_u32(&scan, TDAT_MAX_COLUMNS, "the count of columns");

	decoder->parts.shapes = tdat_scan_pack(&scan, size);
	decoder->parts.frames = tdat_scan_pack(&scan, size);
	decoder->parts.differences = tdat_scan_series(&scan, size);
	decoder->parts.references = tdat_scan_pack(&scan, size);
	decoder->parts.template_shapes = tdat_scan_pack(&scan, size);
	decoder->parts.templates = tdat_scan_pack(&scan, size);
	for (size_t i = 0; i < decoder->column_count; i++)
		scan_column(&scan, size, &decoder->columns[i]);
	return finish(&scan, "the chunk's end");
}

static void scan_slots(struct tdat_columns_decoder *decoder, struct tdat_scanner *scan,
		       const struct tdat_shape *shape)
{
	for (uint32_t i = 0, least = 0; i < shape->slot_count && !scan->error; i++) {
		uint32_t offset = scan_u32(scan, shape->size, "a slot") * TDAT_WORD;
		uint32_t column = scan_u32(scan, TDAT_MAX_COLUMNS, "a slot");

		require(scan,
			offset >= least && offset < shape->size && column < decoder->column_count,
			"a slot");
		decoder->slots.items[decoder->slots.count++] =
			(struct tdat_slot){ (uint16_t)offset, (uint8_t)column };
		least = offset + TDAT_WORD;
	}
}

static void scan_shape(struct tdat_columns_decoder *decoder, struct tdat_scanner *scan)
{
	const struct tdat_needs *needs = decoder->needs;
	struct tdat_shape shape = { .first_slot = (uint32_t)decoder->slots.count };
	uint32_t header_words, words;

	shape.id = (uint16_t)scan_u32(scan, UINT16_MAX, "a shape");
	header_words = scan_u32(scan, 2, "a shape");
	words = scan_u32(scan,
			 header_words == 1 ? TDAT_RECORD_MAX_SHORT
					   : TDAT_COLUMNS_MAX_EVENT_SIZE / TDAT_WORD,
			 "a shape");
	shape.header_size = (uint8_t)(header_words * TDAT_WORD);
	shape.size = (uint16_t)(words * TDAT_WORD);
	shape.slot_count = (uint16_t)scan_u32(scan, words, "a shape");
	shape.needed_words = needs ? needs->words(needs->context, shape.id) : TDAT_ALL_WORDS;
	require(scan, header_words && words && decoder->shapes.count < decoder->event_count,
		"a shape");
	if (!tdat_array_reserve(&decoder->shapes, decoder->shapes.count + 1) ||
	    !tdat_array_reserve(&decoder->slots, decoder->slots.count + shape.slot_count + 1)) {
		tdat_scanner_fail(scan, tdat_error_nomem());
		return;
	}
	decoder->shapes.items[decoder->shapes.count++] = shape;
	scan_slots(decoder, scan, &shape);
}

static struct tdat_error *read_shapes(struct tdat_columns_decoder *decoder)
{
	struct tdat_scanner scan;
	struct tdat_error *err;

	if ((err = tdat_read_pack(&decoder->reader, &decoder->parts.shapes, &decoder->bytes)))
		return err;
	scan = tdat_scanner_over(tdat_buffer_span(&decoder->bytes), 0, false);
	decoder->shapes.count = decoder->slots.count = 0;
	while (tdat_scanner_left(&scan))
		scan_shape(decoder, &scan);
	return tdat_scanner_finish(&scan);
}

static struct tdat_error *read_templates(struct tdat_columns_decoder *decoder)
{
	uint32_t *shapes = decoder->deltas.items;
	struct tdat_error *err;
	size_t count, size = 0;

	if ((err = tdat_read_references(&decoder->reader, &decoder->parts.references,
					decoder->event_templates.items, decoder->event_count,
					&count)) ||
	    (err = tdat_read_list(&decoder->reader, &decoder->parts.template_shapes, shapes,
				  count)))
		return err;
	if (!tdat_array_reserve(&decoder->templates, count))
		return tdat_error_nomem();
	for (size_t i = 0; i < count; i++) {
		const struct tdat_shape *shape;

		if (shapes[i] >= decoder->shapes.count || size > decoder->plain_size)
			return tdat_columns_error("a template's shape");
		shape = &decoder->shapes.items[shapes[i]];
		decoder->templates.items[i] = (struct tdat_template){
			.shape = shapes[i],
			.offset = (uint32_t)size,
			.id = shape->id,
			.size = shape->size,
			.header_size = shape->header_size,
			.is_needed = shape->needed_words,
		};
		size += shape->size;
	}
	decoder->templates.count = count;
	return size == decoder->parts.templates.size ? NULL
						     : tdat_columns_error("the templates' size");
}

/* Goes through the pages. For an outline, each is written over the one before it. */
struct framer {
	struct tdat_columns_decoder *decoder;
	struct tdat_scanner scan;
	uint8_t *page;
	size_t page_offset, at; /* among the pages, and within this one */
	uint64_t time;
	const uint32_t *difference;
	size_t event;
};

static size_t room_left(const struct framer *framer)
{
	return framer->decoder->layout.page_size - framer->at;
}

static void write_headers(const struct framer *framer, size_t count)
{
	const struct tdat_columns_decoder *decoder = framer->decoder;
	const struct tdat_template *templates = decoder->templates.items;
	const uint32_t *numbers = decoder->event_templates.items + framer->event;
	const uint32_t *deltas = framer->difference;
	const bool big_endian = decoder->layout.big_endian;
	uint8_t *record = framer->page + framer->at;

	for (size_t i = 0; i < count; i++) {
		const struct tdat_template *template = &templates[numbers[i]];
		const uint32_t size = template->size, header_size = template->header_size;
		struct tdat_record_header header = { size / TDAT_WORD, deltas[i] };

		if (unlikely(header_size > TDAT_WORD)) {
			header.type = TDAT_RECORD_LONG_EVENT;
			tdat_store32(record + TDAT_WORD, size + TDAT_WORD, big_endian);
		}
		tdat_store_record_header(record, header, big_endian);
		record += header_size + size;
	}
}

static void place_events(struct framer *framer)
{
	struct tdat_columns_decoder *decoder = framer->decoder;
	const size_t first = framer->event;
	const size_t count =
		scan_u32(&framer->scan, decoder->event_count - first, "a run of events");
	struct tdat_template *templates = decoder->templates.items;
	const uint32_t *numbers = decoder->event_templates.items;
	struct tdat_outline_event *events = decoder->events.items;
	const uint32_t *delta = framer->difference;
	uint32_t *row = decoder->rows.items + decoder->rows.count, all_deltas = 0;
	uint64_t time = framer->time, at = framer->page_offset + framer->at;

	for (size_t i = first; i < first + count; i++) {
		const struct tdat_template template = templates[numbers[i]];

		templates[numbers[i]].event_count++;
		all_deltas |= *delta;
		time += *delta++;
		at += template.header_size;
		events[i] = (struct tdat_outline_event){ time, (uint32_t)at, template.size,
							 template.id };
		at += template.size;
		*row = (uint32_t)i;
		row += template.is_needed;
	}
	at -= framer->page_offset;
	require(&framer->scan, at <= decoder->layout.page_size && all_deltas <= MAX_DELTA,
		"a run of events");
	if (framer->scan.error)
		return;
	if (!decoder->needs)
		write_headers(framer, count);
	decoder->rows.count = (size_t)(row - decoder->rows.items);
	framer->time = time;
	framer->at = (size_t)at;
	framer->difference = delta;
	framer->event += count;
}

static void copy_bytes(struct framer *framer, uint64_t size, const char *what)
{
	struct tdat_span bytes;

	require(&framer->scan, size <= room_left(framer), what);
	bytes = tdat_scan_bytes(&framer->scan, size, what);
	memcpy(framer->page + framer->at, bytes.data, bytes.size);
	framer->at += bytes.size;
}

/* Padding, or a record of time. False if the page's tail comes instead. */
static bool place_other(struct framer *framer)
{
	const bool big_endian = framer->decoder->layout.big_endian;
	struct tdat_scanner *scan = &framer->scan;
	struct tdat_record_header header;
	uint32_t word;

	header.type = scan_u32(scan, TDAT_RECORD_TIME_STAMP, "a record");
	if (header.type == TDAT_FRAME_TAIL)
		return false;
	header.delta = scan_u32(scan, MAX_DELTA, "a record");
	word = scan_u32(scan, UINT32_MAX, "a record");
	require(scan,
		header.type > TDAT_RECORD_PADDING ||
			(header.type == TDAT_RECORD_PADDING && header.delta && word >= TDAT_WORD),
		"a record");
	require(scan, room_left(framer) >= 2 * TDAT_WORD, "a record");
	if (scan->error)
		return false;
	tdat_store_record_header(framer->page + framer->at, header, big_endian);
	tdat_store32(framer->page + framer->at + TDAT_WORD, word, big_endian);
	framer->at += 2 * TDAT_WORD;
	framer->time = tdat_time_after_record(framer->time, header, word);
	if (header.type == TDAT_RECORD_PADDING)
		copy_bytes(framer, word - TDAT_WORD, "padding");
	return true;
}

/* Tell the outline what a walk over the page would find. */
static void outline_page(struct framer *framer, size_t records_end)
{
	struct tdat_columns_decoder *decoder = framer->decoder;
	struct tdat_outline_stretch *stretches = decoder->stretches.items;
	struct tdat_page_walk walk;

	tdat_page_begin(&walk, &decoder->layout, framer->page);
	if (walk.fault || walk.end != framer->page + records_end)
		decoder->is_regular = false;
	if (walk.loss.marks || !decoder->stretches.count)
		stretches[decoder->stretches.count++] =
			(struct tdat_outline_stretch){ .loss = walk.loss, .loss_time = walk.time };
	stretches[decoder->stretches.count - 1].end = framer->event;
}

static void frame_page(struct framer *framer)
{
	const struct tdat_page_layout *layout = &framer->decoder->layout;
	const size_t start = tdat_page_header_size(layout);
	struct tdat_scanner *scan = &framer->scan;
	size_t records_end;
	uint64_t commit;

	framer->at = start;
	framer->time += tdat_scan_varint(scan, UINT32_MAX, "a page's time") << 32;
	framer->time += *framer->difference++;
	tdat_store64(framer->page, framer->time, layout->big_endian);
	do
		place_events(framer);
	while (place_other(framer));
	records_end = framer->at;
	commit = tdat_scan_varint(scan, layout->long_size == 4 ? UINT32_MAX : UINT64_MAX,
				  "a page's commit");
	tdat_store(framer->page + sizeof(uint64_t), layout->long_size,
		   commit ^ (records_end - start), layout->big_endian);
	copy_bytes(framer, tdat_scan_varint(scan, UINT32_MAX, "a page's tail"), "a page's tail");
	memset(framer->page + framer->at, 0, room_left(framer));
	if (framer->decoder->needs)
		outline_page(framer, records_end);
	else
		framer->page += layout->page_size;
	framer->page_offset += layout->page_size;
}

static struct tdat_error *frame_pages(struct tdat_columns_decoder *decoder, uint8_t *pages,
				      size_t page_count)
{
	struct framer framer = { decoder, .page = pages, .difference = decoder->deltas.items };
	struct tdat_error *err;

	if ((err = tdat_read_series(&decoder->reader, &decoder->parts.differences,
				    TDAT_SERIES_CLOCK, decoder->deltas.items,
				    page_count + decoder->event_count)) ||
	    (err = tdat_read_pack(&decoder->reader, &decoder->parts.frames, &decoder->bytes)))
		return err;
	framer.scan = tdat_scanner_over(tdat_buffer_span(&decoder->bytes), 0, false);
	decoder->is_regular = true;
	decoder->rows.count = decoder->stretches.count = 0;
	for (size_t i = 0; i < page_count && !framer.scan.error; i++)
		frame_page(&framer);
	require(&framer.scan, framer.event == decoder->event_count, "the count of events");
	return finish(&framer.scan, "the frames' end");
}

struct tdat_error *tdat_columns_lay_out(struct tdat_columns_decoder *decoder,
					struct tdat_span stored, const struct tdat_needs *needs,
					uint8_t *pages, size_t size)
{
	struct tdat_error *err;
	size_t page_count;

	if ((err = find_parts(decoder, stored, size)))
		return err;
	decoder->needs = needs;
	page_count = size / decoder->layout.page_size;
	if (!tdat_array_reserve(&decoder->event_templates, decoder->event_count) ||
	    !tdat_array_reserve(&decoder->events, decoder->event_count) ||
	    !tdat_array_reserve(&decoder->rows, decoder->event_count + 1) ||
	    !tdat_array_reserve(&decoder->deltas, decoder->event_count + page_count) ||
	    !tdat_array_reserve(&decoder->stretches, page_count))
		return tdat_error_nomem();
	if ((err = read_shapes(decoder)) || (err = read_templates(decoder)))
		return err;
	return frame_pages(decoder, pages, page_count);
}
