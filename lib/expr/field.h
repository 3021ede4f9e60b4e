/* SPDX-License-Identifier: MIT */
/* Where a field lies in a record. */
#ifndef TDAT_EXPR_FIELD_H
#define TDAT_EXPR_FIELD_H

#include <tracedat/base.h>

#include "base/endian.h"

enum tdat_field_place {
	TDAT_FIELD_FIXED,
	TDAT_FIELD_TAIL,     /* runs to the end of the record */
	TDAT_FIELD_DYNAMIC,  /* __data_loc: holds length << 16 | offset in the record */
	TDAT_FIELD_RELATIVE, /* __rel_loc: the same, with the offset counted from the field's end */
};

/* Zeroed, it stands for a field that the type lacks, and reads as 0. */
struct tdat_field {
	uint32_t offset;
	uint32_t size;
	enum tdat_field_place place;
	bool big_endian;
	uint64_t mask; /* of its bytes in a little-endian word; 0 if no number has its size */
};

static inline bool tdat_field_is_dynamic(const struct tdat_field *field)
{
	return field->place == TDAT_FIELD_DYNAMIC || field->place == TDAT_FIELD_RELATIVE;
}

/* Find the field's contents, wherever they are. False if any of them lie outside the record. */
static inline bool tdat_field_find(const struct tdat_field *field, struct tdat_span record,
				   struct tdat_span *bytes)
{
	const uint8_t *data = record.data;
	uint64_t offset = field->offset, size = field->size;

	if (offset + size > record.size)
		return false;
	if (field->place == TDAT_FIELD_TAIL) {
		size = record.size - offset;
	} else if (field->place != TDAT_FIELD_FIXED) {
		uint64_t location = tdat_load(data + offset, field->size, field->big_endian);
		uint64_t base = field->place == TDAT_FIELD_RELATIVE ? offset + size : 0;

		size = (uint16_t)(location >> 16);
		offset = size ? base + (uint16_t)location : 0;
		if (offset + size > record.size)
			return false;
	}
	*bytes = (struct tdat_span){ data + offset, (size_t)size };
	return true;
}

#endif
