// SPDX-License-Identifier: MIT
/*
 * The fields of an event type, from its format file. A blank line follows the common ones:
 *
 *	format:
 *		field:int common_pid;	offset:4;	size:4;	signed:1;
 *
 *		field:char comm[16];	offset:8;	size:16;	signed:0;
 *		field:__data_loc u8[] key;	offset:24;	size:4;	signed:0;
 *
 *	print fmt: "comm=%s", REC->comm
 */
#include "base/limits.h"
#include "event/type.h"
#include "expr/parser.h"

#define MAX_LINE_LENGTH 1024
#define PRINT_FORMAT "print fmt:"

/* What a line says. */
struct declaration {
	struct tdat_span name;
	struct tdat_span type;	/* up to the name */
	struct tdat_span count; /* the brackets after the name */
	struct tdat_field field;
	bool is_signed, says_sign;
};

static struct tdat_span span_between(const char *start, const char *end)
{
	return (struct tdat_span){ start, (size_t)(end - start) };
}

static struct tdat_span take_line(struct tdat_span *text)
{
	const char *start = text->data, *end = start + text->size;
	const char *newline = memchr(start, '\n', text->size);

	*text = span_between(newline ? newline + 1 : end, end);
	return span_between(start, newline ?: end);
}

static bool is_plain_text(struct tdat_span line)
{
	for (const char *at = line.data; at < (const char *)line.data + line.size; at++)
		if ((*at != '\t' && (*at < ' ' || *at > '~')) || *at == '"' || *at == '\'')
			return false;
	return line.size <= MAX_LINE_LENGTH;
}

/* "offset:8;". No offset or size is larger than a page. */
static bool take_number(struct tdat_lexer *line, const char *label, uint32_t *number)
{
	struct tdat_token digits;

	if (!tdat_lexer_take(line, label) || !tdat_lexer_take(line, ":"))
		return false;
	digits = tdat_lexer_advance(line);
	*number = 0;
	for (size_t i = 0; i < digits.length; i++) {
		unsigned int digit = (unsigned int)(digits.start[i] - '0');

		if (digit > 9 || (*number = *number * 10 + digit) > TDAT_MAX_PAGE_SIZE)
			return false;
	}
	return tdat_lexer_take(line, ";");
}

/* Words, stars and brackets, up to the semicolon. The last word is the name, and may have dots. */
static bool take_declarator(struct tdat_lexer *line, struct declaration *declared)
{
	const char *start = line->token.start, *name = start, *name_end = NULL;

	while (!tdat_lexer_sees(line, ";")) {
		bool follows_dot = tdat_token_is(line->previous, ".");

		if (tdat_lexer_take(line, "__attribute__") || tdat_lexer_sees(line, "[")) {
			tdat_lexer_skip_group(line);
		} else if (line->token.kind == TDAT_TOKEN_NAME) {
			name = follows_dot ? name : line->token.start;
			name_end = line->token.start + line->token.length;
			tdat_lexer_advance(line);
		} else if (!tdat_lexer_take(line, "*") && !tdat_lexer_take(line, ".")) {
			return false;
		}
	}
	if (name == start || !name_end || (*name_end != '[' && name_end != line->token.start))
		return false;
	declared->type = span_between(start, name);
	declared->name = span_between(name, name_end);
	declared->count = span_between(name_end, line->token.start);
	return tdat_lexer_take(line, ";");
}

/* "__data_loc char[][2] argv", of a probe, is a fixed array of the locations of strings. */
static void place_dynamic(struct declaration *declared)
{
	const char *start = declared->type.data, *end = start + declared->type.size;
	const char *brackets = memmem(start, declared->type.size, "][", strlen("]["));

	if (brackets) {
		declared->type = span_between(start, brackets + 1);
		declared->count = span_between(brackets + 1, end);
		declared->field.place = TDAT_FIELD_FIXED;
	} else if (declared->field.size == sizeof(uint64_t)) {
		/* A synthetic event has the location at the start of a wider slot. */
		declared->field.size = sizeof(uint32_t);
	}
}

