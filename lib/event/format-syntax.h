/* SPDX-License-Identifier: MIT */
/* Checking a format file before libtraceevent, whose parser trusts its input, gets to see it. */
#ifndef TDAT_EVENT_FORMAT_SYNTAX_H
#define TDAT_EVENT_FORMAT_SYNTAX_H

#include "base/buffer.h"
#include "event/phrase.h"

#define TDAT_MAX_FIELDS 512

struct tdat_declared_fields {
	size_t count;
	struct tdat_declared_field {
		struct tdat_phrase name;
		bool dynamic;
	} items[TDAT_MAX_FIELDS];
};

/*
 * The part of @format that is safe to parse: all of it, or all but a refused print format, or
 * nothing if the fields are refused too.
 */
struct tdat_span tdat_format_safe_part(struct tdat_span format);

/* Whether @text, which follows "print fmt:", is safe to parse. */
bool tdat_print_format_is_safe(struct tdat_phrase text, const struct tdat_declared_fields *fields);

#endif
