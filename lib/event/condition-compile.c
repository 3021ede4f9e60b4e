// SPDX-License-Identifier: MIT
/* Compiling a condition. It goes backwards, so that &&, || and ! become nothing but jumps. */
#include <limits.h>

#include "event/condition-step.h"
#include "event/pattern.h"
#include "event/tasks.h"

struct tdat_error *tdat_conditions_need_tasks(struct tdat_conditions *conditions)
{
	struct tdat_type *types;
	struct tdat_error *err;
	size_t count;

	if (conditions->tasks)
		return NULL;
	if ((err = tdat_catalog_types(conditions->catalog, &types, &count)))
		return err;
	/* All of a kernel's events begin alike. */
	for (size_t i = 0; i < count && !conditions->pid.size; i++) {
		if ((err = tdat_catalog_parse(conditions->catalog, &types[i])))
			return err;
		tdat_type_lookup(&types[i], "common_pid", &conditions->pid);
		tdat_type_lookup(&types[i], "common_flags", &conditions->flags);
	}
	return tdat_catalog_read_tasks(conditions->catalog, &conditions->tasks);
}

void tdat_conditions_release(struct tdat_conditions *conditions)
{
	tdat_array_for_each(step, &conditions->steps)
		free(step->text);
	tdat_array_for_each(pattern, &conditions->patterns)
		tdat_pattern_free(*pattern);
	free(conditions->steps.items);
	free(conditions->patterns.items);
	tdat_tasks_free(conditions->tasks);
}

static bool is_string(const struct tep_format_field *field)
{
	return (field->flags & TEP_FIELD_IS_STRING) ||
	       (!field->size && strcmp(field->type, "char") == 0);
}

bool tdat_condition_can_read(const struct tep_format_field *field, bool as_text)
{
	int size = field->size;

	/* CPU and COMM belong to no event. */
	if (!field->event)
		return as_text == (strcmp(field->name, "COMM") == 0);
	if (is_string(field))
		return as_text;
	if ((field->flags & TEP_FIELD_IS_DYNAMIC) ||
	    (size != 1 && size != 2 && size != 4 && size != 8))
		return false;
	return !as_text || (field->flags & (TEP_FIELD_IS_POINTER | TEP_FIELD_IS_LONG));
}

static bool take_field(const struct tep_format_field *field, bool as_text,
		       struct tdat_operand *operand)
{
	if (!tdat_condition_can_read(field, as_text))
		return false;
	if (!field->event) {
		operand->kind = as_text ? TDAT_OPERAND_COMM : TDAT_OPERAND_CPU;
		return true;
	}
	operand->kind = is_string(field) ? TDAT_OPERAND_STRING : TDAT_OPERAND_NUMBER;
	operand->is_signed = field->flags & TEP_FIELD_IS_SIGNED;
	operand->field = tdat_field_from(field, tep_is_file_bigendian(field->event->tep));
	return true;
}

static bool take_number(const struct tep_filter_arg *arg, struct tdat_operand *operand)
{
	if (arg->type == TEP_FILTER_ARG_FIELD)
		return take_field(arg->field.field, false, operand);
	if (arg->type != TEP_FILTER_ARG_VALUE || arg->value.type != TEP_FILTER_NUMBER)
		return false;
	operand->constant = arg->value.val;
	return true;
}

/* A negative constant is cut to the width of an unsigned field, so that -1 means all ones. */
static void fit_constant(struct tdat_condition_step *step)
{
	uint32_t size = step->left.field.size;

	if (!step->left.is_signed && size && size < sizeof(uint64_t) &&
	    (int64_t)step->right.constant < 0)
		step->right.constant &= (UINT64_C(1) << size * CHAR_BIT) - 1;
}

