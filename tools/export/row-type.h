/* SPDX-License-Identifier: MIT */
/* An event type as exports see it: columns with names that any consumer accepts. */
#ifndef TDAT_EXPORT_ROW_TYPE_H
#define TDAT_EXPORT_ROW_TYPE_H

#include "export/export.h"

/* Fill in a zeroed @type from @handle, or as tdat:unreadable if that is NULL. */
struct tdat_error *row_type_describe(struct row_type *type, struct tdat_reader *reader,
				     const struct tdat_type *handle);

/* If a column has that name, add underscores to it until it is unlike the others. */
struct tdat_error *row_type_avoid_name(struct row_type *type, const char *name);

void row_type_release(struct row_type *type);

#endif
