// SPDX-License-Identifier: MIT
/*
 * The print formats that libtraceevent's parser is known to survive:
 *
 *	format		string { "," expression }
 *	expression	operand { binary operand | "?" expression ":" value }
 *	operand		{ unary } value [ "[" value "]" ]
 *	value		{ cast } ( string | words | field | call | "(" expression ")" )
 *
 * It follows a null pointer if a bracket comes after the last part of a conditional or after
 * another index, and if a field is missing. It recurses for each operator, and divides one
 * constant by another without a look at the divisor.
 */
#include "event/format-syntax.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/util.h"

#define MAX_DEPTH 128
/* In one argument, or in one entry of a table. */
#define MAX_OPERATORS 1024

struct parser {
	struct tdat_phrase token, rest;
	const struct tdat_declared_fields *fields;
	unsigned int depth, operators, fields_seen;
	bool in_table; /* whose entries are evaluated while parsing */
};

/* A letter for each argument: expression, string, dynamic field, words, or a table's entries. */
static const struct {
	const char *name, *arguments;
} helpers[] = {
	{ "__get_bitmask", "d" },
	{ "__get_cpumask", "d" },
	{ "__get_dynamic_array", "d" },
	{ "__get_dynamic_array_len", "d" },
	{ "__get_rel_bitmask", "d" },
	{ "__get_rel_cpumask", "d" },
	{ "__get_rel_dynamic_array", "d" },
	{ "__get_rel_dynamic_array_len", "d" },
	{ "__get_rel_str", "d" },
	{ "__get_str", "d" },
	{ "__print_array", "eee" },
	{ "__print_flags", "est" },
	{ "__print_hex", "ee" },
	{ "__print_hex_str", "ee" },
	{ "__print_symbolic", "et" },
	{ "sizeof", "w" }, /* of a field, libtraceevent reads freed memory */
};

static bool is_among(char character, const char *set)
{
	return character && strchr(set, character);
}

static bool are_one_operator(char first, char second)
{
	return (first == second && is_among(first, "+-&|<>")) || (first == '-' && second == '>') ||
	       (second == '=' && is_among(first, "<>=!"));
}

static void advance(struct parser *parser)
{
	struct tdat_phrase *rest = &parser->rest;
	char first;

	while (rest->start < rest->end && isspace((unsigned char)*rest->start))
		rest->start++;
	first = tdat_phrase_first(*rest);
	parser->token.start = rest->start;
	if (rest->start < rest->end)
		rest->start = tdat_phrase_skip_token(rest->start, rest->end);
	if (are_one_operator(first, tdat_phrase_first(*rest)))
		rest->start++;
	parser->token.end = rest->start;
}

static bool sees(const struct parser *parser, const char *text)
{
	return tdat_phrase_first(parser->token) == *text && tdat_phrase_is(parser->token, text);
}

static bool take(struct parser *parser, const char *text)
{
	if (!sees(parser, text))
		return false;
	advance(parser);
	return true;
}

static bool take_unary(struct parser *parser)
{
	return take(parser, "-") || take(parser, "+") || take(parser, "!") || take(parser, "~");
}

static bool take_binary(struct parser *parser)
{
	static const char *const operators[] = {
		"|", "<<", "&",	 "+", "-", "*",	 "/",  "%",  ">>",
		"^", "==", "!=", "<", ">", "<=", ">=", "&&", "||"
	};

	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (take(parser, operators[i]))
			return true;
	return false;
}

/* libtraceevent must find the end of a quotation where we do. */
static bool take_quotation(struct parser *parser, char quote)
{
	struct tdat_phrase token = parser->token;
	size_t length = tdat_phrase_length(token);

	if (length < 2 || *token.start != quote || token.end[-1] != quote ||
	    token.end[-2] == '\\' || memchr(token.start, '\0', length))
		return false;
	advance(parser);
	return true;
}

static bool take_string(struct parser *parser)
{
	do {
		if (!take_quotation(parser, '"'))
			return false;
	} while (tdat_phrase_first(parser->token) == '"');
	return true;
}

static bool take_field_name(struct parser *parser, bool must_be_dynamic)
{
	for (size_t i = 0; i < parser->fields->count; i++) {
		if (tdat_phrase_equals(parser->fields->items[i].name, parser->token)) {
			advance(parser);
			parser->fields_seen++;
			return !parser->in_table &&
			       (parser->fields->items[i].dynamic || !must_be_dynamic);
		}
	}
	return false;
}

static bool sees_name(const struct parser *parser)
{
	return tdat_phrase_is_word(parser->token) && !sees(parser, "REC");
}

/* A name in parentheses is a type only if a value follows, or a star is in there too. */
static bool take_cast(struct parser *parser)
{
	struct parser ahead = *parser;
	bool pointer = false;

	if (!take(&ahead, "(") || !sees_name(&ahead))
		return false;
	while (sees_name(&ahead))
		advance(&ahead);
	while (take(&ahead, "*"))
		pointer = true;
	if (!take(&ahead, ")"))
		return false;
	if (tdat_phrase_is_word(ahead.token) || is_among(tdat_phrase_first(ahead.token), "(\"'") ||
	    (pointer && (take(&ahead, "&") || take_unary(&ahead)))) {
		*parser = ahead;
		return true;
	}
	return false;
}

