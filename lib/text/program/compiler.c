// SPDX-License-Identifier: MIT
/* Building a program, and the memory that it owns. */
#include "text/program/compiler.h"

struct tdat_error *tdat_compiler_start(struct tdat_compiler *compiler, const struct tdat_type *type,
				       const struct tdat_target *target)
{
	struct tdat_program *program = calloc(1, sizeof(*program));

	if (!program)
		return tdat_error_nomem();
	program->target = *target;
	*compiler = (struct tdat_compiler){ .program = program,
					    .arena = &program->arena,
					    .type = type };
	return NULL;
}

struct tdat_error *tdat_compiler_finish(struct tdat_compiler *compiler,
					struct tdat_program **program)
{
	struct tdat_error *err;

	tdat_compiler_add(compiler, (struct tdat_step){ .shortcut = TDAT_SHORTCUT_END });
	compiler->arena->failed |= compiler->literal.failed;
	tdat_buffer_release(&compiler->literal);
	if ((err = tdat_error_first(tdat_arena_error(compiler->arena), compiler->error))) {
		tdat_program_free(compiler->program);
		return err;
	}
	tdat_program_tune(compiler->program);
	*program = compiler->program;
	return NULL;
}

void tdat_program_free(struct tdat_program *program)
{
	if (!program)
		return;
	tdat_bprint_free(program->bprint);
	tdat_arena_release(&program->arena);
	free(program->steps.items);
	free(program);
}

const struct tdat_lack *tdat_program_lack(const struct tdat_program *program)
{
	return &program->lack;
}

bool tdat_program_may_end_line(const struct tdat_program *program)
{
	const struct tdat_step *end = &program->steps.items[program->steps.count - 1];

	if (end->literal_length)
		return end->literal[end->literal_length - 1] == '\n';
	return program->steps.count == 1 || end[-1].shortcut == TDAT_SHORTCUT_NONE ||
	       end[-1].shortcut == TDAT_SHORTCUT_STRING || end[-1].shortcut == TDAT_SHORTCUT_CACHED;
}

void tdat_compiler_fail(struct tdat_compiler *compiler, const char *why)
{
	if (!compiler->error)
		compiler->error = tdat_error_new(TDAT_ERR_DAMAGED, "the print format %s", why);
}

struct tdat_expr tdat_compiler_use(struct tdat_compiler *compiler, struct tdat_expr value)
{
	const struct tdat_expr *unknown = tdat_expr_find_unknown(&value);
	struct tdat_lack *lack = &compiler->program->lack;

	if (unknown && (!lack->name.size || lack->from_plugin))
		*lack = (struct tdat_lack){ unknown->text, unknown->names_function, false };
	return value;
}

const struct tdat_expr *tdat_compiler_keep(struct tdat_compiler *compiler, struct tdat_expr value)
{
	tdat_compiler_use(compiler, value);
	return tdat_arena_copy(compiler->arena, &value, sizeof(value));
}

void tdat_compiler_add(struct tdat_compiler *compiler, struct tdat_step step)
{
	struct tdat_program *program = compiler->program;
	struct tdat_step *added = tdat_array_push(&program->steps);

	if (!added) {
		compiler->arena->failed = true;
		return;
	}
	step.literal_length = compiler->literal.size;
	step.literal =
		tdat_arena_copy(compiler->arena, compiler->literal.data, step.literal_length);
	compiler->literal.size = 0;
	/* Shortcuts know neither a '*' nor a number that may be unknown. */
	if (step.width || step.precision ||
	    (step.value.may_be_unknown && step.shortcut != TDAT_SHORTCUT_STRING))
		step.shortcut = TDAT_SHORTCUT_NONE;
	program->room += step.literal_length;
	program->room +=
		step.shortcut == TDAT_SHORTCUT_STRING ? step.value.field.size : TDAT_NUMBER_SIZE;
	*added = step;
}
