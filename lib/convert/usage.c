// SPDX-License-Identifier: MIT
#include "convert/usage.h"

#include <tracedat/symbol.h>

#include "event/catalog.h"
#include "event/chain.h"
#include "event/printk.h"
#include "event/user-stack.h"

void tdat_usage_free(struct tdat_usage *usage)
{
	if (!usage)
		return;
	free(usage->addresses.items);
	free(usage->symbols);
	free(usage->printk);
	free(usage->samples.marks);
	free(usage);
}

TDAT_DEFINE_FREEP(tdat_usage_free, struct tdat_usage)

static struct tdat_error *cover(void *context, uint64_t address, const char *text)
{
	struct tdat_usage *usage = context;

	usage->lowest = MIN(usage->lowest, address);
	usage->highest = MAX(usage->highest, address);
	return NULL;
}

static struct tdat_error *add_address(void *context, const struct tdat_symbol_info *symbol)
{
	struct tdat_usage *usage = context;
	size_t count = usage->addresses.count;

	if (count && usage->addresses.items[count - 1] == symbol->address)
		return NULL;
	if (!tdat_array_push(&usage->addresses))
		return tdat_error_nomem();
	usage->addresses.items[count] = symbol->address;
	return cover(usage, symbol->address, NULL);
}

/* All types have the same common fields. */
static struct tdat_error *find_pid(struct tdat_usage *usage)
{
	struct tdat_catalog *catalog = usage->reader->catalog;
	struct tdat_type *types;
	size_t count;
	struct tdat_error *err = tdat_catalog_types(catalog, &types, &count);

	for (size_t i = 0; !err && i < count; i++)
		if (!(err = tdat_catalog_parse(catalog, &types[i])) &&
		    tdat_type_lookup(&types[i], "common_pid", &usage->pid))
			break;
	return err;
}

static struct tdat_error *find_samples(struct tdat_sample_usage *samples,
				       struct tdat_catalog *catalog)
{
	struct tdat_user_symbols *symbols = tdat_catalog_user_symbols(catalog);
	struct tdat_error *err;

	samples->symbols = tdat_user_symbols_all(symbols, &samples->symbol_count);
	if ((err = tdat_user_symbols_error(symbols)) ||
	    (err = tdat_catalog_find_name(catalog, TDAT_SAMPLE_SYSTEM, TDAT_SAMPLE_NAME,
					  &samples->type)) ||
	    (err = tdat_catalog_find_name(catalog, "ftrace", "user_stack", &samples->stack_type)))
		return err;
	if (samples->stack_type &&
	    !(tdat_type_lookup(samples->stack_type, "tgid", &samples->tgid) &&
	      tdat_type_lookup(samples->stack_type, "caller", &samples->caller)))
		samples->stack_type = NULL;
	if (samples->type) {
		tdat_type_lookup(samples->type, "space", &samples->space);
		tdat_type_lookup(samples->type, "kernel", &samples->kernel);
		tdat_type_lookup(samples->type, "user", &samples->user);
	}
	samples->marks = calloc(samples->symbol_count + 1, sizeof(*samples->marks));
	return samples->marks ? NULL : tdat_error_nomem();
}

struct tdat_error *tdat_usage_new(struct tdat_reader *reader, struct tdat_usage **out)
{
	TDAT_AUTO(tdat_usage_freep) struct tdat_usage *usage = calloc(1, sizeof(*usage));
	struct tdat_error *err;

	if (!usage)
		return tdat_error_nomem();
	usage->reader = reader;
	usage->lowest = UINT64_MAX;
	if ((err = tdat_reader_walk_symbols(reader, add_address, usage)) ||
	    (err = tdat_reader_walk_printk(reader, cover, usage)) || (err = find_pid(usage)) ||
	    (err = find_samples(&usage->samples, reader->catalog)))
		return err;
	usage->symbols = calloc(usage->addresses.count + 1, sizeof(*usage->symbols));
	usage->printk = calloc(tdat_printk_count(tdat_catalog_printk(reader->catalog)) + 1,
			       sizeof(*usage->printk));
	if (!usage->symbols || !usage->printk)
		return tdat_error_nomem();
	*out = TDAT_TAKE(usage);
	return NULL;
}

