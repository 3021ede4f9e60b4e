// SPDX-License-Identifier: MIT
/* A writer's instances, and their pages and latency text. */
#include "base/limits.h"
#include "writer/writer.h"

/* Up to this many bytes are less work to compress than to hand to an idle worker and wait for. */
#define SMALL_CHUNK_SIZE (16 * KIB)
/* So much that a flight recorder has dropped may wait for the next flush to be freed. */
#define MAX_DROPPED_MEMORY MIB

struct tdat_error *tdat_writer_check_instance(const char *name, const char *clock,
					      uint32_t page_size)
{
	if (page_size < TDAT_MIN_PAGE_SIZE || page_size > TDAT_MAX_PAGE_SIZE ||
	    (page_size & (page_size - 1)))
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "a page size is a power of two from %u to %zu, not %" PRIu32,
				      TDAT_MIN_PAGE_SIZE, TDAT_MAX_PAGE_SIZE, page_size);
	return tdat_limit_error("a name's size", MAX(strlen(name), strlen(clock)),
				TDAT_MAX_NAME_SIZE - 1);
}

struct tdat_error *tdat_writer_push_instance(struct tdat_writer *writer, const char *name,
					     const char *clock, uint32_t page_size)
{
	TDAT_AUTO(tdat_freep) char *name_copy = strdup(name);
	TDAT_AUTO(tdat_freep) char *clock_copy = strdup(*clock ? clock : "local");
	struct tdat_writer_instance *instance;

	tdat_array_for_each(other, &writer->instances)
		if (strcmp(other->name, name) == 0)
			return tdat_error_new(TDAT_ERR_ARGUMENT, "instance \"%s\" exists already",
					      name);
	instance = name_copy && clock_copy ? tdat_array_push(&writer->instances) : NULL;
	if (!instance)
		return tdat_error_nomem();
	instance->name = TDAT_TAKE(name_copy);
	instance->clock = TDAT_TAKE(clock_copy);
	while (strcmp(writer->instances.items[instance->clock_number].clock, instance->clock) != 0)
		instance->clock_number++;
	instance->page_size = page_size;
	return NULL;
}

struct tdat_error *tdat_writer_add_instance(struct tdat_writer *writer, const char *name,
					    const char *clock, uint32_t page_size,
					    unsigned int *instance)
{
	const struct tdat_instance_info info = {
		.name = name,
		.clock = clock ? clock : "",
		.page_size = page_size ? page_size : writer->layout.page_size,
	};
	unsigned int number = (unsigned int)writer->instances.count;
	struct tdat_error *err;

	if ((err = tdat_writer_enter(writer)) ||
	    (err = tdat_limit_error("the number of instances", number + 1, TDAT_MAX_INSTANCES)) ||
	    (err = tdat_writer_check_instance(name, info.clock, info.page_size)) ||
	    (err = tdat_writer_push_instance(writer, name, info.clock, info.page_size)))
		return err;
	tdat_framer_instance(&writer->framer, number, &info);
	if ((err = tdat_writer_leave(writer, NULL)))
		return err;
	*instance = number;
	return NULL;
}

void tdat_totals_add(struct tdat_writer_totals *totals, const struct tdat_packed *chunk)
{
	const struct tdat_summary *summary = chunk->summary;

	totals->page_bytes += chunk->stored.size;
	if (!summary)
		return;
	totals->events += summary->events;
	totals->lost += summary->loss.count;
	totals->uncounted_losses += summary->loss.uncounted;
}

static struct tdat_error *hold_pages(struct tdat_writer *writer, const struct tdat_packed *chunk)
{
	const struct tdat_writer_instance *instance = &writer->instances.items[chunk->instance];
	struct tdat_error *err = tdat_history_add(writer->history, chunk, instance->clock_number,
						  instance->page_size, writer->round);

	tdat_history_trim(writer->history, tdat_writer_names_memory(writer));
	if (err || writer->history->dropped_memory < MAX_DROPPED_MEMORY)
		return err;
	return tdat_writer_commit_history(writer);
}

/* A page that makes no sense is kept: it must not cost the rest of a recording. */
static struct tdat_error *deliver_pages(void *context, const struct tdat_packed *chunk)
{
	struct tdat_writer *writer = context;
	struct tdat_error *err;

	tdat_totals_add(&writer->totals, chunk);
	if (!chunk->summary && !writer->spool) {
		/* With a spool, converting it gives this warning. */
		tdat_output_warn(&writer->opts,
				 tdat_error_new(TDAT_ERR_DAMAGED, "CPU %u: %s", chunk->cpu,
						tdat_error_message(chunk->fault)));
	}
	if (writer->history && (err = hold_pages(writer, chunk)))
		return err;
	return writer->framer.sink ? tdat_framer_pages(&writer->framer, chunk) : NULL;
}