/* False if the test cannot hold, because the event lacks a field of the right kind. */
static bool take_test(const struct tep_filter_arg *tree, struct tdat_condition_step *step)
{
	switch (tree->type) {
	case TEP_FILTER_ARG_STR:
		step->comparison = tree->str.type;
		return take_field(tree->str.field, true, &step->left);
	case TEP_FILTER_ARG_NUM:
		step->comparison = tree->num.type;
		if (!take_number(tree->num.left, &step->left) ||
		    !take_number(tree->num.right, &step->right))
			return false;
		fit_constant(step);
		return true;
	case TEP_FILTER_ARG_EXP:
		step->arithmetic = tree->exp.type;
		return take_number(tree->exp.left, &step->left) &&
		       take_number(tree->exp.right, &step->right);
	default:
		return false;
	}
}

static struct tdat_error *share_pattern(struct tdat_conditions *conditions, const char *source,
					struct tdat_pattern **pattern)
{
	struct tdat_error *err;

	tdat_array_for_each(known, &conditions->patterns) {
		if (strcmp(tdat_pattern_source(*known), source) == 0) {
			*pattern = *known;
			return NULL;
		}
	}
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
	if (!tdat_array_reserve(&conditions->patterns, conditions->patterns.count + 1))
		return tdat_error_nomem();
	if (!(err = tdat_pattern_new(source, pattern)))
		conditions->patterns.items[conditions->patterns.count++] = *pattern;
	return err;
}

/* libtraceevent keeps backslashes. Only those before quotes go, as a pattern needs the others. */
static void unescape_quotes(char *text)
{
	char *to = text;

	while (*text) {
		if (text[0] == '\\' && (text[1] == '"' || text[1] == '\''))
			text++;
		else if (text[0] == '\\' && text[1])
			*to++ = *text++;
		*to++ = *text++;
	}
	*to = '\0';
}

static struct tdat_error *take_text(struct tdat_conditions *conditions, const char *text,
				    struct tdat_condition_step *step)
{
	if (!(step->text = strdup(text)))
		return tdat_error_nomem();
	unescape_quotes(step->text);
	if (step->comparison == TEP_FILTER_CMP_REGEX ||
	    step->comparison == TEP_FILTER_CMP_NOT_REGEX)
		return share_pattern(conditions, step->text, &step->pattern);
	return NULL;
}

static struct tdat_error *compile_test(struct tdat_conditions *conditions,
				       const struct tep_filter_arg *tree, uint32_t if_true,
				       uint32_t if_false, uint32_t *first)
{
	struct tdat_condition_step test = { .if_true = if_true, .if_false = if_false }, *step;

	*first = if_false;
	if (if_true == if_false || !take_test(tree, &test))
		return NULL;
	*first = TDAT_FIRST_STEP + (uint32_t)conditions->steps.count;
	if (!(step = tdat_array_push(&conditions->steps)))
		return tdat_error_nomem();
	*step = test;
	return tree->type == TEP_FILTER_ARG_STR ? take_text(conditions, tree->str.val, step) : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): the check of the syntax bounds the tree */
static struct tdat_error *compile(struct tdat_conditions *conditions,
				  const struct tep_filter_arg *tree, uint32_t if_true,
				  uint32_t if_false, uint32_t *first)
{
	struct tdat_error *err;
	uint32_t second;

	if (tree->type == TEP_FILTER_ARG_BOOLEAN) {
		*first = tree->boolean.value == TEP_FILTER_TRUE ? if_true : if_false;
		return NULL;
	}
	if (tree->type != TEP_FILTER_ARG_OP)
		return compile_test(conditions, tree, if_true, if_false, first);
	if (tree->op.type == TEP_FILTER_OP_NOT)
		/* NOLINTNEXTLINE(readability-suspicious-call-argument): that is negation */
		return compile(conditions, tree->op.right, if_false, if_true, first);
	if ((err = compile(conditions, tree->op.right, if_true, if_false, &second)))
		return err;
	if (tree->op.type == TEP_FILTER_OP_AND)
		return compile(conditions, tree->op.left, second, if_false, first);
	return compile(conditions, tree->op.left, if_true, second, first);
}

struct tdat_error *tdat_condition_add(struct tdat_conditions *conditions,
				      const struct tep_filter_arg *tree, uint32_t *condition)
{
	return compile(conditions, tree, TDAT_ALWAYS, *condition, condition);
}
