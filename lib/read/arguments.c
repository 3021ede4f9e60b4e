// SPDX-License-Identifier: MIT
/* What the addresses and registers in an event stand for. */
#include "event/call.h"
#include "event/catalog.h"
#include "read/reader.h"

struct tdat_error *tdat_reader_find_instance_symbol(struct tdat_reader *reader,
						    unsigned int instance, uint64_t address,
						    struct tdat_symbol_info *symbol)
{
	struct tdat_symbols *symbols =
		tdat_symbols_of(tdat_catalog_symbols(reader->catalog), instance);

	*symbol = tdat_symbols_describe(symbols, address);
	return tdat_symbols_error(symbols);
}

/* Registers hold anything above a narrow integer. */
static struct tdat_call_argument argument_of(const struct tdat_saved_call *call,
					     const struct tdat_btf_parameter *parameter,
					     unsigned int part, uint64_t word)
{
	const struct tdat_btf_type *type = &parameter->type;
	struct tdat_call_argument argument = { .name = parameter->name,
					       .value = word,
					       .part = part };

	if (type->is_integer && type->size && type->size <= call->word_size) {
		argument.value = tdat_narrow(word, type->size, type->is_signed);
		argument.is_signed = type->is_signed;
	}
	return argument;
}

static size_t list_arguments(const struct tdat_saved_call *call,
			     struct tdat_call_argument *arguments)
{
	size_t count = 0;

	for (; call->parameter_count < 0 && count < TDAT_MAX_ARGUMENTS; count++)
		arguments[count] =
			(struct tdat_call_argument){ .name = "", .value = call->words[count] };
	for (int i = 0; i < call->parameter_count && count < TDAT_MAX_ARGUMENTS; i++) {
		const struct tdat_btf_parameter *parameter = &call->parameters[i];
		unsigned int parts = tdat_call_words_of(call, parameter);

		for (unsigned int part = 0; part < parts && count < TDAT_MAX_ARGUMENTS;
		     part++, count++)
			arguments[count] = argument_of(call, parameter, part, call->words[count]);
	}
	return count;
}

struct tdat_error *tdat_reader_call_arguments(struct tdat_reader *reader,
					      const struct tdat_event *event,
					      struct tdat_call_argument *arguments, size_t *count)
{
	struct tdat_symbols *symbols =
		tdat_symbols_of(tdat_catalog_symbols(reader->catalog), event->origin->instance);
	struct tdat_btf *btf = tdat_catalog_btf(reader->catalog);
	struct tdat_field args, function;
	const struct tdat_type *type;
	struct tdat_saved_call call;
	struct tdat_error *err = tdat_catalog_find_id(reader->catalog, event->id, &type);

	*count = 0;
	if (err || !tdat_event_is(event, type) || strcmp(type->system, "ftrace") != 0 ||
	    !tdat_type_lookup(type, "args", &args) || !tdat_call_has_arguments(&args, event) ||
	    !(tdat_type_lookup(type, "ip", &function) || tdat_type_lookup(type, "func", &function)))
		return err;
	tdat_call_read(&call, btf, tdat_symbols_find(symbols, tdat_field_number(&function, event)),
		       &args, event);
	if ((err = tdat_symbols_error(symbols)) || (err = tdat_btf_error(btf)))
		return err;
	*count = list_arguments(&call, arguments);
	return NULL;
}
