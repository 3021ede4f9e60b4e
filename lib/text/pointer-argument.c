// SPDX-License-Identifier: MIT
/* %p and its extensions. Widths do not apply, and an unknown extension's letters stay as text. */
#include <ctype.h>

#include "text/compiler.h"

static void print_pointer(const struct tdat_step *step, const struct tdat_conversion *conversion,
			  struct tdat_run *run)
{
	char *to = tdat_output_begin(run->out, TDAT_NUMBER_SIZE);

	(void)conversion;
	if (to)
		tdat_output_end(run->out, tdat_emit_pointer(to, tdat_evaluate(&step->value, run)));
}

static void print_symbol(const struct tdat_step *step, const struct tdat_conversion *conversion,
			 struct tdat_run *run)
{
	uint64_t address = tdat_evaluate(&step->value, run);
	struct tdat_symbol symbol =
		tdat_symbols_find_cached(run->target->symbols, run->cache, address);
	char *to = tdat_output_begin(run->out, symbol.length + TDAT_NUMBER_SIZE);

	(void)conversion;
	if (!to)
		return;
	if (!symbol.name) {
		to = tdat_emit_0x(to, address);
	} else {
		to = tdat_emit_slack(to, symbol.name, symbol.length);
		if (*step->text == 'S' || *step->text == 'F')
			to = tdat_emit_0x(tdat_emit_literal(to, "+"), address - symbol.address);
	}
	tdat_output_end(run->out, to);
}

static void print_wrong_type(const struct tdat_step *step, const struct tdat_conversion *conversion,
			     struct tdat_run *run)
{
	(void)conversion;
	tdat_put(run->out, step->text, strlen(step->text));
	tdat_put_decimal(run->out, tdat_evaluate(&step->value, run));
}

/* Newer kernels pack what they would have to dereference as text, older ones as the pointer. */
static void print_packed(const struct tdat_step *step, const struct tdat_conversion *conversion,
			 struct tdat_run *run)
{
	uint64_t first = tdat_run_load(run, run->packed, 1);

	if ((first >= ' ' && first <= '~') || (!first && *step->text == 'b'))
		tdat_print_packed_string(step, &(struct tdat_conversion){ .precision = -1 }, run);
	else
		print_pointer(step, conversion, run);
}

static size_t one_of(const char *text, const char *letters)
{
	return *text && strchr(letters, *text);
}

static size_t ip_extension_length(const char *text)
{
	size_t length;

	switch (text[1]) {
	case '4':
		return 2 + one_of(text + 2, "hnlb");
	case '6':
		return 2 + one_of(text + 2, "c");
	case 'S':
		length = 2 + one_of(text + 2, "p");
		return length + one_of(text + length, "chnlb");
	default:
		return 1;
	}
}

static size_t extension_length(const char *text)
{
	switch (*text) {
	case 'M':
	case 'm':
		return 1 + one_of(text + 1, "RF");
	case 'I':
	case 'i':
		return ip_extension_length(text);
	case 'U':
		return 1 + one_of(text + 1, "bBlL");
	case 'b':
		return 1 + one_of(text + 1, "l");
	case 'h':
		return 1 + one_of(text + 1, "CDN");
	default:
		return one_of(text, "sSfF");
	}
}

static const char *hex_separator(char letter)
{
	switch (letter) {
	case 'C':
		return ":";
	case 'D':
		return "-";
	case 'N':
		return "";
	default:
		return " ";
	}
}

/* The width of %pb is the number of bits. */
static void compile_bitmap(struct tdat_compiler *compiler, struct tdat_step *step,
			   const struct tep_print_arg *argument)
{
	if (argument->type == TEP_PRINT_FIELD)
		step->place = tdat_fixed_place(argument->field.field);
	else if (argument->type == TEP_PRINT_DYNAMIC_ARRAY)
		step->place = tdat_dynamic_place(argument->dynarray.field);
	else if (argument->type == TEP_PRINT_BITMASK || argument->type == TEP_PRINT_CPUMASK)
		step->place = tdat_dynamic_place(
			tep_find_any_field(compiler->event, argument->bitmask.bitmask));
	else
		tdat_compiler_fail(compiler, TDAT_ERR_DAMAGED, "has a bitmap that is not a field");
	step->value = (struct tdat_expression){ .operation = TDAT_OP_CONSTANT,
						.mask = (uint64_t)step->conversion.width };
	if (step->width)
		step->value = *TDAT_TAKE(step->width);
	step->print = tdat_print_bitmap;
}

/* The extensions that print what the argument points at. */
static void compile_pointee(struct tdat_compiler *compiler, struct tdat_step *step,
			    const struct tep_print_arg *argument)
{
	bool dump = *step->text == 'h';
	bool socket = step->text[1] == 'S';

	argument = tdat_skip_casts(argument);
	if (!tdat_compiler_descend(compiler, argument))
		return;
	compiler->depth--;
	if (*step->text == 'b') {
		compile_bitmap(compiler, step, argument);
	} else if (argument->type == TEP_PRINT_DYNAMIC_ARRAY || argument->type == TEP_PRINT_FIELD) {
		step->place = argument->type == TEP_PRINT_FIELD
				      ? tdat_fixed_place(argument->field.field)
				      : tdat_dynamic_place(argument->dynarray.field);
		step->print = dump ? tdat_print_hex_dump : tdat_print_address;
		if (dump) {
			step->text = hex_separator(step->text[1]);
			step->conversion.width = MAX(step->conversion.width, 1);
		}
	} else {
		step->value = (struct tdat_expression){ .operation = TDAT_OP_CONSTANT,
							.mask = argument->type };
		step->text = socket ? "ARG NOT FIELD NOR DYNAMIC ARRAY BUT TYPE "
				    : "ARG TYPE NOT FIELD BUT ";
		step->print = print_wrong_type;
	}
}

void tdat_compile_pointer(struct tdat_compiler *compiler, struct tdat_step *step,
			  const char **format, const struct tep_print_arg *argument)
{
	const char *extension = *format;
	size_t length = extension_length(extension);
	bool symbol = one_of(extension, "sSfF");

	*format += length;
	step->text = tdat_compiler_keep(compiler, extension, length);
	if (!step->text)
		return;
	if (length && !symbol && !compiler->packed) {
		compile_pointee(compiler, step, argument);
		return;
	}
	step->value = compiler->packed ? tdat_packed_expression(compiler->program->target.long_size)
				       : tdat_compile_expression(compiler, argument);
	if (symbol) {
		step->print = print_symbol;
	} else if (compiler->packed && isalnum((unsigned char)*extension) && *extension != 'x') {
		step->print = print_packed;
	} else {
		step->print = print_pointer;
		step->shortcut = TDAT_SHORTCUT_POINTER;
	}
}
