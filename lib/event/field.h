/* SPDX-License-Identifier: MIT */
/* Where a field lies in a record, and reading it. */
#ifndef TDAT_EVENT_FIELD_H
#define TDAT_EVENT_FIELD_H

#include <tracedat/type.h>

#include "base/endian.h"
#include "event/event.h"

struct tep_format_field;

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
};

struct tdat_field tdat_field_from(const struct tep_format_field *parsed, bool big_endian);

/* What the field holds, but for .is_common. The strings are those of @parsed. */
struct tdat_field_info tdat_field_info_from(const struct tep_format_field *parsed);

static inline bool tdat_field_fits(const struct tdat_field *field, const struct tdat_event *event)
{
	return (uint64_t)field->offset + field->size <= event->size;
}

/* The value, not sign-extended. The caller knows that the field fits. */
static inline uint64_t tdat_field_number(const struct tdat_field *field,
					 const struct tdat_event *event)
{
	const uint8_t *at = event->data + field->offset;

	if (field->size == sizeof(uint32_t))
		return tdat_load32(at, field->big_endian);
	if (field->size == sizeof(uint64_t))
		return tdat_load64(at, field->big_endian);
	return tdat_load(at, field->size, field->big_endian);
}

/* Find the field's contents, wherever they are. False if any of them lie outside the record. */
bool tdat_field_locate(const struct tdat_field *field, const struct tdat_event *event,
		       struct tdat_span *bytes);

#endif
