// SPDX-License-Identifier: MIT
/* A hook is written [SYSTEM:]EVENT,FIELD[,PID-FIELD]/[SYSTEM:]EVENT,FIELD[,FLAGS]. */
#include "analysis/profile/hooks.h"

#include <string.h>

#include "base/opts.h"

struct half {
	struct tdat_span event, field, last;
};

struct written_hook {
	struct half start, end;
};

static struct tdat_span take_word(const char **at)
{
	struct tdat_span word = { *at, strcspn(*at, ",/") };

	*at += word.size;
	return word;
}

static bool take(const char **at, char wanted)
{
	bool is_there = **at == wanted;

	*at += is_there;
	return is_there;
}

static bool take_half(const char **at, struct half *half)
{
	*half = (struct half){ .event = take_word(at), .last.data = "" };
	if (!half->event.size || !take(at, ','))
		return false;
	half->field = take_word(at);
	if (take(at, ','))
		half->last = take_word(at);
	return half->field.size;
}

static struct tdat_error *parse(const char *text, struct written_hook *hook)
{
	const char *at = text;

	if (!take_half(&at, &hook->start) || !take(&at, '/') || !take_half(&at, &hook->end) || *at)
		return tdat_error_new(
			TDAT_ERR_ARGUMENT,
			"the hook '%s' is not EVENT,FIELD[,PID-FIELD]/EVENT,FIELD[,FLAGS]", text);
	if (strspn(hook->end.last.data, "pPsSgG") < hook->end.last.size)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "the hook '%s' has a flag that is not p, s or g", text);
	return NULL;
}

/* The flags end the text. */
static bool has_flag(const struct written_hook *hook, const char *spellings)
{
	return strpbrk(hook->end.last.data, spellings);
}

struct tdat_error *tdat_hook_describe(const char *text, struct tdat_hook_info *info)
{
	struct tdat_hook_info found;
	struct written_hook hook;
	struct tdat_error *err = parse(text, &hook);

	if (err)
		return err;
	found = (struct tdat_hook_info){
		.start = hook.start.event,
		.end = hook.end.event,
		.start_field = hook.start.field,
		.end_field = hook.end.field,
		.pid_field = hook.start.last,
		.wants_stack = has_flag(&hook, "sS"),
	};
	return tdat_opts_fill(info, &found);
}

static struct tdat_error *find_integer(const struct tdat_type *type, struct tdat_span name,
				       const struct tdat_field **field)
{
	const struct tdat_described_field *found = tdat_type_describe(type, name);

	if (!found || found->info.kind != TDAT_FIELD_INTEGER)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "%s has no integer field '%.*s' to hook",
				      type->name, (int)name.size, (const char *)name.data);
	*field = &found->field;
	return NULL;
}

static struct tdat_error *bind_half(struct tdat_reader *reader, const struct half *half,
				    struct tdat_hook_end *end)
{
	TDAT_AUTO(tdat_freep) char *event = strndup(half->event.data, half->event.size);
	char *colon = event ? strchr(event, ':') : NULL;

	if (!event)
		return tdat_error_nomem();
	if (colon)
		*colon = '\0';
	return tdat_reader_find_type(reader, colon ? event : NULL, colon ? colon + 1 : event,
				     &end->type)
		       ?: find_integer(end->type, half->field, &end->value);
}

struct tdat_error *tdat_hook_bind(struct tdat_reader *reader, const char *text,
				  struct tdat_hook *hook)
{
	struct written_hook written;
	struct tdat_error *err = parse(text, &written);

	if (err)
		return err;
	*hook = (struct tdat_hook){ .is_pinned = has_flag(&written, "pP"),
				    .is_global = has_flag(&written, "gG") };
	if ((err = bind_half(reader, &written.start, &hook->start)) ||
	    (err = bind_half(reader, &written.end, &hook->end)) || !written.start.last.size)
		return err;
	return find_integer(hook->start.type, written.start.last, &hook->start.pid);
}