static bool read_declaration(struct tdat_lexer line, struct declaration *declared)
{
	struct tdat_field *field = &declared->field;
	uint32_t is_signed = 0;

	if (!tdat_lexer_take(&line, "field"))
		return false;
	tdat_lexer_take(&line, "special");
	if (!tdat_lexer_take(&line, ":") || line.token.kind != TDAT_TOKEN_NAME ||
	    tdat_lexer_sees(&line, "__attribute__"))
		return false;
	if (tdat_lexer_sees(&line, "__data_loc"))
		field->place = TDAT_FIELD_DYNAMIC;
	else if (tdat_lexer_sees(&line, "__rel_loc"))
		field->place = TDAT_FIELD_RELATIVE;
	if (!take_declarator(&line, declared) || !take_number(&line, "offset", &field->offset) ||
	    !take_number(&line, "size", &field->size))
		return false;
	/* Early kernels do not tell the sign. */
	declared->says_sign = line.token.kind != TDAT_TOKEN_END;
	if (declared->says_sign && !take_number(&line, "signed", &is_signed))
		return false;
	declared->is_signed = is_signed;
	if (tdat_field_is_dynamic(field))
		place_dynamic(declared);
	if (tdat_field_is_dynamic(field) && field->size != sizeof(uint32_t) &&
	    field->size != sizeof(uint16_t))
		return false;
	if (!field->size)
		field->place = TDAT_FIELD_TAIL;
	return line.token.kind == TDAT_TOKEN_END;
}

/* "const char * const *", "u8[32+2]": however the kernel's source has it, spaced in one way. */
static const char *spell_type(struct tdat_type *type, const struct declaration *declared)
{
	const struct tdat_span parts[] = { declared->type, declared->count };
	char *start = tdat_arena_allocate(&type->names, 2 * (parts[0].size + parts[1].size) + 1);
	bool in_brackets = false;
	char *to = start;

	for (size_t i = 0; start && i < ARRAY_SIZE(parts); i++) {
		struct tdat_lexer lexer = tdat_lexer_over(parts[i], false);

		for (; lexer.token.kind != TDAT_TOKEN_END; tdat_lexer_advance(&lexer)) {
			in_brackets |= tdat_lexer_sees(&lexer, "[");
			if (to > start &&
			    (!in_brackets || (lexer.token.kind != TDAT_TOKEN_SIGN &&
					      lexer.previous.kind == TDAT_TOKEN_NAME)))
				*to++ = ' ';
			to = mempcpy(to, lexer.token.start, lexer.token.length);
		}
	}
	return start;
}

static struct tdat_parser parser_over(const struct tdat_type *type, struct tdat_span text,
				      struct tdat_arena *arena)
{
	static const struct tdat_scope no_names;

	return (struct tdat_parser){ .lexer = tdat_lexer_over(text, false),
				     .arena = arena,
				     .long_size = type->long_size,
				     .scope = &no_names };
}

/* The type of a single field, or that of an array's items. */
static struct tdat_c_type named_type(struct tdat_type *type, const struct declaration *declared,
				     bool *is_char)
{
	struct tdat_parser parser = parser_over(type, declared->type, &type->names);
	struct tdat_c_type named;

	if (tdat_field_is_dynamic(&declared->field))
		tdat_lexer_advance(&parser.lexer);
	if (tdat_lexer_sees(&parser.lexer, "__data_loc"))
		return tdat_c_integer(sizeof(uint32_t), false);
	if (tdat_lexer_sees(&parser.lexer, "cpumask_t"))
		return tdat_c_integer(type->long_size, false);
	named = tdat_parse_type(&parser);
	*is_char =
		named.kind == TDAT_C_INTEGER && named.size == 1 &&
		memmem(declared->type.data, declared->type.size, "char", strlen("char")) &&
		!memmem(declared->type.data, declared->type.size, "unsigned", strlen("unsigned"));
	/* Only the format knows the sign of a plain char, and of an enum. */
	if (*is_char || (declared->says_sign && !declared->count.size))
		named.is_signed = declared->is_signed;
	return named;
}

/* For items of a type that says nothing of its size. 0 if the brackets do not help either. */
static uint32_t size_by_count(struct tdat_type *type, const struct declaration *declared)
{
	struct tdat_parser parser = parser_over(type, declared->count, &type->names);
	struct tdat_expr count;

	tdat_parser_expect(&parser, "[");
	count = tdat_parse_expression(&parser);
	if (tdat_parser_failed(&parser) || count.operation != TDAT_OP_CONSTANT || !count.constant)
		return 0;
	return (uint32_t)(declared->field.size / count.constant);
}

static void describe_contents(struct tdat_type *type, const struct declaration *declared,
			      struct tdat_described_field *described)
{
	const struct tdat_field *field = &declared->field;
	struct tdat_field_info *info = &described->info;
	bool is_fixed = field->place == TDAT_FIELD_FIXED, is_char = false;
	struct tdat_c_type item = named_type(type, declared, &is_char);

