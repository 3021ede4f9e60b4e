// SPDX-License-Identifier: MIT
/* Metadata sections with only the formats and lines that events use. */
#include <inttypes.h>

#include "analysis/processes.h"
#include "container/section-body.h"
#include "convert/usage.h"
#include "event/btf/btf.h"
#include "event/btf/excerpt.h"
#include "event/catalog.h"
#include "event/printk.h"
#include "event/symbols/symbols.h"

/* A report of calls needs the format of returns, to look for them. */
static struct tdat_error *keep_graph_pair(struct tdat_usage *usage)
{
	struct tdat_catalog *catalog = usage->reader->catalog;
	const struct tdat_type *entry, *with_caller, *leave;
	struct tdat_error *err;

	if ((err = tdat_catalog_find_name(catalog, "ftrace", "funcgraph_entry", &entry)) ||
	    (err = tdat_catalog_find_name(catalog, "ftrace", "fgraph_retaddr_entry",
					  &with_caller)) ||
	    (err = tdat_catalog_find_name(catalog, "ftrace", "funcgraph_exit", &leave)))
		return err;
	if (with_caller && leave && usage->types[with_caller->id])
		usage->types[leave->id] = TDAT_USED;
	if (entry && leave && (usage->types[entry->id] || usage->types[leave->id]))
		usage->types[entry->id] = usage->types[leave->id] = TDAT_USED;
	return NULL;
}

/* Readers take the common fields from a format, also for events that have none. */
static void keep_some_type(struct tdat_usage *usage, const struct tdat_type *types, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (usage->types[types[i].id])
			return;
	if (count)
		usage->types[types->id] = TDAT_USED;
}

static struct tdat_error *strip_formats(struct tdat_derived *derived, struct tdat_usage *usage)
{
	TDAT_AUTO(tdat_format_lists_release)
	struct tdat_format_lists lists = {
		.ftrace.big_endian = derived->model.info.big_endian,
		.others.big_endian = derived->model.info.big_endian,
	};
	struct tdat_type *types;
	struct tdat_error *err;
	size_t count;

	if ((err = tdat_catalog_types(usage->reader->catalog, &types, &count)) ||
	    (err = keep_graph_pair(usage)))
		return err;
	keep_some_type(usage, types, count);
	for (size_t i = 0; i < count; i++)
		if (usage->types[types[i].id] &&
		    (err = tdat_format_lists_add(&lists, types[i].system, types[i].format)))
			return err;
	if (!lists.ftrace.size)
		tdat_buffer_put_zeros(&lists.ftrace, sizeof(uint32_t));
	if (!lists.others.size)
		tdat_buffer_put_zeros(&lists.others, sizeof(uint32_t));
	err = tdat_derived_replace_section(derived, TDAT_ID_FTRACE_EVENTS, &lists.ftrace);
	return err ? err
		   : tdat_derived_replace_section(derived, TDAT_ID_EVENT_FORMATS, &lists.others);
}

static bool is_line_used(const struct tdat_usage *usage, uint16_t id, uint64_t key)
{
	const struct tdat_printk_string *string;

	if (id == TDAT_ID_CMDLINES || id == TDAT_ID_PROCESSES)
		return key >= TDAT_USAGE_PIDS || usage->pids[key];
	string = tdat_printk_find(tdat_catalog_printk(usage->reader->catalog), key);
	return string && usage->printk[string->index];
}

static struct tdat_error *filter_lines(const struct tdat_usage *usage, uint16_t id,
				       struct tdat_buffer *kept)
{
	struct tdat_span text = { 0 };
	struct tdat_error *err = tdat_catalog_text(usage->reader->catalog, id, &text);
	struct tdat_keyed_line line;

	while (!err && tdat_lines_next(&text, id, &line))
		if (is_line_used(usage, id, line.key))
			tdat_buffer_put(kept, line.text.data, line.text.size);
	return err;
}

static void put_spaces(const struct tdat_usage *usage, struct tdat_buffer *text)
{
	size_t count;
	const struct tdat_process_space *spaces = tdat_user_symbols_all_spaces(
		tdat_catalog_user_symbols(usage->reader->catalog), &count);

	for (size_t i = 0; i < count; i++)
		if (is_line_used(usage, TDAT_ID_CMDLINES, spaces[i].pid))
			tdat_buffer_printf(text, "%" PRIx32 " process %" PRIu32 "\n",
					   spaces[i].space, spaces[i].pid);
}