/* Looking first keeps threads from fighting over a cache line. */
static void mark(atomic_uchar *marks, enum tdat_use use)
{
	if (!(atomic_load_explicit(marks, memory_order_relaxed) & use))
		atomic_fetch_or_explicit(marks, (unsigned char)use, memory_order_relaxed);
}

static void note_address(struct tdat_usage *usage, uint64_t address)
{
	const struct tdat_printk_string *string =
		tdat_printk_find(tdat_catalog_printk(usage->reader->catalog), address);
	const uint64_t *addresses = usage->addresses.items;
	size_t below = 0, count = usage->addresses.count;

	if (string)
		mark(&usage->printk[string->index], TDAT_USED);
	if (!count || address < addresses[0] || address > addresses[count - 1])
		return;
	for (; count > 1; count -= count / 2)
		below += addresses[below + count / 2] <= address ? count / 2 : 0;
	mark(&usage->symbols[below], addresses[below] == address ? TDAT_USED : TDAT_USED_INSIDE);
}

static void mark_user_symbol(const struct tdat_sample_usage *samples,
			     const struct tdat_user_symbol *symbol)
{
	if (symbol)
		mark(&samples->marks[symbol - samples->symbols], TDAT_USED);
}

static void note_sample(struct tdat_usage *usage, const struct tdat_event *event)
{
	struct tdat_user_symbols *symbols = tdat_catalog_user_symbols(usage->reader->catalog);
	const struct tdat_sample_usage *samples = &usage->samples;
	struct tdat_chain kernel = tdat_chain_in(&samples->kernel, event);
	struct tdat_chain user = tdat_chain_in(&samples->user, event);
	uint32_t space = (uint32_t)tdat_field_number(&samples->space, event);

	for (size_t i = 0; i < kernel.count; i++)
		note_address(usage, tdat_chain_call_site(kernel, i));
	for (size_t i = 0; i < user.count; i++)
		mark_user_symbol(samples, tdat_user_symbols_find(symbols, space,
								 tdat_chain_call_site(user, i)));
}

/* Each space of the process keeps what it has for the stack, so that the same one fits best. */
static void note_user_stack(struct tdat_usage *usage, const struct tdat_event *event)
{
	struct tdat_user_symbols *symbols = tdat_catalog_user_symbols(usage->reader->catalog);
	const struct tdat_sample_usage *samples = &usage->samples;
	struct tdat_user_stack stack =
		tdat_user_stack_in(symbols, &samples->tgid, &samples->caller, event);
	const struct tdat_process_space *spaces;
	size_t count;

	if (!stack.count)
		return;
	spaces = tdat_user_symbols_spaces_of(symbols, tdat_field_number(&samples->tgid, event),
					     &count);
	/* That keeps the lines of its spaces. */
	mark(&usage->pids[MIN(spaces->pid, TDAT_USAGE_PIDS - 1)], TDAT_USED);
	while (count--) {
		stack.space = spaces[count].space;
		for (size_t i = 0; i < stack.count; i++)
			mark_user_symbol(samples, tdat_user_stack_symbol(symbols, &stack, i));
	}
}

void tdat_usage_note(struct tdat_usage *usage, const struct tdat_event *event)
{
	const struct tdat_page_layout *layout = &usage->reader->model->instances.items->layout;

	mark(&usage->types[event->id], TDAT_USED);
	if (tdat_field_fits(&usage->pid, event)) {
		uint64_t pid = tdat_field_number(&usage->pid, event);

		if (pid < TDAT_USAGE_PIDS)
			mark(&usage->pids[pid], TDAT_USED);
	}
	if (usage->samples.type && event->id == usage->samples.type->id &&
	    tdat_field_fits(&usage->samples.space, event))
		note_sample(usage, event);
	if (usage->samples.stack_type && event->id == usage->samples.stack_type->id)
		note_user_stack(usage, event);
	/* The arguments of trace_printk() are aligned to 4 bytes only. */
	for (size_t at = 0; at + layout->long_size <= event->size; at += sizeof(uint32_t)) {
		uint64_t word = tdat_load(event->data + at, layout->long_size, layout->big_endian);

		if (word >= usage->lowest && word <= usage->highest)
			note_address(usage, word);
	}
}
