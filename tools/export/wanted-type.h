/* SPDX-License-Identifier: MIT */
/* A type whose meaning a format knows, and the fields that it needs. */
#ifndef TDAT_EXPORT_WANTED_TYPE_H
#define TDAT_EXPORT_WANTED_TYPE_H

#include "export/export.h"

struct wanted_type {
	const struct tdat_type *handle;	    /* NULL if the trace lacks it, or one of the fields */
	const struct tdat_field *fields[8]; /* in the order of their names */
};

/* A NULL ends @fields. */
struct tdat_error *wanted_type_find(struct tdat_reader *reader, const char *system,
				    const char *name, const char *const *fields,
				    struct wanted_type *type);

static inline bool row_is(const struct row *row, const struct wanted_type *type)
{
	return type->handle && row->type->handle == type->handle;
}

#endif