static bool take_record(struct parser *parser)
{
	struct parser ahead = *parser;

	if (!take(&ahead, "(") || !take(&ahead, "REC") || !take(&ahead, ")"))
		return take(parser, "REC");
	*parser = ahead;
	return true;
}

static bool is_nonzero_number(struct tdat_phrase word)
{
	char digits[24] = "";

	memcpy(digits, word.start, MIN(tdat_phrase_length(word), sizeof(digits) - 1));
	return isdigit((unsigned char)*digits) && (int32_t)strtoull(digits, NULL, 0) > 0;
}

/* Whether what follows the operator that is seen can be no constant zero. */
static bool sees_safe_divisor(struct parser ahead)
{
	size_t open = 0;

	advance(&ahead);
	while (take_cast(&ahead) || (take(&ahead, "(") && ++open))
		;
	if (sees(&ahead, "REC"))
		return true;
	if (take(&ahead, "sizeof")) {
		ahead.rest.start = ahead.token.start;
		tdat_phrase_take(&ahead.rest);
	} else if (!is_nonzero_number(ahead.token)) {
		return false;
	}
	advance(&ahead);
	while (open && take(&ahead, ")"))
		open--;
	return !open;
}

static bool count_operator(struct parser *parser)
{
	return ++parser->operators <= MAX_OPERATORS;
}

static bool take_words(struct parser *parser)
{
	while (sees_name(parser) && count_operator(parser))
		advance(parser);
	return !sees_name(parser);
}

/* On "int" and "long long" in a sizeof, libtraceevent reads freed memory. */
static bool take_sized_type(struct parser *parser)
{
	for (bool after_long = false; sees_name(parser); advance(parser)) {
		if (sees(parser, "int") || (after_long && sees(parser, "long")) ||
		    !count_operator(parser))
			return false;
		after_long = sees(parser, "long");
	}
	return true;
}

/* NOLINTBEGIN(misc-no-recursion): expressions nest, to MAX_DEPTH at most */

static bool take_expression(struct parser *parser);

static bool take_table(struct parser *parser)
{
	unsigned int operators = parser->operators;

	parser->in_table = true;
	do {
		if (!take(parser, "{") || !take_expression(parser) || !take(parser, ",") ||
		    !take_expression(parser) || !take(parser, "}"))
			return false;
		parser->operators = operators;
	} while (take(parser, ",") && !sees(parser, ")"));
	parser->in_table = false;
	return true;
}

static bool take_argument(struct parser *parser, char kind)
{
	switch (kind) {
	case 'd':
		return take_field_name(parser, true);
	case 's':
		return take_string(parser);
	case 't':
		return sees(parser, ")") || take_table(parser);
	case 'w':
		return sees_name(parser) && take_sized_type(parser);
	default:
		return take_expression(parser);
	}
}

static bool take_arguments(struct parser *parser, struct tdat_phrase function)
{
	for (size_t i = 0; i < ARRAY_SIZE(helpers); i++) {
		if (!tdat_phrase_is(function, helpers[i].name))
			continue;
		for (const char *kind = helpers[i].arguments; *kind; kind++)
			if (!take_argument(parser, *kind) || (kind[1] && !take(parser, ",")))
				return false;
		return true;
	}
	/* A plugin may supply any other function. */
	do {
		if (!take_expression(parser))
			return false;
	} while (take(parser, ","));
	return true;
}

static bool take_words_or_call(struct parser *parser)
{
	struct tdat_phrase first = parser->token;

	advance(parser);
	if (take(parser, "("))
		return !parser->in_table && take_arguments(parser, first) && take(parser, ")");
	return take_words(parser);
}

static bool take_value(struct parser *parser)
{
	while (take_cast(parser))
		if (!count_operator(parser))
			return false;
	if (take_record(parser))
		return take(parser, "->") && take_field_name(parser, false);
	if (sees_name(parser))
		return take_words_or_call(parser);
	if (!take(parser, "("))
		return take_quotation(parser, '\'') || take_string(parser);
	return take_expression(parser) && take(parser, ")");
}

static bool take_operand(struct parser *parser)
{
	while (take_unary(parser))
		if (!count_operator(parser))
			return false;
	if (!take_value(parser))
		return false;
	return !take(parser, "[") || (!parser->in_table && take_value(parser) && take(parser, "]"));
}

static bool take_expression(struct parser *parser)
{
	unsigned int fields_seen = parser->fields_seen;
	bool good = ++parser->depth <= MAX_DEPTH && take_operand(parser);

	while (good) {
		bool after_constant = parser->fields_seen == fields_seen;

		if (after_constant && (sees(parser, "/") || sees(parser, "%")) &&
		    !sees_safe_divisor(*parser))
			return false;
		fields_seen = parser->fields_seen;
		if (take(parser, "?"))
			good = take_expression(parser) && take(parser, ":") &&
			       (take_unary(parser) ? take_operand(parser) : take_value(parser));
		else if (take_binary(parser))
			good = take_operand(parser);
		else
			break;
		good = good && count_operator(parser);
	}
	parser->depth--;
	return good;
}

/* NOLINTEND(misc-no-recursion) */

bool tdat_print_format_is_safe(struct tdat_phrase text, const struct tdat_declared_fields *fields)
{
	struct parser parser = { .rest = text, .fields = fields };

	advance(&parser);
	if (!take_string(&parser))
		return false;
	while (take(&parser, ",")) {
		parser.operators = 0;
		if (!take_expression(&parser))
			return false;
	}
	return !tdat_phrase_first(parser.token);
}
