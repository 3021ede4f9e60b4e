// SPDX-License-Identifier: MIT
/* Where a field lies in a record. */
#include "event/field.h"

#include <event-parse.h>

#define LOCATION_BITS 16

static enum tdat_field_place place_of(const struct tep_format_field *parsed)
{
	if (parsed->flags & TEP_FIELD_IS_RELATIVE)
		return TDAT_FIELD_RELATIVE;
	if (parsed->flags & TEP_FIELD_IS_DYNAMIC)
		return TDAT_FIELD_DYNAMIC;
	return parsed->size ? TDAT_FIELD_FIXED : TDAT_FIELD_TAIL;
}

struct tdat_field tdat_field_from(const struct tep_format_field *parsed, bool big_endian)
{
	/* A negative offset or size becomes one that no record can hold. */
	return (struct tdat_field){
		.offset = (uint32_t)parsed->offset,
		.size = (uint32_t)parsed->size,
		.place = place_of(parsed),
		.big_endian = big_endian,
	};
}

static bool is_integer_size(int size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* libtraceevent takes u8 and unsigned char for text too, but they are addresses and keys. */
static bool holds_text(const char *type)
{
	const char *word = strstr(type, "char");

	return word && (word == type || word[-1] == ' ') && (!word[4] || strchr("[ ", word[4])) &&
	       !strstr(type, "unsigned") && !strchr(type, '*');
}

struct tdat_field_info tdat_field_info_from(const struct tep_format_field *parsed)
{
	bool is_list = (parsed->flags & TEP_FIELD_IS_ARRAY) || place_of(parsed) != TDAT_FIELD_FIXED;
	int item_size = is_list ? (int)parsed->elementsize : parsed->size;
	struct tdat_field_info info = {
		.name = parsed->name ?: "",
		.c_type = parsed->type ?: "",
		.kind = TDAT_FIELD_ARRAY,
		.item_size = 1,
	};

	if (is_list && holds_text(info.c_type)) {
		info.kind = TDAT_FIELD_STRING;
	} else if (is_integer_size(item_size) &&
		   (place_of(parsed) != TDAT_FIELD_FIXED || parsed->size % item_size == 0)) {
		info.kind = is_list ? TDAT_FIELD_ARRAY : TDAT_FIELD_INTEGER;
		info.item_size = (unsigned int)item_size;
		info.is_signed = parsed->flags & TEP_FIELD_IS_SIGNED;
	}
	return info;
}

bool tdat_field_locate(const struct tdat_field *field, const struct tdat_event *event,
		       struct tdat_span *bytes)
{
	uint64_t offset = field->offset;
	uint64_t size = field->size;

	if (!tdat_field_fits(field, event))
		return false;
	if (field->place == TDAT_FIELD_TAIL) {
		size = event->size - offset;
	} else if (field->place != TDAT_FIELD_FIXED) {
		uint64_t location = tdat_field_number(field, event);
		uint64_t base = field->place == TDAT_FIELD_RELATIVE ? offset + size : 0;

		size = (uint16_t)(location >> LOCATION_BITS);
		offset = size ? base + (uint16_t)location : 0;
		if (offset + size > event->size)
			return false;
	}
	*bytes = (struct tdat_span){ event->data + offset, (size_t)size };
	return true;
}
