// SPDX-License-Identifier: MIT
/* From libtraceevent's argument tree to an integer expression. What is not a number counts as 0. */
#include "event/rewrite.h"
#include "text/compiler.h"

static const struct {
	const char *token;
	enum tdat_operation operation;
} operators[] = {
	{ "!", TDAT_OP_NOT },
	{ "~", TDAT_OP_COMPLEMENT },
	{ "+", TDAT_OP_ADD },
	{ "-", TDAT_OP_SUBTRACT },
	{ "*", TDAT_OP_MULTIPLY },
	{ "/", TDAT_OP_DIVIDE },
	{ "%", TDAT_OP_REMAINDER },
	{ "<<", TDAT_OP_SHIFT_LEFT },
	{ ">>", TDAT_OP_SHIFT_RIGHT },
	{ "&", TDAT_OP_BIT_AND },
	{ "|", TDAT_OP_BIT_OR },
	{ "&&", TDAT_OP_AND },
	{ "||", TDAT_OP_OR },
	{ "==", TDAT_OP_EQUAL },
	{ "!=", TDAT_OP_UNEQUAL },
	{ "<", TDAT_OP_LESS },
	{ "<=", TDAT_OP_LESS_EQUAL },
	{ ">", TDAT_OP_GREATER },
	{ ">=", TDAT_OP_GREATER_EQUAL },
};

static const struct {
	const char *name;
	uint64_t mask;
} narrow_types[] = {
	{ "u8", UINT8_MAX },	 { "s8", UINT8_MAX },
	{ "char", UINT8_MAX },	 { "unsigned char", UINT8_MAX },
	{ "u16", UINT16_MAX },	 { "s16", UINT16_MAX },
	{ "short", UINT16_MAX }, { "unsigned short", UINT16_MAX },
	{ "u32", UINT32_MAX },	 { "s32", UINT32_MAX },
	{ "int", UINT32_MAX },	 { "unsigned int", UINT32_MAX },
};

static uint64_t type_mask(const char *type, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(narrow_types); i++)
		if (strlen(narrow_types[i].name) == length &&
		    !memcmp(narrow_types[i].name, type, length))
			return narrow_types[i].mask;
	return UINT64_MAX;
}

/* For "u8 *", that of "u8". */
static uint64_t pointee_mask(const char *type)
{
	size_t length = strlen(type);

	return length > 2 && type[length - 1] == '*' ? type_mask(type, length - 2) : UINT64_MAX;
}

static struct tdat_expression constant(uint64_t value)
{
	return (struct tdat_expression){ .operation = TDAT_OP_CONSTANT, .mask = value };
}

/* libtraceevent takes a kernel variable, such as jiffies, for its address. */
static uint64_t atom_value(const struct tdat_compiler *compiler, const char *atom)
{
	uint64_t value = strtoull(atom, NULL, 0);

	if (value || (*atom >= '0' && *atom <= '9'))
		return value;
	return tdat_symbols_address_of(compiler->program->target.symbols, atom);
}

const struct tep_print_arg *tdat_skip_casts(const struct tep_print_arg *argument)
{
	while (argument && argument->type == TEP_PRINT_TYPE)
		argument = argument->typecast.item;
	return argument;
}

struct tdat_place tdat_fixed_place(const struct tep_format_field *field)
{
	/* What is not there lies past every record, and the sum of offset and size cannot wrap. */
	if (!field || field->offset < 0 || field->size < 0)
		return (struct tdat_place){ TDAT_PLACE_FIXED, INT32_MAX, 0 };
	return (struct tdat_place){ TDAT_PLACE_FIXED, (uint32_t)field->offset,
				    (uint32_t)field->size };
}

struct tdat_place tdat_dynamic_place(const struct tep_format_field *field)
{
	struct tdat_place place = tdat_fixed_place(field);

	place.kind = field && field->flags & TEP_FIELD_IS_RELATIVE ? TDAT_PLACE_RELATIVE
								   : TDAT_PLACE_DYNAMIC;
	return place;
}

