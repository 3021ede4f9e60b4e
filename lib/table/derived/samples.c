// SPDX-License-Identifier: MIT
/* The table samples: the events perf_sample, with names for their addresses. */
#include <inttypes.h>
#include <tracedat/symbol.h>

#include "event/chain.h"
#include "table/derived/derived.h"

enum {
	SAMPLE_TS,
	SAMPLE_CPU,
	SAMPLE_PID,
	SAMPLE_COMM,
	SAMPLE_INSTANCE,
	TGID,
	EVENT,
	PERIOD,
	ADDRESS,
	FUNCTION,
	MODULE,
	IN_KERNEL,
	STACK,
	IS_CUT
};

static const struct tdat_column_info columns[] = {
	[SAMPLE_TS] = TS_COLUMN("when it was taken"),
	[SAMPLE_CPU] = CPU_COLUMN("the CPU"),
	[SAMPLE_PID] = INTEGER("pid", 32, "the task that ran"),
	[SAMPLE_COMM] = NAME("comm", "its name"),
	[SAMPLE_INSTANCE] = INSTANCE_COLUMN,
	[TGID] = INTEGER("tgid", 32, "its process"),
	[EVENT] = NAME("event", "what was sampled, such as cpu-clock"),
	[PERIOD] = INTEGER("period", 64, "how many of those events the sample stands for"),
	[ADDRESS] = UNSIGNED("address", "of the instruction", .role = TDAT_ROLE_ADDRESS),
	[FUNCTION] = NAME("function", "its symbol", OR_NULL),
	[MODULE] = NAME("module", "its program, library or kernel module", OR_NULL),
	[IN_KERNEL] = INTEGER("in_kernel", 8, "1 if it is the kernel's"),
	[STACK] = NAME("stack", "the functions from the outermost, with ; between them"),
	[IS_CUT] = INTEGER("is_cut", 8, "1 if the stack lacks its outermost functions"),
};

enum field {
	FIELD_EVENT,
	FIELD_PERIOD,
	FIELD_IP,
	FIELD_TGID,
	FIELD_SPACE,
	FIELD_CUT,
	KERNEL_CHAIN,
	USER_CHAIN
};

static struct tdat_error *find_symbol(struct tdat_making *making, const struct tdat_match *match,
				      enum field chain, uint64_t address,
				      struct tdat_symbol_info *symbol)
{
	struct tdat_reader *reader = making->derivation->reader;

	if (chain == KERNEL_CHAIN)
		return tdat_reader_find_instance_symbol(reader, match->instance, address, symbol);
	return tdat_reader_find_user_symbol(reader, (uint32_t)tdat_match_uint(match, FIELD_SPACE),
					    address, symbol);
}

static struct tdat_error *put_chain(struct tdat_making *making, const struct tdat_match *match,
				    enum field field)
{
	struct tdat_chain chain = tdat_chain_in(match->fields[field], match->event);
	struct tdat_buffer *text = making->own;

	for (size_t i = chain.count; i--;) {
		struct tdat_symbol_info symbol;
		struct tdat_error *err =
			find_symbol(making, match, field, tdat_chain_call_site(chain, i), &symbol);

		if (err)
			return err;
		tdat_buffer_put(text, ";", text->size > 0);
		if (symbol.name.size)
			tdat_buffer_put(text, symbol.name.data, symbol.name.size);
		else
			tdat_buffer_printf(text, "0x%" PRIx64, tdat_chain_address(chain, i));
	}
	return tdat_buffer_error(text);
}

static struct tdat_error *add_sample(void *context, const struct tdat_match *match)
{
	struct tdat_making *making = context;
	struct tdat_buffer *stack = making->own;
	bool in_kernel = tdat_field_count(match->fields[KERNEL_CHAIN], match->event);
	uint64_t address = tdat_match_uint(match, FIELD_IP);
	struct tdat_symbol_info symbol;
	struct tdat_error *err;

	if (!tdat_making_wants(making, (struct tdat_place){ match->instance, match->cpu,
							    match->time, match->time }))
		return NULL;
	stack->size = 0;
	if ((err = find_symbol(making, match, in_kernel ? KERNEL_CHAIN : USER_CHAIN, address,
			       &symbol)) ||
	    (tdat_rows_want(making->rows, STACK) &&
	     (err = put_chain(making, match, USER_CHAIN)
			    ?: put_chain(making, match, KERNEL_CHAIN))))
		return err;
	return tdat_rows_add(making->rows,
			     (struct tdat_cell[ARRAY_SIZE(columns)]){
				     [SAMPLE_TS].number = match->time,
				     [SAMPLE_CPU].number = match->cpu,
				     [SAMPLE_PID].number = (uint64_t)match->pid,
				     [SAMPLE_COMM] = text_cell(tdat_task_names_find(
					     making->derivation->names, match->pid)),
				     [SAMPLE_INSTANCE] = instance_cell(making, match->instance),
				     [TGID].number = tdat_match_uint(match, FIELD_TGID),
				     [EVENT].bytes = tdat_match_string(match, FIELD_EVENT),
				     [PERIOD].number = tdat_match_uint(match, FIELD_PERIOD),
				     [ADDRESS].number = address,
				     [FUNCTION] = name_cell(symbol.name),
				     [MODULE] = name_cell(symbol.module),
				     [IN_KERNEL].number = in_kernel,
				     [STACK].bytes = tdat_buffer_span(stack),
				     [IS_CUT].number = tdat_match_uint(match, FIELD_CUT) != 0,
			     });
}

static void release(struct tdat_making *making)
{
	tdat_buffer_release(making->own);
}

static const struct tdat_handler handlers[] = {
	{ TDAT_SAMPLE_SYSTEM,
	  TDAT_SAMPLE_NAME,
	  { "event", "period", "ip", "tgid", "space", "cut", "kernel", "user" },
	  add_sample },
	{ 0 },
};

const struct tdat_maker tdat_samples_maker = {
	TABLE("samples", "a sample of what a CPU ran", columns),
	.own_size = sizeof(struct tdat_buffer),
	.handlers = handlers,
	.release = release,
};
