// SPDX-License-Identifier: MIT
/*
 * The lines of a format file, as far as its print format:
 *
 *	name: sched_wakeup
 *	ID: 310
 *	format:
 *		field:char comm[16];	offset:8;	size:16;	signed:0;
 *
 *	print fmt: "comm=%s", REC->comm
 */
#include "event/format-syntax.h"

#include <ctype.h>

#include "base/limits.h"

#define MAX_LINE_LENGTH 1024

static bool take_text(struct tdat_phrase *line, const char *text)
{
	struct tdat_phrase rest = tdat_phrase_trim(*line);
	size_t length = strlen(text);

	if (tdat_phrase_length(rest) < length || memcmp(rest.start, text, length) != 0)
		return false;
	line->start = rest.start + length;
	return true;
}

static bool is_blank(struct tdat_phrase line)
{
	return !tdat_phrase_length(tdat_phrase_trim(line));
}

/* False unless the line is whole, and has no quotation for libtraceevent to get lost in. */
static bool take_line(struct tdat_phrase *text, struct tdat_phrase *line)
{
	for (const char *at = text->start; at < text->end; at++) {
		if (*at == '\n') {
			*line = (struct tdat_phrase){ text->start, at };
			text->start = at + 1;
			return tdat_phrase_length(*line) <= MAX_LINE_LENGTH;
		}
		if ((*at != '\t' && (*at < ' ' || *at > '~')) || *at == '"' || *at == '\'')
			break;
	}
	return false;
}

/* No offset or size is larger than a page, so that libtraceevent's sums fit an int. */
static bool take_number(struct tdat_phrase *line, const char *label, size_t *number)
{
	if (!take_text(line, label) || !isdigit((unsigned char)tdat_phrase_first(*line)))
		return false;
	*number = 0;
	while (isdigit((unsigned char)tdat_phrase_first(*line)) && *number <= TDAT_MAX_PAGE_SIZE)
		*number = *number * 10 + (size_t)(*line->start++ - '0');
	return *number <= TDAT_MAX_PAGE_SIZE && take_text(line, ";");
}

/* libtraceevent takes all that precedes the first ']' for an array's length. */
static bool is_array_length(struct tdat_phrase item)
{
	return *item.start == '[' &&
	       memchr(item.start, ']', tdat_phrase_length(item)) == item.end - 1;
}

/* Words and stars, the last word being the name. Brackets follow it, or precede a dynamic one. */
static bool read_declaration(struct tdat_phrase text, struct tdat_declared_field *field)
{
	struct tdat_phrase first = tdat_phrase_take(&text), attribute;
	bool named = false;

	field->dynamic = tdat_phrase_is(first, "__data_loc") || tdat_phrase_is(first, "__rel_loc");
	/* A dot belongs in a name. libtraceevent leaks a lone word before one. */
	if (tdat_phrase_first(tdat_phrase_trim(text)) == '.')
		return false;
	while (text.start < text.end) {
		struct tdat_phrase item = tdat_phrase_take(&text);

		if (is_array_length(item)) {
			if (text.start == text.end)
				break;
			field->name = tdat_phrase_take(&text);
			named = named && tdat_phrase_is_word(field->name) && text.start == text.end;
			break;
		}
		named = tdat_phrase_is_word(item);
		field->name = item;
		if (tdat_phrase_is(item, "__attribute__")) {
			named = false;
			if (!tdat_phrase_take_group(&text, '(', &attribute))
				return false;
		} else if (!named && *item.start != '*' && *item.start != '.') {
			return false;
		}
	}
	return named && tdat_phrase_is_word(first);
}

static bool read_field(struct tdat_phrase line, struct tdat_declared_field *field)
{
	size_t offset, size, is_signed;

	if (!take_text(&line, "field:") && !take_text(&line, "field special:"))
		return false;
	if (!read_declaration(tdat_phrase_take_until(&line, ';'), field) ||
	    !take_number(&line, "offset:", &offset) || !take_number(&line, "size:", &size))
		return false;
	if (field->dynamic && size != sizeof(uint32_t) && size != sizeof(uint16_t))
		return false;
	/* Early kernels do not tell the sign. */
	return is_blank(line) || (take_number(&line, "signed:", &is_signed) && is_blank(line));
}

static bool take_heading(struct tdat_phrase *text)
{
	static const char *const labels[] = { "name:", "ID:", "format:" };
	struct tdat_phrase line;

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		if (!take_line(text, &line) || !take_text(&line, labels[i]))
			return false;
	return is_blank(line);
}

struct tdat_span tdat_format_safe_part(struct tdat_span format)
{
	const char *start = format.data;
	struct tdat_phrase text = { start, start + format.size }, line;
	struct tdat_declared_fields fields;

	fields.count = 0;
	if (format.size > TDAT_MAX_FORMAT_SIZE || !take_heading(&text))
		return (struct tdat_span){ 0 };
	while (!take_text(&text, "print fmt:")) {
		text.start = tdat_phrase_trim(text).start;
		if (text.start == text.end)
			return format;
		if (fields.count == TDAT_MAX_FIELDS || !take_line(&text, &line) ||
		    !read_field(line, &fields.items[fields.count++]))
			return (struct tdat_span){ 0 };
	}
	if (!tdat_print_format_is_safe(text, &fields))
		format.size = (size_t)(text.start - start);
	return format;
}
