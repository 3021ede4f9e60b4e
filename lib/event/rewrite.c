// SPDX-License-Identifier: MIT
/*
 * A print format is C as the kernel's preprocessor left it, and libtraceevent parses a part of C.
 * This is one more round of macro expansion: it replaces what it knows and copies all else.
 */
#include "event/rewrite.h"

#include <ctype.h>

#include "base/limits.h"
#include "event/phrase.h"

#define MAX_DEPTH 128
#define MAX_VARIABLES 16
/* Expansion can repeat text. This bounds the bytes that are read on the way. */
#define MAX_WORK (16 * MIB)

/* Stands for "->" where one character tells what came before. */
#define ARROW '\1'

#define SWAP16 "(((($1) & 0xff) << 8) | ((($1) >> 8) & 0xff))"
#define SWAP32 "((__fswab16($1) << 16) | __fswab16(($1) >> 16))"
#define SWAP64 "((__fswab32($1) << 32) | __fswab32(($1) >> 32))"

/* $1 to $9 are a call's arguments, and $0 is all of them. */
static const struct {
	const char *name, *body;
} macros[] = {
	{ "__builtin_bswap16", SWAP16 },
	{ "__builtin_bswap32", SWAP32 },
	{ "__builtin_bswap64", SWAP64 },
	/* min() and its kin choose between two ways to one value. The last works for any input. */
	{ "__builtin_choose_expr", "($3)" },
	{ "__builtin_constant_p", "0" },
	{ "__builtin_expect", "($1)" },
	{ "__fswab16", SWAP16 },
	{ "__fswab32", SWAP32 },
	{ "__fswab64", SWAP64 },
	{ "__get_rel_cpumask", "__get_cpumask($1)" },
	{ "__get_rel_sockaddr", "__get_dynamic_array($1)" },
	{ "__get_sockaddr", "__get_dynamic_array($1)" },
	{ "__print_dynamic_array",
	  "__print_array(__get_dynamic_array($1), __get_dynamic_array_len($1) / ($2), $2)" },
	{ "__print_flags_u64", "__print_flags($0)" },
	{ "__print_hex_dump", "__print_hex($5, $6)" },
	{ "__print_ns_to_secs", "(($1) / 1000000000)" },
	{ "__print_ns_without_secs", "(($1) % 1000000000)" },
	{ "__print_symbolic_u64", "__print_symbolic($0)" },
	{ "__typeof__", "u64" },
	{ "typeof", "u64" },
};

/* A size of 0 is that of a long. */
static const struct {
	const char *name;
	unsigned int size;
} types[] = {
	{ "char", 1 },	{ "bool", 1 }, { "u8", 1 },	   { "s8", 1 },	  { "uint8_t", 1 },
	{ "short", 2 }, { "u16", 2 },  { "uint16_t", 2 },  { "s16", 2 },  { "be16", 2 },
	{ "le16", 2 },	{ "int", 4 },  { "uint32_t", 4 },  { "u32", 4 },  { "s32", 4 },
	{ "be32", 4 },	{ "le32", 4 }, { "long long", 8 }, { "u64", 8 },  { "s64", 8 },
	{ "be64", 8 },	{ "le64", 8 }, { "uint64_t", 8 },  { "long", 0 }, { "size_t", 0 },
};

/* A variable of a statement expression, and those that were declared before it. */
struct variable {
	struct tdat_phrase name, value;
	const struct variable *outer;
};

struct rewriter {
	struct tdat_buffer *out;
	unsigned int long_size;
	unsigned int depth;
	size_t work;
	bool gave_up;
	enum tdat_rewrite_result result;
};

static void put(struct tdat_buffer *out, struct tdat_phrase phrase)
{
	tdat_buffer_put(out, phrase.start, tdat_phrase_length(phrase));
}

static bool changed(struct rewriter *rewriter)
{
	rewriter->result = MAX(rewriter->result, TDAT_REWRITE_OPTIONAL);
	return true;
}

/* libtraceevent gives up at a tab. */
static void rewrite_string(struct rewriter *rewriter, struct tdat_phrase string)
{
	for (const char *at = string.start; at < string.end; at++) {
		if (*at == '\t' && changed(rewriter))
			tdat_buffer_printf(rewriter->out, "\\t");
		else
			tdat_buffer_put(rewriter->out, at, 1);
	}
}

/* libtraceevent drops the quotes, so that '0' would be 0 and 'a' a variable. */
static bool rewrite_character(struct rewriter *rewriter, struct tdat_phrase quoted)
{
	static const char escapes[] = "0nt\\'\"", meanings[] = "\0\n\t\\'\"";
	size_t length = tdat_phrase_length(quoted);
	const char *escape = NULL;

	if (length == 4 && quoted.start[1] == '\\')
		escape = memchr(escapes, quoted.start[2], sizeof(escapes) - 1);
	if (length != 3 && !escape)
		return false;
	tdat_buffer_printf(rewriter->out, "%d",
			   (uint8_t)(escape ? meanings[escape - escapes] : quoted.start[1]));
	rewriter->result = TDAT_REWRITE_NEEDED;
	return true;
}