static uint32_t chunk_size(const struct tdat_writer *writer, unsigned int instance)
{
	return tdat_output_chunk_size(writer->opts.compression, writer->track_count,
				      writer->instances.items[instance].page_size);
}

static struct tdat_error *pack_waiting(struct tdat_writer *writer, unsigned int instance,
				       unsigned int cpu, bool plain_when_busy)
{
	struct tdat_writer_track *track = &writer->instances.items[instance].tracks[cpu];
	struct tdat_span pages = tdat_buffer_span(&track->pages);
	struct tdat_pack_spec spec = {
		.deliver = deliver_pages,
		.context = writer,
		.instance = instance,
		.cpu = cpu,
		.layout = writer->layout,
		.plain_offset = track->plain_offset,
		.chunk_size = chunk_size(writer, instance),
		.compress = writer->opts.compression != TDAT_COMPRESSION_NONE,
		.skip_plain_crc = writer->history && plain_when_busy,
		.plain_when_busy = plain_when_busy,
	};

	spec.layout.page_size = writer->instances.items[instance].page_size;
	track->plain_offset += pages.size;
	track->pages.size = 0;
	return tdat_packer_add_bytes(plain_when_busy ? writer->idle_packer : writer->packer, &spec,
				     pages);
}

static struct tdat_error *make_tracks(struct tdat_writer *writer,
				      struct tdat_writer_instance *instance)
{
	if (instance->tracks)
		return NULL;
	instance->tracks = calloc(writer->cpu_count, sizeof(*instance->tracks));
	if (!instance->tracks)
		return tdat_error_nomem();
	for (unsigned int cpu = 0; cpu < writer->cpu_count; cpu++) {
		instance->tracks[cpu].builder.layout = writer->layout;
		instance->tracks[cpu].builder.layout.page_size = instance->page_size;
	}
	writer->track_count += writer->cpu_count;
	return NULL;
}

static struct tdat_error *queue_pages(struct tdat_writer *writer, unsigned int instance,
				      unsigned int cpu, struct tdat_span pages)
{
	struct tdat_buffer *waiting;
	struct tdat_error *err;
	size_t full;

	if ((err = tdat_writer_put_formats(writer)))
		return err;
	waiting = &writer->instances.items[instance].tracks[cpu].pages;
	full = chunk_size(writer, instance);
	for (size_t at = 0; !err && at < pages.size;) {
		/* More than a chunk may wait, as chunks shrink when instances are added. */
		size_t size = MIN(pages.size - at, full - MIN(full, waiting->size));

		tdat_buffer_put(waiting, (const uint8_t *)pages.data + at, size);
		at += size;
		err = tdat_buffer_error(waiting);
		if (!err && waiting->size >= full)
			err = pack_waiting(writer, instance, cpu, writer->opts.plain_when_busy);
	}
	return err;
}

struct tdat_error *tdat_writer_queue_built(struct tdat_writer *writer, unsigned int instance,
					   unsigned int cpu)
{
	struct tdat_buffer *built = &writer->instances.items[instance].tracks[cpu].builder.pages;
	struct tdat_span pages = tdat_buffer_span(built);

	built->size = 0;
	return pages.size ? queue_pages(writer, instance, cpu, pages) : NULL;
}

static struct tdat_error *end_page(struct tdat_writer *writer, unsigned int instance,
				   unsigned int cpu)
{
	struct tdat_error *err =
		tdat_page_builder_flush(&writer->instances.items[instance].tracks[cpu].builder);

	return err ? err : tdat_writer_queue_built(writer, instance, cpu);
}

typedef struct tdat_error *track_fn(struct tdat_writer *writer, unsigned int instance,
				    unsigned int cpu);

static struct tdat_error *for_each_track(struct tdat_writer *writer, track_fn *visit)
{
	struct tdat_error *err;

	for (unsigned int i = 0; i < writer->instances.count; i++)
		for (unsigned int cpu = 0;
		     writer->instances.items[i].tracks && cpu < writer->cpu_count; cpu++)
			if ((err = visit(writer, i, cpu)))
				return err;
	return NULL;
}

static struct tdat_error *pack_when_idle(struct tdat_writer *writer, unsigned int instance,
					 unsigned int cpu)
{
	if (writer->instances.items[instance].tracks[cpu].pages.size <= SMALL_CHUNK_SIZE)
		return NULL;
	return pack_waiting(writer, instance, cpu, true);
}

