/* SPDX-License-Identifier: MIT */
/* Ring-buffer pages made record by record, with none of the library's code. */
#ifndef TESTS_RAW_PAGE_H
#define TESTS_RAW_PAGE_H

#include "base/buffer.h"
#include "ring/page.h"

struct raw_page {
	struct tdat_page_layout layout;
	struct tdat_buffer bytes;
	size_t start; /* of the page being made; finished ones lie before it */
};

void raw_page_begin(struct raw_page *page, uint64_t time);
size_t raw_page_room(const struct raw_page *page);

/* A record header alone, and a word to follow it. */
void raw_page_header(struct raw_page *page, uint32_t type, uint32_t delta);
void raw_page_word(struct raw_page *page, uint32_t word);

/* An event of @size bytes, a multiple of 4 from 8 up: u16 @id, two zeros, u32 @value, zeros. */
void raw_page_event(struct raw_page *page, uint32_t delta, uint16_t id, uint32_t value,
		    uint32_t size);

/* Set the commit word, with @flags in it, store @lost after the records, and pad. */
void raw_page_end(struct raw_page *page, uint32_t flags, uint64_t lost);

#endif