/* If the operand from @start on is in parentheses, make libtraceevent respect them. */
static void protect_group(struct tdat_buffer *out, size_t start)
{
	static const char cast[] = "(" TDAT_GROUP_TYPE ")";
	size_t length = out->size - start;

	if (!length || out->data[start] != '(')
		return;
	tdat_buffer_put_zeros(out, sizeof(cast) - 1);
	if (out->failed)
		return;
	memmove(out->data + start + sizeof(cast) - 1, out->data + start, length);
	memcpy(out->data + start, cast, sizeof(cast) - 1);
}

/* 0 if it is not known. */
static unsigned int size_of(const struct rewriter *rewriter, struct tdat_phrase type)
{
	struct tdat_phrase rest = type, first = tdat_phrase_take(&rest);

	if (tdat_phrase_is(first, "unsigned") || tdat_phrase_is(first, "signed"))
		type = rest;
	type = tdat_phrase_trim(type);
	if (type.start < type.end && type.end[-1] == '*')
		return rewriter->long_size;
	while (tdat_phrase_first(type) == '_')
		type.start++;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (tdat_phrase_is(type, types[i].name))
			return types[i].size ?: rewriter->long_size;
	return 0;
}

/* NOLINTBEGIN(misc-no-recursion): groups nest, to MAX_DEPTH at most */

static void rewrite(struct rewriter *rewriter, struct tdat_phrase text,
		    const struct variable *scope);

static void rewrite_in_parentheses(struct rewriter *rewriter, struct tdat_phrase text,
				   const struct variable *scope)
{
	tdat_buffer_printf(rewriter->out, "(");
	rewrite(rewriter, text, scope);
	tdat_buffer_printf(rewriter->out, ")");
}

static struct tdat_phrase nth_argument(struct tdat_phrase arguments, int number)
{
	struct tdat_phrase argument = arguments;

	while (number--)
		argument = tdat_phrase_take_until(&arguments, ',');
	return argument;
}

static bool expand(struct rewriter *rewriter, const char *body, struct tdat_phrase arguments,
		   const struct variable *scope)
{
	struct tdat_buffer text = { 0 };

	for (; *body; body++) {
		if (*body == '$')
			put(&text, nth_argument(arguments, *++body - '0'));
		else
			tdat_buffer_put(&text, body, 1);
	}
	if (text.failed)
		rewriter->gave_up = true;
	else
		rewrite(rewriter,
			(struct tdat_phrase){ (char *)text.data, (char *)text.data + text.size },
			scope);
	tdat_buffer_release(&text);
	return changed(rewriter);
}

/* The kernel's selections differ only in the type that they give to one value. */
static bool rewrite_generic(struct rewriter *rewriter, struct tdat_phrase arguments,
			    const struct variable *scope)
{
	while (arguments.start < arguments.end) {
		struct tdat_phrase choice = tdat_phrase_take_until(&arguments, ',');

		if (tdat_phrase_is(tdat_phrase_take_until(&choice, ':'), "default"))
			return expand(rewriter, "($0)", choice, scope);
	}
	return false;
}

static bool rewrite_call(struct rewriter *rewriter, struct tdat_phrase name,
			 struct tdat_phrase arguments, const struct variable *scope)
{
	if (tdat_phrase_is(name, "sizeof") && size_of(rewriter, arguments)) {
		tdat_buffer_printf(rewriter->out, "%u", size_of(rewriter, arguments));
		return changed(rewriter);
	}
	if (tdat_phrase_is(name, "_Generic"))
		return rewrite_generic(rewriter, arguments, scope);
	for (size_t i = 0; i < ARRAY_SIZE(macros); i++)
		if (tdat_phrase_is(name, macros[i].name))
			return expand(rewriter, macros[i].body, arguments, scope);
	return false;
}

static bool rewrite_word(struct rewriter *rewriter, struct tdat_phrase word,
			 struct tdat_phrase *text, const struct variable *scope)
{
	struct tdat_phrase rest = *text, arguments;

	if (tdat_phrase_take_group(&rest, '(', &arguments)) {
		if (!rewrite_call(rewriter, word, arguments, scope))
			return false;
		*text = rest;
		return true;
	}
	while (scope && !tdat_phrase_equals(scope->name, word))
		scope = scope->outer;
	if (scope)
		rewrite_in_parentheses(rewriter, scope->value, scope->outer);
	return scope;
}

/* Read "type name = value". */
static bool declares(struct tdat_phrase statement, struct variable *variable)
{
	struct tdat_phrase left = tdat_phrase_take_until(&statement, '=');
	size_t parts = 0;

	for (; left.start < left.end; parts++)
		variable->name = tdat_phrase_take(&left);
	variable->value = statement;
	return parts > 1 && tdat_phrase_is_word(variable->name) && statement.start < statement.end;
}

/* What macros add to have the compiler check their arguments. */
static bool is_check(struct tdat_phrase statement)
{
	struct tdat_phrase first = tdat_phrase_take(&statement);

	return tdat_phrase_is(first, "(void)") || tdat_phrase_is(first, "_Static_assert") ||
	       (tdat_phrase_is(first, "do") &&
		memmem(statement.start, tdat_phrase_length(statement), "__compiletime_assert", 20));
}

