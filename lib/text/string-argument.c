// SPDX-License-Identifier: MIT
/* The arguments of %s. One that is not a string prints nothing, not even padding. */
#include "text/compiler.h"

/* Longer strings reserve their room when they are printed. */
#define MAX_SHORTCUT_SIZE 256

/* The enumerators that old kernels left in formats and libtraceevent knows. Others count as -1. */
static const struct {
	const char *name;
	uint64_t value;
} enumerators[] = {
	{ "HI_SOFTIRQ", 0 },	  { "TIMER_SOFTIRQ", 1 },     { "NET_TX_SOFTIRQ", 2 },
	{ "NET_RX_SOFTIRQ", 3 },  { "BLOCK_SOFTIRQ", 4 },     { "IRQ_POLL_SOFTIRQ", 5 },
	{ "TASKLET_SOFTIRQ", 6 }, { "SCHED_SOFTIRQ", 7 },     { "HRTIMER_SOFTIRQ", 8 },
	{ "RCU_SOFTIRQ", 9 },	  { "HRTIMER_NORESTART", 0 }, { "HRTIMER_RESTART", 1 },
};

static void print_nothing(const struct tdat_step *step, const struct tdat_conversion *conversion,
			  struct tdat_run *run)
{
	(void)step;
	(void)conversion;
	(void)run;
}

static void print_constant(const struct tdat_step *step, const struct tdat_conversion *conversion,
			   struct tdat_run *run)
{
	tdat_convert_string(run->out, conversion, step->text, strlen(step->text));
}

static void print_field(const struct tdat_step *step, const struct tdat_conversion *conversion,
			struct tdat_run *run)
{
	struct tdat_bytes bytes = tdat_run_locate(run, &step->place);

	tdat_convert_string(run->out, conversion, bytes.data, bytes.size);
}

/* The stated length only says whether there is a string: it ends at its NUL. */
static void print_dynamic(const struct tdat_step *step, const struct tdat_conversion *conversion,
			  struct tdat_run *run)
{
	struct tdat_bytes bytes = tdat_run_locate(run, &step->place);

	if (bytes.size)
		tdat_convert_string(run->out, conversion, bytes.data,
				    (size_t)(run->data + run->size - bytes.data));
}

static void print_kernel_string(const struct tdat_step *step,
				const struct tdat_conversion *conversion, struct tdat_run *run)
{
	uint64_t address = tdat_evaluate(&step->value, run);
	const struct tdat_printk_string *string = tdat_printk_find(run->target->printk, address);

	(void)conversion;
	if (string)
		tdat_put(run->out, string->text, string->length);
	else
		tdat_put_hex(run->out, address);
}

static void print_choice(const struct tdat_step *step, const struct tdat_conversion *conversion,
			 struct tdat_run *run)
{
	const struct tdat_step *chosen =
		tdat_evaluate(&step->value, run) ? step->if_true : step->if_false;

	chosen->print(chosen, conversion, run);
}

static void print_name(const struct tdat_name *name, const struct tdat_conversion *conversion,
		       struct tdat_buffer *out)
{
	if (conversion->width || conversion->precision >= 0)
		tdat_convert_string(out, conversion, name->text, name->length);
	else
		tdat_put(out, name->text, name->length);
}

static void print_symbolic(const struct tdat_step *step, const struct tdat_conversion *conversion,
			   struct tdat_run *run)
{
	uint64_t value = tdat_evaluate(&step->value, run);

	for (size_t i = 0; i < step->name_count; i++) {
		if (step->names[i].value == value) {
			print_name(&step->names[i], conversion, run->out);
			return;
		}
	}
	tdat_put_0x(run->out, value);
}

/* A name with a negative value stands for "no bits left". The width applies to each name. */
static void print_flags(const struct tdat_step *step, const struct tdat_conversion *conversion,
			struct tdat_run *run)
{
	uint64_t bits = tdat_evaluate(&step->value, run);
	size_t delimiter_length = 0;

	for (size_t i = 0; i < step->name_count; i++) {
		const struct tdat_name *name = &step->names[i];

		if (!bits && (int64_t)name->value < 0) {
			print_name(name, conversion, run->out);
			return;
		}
		if ((int64_t)name->value > 0 && (bits & name->value) == name->value) {
			tdat_put(run->out, step->text, delimiter_length);
			print_name(name, conversion, run->out);
			delimiter_length = strlen(step->text);
			bits &= ~name->value;
		}
	}
	if (bits) {
		tdat_put(run->out, step->text, delimiter_length);
		tdat_put_0x(run->out, bits);
	}
}

static const char *keep(struct tdat_compiler *compiler, const char *text)
{
	return tdat_compiler_keep(compiler, text, text ? strlen(text) : 0);
}

static uint64_t value_of_name(const char *text)
{
	if (*text >= '0' && *text <= '9')
		return strtoull(text, NULL, 0);
	for (size_t i = 0; i < ARRAY_SIZE(enumerators); i++)
		if (!strcmp(text, enumerators[i].name))
			return enumerators[i].value;
	return UINT64_MAX;
}