static struct tdat_error *pack_rest(struct tdat_writer *writer, unsigned int instance,
				    unsigned int cpu)
{
	writer->instances.items[instance].tracks[cpu].is_pending = false;
	return pack_waiting(writer, instance, cpu, false);
}

struct tdat_error *tdat_writer_put_all(struct tdat_writer *writer)
{
	struct tdat_error *err;

	if ((err = tdat_writer_put_formats(writer)) || (err = for_each_track(writer, end_page)))
		return err;
	if (writer->idle_packer && ((err = for_each_track(writer, pack_when_idle)) ||
				    (err = tdat_packer_hurry(writer->idle_packer))))
		return err;
	return for_each_track(writer, pack_rest) ?: tdat_packer_drain(writer->packer);
}

static struct tdat_error *enter_instance(const struct tdat_writer *writer, unsigned int instance)
{
	if (instance >= writer->instances.count)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "there is no instance %u", instance);
	return tdat_writer_enter(writer);
}

static struct tdat_error *enter_track(struct tdat_writer *writer, unsigned int instance,
				      unsigned int cpu)
{
	struct tdat_error *err;

	if ((err = enter_instance(writer, instance)))
		return err;
	if (cpu >= writer->cpu_count)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "a machine with %u CPUs has no CPU %u",
				      writer->cpu_count, cpu);
	if ((err = make_tracks(writer, &writer->instances.items[instance])))
		writer->stopped = true;
	return err;
}

struct tdat_error *tdat_writer_enter_cpu(struct tdat_writer *writer, unsigned int instance,
					 unsigned int cpu, struct tdat_page_builder **builder)
{
	struct tdat_error *err = enter_track(writer, instance, cpu);

	if (err)
		return err;
	writer->instances.items[instance].tracks[cpu].is_pending = true;
	*builder = &writer->instances.items[instance].tracks[cpu].builder;
	return NULL;
}

static struct tdat_error *check_whole_pages(const struct tdat_writer *writer, unsigned int instance,
					    size_t size)
{
	uint32_t page_size = writer->instances.items[instance].page_size;

	if (size % page_size == 0)
		return NULL;
	return tdat_error_new(TDAT_ERR_ARGUMENT, "%zu bytes are not whole pages of %" PRIu32, size,
			      page_size);
}

struct tdat_error *tdat_writer_add_pages(struct tdat_writer *writer, unsigned int instance,
					 unsigned int cpu, struct tdat_span pages)
{
	struct tdat_page_builder *builder;
	struct tdat_error *err;

	if ((err = tdat_writer_enter_cpu(writer, instance, cpu, &builder)) ||
	    (err = check_whole_pages(writer, instance, pages.size)))
		return err;
	if (!(err = end_page(writer, instance, cpu)))
		err = queue_pages(writer, instance, cpu, pages);
	return tdat_writer_leave(writer, err);
}

struct tdat_error *tdat_writer_splice_pages(struct tdat_writer *writer, unsigned int instance,
					    unsigned int cpu, int pipe_fd, size_t size)
{
	struct tdat_writer_track *track;
	struct tdat_error *err;

	if ((err = enter_track(writer, instance, cpu)) ||
	    (err = check_whole_pages(writer, instance, size)))
		return err;
	if (writer->history)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "a flight recorder must see its pages");
	track = &writer->instances.items[instance].tracks[cpu];
	err = track->is_pending ? tdat_writer_put_all(writer) : tdat_writer_put_formats(writer);
	for (size_t left = size, part; !err && left; left -= part) {
		part = MIN(left, chunk_size(writer, instance));
		tdat_framer_splice_pages(&writer->framer, instance, cpu, pipe_fd, (uint32_t)part);
	}
	track->plain_offset += size;
	writer->totals.page_bytes += size;
	return tdat_writer_leave(writer, err);
}

struct tdat_error *tdat_writer_set_latency_text(struct tdat_writer *writer, unsigned int instance,
						struct tdat_span text)
{
	const struct tdat_pack_spec spec = {
		.deliver = tdat_framer_text,
		.context = &writer->framer,
		.instance = instance,
		.chunk_size = TDAT_TEXT_CHUNK_SIZE,
		.compress = writer->opts.compression != TDAT_COMPRESSION_NONE,
	};
	struct tdat_error *err;

	if ((err = enter_instance(writer, instance)))
		return err;
	if (writer->remembers) {
		writer->framer.copy = &writer->instances.items[instance].text;
		writer->framer.copy->size = 0;
	}
	if (!(err = tdat_packer_add_bytes(writer->packer, &spec, text)) &&
	    !(err = tdat_packer_drain(writer->packer)))
		tdat_framer_end_text(&writer->framer, instance);
	writer->has_new_names = true;
	return tdat_writer_leave(writer, err);
}
