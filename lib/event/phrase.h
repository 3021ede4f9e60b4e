/* SPDX-License-Identifier: MIT */
/* Cutting C text into words, quotations and bracketed groups, with no regard for its grammar. */
#ifndef TDAT_EVENT_PHRASE_H
#define TDAT_EVENT_PHRASE_H

#include <stdbool.h>
#include <stddef.h>

struct tdat_phrase {
	const char *start, *end;
};

static inline size_t tdat_phrase_length(struct tdat_phrase phrase)
{
	return (size_t)(phrase.end - phrase.start);
}

/* NUL if it is empty. */
static inline char tdat_phrase_first(struct tdat_phrase phrase)
{
	return (char)(phrase.start < phrase.end ? *phrase.start : '\0');
}

bool tdat_phrase_equals(struct tdat_phrase phrase, struct tdat_phrase other);
bool tdat_phrase_is(struct tdat_phrase phrase, const char *text);
bool tdat_phrase_is_word(struct tdat_phrase phrase);
struct tdat_phrase tdat_phrase_trim(struct tdat_phrase phrase);

/* Past the word, quotation or character at @at, which lies before @end. */
const char *tdat_phrase_skip_token(const char *at, const char *end);

/* Take blanks off @text, then a word, a quotation, a whole group or one other character. */
struct tdat_phrase tdat_phrase_take(struct tdat_phrase *text);

/* Take what precedes @separator, and the separator too. Those in groups and quotes do not count. */
struct tdat_phrase tdat_phrase_take_until(struct tdat_phrase *text, char separator);

/* If the next thing in @text is a closed group that starts with @opener, take it. */
bool tdat_phrase_take_group(struct tdat_phrase *text, char opener, struct tdat_phrase *inside);

#endif