static void compile_names(struct tdat_compiler *compiler, struct tdat_step *step,
			  const struct tep_print_arg *value, const struct tep_print_flag_sym *list)
{
	struct tdat_name *name;

	step->value = tdat_compile_expression(compiler, value);
	for (const struct tep_print_flag_sym *entry = list; entry; entry = entry->next)
		step->name_count++;
	step->names = name = tdat_compiler_allocate(compiler, step->name_count * sizeof(*name));
	for (; name && list; list = list->next, name++) {
		name->value = value_of_name(list->value ?: "");
		name->text = keep(compiler, list->str);
		name->length = list->str ? strlen(list->str) : 0;
	}
}

/* libtraceevent leaves the field of a string or a mask unresolved until it first prints it. */
static struct tdat_place named_place(const struct tdat_compiler *compiler, const char *name)
{
	return tdat_dynamic_place(tep_find_any_field(compiler->event, name));
}

static void compile_field(struct tdat_compiler *compiler, struct tdat_step *step,
			  const struct tep_format_field *field)
{
	if (!field)
		return;
	step->place = tdat_fixed_place(field);
	if (!(field->flags & TEP_FIELD_IS_ARRAY) &&
	    step->place.size == compiler->program->target.long_size) {
		step->value = tdat_field_expression(compiler, field);
		step->print = print_kernel_string;
		return;
	}
	step->print = print_field;
	if (!step->place.size)
		step->place.kind = TDAT_PLACE_REST;
	else if (step->place.size <= MAX_SHORTCUT_SIZE && !step->conversion.width &&
		 step->conversion.precision < 0)
		step->shortcut = TDAT_SHORTCUT_STRING;
}

static const struct tdat_step *compile_branch(struct tdat_compiler *compiler,
					      const struct tep_print_arg *argument)
{
	struct tdat_step *branch = tdat_compiler_allocate(compiler, sizeof(*branch));

	if (branch)
		tdat_compile_string(compiler, branch, argument);
	return branch;
}

static void compile_choice(struct tdat_compiler *compiler, struct tdat_step *step,
			   const struct tep_print_arg_op *op)
{
	if (strcmp(op->op, "?") != 0 || !op->right || op->right->type != TEP_PRINT_OP)
		return;
	step->value = tdat_compile_expression(compiler, op->left);
	step->if_true = compile_branch(compiler, op->right->op.left);
	step->if_false = compile_branch(compiler, op->right->op.right);
	step->print = print_choice;
}

static void compile_array(struct tdat_compiler *compiler, struct tdat_step *step,
			  const struct tep_print_arg *array, const struct tep_print_arg *count)
{
	if (array && array->type == TEP_PRINT_DYNAMIC_ARRAY)
		step->place = tdat_dynamic_place(array->dynarray.field);
	else if (array && array->type == TEP_PRINT_FIELD)
		step->place = tdat_fixed_place(array->field.field);
	else
		tdat_compiler_fail(compiler, TDAT_ERR_DAMAGED,
				   "dumps something that is not a field");
	step->value = tdat_compile_expression(compiler, count);
}

void tdat_compile_string(struct tdat_compiler *compiler, struct tdat_step *step,
			 const struct tep_print_arg *argument)
{
	if (!tdat_compiler_descend(compiler, argument))
		return;
	step->print = print_nothing;
	switch (argument->type) {
	case TEP_PRINT_ATOM:
		step->text = keep(compiler, argument->atom.atom);
		step->print = print_constant;
		break;
	case TEP_PRINT_FIELD:
		compile_field(compiler, step, argument->field.field);
		break;
	case TEP_PRINT_STRING:
		step->place = named_place(compiler, argument->string.string);
		step->print = print_dynamic;
		break;
	case TEP_PRINT_FLAGS:
		compile_names(compiler, step, argument->flags.field, argument->flags.flags);
		step->text = keep(compiler, argument->flags.delim);
		step->print = print_flags;
		break;
	case TEP_PRINT_SYMBOL:
		compile_names(compiler, step, argument->symbol.field, argument->symbol.symbols);
		step->print = print_symbolic;
		break;
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		compile_array(compiler, step, argument->hex.field, argument->hex.size);
		step->text = argument->type == TEP_PRINT_HEX ? " " : "";
		step->print = tdat_print_hex_dump;
		break;
	case TEP_PRINT_INT_ARRAY:
		compile_array(compiler, step, argument->int_array.field, argument->int_array.count);
		step->element_size = tdat_compiler_keep_expression(
			compiler, tdat_compile_expression(compiler, argument->int_array.el_size));
		step->print = compiler->like_kernel ? tdat_print_kernel_array : tdat_print_array;
		break;
	case TEP_PRINT_BITMASK:
	case TEP_PRINT_CPUMASK:
		step->place = named_place(compiler, argument->bitmask.bitmask);
		step->print = argument->type == TEP_PRINT_BITMASK ? tdat_print_bitmask
								  : tdat_print_bit_list;
		break;
	case TEP_PRINT_OP:
		compile_choice(compiler, step, &argument->op);
		break;
	default:
		break;
	}
	compiler->depth--;
}
