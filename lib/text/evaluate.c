// SPDX-License-Identifier: MIT
/* The value of an integer expression for one record. */
#include "text/step.h"

static uint64_t load_element(const struct tdat_expression *expression, struct tdat_run *run)
{
	struct tdat_bytes array = tdat_run_locate_rest(run, &expression->place);
	uint64_t offset = tdat_evaluate(expression->right, run);

	/* libtraceevent counts the index of a dynamic array in bytes. */
	if (expression->place.kind == TDAT_PLACE_FIXED)
		offset *= expression->size;
	if (offset > array.size)
		return 0;
	return tdat_run_load(run, (uint64_t)(array.data - run->data) + offset, expression->size);
}

/* The kernel aligns a packed number to its size, but to no more than 4. */
static uint64_t take_packed(struct tdat_run *run, size_t size)
{
	size_t offset = (size_t)tdat_round_up(run->packed, MIN(size, sizeof(uint32_t)));

	run->packed = offset + size;
	return tdat_run_load(run, offset, size);
}

static uint64_t apply(enum tdat_operation operation, uint64_t left, uint64_t right)
{
	switch (operation) {
	case TDAT_OP_NOT:
		return !right;
	case TDAT_OP_COMPLEMENT:
		return ~right;
	case TDAT_OP_ADD:
		return left + right;
	case TDAT_OP_SUBTRACT:
		return left - right;
	case TDAT_OP_MULTIPLY:
		return left * right;
	case TDAT_OP_DIVIDE:
		return right ? left / right : 0;
	case TDAT_OP_REMAINDER:
		return right ? left % right : 0;
	case TDAT_OP_SHIFT_LEFT:
		return left << (right & 63);
	case TDAT_OP_SHIFT_RIGHT:
		return left >> (right & 63);
	case TDAT_OP_BIT_AND:
		return left & right;
	case TDAT_OP_BIT_OR:
		return left | right;
	case TDAT_OP_AND:
		return left && right;
	case TDAT_OP_OR:
		return left || right;
	case TDAT_OP_EQUAL:
		return left == right;
	case TDAT_OP_UNEQUAL:
		return left != right;
	case TDAT_OP_LESS:
		return left < right;
	case TDAT_OP_LESS_EQUAL:
		return left <= right;
	case TDAT_OP_GREATER:
		return left > right;
	case TDAT_OP_GREATER_EQUAL:
		return left >= right;
	default:
		return 0;
	}
}

uint64_t tdat_evaluate_tree(const struct tdat_expression *expression, struct tdat_run *run)
{
	switch (expression->operation) {
	case TDAT_OP_CONSTANT:
		return expression->mask;
	case TDAT_OP_ELEMENT:
		return load_element(expression, run);
	case TDAT_OP_LENGTH:
		return tdat_run_load(run, expression->place.offset, expression->place.size) >> 16;
	case TDAT_OP_PACKED:
		return take_packed(run, expression->size);
	case TDAT_OP_CHOICE:
		return tdat_evaluate(tdat_evaluate(expression->condition, run) ? expression->left
									       : expression->right,
				     run);
	default:
		return apply(expression->operation, tdat_evaluate(expression->left, run),
			     tdat_evaluate(expression->right, run));
	}
}
