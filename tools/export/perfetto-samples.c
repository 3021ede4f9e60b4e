// SPDX-License-Identifier: MIT
/*
 * CPU samples as Perfetto's own. A sample refers to a call stack, that to frames, and each frame to
 * a name and a file. All these are interned: the first packet that needs one also defines it.
 */
#include "export/perfetto.h"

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

/* More are forgotten, and defined again if they return. */
#define MOST_CALLS (1 << 20)

static uint32_t intern_mapping(struct perfetto_samples *own, struct tdat_span file,
			       struct buffer *out)
{
	uint32_t *id = map_get(&own->mappings, key_of_text(file), sizeof(*id));
	size_t mapping;

	if (!id || *id)
		return id ? *id : 0;
	*id = (uint32_t)own->mappings.count;
	perfetto_intern_text(out, INTERNED_PATH, *id, file);
	mapping = proto_open(out, INTERNED_MAPPING);
	proto_add_integer(out, INTERNED_ID, *id);
	proto_add_integer(out, MAPPING_PATH, *id);
	proto_close(out, mapping);
	return *id;
}

static struct tdat_span file_of(const struct frame *frame)
{
	if (frame->symbol.module.size)
		return frame->symbol.module;
	return text_span(frame->kind == FRAME_KERNEL ? "[kernel]" : "[unknown]");
}

/*
 * Perfetto needs over a KiB for each frame, so all addresses of one name in one file share one.
 * The .own of @frame becomes its id, and that of its name.
 */
static struct tdat_error *intern_frame(struct perfetto_samples *own, struct frame *frame,
				       struct buffer *out)
{
	struct address_text room;
	struct tdat_span name = frame_name(frame, &room);
	uint32_t mapping = intern_mapping(own, file_of(frame), out);
	uint32_t *id =
		map_get(&own->functions, key_of_text(name) ^ key_of_pair(mapping, 0), sizeof(*id));
	size_t message;

	if (!mapping || !id)
		return out_of_memory();
	if (!*id) {
		*id = ++own->frame_count;
		perfetto_intern_text(out, INTERNED_FUNCTION, *id, name);
		message = proto_open(out, INTERNED_FRAME);
		proto_add_integer(out, INTERNED_ID, *id);
		proto_add_integer(out, FRAME_FUNCTION, *id);
		proto_add_integer(out, FRAME_MAPPING, mapping);
		proto_close(out, message);
	}
	frame->own = *id;
	return NULL;
}

/* A call is a frame below a chain of callers. A stack has the number of its innermost call. */
static struct tdat_error *intern_stack(struct perfetto_samples *own, const struct sample *sample,
				       struct buffer *out, uint64_t *id)
{
	uint32_t number = 0;
	struct tdat_error *err;
	size_t stack;
	bool *is_defined = NULL;

	if (own->calls.count > MOST_CALLS) {
		own->forgotten_calls += own->calls.count;
		map_release(&own->calls);
		map_release(&own->functions);
	}
	for (size_t i = 0; i < sample->depth; i++) {
		struct frame *frame = samples_frame(&own->samples, sample->frames[i]);

		if (!frame->own && (err = intern_frame(own, frame, out)))
			return err;
		is_defined = map_get(&own->calls, key_of_pair(number, frame->own), sizeof(bool));
		if (!is_defined)
			return out_of_memory();
		number = (uint32_t)(is_defined - (bool *)own->calls.records.data) + 1;
	}
	*id = own->forgotten_calls + number;
	if (!is_defined || *is_defined)
		return NULL;
	*is_defined = true;
	stack = proto_open(out, INTERNED_STACK);
	proto_add_integer(out, INTERNED_ID, *id);
	for (size_t i = 0; i < sample->depth; i++)
		proto_add_integer(out, STACK_FRAME,
				  samples_frame(&own->samples, sample->frames[i])->own);
	proto_close(out, stack);
	return NULL;
}

/* This names the track on which Perfetto sums each CPU's periods. */
static void add_event_name(struct buffer *out, struct tdat_span name)
{
	size_t packet = perfetto_open_packet(out), defaults = proto_open(out, PACKET_DEFAULTS);
	size_t sample = proto_open(out, DEFAULTS_SAMPLE);
	size_t timebase = proto_open(out, DEFAULTS_TIMEBASE);

	proto_add_string(out, TIMEBASE_NAME, name);
	proto_close(out, timebase);
	proto_close(out, sample);
	proto_close(out, defaults);
	proto_close(out, packet);
}

static void add_loss(struct buffer *out, const struct row *row)
{
	size_t packet = perfetto_open_packet(out), sample;
	int64_t lost = row_lost(row);

	proto_add_integer(out, PACKET_TIMESTAMP, tdat_event_time(row->event));
	sample = proto_open(out, PACKET_SAMPLE);
	proto_add_integer(out, SAMPLE_CPU, tdat_event_cpu(row->event));
	proto_add_integer(out, SAMPLE_LOST, lost == LOST_UNCOUNTED ? 1 : (uint64_t)lost);
	proto_close(out, sample);
	proto_close(out, packet);
}

struct tdat_error *perfetto_samples_add(struct perfetto_samples *own, const struct row *row,
					struct task_table *tasks, struct buffer *out)
{
	const struct tdat_event *event = row->event;
	unsigned int cpu = tdat_event_cpu(event);
	size_t packet, message;
	struct tdat_error *err;
	struct sample sample;
	uint64_t stack;
	bool in_kernel;

	if ((err = samples_read(&own->samples, event, &sample)))
		return err;
	if (!own->frame_count)
		add_event_name(out, samples_event_name(&own->samples, event));
	if (row_lost(row))
		add_loss(out, row);
	task_table_set_process(tasks, tdat_event_pid(event), sample.process);
	in_kernel =
		samples_frame(&own->samples, sample.frames[sample.depth - 1])->kind == FRAME_KERNEL;

	packet = perfetto_open_packet(out);
	proto_add_integer(out, PACKET_TIMESTAMP, tdat_event_time(event));
	message = proto_open(out, PACKET_INTERNED_DATA);
	if ((err = intern_stack(own, &sample, out, &stack)))
		return err;
	proto_close(out, message);
	message = proto_open(out, PACKET_SAMPLE);
	proto_add_integer(out, SAMPLE_CPU, cpu);
	proto_add_integer(out, SAMPLE_PID, (uint32_t)sample.process);
	proto_add_integer(out, SAMPLE_TID, (uint32_t)tdat_event_pid(event));
	proto_add_integer(out, SAMPLE_STACK, stack);
	proto_add_integer(out, SAMPLE_MODE, in_kernel ? MODE_KERNEL : MODE_USER);
	proto_add_integer(out, SAMPLE_COUNT, own->periods[cpu] += sample.period);
	proto_close(out, message);
	proto_close(out, packet);
	return NULL;
}

void perfetto_samples_release(struct perfetto_samples *own)
{
	samples_release(&own->samples);
	map_release(&own->mappings);
	map_release(&own->functions);
	map_release(&own->calls);
}
