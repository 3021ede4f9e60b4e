// SPDX-License-Identifier: MIT
/*
 * Most reports look up a handful of symbols, so loading notes only each one's address and place. A
 * small trace is spared even that, where bisecting the text itself gives a clear answer.
 */
#include "event/symbols/symbols.h"

#include "base/bisect.h"
#include "base/buffer.h"
#include "base/limits.h"
#include "event/symbols/kallsyms.h"
#include "event/symbols/last-boot.h"

/* Stored bytes of events that are too few to repay parsing the symbols. */
#define SMALL_TRACE_SIZE (32 * KIB)
/* Only a kernel's whole list is this long. Excerpts are parsed at once, and may be in any order. */
#define WHOLE_LIST_SIZE MIB

struct tdat_symbols {
	struct tdat_lazy loading, parsing;
	bool for_small_trace;
	const char *text;
	size_t size;
	struct tdat_kallsyms entries; /* by address, then in the order of the text */
	/* The text from .last_lines_offset on, with the slack that the original lacks. */
	char *last_lines;
	size_t last_lines_offset;

	struct tdat_model *model;
	struct tdat_span
		last_boot; /* if not empty, the entries are moved to where they were then */
	TDAT_ARRAY(struct tdat_symbols *) by_instance; /* NULL stands for this table */
};

static bool copy_last_lines(struct tdat_symbols *symbols)
{
	size_t offset = symbols->size - MIN(symbols->size, TDAT_SYMBOL_SLACK);

	while (offset && symbols->text[offset - 1] != '\n')
		offset--;
	symbols->last_lines_offset = offset;
	symbols->last_lines = calloc(1, symbols->size - offset + TDAT_SYMBOL_SLACK);
	if (symbols->last_lines)
		memcpy(symbols->last_lines, symbols->text + offset, symbols->size - offset);
	return symbols->last_lines;
}

static struct tdat_symbol symbol_of(const struct tdat_symbols *symbols,
				    const struct tdat_kallsym *entry)
{
	const struct tdat_span rest = { symbols->text + entry->name, symbols->size - entry->name };
	struct tdat_symbol symbol = { rest.data, tdat_kallsyms_name_length(rest), entry->address };

	if (entry->name >= symbols->last_lines_offset)
		symbol.name = symbols->last_lines + (entry->name - symbols->last_lines_offset);
	return symbol;
}

/* The last line's name lies in .last_lines, so every line has its end. */
struct tdat_span tdat_symbol_module(struct tdat_symbol symbol)
{
	return tdat_kallsyms_module(symbol.name + symbol.length);
}

static uint64_t address_of(const struct tdat_symbols *symbols, const char *name)
{
	size_t length = strlen(name);

	tdat_array_for_each(entry, &symbols->entries) {
		const char *text = symbols->text + entry->name;

		if (length <= symbols->size - entry->name && *text == *name &&
		    !memcmp(text, name, length) && symbol_of(symbols, entry).length == length)
			return entry->address;
	}
	return 0;
}

/* False if the symbol's place in the last boot is unknown. A module's data moves apart from its
 * code. */
static bool move_entry(const struct tdat_symbols *symbols, const struct tdat_last_boot *boot,
		       bool knows_kernel, struct tdat_kallsym *entry)
{
	struct tdat_span name = tdat_symbol_module(symbol_of(symbols, entry));
	const struct tdat_moved_module *module;

	if (!name.size) {
		entry->address -= boot->text_delta;
		return knows_kernel;
	}
	module = tdat_last_boot_module(boot, name);
	if (!module || !module->now || !strchr("tTwW", symbols->text[entry->name - 2]))
		return false;
	entry->address += module->then - module->now;
	return true;
}

static struct tdat_error *move_entries(struct tdat_symbols *symbols, struct tdat_last_boot *boot)
{
	uint64_t text = address_of(symbols, "_text");
	bool knows_kernel = boot->text_delta || (boot->text && text);
	size_t kept = 0;

	boot->text_delta = boot->text_delta ?: text - boot->text;
	tdat_array_for_each(entry, &symbols->entries)
		if (move_entry(symbols, boot, knows_kernel, entry))
			symbols->entries.items[kept++] = *entry;
	symbols->entries.count = kept;
	/* Or the code of a module that is gone would take the name of whatever lay below it. */
	tdat_array_for_each(module, &boot->modules) {
		struct tdat_kallsym *start =
			module->now ? NULL : tdat_array_push(&symbols->entries);

		if (start)
			*start = (struct tdat_kallsym){ module->then, (uint32_t)symbols->size };
		else if (!module->now)
			return tdat_error_nomem();
	}
	return NULL;
}

