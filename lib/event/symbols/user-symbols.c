// SPDX-License-Identifier: MIT
/*
 * The text has lines "SPACE START SIZE NAME", perhaps followed by a tab and a file's name, and
 * lines "SPACE process PID".
 */
#include "event/symbols/user-symbols.h"

#include "base/bisect.h"
#include "base/buffer.h"
#include "event/symbols/kallsyms.h"

#define PROCESS_WORD "process "

struct tdat_user_symbols {
	struct tdat_lazy lazy;
	TDAT_ARRAY(struct tdat_user_symbol) sorted;
	TDAT_ARRAY(struct tdat_process_space) spaces; /* by process */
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

static struct tdat_error *take_space(struct tdat_user_symbols *symbols, const char *at,
				     const char *end)
{
	struct tdat_process_space *added;
	uint64_t space, pid = 0;

	if (!take_number(&at, end, &space) || !space || space > UINT32_MAX ||
	    (size_t)(end - at) <= strlen(PROCESS_WORD) ||
	    memcmp(at, PROCESS_WORD, strlen(PROCESS_WORD)) != 0)
		return NULL;
	for (at += strlen(PROCESS_WORD); at < end; at++)
		if (*at < '0' || *at > '9' || (pid = 10 * pid + (uint64_t)(*at - '0')) > INT32_MAX)
			return NULL;
	if (!(added = tdat_array_push(&symbols->spaces)))
		return tdat_error_nomem();
	*added = (struct tdat_process_space){ (uint32_t)pid, (uint32_t)space };
	return NULL;
}

static int compare_spaces(const void *left, const void *right)
{
	const struct tdat_process_space *a = left, *b = right;

	return tdat_compare(a->pid, b->pid) ?: tdat_compare(a->space, b->space);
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
		struct tdat_error *err;

		line_end = memchr(at, '\n', (size_t)(end - at)) ?: end;
		if ((err = take_space(symbols, at, line_end)))
			return err;
		if (!parse_line(at, line_end, &symbol))
			continue;
		if (!(added = tdat_array_push(&symbols->sorted)))
			return tdat_error_nomem();
		*added = symbol;
	}
	if (symbols->sorted.count)
		qsort(symbols->sorted.items, symbols->sorted.count, sizeof(struct tdat_user_symbol),
		      compare_symbols);
	if (symbols->spaces.count)
		qsort(symbols->spaces.items, symbols->spaces.count,
		      sizeof(struct tdat_process_space), compare_spaces);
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
	free(symbols->spaces.items);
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

const struct tdat_process_space *tdat_user_symbols_all_spaces(struct tdat_user_symbols *symbols,
							      size_t *count)
{
	*count = tdat_lazy_ready(&symbols->lazy, build) ? symbols->spaces.count : 0;
	return symbols->spaces.items;
}

static int compare_process(const void *pid, const void *space)
{
	return tdat_compare(*(const uint64_t *)pid,
			    ((const struct tdat_process_space *)space)->pid);
}

const struct tdat_process_space *tdat_user_symbols_spaces_of(struct tdat_user_symbols *symbols,
							     uint64_t pid, size_t *count)
{
	size_t total;
	const struct tdat_process_space *all = tdat_user_symbols_all_spaces(symbols, &total),
					*first;

	*count = 0;
	if (!total || !(first = bsearch(&pid, all, total, sizeof(*all), compare_process)))
		return NULL;
	while (first > all && first[-1].pid == pid)
		first--;
	while (first + *count < all + total && first[*count].pid == pid)
		++*count;
	return first;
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
