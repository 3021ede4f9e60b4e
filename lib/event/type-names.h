/* SPDX-License-Identifier: MIT */
/* Finding event types by name. No format is parsed, and a name that finds none draws a warning. */
#ifndef TDAT_EVENT_TYPE_NAMES_H
#define TDAT_EVENT_TYPE_NAMES_H

#include "event/catalog.h"

/* Each sets the entries of @named, which has one for each of tdat_catalog_types(), that match. */

/* The regular expressions before a filter's colon: SYSTEM/EVENT or either, with commas between. */
struct tdat_error *tdat_types_named_by_filter(struct tdat_catalog *catalog, const char *filter,
					      bool *named);

/* SYSTEM:EVENT or either. */
struct tdat_error *tdat_types_named_by_glob(struct tdat_catalog *catalog, const char *glob,
					    bool *named);

/* Warn that the trace has no @kind of thing called @name. @nearest may be NULL. */
void tdat_warn_of_name(struct tdat_catalog *catalog, const char *kind, const char *name,
		       const char *nearest);

#endif
