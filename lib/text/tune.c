// SPDX-License-Identifier: MIT
/* A pass over a finished program, which finds shortcuts for the steps that have none. */
#include "text/step.h"

#define MAX_PADDED_DIGITS 8

/* Whether @expression reads no field but *@field, which is set by the first that it meets. */
static bool reads_one_field(const struct tdat_expression *expression,
			    const struct tdat_expression **field)
{
	if (!expression)
		return true;
	if (expression->operation == TDAT_OP_FIELD) {
		*field = *field ?: expression;
		return (*field)->place.offset == expression->place.offset &&
		       (*field)->place.size == expression->place.size;
	}
	return expression->operation != TDAT_OP_PACKED && !tdat_place_is_set(&expression->place) &&
	       reads_one_field(expression->condition, field) &&
	       reads_one_field(expression->left, field) &&
	       reads_one_field(expression->right, field);
}

static bool depends_on_one_field(const struct tdat_step *step, const struct tdat_expression **field)
{
	return !step || (!step->bprint && !tdat_place_is_set(&step->place) &&
			 reads_one_field(&step->value, field) &&
			 depends_on_one_field(step->if_true, field) &&
			 depends_on_one_field(step->if_false, field));
}

/* Symbols, flags and choices take a search to print, and the same few values come up again. */
static void try_caching(struct tdat_step *step)
{
	/* Unlike its address, a step's number is not used again when its program is freed. */
	static _Atomic uint64_t steps_numbered;
	const struct tdat_expression *field = NULL;

	if (!depends_on_one_field(step, &field) || !field)
		return;
	step->shortcut = TDAT_SHORTCUT_CACHED;
	step->number = ++steps_numbered;
	step->key = *field;
	step->key.mask = tdat_low_bits(UINT64_MAX, field->place.size * 8);
}

static bool is_zero_padded(const struct tdat_conversion *conversion)
{
	return (conversion->letter == 'u' || tdat_conversion_is_signed(conversion)) &&
	       conversion->bits && conversion->zeros && !conversion->left &&
	       conversion->precision < 0 && conversion->width <= MAX_PADDED_DIGITS;
}

void tdat_program_tune(struct tdat_program *program)
{
	tdat_array_for_each(step, &program->steps) {
		if (step->shortcut != TDAT_SHORTCUT_NONE || step->width || step->precision)
			continue;
		if (step->conversion.letter == 's' || step->conversion.letter == 'p')
			try_caching(step);
		else if (is_zero_padded(&step->conversion))
			step->shortcut = TDAT_SHORTCUT_ZERO_PADDED;
		if (step->shortcut == TDAT_SHORTCUT_CACHED)
			program->room += TDAT_CACHED_TEXT_SIZE;
	}
}
