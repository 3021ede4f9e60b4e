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

/* "{0x1,0x2}" */
void tdat_print_kernel_array(const struct tdat_step *step, const struct tdat_conversion *conversion,
			     struct tdat_run *run)
{
	struct tdat_bytes bytes = tdat_run_locate_rest(run, &step->place);
	uint64_t stated = tdat_evaluate(step->element_size, run);
	size_t size = (size_t)stated, count;

	if (stated != 1 && stated != 2 && stated != 4 && stated != 8) {
		tdat_print_array(step, conversion, run);
		return;
	}
	count = element_count(step, run, bytes.size / size);
	tdat_put_char(run->out, '{');
	for (size_t i = 0; i < count; i++) {
		if (i)
			tdat_put_char(run->out, ',');
		tdat_put_0x(run->out,
			    tdat_load(bytes.data + i * size, size, run->target->big_endian));
	}
	tdat_put_char(run->out, '}');
}

struct mask {
	const uint8_t *data;
	size_t bits;
	size_t word_size; /* divides the size; the least significant word comes first */
};

/* libtraceevent takes a mask for one number. */
static struct mask locate_mask(const struct tdat_step *step, const struct tdat_run *run)
{
	struct tdat_bytes bytes = tdat_run_locate(run, &step->place);

	return (struct mask){ bytes.data, bytes.size * 8,
			      run->target->big_endian ? bytes.size : 1 };
}

/* Byte @index, from the least significant. */
static uint8_t mask_byte(struct mask mask, size_t index)
{
	size_t within = index % mask.word_size;

	return mask.data[index - within + (mask.word_size - 1 - within)];
}

/* Apply the conversion's precision and width to the text from @start on. */
static void fit(struct tdat_buffer *out, size_t start, const struct tdat_conversion *conversion)
{
	if (conversion->precision >= 0)
		out->size = MIN(out->size, start + (size_t)conversion->precision);
	tdat_output_align(out, start, conversion->left ? -conversion->width : conversion->width);
}

/* "00000001,0000ff00" */
static void put_hex_mask(struct tdat_buffer *out, struct mask mask)
{
	for (size_t digit = (mask.bits + 3) / 4; digit--;) {
		unsigned int value = (unsigned int)mask_byte(mask, digit / 2) >> digit % 2 * 4;

		tdat_put_hex(out,
			     tdat_low_bits(value, (unsigned int)MIN(mask.bits - digit * 4, 4)));
		if (digit && digit % 8 == 0)
			tdat_put_char(out, ',');
	}
}

void tdat_print_bitmask(const struct tdat_step *step, const struct tdat_conversion *conversion,
			struct tdat_run *run)
{
	size_t start = run->out->size;

	put_hex_mask(run->out, locate_mask(step, run));
	fit(run->out, start, conversion);
}

static bool bit_is_set(struct mask mask, size_t bit)
{
	return bit < mask.bits && mask_byte(mask, bit / 8) >> bit % 8 & 1;
}

/* "0-3,8" */
static void put_bit_list(struct tdat_buffer *out, struct mask mask)
{
	size_t start = out->size;

	for (size_t bit = 0; bit < mask.bits; bit++) {
		size_t first = bit;

		if (!bit_is_set(mask, bit))
			continue;
		while (bit_is_set(mask, bit + 1))
			bit++;
		if (out->size > start)
			tdat_put_char(out, ',');
		tdat_put_decimal(out, first);
		if (bit > first) {
			tdat_put_char(out, '-');
			tdat_put_decimal(out, bit);
		}
	}
}

void tdat_print_bit_list(const struct tdat_step *step, const struct tdat_conversion *conversion,
			 struct tdat_run *run)
{
	size_t start = run->out->size;

	put_bit_list(run->out, locate_mask(step, run));
	fit(run->out, start, conversion);
}

/* %pb and %pbl: an array of longs. A count of bits that only the kernel knew is 0 or huge. */
void tdat_print_bitmap(const struct tdat_step *step, const struct tdat_conversion *conversion,
		       struct tdat_run *run)
{
	struct mask mask = locate_mask(step, run);
	uint64_t bits = tdat_evaluate(&step->value, run);

	(void)conversion;
	if (run->target->big_endian && mask.word_size % run->target->long_size == 0)
		mask.word_size = run->target->long_size;
	if (bits)
		mask.bits = (size_t)MIN(mask.bits, bits);
	if (step->text[1] == 'l')
		put_bit_list(run->out, mask);
	else
		put_hex_mask(run->out, mask);
}
