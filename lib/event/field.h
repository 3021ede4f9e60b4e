/* SPDX-License-Identifier: MIT */
/* Reading a field of an event. */
#ifndef TDAT_EVENT_FIELD_H
#define TDAT_EVENT_FIELD_H

#include <tracedat/type.h>

#include "event/event.h"
#include "expr/field.h"

static inline bool tdat_field_fits(const struct tdat_field *field, const struct tdat_event *event)
{
	return (uint64_t)field->offset + field->size <= event->size;
}

/* The value, not sign-extended. The caller knows that the field fits. */
static inline uint64_t tdat_field_number(const struct tdat_field *field,
					 const struct tdat_event *event)
{
	const uint8_t *at = event->data + field->offset;

	if (unlikely(field->big_endian))
		return tdat_load(at, field->size, true);
	return tdat_load64(at, false) & field->mask;
}

/* Find the field's contents, wherever they are. False if any of them lie outside the record. */
static inline bool tdat_field_locate(const struct tdat_field *field, const struct tdat_event *event,
				     struct tdat_span *bytes)
{
	return tdat_field_find(field, (struct tdat_span){ event->data, event->size }, bytes);
}

#endif
