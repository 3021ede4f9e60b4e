// SPDX-License-Identifier: MIT
/*
 * The grammar of conditions:
 *
 *	chain	term, then any number of && term or || term
 *	term	any number of !, then ( chain ) or a test
 *	test	FIELD OPERATOR value
 *	value	NUMBER, -NUMBER, "STRING", 'STRING' or FIELD
 */
#include "event/filter-syntax.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "event/pattern.h"

#define MAX_NESTING 32
#define MAX_FIELD_USES 1024
#define MAX_QUOTED 100
#define MAX_PROBLEM 512

enum takes {
	NUMBERS = 1 << 0,
	STRINGS = 1 << 1,
	PATTERNS = 1 << 2,
	DIVISORS = 1 << 3,
	FIELDS = 1 << 4,
};

static const struct operation {
	const char *sign;
	unsigned int takes;
} operations[] = {
	{ "==", NUMBERS | STRINGS },
	{ "!=", NUMBERS | STRINGS },
	{ "=~", STRINGS | PATTERNS },
	{ "!~", STRINGS | PATTERNS },
	{ "<=", NUMBERS },
	{ ">=", NUMBERS },
	{ "<<", NUMBERS | FIELDS },
	{ ">>", NUMBERS | FIELDS },
	{ "<", NUMBERS },
	{ ">", NUMBERS },
	{ "&", NUMBERS | FIELDS },
	{ "|", NUMBERS | FIELDS },
	{ "^", NUMBERS | FIELDS },
	{ "+", NUMBERS | FIELDS },
	{ "-", NUMBERS | FIELDS },
	{ "*", NUMBERS | FIELDS },
	{ "/", NUMBERS | FIELDS | DIVISORS },
	{ "%", NUMBERS | FIELDS | DIVISORS },
};

struct checker {
	struct tdat_filter_syntax *syntax;
	struct tdat_buffer *out;
	struct tdat_word word; /* the next one; empty at the end */
	struct tdat_word previous;
};

/* As much of a text as suits a one-line message. */
static int quotable(const char *text, size_t length)
{
	size_t line = strcspn(text, "\n");

	length = MIN(length, line);
	return (int)MIN(length, MAX_QUOTED);
}

struct tdat_error *tdat_word_error(struct tdat_word word, const char *format, ...)
{
	int shown = quotable(word.filter, SIZE_MAX);
	char problem[MAX_PROBLEM];
	va_list args;

	va_start(args, format);
	(void)vsnprintf(problem, sizeof(problem), format, args);
	va_end(args);
	return tdat_error_new(TDAT_ERR_ARGUMENT, "filter '%.*s%s', column %td: '%.*s' %s", shown,
			      word.filter, word.filter[shown] ? "..." : "",
			      word.start - word.filter + 1, quotable(word.start, word.length),
			      word.start, problem);
}

static bool is_quote(char c)
{
	return c == '"' || c == '\'';
}

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_' || (unsigned char)c > SCHAR_MAX;
}

/* The closing quote, or the end of the filter. */
static const char *string_end(const char *start)
{
	const char *at = start + 1;

	while (*at && *at != *start)
		at += at[0] == '\\' && at[1] ? 2 : 1;
	return at;
}

static size_t word_length(const char *start)
{
	const char *end = start;

	if (is_quote(*start)) {
		end = string_end(start);
		return (size_t)(end - start) + (*end != '\0');
	}
	while (is_in_name(*end))
		end++;
	if (end > start || !*start)
		return (size_t)(end - start);
	if (strncmp(start, "&&", 2) == 0 || strncmp(start, "||", 2) == 0)
		return 2;
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		if (strncmp(start, operations[i].sign, 2) == 0)
			return strlen(operations[i].sign);
	}
	return 1;
}

static void advance(struct checker *checker)
{
	const char *at = checker->word.start + checker->word.length;

	while (isspace((unsigned char)*at))
		at++;
	checker->previous = checker->word;
	checker->word.start = at;
	checker->word.length = word_length(at);
}

static bool is_at(const struct checker *checker, const char *text)
{
	return checker->word.length == strlen(text) &&
	       memcmp(checker->word.start, text, checker->word.length) == 0;
}

static bool take(struct checker *checker, const char *text)
{
	if (!is_at(checker, text))
		return false;
	advance(checker);
	return true;
}

static struct tdat_error *expected(const struct checker *checker, const char *what)
{
	if (!checker->word.length)
		return tdat_word_error(checker->previous, "must be followed by %s", what);
	return tdat_word_error(checker->word, "stands where %s should", what);
}

static bool is_at_field(const struct checker *checker)
{
	return isalpha((unsigned char)*checker->word.start) || *checker->word.start == '_';
}

static struct tdat_error *check_field(struct checker *checker, bool on_right)
{
	struct tdat_word word = checker->word;
	struct tdat_field_use *use;

	if (checker->syntax->uses.count == MAX_FIELD_USES)
		return tdat_word_error(word, "is past the limit of %d fields", MAX_FIELD_USES);
	for (size_t i = 0; i < word.length; i++) {
		if ((unsigned char)word.start[i] > SCHAR_MAX)
			return expected(checker, "a field");
	}
	use = tdat_array_push(&checker->syntax->uses);
	if (!use || !(use->name = strndup(word.start, word.length)))
		return tdat_error_nomem();
	use->word = word;
	use->on_right = on_right;
	tdat_buffer_printf(checker->out, "%s", use->name);
	advance(checker);
	return NULL;
}

