// SPDX-License-Identifier: MIT
/*
 * libtraceevent believes whatever count or index a print format computes from a record, and
 * divides by whatever it is told to. This walks the format first. It need not know each value,
 * only a bound on it: a read that starts in the record and is short enough ends in the
 * zeros that the fallback puts after the record.
 */
#include "text/guard.h"

#include "base/util.h"
#include "text/conversion.h"

#define UNBOUNDED UINT64_MAX
/* Less than the zeros after a record. */
#define MAX_REACH (32 * KIB)

struct walk {
	const struct tep_event *event;
	const struct tep_record *record;
};

/* Expressions nest, and libtraceevent's parser has recursed as deep already. */
/* NOLINTBEGIN(misc-no-recursion) */

static uint64_t field_value(const struct walk *walk, const struct tep_format_field *field)
{
	if (!field || field->offset < 0 || field->size > walk->record->size - field->offset)
		return UNBOUNDED;
	return tep_read_number(walk->event->tep, (char *)walk->record->data + field->offset,
			       field->size);
}

static bool is_op(const struct tep_print_arg *arg, const char *op)
{
	return arg->type == TEP_PRINT_OP && !strcmp(arg->op.op, op);
}

static uint64_t bound_of(const struct walk *walk, const struct tep_print_arg *arg);

static uint64_t bound_of_op(const struct walk *walk, const struct tep_print_arg *arg)
{
	uint64_t left = bound_of(walk, arg->op.left);
	uint64_t right = bound_of(walk, arg->op.right);
	uint64_t result;

	if (is_op(arg, "?"))
		return right;
	if (is_op(arg, ":"))
		return MAX(left, right);
	if (is_op(arg, "&"))
		return MIN(left, right);
	if (is_op(arg, "/") || is_op(arg, "%") || is_op(arg, ">>"))
		return left;
	if (is_op(arg, "+") || is_op(arg, "|"))
		return __builtin_add_overflow(left, right, &result) ? UNBOUNDED : result;
	if (is_op(arg, "*"))
		return __builtin_mul_overflow(left, right, &result) ? UNBOUNDED : result;
	return UNBOUNDED;
}

/* No less than the value of @arg, and exactly that for a constant or a field. */
static uint64_t bound_of(const struct walk *walk, const struct tep_print_arg *arg)
{
	switch (arg ? arg->type : TEP_PRINT_NULL) {
	case TEP_PRINT_NULL:
		return 0;
	case TEP_PRINT_ATOM:
		return strtoull(arg->atom.atom, NULL, 0);
	case TEP_PRINT_FIELD:
		return field_value(
			walk, tep_find_any_field((struct tep_event *)walk->event, arg->field.name));
	case TEP_PRINT_TYPE:
		return bound_of(walk, arg->typecast.item);
	case TEP_PRINT_DYNAMIC_ARRAY_LEN:
		return field_value(walk, arg->dynarray.field) >> 16;
	case TEP_PRINT_OP:
		return bound_of_op(walk, arg);
	default:
		return UNBOUNDED;
	}
}

static bool stays_near(const struct walk *walk, const struct tep_print_arg *count, uint64_t unit)
{
	return unit <= sizeof(uint64_t) && bound_of(walk, count) <= MAX_REACH / MAX(unit, 1);
}

/* A bound says nothing about zero, so a divisor has to be built from exact parts. */
static bool is_nonzero(const struct walk *walk, const struct tep_print_arg *arg)
{
	uint64_t bound = bound_of(walk, arg);

	if (!bound || bound > UINT32_MAX)
		return false;
	if (is_op(arg, "*"))
		return is_nonzero(walk, arg->op.left) && is_nonzero(walk, arg->op.right);
	return arg->type == TEP_PRINT_ATOM || arg->type == TEP_PRINT_FIELD;
}

static bool allows(const struct walk *walk, const struct tep_print_arg *arg);

static bool allows_list(const struct walk *walk, const struct tep_print_arg *arg)
{
	while (arg && allows(walk, arg))
		arg = arg->next;
	return !arg;
}

static bool allows_op(const struct walk *walk, const struct tep_print_arg *arg)
{
	if ((is_op(arg, "/") || is_op(arg, "%")) && !is_nonzero(walk, arg->op.right))
		return false;
	if (is_op(arg, "[") && !stays_near(walk, arg->op.right, sizeof(uint64_t)))
		return false;
	return allows(walk, arg->op.left) && allows(walk, arg->op.right);
}

static bool allows(const struct walk *walk, const struct tep_print_arg *arg)
{
	switch (arg ? arg->type : TEP_PRINT_NULL) {
	case TEP_PRINT_FLAGS:
		return allows(walk, arg->flags.field);
	case TEP_PRINT_SYMBOL:
		return allows(walk, arg->symbol.field);
	case TEP_PRINT_TYPE:
		return allows(walk, arg->typecast.item);
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		return allows(walk, arg->hex.size) && stays_near(walk, arg->hex.size, 1);
	case TEP_PRINT_INT_ARRAY:
		return allows(walk, arg->int_array.count) && allows(walk, arg->int_array.el_size) &&
		       stays_near(walk, arg->int_array.count,
				  bound_of(walk, arg->int_array.el_size));
	case TEP_PRINT_FUNC:
		return allows_list(walk, arg->func.args);
	case TEP_PRINT_OP:
		return allows_op(walk, arg);
	default:
		return true;
	}
}

/* NOLINTEND(misc-no-recursion) */

/* Take the argument of a '*'. A field may well hold a negative width. */
static bool takes_small_star(const struct walk *walk, const struct tep_print_arg **arg)
{
	uint64_t bound = bound_of(walk, *arg);

	if (!*arg)
		return true;
	if ((*arg)->type == TEP_PRINT_FIELD)
		bound = (uint64_t)llabs((int32_t)bound);
	*arg = (*arg)->next;
	return bound <= MAX_REACH;
}

/* libtraceevent pads to any width, be it gigabytes. */
static bool allows_widths(const struct walk *walk)
{
	const struct tep_print_arg *arg = walk->event->print_fmt.args;
	const char *format = walk->event->print_fmt.format;
	struct tdat_conversion conversion;

	while (format && (format = strchr(format, '%'))) {
		format = tdat_conversion_parse(format + 1, &conversion);
		if (MAX(conversion.width, conversion.precision) >= TDAT_MAX_WIDTH ||
		    (conversion.width_is_argument && !takes_small_star(walk, &arg)))
			return false;
		/* A string's precision only cuts it short. */
		if (conversion.precision_is_argument && !takes_small_star(walk, &arg) &&
		    conversion.letter != 's')
			return false;
		if (arg && strchr("cdiuxXosp", conversion.letter))
			arg = arg->next;
	}
	return true;
}

bool tdat_guard_allows(const struct tep_event *event, const struct tep_record *record)
{
	const struct walk walk = { event, record };

	return allows_list(&walk, event->print_fmt.args) && allows_widths(&walk);
}
