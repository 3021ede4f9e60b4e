// SPDX-License-Identifier: MIT
#include "sample.h"

#include <sys/mman.h>
#include <unistd.h>

#include "ring/builder.h"

#define EVENT_ID 7
#define MAX_EVENT_SIZE 4096

static const char *const instance_names[SAMPLE_MAX_INSTANCES] = { "", "second", "third" };
static const char symbols[] = "1000 T first\n2000 T second\n";
static const char option[] = "unknown";

/* The events of one CPU of one instance. */
struct generator {
	uint64_t state;
	uint64_t time;
	unsigned int count;
	uint32_t lost; /* before the current event */
	uint32_t size;
	uint8_t data[MAX_EVENT_SIZE];
};

static struct tdat_span span_of(const char *text)
{
	return (struct tdat_span){ text, strlen(text) };
}

static unsigned int instance_count(const struct sample *sample)
{
	unsigned int count = 0;

	while (count < SAMPLE_MAX_INSTANCES && sample->page_sizes[count])
		count++;
	return count;
}

static unsigned int event_count(const struct sample *sample, unsigned int cpu)
{
	return sample->absent_cpus >> cpu & 1 ? 0 : sample->events;
}

static void generate(const struct sample *sample, unsigned int instance, unsigned int cpu,
		     struct generator *event)
{
	if (!event->count++)
		event->state =
			(sample->seed * SAMPLE_MAX_INSTANCES + instance) * SAMPLE_MAX_CPUS + cpu;
	/* Now and then a gap that needs a time extend. */
	event->time +=
		random_below(&event->state, random_below(&event->state, 20) ? 1000 : 1u << 31);
	event->lost = random_below(&event->state, 50) ? 0 : 1 + random_below(&event->state, 9999);
	event->size = 8 + random_below(&event->state, sample->max_event_size / 4 - 1) * 4;
	memset(event->data, (int)random_below(&event->state, 256), event->size);
	tdat_store16(event->data, EVENT_ID, sample->swapped != TDAT_HOST_BIG_ENDIAN);
}

static void write_track(const struct sample *sample, struct tdat_writer *writer,
			unsigned int instance, unsigned int cpu)
{
	struct tdat_page_builder builder = {
		.layout = { .page_size = sample->page_sizes[instance],
			    .long_size = sample->long_size,
			    .big_endian = sample->swapped != TDAT_HOST_BIG_ENDIAN },
	};
	struct generator event = { 0 };

	while (event.count < event_count(sample, cpu)) {
		generate(sample, instance, cpu, &event);
		assert_ok(tdat_page_builder_add_loss(
			&builder,
			&(struct tdat_loss){ .count = event.lost, .marks = event.lost != 0 }));
		assert_ok(tdat_page_builder_add(&builder, event.time,
						(struct tdat_span){ event.data, event.size }));
		if (event.count == sample->events)
			assert_ok(tdat_page_builder_flush(&builder));
		assert_ok(tdat_writer_add_pages(writer, instance, cpu,
						tdat_buffer_span(&builder.pages)));
		builder.pages.size = 0;
		if (event.count == sample->events / 2)
			assert_ok(tdat_writer_flush(writer, 0));
	}
	tdat_page_builder_release(&builder);
}

static void write_metadata(struct tdat_writer *writer)
{
	assert_ok(tdat_writer_add_lines(writer, TDAT_ID_KALLSYMS, span_of("1000 T first")));
	assert_ok(tdat_writer_add_lines(writer, TDAT_ID_KALLSYMS, span_of("2000 T second\n")));
	assert_ok(tdat_writer_add_lines(writer, TDAT_ID_CMDLINES, span_of("1 sh\n12 cat\n")));
	assert_ok(tdat_writer_add_lines(writer, TDAT_ID_CMDLINES, span_of("1 init\n")));
	assert_ok(tdat_writer_add_option(writer, SAMPLE_OPTION_ID, span_of(option)));
}

static void take_file(int fd, struct tdat_buffer *file)
{
	assert_ok(tdat_buffer_resize(file, lseek(fd, 0, SEEK_END)));
	ck_assert_int_eq(pread(fd, file->data, file->size, 0), file->size);
}

void sample_write(const struct sample *sample, const struct tdat_output_opts *opts,
		  struct tdat_buffer *file)
{
	const struct tdat_machine machine = {
		.size = sizeof(machine),
		.cpu_count = sample->cpu_count,
		.page_size = sample->page_sizes[0],
		.long_size = sample->long_size,
		.swapped = sample->swapped,
	};
	int fd = memfd_create("sample", MFD_CLOEXEC);
	struct tdat_writer *writer;

	assert_ok(tdat_writer_create_fd(fd, &machine, opts, &writer));
	write_metadata(writer);
	for (unsigned int i = 0, number; i < instance_count(sample); i++) {
		if (i)
			assert_ok(tdat_writer_add_instance(writer, instance_names[i], "mono",
							   sample->page_sizes[i], &number));
		for (unsigned int cpu = 0; cpu < sample->cpu_count; cpu++)
			write_track(sample, writer, i, cpu);
		if (sample->texts[i]) {
			assert_ok(tdat_writer_set_latency_text(writer, i, span_of("replaced")));
			assert_ok(
				tdat_writer_set_latency_text(writer, i, span_of(sample->texts[i])));
		}
	}
	assert_ok(tdat_writer_finish(writer));
	tdat_writer_close(writer);
	take_file(fd, file);
	close(fd);
}

