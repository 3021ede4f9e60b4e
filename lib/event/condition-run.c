// SPDX-License-Identifier: MIT
/* Running a condition on an event. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "event/condition-step.h"
#include "event/pattern.h"
#include "event/symbols.h"
#include "event/tasks.h"

#define WORD_BITS 64
#define HEX_SIZE sizeof("0x0123456789abcdef")

const char *tdat_conditions_comm(const struct tdat_conditions *conditions,
				 const struct tdat_event *event)
{
	const struct tdat_task_name *name = NULL;

	if (tdat_field_fits(&conditions->pid, event))
		name = tdat_tasks_find(conditions->tasks,
				       (int32_t)tdat_field_number(&conditions->pid, event));
	return name ? name->text : TDAT_UNNAMED_TASK;
}

static bool read_number(const struct tdat_operand *operand, const struct tdat_event *event,
			uint64_t *number)
{
	if (operand->kind != TDAT_OPERAND_NUMBER) {
		*number =
			operand->kind == TDAT_OPERAND_CPU ? event->origin->cpu : operand->constant;
		return true;
	}
	if (!tdat_field_fits(&operand->field, event))
		return false;
	*number = tdat_field_number(&operand->field, event);
	if (operand->is_signed) {
		uint64_t sign = UINT64_C(1) << (operand->field.size * CHAR_BIT - 1);

		*number = (*number ^ sign) - sign;
	}
	return true;
}

static bool compare(enum tep_filter_cmp_type comparison, int order)
{
	switch (comparison) {
	case TEP_FILTER_CMP_EQ:
		return order == 0;
	case TEP_FILTER_CMP_NE:
		return order != 0;
	case TEP_FILTER_CMP_GT:
		return order > 0;
	case TEP_FILTER_CMP_LT:
		return order < 0;
	case TEP_FILTER_CMP_GE:
		return order >= 0;
	default:
		return order <= 0;
	}
}

static uint64_t magnitude(uint64_t number, bool is_signed)
{
	return is_signed && (int64_t)number < 0 ? -number : number;
}

/* Only whether the result is 0 matters, so a quotient needs no sign. */
static uint64_t calculate(enum tep_filter_exp_type arithmetic, uint64_t a, uint64_t b,
			  bool is_signed)
{
	uint64_t divisor = magnitude(b, is_signed);

	switch (arithmetic) {
	case TEP_FILTER_EXP_ADD:
		return a + b;
	case TEP_FILTER_EXP_SUB:
		return a - b;
	case TEP_FILTER_EXP_MUL:
		return a * b;
	case TEP_FILTER_EXP_DIV:
		return divisor ? magnitude(a, is_signed) / divisor : 0;
	case TEP_FILTER_EXP_MOD:
		return divisor ? magnitude(a, is_signed) % divisor : 0;
	case TEP_FILTER_EXP_RSHIFT:
		return b < WORD_BITS ? a >> b : 0;
	case TEP_FILTER_EXP_LSHIFT:
		return b < WORD_BITS ? a << b : 0;
	case TEP_FILTER_EXP_AND:
		return a & b;
	case TEP_FILTER_EXP_OR:
		return a | b;
	default:
		return a ^ b;
	}
}

static bool test_numbers(const struct tdat_condition_step *step, const struct tdat_event *event)
{
	bool is_signed = step->left.is_signed || step->right.is_signed;
	uint64_t bias = (uint64_t)is_signed << (WORD_BITS - 1);
	uint64_t a, b;

	if (!read_number(&step->left, event, &a) || !read_number(&step->right, event, &b))
		return false;
	if (step->comparison == TEP_FILTER_CMP_NONE)
		return calculate(step->arithmetic, a, b, is_signed);
	return compare(step->comparison, tdat_compare(a + bias, b + bias));
}

static bool read_text(const struct tdat_conditions *conditions, const struct tdat_operand *operand,
		      const struct tdat_event *event, char *hex, struct tdat_span *text)
{
	struct tdat_symbol symbol;
	uint64_t address;

	if (operand->kind == TDAT_OPERAND_COMM) {
		*text = (struct tdat_span){ tdat_conditions_comm(conditions, event), 0 };
		text->size = strlen(text->data);
		return true;
	}
	if (operand->kind == TDAT_OPERAND_STRING) {
		if (!tdat_field_locate(&operand->field, event, text))
			return false;
		text->size = strnlen(text->data, text->size);
		return true;
	}
	if (!read_number(operand, event, &address))
		return false;
	symbol = tdat_symbols_find(tdat_catalog_symbols(conditions->catalog), address);
	*text = (struct tdat_span){ symbol.name, symbol.length };
	if (!symbol.name)
		*text = (struct tdat_span){ hex, (size_t)sprintf(hex, "0x%" PRIx64, address) };
	return true;
}

static bool test_text(const struct tdat_conditions *conditions,
		      const struct tdat_condition_step *step, const struct tdat_event *event)
{
	struct tdat_span text;
	char hex[HEX_SIZE];
	bool same;

	if (!read_text(conditions, &step->left, event, hex, &text))
		return false;
	if (step->pattern)
		return tdat_pattern_matches(step->pattern, text) ==
		       (step->comparison == TEP_FILTER_CMP_REGEX);
	same = strncmp(step->text, text.data, text.size) == 0 && !step->text[text.size];
	return same == (step->comparison == TEP_FILTER_CMP_MATCH);
}

bool tdat_condition_holds(const struct tdat_conditions *conditions, uint32_t condition,
			  const struct tdat_event *event)
{
	while (condition >= TDAT_FIRST_STEP) {
		const struct tdat_condition_step *step =
			&conditions->steps.items[condition - TDAT_FIRST_STEP];
		bool holds =
			step->text ? test_text(conditions, step, event) : test_numbers(step, event);

		condition = holds ? step->if_true : step->if_false;
	}
	return condition == TDAT_ALWAYS;
}