static struct tdat_error *move_to_last_boot(struct tdat_symbols *symbols)
{
	struct tdat_last_boot boot = { 0 };
	struct tdat_span modules = { 0 };
	struct tdat_model *model = symbols->model;
	struct tdat_error *err = tdat_model_survive(
		model, tdat_model_section_body(model, TDAT_ID_MODULES, &modules));

	if (!err && !(err = tdat_last_boot_parse(&boot, symbols->last_boot, modules)))
		err = move_entries(symbols, &boot);
	free(boot.modules.items);
	return err;
}

static struct tdat_error *keep_text(struct tdat_lazy *lazy, struct tdat_span text)
{
	struct tdat_symbols *symbols = container_of(lazy, struct tdat_symbols, loading);

	if (text.size > TDAT_MAX_SECTION_SIZE)
		return tdat_limit_error("the size of the symbols", text.size,
					TDAT_MAX_SECTION_SIZE);
	symbols->text = text.data;
	symbols->size = text.size;
	return copy_last_lines(symbols) ? NULL : tdat_error_nomem();
}

static struct tdat_error *get_text(void *context, struct tdat_span *text)
{
	struct tdat_symbols *symbols = context;

	if (!tdat_lazy_ready(&symbols->loading, keep_text))
		return tdat_lazy_error(&symbols->loading);
	*text = (struct tdat_span){ symbols->text, symbols->size };
	return NULL;
}

static struct tdat_error *build(struct tdat_lazy *lazy, struct tdat_span text)
{
	struct tdat_symbols *symbols = container_of(lazy, struct tdat_symbols, parsing);
	struct tdat_error *err;

	if (!tdat_kallsyms_parse(text, &symbols->entries))
		return tdat_error_nomem();
	if (symbols->last_boot.size && (err = move_to_last_boot(symbols)))
		return err;
	return tdat_kallsyms_sort(symbols->entries.items, symbols->entries.count)
		       ? NULL
		       : tdat_error_nomem();
}

struct tdat_error *tdat_symbols_new(tdat_load_text_fn *load, void *context,
				    struct tdat_symbols **symbols)
{
	*symbols = calloc(1, sizeof(**symbols));
	if (!*symbols)
		return tdat_error_nomem();
	tdat_lazy_init(&(*symbols)->loading, load, context);
	tdat_lazy_init(&(*symbols)->parsing, get_text, *symbols);
	return NULL;
}

static bool has_events(const struct tdat_instance *instance)
{
	tdat_array_for_each(track, &instance->tracks)
		if (track->info.size || track->chunks.count)
			return true;
	return false;
}

/* NULL unless exactly one instance has events. */
static const struct tdat_instance *sole_instance(const struct tdat_model *model)
{
	const struct tdat_instance *sole = NULL;

	tdat_array_for_each(instance, &model->instances) {
		if (has_events(instance) && sole)
			return NULL;
		if (has_events(instance))
			sole = instance;
	}
	return sole;
}

static bool is_small(const struct tdat_model *model)
{
	uint64_t room = SMALL_TRACE_SIZE;

	tdat_array_for_each(instance, &model->instances)
		tdat_array_for_each(track, &instance->tracks)
			room -= MIN(room, track->info.size);
	return room && !model->is_followed;
}

struct tdat_error *tdat_symbols_attach(struct tdat_symbols *symbols, struct tdat_model *model)
{
	const struct tdat_instance *sole;

	symbols->model = model;
	if (!tdat_model_find_option(model, TDAT_ID_LAST_BOOT_INFO)) {
		symbols->for_small_trace = is_small(model);
		return NULL;
	}
	if (!model->is_followed && (sole = sole_instance(model))) {
		symbols->last_boot = tdat_last_boot_info(model, sole->info.name);
		return NULL;
	}
	tdat_array_for_each(instance, &model->instances) {
		struct tdat_span last_boot = tdat_last_boot_info(model, instance->info.name);
		struct tdat_symbols **table = tdat_array_push(&symbols->by_instance);
		struct tdat_error *err;

		if (!table)
			return tdat_error_nomem();
		if (!last_boot.size)
			continue;
		if ((err = tdat_symbols_new(symbols->loading.load, symbols->loading.context,
					    table)))
			return err;
		(*table)->model = model;
		(*table)->last_boot = last_boot;
	}
	return NULL;
}

struct tdat_symbols *tdat_symbols_of(struct tdat_symbols *symbols, unsigned int instance)
{
	if (instance < symbols->by_instance.count && symbols->by_instance.items[instance])
		return symbols->by_instance.items[instance];
	return symbols;
}

bool tdat_symbols_vary(const struct tdat_symbols *symbols)
{
	return symbols->by_instance.count;
}

