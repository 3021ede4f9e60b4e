/* SPDX-License-Identifier: MIT */
/* The call chains of perf_sample events: arrays of 64-bit addresses, the leaf first. */
#ifndef TDAT_EVENT_CHAIN_H
#define TDAT_EVENT_CHAIN_H

#include "event/field.h"

#define TDAT_SAMPLE_SYSTEM "perf"
#define TDAT_SAMPLE_NAME "perf_sample"

struct tdat_chain {
	const uint8_t *items;
	size_t count;
	bool big_endian;
};

/* Empty if @field does not lie within the record. */
static inline struct tdat_chain tdat_chain_in(const struct tdat_field *field,
					      const struct tdat_event *event)
{
	struct tdat_span bytes;

	if (!tdat_field_locate(field, event, &bytes))
		return (struct tdat_chain){ 0 };
	return (struct tdat_chain){ bytes.data, bytes.size / sizeof(uint64_t), field->big_endian };
}

static inline uint64_t tdat_chain_address(struct tdat_chain chain, size_t index)
{
	return tdat_load64(chain.items + index * sizeof(uint64_t), chain.big_endian);
}

/* What names a frame. A call that never returns may be followed by another function's start. */
static inline uint64_t tdat_chain_call_site(struct tdat_chain chain, size_t index)
{
	return tdat_chain_address(chain, index) - (index > 0);
}

#endif
