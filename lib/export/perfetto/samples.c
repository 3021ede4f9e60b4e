// SPDX-License-Identifier: MIT
/*
 * CPU samples as Perfetto's own. A sample refers to a call stack, that to frames, and each frame to
 * a name and a file. All these are interned: the first packet that needs one also defines it.
 */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/stacks/tree.h"
#include "event/chain.h"
#include "export/perfetto/perfetto.h"

enum {
	PACKET_DEFAULTS = 59,
	DEFAULTS_SAMPLE = 12,
	DEFAULTS_TIMEBASE = 1,
	TIMEBASE_NAME = 10,

	PACKET_SAMPLE = 66,
	SAMPLE_CPU = 1,
	SAMPLE_PID = 2,
	SAMPLE_TID = 3,
	SAMPLE_STACK = 4,
	SAMPLE_MODE = 5,
	SAMPLE_COUNT = 6,
	SAMPLE_LOST = 17,
	MODE_KERNEL = 1,
	MODE_USER = 2,

	INTERNED_FUNCTION = 5,
	INTERNED_FRAME = 6,
	INTERNED_STACK = 7,
	INTERNED_PATH = 17,
	INTERNED_MAPPING = 19,
	MAPPING_PATH = 7,
	FRAME_FUNCTION = 2,
	FRAME_MAPPING = 3,
	STACK_FRAME = 2,
};

enum {
	EVENT,
	PERIOD,
	IP,
	TGID,
	SPACE,
	CUT,
	KERNEL,
	USER
};

/* More are forgotten, and defined again if they return. */
#define MOST_ADDRESSES (1 << 18)
#define MOST_CALLS (1 << 20)

struct known_address {
	struct tdat_code code;
	uint32_t frame;
};

/* The functions that return an id return 0 without memory. */
static uint32_t intern_mapping(struct perfetto_samples *samples, struct tdat_span file)
{
	uint32_t *id = tdat_map_get(&samples->mappings, tdat_key_of_text(file));
	struct tdat_buffer *out = samples->out;
	size_t mapping;

	if (!id || *id)
		return id ? *id : 0;
	*id = (uint32_t)samples->mappings.count;
	perfetto_intern_text(out, INTERNED_PATH, *id, file);
	mapping = tdat_proto_open(out, INTERNED_MAPPING);
	tdat_proto_add_integer(out, INTERNED_ID, *id);
	tdat_proto_add_integer(out, MAPPING_PATH, *id);
	tdat_proto_close(out, mapping);
	return *id;
}

/* Perfetto needs over a KiB for each frame, so all addresses of one name in one file share one. */
static uint32_t intern_frame(struct perfetto_samples *samples, struct tdat_span name,
			     struct tdat_span file)
{
	uint32_t mapping = intern_mapping(samples, file);
	uint32_t *id = tdat_map_get(&samples->frames,
				    tdat_key_of_text(name) ^ tdat_key_of_pair(mapping, 0));
	struct tdat_buffer *out = samples->out;
	size_t frame;

	if (!mapping || !id)
		return 0;
	if (*id)
		return *id;
	*id = ++samples->frame_count;
	perfetto_intern_text(out, INTERNED_FUNCTION, *id, name);
	frame = tdat_proto_open(out, INTERNED_FRAME);
	tdat_proto_add_integer(out, INTERNED_ID, *id);
	tdat_proto_add_integer(out, FRAME_FUNCTION, *id);
	tdat_proto_add_integer(out, FRAME_MAPPING, mapping);
	tdat_proto_close(out, frame);
	return *id;
}

