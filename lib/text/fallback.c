// SPDX-License-Identifier: MIT
/*
 * Printing through libtraceevent. The handle is the fallback's own, since plugins change how
 * formats parse and printing changes the handle.
 */
#include "text/fallback.h"

#include <ctype.h>

#include "event/printk.h"
#include "event/symbols.h"
#include "event/tep-tables.h"
#include "event/tep.h"
#include "text/guard.h"
#include "text/output.h"

/* libtraceevent sees a copy of each record, and then zeros as far as a 16-bit offset reaches. */
#define RECORD_PADDING (64 * KIB + 8)

/* The kernel's own limit on a symbol's name. */
#define NAME_SIZE 512
/* A plugin may hold on to one name while it asks for the next. */
#define NAMES_KEPT 4

struct tdat_fallback {
	struct tdat_catalog *catalog;
	struct tep_handle *tep;
	struct tep_plugin_list *plugins;
	bool plugins_to_load;
	bool variables_loaded;
	struct tdat_symbols *symbols;
	struct trace_seq text;
	struct tdat_buffer record; /* all zeros between events */
	char names[NAMES_KEPT][NAME_SIZE];
	unsigned int names_given;
};

static char *resolve_symbol(void *context, unsigned long long *address, char **module)
{
	struct tdat_fallback *fallback = context;
	struct tdat_symbol symbol = tdat_symbols_find(fallback->symbols, *address);
	char *name = fallback->names[fallback->names_given++ % NAMES_KEPT];

	if (!symbol.name)
		return NULL;
	*tdat_emit(name, symbol.name, MIN(symbol.length, NAME_SIZE - 1)) = '\0';
	*address = symbol.address;
	*module = NULL;
	return name;
}

static struct tdat_error *set_up_handle(struct tdat_fallback *fallback, struct tdat_printk *printk)
{
	fallback->tep = tdat_tep_new(&tdat_catalog_model(fallback->catalog)->info);
	if (!fallback->tep || tep_set_function_resolver(fallback->tep, resolve_symbol, fallback))
		return tdat_error_nomem();
	return tdat_tep_add_printk(fallback->tep, printk);
}

struct tdat_error *tdat_fallback_new(struct tdat_catalog *catalog, enum tdat_text_style style,
				     struct tdat_fallback **fallback)
{
	TDAT_AUTO(tdat_fallback_freep) struct tdat_fallback *made = calloc(1, sizeof(*made));
	struct tdat_printk *printk = tdat_catalog_printk(catalog);
	struct tdat_error *err;

	if (!made)
		return tdat_error_nomem();
	made->catalog = catalog;
	made->plugins_to_load = style == TDAT_TEXT_DEFAULT;
	made->symbols = tdat_catalog_symbols(catalog);
	trace_seq_init(&made->text);
	if (!tdat_printk_count(printk) && (err = tdat_printk_error(printk)))
		return err;
	tdat_tep_lock();
	err = set_up_handle(made, printk);
	tdat_tep_unlock();
	if (!err)
		*fallback = TDAT_TAKE(made);
	return err;
}

void tdat_fallback_free(struct tdat_fallback *fallback)
{
	if (!fallback)
		return;
	tdat_tep_lock();
	if (fallback->plugins)
		tep_unload_plugins(fallback->plugins, fallback->tep);
	tep_free(fallback->tep);
	tdat_tep_unlock();
	trace_seq_destroy(&fallback->text);
	tdat_buffer_release(&fallback->record);
	free(fallback);
}

bool tdat_plugins_may_help(const struct tdat_type *type)
{
	return !type->printable || !strcmp(type->system, "kvm") ||
	       !strcmp(type->system, "kvmmmu") || tdat_type_is(type, "ftrace", "raw_data") ||
	       tdat_type_is(type, "mac80211", "drv_bss_info_changed");
}

/* Whether any of a list of arguments computes with a bare name, such as vmemmap_base. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as libtraceevent's parser has gone already */
static bool names_variable(const struct tep_print_arg *arg)
{
	bool found = false;

	for (; arg && !found; arg = arg->next) {
		if (arg->type == TEP_PRINT_ATOM)
			found = isalpha((unsigned char)*arg->atom.atom) || *arg->atom.atom == '_';
		else if (arg->type == TEP_PRINT_TYPE)
			found = names_variable(arg->typecast.item);
		else if (arg->type == TEP_PRINT_OP)
			found = names_variable(arg->op.left) || names_variable(arg->op.right);
	}
	return found;
}

