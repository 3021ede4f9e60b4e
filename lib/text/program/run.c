// SPDX-License-Identifier: MIT
/* Running a program. */
#include "text/program/step.h"
#include "text/triples.h"

#define USUAL_TEXT_SIZE 32

static int evaluate_star(const struct tdat_expr *star, struct tdat_run *run)
{
	int value = (int)tdat_evaluate(star, &run->record);

	return MAX(-TDAT_MAX_WIDTH, MIN(value, TDAT_MAX_WIDTH));
}

/* Run a step's .print, with the width and precision that the record gives it. */
static void print_step(const struct tdat_step *step, struct tdat_run *run)
{
	struct tdat_conversion conversion = step->conversion;
	size_t start = run->out->size;
	bool was_unknown = run->record.unknown;

	run->record.unknown = false;
	if (step->width) {
		int width = evaluate_star(step->width, run);

		conversion.left |= width < 0;
		conversion.width = abs(width);
	}
	if (step->precision)
		conversion.precision = evaluate_star(step->precision, run);
	step->print(step, &conversion, run);
	if (unlikely(run->record.unknown)) {
		run->out->size = start;
		tdat_put_char(run->out, '?');
		if (!conversion.zeros)
			tdat_output_align(run->out, start,
					  conversion.left ? -conversion.width : conversion.width);
	}
	run->record.unknown = was_unknown;
}

static inline uint64_t unsigned_value(const struct tdat_step *step, struct tdat_run *run)
{
	return tdat_low_bits(tdat_step_value(step, run), step->conversion.bits);
}

static inline char *emit_lead(char *to, const struct tdat_step *step)
{
	return tdat_emit_slack(to, step->literal, step->literal_length);
}

static inline char *emit_zero_padded(char *to, const struct tdat_step *step, uint64_t value)
{
	int64_t with_sign = tdat_sign_extend(value, step->conversion.bits);
	size_t width = (size_t)step->conversion.width;

	if (likely(width == 3 && value < TDAT_TRIPLES && with_sign >= 0))
		return tdat_emit_triple(to, value);
	if (unlikely(with_sign < 0 && tdat_conversion_is_signed(&step->conversion))) {
		*to++ = '-';
		value = -(uint64_t)with_sign;
		width -= width > 0;
	}
	return tdat_emit_decimal_padded(to, value, width, '0');
}

/* Leave the reserved room for a step's .print, and reserve it again. NULL without memory. */
static char *call_print(char *to, const struct tdat_program *program, const struct tdat_step *step,
			struct tdat_run *run)
{
	tdat_output_end(run->out, to);
	print_step(step, run);
	return tdat_output_begin(run->out, program->room);
}

static inline char *emit_cached(char *to, const struct tdat_program *program,
				const struct tdat_step *step, struct tdat_run *run, uint64_t key)
{
	uint64_t hash = (key + (step->number << 32)) * 0x9e3779b97f4a7c15;
	struct tdat_cached_text *slot = &run->cache->texts[hash >> (64 - TDAT_TEXT_CACHE_BITS)];
	size_t length = slot->length, start;

	to = emit_lead(to, step);
	if (likely(slot->key == key && slot->user == step->number)) {
		memcpy(to, slot->text, USUAL_TEXT_SIZE);
		if (length > USUAL_TEXT_SIZE)
			memcpy(to, slot->text, sizeof(slot->text));
		return to + length;
	}
	start = (size_t)(to - (char *)run->out->data);
	to = call_print(to, program, step, run);
	if (to && !run->record.unknown && run->out->size - start <= sizeof(slot->text)) {
		slot->user = step->number;
		slot->key = key;
		slot->length = (uint8_t)(run->out->size - start);
		memcpy(slot->text, run->out->data + start, sizeof(slot->text));
	}
	return to;
}

/* A step's value is read before its literal text is stored: see "Loads first" in output.h. */
static inline __attribute__((always_inline)) void run_steps(const struct tdat_program *program,
							    struct tdat_run *run)
{
	char *to = tdat_output_begin(run->out, program->room);
	const struct tdat_field *field;
	const uint8_t *string;
	uint64_t value;

	for (const struct tdat_step *step = program->steps.items; to; step++) {
		switch (step->shortcut) {
		case TDAT_SHORTCUT_END:
			tdat_output_end(run->out, emit_lead(to, step));
			return;
		case TDAT_SHORTCUT_SIGNED:
			value = (uint64_t)tdat_sign_extend(tdat_step_value(step, run),
							   step->conversion.bits);
			to = tdat_emit_signed(emit_lead(to, step), (int64_t)value);
			break;
		case TDAT_SHORTCUT_UNSIGNED:
			value = unsigned_value(step, run);
			to = tdat_emit_decimal(emit_lead(to, step), value);
			break;
		case TDAT_SHORTCUT_HEX:
			value = unsigned_value(step, run);
			to = tdat_emit_hex_padded(emit_lead(to, step), value,
						  (unsigned int)step->conversion.width);
			break;
		case TDAT_SHORTCUT_POINTER:
			value = tdat_step_value(step, run);
			to = tdat_emit_pointer(emit_lead(to, step), value);
			break;
		case TDAT_SHORTCUT_STRING:
			field = &step->value.field;
			string = field->offset + field->size <= run->record.size
					 ? run->record.data + field->offset
					 : NULL;
			to = emit_lead(to, step);
			if (likely(string))
				to = tdat_emit_string(to, string, field->size);
			break;
		case TDAT_SHORTCUT_ZERO_PADDED:
			value = unsigned_value(step, run);
			to = emit_zero_padded(emit_lead(to, step), step, value);
			break;
		case TDAT_SHORTCUT_CACHED:
			value = tdat_evaluate(step->key, &run->record);
			to = emit_cached(to, program, step, run, value);
			break;
		case TDAT_SHORTCUT_NONE:
			to = call_print(emit_lead(to, step), program, step, run);
			break;
		}
	}
}

void tdat_run_steps(const struct tdat_program *program, struct tdat_run *run)
{
	run_steps(program, run);
}

void tdat_program_run(const struct tdat_program *program, struct tdat_span record,
		      unsigned int instance, struct tdat_symbol_cache *cache,
		      struct tdat_buffer *out)
{
	struct tdat_run run = {
		.record = { .data = record.data,
			    .size = record.size,
			    .big_endian = program->target.big_endian },
		.target = &program->target,
		.instance = instance,
		.cache = cache,
		.out = out,
	};

	run_steps(program, &run);
}
