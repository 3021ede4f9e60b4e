/* SPDX-License-Identifier: MIT */
/*
 * What the parts of the print-format compiler share.
 *
 * The first failure sticks, and the half-built program is then thrown away unrun, so a part goes
 * on after one and only has to avoid following a NULL.
 */
#ifndef TDAT_TEXT_COMPILER_H
#define TDAT_TEXT_COMPILER_H

#include <event-parse.h>

#include "text/step.h"

struct tdat_compiler {
	struct tdat_program *program;
	struct tep_event *event; /* NULL for a bprint message */
	struct tdat_error *error;
	struct tdat_buffer literal; /* the text since the last step */
	unsigned int depth;
	/* The arguments not yet used, unless they are .packed in a bprint record. */
	const struct tep_print_arg *arguments;
	bool packed;
	/* Follow the kernel where libtraceevent departs from it: in signs and in arrays. */
	bool like_kernel;
	/* Bare fields keep libtraceevent's choice of conversions, in which %c counts for nothing.
	 */
	bool bare_fields;
};

/* compiler.c: building a program. */
struct tdat_error *tdat_compiler_start(struct tdat_compiler *compiler,
				       const struct tdat_target *target);
struct tdat_error *tdat_compiler_finish(struct tdat_compiler *compiler,
					struct tdat_program **program);
void tdat_compiler_fail(struct tdat_compiler *compiler, enum tdat_error_code code, const char *why);
/* Zeroed memory that lives as long as the program, or NULL. */
void *tdat_compiler_allocate(struct tdat_compiler *compiler, size_t size);
/* A copy with a NUL and TDAT_COPY_UNIT bytes of slack, or NULL. */
const char *tdat_compiler_keep(struct tdat_compiler *compiler, const void *text, size_t length);
/* Append @step, which takes the pending literal. */
void tdat_compiler_add(struct tdat_compiler *compiler, struct tdat_step step);
/* Whether @argument can be compiled at this depth. If so, decrease .depth afterwards. */
bool tdat_compiler_descend(struct tdat_compiler *compiler, const struct tep_print_arg *argument);

/* compile.c: format strings. */
void tdat_compile_format(struct tdat_compiler *compiler, const char *format);
/* Take text into the pending literal up to the next step. False at the end of the format. */
bool tdat_compile_next(struct tdat_compiler *compiler, const char **format, struct tdat_step *step,
		       const struct tep_print_arg **argument);
/* Make @step print its .value by its .conversion. */
void tdat_compile_number(struct tdat_step *step);

/* expression.c: integer arguments. */
struct tdat_expression tdat_compile_expression(struct tdat_compiler *compiler,
					       const struct tep_print_arg *argument);
const struct tdat_expression *tdat_compiler_keep_expression(struct tdat_compiler *compiler,
							    struct tdat_expression expression);
struct tdat_expression tdat_field_expression(const struct tdat_compiler *compiler,
					     const struct tep_format_field *field);
struct tdat_expression tdat_packed_expression(unsigned int size);
const struct tep_print_arg *tdat_skip_casts(const struct tep_print_arg *argument);
/* The field's own bytes, and the bytes that a dynamic field points at. */
struct tdat_place tdat_fixed_place(const struct tep_format_field *field);
struct tdat_place tdat_dynamic_place(const struct tep_format_field *field);

/* string-argument.c: the arguments of %s. */
void tdat_compile_string(struct tdat_compiler *compiler, struct tdat_step *step,
			 const struct tep_print_arg *argument);

/* pointer-argument.c: %p and its extensions, whose letters it takes from *@format. */
void tdat_compile_pointer(struct tdat_compiler *compiler, struct tdat_step *step,
			  const char **format, const struct tep_print_arg *argument);

/* bprint.c: trace_printk(). */
void tdat_compile_bprint(struct tdat_compiler *compiler, struct tep_event *event);
void tdat_bprint_free(struct tdat_bprint *bprint);
tdat_print_fn tdat_print_packed_string;

/* byte-printers.c: the bytes at .place, of which .value counts the elements. */
tdat_print_fn tdat_print_hex_dump, tdat_print_array, tdat_print_bitmask, tdat_print_bit_list;
tdat_print_fn tdat_print_kernel_array, tdat_print_bitmap;

/* address-printers.c: the address at .place, in the style of the letters in .text. */
tdat_print_fn tdat_print_address;

#endif