	if (is_fixed && !declared->count.size && tdat_c_is_integer_size(field->size)) {
		/* The arguments of system calls are all longs, whatever their types are called. */
		if (item.kind != TDAT_C_POINTER || item.size != field->size)
			item = tdat_c_integer(field->size, item.is_signed || declared->is_signed);
		described->c_type = item;
		info->kind = TDAT_FIELD_INTEGER;
	} else {
		if (!tdat_c_is_scalar(item))
			item = tdat_c_integer(size_by_count(type, declared), declared->is_signed);
		if (!tdat_c_is_scalar(item) || (is_fixed && field->size % item.size))
			item = tdat_c_integer(1, false);
		described->c_type = tdat_c_derive(TDAT_C_ARRAY, item, is_fixed ? field->size : 0);
		info->kind = is_char ? TDAT_FIELD_STRING : TDAT_FIELD_ARRAY;
	}
	info->item_size = item.size;
	info->is_signed = item.is_signed && info->kind != TDAT_FIELD_STRING;
}

static struct tdat_error *add_field(struct tdat_type *type, struct declaration *declared,
				    bool is_common)
{
	struct tdat_described_field *described = tdat_array_push(&type->fields);

	if (!described)
		return tdat_error_nomem();
	declared->field.big_endian = type->big_endian;
	described->field = declared->field;
	described->info.name =
		tdat_arena_copy(&type->names, declared->name.data, declared->name.size);
	described->info.c_type = spell_type(type, declared);
	described->info.is_common = is_common;
	describe_contents(type, declared, described);
	return tdat_arena_error(&type->names);
}

static struct tdat_error *read_lines(struct tdat_type *type)
{
	struct tdat_span rest = type->format;
	struct tdat_error *err;
	bool are_common = true;

	/* tdat_type_scan() has read the name and the id. */
	take_line(&rest);
	take_line(&rest);
	if (type->format.size > TDAT_MAX_FORMAT_SIZE || !tdat_span_is(take_line(&rest), "format:"))
		return NULL;
	while (rest.size &&
	       strncmp(rest.data, PRINT_FORMAT, MIN(rest.size, strlen(PRINT_FORMAT))) != 0) {
		struct tdat_span text = take_line(&rest);
		struct tdat_lexer line = tdat_lexer_over(text, false);
		struct declaration declared = { 0 };

		if (line.token.kind == TDAT_TOKEN_END) {
			are_common = false;
			continue;
		}
		if (type->fields.count == TDAT_MAX_FIELDS || !is_plain_text(text) ||
		    !read_declaration(line, &declared))
			return NULL;
		if ((err = add_field(type, &declared, are_common)))
			return err;
	}
	type->print_format =
		span_between((const char *)rest.data + MIN(rest.size, strlen(PRINT_FORMAT)),
			     (const char *)rest.data + rest.size);
	type->readable = true;
	return NULL;
}

/* A stack's array is declared with eight entries, and recorded with as many as there are. */
static bool is_cut_to_fit(const struct tdat_type *type,
			  const struct tdat_described_field *described)
{
	return described == &type->fields.items[type->fields.count - 1] &&
	       described->field.place == TDAT_FIELD_FIXED &&
	       described->info.kind != TDAT_FIELD_INTEGER && !strcmp(type->system, "ftrace");
}

static struct tdat_error *measure_fields(struct tdat_type *type)
{
	tdat_array_for_each(described, &type->fields) {
		struct tdat_field *field = &described->field, *dynamic;
		bool is_cut = is_cut_to_fit(type, described);

		type->min_size = MAX(type->min_size, field->offset + (is_cut ? 0 : field->size));
		if (is_cut && described->info.kind == TDAT_FIELD_ARRAY) {
			field->place = TDAT_FIELD_TAIL;
			field->size = 0;
		}
		field->mask = tdat_load(&(uint64_t){ UINT64_MAX }, field->size, false);
		if (!tdat_field_is_dynamic(field))
			continue;
		if (!(dynamic = tdat_array_push(&type->dynamic_fields)))
			return tdat_error_nomem();
		*dynamic = *field;
	}
	return NULL;
}

struct tdat_error *tdat_type_parse(struct tdat_type *type, const struct tdat_file_info *file)
{
	struct tdat_error *err;

	type->info = (struct tdat_type_info){ type->system, type->name, type->id, type->format };
	type->big_endian = file->big_endian;
	type->long_size = file->kernel_long_size;
	/* An earlier try may have run out of memory. */
	type->fields.count = type->dynamic_fields.count = 0;
	tdat_arena_release(&type->names);
	if ((err = read_lines(type)))
		return err;
	if (!type->readable)
		type->fields.count = 0;
	return measure_fields(type);
}
