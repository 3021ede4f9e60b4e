// SPDX-License-Identifier: MIT
/* Building a program, and the memory that it owns. */
#include "text/compiler.h"

/* This bounds the recursion of running a program too. */
#define MAX_DEPTH 256

struct tdat_error *tdat_compiler_start(struct tdat_compiler *compiler,
				       const struct tdat_target *target)
{
	*compiler = (struct tdat_compiler){ .program = calloc(1, sizeof(*compiler->program)) };
	if (!compiler->program)
		return tdat_error_nomem();
	compiler->program->target = *target;
	return NULL;
}

static void fail_nomem(struct tdat_compiler *compiler)
{
	compiler->error = tdat_error_first(compiler->error, tdat_error_nomem());
}

struct tdat_error *tdat_compiler_finish(struct tdat_compiler *compiler,
					struct tdat_program **program)
{
	tdat_compiler_add(compiler, (struct tdat_step){ .shortcut = TDAT_SHORTCUT_END });
	if (compiler->literal.failed)
		fail_nomem(compiler);
	tdat_buffer_release(&compiler->literal);
	if (compiler->error) {
		tdat_program_free(compiler->program);
		return compiler->error;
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
	tdat_array_for_each(allocation, &program->allocations)
		free(*allocation);
	free(program->allocations.items);
	free(program->steps.items);
	free(program);
}

void tdat_compiler_fail(struct tdat_compiler *compiler, enum tdat_error_code code, const char *why)
{
	if (!compiler->error)
		compiler->error = tdat_error_new(code, "the print format %s", why);
}

void *tdat_compiler_allocate(struct tdat_compiler *compiler, size_t size)
{
	void **slot = tdat_array_push(&compiler->program->allocations);

	if (slot && (*slot = calloc(1, MAX(size, 1))))
		return *slot;
	fail_nomem(compiler);
	return NULL;
}

const char *tdat_compiler_keep(struct tdat_compiler *compiler, const void *text, size_t length)
{
	char *copy = tdat_compiler_allocate(compiler, length + TDAT_COPY_UNIT);

	if (copy && length)
		memcpy(copy, text, length);
	return copy;
}

void tdat_compiler_add(struct tdat_compiler *compiler, struct tdat_step step)
{
	struct tdat_program *program = compiler->program;
	struct tdat_step *added = tdat_array_push(&program->steps);

	if (!added) {
		fail_nomem(compiler);
		return;
	}
	/* Shortcuts know neither a '*' nor, for strings, any padding. */
	if (step.width || step.precision)
		step.shortcut = TDAT_SHORTCUT_NONE;
	step.literal_length = compiler->literal.size;
	step.literal = tdat_compiler_keep(compiler, compiler->literal.data, step.literal_length);
	compiler->literal.size = 0;
	program->room += step.literal_length;
	program->room += step.shortcut == TDAT_SHORTCUT_STRING ? step.place.size : TDAT_NUMBER_SIZE;
	*added = step;
}

bool tdat_compiler_descend(struct tdat_compiler *compiler, const struct tep_print_arg *argument)
{
	if (!argument)
		tdat_compiler_fail(compiler, TDAT_ERR_DAMAGED, "lacks an argument");
	else if (argument->type == TEP_PRINT_FUNC)
		tdat_compiler_fail(compiler, TDAT_ERR_UNSUPPORTED, "calls a plugin's function");
	else if (compiler->depth >= MAX_DEPTH)
		tdat_compiler_fail(compiler, TDAT_ERR_DAMAGED, "is nested too deeply");
	else if (!compiler->error)
		return ++compiler->depth;
	return false;
}
