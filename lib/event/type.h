/* SPDX-License-Identifier: MIT */
/* An event type: what a glance at its format file tells, and what parsing it does. */
#ifndef TDAT_EVENT_TYPE_H
#define TDAT_EVENT_TYPE_H

#include <stdatomic.h>
#include <tracedat/type.h>

#include "event/field.h"

struct tep_event;
struct tep_handle;

/* What the public handle of a field points into. */
struct tdat_described_field {
	struct tdat_field field;
	struct tdat_field_info info;
};

struct tdat_type {
	const char *system;
	char *name;
	uint16_t id;
	struct tdat_span format;

	/* The rest is set by tdat_catalog_parse(), and never changes afterwards. */
	atomic_bool ready;
	const struct tdat_model *model;
	struct tdat_type_info info;
	/* Only to be read, never printed through. NULL if not even the fields could be parsed. */
	struct tep_event *parsed;
	/* libtraceevent understood the print format, without the help of plugins. */
	bool printable;
	bool big_endian;
	/* Covers every fixed field, but for a stack's array, which the kernel cuts to fit. */
	uint32_t min_size;
	TDAT_ARRAY(struct tdat_field) dynamic_fields;
	TDAT_ARRAY(struct tdat_described_field) fields;
};

/* Fill in a zeroed type from the first lines of its format. .name stays NULL if they are bad. */
struct tdat_error *tdat_type_scan(struct tdat_type *type, const char *system,
				  struct tdat_span format);
void tdat_type_release(struct tdat_type *type);

/* Parse the format into @tep, which then owns .parsed. Call with tdat_tep_lock() held. */
struct tdat_error *tdat_type_parse(struct tdat_type *type, struct tep_handle *tep);

bool tdat_type_is(const struct tdat_type *type, const char *system, const char *name);

/* Find a field of a parsed type, common or not. If there is none, *@field is zeroed. */
bool tdat_type_lookup(const struct tdat_type *type, const char *name, struct tdat_field *field);

bool tdat_type_holds_dynamic_fields(const struct tdat_type *type, const struct tdat_event *event);

/* Whether the record holds .min_size bytes and all of its dynamic arrays. */
static inline bool tdat_type_accepts(const struct tdat_type *type, const struct tdat_event *event)
{
	return event->size >= type->min_size &&
	       (!type->dynamic_fields.count || tdat_type_holds_dynamic_fields(type, event));
}

#endif
