/* SPDX-License-Identifier: MIT */
/* Newlines in names, which would pass for the start of another event. */
#ifndef TDAT_TEXT_ESCAPE_H
#define TDAT_TEXT_ESCAPE_H

#include "base/buffer.h"
#include "event/type.h"

/* The length of @name with its newlines escaped. */
size_t tdat_escaped_length(const char *name);

/* Turn each newline from offset @start on into \x0a. */
void tdat_escape_newlines(struct tdat_buffer *out, size_t start);

/* The same for the text of an event, if its @type holds a task's name. A final newline stays. */
void tdat_escape_task_names(const struct tdat_type *type, struct tdat_buffer *out, size_t start);

#endif