static void put_user_symbols(const struct tdat_usage *usage, struct tdat_buffer *text)
{
	const struct tdat_sample_usage *samples = &usage->samples;

	put_spaces(usage, text);
	for (size_t i = 0; i < samples->symbol_count; i++) {
		const struct tdat_user_symbol *symbol = &samples->symbols[i];

		if (!samples->marks[i])
			continue;
		tdat_buffer_printf(text, "%" PRIx32 " %" PRIx64 " %" PRIx64 " ", symbol->space,
				   symbol->info.address, symbol->size);
		tdat_buffer_put(text, symbol->info.name.data, symbol->info.name.size);
		tdat_buffer_put(text, "\t", symbol->info.module.size > 0);
		tdat_buffer_put(text, symbol->info.module.data, symbol->info.module.size);
		tdat_buffer_put(text, "\n", 1);
	}
}

static struct tdat_error *strip_lines(struct tdat_derived *derived, const struct tdat_usage *usage,
				      uint16_t id)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer text = { 0 };
	struct tdat_error *err = NULL;

	if (id == TDAT_ID_KALLSYMS)
		err = tdat_strip_symbols(usage, &text);
	else if (id == TDAT_ID_USER_SYMBOLS)
		put_user_symbols(usage, &text);
	else
		err = filter_lines(usage, id, &text);
	if (err || (err = tdat_buffer_error(&text)))
		return err;
	return tdat_derived_replace_lines(derived, id, tdat_buffer_span(&text));
}

/* A process goes by the name of its first thread, which may have no events. */
static struct tdat_error *keep_first_threads(struct tdat_usage *usage)
{
	TDAT_AUTO(tdat_processes_release) struct tdat_processes processes = { 0 };
	struct tdat_error *err = tdat_processes_read(&processes, usage->reader);

	tdat_array_for_each(thread, &processes.threads)
		if (thread->process && (uint32_t)thread->process < TDAT_USAGE_PIDS &&
		    is_line_used(usage, TDAT_ID_PROCESSES, (uint32_t)thread->pid))
			usage->pids[thread->process] = TDAT_USED;
	return err;
}

/* With their aliases, since a report may show any of them. */
static void add_used_functions(struct tdat_excerpt *excerpt, const struct tdat_usage *usage)
{
	struct tdat_symbols *symbols = tdat_catalog_symbols(usage->reader->catalog);
	size_t count = tdat_symbols_count(symbols), place = 0;

	for (size_t i = 0; i < count; i++) {
		struct tdat_symbol_info symbol = tdat_symbols_at(symbols, i);

		while (place < usage->addresses.count &&
		       usage->addresses.items[place] < symbol.address)
			place++;
		if (place < usage->addresses.count && usage->symbols[place] && !symbol.module.size)
			tdat_excerpt_add_function(excerpt, symbol.name);
	}
}

/* What is left is still BTF that trace-cmd reads. */
static struct tdat_error *strip_btf(struct tdat_derived *derived, const struct tdat_usage *usage)
{
	TDAT_AUTO(tdat_excerpt_release) struct tdat_excerpt excerpt = { 0 };
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer body = { 0 };
	struct tdat_catalog *catalog = usage->reader->catalog;
	const struct tdat_btf_names *whole = tdat_btf_whole(tdat_catalog_btf(catalog));
	struct tdat_type *types;
	struct tdat_error *err;
	size_t count;

	/* The use of symbols is known for one boot only. */
	if (!whole->btf || tdat_symbols_vary(tdat_catalog_symbols(catalog)))
		return tdat_btf_error(tdat_catalog_btf(catalog));
	if ((err = tdat_catalog_types(catalog, &types, &count)))
		return err;
	tdat_excerpt_from(&excerpt, whole);
	for (size_t i = 0; i < count; i++)
		if (usage->types[types[i].id])
			tdat_excerpt_add_formats(&excerpt, types[i].format);
	add_used_functions(&excerpt, usage);
	if ((err = tdat_excerpt_finish(&excerpt, &body)))
		return tdat_error_prefix(err, "%s", derived->original->info.name);
	return tdat_derived_replace_section(derived, TDAT_ID_BTF, &body);
}

struct tdat_error *tdat_strip(struct tdat_derived *derived, struct tdat_usage *usage)
{
	struct tdat_error *err;

	if ((err = strip_lines(derived, usage, TDAT_ID_KALLSYMS)) ||
	    (err = strip_lines(derived, usage, TDAT_ID_USER_SYMBOLS)) ||
	    (err = strip_lines(derived, usage, TDAT_ID_PRINTK)) ||
	    (err = keep_first_threads(usage)) ||
	    (err = strip_lines(derived, usage, TDAT_ID_PROCESSES)) ||
	    (err = strip_lines(derived, usage, TDAT_ID_CMDLINES)) ||
	    (err = strip_btf(derived, usage)))
		return err;
	return strip_formats(derived, usage);
}
