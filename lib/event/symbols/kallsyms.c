// SPDX-License-Identifier: MIT
#include "event/symbols/kallsyms.h"

#define ADDRESS_DIGITS 16
#define USUAL_LINE_SIZE 40

static bool is_blank(char character)
{
	return character == ' ' || (character >= '\t' && character <= '\r');
}

static const char *skip_blanks(const char *at, const char *end)
{
	while (at < end && is_blank(*at))
		at++;
	return at;
}

/* Eight lower-case hex digits at once. False if they are anything else. */
static inline bool parse_hex_word(const char *at, uint64_t *value)
{
	const uint64_t ones = 0x0101010101010101;
	uint64_t word = tdat_load64(at, true);
	uint64_t digits = ((word & ones * 0xf) + (word >> 6 & ones) * 9) & ones * 0xf;
	uint64_t letters = (digits + ones * 6) >> 4 & ones;

	if (digits + ones * '0' + letters * ('a' - '9' - 1) != word)
		return false;
	digits = (digits | digits >> 4) & 0x00ff00ff00ff00ff;
	digits = (digits | digits >> 8) & 0x0000ffff0000ffff;
	*value = *value << 32 | (uint32_t)(digits | digits >> 16);
	return true;
}

static int hex_digit(char character)
{
	if (character >= '0' && character <= '9')
		return character - '0';
	character |= 'a' - 'A';
	return character >= 'a' && character <= 'f' ? character - 'a' + 10 : -1;
}

const char *tdat_parse_address(const char *at, const char *end, uint64_t *address)
{
	const char *start;

	at = skip_blanks(at, end);
	if (end - at > 2 && at[0] == '0' && at[1] == 'x')
		at += 2;
	*address = 0;
	for (start = at; at < end && at - start < ADDRESS_DIGITS && hex_digit(*at) >= 0; at++)
		*address = *address << 4 | (uint64_t)hex_digit(*at);
	return at > start ? at : NULL;
}

struct line {
	uint64_t address;
	char type;
	const char *name;
	const char *end;
	/* The first half of the last usual address, as text and as a number. It seldom changes. */
	uint64_t high_text, high;
};

static const char *end_of_line(const char *at, const char *end)
{
	return memchr(at, '\n', (size_t)(end - at)) ?: end;
}

/* A line just as a 64-bit kernel writes it. */
static inline bool parse_usual_line(const char *at, const char *end, struct line *line)
{
	const char *tail = at + ADDRESS_DIGITS;

	if (end - at < ADDRESS_DIGITS + 4 || tail[0] != ' ' || tail[1] <= ' ' || tail[2] != ' ' ||
	    tail[3] <= ' ')
		return false;
	if (unlikely(!line->high_text || tdat_load64(at, false) != line->high_text)) {
		if (!parse_hex_word(at, &line->high))
			return false;
		line->high_text = tdat_load64(at, false);
	}
	line->address = line->high;
	if (!parse_hex_word(at + ADDRESS_DIGITS / 2, &line->address))
		return false;
	line->type = tail[1];
	line->name = tail + 3;
	line->end = end_of_line(line->name, end);
	return true;
}

static bool parse_any_line(const char *at, const char *end, struct line *line)
{
	while (at < end && *at == '\n')
		at++;
	end = line->end = end_of_line(at, end);
	at = skip_blanks(tdat_parse_address(at, end, &line->address) ?: end, end);
	if (at == end)
		return false;
	line->type = *at;
	line->name = skip_blanks(at + 1, end);
	return line->name < end;
}

bool tdat_kallsyms_parse(struct tdat_span span, struct tdat_kallsyms *entries)
{
	const char *text = span.data, *end = text + span.size;
	struct line line = { 0 };

	entries->capacity = span.size / USUAL_LINE_SIZE + 1;
	entries->items = tdat_allocate_dense(entries->capacity * sizeof(struct tdat_kallsym));
	if (!entries->items)
		return false;
	for (const char *at = text; at < end; at = line.end + (line.end < end)) {
		if (!parse_usual_line(at, end, &line) && !parse_any_line(at, end, &line))
			break;
		if (line.type == 'A' || line.type == 'a' || *line.name == '$')
			continue;
		if (!tdat_array_make_room(entries))
			return false;
		entries->items[entries->count++] =
			(struct tdat_kallsym){ line.address, (uint32_t)(line.name - text) };
	}
	return true;
}

