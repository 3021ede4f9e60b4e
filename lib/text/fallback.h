/* SPDX-License-Identifier: MIT */
/* Printing through libtraceevent and its plugins, for what is neither built in nor compiled. */
#ifndef TDAT_TEXT_FALLBACK_H
#define TDAT_TEXT_FALLBACK_H

#include <tracedat/text.h>

#include "event/catalog.h"

struct tdat_fallback;

/* Only with the default @style are plugins ever loaded. */
struct tdat_error *tdat_fallback_new(struct tdat_catalog *catalog, enum tdat_text_style style,
				     struct tdat_fallback **fallback);
void tdat_fallback_free(struct tdat_fallback *fallback);
TDAT_DEFINE_FREEP(tdat_fallback_free, struct tdat_fallback)

/* Whether a plugin may have a handler for a type that is not built in, or a helper that it calls.
 */
bool tdat_plugins_may_help(const struct tdat_type *type);

/* Give the fallback a copy of a parsed type. With @with_plugins, they are loaded first. */
struct tdat_error *tdat_fallback_adopt(struct tdat_fallback *fallback, const struct tdat_type *type,
				       bool with_plugins, struct tep_event **adopted);

/* Set an adopted type's style and load what it refers to, before its first event is printed. */
struct tdat_error *tdat_fallback_prepare(struct tdat_fallback *fallback, struct tep_event *adopted,
					 enum tdat_text_style style);

/* Append the text of a record that tdat_type_accepts(). Any thread may call; they take turns. */
void tdat_fallback_print(struct tdat_fallback *fallback, struct tep_event *adopted,
			 const struct tdat_event *event, struct tdat_buffer *out);

#endif
