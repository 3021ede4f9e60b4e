// SPDX-License-Identifier: MIT
/* The input is one ring-buffer page, which is walked in every layout. */
#include "ring/page.h"
#include "support/fuzz.h"

#define SMALLEST_PAGE 32

static void walk_page(const struct tdat_page_layout *layout, const uint8_t *page)
{
	const uint8_t *next = page + tdat_page_header_size(layout);
	struct tdat_page_walk walk;
	struct tdat_record record;

	tdat_page_begin(&walk, layout, page);
	while (tdat_page_next(&walk, &record)) {
		require(record.data > next && record.size >= 4 && record.size % 4 == 0);
		next = record.data + record.size;
		require(next <= page + layout->page_size);
	}
	require(succeeded(tdat_page_error(&walk, 0)) == !walk.fault);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (unsigned int bits = 0; size >= SMALLEST_PAGE && bits < 8; bits++) {
		struct tdat_page_layout layout = { .page_size = size,
						   .long_size = bits & 1 ? 4 : 8,
						   .big_endian = bits & 2,
						   .old_format = bits & 4 };

		walk_page(&layout, data);
	}
	return 0;
}
