// SPDX-License-Identifier: MIT
/* Any event as Perfetto's generic one: a name, and a name and a value for each field. */
#include "export/perfetto/perfetto.h"
#include "table/events/arguments.h"

enum {
	GENERIC_NAME = 1,
	GENERIC_FIELD = 2
};
enum {
	FIELD_NAME = 1,
	FIELD_STRING = 3,
	FIELD_INT = 4,
	FIELD_UINT = 5
};

struct writer {
	struct tdat_buffer *out;
	const struct tdat_event *event;
	struct tdat_reader *reader;
	struct symbol_cache *symbols; /* NULL if the event's addresses stay numbers */
};

struct tdat_error *tdat_perfetto_generic_describe(struct generic *generic,
						  const struct row_type *type)
{
	bool failed = false;

	if (!(generic->keys = calloc(type->column_count + 1, sizeof(*generic->keys))))
		return tdat_error_nomem();
	generic->shows_symbols = strcmp(type->system, "ftrace") == 0 &&
				 (type->table->args || strcmp(type->name, "function") == 0 ||
				  strcmp(type->name, "funcgraph_entry") == 0 ||
				  strcmp(type->name, "kernel_stack") == 0);
	tdat_proto_add_string(&generic->name, GENERIC_NAME, tdat_text_span(type->name));
	for (size_t i = 0; i < type->column_count; i++) {
		tdat_proto_add_string(&generic->keys[i], FIELD_NAME,
				      tdat_text_span(type->columns[i].name));
		failed |= generic->keys[i].failed;
	}
	return failed ? tdat_error_nomem() : tdat_buffer_error(&generic->name);
}

void tdat_perfetto_generic_release(struct generic *generic, const struct row_type *type)
{
	for (size_t i = 0; generic->keys && i < type->column_count; i++)
		tdat_buffer_release(&generic->keys[i]);
	free(generic->keys);
	tdat_buffer_release(&generic->name);
}

static struct tdat_error *add_address(const struct writer *writer, uint64_t address)
{
	size_t slot = hash_address(address, SYMBOL_CACHE_BITS);
	struct tdat_symbol_info *cached = &writer->symbols->items[slot];
	unsigned int instance = writer->event->origin->instance;

	if (cached->address != address || writer->symbols->instances[slot] != instance) {
		struct tdat_error *err =
			tdat_reader_find_instance_symbol(writer->reader, instance, address, cached);

		if (err)
			return err;
		cached->address = address;
		writer->symbols->instances[slot] = instance;
	}
	if (cached->name.size)
		tdat_proto_add_string(writer->out, FIELD_STRING, cached->name);
	else
		tdat_proto_add_integer(writer->out, FIELD_UINT, address);
	return NULL;
}

static bool holds_code_addresses(const struct column *column)
{
	const char *name = column->info.name;

	return !column->info.is_common && !column->info.is_signed && strcmp(name, "args") != 0 &&
	       strcmp(name, "depth") != 0;
}

static struct tdat_error *add_integer(const struct writer *writer, const struct column *column,
				      uint64_t value)
{
	if (writer->symbols && value && holds_code_addresses(column))
		return add_address(writer, value);
	tdat_proto_add_integer(writer->out, column->info.is_signed ? FIELD_INT : FIELD_UINT, value);
	return NULL;
}

static void add_hex(struct tdat_buffer *out, struct tdat_span bytes)
{
	const uint8_t *data = bytes.data;
	size_t string = tdat_proto_open(out, FIELD_STRING);
	char *to = tdat_output_begin(out, 2 * bytes.size);

	if (!to)
		return;
	for (size_t i = 0; i < bytes.size; i++)
		to = tdat_emit_hex_byte(to, data[i]);
	tdat_output_end(out, to);
	tdat_proto_close(out, string);
}