struct tdat_expression tdat_field_expression(const struct tdat_compiler *compiler,
					     const struct tep_format_field *field)
{
	struct tdat_place place = tdat_fixed_place(field);

	if (place.size != 1 && place.size != 2 && place.size != 4 && place.size != 8)
		return constant(0);
	return (struct tdat_expression){
		.operation = TDAT_OP_FIELD,
		.place = place,
		.shift = compiler->program->target.big_endian ? 64 - place.size * 8 : 0,
		.mask = tdat_low_bits(UINT64_MAX, place.size * 8),
	};
}

struct tdat_expression tdat_packed_expression(unsigned int size)
{
	return (struct tdat_expression){ .operation = TDAT_OP_PACKED,
					 .size = MAX(size, 1),
					 .mask = UINT64_MAX };
}

const struct tdat_expression *tdat_compiler_keep_expression(struct tdat_compiler *compiler,
							    struct tdat_expression expression)
{
	struct tdat_expression *kept = tdat_compiler_allocate(compiler, sizeof(*kept));

	if (kept)
		*kept = expression;
	return kept;
}

static const struct tdat_expression *operand(struct tdat_compiler *compiler,
					     const struct tep_print_arg *argument)
{
	return tdat_compiler_keep_expression(compiler, tdat_compile_expression(compiler, argument));
}

static struct tdat_expression combine(struct tdat_compiler *compiler, struct tdat_expression left,
				      enum tdat_operation operation, struct tdat_expression right)
{
	return (struct tdat_expression){
		.operation = operation,
		.mask = UINT64_MAX,
		.left = tdat_compiler_keep_expression(compiler, left),
		.right = tdat_compiler_keep_expression(compiler, right),
	};
}

static bool is_signed_field(const struct tep_format_field *field)
{
	return field && field->flags & TEP_FIELD_IS_SIGNED;
}

static struct tdat_expression compile_field(struct tdat_compiler *compiler,
					    const struct tep_format_field *field)
{
	struct tdat_expression value = tdat_field_expression(compiler, field), sign = value;

	if (!compiler->like_kernel || !is_signed_field(field) || value.mask == UINT64_MAX)
		return value;
	/* To extend the sign, count the top bit as negative. */
	value.mask >>= 1;
	sign.mask -= value.mask;
	return combine(compiler, value, TDAT_OP_SUBTRACT, sign);
}

/* Whether C gives @argument a signed type, as far as can be told without the kernel's typedefs. */
/* NOLINTNEXTLINE(misc-no-recursion): tdat_compiler_descend() has passed the argument */
static bool is_signed(const struct tep_print_arg *argument)
{
	switch (argument ? argument->type : TEP_PRINT_NULL) {
	case TEP_PRINT_NULL: /* the left of a unary operator */
		return true;
	case TEP_PRINT_ATOM:
		return !strpbrk(argument->atom.atom, "uUxX");
	case TEP_PRINT_FIELD:
		return is_signed_field(argument->field.field);
	case TEP_PRINT_TYPE:
		return !strcmp(argument->typecast.type, TDAT_GROUP_TYPE) &&
		       is_signed(argument->typecast.item);
	case TEP_PRINT_OP:
		return is_signed(argument->op.left) && is_signed(argument->op.right);
	default:
		return false;
	}
}

static bool is_ordering(enum tdat_operation operation)
{
	return operation == TDAT_OP_LESS || operation == TDAT_OP_LESS_EQUAL ||
	       operation == TDAT_OP_GREATER || operation == TDAT_OP_GREATER_EQUAL;
}

