// SPDX-License-Identifier: MIT
/* Running a program. */
#include "text/step.h"

static int evaluate_star(const struct tdat_expression *expression, struct tdat_run *run)
{
	int value = (int)tdat_evaluate(expression, run);

	return MAX(-TDAT_MAX_WIDTH, MIN(value, TDAT_MAX_WIDTH));
}

void tdat_run_print(const struct tdat_step *step, struct tdat_run *run)
{
	struct tdat_conversion conversion = step->conversion;

	if (step->width) {
		int width = evaluate_star(step->width, run);

		conversion.left |= width < 0;
		conversion.width = abs(width);
	}
	if (step->precision)
		conversion.precision = evaluate_star(step->precision, run);
	step->print(step, &conversion, run);
}

static inline uint64_t unsigned_value(const struct tdat_step *step, struct tdat_run *run)
{
	return tdat_low_bits(tdat_evaluate(&step->value, run), step->conversion.bits);
}

void tdat_run_steps(const struct tdat_program *program, struct tdat_run *run)
{
	char *to = tdat_output_begin(run->out, program->room);
	struct tdat_bytes bytes;

	for (const struct tdat_step *step = program->steps.items; to; step++) {
		to = tdat_emit_slack(to, step->literal, step->literal_length);
		switch (step->shortcut) {
		case TDAT_SHORTCUT_END:
			tdat_output_end(run->out, to);
			return;
		case TDAT_SHORTCUT_SIGNED:
			to = tdat_emit_signed(to, tdat_sign_extend(tdat_evaluate(&step->value, run),
								   step->conversion.bits));
			break;
		case TDAT_SHORTCUT_UNSIGNED:
			to = tdat_emit_decimal(to, unsigned_value(step, run));
			break;
		case TDAT_SHORTCUT_HEX:
			to = tdat_emit_hex_padded(to, unsigned_value(step, run),
						  (unsigned int)step->conversion.width);
			break;
		case TDAT_SHORTCUT_POINTER:
			to = tdat_emit_pointer(to, tdat_evaluate(&step->value, run));
			break;
		case TDAT_SHORTCUT_STRING:
			bytes = tdat_run_locate(run, &step->place);
			to = tdat_emit_string(to, bytes.data, bytes.size);
			break;
		case TDAT_SHORTCUT_NONE:
			tdat_output_end(run->out, to);
			tdat_run_print(step, run);
			to = tdat_output_begin(run->out, program->room);
			break;
		}
	}
}

void tdat_program_run(const struct tdat_program *program, struct tdat_span record,
		      struct tdat_symbol_cache *cache, struct tdat_buffer *out)
{
	struct tdat_run run = {
		.target = &program->target,
		.data = record.data,
		.size = record.size,
		.cache = cache,
		.out = out,
	};

	tdat_run_steps(program, &run);
}
