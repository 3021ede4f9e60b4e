// SPDX-License-Identifier: MIT
/*
 * The raw field list, " name=value" for each field. A number that the print format shows directly
 * keeps the conversion that it has there; anything else is shown by its type.
 */
#include "event/tep.h"
#include "text/compiler.h"

/* A conversion of the print format. */
struct use {
	const struct tep_format_field *field; /* NULL unless the argument is just a field */
	bool after_0x;
	bool ends_format; /* libtraceevent looks for no more fields once this one has matched */
	struct tdat_step step;
};

struct uses {
	TDAT_ARRAY(struct use) list;
	size_t next; /* the search for a field goes round from the one after the last match */
};

static void print_bytes(const struct tdat_step *step, const struct tdat_conversion *conversion,
			struct tdat_run *run)
{
	struct tdat_bytes bytes = tdat_run_locate(run, &step->place);
	char *to = tdat_output_begin(run->out, sizeof("ARRAY[]") + bytes.size * 4);

	(void)conversion;
	if (!to)
		return;
	to = tdat_emit_literal(to, "ARRAY[");
	for (size_t i = 0; i < bytes.size; i++)
		to = tdat_emit_hex_byte(i ? tdat_emit_literal(to, ", ") : to, bytes.data[i]);
	tdat_output_end(run->out, tdat_emit_literal(to, "]"));
}

static bool is_text(struct tdat_bytes bytes)
{
	for (const uint8_t *at = bytes.data; at < bytes.data + bytes.size && *at; at++)
		if (*at > '~' || (*at < ' ' && (*at < '\t' || *at > '\r')))
			return false;
	return true;
}

/* As in libtraceevent, a text that fills its field goes on to the next NUL. */
static void print_text(const struct tdat_step *step, const struct tdat_conversion *conversion,
		       struct tdat_run *run)
{
	struct tdat_bytes rest = tdat_run_locate_rest(run, &step->place);

	if (is_text(tdat_run_locate(run, &step->place)))
		tdat_put_string(run->out, rest.data, rest.size);
	else
		print_bytes(step, conversion, run);
}

/* A packet may start like a text by chance. What follows its first NUL must not be lost. */
static void print_packet(const struct tdat_step *step, const struct tdat_conversion *conversion,
			 struct tdat_run *run)
{
	struct tdat_bytes bytes = tdat_run_locate(run, &step->place);

	while (bytes.size && !bytes.data[bytes.size - 1])
		bytes.size--;
	(memchr(bytes.data, 0, bytes.size) ? print_bytes : print_text)(step, conversion, run);
}

static bool holds_packet(const struct tep_format_field *field)
{
	return (field->flags & TEP_FIELD_IS_DYNAMIC) &&
	       (strstr(field->type, "unsigned char") || strstr(field->type, "u8"));
}

static const char *conversion_for(const struct tep_format_field *field)
{
	bool is_long = field->flags & TEP_FIELD_IS_LONG;

	if (field->flags & TEP_FIELD_IS_POINTER)
		return "llx";
	if (!(field->flags & TEP_FIELD_IS_SIGNED))
		return is_long ? "llx" : "llu";
	switch (field->size) {
	case 1:
		return "hhd";
	case 2:
		return "2hd";
	case 4:
		return is_long ? "x" : "d";
	default:
		return "lld";
	}
}

static void compile_by_type(struct tdat_compiler *compiler, const struct tep_format_field *field)
{
	struct tdat_step step = { 0 };

	if (field->flags & TEP_FIELD_IS_ARRAY) {
		step.place = field->flags & TEP_FIELD_IS_DYNAMIC ? tdat_dynamic_place(field)
								 : tdat_fixed_place(field);
		if (field->flags & TEP_FIELD_IS_STRING)
			step.print = holds_packet(field) ? print_packet : print_text;
		else
			step.print = print_bytes;
	} else {
		tdat_conversion_parse(conversion_for(field), &step.conversion);
		if (step.conversion.letter == 'x')
			tdat_put_literal(&compiler->literal, "0x");
		step.value = tdat_field_expression(compiler, field);
		tdat_compile_number(&step);
	}
	tdat_compiler_add(compiler, step);
}

static bool ends_in_0x(const struct tdat_buffer *text)
{
	return text->size >= 2 && !memcmp(text->data + text->size - 2, "0x", 2);
}

/* A conversion that cannot be compiled matches no field, and spoils no other. */
static void collect_uses(struct tdat_compiler *compiler, const char *format, struct uses *uses)
{
	const struct tep_print_arg *argument;
	struct tdat_step step;

	while (*format) {
		if (tdat_compile_next(compiler, &format, &step, &argument)) {
			struct use *use = tdat_array_push(&uses->list);

			if (!use) {
				compiler->error = tdat_error_nomem();
				return;
			}
			argument = tdat_skip_casts(argument);
			use->field = argument && argument->type == TEP_PRINT_FIELD
					     ? argument->field.field
					     : NULL;
			use->after_0x = ends_in_0x(&compiler->literal);
			use->ends_format = !*format;
			use->step = step;
		}
		if (compiler->error && tdat_error_code(compiler->error) == TDAT_ERR_NOMEM)
			return;
		tdat_error_free(TDAT_TAKE(compiler->error));
		compiler->literal.size = 0;
	}
}

static const struct use *find_use(struct uses *uses, const struct tep_format_field *field)
{
	if (field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_STRING))
		return NULL;
	for (size_t i = 0; i < uses->list.count; i++) {
		size_t index = (uses->next + i) % uses->list.count;

		if (uses->list.items[index].field == field) {
			uses->next = index + 1;
			if (uses->list.items[index].ends_format)
				uses->list.count = 0;
			return &uses->list.items[index];
		}
	}
	return NULL;
}

struct tdat_error *tdat_program_compile_fields(struct tep_event *event,
					       const struct tdat_target *target,
					       struct tdat_program **program)
{
	struct tdat_compiler compiler;
	struct tdat_error *err = tdat_compiler_start(&compiler, target);
	struct uses uses = { 0 };

	if (err)
		return err;
	compiler.event = event;
	compiler.bare_fields = true;
	compiler.arguments = event->print_fmt.args;
	if (!((unsigned int)event->flags &
	      (TEP_EVENT_FL_FAILED | TEP_EVENT_FL_ISBPRINT | TDAT_TEP_RESCUED)) &&
	    event->print_fmt.format)
		collect_uses(&compiler, event->print_fmt.format, &uses);
	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next) {
		const struct use *use = find_use(&uses, field);

		tdat_buffer_printf(&compiler.literal, " %s=%s", field->name,
				   use && use->after_0x ? "0x" : "");
		if (use)
			tdat_compiler_add(&compiler, use->step);
		else
			compile_by_type(&compiler, field);
	}
	free(uses.list.items);
	return tdat_compiler_finish(&compiler, program);
}
