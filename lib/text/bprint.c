// SPDX-License-Identifier: MIT
/*
 * trace_printk(). A bprint record holds the caller's address, the address of a format in the printk
 * table, and that format's arguments one after another. Each format is compiled when it is first
 * met.
 */
#include "text/compiler.h"

typedef _Atomic(struct tdat_program *) program_slot;

struct tdat_bprint {
	size_t count;
	program_slot programs[]; /* by the index of the format */
};

void tdat_bprint_free(struct tdat_bprint *bprint)
{
	for (size_t i = 0; bprint && i < bprint->count; i++)
		tdat_program_free(bprint->programs[i]);
}

void tdat_print_packed_string(const struct tdat_step *step,
			      const struct tdat_conversion *conversion, struct tdat_run *run)
{
	size_t offset = MIN(run->packed, run->size);
	size_t length = strnlen((const char *)run->data + offset, run->size - offset);

	(void)step;
	tdat_convert_string(run->out, conversion, run->data + offset, length);
	run->packed = offset + length + 1;
}

/* A format that makes no sense is shown as it is. NULL without memory. */
static struct tdat_program *compile_message(const struct tdat_target *target, const char *format)
{
	struct tdat_program *program = NULL;
	struct tdat_compiler compiler;
	TDAT_AUTO(tdat_error_freep) struct tdat_error *err = tdat_compiler_start(&compiler, target);

	if (err)
		return NULL;
	compiler.packed = true;
	tdat_compile_format(&compiler, format);
	if (compiler.error && tdat_error_code(compiler.error) != TDAT_ERR_NOMEM) {
		tdat_error_free(TDAT_TAKE(compiler.error));
		compiler.program->steps.count = 0;
		compiler.literal.size = 0;
		tdat_put(&compiler.literal, format, strlen(format));
	}
	err = tdat_compiler_finish(&compiler, &program);
	return program;
}

/* Two threads may compile one format at once; the slower one drops its result. */
static const struct tdat_program *program_for(program_slot *slot, const struct tdat_target *target,
					      const char *format)
{
	struct tdat_program *known = atomic_load_explicit(slot, memory_order_acquire), *made;

	if (likely(known))
		return known;
	made = compile_message(target, format);
	if (atomic_compare_exchange_strong(slot, &known, made))
		return made;
	tdat_program_free(made);
	return known;
}

static void print_message(const struct tdat_step *step, const struct tdat_conversion *conversion,
			  struct tdat_run *run)
{
	uint64_t address = tdat_evaluate(&step->value, run);
	const struct tdat_printk_string *format = tdat_printk_find(run->target->printk, address);
	const struct tdat_program *program;

	(void)conversion;
	if (!format) {
		tdat_put_literal(run->out, "(NO FORMAT FOUND at ");
		tdat_put_hex(run->out, address);
		tdat_put_literal(run->out, ")\n");
		return;
	}
	program = program_for(&step->bprint->programs[format->index], run->target, format->text);
	run->packed = step->place.offset;
	if (program)
		tdat_run_steps(program, run);
	else
		run->out->failed = true;
}

void tdat_compile_bprint(struct tdat_compiler *compiler, struct tep_event *event)
{
	struct tep_print_arg caller = { .type = TEP_PRINT_FIELD,
					.field.field = tep_find_field(event, "ip") };
	const struct tep_format_field *format = tep_find_field(event, "fmt");
	const struct tep_format_field *arguments = tep_find_field(event, "buf");
	size_t count = tdat_printk_count(compiler->program->target.printk);
	struct tdat_step message = {
		.print = print_message,
		.value = tdat_field_expression(compiler, format),
		.place = tdat_fixed_place(arguments),
		.bprint = tdat_compiler_allocate(compiler, sizeof(struct tdat_bprint) +
								   count * sizeof(program_slot)),
	};

	if (!caller.field.field || !format || !arguments)
		tdat_compiler_fail(compiler, TDAT_ERR_DAMAGED, "needs the fields ip, fmt and buf");
	if (compiler->error)
		return;
	message.bprint->count = count;
	compiler->program->bprint = message.bprint;
	compiler->arguments = &caller;
	tdat_compile_format(compiler, "%ps: ");
	compiler->arguments = NULL;
	tdat_compiler_add(compiler, message);
}