/* Perfetto keeps one value for a name, so the items become NAME[0], NAME[1] and so on. */
static struct tdat_error *add_items(const struct writer *writer, const struct column *column)
{
	size_t count = tdat_field_count(column->field, writer->event);
	struct tdat_buffer *out = writer->out;
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < count; i++) {
		size_t field = tdat_proto_open(out, GENERIC_FIELD),
		       name = tdat_proto_open(out, FIELD_NAME);

		tdat_put_cstring(out, column->name);
		tdat_put_char(out, '[');
		tdat_put_integer(out, i, false);
		tdat_put_char(out, ']');
		tdat_proto_close(out, name);
		err = add_integer(writer, column, tdat_field_item(column->field, writer->event, i));
		tdat_proto_close(out, field);
	}
	return err;
}

static struct tdat_error *add_column(const struct writer *writer, const struct column *column,
				     const struct tdat_buffer *key)
{
	const struct tdat_event *event = writer->event;
	struct tdat_buffer *out = writer->out;
	struct tdat_error *err = NULL;
	size_t field;

	if (column->info.kind == TDAT_FIELD_ARRAY && !column_holds_bytes(column))
		return add_items(writer, column);
	field = tdat_proto_open(out, GENERIC_FIELD);
	tdat_put(out, key->data, key->size);
	if (column->info.kind == TDAT_FIELD_INTEGER)
		err = add_integer(writer, column, (uint64_t)tdat_field_int(column->field, event));
	else if (column->info.kind == TDAT_FIELD_STRING)
		tdat_proto_add_string(out, FIELD_STRING, column_bytes(column, event));
	else
		add_hex(out, column_bytes(column, event));
	tdat_proto_close(out, field);
	return err;
}

static struct tdat_error *add_arguments(struct tdat_buffer *out, const struct row *row)
{
	struct tdat_arguments arguments;
	struct tdat_error *err = tdat_arguments_read(&arguments, row->type->table, row->event);

	for (size_t i = 0; i < arguments.count; i++) {
		const struct tdat_call_argument *argument = &arguments.items[i];
		size_t field = tdat_proto_open(out, GENERIC_FIELD),
		       name = tdat_proto_open(out, FIELD_NAME);

		tdat_put_cstring(out, "arguments.");
		tdat_arguments_put_name(out, &arguments, i);
		tdat_proto_close(out, name);
		tdat_proto_add_integer(out, argument->is_signed ? FIELD_INT : FIELD_UINT,
				       argument->value);
		tdat_proto_close(out, field);
	}
	return err;
}

/* What the bundle cannot say of where an event is from. */
static void add_origin(struct tdat_buffer *out, const struct export_pass *pass,
		       const struct row *row)
{
	size_t field;

	if (row->event->origin->instance) {
		field = tdat_proto_open(out, GENERIC_FIELD);
		tdat_proto_add_string(out, FIELD_NAME, tdat_text_span("common_instance"));
		tdat_proto_add_string(out, FIELD_STRING, tdat_text_span(row_instance(pass, row)));
		tdat_proto_close(out, field);
	}
	if (row->event->origin->cpu > PERFETTO_LAST_CPU) {
		field = tdat_proto_open(out, GENERIC_FIELD);
		tdat_proto_add_string(out, FIELD_NAME, tdat_text_span("common_cpu"));
		tdat_proto_add_integer(out, FIELD_UINT, row->event->origin->cpu);
		tdat_proto_close(out, field);
	}
}

struct tdat_error *tdat_perfetto_generic_add(struct tdat_buffer *out, const struct generic *generic,
					     const struct export_pass *pass, const struct row *row,
					     struct symbol_cache *symbols)
{
	const struct writer writer = {
		.out = out,
		.event = row->event,
		.reader = pass->reader,
		.symbols = generic->shows_symbols ? symbols : NULL,
	};
	size_t message = tdat_proto_open(out, EVENT_GENERIC);
	struct tdat_error *err = NULL;

	tdat_put(out, generic->name.data, generic->name.size);
	for (size_t i = 0; !err && i < row->type->column_count; i++)
		err = add_column(&writer, &row->type->columns[i], &generic->keys[i]);
	err = err ?: add_arguments(out, row);
	add_origin(out, pass, row);
	tdat_proto_close(out, message);
	return err;
}
