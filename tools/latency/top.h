/* SPDX-License-Identifier: MIT */
/* Keeping the few largest of many items. */
#ifndef TDAT_LATENCY_TOP_H
#define TDAT_LATENCY_TOP_H

#include "buffer.h"

/* Offer @item to @top, which holds up to @most, the largest first. Of equals, the earlier wins. */
static inline void top_offer(struct buffer *top, size_t most, const void *item, size_t size,
			     uint64_t (*measure)(const void *item))
{
	size_t at = top->size;

	while (at && measure(top->data + at - size) < measure(item))
		at -= size;
	if (top->size / size < most)
		buffer_add(top, item, size);
	if (at < top->size) {
		memmove(top->data + at + size, top->data + at, top->size - at - size);
		memcpy(top->data + at, item, size);
	}
}

#endif