static struct tdat_error *intern_code(struct perfetto_samples *samples, struct tdat_code code,
				      uint32_t *frame)
{
	const bool in_kernel = code.kind == TDAT_FRAME_KERNEL;
	/* A call may be its function's last instruction, so it may return to the next one. */
	const uint64_t address = code.address - code.is_return;
	char number[sizeof("0x0123456789abcdef")];
	struct tdat_symbol_info symbol;
	struct tdat_error *err = in_kernel ? tdat_reader_find_instance_symbol(
						     samples->reader, code.space, address, &symbol)
					   : tdat_reader_find_user_symbol(
						     samples->reader, code.space, address, &symbol);

	if (err)
		return err;
	if (!symbol.name.size) {
		snprintf(number, sizeof(number), "0x%" PRIx64, code.address);
		symbol.name = tdat_text_span(number);
	}
	if (!symbol.module.size)
		symbol.module = tdat_text_span(in_kernel ? "[kernel]" : "[unknown]");
	*frame = intern_frame(samples, symbol.name, symbol.module);
	return NULL;
}

static struct tdat_error *push_frame(struct perfetto_samples *samples, uint32_t frame)
{
	if (!frame || !tdat_array_reserve(&samples->stack, samples->stack.count + 1))
		return tdat_error_nomem();
	samples->stack.items[samples->stack.count++] = frame;
	return NULL;
}

static struct tdat_error *push_code(struct perfetto_samples *samples, struct tdat_code code)
{
	struct known_address *known =
		tdat_map_get(&samples->addresses,
			     code.address ^ tdat_key_of_pair(2 * code.space + code.is_return, 0));
	struct tdat_error *err;

	if (!known)
		return tdat_error_nomem();
	if (!known->frame || known->code.address != code.address || known->code.kind != code.kind ||
	    known->code.space != code.space || known->code.is_return != code.is_return) {
		*known = (struct known_address){ .code = code };
		if ((err = intern_code(samples, code, &known->frame)))
			return err;
	}
	return push_frame(samples, known->frame);
}

static struct tdat_error *push_chain(struct perfetto_samples *samples, struct tdat_chain chain,
				     struct tdat_code code)
{
	struct tdat_error *err = NULL;

	for (size_t i = chain.count; !err && i > 0; i--) {
		code.address = tdat_chain_address(chain, i - 1);
		code.is_return = i > 1;
		err = push_code(samples, code);
	}
	return err;
}

/* Fill .stack, and define the frames that are new. */
static struct tdat_error *read_stack(struct perfetto_samples *samples,
				     const struct tdat_match *match)
{
	const struct tdat_code kernel = { .kind = TDAT_FRAME_KERNEL, .space = match->instance };
	const struct tdat_code user = {
		.address = tdat_match_uint(match, IP),
		.kind = TDAT_FRAME_USER,
		.space = (uint32_t)tdat_match_uint(match, SPACE),
	};
	struct tdat_error *err = NULL;

	if (samples->addresses.count > MOST_ADDRESSES)
		tdat_map_release(&samples->addresses);
	samples->stack.count = 0;
	if (tdat_match_uint(match, CUT))
		err = push_frame(samples, intern_frame(samples, tdat_text_span("[cut]"),
						       tdat_text_span("[unknown]")));
	err = err ?: push_chain(samples, tdat_chain_in(match->fields[USER], match->event), user);
	err = err
		      ?: push_chain(samples, tdat_chain_in(match->fields[KERNEL], match->event),
				    kernel);
	return err || samples->stack.count ? err : push_code(samples, user);
}

/* A call is a frame below a chain of callers. A stack has the number of its innermost call. */
static uint64_t intern_stack(struct perfetto_samples *samples)
{
	struct tdat_buffer *out = samples->out;
	bool *is_defined = NULL;
	uint32_t number = 0;
	size_t stack;
	uint64_t id;

	if (samples->calls.count > MOST_CALLS) {
		samples->forgotten_calls += samples->calls.count;
		tdat_map_release(&samples->calls);
		tdat_map_release(&samples->frames);
	}
	tdat_array_for_each(frame, &samples->stack) {
		if (!(is_defined = tdat_map_get(&samples->calls, tdat_key_of_pair(number, *frame))))
			return 0;
		number = (uint32_t)(is_defined - samples->calls.items) + 1;
	}
	id = samples->forgotten_calls + number;
	if (!is_defined || *is_defined)
		return id;
	*is_defined = true;
	stack = tdat_proto_open(out, INTERNED_STACK);
	tdat_proto_add_integer(out, INTERNED_ID, id);
	tdat_array_for_each(frame, &samples->stack)
		tdat_proto_add_integer(out, STACK_FRAME, *frame);
	tdat_proto_close(out, stack);
	return id;
}

