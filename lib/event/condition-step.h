/* SPDX-License-Identifier: MIT */
/* One test of a condition. A step leads only to earlier ones, so every run ends. */
#ifndef TDAT_EVENT_CONDITION_STEP_H
#define TDAT_EVENT_CONDITION_STEP_H

#include "event/condition.h"
#include "event/tep.h"

#define TDAT_FIRST_STEP (TDAT_ALWAYS + 1)

struct tdat_operand {
	enum {
		TDAT_OPERAND_CONSTANT,
		TDAT_OPERAND_NUMBER, /* as text: the symbol at that address */
		TDAT_OPERAND_STRING,
		TDAT_OPERAND_CPU,
		TDAT_OPERAND_COMM,
	} kind;
	bool is_signed;
	struct tdat_field field;
	uint64_t constant;
};

struct tdat_condition_step {
	enum tep_filter_cmp_type comparison; /* or none, and then .arithmetic must not give 0 */
	enum tep_filter_exp_type arithmetic;
	struct tdat_operand left, right;
	/* Either of these takes the place of .right. The pattern is shared. */
	char *text;
	struct tdat_pattern *pattern;
	uint32_t if_true, if_false;
};

#endif
