// SPDX-License-Identifier: MIT
#include "raw-page.h"

void raw_page_begin(struct raw_page *page, uint64_t time)
{
	page->bytes.big_endian = page->layout.big_endian;
	page->start = page->bytes.size;
	tdat_buffer_put_number(&page->bytes, 8, time);
	tdat_buffer_put_zeros(&page->bytes, page->layout.long_size);
}

size_t raw_page_room(const struct raw_page *page)
{
	return page->start + page->layout.page_size - page->bytes.size;
}

void raw_page_word(struct raw_page *page, uint32_t word)
{
	tdat_buffer_put_number(&page->bytes, 4, word);
}

void raw_page_header(struct raw_page *page, uint32_t type, uint32_t delta)
{
	raw_page_word(page, page->layout.big_endian ? type << 27 | delta : delta << 5 | type);
}

void raw_page_event(struct raw_page *page, uint32_t delta, uint16_t id, uint32_t value,
		    uint32_t size)
{
	raw_page_header(page, size > 112 ? 0 : size / 4, delta);
	if (size > 112)
		raw_page_word(page, size + 4);
	tdat_buffer_put_number(&page->bytes, 2, id);
	tdat_buffer_put_zeros(&page->bytes, 2);
	raw_page_word(page, value);
	tdat_buffer_put_zeros(&page->bytes, size - 8);
}

void raw_page_end(struct raw_page *page, uint32_t flags, uint64_t lost)
{
	size_t long_size = page->layout.long_size;

	tdat_store(page->bytes.data + page->start + 8, long_size,
		   (page->bytes.size - page->start - 8 - long_size) | flags,
		   page->layout.big_endian);
	if (lost)
		tdat_buffer_put_number(&page->bytes, long_size, lost);
	tdat_buffer_put_zeros(&page->bytes, raw_page_room(page));
}
