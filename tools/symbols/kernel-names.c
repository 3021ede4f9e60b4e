// SPDX-License-Identifier: MIT
#include "symbols/kernel-names.h"

#include "base/bisect.h"
#include "cli/cli.h"
#include "system/files.h"

struct kernel_symbol {
	uint64_t address;
	const char *line; /* NULL once it has been given out */
};

void kernel_names_release(struct kernel_names *names)
{
	free(names->text);
	free(names->symbols.items);
}

/* Of aliases, readers take the first for all but the very address. Here it goes last. */
static int compare_symbols(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	return tdat_compare(a->address, b->address)
		       ?: tdat_compare((uintptr_t)b->line, (uintptr_t)a->line);
}

/* Addresses that kptr_restrict hides are 0. Readers pass over absolute symbols. */
static struct tdat_error *load(struct kernel_names *names)
{
	struct tdat_error *err = file_read("/proc/kallsyms", &names->text);
	char *rest = names->text, *type;

	names->is_loaded = true;
	if (err) {
		cli_warning("kernel functions will have no names: %s", tdat_error_message(err));
		tdat_error_free(err);
		return NULL;
	}
	for (const char *line; !err && (line = next_line(&rest));) {
		struct kernel_symbol symbol = { strtoull(line, &type, 16), line };

		if (symbol.address && *type && type[1] != 'A' && type[1] != 'a')
			err = array_append(&names->symbols, symbol);
	}
	if (names->symbols.count)
		qsort(names->symbols.items, names->symbols.count, sizeof(struct kernel_symbol),
		      compare_symbols);
	return err;
}

static void give_out(struct kernel_symbol *symbol, struct tdat_buffer *lines)
{
	if (symbol->line)
		tdat_buffer_printf(lines, "%s\n", symbol->line);
	symbol->line = NULL;
}

struct tdat_error *kernel_names_need(struct kernel_names *names, uint64_t address,
				     struct tdat_buffer *lines)
{
	struct kernel_symbol *symbols;
	struct tdat_error *err;
	size_t above;

	if (!names->is_loaded && (err = load(names)))
		return err;
	symbols = names->symbols.items;
	above = tdat_bisect(i, names->symbols.count, symbols[i].address <= address);
	if (!above)
		return NULL;
	give_out(&symbols[above - 1], lines);
	/* To a reader the highest symbol has no extent, so it must be the kernel's highest. */
	give_out(&symbols[names->symbols.count - 1], lines);
	return tdat_buffer_error(lines);
}