/* This names the track on which Perfetto sums each CPU's periods. */
static void add_event_name(struct tdat_buffer *out, struct tdat_span name)
{
	size_t packet = perfetto_open_packet(out), defaults = tdat_proto_open(out, PACKET_DEFAULTS);
	size_t sample = tdat_proto_open(out, DEFAULTS_SAMPLE);
	size_t timebase = tdat_proto_open(out, DEFAULTS_TIMEBASE);

	tdat_proto_add_string(out, TIMEBASE_NAME, name);
	tdat_proto_close(out, timebase);
	tdat_proto_close(out, sample);
	tdat_proto_close(out, defaults);
	tdat_proto_close(out, packet);
}

static void add_loss(struct tdat_buffer *out, const struct tdat_match *match, uint64_t lost)
{
	size_t packet = perfetto_open_packet(out), sample;

	tdat_proto_add_integer(out, PACKET_TIMESTAMP, match->time);
	sample = tdat_proto_open(out, PACKET_SAMPLE);
	tdat_proto_add_integer(out, SAMPLE_CPU, match->cpu);
	tdat_proto_add_integer(out, SAMPLE_LOST, lost ?: 1);
	tdat_proto_close(out, sample);
	tdat_proto_close(out, packet);
}

static struct tdat_error *handle_sample(void *context, const struct tdat_match *match)
{
	struct perfetto_samples *samples = context;
	const int32_t process = (int32_t)tdat_match_uint(match, TGID);
	const bool in_kernel = tdat_chain_in(match->fields[KERNEL], match->event).count;
	struct tdat_buffer *out = samples->out;
	size_t packet, message;
	struct tdat_error *err;
	uint64_t stack, lost;

	if (!samples->frame_count)
		add_event_name(out, tdat_match_string(match, EVENT));
	if (tdat_event_follows_loss(match->event, &lost))
		add_loss(out, match, lost);
	tdat_task_table_set_process(samples->tasks, match->pid, process);
	samples->periods[match->cpu] += tdat_match_uint(match, PERIOD);

	packet = perfetto_open_packet(out);
	tdat_proto_add_integer(out, PACKET_TIMESTAMP, match->time);
	message = tdat_proto_open(out, PACKET_INTERNED_DATA);
	if ((err = read_stack(samples, match)))
		return err;
	if (!(stack = intern_stack(samples)))
		return tdat_error_nomem();
	tdat_proto_close(out, message);
	message = tdat_proto_open(out, PACKET_SAMPLE);
	tdat_proto_add_integer(out, SAMPLE_CPU, match->cpu);
	tdat_proto_add_integer(out, SAMPLE_PID, (uint32_t)process);
	tdat_proto_add_integer(out, SAMPLE_TID, (uint32_t)match->pid);
	tdat_proto_add_integer(out, SAMPLE_STACK, stack);
	tdat_proto_add_integer(out, SAMPLE_MODE, in_kernel ? MODE_KERNEL : MODE_USER);
	tdat_proto_add_integer(out, SAMPLE_COUNT, samples->periods[match->cpu]);
	tdat_proto_close(out, message);
	tdat_proto_close(out, packet);
	return NULL;
}

const struct tdat_handler tdat_perfetto_sample_handlers[] = {
	{ TDAT_SAMPLE_SYSTEM,
	  TDAT_SAMPLE_NAME,
	  { "event", "period", "ip", "tgid", "space", "cut", "kernel", "user" },
	  handle_sample },
	{ 0 },
};

void tdat_perfetto_samples_release(struct perfetto_samples *samples)
{
	tdat_map_release(&samples->addresses);
	tdat_map_release(&samples->mappings);
	tdat_map_release(&samples->frames);
	tdat_map_release(&samples->calls);
	free(samples->stack.items);
}
