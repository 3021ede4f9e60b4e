// SPDX-License-Identifier: MIT
/* A writer's life: starting, flushing and finishing. */
#include "writer/writer.h"

#include <unistd.h>

#include "base/limits.h"
#include "base/opts.h"
#include "container/container.h"
#include "container/section-body.h"
#include "io/fd.h"

#define DEFAULT_FLIGHT_MEMORY (256 * MIB)

/* Where a new writer's output goes: to .path, or else to .fd. With .flight that is its journal. */
struct target {
	const char *path;
	const struct tdat_flight_opts *flight;
	int fd;
	bool remembers;
};

TDAT_DEFINE_FREEP(tdat_writer_close, struct tdat_writer)

struct tdat_error *tdat_writer_enter(const struct tdat_writer *writer)
{
	struct tdat_error *err;

	if (!writer->stopped)
		return NULL;
	err = tdat_framer_error(&writer->framer);
	return err ? err : tdat_error_new(TDAT_ERR_ARGUMENT, "the writer has finished or failed");
}

struct tdat_error *tdat_writer_enter_flight(const struct tdat_writer *writer)
{
	if (!writer->history)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the writer is not a flight recorder");
	return tdat_writer_enter(writer);
}

struct tdat_error *tdat_writer_leave(struct tdat_writer *writer, struct tdat_error *err)
{
	if (writer->framer.sink)
		err = tdat_error_first(err, tdat_sink_flush(writer->framer.sink));
	err = tdat_error_first(err, tdat_framer_error(&writer->framer));
	/* Names and texts turn the copy elsewhere, for the length of their call. */
	writer->framer.copy = writer->remembers ? &writer->metadata : NULL;
	if (err)
		writer->stopped = true;
	return err;
}

static struct tdat_error *settle_machine(const struct tdat_machine *given,
					 struct tdat_machine *machine)
{
	struct tdat_error *err;

	if ((err = tdat_opts_copy(machine, given)))
		return err;
	if (!machine->cpu_count)
		machine->cpu_count = (unsigned int)MAX(sysconf(_SC_NPROCESSORS_CONF), 1);
	if (!machine->page_size)
		machine->page_size = (uint32_t)sysconf(_SC_PAGESIZE);
	if (!machine->clock || !*machine->clock)
		machine->clock = "local";
	if (machine->long_size && machine->long_size != sizeof(uint32_t) &&
	    machine->long_size != sizeof(uint64_t))
		return tdat_error_new(TDAT_ERR_ARGUMENT, "a long has 4 or 8 bytes, not %u",
				      machine->long_size);
	if ((err = tdat_writer_check_instance("", machine->clock, machine->page_size)))
		return err;
	return tdat_limit_error("the number of CPUs", machine->cpu_count, TDAT_MAX_CPUS);
}

/* As for readers, header_page has the last word on the kernel's long. */
static struct tdat_error *settle_layout(struct tdat_writer *writer, struct tdat_machine *machine)
{
	unsigned int kernel_long_size;

	if (!machine->long_size)
		machine->long_size = sizeof(long);
	kernel_long_size = machine->header_page.size ? tdat_commit_size(machine->header_page)
						     : machine->long_size;
	if (!kernel_long_size)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "header_page gives no size for \"commit\"");
	writer->cpu_count = machine->cpu_count;
	writer->layout = (struct tdat_page_layout){
		.page_size = machine->page_size,
		.long_size = (uint8_t)kernel_long_size,
		.big_endian = machine->swapped != TDAT_HOST_BIG_ENDIAN,
	};
	writer->body.big_endian = writer->formats.ftrace.big_endian =
		writer->formats.others.big_endian = writer->layout.big_endian;
	return NULL;
}

static struct tdat_error *put_preamble(struct tdat_writer *writer,
				       const struct tdat_machine *machine)
{
	const struct tdat_file_info info = {
		.compression = writer->opts.compression,
		.big_endian = writer->layout.big_endian,
		.recorder_long_size = machine->long_size,
		.page_size = machine->page_size,
		.cpu_count = machine->cpu_count,
	};

	tdat_framer_begin(&writer->framer, &info, machine->clock);
	tdat_put_header_info(&writer->body, &writer->layout, machine->header_page,
			     machine->header_event);
	return tdat_writer_put_section(writer, TDAT_ID_HEADER_INFO, &writer->body);
}