/* ({ int x = a; x + 1; }) becomes ((a) + 1). Any other kind of statement is beyond this. */
static bool rewrite_statements(struct rewriter *rewriter, struct tdat_phrase body,
			       const struct variable *scope)
{
	struct variable variables[MAX_VARIABLES], *next = variables;

	body = tdat_phrase_trim(body);
	for (;;) {
		struct tdat_phrase statement = tdat_phrase_take_until(&body, ';');

		if (body.start == body.end)
			return expand(rewriter, "($0)", statement, scope);
		if (is_check(statement))
			continue;
		if (next == variables + MAX_VARIABLES || !declares(statement, next))
			return false;
		next->outer = scope;
		scope = next++;
	}
}

static bool rewrite_group(struct rewriter *rewriter, struct tdat_phrase group,
			  const struct variable *scope)
{
	struct tdat_phrase rest = group, inside, body;

	if (!tdat_phrase_take_group(&rest, *group.start, &inside))
		return false;
	rest = inside;
	if (*group.start == '(' && tdat_phrase_take_group(&rest, '{', &body))
		return rewrite_statements(rewriter, body, scope);
	tdat_buffer_put(rewriter->out, group.start, 1);
	rewrite(rewriter, inside, scope);
	tdat_buffer_put(rewriter->out, group.end - 1, 1);
	return true;
}

/* Whether @item, which follows @previous and precedes @text, has been dealt with. */
static bool rewrite_item(struct rewriter *rewriter, char previous, struct tdat_phrase item,
			 struct tdat_phrase *text, const struct variable *scope)
{
	switch (tdat_phrase_first(item)) {
	case '"':
		rewrite_string(rewriter, item);
		return true;
	case '\'':
		return rewrite_character(rewriter, item);
	case '(':
	case '[':
	case '{':
		return rewrite_group(rewriter, item, scope);
	case '&': /* %pU and its kin are given the field itself, not its address. */
		return previous == ',' && changed(rewriter);
	default:
		/* After "->" comes a field, whatever the variables are called. */
		return tdat_phrase_is_word(item) &&
		       rewrite_word(rewriter, item, text, previous == ARROW ? NULL : scope);
	}
}

static void rewrite(struct rewriter *rewriter, struct tdat_phrase text,
		    const struct variable *scope)
{
	char previous = ',';

	rewriter->work += tdat_phrase_length(text);
	if (++rewriter->depth > MAX_DEPTH || rewriter->work > MAX_WORK)
		rewriter->gave_up = true;
	while (!rewriter->gave_up && text.start < text.end) {
		const char *blanks = text.start;
		struct tdat_phrase item = tdat_phrase_take(&text);
		char first = tdat_phrase_first(item);
		size_t start;

		put(rewriter->out, (struct tdat_phrase){ blanks, item.start });
		start = rewriter->out->size;
		if (!rewrite_item(rewriter, previous, item, &text, scope))
			put(rewriter->out, item);
		if (previous && strchr("*/%+-<>=&|^", previous))
			protect_group(rewriter->out, start);
		previous = (char)(previous == '-' && first == '>' ? ARROW : first);
	}
	rewriter->depth--;
}

/* NOLINTEND(misc-no-recursion) */

static const char *find_print_format(struct tdat_span format)
{
	static const char label[] = "\nprint fmt:";

	return memmem(format.data, format.size, label, strlen(label));
}

enum tdat_rewrite_result tdat_rewrite_format(struct tdat_span format, unsigned int long_size,
					     struct tdat_buffer *out)
{
	struct rewriter rewriter = { .out = out, .long_size = long_size };
	const char *start = format.data;
	const char *found = find_print_format(format);

	if (!found)
		return TDAT_REWRITE_NONE;
	put(out, (struct tdat_phrase){ start, found });
	rewrite(&rewriter, (struct tdat_phrase){ found, start + format.size }, NULL);
	if (rewriter.gave_up || out->failed || out->size > TDAT_MAX_FORMAT_SIZE)
		return TDAT_REWRITE_NONE;
	return rewriter.result;
}

/* The helpers of print formats and the compiler's built-ins start with an underscore. */
struct tdat_span tdat_find_kernel_call(struct tdat_span format)
{
	struct tdat_phrase text = { find_print_format(format),
				    (const char *)format.data + format.size };

	while (text.start && text.start < text.end) {
		struct tdat_phrase item;

		if (!tdat_phrase_is_word(text) && *text.start != '"' && *text.start != '\'') {
			text.start++;
			continue;
		}
		item = tdat_phrase_take(&text);
		if (isalpha((unsigned char)*item.start) && tdat_phrase_first(text) == '(' &&
		    !tdat_phrase_is(item, "sizeof") && !tdat_phrase_is(item, "typeof"))
			return (struct tdat_span){ item.start, tdat_phrase_length(item) };
	}
	return (struct tdat_span){ 0 };
}