struct tdat_error *sample_convert(struct tdat_buffer *file, const struct tdat_output_opts *opts)
{
	int fd = memfd_create("sample", MFD_CLOEXEC);
	struct tdat_reader *reader;
	struct tdat_error *err;

	assert_ok(tdat_reader_open_memory(file->data, file->size, NULL, &reader));
	err = tdat_convert_fd(reader, fd, opts);
	tdat_reader_close(reader);
	if (!err)
		take_file(fd, file);
	close(fd);
	return err;
}

static bool equal(struct tdat_span a, struct tdat_span b)
{
	return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static void check_event(const struct sample *sample, const struct tdat_event *event,
			struct generator expected[][SAMPLE_MAX_CPUS])
{
	unsigned int instance = tdat_event_instance(event), cpu = tdat_event_cpu(event);
	struct generator *wanted;
	uint64_t lost = 0;

	if (instance >= SAMPLE_MAX_INSTANCES || cpu >= SAMPLE_MAX_CPUS)
		ck_abort_msg("an event of instance %u, CPU %u", instance, cpu);
	wanted = &expected[instance][cpu];
	generate(sample, instance, cpu, wanted);
	tdat_event_follows_loss(event, &lost);
	if (tdat_event_time(event) != wanted->time || lost != wanted->lost ||
	    !equal(tdat_event_data(event), (struct tdat_span){ wanted->data, wanted->size }))
		ck_abort_msg("event %u of instance %u, CPU %u differs", wanted->count, instance,
			     cpu);
}

static struct tdat_error *check_events(const struct sample *sample, struct tdat_reader *reader)
{
	const struct tdat_cursor_opts opts = { .size = sizeof(opts), .threads = 1 };
	struct generator expected[SAMPLE_MAX_INSTANCES][SAMPLE_MAX_CPUS] = { 0 };
	const struct tdat_event *event;
	struct tdat_cursor *cursor;
	struct tdat_error *err;

	if ((err = tdat_cursor_open(reader, &opts, &cursor)))
		return err;
	while (!(err = tdat_cursor_next(cursor, &event)) && event)
		check_event(sample, event, expected);
	tdat_cursor_close(cursor);
	for (unsigned int i = 0; !err && i < instance_count(sample); i++)
		for (unsigned int cpu = 0; cpu < sample->cpu_count; cpu++)
			ck_assert_uint_eq(expected[i][cpu].count, event_count(sample, cpu));
	return err;
}

static struct tdat_error *check_lines(struct tdat_reader *reader, uint16_t id, size_t prefix,
				      const char *lines)
{
	struct tdat_span body;
	struct tdat_error *err = tdat_reader_section(reader, id, &body);

	if (!err)
		ck_assert(equal(
			(struct tdat_span){ (const char *)body.data + prefix, body.size - prefix },
			span_of(lines)));
	return err;
}

static struct tdat_error *collect(void *context, const void *data, size_t size)
{
	tdat_buffer_put(context, data, size);
	return tdat_buffer_error(context);
}

static struct tdat_error *check_instance(const struct sample *sample, struct tdat_reader *reader,
					 unsigned int instance)
{
	const struct tdat_instance_info *info = tdat_reader_instance(reader, instance);
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer text = { 0 };
	struct tdat_error *err;

	ck_assert_str_eq(info->name, instance_names[instance]);
	ck_assert_str_eq(info->clock, instance ? "mono" : "local");
	ck_assert(info->has_latency_text == (sample->texts[instance] != NULL));
	if (!sample->texts[instance])
		return NULL;
	if (!(err = tdat_reader_latency_text(reader, instance, collect, &text)))
		ck_assert(equal(tdat_buffer_span(&text), span_of(sample->texts[instance])));
	return err;
}

static void check_header(const struct sample *sample, const struct tdat_reader *reader)
{
	const struct tdat_file_info *info = tdat_reader_info(reader);
	unsigned int found = 0;

	ck_assert_uint_eq(info->cpu_count, sample->cpu_count);
	ck_assert_uint_eq(info->instance_count, instance_count(sample));
	for (size_t i = 0; i < info->option_count; i++)
		found += tdat_reader_option(reader, i)->id == SAMPLE_OPTION_ID &&
			 equal(tdat_reader_option(reader, i)->payload, span_of(option));
	ck_assert_uint_eq(found, 1);
}

struct tdat_error *sample_check(const struct sample *sample, struct tdat_span file)
{
	struct tdat_reader *reader;
	struct tdat_error *err;

	if ((err = tdat_reader_open_memory(file.data, file.size, NULL, &reader)))
		return err;
	check_header(sample, reader);
	if (!(err = check_lines(reader, TDAT_ID_KALLSYMS, sizeof(uint32_t), symbols)) &&
	    !(err = check_lines(reader, TDAT_ID_CMDLINES, sizeof(uint64_t), "12 cat\n1 init\n")))
		err = check_events(sample, reader);
	for (unsigned int i = 0; !err && i < instance_count(sample); i++)
		err = check_instance(sample, reader, i);
	tdat_reader_close(reader);
	return err;
}
