// SPDX-License-Identifier: MIT
#include "container/stream/write.h"

#include "container/stream/frame.h"
#include "container/summary-bytes.h"

static const struct tdat_packed no_data;

void tdat_framer_release(struct tdat_framer *framer)
{
	tdat_buffer_release(&framer->header);
	tdat_buffer_release(&framer->fields);
}

struct tdat_error *tdat_framer_error(const struct tdat_framer *framer)
{
	if (framer->copy && framer->copy->failed)
		return tdat_error_nomem();
	return framer->sink ? tdat_sink_error(framer->sink) : NULL;
}

static void copy_frame(struct tdat_framer *framer, enum tdat_frame_type type, struct tdat_span data)
{
	struct tdat_buffer *copy = framer->copy;

	if (type == TDAT_FRAME_PAGES || type == TDAT_FRAME_WATERMARK || type == TDAT_FRAME_END)
		return;
	tdat_buffer_put(copy, framer->header.data, framer->header.size);
	tdat_buffer_put(copy, framer->fields.data, framer->fields.size);
	tdat_buffer_put(copy, data.data, data.size);
	copy->failed |= framer->header.failed || framer->fields.failed;
}

static void put_header(struct tdat_framer *framer, enum tdat_frame_type type,
		       struct tdat_extent data)
{
	const struct tdat_frame frame = {
		.type = (uint16_t)type,
		.fields_size = (uint32_t)framer->fields.size,
		.fields_crc = tdat_crc32(0, tdat_buffer_span(&framer->fields)),
		.data = data,
	};

	tdat_frame_put_header(&framer->header, &frame);
}

static struct tdat_extent extent_of(const struct tdat_packed *data)
{
	return (struct tdat_extent){
		.stored_size = (uint32_t)data->stored.size,
		.plain_size = data->plain_size,
		.crc = data->crc,
		.has_crc = !data->is_unchecked,
		.compressed = data->compressed,
	};
}

/* Write a frame with the fields that have been put. */
static void write_frame(struct tdat_framer *framer, enum tdat_frame_type type,
			const struct tdat_packed *data)
{
	put_header(framer, type, extent_of(data));
	if (framer->copy)
		copy_frame(framer, type, data->stored);
	if (!framer->sink) {
		framer->header.size = framer->fields.size = 0;
		return;
	}
	tdat_sink_write_buffer(framer->sink, &framer->header);
	tdat_sink_write_buffer(framer->sink, &framer->fields);
	tdat_sink_write(framer->sink, data->stored);
}

void tdat_framer_begin(struct tdat_framer *framer, const struct tdat_file_info *machine,
		       const char *clock)
{
	struct tdat_buffer *fields = &framer->fields;

	tdat_buffer_put(&framer->header, TDAT_STREAM_MAGIC, TDAT_STREAM_MAGIC_SIZE);
	tdat_buffer_put_number(&framer->header, sizeof(uint8_t), TDAT_STREAM_VERSION);

	tdat_buffer_put_number(fields, sizeof(uint8_t), machine->big_endian);
	tdat_buffer_put_number(fields, sizeof(uint8_t), machine->recorder_long_size);
	tdat_buffer_put_number(fields, sizeof(uint32_t), machine->page_size);
	tdat_buffer_put_number(fields, sizeof(uint32_t), machine->cpu_count);
	tdat_buffer_put_string(fields, tdat_compression_name(machine->compression));
	tdat_buffer_put_string(fields, tdat_compression_version(machine->compression));
	tdat_buffer_put_string(fields, clock);
	write_frame(framer, TDAT_FRAME_MACHINE, &no_data);
}

void tdat_framer_instance(struct tdat_framer *framer, unsigned int number,
			  const struct tdat_instance_info *instance)
{
	tdat_buffer_put_number(&framer->fields, sizeof(uint32_t), number);
	tdat_buffer_put_number(&framer->fields, sizeof(uint32_t), instance->page_size);
	tdat_buffer_put_string(&framer->fields, instance->name);
	tdat_buffer_put_string(&framer->fields, instance->clock);
	write_frame(framer, TDAT_FRAME_INSTANCE, &no_data);
}

void tdat_framer_section(void *context, uint16_t id, const char *label,
			 const struct tdat_packed *body)
{
	struct tdat_framer *framer = context;

	tdat_buffer_put_number(&framer->fields, sizeof(uint16_t), id);
	tdat_buffer_put_string(&framer->fields, label ? label : "");
	write_frame(framer, TDAT_FRAME_SECTION, body);
}

void tdat_framer_option(struct tdat_framer *framer, uint16_t id, struct tdat_span payload)
{
	const struct tdat_packed data = tdat_packed_plain(payload);

	tdat_buffer_put_number(&framer->fields, sizeof(uint16_t), id);
	write_frame(framer, TDAT_FRAME_OPTION, &data);
}

