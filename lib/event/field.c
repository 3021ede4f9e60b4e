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

/* Whether @word comes before any brackets in @type. __u8 counts as u8. */
static bool has_word(const char *type, const char *word)
{
	const char *end = strchrnul(type, '[');
	size_t length = strlen(word);

	for (const char *at = type; (at = strstr(at, word)) && at < end; at += length)
		if ((at == type || at[-1] == ' ' || (at - type >= 2 && !memcmp(at - 2, "__", 2))) &&
		    (at + length == end || at[length] == ' '))
			return true;
	return false;
}

static bool is_pointer(const char *type)
{
	return type[strcspn(type, "*[")] == '*';
}

/* libtraceevent takes u8 and unsigned char for text too, but they are addresses and keys. */
static bool holds_text(const char *type)
{
	return has_word(type, "char") && !has_word(type, "unsigned") && !is_pointer(type);
}

/* The size of a C type that arrays are commonly made of, or 0. */
static int size_by_name(const char *type, int long_size)
{
	static const struct {
		const char *words[7];
		int size; /* 0 for that of a long */
	} sizes[] = {
		{ { "u64", "s64", "le64", "be64", "uint64_t", "int64_t", "long long" }, 8 },
		{ { "long", "size_t", "ssize_t", "cpumask_t" }, 0 },
		{ { "u16", "s16", "le16", "be16", "uint16_t", "int16_t", "short" }, 2 },
		{ { "u32", "s32", "le32", "be32", "uint32_t", "int32_t", "int" }, 4 },
		{ { "u8", "s8", "uint8_t", "int8_t", "char", "bool" }, 1 },
	};

	if (is_pointer(type))
		return long_size;
	if (has_word(type, "struct"))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		for (size_t k = 0; k < ARRAY_SIZE(sizes[i].words) && sizes[i].words[k]; k++)
			if (has_word(type, sizes[i].words[k]))
				return sizes[i].size ?: long_size;
	return 0;
}

/* libtraceevent knows few types, and goes by the last number of a length such as [4 * 2]. */
static int item_size_of(const struct tep_format_field *parsed)
{
	return size_by_name(parsed->type ?: "", tep_get_long_size(parsed->event->tep))
		       ?: (int)parsed->elementsize;
}

struct tdat_field_info tdat_field_info_from(const struct tep_format_field *parsed)
{
	bool is_list = (parsed->flags & TEP_FIELD_IS_ARRAY) || place_of(parsed) != TDAT_FIELD_FIXED;
	int item_size = is_list ? item_size_of(parsed) : parsed->size;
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