static void free_table(struct tdat_symbols *symbols)
{
	if (!symbols)
		return;
	tdat_lazy_release(&symbols->loading);
	tdat_lazy_release(&symbols->parsing);
	free(symbols->entries.items);
	free(symbols->last_lines);
	free(symbols->by_instance.items);
	free(symbols);
}

void tdat_symbols_free(struct tdat_symbols *symbols)
{
	for (size_t i = 0; symbols && i < symbols->by_instance.count; i++)
		free_table(symbols->by_instance.items[i]);
	free_table(symbols);
}

struct tdat_error *tdat_symbols_error(const struct tdat_symbols *symbols)
{
	struct tdat_error *err = tdat_lazy_error(&symbols->parsing);

	tdat_array_for_each(table, &symbols->by_instance)
		if (!err && *table)
			err = tdat_lazy_error(&(*table)->parsing);
	return err;
}

static size_t count_up_to(const struct tdat_symbols *symbols, uint64_t address)
{
	return tdat_bisect(i, symbols->entries.count, symbols->entries.items[i].address <= address);
}

/*
 * Choose among the aliases from @first to before @end. For their own address, libtraceevent gives
 * the one that bisecting the table meets first, and it holds aliases in reverse order.
 */
static size_t choose_alias(size_t first, size_t end, size_t count)
{
	size_t low = 0, high = count;

	for (;;) {
		size_t middle = (low + high) / 2;

		if (middle < first)
			low = middle + 1;
		else if (middle >= end)
			high = middle;
		else
			return first + (end - 1 - middle);
	}
}

/* NULL if no symbol covers @address. */
static const struct tdat_kallsym *find_entry(struct tdat_symbols *symbols, uint64_t address)
{
	size_t end = tdat_lazy_ready(&symbols->parsing, build) ? count_up_to(symbols, address) : 0;
	const struct tdat_kallsym *entries = symbols->entries.items;
	uint64_t start;
	size_t index;

	if (!end)
		return NULL;
	start = entries[end - 1].address;
	index = end - 1;
	if (index && entries[index - 1].address == start)
		index = start ? count_up_to(symbols, start - 1) : 0;
	if (start == address)
		index = choose_alias(index, end, symbols->entries.count);
	else if (end == symbols->entries.count)
		return NULL;
	return entries[index].name < symbols->size ? &entries[index] : NULL;
}

struct tdat_symbol tdat_symbols_find(struct tdat_symbols *symbols, uint64_t address)
{
	const struct tdat_kallsym *entry;
	struct tdat_kallsym found;

	if (symbols->for_small_trace && tdat_lazy_ready(&symbols->loading, keep_text) &&
	    symbols->size >= WHOLE_LIST_SIZE &&
	    tdat_kallsyms_bisect((struct tdat_span){ symbols->text, symbols->size }, address,
				 &found))
		return symbol_of(symbols, &found);
	entry = find_entry(symbols, address);
	return entry ? symbol_of(symbols, entry) : (struct tdat_symbol){ 0 };
}

static struct tdat_symbol_info describe(const struct tdat_symbols *symbols,
					const struct tdat_kallsym *entry)
{
	struct tdat_symbol symbol = symbol_of(symbols, entry);

	return (struct tdat_symbol_info){
		.address = entry->address,
		.name = { symbols->text + entry->name, symbol.length },
		.module = tdat_symbol_module(symbol),
	};
}

struct tdat_symbol_info tdat_symbols_describe(struct tdat_symbols *symbols, uint64_t address)
{
	const struct tdat_kallsym *entry = find_entry(symbols, address);

	if (!entry)
		return (struct tdat_symbol_info){ .name = { "", 0 }, .module = { "", 0 } };
	return describe(symbols, entry);
}

size_t tdat_symbols_count(struct tdat_symbols *symbols)
{
	return tdat_lazy_ready(&symbols->parsing, build) ? symbols->entries.count : 0;
}

struct tdat_symbol_info tdat_symbols_at(const struct tdat_symbols *symbols, size_t index)
{
	return describe(symbols, &symbols->entries.items[index]);
}

struct tdat_error *tdat_symbols_walk(struct tdat_symbols *symbols, tdat_symbol_fn *visit,
				     void *context)
{
	struct tdat_error *err = NULL;

	if (!tdat_lazy_ready(&symbols->parsing, build))
		return tdat_symbols_error(symbols);
	for (size_t first = 0, end; !err && first < symbols->entries.count; first = end) {
		end = count_up_to(symbols, symbols->entries.items[first].address);
		for (size_t i = end; !err && i > first; i--) {
			struct tdat_symbol_info info =
				describe(symbols, &symbols->entries.items[i - 1]);

			if (info.name.size)
				err = visit(context, &info);
		}
	}
	return err;
}
