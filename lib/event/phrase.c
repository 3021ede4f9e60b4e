// SPDX-License-Identifier: MIT
#include "event/phrase.h"

#include <ctype.h>
#include <string.h>

static bool is_word_character(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

static bool opens(char character)
{
	return character == '(' || character == '[' || character == '{';
}

static bool closes(char character)
{
	return character == ')' || character == ']' || character == '}';
}

bool tdat_phrase_equals(struct tdat_phrase phrase, struct tdat_phrase other)
{
	return tdat_phrase_length(phrase) == tdat_phrase_length(other) &&
	       !memcmp(phrase.start, other.start, tdat_phrase_length(phrase));
}

bool tdat_phrase_is(struct tdat_phrase phrase, const char *text)
{
	return tdat_phrase_equals(phrase, (struct tdat_phrase){ text, text + strlen(text) });
}

bool tdat_phrase_is_word(struct tdat_phrase phrase)
{
	return is_word_character(tdat_phrase_first(phrase));
}

struct tdat_phrase tdat_phrase_trim(struct tdat_phrase phrase)
{
	while (isspace((unsigned char)tdat_phrase_first(phrase)))
		phrase.start++;
	while (phrase.start < phrase.end && isspace((unsigned char)phrase.end[-1]))
		phrase.end--;
	return phrase;
}

const char *tdat_phrase_skip_token(const char *at, const char *end)
{
	char first = *at++;

	if (first == '"' || first == '\'') {
		while (at < end && *at != first)
			at += *at == '\\' && at + 1 < end ? 2 : 1;
		return at + (at < end);
	}
	while (is_word_character(first) && at < end && is_word_character(*at))
		at++;
	return at;
}

struct tdat_phrase tdat_phrase_take(struct tdat_phrase *text)
{
	const char *start = tdat_phrase_trim(*text).start, *at = start;
	int depth = 0;

	while (at < text->end && (at == start || depth > 0)) {
		depth += opens(*at) - closes(*at);
		at = tdat_phrase_skip_token(at, text->end);
	}
	text->start = at;
	return (struct tdat_phrase){ start, at };
}

struct tdat_phrase tdat_phrase_take_until(struct tdat_phrase *text, char separator)
{
	struct tdat_phrase taken = { text->start, text->start };

	while (text->start < text->end && tdat_phrase_first(tdat_phrase_take(text)) != separator)
		taken.end = text->start;
	return tdat_phrase_trim(taken);
}

bool tdat_phrase_take_group(struct tdat_phrase *text, char opener, struct tdat_phrase *inside)
{
	struct tdat_phrase rest = *text, group;

	if (tdat_phrase_first(tdat_phrase_trim(rest)) != opener)
		return false;
	group = tdat_phrase_take(&rest);
	if (!closes(group.end[-1]))
		return false;
	*inside = (struct tdat_phrase){ group.start + 1, group.end - 1 };
	*text = rest;
	return true;
}