static struct tdat_error *check_number(struct checker *checker, unsigned int takes)
{
	bool negative = take(checker, "-");
	struct tdat_word word = checker->word;
	uint64_t value;
	char *end;

	if (!isdigit((unsigned char)*word.start))
		return expected(checker, negative ? "a number" : "a value");
	errno = 0;
	value = strtoull(word.start, &end, 0);
	if (errno || end != word.start + word.length ||
	    (negative && value > (uint64_t)INT64_MAX + 1))
		return tdat_word_error(word, "is not a 64-bit number");
	if (!value && (takes & DIVISORS))
		return tdat_word_error(word, "cannot be a divisor");
	tdat_buffer_printf(checker->out, "%" PRIu64, negative ? -value : value);
	advance(checker);
	return NULL;
}

static struct tdat_error *check_pattern(struct tdat_word word)
{
	TDAT_AUTO(tdat_freep) char *source = strndup(word.start + 1, word.length - 2);
	TDAT_AUTO(tdat_pattern_freep) struct tdat_pattern *pattern = NULL;
	TDAT_AUTO(tdat_error_freep) struct tdat_error *reason = NULL;

	if (!source)
		return tdat_error_nomem();
	if ((reason = tdat_pattern_new(source, &pattern)))
		return tdat_word_error(word, "is not a regular expression: %s",
				       tdat_error_message(reason));
	return NULL;
}

static struct tdat_error *check_string(struct checker *checker, unsigned int takes)
{
	struct tdat_word word = checker->word;
	const char *end = string_end(word.start);

	if (!*end)
		return tdat_word_error(word, "lacks its closing quote");
	if (!(takes & STRINGS))
		return expected(checker, "a number");
	tdat_buffer_printf(checker->out, "\"");
	for (const char *at = word.start + 1; at < end; at++) {
		if (*at == '\\' || *at == '"')
			tdat_buffer_printf(checker->out, "\\");
		at += *at == '\\';
		tdat_buffer_printf(checker->out, "%c", *at);
	}
	tdat_buffer_printf(checker->out, "\"");
	checker->syntax->uses.items[checker->syntax->uses.count - 1].as_text = true;
	advance(checker);
	return takes & PATTERNS ? check_pattern(word) : NULL;
}

static struct tdat_error *check_value(struct checker *checker, unsigned int takes)
{
	if (is_quote(*checker->word.start))
		return check_string(checker, takes);
	if (!(takes & NUMBERS))
		return expected(checker, "a string in quotes");
	if (!is_at_field(checker))
		return check_number(checker, takes);
	if (takes & FIELDS)
		return check_field(checker, true);
	return expected(checker, takes & STRINGS ? "a number or a string in quotes" : "a number");
}

static struct tdat_error *check_test(struct checker *checker)
{
	struct tdat_error *err;

	if (!is_at_field(checker))
		return expected(checker, "a field");
	if ((err = check_field(checker, false)))
		return err;
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		if (take(checker, operations[i].sign)) {
			tdat_buffer_printf(checker->out, " %s ", operations[i].sign);
			return check_value(checker, operations[i].takes);
		}
	}
	return expected(checker, "an operator such as == or =~");
}

static struct tdat_error *check_chain(struct checker *checker, unsigned int depth);

/* NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it */
static struct tdat_error *check_term(struct checker *checker, unsigned int depth)
{
	struct tdat_error *err;
	bool negated = false;

	while (take(checker, "!"))
		negated = !negated;
	tdat_buffer_printf(checker->out, "%s", negated ? "(!(" : "(");
	if (!take(checker, "("))
		err = check_test(checker);
	else if (depth == MAX_NESTING)
		err = tdat_word_error(checker->previous, "is nested more than %d deep",
				      MAX_NESTING);
	else if (!(err = check_chain(checker, depth + 1)) && !take(checker, ")"))
		err = expected(checker, "&&, || or )");
	tdat_buffer_printf(checker->out, "%s", negated ? "))" : ")");
	return err;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it */
static struct tdat_error *check_chain(struct checker *checker, unsigned int depth)
{
	struct tdat_error *err;
	bool after_or = false;

	while (!(err = check_term(checker, depth))) {
		if (take(checker, "||"))
			after_or = true;
		else if (!take(checker, "&&"))
			break;
		else if (after_or)
			checker->syntax->late_and = checker->previous;
		tdat_buffer_printf(checker->out, " %.2s ", checker->previous.start);
	}
	return err;
}

struct tdat_error *tdat_filter_syntax_check(struct tdat_filter_syntax *syntax, const char *filter,
					    const char *condition)
{
	struct checker checker = {
		.syntax = syntax,
		.out = &syntax->spelling,
		.word = { filter, condition - 1, 1 }, /* the colon */
	};
	struct tdat_error *err;

	advance(&checker);
	if ((err = check_chain(&checker, 0)))
		return err;
	return checker.word.length ? expected(&checker, "&& or ||")
				   : tdat_buffer_error(checker.out);
}

void tdat_filter_syntax_release(struct tdat_filter_syntax *syntax)
{
	tdat_array_for_each(use, &syntax->uses)
		free(use->name);
	free(syntax->uses.items);
	tdat_buffer_release(&syntax->spelling);
}
