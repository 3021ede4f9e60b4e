// SPDX-License-Identifier: MIT
#include "export/samples.h"

#include <inttypes.h>
#include <stdio.h>

/* More are forgotten, so that memory does not grow with the trace. */
#define MOST_FRAMES (1 << 18)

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

struct tdat_span frame_name(const struct frame *frame, struct address_text *room)
{
	if (frame->symbol.name.size)
		return frame->symbol.name;
	snprintf(room->text, sizeof(room->text), "0x%" PRIx64, frame->address);
	return text_span(room->text);
}

struct tdat_error *samples_init(struct samples *samples, struct tdat_reader *reader)
{
	static const char *const fields[] = { "event", "period", "ip",	 "tgid", "space",
					      "cut",   "kernel", "user", NULL };

	samples->reader = reader;
	return wanted_type_find(reader, "perf", "perf_sample", fields, &samples->type);
}

void samples_release(struct samples *samples)
{
	map_release(&samples->frames);
	buffer_release(&samples->chain);
}

/* A call may be its function's last instruction, so a return address may be in the next one. */
static struct tdat_error *find_symbol(struct tdat_reader *reader, struct frame *frame)
{
	uint64_t address = frame->address - frame->is_return;

	if (frame->kind == FRAME_NOTE)
		return NULL;
	if (frame->kind == FRAME_KERNEL)
		return tdat_reader_find_symbol(reader, address, &frame->symbol);
	return tdat_reader_find_user_symbol(reader, frame->space, address, &frame->symbol);
}

static bool is_same_frame(const struct frame *a, const struct frame *b)
{
	return a->address == b->address && a->space == b->space && a->kind == b->kind &&
	       a->is_return == b->is_return;
}

static struct tdat_error *add_frame(struct samples *samples, const struct frame *wanted)
{
	uint64_t key = wanted->address ^ wanted->space * 0x9e3779b97f4a7c15;
	size_t known = samples->frames.count;
	struct frame *frame;
	uint32_t number;

	/* Of two frames with one key, the later takes the next key. */
	do {
		if (!(frame = map_get(&samples->frames, key++, sizeof(*frame))))
			return out_of_memory();
	} while (samples->frames.count == known && !is_same_frame(frame, wanted));
	number = (uint32_t)(frame - samples_frame(samples, 0));
	buffer_add(&samples->chain, &number, sizeof(number));
	if (number < known)
		return NULL;
	*frame = *wanted;
	return find_symbol(samples->reader, frame);
}

static struct tdat_error *add_chain(struct samples *samples, const struct tdat_field *field,
				    const struct tdat_event *event, struct frame frame)
{
	struct tdat_error *err = NULL;

	for (size_t i = tdat_field_count(field, event); !err && i > 0; i--) {
		frame.address = tdat_field_item(field, event, i - 1);
		frame.is_return = i > 1;
		err = add_frame(samples, &frame);
	}
	return err;
}

struct tdat_error *samples_read(struct samples *samples, const struct tdat_event *event,
				struct sample *sample)
{
	const struct tdat_field *const *fields = samples->type.fields;
	const struct frame kernel = { .kind = FRAME_KERNEL };
	const struct frame cut = { .kind = FRAME_NOTE, .symbol.name = text_span("[cut]") };
	const struct frame user = {
		.kind = FRAME_USER,
		.address = tdat_field_uint(fields[IP], event),
		.space = (uint32_t)tdat_field_uint(fields[SPACE], event),
	};
	struct tdat_error *err;

	if (samples->frames.count > MOST_FRAMES)
		map_release(&samples->frames);
	samples->chain.size = 0;
	if ((tdat_field_uint(fields[CUT], event) && (err = add_frame(samples, &cut))) ||
	    (err = add_chain(samples, fields[USER], event, user)) ||
	    (err = add_chain(samples, fields[KERNEL], event, kernel)) ||
	    (!samples->chain.size && (err = add_frame(samples, &user))))
		return err;
	*sample = (struct sample){
		.period = tdat_field_uint(fields[PERIOD], event),
		.process = (int32_t)tdat_field_uint(fields[TGID], event),
		.frames = (const void *)samples->chain.data,
		.depth = samples->chain.size / sizeof(*sample->frames),
	};
	return buffer_error(&samples->chain);
}

struct tdat_span samples_event_name(const struct samples *samples, const struct tdat_event *event)
{
	return tdat_field_string(samples->type.fields[EVENT], event);
}
