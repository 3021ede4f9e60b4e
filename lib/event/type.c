// SPDX-License-Identifier: MIT
/*
 * An event type. Its format file starts with two lines that are cheap to read:
 *
 *	name: sched_switch
 *	ID: 309
 */
#include "event/type.h"

#include "event/tep.h"

/* Take the next line off @text. If it starts with @key, *@value is the rest of it. */
static bool take_line(struct tdat_span *text, const char *key, struct tdat_span *value)
{
	const char *start = text->data;
	const char *end = text->size ? memchr(start, '\n', text->size) : NULL;
	size_t key_size = strlen(key);

	if (!end || (size_t)(end - start) <= key_size || memcmp(start, key, key_size) != 0)
		return false;
	*value = (struct tdat_span){ start + key_size, (size_t)(end - start) - key_size };
	*text = (struct tdat_span){ end + 1, text->size - (size_t)(end + 1 - start) };
	return true;
}

static bool parse_id(struct tdat_span text, uint16_t *id)
{
	const char *digits = text.data;
	unsigned int value = 0;

	for (size_t i = 0; i < text.size; i++) {
		if (digits[i] < '0' || digits[i] > '9')
			return false;
		value = value * 10 + (unsigned int)(digits[i] - '0');
		if (value > UINT16_MAX)
			return false;
	}
	*id = (uint16_t)value;
	return true;
}

struct tdat_error *tdat_type_scan(struct tdat_type *type, const char *system,
				  struct tdat_span format)
{
	struct tdat_span rest = format;
	struct tdat_span name;
	struct tdat_span id;

	if (!take_line(&rest, "name: ", &name) || !take_line(&rest, "ID: ", &id) ||
	    !parse_id(id, &type->id))
		return NULL;
	type->system = system;
	type->format = format;
	type->name = strndup(name.data, name.size);
	return type->name ? NULL : tdat_error_nomem();
}

void tdat_type_release(struct tdat_type *type)
{
	free(type->name);
	free(type->dynamic_fields.items);
	free(type->fields.items);
}

bool tdat_type_is(const struct tdat_type *type, const char *system, const char *name)
{
	return !strcmp(type->name, name) && (!system || !strcmp(type->system, system));
}

/* A stack's array is declared with eight entries, and recorded with as many as there are. */
static bool is_cut_to_fit(const struct tdat_type *type, const struct tep_format_field *parsed)
{
	return !parsed->next && (parsed->flags & TEP_FIELD_IS_ARRAY) &&
	       !(parsed->flags & TEP_FIELD_IS_DYNAMIC) && !strcmp(type->system, "ftrace");
}

static struct tdat_error *describe_field(struct tdat_type *type,
					 const struct tep_format_field *parsed, bool is_common)
{
	struct tdat_described_field *described = tdat_array_push(&type->fields);

	if (!described)
		return tdat_error_nomem();
	described->field = tdat_field_from(parsed, type->big_endian);
	described->info = tdat_field_info_from(parsed);
	described->info.is_common = is_common;
	if (is_cut_to_fit(type, parsed) && described->info.kind == TDAT_FIELD_ARRAY) {
		described->field.place = TDAT_FIELD_TAIL;
		described->field.size = 0;
	}
	return NULL;
}

static struct tdat_error *measure_fields(struct tdat_type *type,
					 const struct tep_format_field *parsed, bool are_common)
{
	for (; parsed; parsed = parsed->next) {
		struct tdat_field field = tdat_field_from(parsed, type->big_endian);
		struct tdat_error *err = describe_field(type, parsed, are_common);
		uint64_t end = field.offset;
		struct tdat_field *dynamic;

		if (err)
			return err;
		if (!is_cut_to_fit(type, parsed))
			end += field.size;
		type->min_size = (uint32_t)MIN(MAX(end, type->min_size), UINT32_MAX);
		if (field.place != TDAT_FIELD_DYNAMIC && field.place != TDAT_FIELD_RELATIVE)
			continue;
		dynamic = tdat_array_push(&type->dynamic_fields);
		if (!dynamic)
			return tdat_error_nomem();
		*dynamic = field;
	}
	return NULL;
}

struct tdat_error *tdat_type_parse(struct tdat_type *type, struct tep_handle *tep)
{
	struct tdat_error *err;

	type->info = (struct tdat_type_info){ type->system, type->name, type->id, type->format };
	type->big_endian = tep_is_file_bigendian(tep);
	if (!type->parsed)
		type->parsed = tdat_tep_parse_for_compiler(tep, type->system, type->format);
	if (!type->parsed)
		return NULL;
	type->printable = !((unsigned int)type->parsed->flags & TEP_EVENT_FL_FAILED);
	/* An earlier try may have run out of memory. */
	type->fields.count = type->dynamic_fields.count = 0;
	err = measure_fields(type, type->parsed->format.common_fields, true);
	return err ? err : measure_fields(type, type->parsed->format.fields, false);
}

bool tdat_type_lookup(const struct tdat_type *type, const char *name, struct tdat_field *field)
{
	struct tep_format_field *parsed = NULL;

	if (type->parsed)
		parsed = tep_find_any_field(type->parsed, name);
	*field = parsed ? tdat_field_from(parsed, type->big_endian) : (struct tdat_field){ 0 };
	return parsed;
}

bool tdat_type_holds_dynamic_fields(const struct tdat_type *type, const struct tdat_event *event)
{
	struct tdat_span bytes;

	tdat_array_for_each(field, &type->dynamic_fields) {
		if (!tdat_field_locate(field, event, &bytes))
			return false;
	}
	return true;
}
