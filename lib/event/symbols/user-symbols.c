// SPDX-License-Identifier: MIT
/* The text has lines "SPACE START SIZE NAME", perhaps followed by a tab and a file's name. */
#include "event/symbols/user-symbols.h"

#include "base/bisect.h"
#include "base/buffer.h"
#include "event/symbols/symbols.h"

struct tdat_user_symbols {
	struct tdat_lazy lazy;
	TDAT_ARRAY(struct tdat_user_symbol) sorted;
};

/* Step over a number and the blank after it. */
static bool take_number(const char **at, const char *end, uint64_t *number)
{
	const char *after = tdat_parse_address(*at, end, number);

	if (!after || after == end || *after != ' ')
		return false;
	*at = after + 1;
	return true;
}

static bool parse_line(const char *at, const char *end, struct tdat_user_symbol *symbol)
{
	const char *tab, *file;
	uint64_t space;

	if (!take_number(&at, end, &space) || !take_number(&at, end, &symbol->info.address) ||
	    !take_number(&at, end, &symbol->size) || !space || space > UINT32_MAX || !symbol->size)
		return false;
	tab = memchr(at, '\t', (size_t)(end - at)) ?: end;
	file = tab + (tab < end);
	symbol->space = (uint32_t)space;
	symbol->info.name = (struct tdat_span){ at, (size_t)(tab - at) };
	symbol->info.module = (struct tdat_span){ file, (size_t)(end - file) };
	return true;
}

static int compare_with_place(const struct tdat_user_symbol *symbol, uint32_t space,
			      uint64_t address)
{
	return tdat_compare(symbol->space, space) ?: tdat_compare(symbol->info.address, address);
}

/* Those with one start stay in the order of the text. */
static int compare_symbols(const void *left, const void *right)
{
	const struct tdat_user_symbol *a = left, *b = right;

	return compare_with_place(a, b->space, b->info.address)
		       ?: tdat_compare((uintptr_t)a->info.name.data, (uintptr_t)b->info.name.data);
}

static struct tdat_error *build(struct tdat_lazy *lazy, struct tdat_span text)
{
	struct tdat_user_symbols *symbols = container_of(lazy, struct tdat_user_symbols, lazy);
	const char *end = (const char *)text.data + text.size, *line_end;

	for (const char *at = text.data; at < end; at = line_end + (line_end < end)) {
		struct tdat_user_symbol symbol, *added;

		line_end = memchr(at, '\n', (size_t)(end - at)) ?: end;
		if (!parse_line(at, line_end, &symbol))
			continue;
		if (!(added = tdat_array_push(&symbols->sorted)))
			return tdat_error_nomem();
		*added = symbol;
	}
	if (symbols->sorted.count)
		qsort(symbols->sorted.items, symbols->sorted.count, sizeof(struct tdat_user_symbol),
		      compare_symbols);
	return NULL;
}

struct tdat_error *tdat_user_symbols_new(tdat_load_text_fn *load, void *context,
					 struct tdat_user_symbols **symbols)
{
	*symbols = calloc(1, sizeof(**symbols));
	if (!*symbols)
		return tdat_error_nomem();
	tdat_lazy_init(&(*symbols)->lazy, load, context);
	return NULL;
}

void tdat_user_symbols_free(struct tdat_user_symbols *symbols)
{
	if (!symbols)
		return;
	tdat_lazy_release(&symbols->lazy);
	free(symbols->sorted.items);
	free(symbols);
}

struct tdat_error *tdat_user_symbols_error(const struct tdat_user_symbols *symbols)
{
	return tdat_lazy_error(&symbols->lazy);
}

const struct tdat_user_symbol *tdat_user_symbols_all(struct tdat_user_symbols *symbols,
						     size_t *count)
{
	*count = tdat_lazy_ready(&symbols->lazy, build) ? symbols->sorted.count : 0;
	return symbols->sorted.items;
}

const struct tdat_user_symbol *tdat_user_symbols_find(struct tdat_user_symbols *symbols,
						      uint32_t space, uint64_t address)
{
	size_t count;
	const struct tdat_user_symbol *all = tdat_user_symbols_all(symbols, &count), *nearest;
	size_t above = tdat_bisect(i, count, compare_with_place(&all[i], space, address) <= 0);

	if (!above)
		return NULL;
	nearest = &all[above - 1];
	if (nearest->space != space || address - nearest->info.address >= nearest->size)
		return NULL;
	return nearest;
}