static struct tdat_error *open_spool(struct tdat_writer *writer)
{
	struct tdat_error *err;

	writer->framer.sink = writer->output;
	if (writer->opts.container == TDAT_CONTAINER_STREAM)
		return NULL;
	if ((err = tdat_sink_open_scratch(writer->output, &writer->spool_fd)) ||
	    (err = tdat_sink_open_fd(writer->spool_fd, &writer->spool)))
		return err;
	writer->framer.sink = writer->spool;
	return NULL;
}

/* Sections are waited for, so they must not go to workers that run only when nobody else does. */
static struct tdat_error *open_packers(struct tdat_writer *writer)
{
	struct tdat_output_opts patient = writer->opts;
	struct tdat_error *err;

	patient.plain_when_busy = false;
	if ((err = tdat_packer_new(&patient, &writer->packer)) || !writer->opts.plain_when_busy)
		return err;
	return tdat_packer_new(&writer->opts, &writer->idle_packer);
}

static struct tdat_error *open_target(struct tdat_writer *writer, const struct target *target)
{
	struct tdat_error *err;

	if (target->remembers) {
		writer->remembers = true;
		writer->framer.copy = &writer->metadata;
		writer->opts.container = TDAT_CONTAINER_STREAM;
	}
	if (target->flight)
		return tdat_history_new(target->flight, target->fd, &writer->metadata,
					&writer->history);
	err = target->path ? tdat_sink_open(target->path, &writer->output)
			   : tdat_sink_open_fd(target->fd, &writer->output);
	return err ? err : open_spool(writer);
}

static struct tdat_error *create(const struct target *target, const struct tdat_machine *given,
				 const struct tdat_output_opts *user_opts, struct tdat_writer **out)
{
	TDAT_AUTO(tdat_writer_closep) struct tdat_writer *writer = calloc(1, sizeof(*writer));
	struct tdat_output_opts *opts;
	struct tdat_machine machine;
	struct tdat_error *err;

	if (!writer)
		return tdat_error_nomem();
	writer->spool_fd = -1;
	opts = &writer->opts;
	if ((err = tdat_output_opts_settle(user_opts, opts, NULL)))
		return err;
	if (opts->selection || opts->strip)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "a writer cannot select or strip: convert its output");
	if ((err = settle_machine(given, &machine)) || (err = settle_layout(writer, &machine)) ||
	    (err = tdat_writer_push_instance(writer, "", machine.clock, machine.page_size)) ||
	    (err = open_packers(writer)) || (err = open_target(writer, target)) ||
	    (err = tdat_writer_leave(writer, put_preamble(writer, &machine))))
		return err;
	*out = TDAT_TAKE(writer);
	return NULL;
}

struct tdat_error *tdat_writer_create(const char *path, const struct tdat_machine *machine,
				      const struct tdat_output_opts *opts,
				      struct tdat_writer **writer)
{
	return create(&(struct target){ .path = path }, machine, opts, writer);
}

struct tdat_error *tdat_writer_create_fd(int fd, const struct tdat_machine *machine,
					 const struct tdat_output_opts *opts,
					 struct tdat_writer **writer)
{
	return create(&(struct target){ .fd = fd }, machine, opts, writer);
}

struct tdat_error *tdat_writer_create_series(int fd, const struct tdat_machine *machine,
					     const struct tdat_output_opts *opts,
					     struct tdat_writer **writer)
{
	return create(&(struct target){ .fd = fd, .remembers = true }, machine, opts, writer);
}

struct tdat_error *tdat_writer_create_flight_fd(int fd, const struct tdat_flight_opts *limits,
						const struct tdat_machine *machine,
						const struct tdat_output_opts *opts,
						struct tdat_writer **writer)
{
	struct tdat_flight_opts settled;
	struct tdat_error *err;

	if ((err = tdat_opts_copy(&settled, limits)))
		return err;
	if (!settled.memory)
		settled.memory = DEFAULT_FLIGHT_MEMORY;
	return create(&(struct target){ .fd = fd, .flight = &settled, .remembers = true }, machine,
		      opts, writer);
}

struct tdat_error *tdat_writer_create_flight(const struct tdat_flight_opts *limits,
					     const struct tdat_machine *machine,
					     const struct tdat_output_opts *opts,
					     struct tdat_writer **writer)
{
	return tdat_writer_create_flight_fd(-1, limits, machine, opts, writer);
}

