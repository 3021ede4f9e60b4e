// SPDX-License-Identifier: MIT
/* From a format string and its arguments to steps. */
#include "event/tep.h"
#include "text/compiler.h"

#define MAX_HEX_DIGITS 16

static void print_number(const struct tdat_step *step, const struct tdat_conversion *conversion,
			 struct tdat_run *run)
{
	tdat_convert_number(run->out, conversion, tdat_evaluate(&step->value, run));
}

static void print_character(const struct tdat_step *step, const struct tdat_conversion *conversion,
			    struct tdat_run *run)
{
	char character = (char)tdat_evaluate(&step->value, run);

	tdat_convert_string(run->out, conversion, &character, 1);
}

void tdat_compile_number(struct tdat_step *step)
{
	const struct tdat_conversion *conversion = &step->conversion;
	bool unpadded = conversion->width <= 1;

	step->print = print_number;
	if (conversion->alternate || conversion->sign || conversion->precision >= 0 ||
	    !conversion->bits)
		return;
	if (conversion->letter == 'x' && conversion->width <= MAX_HEX_DIGITS &&
	    (unpadded || (conversion->zeros && !conversion->left)))
		step->shortcut = TDAT_SHORTCUT_HEX;
	else if (conversion->letter == 'u' && unpadded)
		step->shortcut = TDAT_SHORTCUT_UNSIGNED;
	else if (tdat_conversion_is_signed(conversion) && unpadded)
		step->shortcut = TDAT_SHORTCUT_SIGNED;
}

static const struct tep_print_arg *take_argument(struct tdat_compiler *compiler)
{
	const struct tep_print_arg *argument = compiler->arguments;

	if (argument)
		compiler->arguments = argument->next;
	return argument;
}

static struct tdat_expression integer_argument(struct tdat_compiler *compiler,
					       const struct tep_print_arg *argument,
					       unsigned int packed_size)
{
	return compiler->packed ? tdat_packed_expression(packed_size)
				: tdat_compile_expression(compiler, argument);
}

static const struct tdat_expression *take_star(struct tdat_compiler *compiler)
{
	return tdat_compiler_keep_expression(
		compiler, integer_argument(compiler, take_argument(compiler), sizeof(int32_t)));
}

static void compile_argument(struct tdat_compiler *compiler, const char **format,
			     struct tdat_step *step, const struct tep_print_arg *argument)
{
	const struct tdat_conversion *conversion = &step->conversion;

	if (conversion->letter == 'p') {
		tdat_compile_pointer(compiler, step, format, argument);
	} else if (conversion->letter == 's' && compiler->packed) {
		step->print = tdat_print_packed_string;
	} else if (conversion->letter == 's') {
		tdat_compile_string(compiler, step, argument);
	} else if (conversion->letter == 'c') {
		step->value = integer_argument(compiler, argument, sizeof(char));
		step->print = print_character;
	} else if (conversion->bits) {
		step->value =
			integer_argument(compiler, argument,
					 conversion->is_long ? compiler->program->target.long_size
							     : conversion->bits / 8U);
		tdat_compile_number(step);
	} else {
		tdat_compiler_fail(compiler, TDAT_ERR_DAMAGED, "has an integer of no known length");
	}
}

static char unescape(char letter)
{
	switch (letter) {
	case 'n':
		return '\n';
	case 'r':
		return '\r';
	case 't':
		return '\t';
	default:
		return letter;
	}
}

/* Returns the end of the format, or the '%' of a conversion. */
static const char *take_literal(struct tdat_buffer *literal, const char *format)
{
	for (; *format && (format[0] != '%' || format[1] == '%'); format++) {
		if (*format == '\\' && format[1])
			tdat_put_char(literal, unescape(*++format));
		else if (*format == '%')
			tdat_put_char(literal, *++format);
		else
			tdat_put_char(literal, *format);
	}
	return format;
}

bool tdat_compile_next(struct tdat_compiler *compiler, const char **format, struct tdat_step *step,
		       const struct tep_print_arg **argument)
{
	const struct tdat_conversion *conversion = &step->conversion;

	while (!compiler->error && *(*format = take_literal(&compiler->literal, *format))) {
		*step = (struct tdat_step){ 0 };
		*format = tdat_conversion_parse(*format + 1, &step->conversion);
		if (!conversion->letter)
			break;
		if (conversion->width_is_argument)
			step->width = take_star(compiler);
		if (conversion->precision_is_argument)
			step->precision = take_star(compiler);
		if (strchr(compiler->bare_fields ? "diuxXosp" : "cdiuxXosp", conversion->letter)) {
			*argument = take_argument(compiler);
			compile_argument(compiler, format, step, *argument);
			return !compiler->error;
		}
		/* libtraceevent marks a letter that it does not know, and takes no argument. */
		tdat_buffer_printf(&compiler->literal, ">%c<", conversion->letter);
	}
	return false;
}

void tdat_compile_format(struct tdat_compiler *compiler, const char *format)
{
	const struct tep_print_arg *argument;
	struct tdat_step step;

	while (tdat_compile_next(compiler, &format, &step, &argument))
		tdat_compiler_add(compiler, step);
}

struct tdat_error *tdat_program_compile(struct tep_event *event, const struct tdat_target *target,
					struct tdat_program **program)
{
	struct tdat_compiler compiler;
	struct tdat_error *err = tdat_compiler_start(&compiler, target);

	if (err)
		return err;
	compiler.event = event;
	compiler.like_kernel = event->flags & TDAT_TEP_REWRITTEN;
	compiler.arguments = event->print_fmt.args;
	if ((unsigned int)event->flags & TEP_EVENT_FL_FAILED || !event->print_fmt.format)
		tdat_compiler_fail(&compiler, TDAT_ERR_DAMAGED, "cannot be parsed");
	else if (event->flags & TEP_EVENT_FL_ISBPRINT)
		tdat_compile_bprint(&compiler, event);
	else
		tdat_compile_format(&compiler, event->print_fmt.format);
	return tdat_compiler_finish(&compiler, program);
}
