// SPDX-License-Identifier: MIT
/* Arrays of a record as hex dumps, lists of numbers and bit masks. */
#include "text/compiler.h"

static size_t element_count(const struct tdat_step *step, struct tdat_run *run, size_t most)
{
	int count = (int)tdat_evaluate(&step->value, run);

	return count < 0 ? 0 : MIN((size_t)count, most);
}

/* .text is the separator. %ph gives the count as its width, and keeps within the array. */
void tdat_print_hex_dump(const struct tdat_step *step, const struct tdat_conversion *conversion,
			 struct tdat_run *run)
{
	struct tdat_bytes bytes;
	char *to;

	if (conversion->letter == 'p') {
		bytes = tdat_run_locate(run, &step->place);
		bytes.size = conversion->left ? 0 : MIN(bytes.size, (size_t)conversion->width);
	} else {
		bytes = tdat_run_locate_rest(run, &step->place);
		bytes.size = element_count(step, run, bytes.size);
	}
	to = tdat_output_begin(run->out, bytes.size * 3);
	if (!to)
		return;
	for (size_t i = 0; i < bytes.size; i++) {
		if (i && *step->text)
			*to++ = *step->text;
		to = tdat_emit_hex_byte(to, bytes.data[i]);
	}
	tdat_output_end(run->out, to);
}

void tdat_print_array(const struct tdat_step *step, const struct tdat_conversion *conversion,
		      struct tdat_run *run)
{
	struct tdat_bytes bytes = tdat_run_locate_rest(run, &step->place);
	int stated = (int)tdat_evaluate(step->element_size, run);
	bool known = stated == 1 || stated == 2 || stated == 4 || stated == 8;
	size_t size = known ? (size_t)stated : 1;
	size_t count = element_count(step, run, bytes.size / size);

	(void)conversion;
	for (size_t i = 0; i < count; i++) {
		uint64_t value = tdat_load(bytes.data + i * size, size, run->target->big_endian);

		if (i)
			tdat_put_char(run->out, ' ');
		if (i || known) {
			tdat_put_decimal(run->out, value);
			continue;
		}
		tdat_put_literal(run->out, "BAD SIZE:");
		tdat_put_signed(run->out, stated);
		tdat_put_char(run->out, ' ');
		tdat_put_0x(run->out, value);
	}
}

/* Byte @index of a mask, from the least significant. libtraceevent takes it for one number. */
static uint8_t mask_byte(const struct tdat_run *run, struct tdat_bytes mask, size_t index)
{
	return mask.data[run->target->big_endian ? mask.size - 1 - index : index];
}

/* Apply the conversion's precision and width to the text from @start on. */
static void fit(struct tdat_buffer *out, size_t start, const struct tdat_conversion *conversion)
{
	if (conversion->precision >= 0)
		out->size = MIN(out->size, start + (size_t)conversion->precision);
	tdat_output_align(out, start, conversion->left ? -conversion->width : conversion->width);
}

/* "00000001,0000ff00" */
void tdat_print_bitmask(const struct tdat_step *step, const struct tdat_conversion *conversion,
			struct tdat_run *run)
{
	struct tdat_bytes mask = tdat_run_locate(run, &step->place);
	char *to = tdat_output_begin(run->out, mask.size * 3);
	size_t start = run->out->size;

	if (!to)
		return;
	for (size_t index = mask.size; index--;) {
		to = tdat_emit_hex_byte(to, mask_byte(run, mask, index));
		if (index && index % 4 == 0)
			*to++ = ',';
	}
	tdat_output_end(run->out, to);
	fit(run->out, start, conversion);
}

static bool bit_is_set(const struct tdat_run *run, struct tdat_bytes mask, size_t bit)
{
	return bit / 8 < mask.size && mask_byte(run, mask, bit / 8) >> bit % 8 & 1;
}

/* "0-3,8" */
void tdat_print_bit_list(const struct tdat_step *step, const struct tdat_conversion *conversion,
			 struct tdat_run *run)
{
	struct tdat_bytes mask = tdat_run_locate(run, &step->place);
	size_t start = run->out->size;

	for (size_t bit = 0; bit < mask.size * 8; bit++) {
		size_t first = bit;

		if (!bit_is_set(run, mask, bit))
			continue;
		while (bit_is_set(run, mask, bit + 1))
			bit++;
		if (run->out->size > start)
			tdat_put_char(run->out, ',');
		tdat_put_decimal(run->out, first);
		if (bit > first) {
			tdat_put_char(run->out, '-');
			tdat_put_decimal(run->out, bit);
		}
	}
	fit(run->out, start, conversion);
}
