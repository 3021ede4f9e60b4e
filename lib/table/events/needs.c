// SPDX-License-Identifier: MIT
#include "table/events/needs.h"

#include "event/type.h"

static uint64_t words_of_field(const struct tdat_field *field)
{
	uint64_t words = 0;

	if (field->place != TDAT_FIELD_FIXED)
		return TDAT_ALL_WORDS;
	for (size_t i = 0; i < field->size; i++)
		words |= tdat_word_bit(field->offset + i);
	return words;
}

static uint64_t words_of_column(const struct tdat_column *column)
{
	switch (column->source) {
	case TDAT_FROM_TIME:
	case TDAT_FROM_CPU:
	case TDAT_FROM_SEQUENCE:
	case TDAT_FROM_INSTANCE:
	case TDAT_FROM_LOST:
		return 0;
	case TDAT_FROM_ORDER:
		return TDAT_IN_PLACE;
	case TDAT_FROM_PID:
		return tdat_word_bit(sizeof(int32_t));
	case TDAT_FROM_COMM: /* which goes by the order too */
		return tdat_word_bit(sizeof(int32_t)) | TDAT_IN_PLACE;
	case TDAT_FROM_FIELD:
		return words_of_field(column->field);
	default:
		return TDAT_ALL_WORDS;
	}
}

uint64_t tdat_reading_words(const struct tdat_reading *reading)
{
	uint64_t words = 0;

	/* An event is unreadable if any of these points outside it. */
	if (reading->table->type->dynamic_fields.count)
		return TDAT_ALL_WORDS;
	tdat_array_for_each(column, &reading->columns)
		words |= words_of_column(*column);
	return words;
}
