// SPDX-License-Identifier: MIT
/* CPU samples and user stacks, with a line for each frame as in a kernel stack. */
#include "event/chain.h"
#include "event/user-stack.h"
#include "text/builtin/builtin.h"

enum {
	EVENT,
	PERIOD,
	TGID,
	SPACE,
	CUT,
	KERNEL,
	USER
};

/* Any program on the traced machine could choose these bytes. */
static void put_escaped(struct tdat_buffer *out, struct tdat_span text)
{
	const uint8_t *bytes = text.data;
	char *to = tdat_output_begin(out, text.size * strlen("\\x00"));

	if (!to)
		return;
	for (size_t i = 0; i < text.size; i++) {
		/* In UTF-8, the C1 controls are c2 80 to c2 9f. */
		bool is_c1 = i && bytes[i - 1] == 0xc2 && (bytes[i] & 0xe0) == 0x80;

		if (bytes[i] < ' ' || bytes[i] == 0x7f || is_c1)
			to = tdat_emit_hex_byte(tdat_emit_literal(to, "\\x"), bytes[i]);
		else
			*to++ = (char)bytes[i];
	}
	tdat_output_end(out, to);
}

static void put_frame(const struct tdat_renderer *renderer, struct tdat_buffer *out,
		      uint64_t address, const struct tdat_symbol_info *symbol)
{
	tdat_put_literal(out, "\n=> ");
	if (symbol->name.size) {
		put_escaped(out, symbol->name);
		if (renderer->switches & TDAT_SHOW_OFFSET) {
			tdat_put_char(out, '+');
			tdat_put_0x(out, address - symbol->address);
		}
		tdat_put_literal(out, " (");
	}
	tdat_put_hex(out, address);
	if (symbol->name.size)
		tdat_put_char(out, ')');
	if (symbol->module.size) {
		tdat_put_literal(out, " in ");
		put_escaped(out, symbol->module);
	}
}

static void put_kernel_chain(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	struct tdat_chain chain = tdat_chain_in(&renderer->fields[KERNEL], line->event);

	for (size_t i = 0; i < chain.count; i++) {
		struct tdat_symbol found =
			tdat_symbol_at(renderer, line, tdat_chain_call_site(chain, i));
		struct tdat_symbol_info symbol = { .address = found.address,
						   .name = { found.name, found.length } };

		put_frame(renderer, line->out, tdat_chain_address(chain, i), &symbol);
	}
}

static void put_user_chain(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	struct tdat_user_symbols *symbols = tdat_catalog_user_symbols(renderer->input->catalog);
	struct tdat_chain chain = tdat_chain_in(&renderer->fields[USER], line->event);
	uint32_t space = (uint32_t)tdat_value(renderer, line->event, SPACE);

	for (size_t i = 0; i < chain.count; i++) {
		const struct tdat_user_symbol *found =
			tdat_user_symbols_find(symbols, space, tdat_chain_call_site(chain, i));

		put_frame(renderer, line->out, tdat_chain_address(chain, i),
			  found ? &found->info : &(struct tdat_symbol_info){ 0 });
	}
}

static void print_sample(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	struct tdat_span name;

	if (tdat_field_locate(&renderer->fields[EVENT], line->event, &name))
		put_escaped(line->out,
			    (struct tdat_span){ name.data, strnlen(name.data, name.size) });
	tdat_put_literal(line->out, " period=");
	tdat_put_decimal(line->out, tdat_value(renderer, line->event, PERIOD));
	tdat_put_literal(line->out, " tgid=");
	tdat_put_decimal(line->out, tdat_value(renderer, line->event, TGID));
	put_kernel_chain(renderer, line);
	put_user_chain(renderer, line);
	if (tdat_value(renderer, line->event, CUT))
		tdat_put_literal(line->out, "\n=> ...");
}

enum {
	STACK_TGID,
	STACK_CALLER
};

static void print_user_stack(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	struct tdat_user_symbols *symbols = tdat_catalog_user_symbols(renderer->input->catalog);
	const struct tdat_user_stack stack =
		tdat_user_stack_in(symbols, &renderer->fields[STACK_TGID],
				   &renderer->fields[STACK_CALLER], line->event);

	if (!stack.space) {
		tdat_print_program(renderer, line);
		return;
	}
	tdat_put_literal(line->out, "<user stack trace>");
	for (size_t i = 0; i < stack.count; i++) {
		const struct tdat_user_symbol *found = tdat_user_stack_symbol(symbols, &stack, i);

		put_frame(renderer, line->out, stack.addresses[i],
			  found ? &found->info : &(struct tdat_symbol_info){ 0 });
	}
}

const struct tdat_builtin tdat_sample_builtins[] = {
	{
		.system = TDAT_SAMPLE_SYSTEM,
		.name = TDAT_SAMPLE_NAME,
		.fields = { "event", "period", "tgid", "space", "cut", "kernel", "user" },
		.print = print_sample,
	},
	{
		.system = "ftrace",
		.name = "user_stack",
		.fields = { "tgid", "caller" },
		.print = print_user_stack,
		.needs_program = true,
	},
	{ 0 },
};
