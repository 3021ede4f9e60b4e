// SPDX-License-Identifier: MIT
#include "symbols/function-table.h"

#include "base/bisect.h"

/* A file's symbols may all share one long name, of which each gets a copy. */
#define MAX_NAME_LENGTH 4096
#define MAX_NAMES_SIZE (1u << 30)

struct function {
	struct range extent;
	uint32_t name; /* offset in .names */
	/* Without a size, as in assembly code: it reaches the next one, or the end of its section.
	 */
	bool is_label;
	bool is_local;
};

struct loading {
	struct function_table *table;
	const struct elf_file *file, *source;
};

/* The bytes from @symbol to the end of its section, or 0 if that is not code. */
static uint64_t room_for_code(const struct elf_file *source, const GElf_Sym *symbol)
{
	GElf_Shdr section;

	if (!gelf_getshdr(elf_getscn(source->elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR) ||
	    symbol->st_value - section.sh_addr >= section.sh_size)
		return 0;
	return section.sh_size - (symbol->st_value - section.sh_addr);
}

static bool may_name_code(const char *name, const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	/* ARM and RISC-V mark stretches of code and data with names such as "$x". */
	return type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && *name != '$');
}

static struct tdat_error *add_symbol(void *context, const char *name, const GElf_Sym *symbol)
{
	const struct loading *loading = context;
	struct function_table *table = loading->table;
	uint64_t address = symbol->st_value, size, offset;
	struct function function;
	size_t length;

	/* The low bit says that the code is Thumb. */
	if (loading->file->header.e_machine == EM_ARM)
		address &= ~UINT64_C(1);
	if (!may_name_code(name, symbol) || !elf_file_offset_of(loading->file, address, 0, &offset))
		return NULL;
	size = symbol->st_size ?: room_for_code(loading->source, symbol);
	if (offset + size <= offset)
		return NULL;
	if (table->names.size > MAX_NAMES_SIZE)
		return elf_file_damaged(loading->source, "symbol table");
	function = (struct function){
		.extent = { offset, offset + size },
		.name = (uint32_t)table->names.size,
		.is_label = !symbol->st_size,
		.is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL,
	};
	/* Without its version, as in "memcpy@@GLIBC_2.14". */
	length = strnlen(name, MAX_NAME_LENGTH);
	tdat_buffer_put(
		&table->names, name,
		(size_t)((const char *)(memchr(name, '@', length) ?: name + length) - name));
	tdat_buffer_put_zeros(&table->names, 1);
	return array_append(&table->functions, function);
}

/* Of several names for one address, the first is the one that a programmer would have called. */
static int compare_functions(const void *left, const void *right, void *names)
{
	const struct function *a = left, *b = right;
	const char *a_name = (const char *)names + a->name, *b_name = (const char *)names + b->name;
	int order = tdat_compare(a->extent.start, b->extent.start) ?: a->is_label - b->is_label;

	order = order ?: tdat_compare(strspn(a_name, "_"), strspn(b_name, "_"));
	order = order ?: a->is_local - b->is_local;
	order = order ?: tdat_compare(strlen(a_name), strlen(b_name));
	return order ?: strcmp(a_name, b_name);
}

/* Sort, and drop aliases and all that starts inside a function. */
static void settle(struct function_table *table)
{
	struct function *functions = table->functions.items;
	size_t count = table->functions.count, kept = 1;

	if (!count)
		return;
	qsort_r(functions, count, sizeof(*functions), compare_functions, table->names.data);
	for (size_t i = 1; i < count; i++) {
		struct function *last = &functions[kept - 1];
		uint64_t start = functions[i].extent.start;

		if (last->is_label && start > last->extent.start && start < last->extent.end)
			last->extent.end = start;
		if (start >= last->extent.end)
			functions[kept++] = functions[i];
	}
	table->functions.count = kept;
}

struct tdat_error *function_table_load(struct function_table *table, const struct elf_file *file,
				       const struct elf_file *source)
{
	struct loading loading = { .table = table, .file = file, .source = source };
	struct tdat_error *err;

	if ((err = elf_file_for_each_symbol(source, add_symbol, &loading)) ||

	    (err = tdat_buffer_error(&table->names)))
		function_table_release(table);
	settle(table);
	return err;
}

void function_table_release(struct function_table *table)
{
	free(table->functions.items);
	tdat_buffer_release(&table->names);
	*table = (struct function_table){ 0 };
}

const char *function_table_find(const struct function_table *table, uint64_t offset,
				struct range *extent)
{
	const struct function *functions = table->functions.items;
	size_t count = table->functions.count;
	size_t next = tdat_bisect(i, count, functions[i].extent.end <= offset);

	if (next < count && functions[next].extent.start <= offset) {
		*extent = functions[next].extent;
		return buffer_text(&table->names) + functions[next].name;
	}
	extent->start = next ? functions[next - 1].extent.end : 0;
	extent->end = next < count ? functions[next].extent.start : UINT64_MAX;
	return "";
}
