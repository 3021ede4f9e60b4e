/* SPDX-License-Identifier: MIT */
/*
 * Event types, and reading the fields of an event.
 *
 * Look a type and its fields up once, and use the handles for every event. Handles, and all that
 * they lead to, belong to the reader and live until it is closed. Any thread may use them.
 *
 * A live reader (.follow) may get new types at any step, and then drops the old ones. Its handles
 * live only until its cursor moves: look them up anew for each event or batch.
 */
#ifndef TRACEDAT_TYPE_H
#define TRACEDAT_TYPE_H

#include "event.h"
#include "reader.h"

struct tdat_type;
struct tdat_field;

struct tdat_type_info {
	const char *system;
	const char *name;
	unsigned int id;
	/** The kernel's format file. */
	struct tdat_span format;
};

/** Find a type by name, or give TDAT_ERR_NOT_FOUND. A NULL @system means any. */
TDAT_API struct tdat_error *tdat_reader_find_type(struct tdat_reader *reader, const char *system,
						  const char *name, const struct tdat_type **type);

/** Find the type that tdat_event_id() stands for, or give TDAT_ERR_NOT_FOUND. */
TDAT_API struct tdat_error *tdat_reader_type(struct tdat_reader *reader, unsigned int id,
					     const struct tdat_type **type);

/** A type's names and id. */
TDAT_API const struct tdat_type_info *tdat_type_info(const struct tdat_type *type);

/**
 * Whether @event has @type, comes from the same reader, and holds all of the type's fields. No
 * event has a NULL type.
 */
TDAT_API bool tdat_event_is(const struct tdat_event *event, const struct tdat_type *type);

enum tdat_field_kind {
	TDAT_FIELD_INTEGER = 1, /* of 1, 2, 4 or 8 bytes; pointers and enums too */
	TDAT_FIELD_STRING,	/* an array of char */
	TDAT_FIELD_ARRAY,	/* of other integers; whatever else a field holds counts as bytes */
};

struct tdat_field_info {
	const char *name;
	/** As the format declares it, such as "unsigned long". */
	const char *c_type;
	enum tdat_field_kind kind;
	/** Of the integer, or of each item of the array. */
	unsigned int item_size;
	bool is_signed;
	/** One of the fields that all events start with, such as common_pid. */
	bool is_common;
};

/** Find a field, common or not, by name; or give TDAT_ERR_NOT_FOUND. */
TDAT_API struct tdat_error *tdat_type_find_field(const struct tdat_type *type, const char *name,
						 const struct tdat_field **field);

/** The fields in the format's order, the common ones first. NULL past the last. */
TDAT_API const struct tdat_field *tdat_type_field(const struct tdat_type *type, size_t index);

/** A field's name, and what it holds. */
TDAT_API const struct tdat_field_info *tdat_field_info(const struct tdat_field *field);

/**
 * The value of an integer field. Like all calls that read a field, it expects tdat_event_is() to
 * hold for the field's type. They never read outside the event: what is not there is 0 or empty.
 */
TDAT_API uint64_t tdat_field_uint(const struct tdat_field *field, const struct tdat_event *event);

/** The same with the sign extended, if the field has one. */
TDAT_API int64_t tdat_field_int(const struct tdat_field *field, const struct tdat_event *event);

/**
 * A string up to its NUL. It lives as long as @event, need not be followed by a NUL, and need not
 * be UTF-8.
 */
TDAT_API struct tdat_span tdat_field_string(const struct tdat_field *field,
					    const struct tdat_event *event);

/** All bytes of any field, in the file's byte order. They live as long as @event. */
TDAT_API struct tdat_span tdat_field_bytes(const struct tdat_field *field,
					   const struct tdat_event *event);

/** How many items an array has in @event. The kernel cuts the array of a stack to fit. */
TDAT_API size_t tdat_field_count(const struct tdat_field *field, const struct tdat_event *event);

/** One item of an array, with the sign extended if the field has one. */
TDAT_API uint64_t tdat_field_item(const struct tdat_field *field, const struct tdat_event *event,
				  size_t index);

enum tdat_type_order {
	TDAT_TYPES_BY_ID,
	TDAT_TYPES_BY_NAME, /* by system first */
	TDAT_TYPES_AS_STORED,
};

/** @type lives until this returns, and its strings as long as the reader. An error ends the walk.
 */
typedef struct tdat_error *tdat_type_fn(void *context, const struct tdat_type_info *type);

/** Call @visit for each event type that the trace describes, whether it has events or not. */
TDAT_API struct tdat_error *tdat_reader_walk_types(struct tdat_reader *reader,
						   enum tdat_type_order order, tdat_type_fn *visit,
						   void *context);

#endif