void tdat_framer_watermark(struct tdat_framer *framer, uint64_t time)
{
	tdat_buffer_put_number(&framer->fields, sizeof(uint64_t), time);
	write_frame(framer, TDAT_FRAME_WATERMARK, &no_data);
}

void tdat_framer_end(struct tdat_framer *framer)
{
	write_frame(framer, TDAT_FRAME_END, &no_data);
}

static void put_page_fields(struct tdat_framer *framer, unsigned int instance, unsigned int cpu,
			    const struct tdat_summary *summary)
{
	tdat_buffer_put_number(&framer->fields, sizeof(uint32_t), instance);
	tdat_buffer_put_number(&framer->fields, sizeof(uint32_t), cpu);
	tdat_summary_put(&framer->fields, summary);
}

struct tdat_error *tdat_framer_pages(void *context, const struct tdat_packed *packed)
{
	struct tdat_framer *framer = context;

	put_page_fields(framer, packed->instance, packed->cpu, packed->summary);
	write_frame(framer, TDAT_FRAME_PAGES, packed);
	return tdat_framer_error(framer);
}

void tdat_put_pages_head(struct tdat_buffer *out, const struct tdat_packed *packed)
{
	TDAT_AUTO(tdat_framer_release) struct tdat_framer framer = { 0 };

	put_page_fields(&framer, packed->instance, packed->cpu, packed->summary);
	put_header(&framer, TDAT_FRAME_PAGES, extent_of(packed));
	tdat_buffer_put(out, framer.header.data, framer.header.size);
	tdat_buffer_put(out, framer.fields.data, framer.fields.size);
	out->failed |= framer.header.failed || framer.fields.failed;
}

void tdat_framer_splice_pages(struct tdat_framer *framer, unsigned int instance, unsigned int cpu,
			      int pipe_fd, uint32_t size)
{
	put_page_fields(framer, instance, cpu, NULL);
	put_header(framer, TDAT_FRAME_PAGES,
		   (struct tdat_extent){ .stored_size = size, .plain_size = size });
	tdat_sink_write_buffer(framer->sink, &framer->header);
	tdat_sink_write_buffer(framer->sink, &framer->fields);
	tdat_sink_splice(framer->sink, pipe_fd, size);
}

static void write_text_frame(struct tdat_framer *framer, unsigned int instance, bool last,
			     const struct tdat_packed *text)
{
	tdat_buffer_put_number(&framer->fields, sizeof(uint32_t), instance);
	tdat_buffer_put_number(&framer->fields, sizeof(uint64_t), framer->text_offset);
	tdat_buffer_put_number(&framer->fields, sizeof(uint8_t), last);
	write_frame(framer, TDAT_FRAME_TEXT, text);
	framer->text_offset = last ? 0 : framer->text_offset + text->plain_size;
}

struct tdat_error *tdat_framer_text(void *context, const struct tdat_packed *packed)
{
	struct tdat_framer *framer = context;

	write_text_frame(framer, packed->instance, false, packed);
	return tdat_framer_error(framer);
}

void tdat_framer_end_text(struct tdat_framer *framer, unsigned int instance)
{
	write_text_frame(framer, instance, true, &no_data);
}

static struct tdat_error *write_metadata(struct tdat_save *save, struct tdat_framer *framer)
{
	struct tdat_file_info machine = save->model->info;
	struct tdat_error *err;

	machine.compression = save->opts->compression;
	machine.cpu_count = save->cpu_count;
	tdat_framer_begin(framer, &machine, save->instances.items->clock);
	if ((err = tdat_save_sections(save, true, tdat_framer_section, framer)))
		return err;
	tdat_array_for_each(option, &save->options)
		tdat_framer_option(framer, option->id, option->payload);
	for (unsigned int i = 1; i < save->instances.count; i++)
		tdat_framer_instance(framer, i, &save->instances.items[i].source->info);
	return NULL;
}

struct tdat_error *tdat_save_stream(struct tdat_save *save)
{
	TDAT_AUTO(tdat_framer_release) struct tdat_framer framer = { .sink = save->sink };
	struct tdat_error *err;

	if ((err = write_metadata(save, &framer)))
		return err;
	for (unsigned int i = 0; i < save->instances.count; i++) {
		if ((err = tdat_save_pages(save, i, tdat_framer_pages, &framer)))
			return err;
		if (!save->instances.items[i].source->info.has_latency_text)
			continue;
		if ((err = tdat_save_text(save, i, tdat_framer_text, &framer)))
			return err;
		tdat_framer_end_text(&framer, i);
	}
	tdat_framer_end(&framer);
	return NULL;
}