/* Merge the sorted runs before and from @middle, working backwards from a copy of the second. */
static void merge(struct tdat_kallsym *entries, size_t middle, size_t count,
		  struct tdat_kallsym *spare)
{
	size_t second = count - middle;

	if (!middle || !second || entries[middle - 1].address <= entries[middle].address)
		return;
	memcpy(spare, entries + middle, second * sizeof(*spare));
	while (second) {
		if (middle && entries[middle - 1].address > spare[second - 1].address)
			entries[--count] = entries[--middle];
		else
			entries[--count] = spare[--second];
	}
}

/* The kernel's own symbols come first and in order; only those of modules need sorting. */
bool tdat_kallsyms_sort(struct tdat_kallsym *entries, size_t count)
{
	TDAT_AUTO(tdat_freep) struct tdat_kallsym *spare = NULL;
	size_t sorted = 1;

	while (sorted < count && entries[sorted - 1].address <= entries[sorted].address)
		sorted++;
	if (sorted >= count)
		return true;
	spare = reallocarray(NULL, count - sorted, sizeof(*spare));
	if (!spare)
		return false;
	for (size_t run = 1; run < count - sorted; run *= 2)
		for (size_t at = sorted; at + run < count; at += 2 * run)
			merge(entries + at, run, MIN(2 * run, count - at), spare);
	merge(entries, sorted, count, spare);
	return true;
}

size_t tdat_kallsyms_name_length(struct tdat_span rest)
{
	const char *name = rest.data;
	size_t length = 0;

	while (length < rest.size && name[length] && !is_blank(name[length]))
		length++;
	return length;
}

struct tdat_span tdat_kallsyms_module(const char *name_end)
{
	const char *opening = name_end, *end = opening;

	while (*end && *end != '\n')
		end++;
	opening = skip_blanks(opening, end);
	if (end - opening >= 2 && *opening == '[' && end[-1] == ']')
		return (struct tdat_span){ opening + 1, (size_t)(end - opening) - 2 };
	return (struct tdat_span){ "", 0 };
}

/* The start of the line that has the byte at @at. */
static const char *start_of_line(const char *text, const char *at)
{
	const char *newline = memrchr(text, '\n', (size_t)(at - text));

	return newline ? newline + 1 : text;
}

static bool is_of_module(const struct line *line)
{
	return line->end[-1] == ']';
}

static bool is_kernel_function(const struct line *line)
{
	return (line->type == 't' || line->type == 'T') && *line->name != '$' &&
	       !is_of_module(line);
}

/*
 * A kernel lists its own symbols first and in order, and no module lies between two of its
 * functions. False unless @address lies between two such, and the first has no alias.
 */
bool tdat_kallsyms_bisect(struct tdat_span span, uint64_t address, struct tdat_kallsym *found)
{
	const char *const text = span.data, *low = text, *high = low + span.size, *const end = high;
	struct line below = { 0 }, above = { .address = UINT64_MAX }, line = { 0 };

	while (low < high) {
		const char *start = start_of_line(text, low + (high - low) / 2);

		if (!parse_usual_line(start, end, &line) || line.end == end)
			return false;
		if (is_of_module(&line))
			line.address = UINT64_MAX;
		if (line.address < below.address || line.address > above.address)
			return false;
		if (line.address <= address) {
			below = line;
			low = line.end + 1;
		} else {
			above = line;
			high = start;
		}
	}
	if (!is_kernel_function(&below) || !is_kernel_function(&above))
		return false;
	*found = (struct tdat_kallsym){ below.address, (uint32_t)(below.name - text) };
	low = start_of_line(text, below.name);
	return low > text && parse_usual_line(start_of_line(text, low - 1), end, &line) &&
	       line.address < below.address;
}
