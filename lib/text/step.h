/* SPDX-License-Identifier: MIT */
/* What a compiled print format is made of, and the state of one run. */
#ifndef TDAT_TEXT_STEP_H
#define TDAT_TEXT_STEP_H

#include "text/conversion.h"
#include "text/program.h"

struct tdat_run {
	const struct tdat_target *target;
	const uint8_t *data;
	size_t size;
	size_t packed; /* the offset of a bprint record's next argument */
	struct tdat_symbol_cache *cache;
	struct tdat_buffer *out;
};

/* Where a field's bytes are. */
struct tdat_place {
	enum tdat_place_kind {
		TDAT_PLACE_FIXED,
		TDAT_PLACE_REST,     /* from the offset to the end of the record */
		TDAT_PLACE_DYNAMIC,  /* the field holds a length and an offset, 16 bits each */
		TDAT_PLACE_RELATIVE, /* the same, counted from the end of the field */
	} kind;
	uint32_t offset;
	uint32_t size;
};

static inline bool tdat_place_is_set(const struct tdat_place *place)
{
	return place->kind != TDAT_PLACE_FIXED || place->offset || place->size;
}

struct tdat_bytes {
	const uint8_t *data;
	size_t size;
};

enum tdat_operation {
	TDAT_OP_CONSTANT,
	TDAT_OP_FIELD,
	TDAT_OP_ELEMENT, /* of the array at .place, by the index .right */
	TDAT_OP_LENGTH,	 /* of the array at .place */
	TDAT_OP_PACKED,	 /* the next bprint argument */
	TDAT_OP_CHOICE,
	TDAT_OP_NOT,
	TDAT_OP_COMPLEMENT,
	TDAT_OP_ADD,
	TDAT_OP_SUBTRACT,
	TDAT_OP_MULTIPLY,
	TDAT_OP_DIVIDE,
	TDAT_OP_REMAINDER,
	TDAT_OP_SHIFT_LEFT,
	TDAT_OP_SHIFT_RIGHT,
	TDAT_OP_BIT_AND,
	TDAT_OP_BIT_OR,
	TDAT_OP_AND,
	TDAT_OP_OR,
	TDAT_OP_EQUAL,
	TDAT_OP_UNEQUAL,
	TDAT_OP_LESS,
	TDAT_OP_LESS_EQUAL,
	TDAT_OP_GREATER,
	TDAT_OP_GREATER_EQUAL,
};

/* As in libtraceevent, every value is unsigned and has 64 bits, and a cast only clears bits. */
struct tdat_expression {
	enum tdat_operation operation;
	struct tdat_place place;
	uint32_t size;	/* of an element or a packed argument */
	uint32_t shift; /* brings a field to the low end of the 8 bytes at its offset */
	uint64_t mask;	/* applies to the result; of a constant, it is the value */
	const struct tdat_expression *condition, *left, *right;
};

/* An entry of __print_flags() or __print_symbolic(). */
struct tdat_name {
	uint64_t value;
	const char *text;
	size_t length;
};

/* The common steps, which the run loop does itself in room that it has reserved. */
enum tdat_shortcut {
	TDAT_SHORTCUT_NONE,
	TDAT_SHORTCUT_END,
	TDAT_SHORTCUT_SIGNED,
	TDAT_SHORTCUT_UNSIGNED,
	TDAT_SHORTCUT_HEX,
	TDAT_SHORTCUT_POINTER,
	TDAT_SHORTCUT_STRING, /* of .place.size bytes at most */
	TDAT_SHORTCUT_ZERO_PADDED,
	TDAT_SHORTCUT_CACHED, /* what .print made of the same .key before */
};

struct tdat_step;
typedef void tdat_print_fn(const struct tdat_step *step, const struct tdat_conversion *conversion,
			   struct tdat_run *run);

/*
 * Some literal text, then one argument. Which members count depends on .print. The text of a step
 * without a .place may be cached, so it must follow from its .value and its branches alone.
 */
struct tdat_step {
	const char *literal; /* with TDAT_COPY_UNIT bytes of slack */
	size_t literal_length;
	enum tdat_shortcut shortcut;
	struct tdat_conversion conversion;
	struct tdat_expression value;
	struct tdat_place place;
	struct tdat_expression key; /* the one field that a cached step reads */
	uint64_t number;	    /* tells a cached step from all others */

	tdat_print_fn *print;
	const struct tdat_expression *width, *precision; /* for a '*' */
	const struct tdat_expression *element_size;
	const char *text; /* a constant, a delimiter, or the letters after %p */
	const struct tdat_name *names;
	size_t name_count;
	const struct tdat_step *if_true, *if_false;
	struct tdat_bprint *bprint;
};

struct tdat_program {
	struct tdat_target target;
	TDAT_ARRAY(struct tdat_step) steps; /* the last is TDAT_SHORTCUT_END */
	size_t room;			    /* for all literals and shortcuts */
	TDAT_ARRAY(void *) allocations;
	struct tdat_bprint *bprint;
};

void tdat_program_tune(struct tdat_program *program);

void tdat_run_steps(const struct tdat_program *program, struct tdat_run *run);

/* Run a step's .print, with the width and precision that the record gives it. */
void tdat_run_print(const struct tdat_step *step, struct tdat_run *run);

/* The number at @offset, or 0 if it is not all within the record. */
static inline uint64_t tdat_run_load(const struct tdat_run *run, uint64_t offset, size_t size)
{
	if (offset > run->size || size > run->size - offset)
		return 0;
	return tdat_load(run->data + offset, size, run->target->big_endian);
}

/* As much of a field as the record holds. */
static inline struct tdat_bytes tdat_run_locate(const struct tdat_run *run,
						const struct tdat_place *place)
{
	size_t offset = place->offset, size = place->size;

	if (place->kind == TDAT_PLACE_REST) {
		size = run->size;
	} else if (place->kind != TDAT_PLACE_FIXED) {
		uint32_t word = (uint32_t)tdat_run_load(run, offset, size);

		offset = (word & 0xffff) + (place->kind == TDAT_PLACE_RELATIVE ? offset + size : 0);
		size = word >> 16 & 0xffff;
	}
	offset = MIN(offset, run->size);
	return (struct tdat_bytes){ run->data + offset, MIN(size, run->size - offset) };
}

/* The same up to the end of the record, for arguments that state their own length. */
static inline struct tdat_bytes tdat_run_locate_rest(const struct tdat_run *run,
						     const struct tdat_place *place)
{
	const uint8_t *data = tdat_run_locate(run, place).data;

	return (struct tdat_bytes){ data, (size_t)(run->data + run->size - data) };
}

uint64_t tdat_evaluate_tree(const struct tdat_expression *expression, struct tdat_run *run);

static inline uint64_t tdat_evaluate(const struct tdat_expression *expression, struct tdat_run *run)
{
	const struct tdat_place *place = &expression->place;
	uint64_t word;

	if (unlikely(expression->operation != TDAT_OP_FIELD))
		return tdat_evaluate_tree(expression, run) & expression->mask;
	if (unlikely(place->offset + place->size > run->size))
		return 0;
	word = tdat_load64(run->data + place->offset, run->target->big_endian);
	return word >> expression->shift & expression->mask;
}

#endif