struct tdat_error *tdat_writer_keep_from(struct tdat_writer *writer, uint64_t time)
{
	struct tdat_error *err = tdat_writer_enter_flight(writer);

	if (!err)
		writer->history->kept_from = time;
	return err;
}

static struct tdat_error *age_history(struct tdat_writer *writer, uint64_t watermark)
{
	struct tdat_history *history = writer->history;

	tdat_history_trim(history, tdat_writer_names_memory(writer));
	tdat_writer_forget(writer, history->oldest ? history->oldest->round : writer->round);
	history->journal.watermark = watermark;
	return tdat_writer_commit_history(writer);
}

struct tdat_error *tdat_writer_flush(struct tdat_writer *writer, uint64_t watermark)
{
	struct tdat_error *err;

	if ((err = tdat_writer_enter(writer)))
		return err;
	err = tdat_writer_put_all(writer);
	if (!err)
		tdat_framer_watermark(&writer->framer, watermark);
	if (writer->history)
		err = err ?: age_history(writer, watermark);
	else
		writer->totals.bytes_written = tdat_sink_offset(writer->framer.sink);
	writer->round++;
	return tdat_writer_leave(writer, err);
}

const struct tdat_writer_totals *tdat_writer_totals(const struct tdat_writer *writer)
{
	return &writer->totals;
}

static struct tdat_error *convert_spool(struct tdat_writer *writer)
{
	const struct tdat_open_opts opts = { .size = sizeof(opts), .name = "the new trace" };
	TDAT_AUTO(tdat_model_freep) struct tdat_model *model = NULL;
	struct tdat_source *source;
	struct tdat_error *err;

	/* Opening starts where the descriptor stands. */
	(void)lseek(writer->spool_fd, 0, SEEK_SET);
	if ((err = tdat_source_open_fd(writer->spool_fd, &source)) ||
	    (err = tdat_model_open(source, &opts, &model)))
		return err;
	return tdat_save_model(model, writer->output, &writer->opts, false, NULL);
}

struct tdat_error *tdat_writer_end(struct tdat_writer *writer)
{
	struct tdat_error *err;

	if ((err = tdat_writer_enter(writer)))
		return err;
	err = tdat_writer_put_all(writer);
	if (!err)
		tdat_framer_end(&writer->framer);
	return tdat_writer_leave(writer, err);
}

struct tdat_error *tdat_writer_finish(struct tdat_writer *writer)
{
	struct tdat_error *err;

	if (writer->history)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "a flight recorder has no output to finish: take a snapshot");
	if ((err = tdat_writer_end(writer)))
		return err;
	writer->stopped = true;
	tdat_packer_free(TDAT_TAKE(writer->packer));
	tdat_packer_free(TDAT_TAKE(writer->idle_packer));
	if (writer->spool && (err = convert_spool(writer)))
		return err;
	writer->totals.bytes_written = tdat_sink_offset(writer->output);
	return tdat_sink_commit(writer->output, writer->opts.sync);
}

void tdat_writer_close(struct tdat_writer *writer)
{
	if (!writer)
		return;
	tdat_packer_free(writer->packer);
	tdat_packer_free(writer->idle_packer);
	tdat_array_for_each(instance, &writer->instances) {
		for (unsigned int cpu = 0; instance->tracks && cpu < writer->cpu_count; cpu++) {
			tdat_buffer_release(&instance->tracks[cpu].pages);
			tdat_page_builder_release(&instance->tracks[cpu].builder);
		}
		free(instance->tracks);
		free(instance->name);
		free(instance->clock);
		tdat_buffer_release(&instance->text);
	}
	free(writer->instances.items);
	tdat_format_lists_release(&writer->formats);
	tdat_declared_release(&writer->declared);
	tdat_buffer_release(&writer->record);
	tdat_buffer_release(&writer->body);
	tdat_buffer_release(&writer->stored);
	tdat_buffer_release(&writer->metadata);
	tdat_name_table_release(&writer->tasks);
	tdat_name_table_release(&writer->user_symbols);
	tdat_name_table_release(&writer->processes);
	tdat_history_free(writer->history);
	tdat_framer_release(&writer->framer);
	tdat_sink_close(writer->spool);
	tdat_fd_closep(&writer->spool_fd);
	tdat_sink_close(writer->output);
	free(writer);
}