struct tdat_error *tdat_fallback_prepare(struct tdat_fallback *fallback, struct tep_event *adopted,
					 enum tdat_text_style style)
{
	if (style != TDAT_TEXT_DEFAULT)
		adopted->flags |= TEP_EVENT_FL_NOHANDLE;
	if (style == TDAT_TEXT_FIELDS)
		adopted->flags |= TEP_EVENT_FL_PRINTRAW;
	if (fallback->variables_loaded || !names_variable(adopted->print_fmt.args))
		return NULL;
	/* libtraceevent seeks such names in its own table, which is too slow to fill without need.
	 */
	fallback->variables_loaded = true;
	return tdat_tep_add_symbols(fallback->tep, fallback->symbols);
}

struct tdat_error *tdat_fallback_adopt(struct tdat_fallback *fallback, const struct tdat_type *type,
				       bool with_plugins, struct tep_event **adopted)
{
	tdat_tep_lock();
	if (with_plugins && fallback->plugins_to_load) {
		fallback->plugins = tep_load_plugins(fallback->tep);
		fallback->plugins_to_load = false;
	}
	*adopted = tdat_tep_parse(fallback->tep, type->system, type->format);
	tdat_tep_unlock();
	/* The catalog has parsed the same text, so the fault is not in it. */
	return *adopted ? NULL : tdat_error_nomem();
}

static bool has_failed(const struct tep_event *adopted)
{
	return (unsigned int)adopted->flags & TEP_EVENT_FL_FAILED;
}

/* Append the text less the first @unwanted in it. */
static void put_without(struct tdat_buffer *out, const struct trace_seq *text, const char *unwanted)
{
	size_t length = strlen(unwanted);
	const char *found = memmem(text->buffer, text->len, unwanted, length);
	size_t before = found ? (size_t)(found - text->buffer) : text->len;

	tdat_put(out, text->buffer, before);
	if (found)
		tdat_put(out, found + length, text->len - before - length);
}

static void print_record(struct tdat_fallback *fallback, struct tep_event *adopted,
			 struct tep_record *record, struct tdat_buffer *out)
{
	struct trace_seq *text = &fallback->text;
	bool safe = has_failed(adopted) || tdat_guard_allows(adopted, record);
	int flags = adopted->flags;

	/* libtraceevent finds the type anew, by a field that a bad format may have misplaced. */
	if (tep_find_event_by_record(fallback->tep, record) != adopted)
		return;
	trace_seq_reset(text);
	if (!safe)
		adopted->flags |= (int)TEP_EVENT_FL_FAILED;
	tep_print_event(fallback->tep, text, record, "%s",
			flags & TEP_EVENT_FL_PRINTRAW ? TEP_PRINT_INFO_RAW : TEP_PRINT_INFO);

	if (text->state != TRACE_SEQ__GOOD)
		out->failed = true;
	else if (has_failed(adopted))
		put_without(out, text, "[FAILED TO PARSE] ");
	else
		tdat_put(out, text->buffer, text->len);
	/* One bad record must not change the text of others, which come in no particular order. */
	adopted->flags = flags;
}

void tdat_fallback_print(struct tdat_fallback *fallback, struct tep_event *adopted,
			 const struct tdat_event *event, struct tdat_buffer *out)
{
	struct tdat_buffer *copy = &fallback->record;
	size_t needed = event->size + RECORD_PADDING;
	struct tep_record record = {
		.ts = event->time,
		.size = (int)event->size,
		.cpu = (int)event->origin->cpu,
	};

	tdat_tep_lock();
	if (copy->size < needed)
		tdat_buffer_put_zeros(copy, needed - copy->size);
	if (copy->failed) {
		out->failed = true;
	} else {
		record.data = memcpy(copy->data, event->data, event->size);
		print_record(fallback, adopted, &record, out);
		memset(copy->data, 0, event->size);
	}
	tdat_tep_unlock();
}