static struct tdat_expression compile_element(struct tdat_compiler *compiler,
					      const struct tep_print_arg_op *op)
{
	const struct tep_print_arg *array = tdat_skip_casts(op->left);
	struct tdat_expression element = { .operation = TDAT_OP_ELEMENT, .mask = UINT64_MAX };

	if (array && array->type == TEP_PRINT_FIELD && array->field.field) {
		element.place = tdat_fixed_place(array->field.field);
		element.size = array->field.field->elementsize;
	} else if (array && array->type == TEP_PRINT_DYNAMIC_ARRAY && array->dynarray.field) {
		element.place = tdat_dynamic_place(array->dynarray.field);
		element.size =
			array->dynarray.field->elementsize ?: compiler->program->target.long_size;
	} else if (array && array->type == TEP_PRINT_STRING) {
		element.place = tdat_dynamic_place(
			tep_find_any_field(compiler->event, array->string.string));
		element.size = 1;
	} else {
		return constant(0);
	}
	if (op->left->type == TEP_PRINT_TYPE)
		element.mask = pointee_mask(op->left->typecast.type);
	element.right = operand(compiler, op->right);
	return element;
}

static struct tdat_expression compile_choice(struct tdat_compiler *compiler,
					     const struct tep_print_arg_op *op)
{
	struct tdat_expression choice = { .operation = TDAT_OP_CHOICE, .mask = UINT64_MAX };

	if (!op->right || op->right->type != TEP_PRINT_OP) {
		tdat_compiler_fail(compiler, TDAT_ERR_DAMAGED, "has a '?' without a ':'");
		return constant(0);
	}
	choice.condition = operand(compiler, op->left);
	choice.left = operand(compiler, op->right->op.left);
	choice.right = operand(compiler, op->right->op.right);
	return choice;
}

/* Kernel macros leave much arithmetic on constants, which is done here once. */
static struct tdat_expression compile_arithmetic(struct tdat_compiler *compiler,
						 enum tdat_operation operation,
						 const struct tep_print_arg_op *op)
{
	struct tdat_expression left = tdat_compile_expression(compiler, op->left);
	struct tdat_expression right = tdat_compile_expression(compiler, op->right);
	struct tdat_expression result = {
		.operation = operation, .mask = UINT64_MAX, .left = &left, .right = &right
	};

	if (compiler->like_kernel && !compiler->error && is_ordering(operation) &&
	    is_signed(op->left) && is_signed(op->right)) {
		/* Moved up by half the range, signed numbers are in order as unsigned ones. */
		left = combine(compiler, left, TDAT_OP_ADD, constant(1ULL << 63));
		right = combine(compiler, right, TDAT_OP_ADD, constant(1ULL << 63));
	}
	if (left.operation == TDAT_OP_CONSTANT && right.operation == TDAT_OP_CONSTANT)
		return constant(tdat_evaluate_tree(&result, &(struct tdat_run){ 0 }));
	if (operation == TDAT_OP_BIT_AND && right.operation == TDAT_OP_CONSTANT) {
		left.mask &= right.mask;
		return left;
	}
	return combine(compiler, left, operation, right);
}

static struct tdat_expression compile_operator(struct tdat_compiler *compiler,
					       const struct tep_print_arg_op *op)
{
	if (!strcmp(op->op, "["))
		return compile_element(compiler, op);
	if (!strcmp(op->op, "?"))
		return compile_choice(compiler, op);
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (!strcmp(op->op, operators[i].token))
			return compile_arithmetic(compiler, operators[i].operation, op);
	return constant(0);
}

struct tdat_expression tdat_compile_expression(struct tdat_compiler *compiler,
					       const struct tep_print_arg *argument)
{
	struct tdat_expression result = constant(0);

	if (!tdat_compiler_descend(compiler, argument))
		return result;
	switch (argument->type) {
	case TEP_PRINT_ATOM:
		result = constant(atom_value(compiler, argument->atom.atom));
		break;
	case TEP_PRINT_FIELD:
		result = compile_field(compiler, argument->field.field);
		break;
	case TEP_PRINT_TYPE:
		result = tdat_compile_expression(compiler, argument->typecast.item);
		result.mask &= type_mask(argument->typecast.type, strlen(argument->typecast.type));
		break;
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		result.operation = TDAT_OP_LENGTH;
		result.place = tdat_fixed_place(argument->dynarray.field);
		result.mask = UINT16_MAX;
		break;
	case TEP_PRINT_OP:
		result = compile_operator(compiler, &argument->op);
		break;
	default:
		break;
	}
	compiler->depth--;
	return result;
}
