// SPDX-License-Identifier: MIT
#include "gaps.h"

struct gap {
	uint64_t from;
	uint64_t to;
};

struct cpu {
	bool has_events;
	uint64_t lost, uncounted; /* before its events */
	uint64_t last_time;	  /* of an event that is no bystander */
	uint64_t last_seen;
	uint64_t last_gap_end;
};

/* Gaps come in the order of their ends. */
static struct tdat_error *add_gap(struct buffer *spans, struct gap gap)
{
	const struct gap *items = (const void *)spans->data;
	size_t count = spans->size / sizeof(gap);

	for (; count && items[count - 1].to >= gap.from; count--) {
		if (items[count - 1].from < gap.from)
			gap.from = items[count - 1].from;
	}
	spans->size = count * sizeof(gap);
	buffer_add(spans, &gap, sizeof(gap));
	return buffer_error(spans);
}

static struct cpu *find_cpu(struct gaps *gaps, unsigned int instance, unsigned int cpu)
{
	return map_get(&gaps->cpus, key_of_pair(instance, cpu), sizeof(struct cpu));
}

struct tdat_error *gaps_init(struct gaps *gaps, const struct tdat_reader *reader)
{
	const unsigned int instances = tdat_reader_info(reader)->instance_count;

	if (!(gaps->spans = calloc(instances, sizeof(*gaps->spans))))
		return out_of_memory();
	gaps->instance_count = instances;
	return NULL;
}

static struct tdat_error *note(struct gaps *gaps, const struct tdat_event *event, bool vouches)
{
	const unsigned int instance = tdat_event_instance(event);
	struct cpu *cpu = find_cpu(gaps, instance, tdat_event_cpu(event));
	struct gap gap = { .to = tdat_event_time(event) };
	uint64_t lost;

	if (!cpu)
		return out_of_memory();
	gap.from = cpu->last_time;
	if (vouches)
		cpu->last_time = gap.to;
	cpu->last_seen = gap.to;
	cpu->has_events = true;
	if (!tdat_event_follows_loss(event, &lost))
		return NULL;
	cpu->lost += lost;
	cpu->uncounted += !lost;
	cpu->last_gap_end = gap.to;
	return add_gap(&gaps->spans[instance], gap);
}

struct tdat_error *gaps_note(struct gaps *gaps, const struct tdat_event *event)
{
	return note(gaps, event, true);
}

struct tdat_error *gaps_note_bystander(struct gaps *gaps, const struct tdat_event *event)
{
	return note(gaps, event, false);
}

static struct tdat_error *add_last_gap(struct gaps *gaps, unsigned int instance, uint64_t from)
{
	return add_gap(&gaps->spans[instance], (struct gap){ from, UINT64_MAX });
}

/* A stream lists only CPUs with data, and no sizes. */
static bool has_data(const struct tdat_reader *reader, unsigned int instance)
{
	const struct tdat_cpu_info *listed;

	for (unsigned int i = 0; (listed = tdat_reader_cpu(reader, instance, i)); i++) {
		if (listed->size || tdat_reader_info(reader)->container == TDAT_CONTAINER_STREAM)
			return true;
	}
	return false;
}

/* A watermark is the lowest of the times on all clocks, and so tells little about the others. */
static bool has_one_clock(const struct tdat_reader *reader)
{
	const struct tdat_instance_info *instance;
	const char *clock = NULL;

	for (unsigned int i = 0; (instance = tdat_reader_instance(reader, i)); i++) {
		if (!has_data(reader, i))
			continue;
		if (clock && strcmp(clock, instance->clock) != 0)
			return false;
		clock = instance->clock;
	}
	return true;
}

/* Any CPU may have had events after the watermark, even one that has none before it. */
static struct tdat_error *add_unsaved_end(struct gaps *gaps, struct tdat_cursor *cursor)
{
	uint64_t watermark;
	struct tdat_error *err = tdat_cursor_watermark(cursor, 0, &watermark);

	for (unsigned int instance = 0; !err && instance < gaps->instance_count; instance++)
		err = add_last_gap(gaps, instance, watermark);
	return err;
}

/* A cut can take the end of any CPU's data, or all of it. */
static struct tdat_error *add_cut_ends(struct gaps *gaps, const struct tdat_reader *reader,
				       unsigned int instance)
{
	const struct tdat_cpu_info *listed;
	struct tdat_error *err = NULL;

	for (unsigned int i = 0; !err && (listed = tdat_reader_cpu(reader, instance, i)); i++) {
		const struct cpu *cpu = find_cpu(gaps, instance, listed->cpu);

		if (!cpu)
			return out_of_memory();
		if (cpu->has_events || listed->size)
			err = add_last_gap(gaps, instance, cpu->last_seen);
	}
	return err;
}

struct tdat_error *gaps_note_end(struct gaps *gaps, struct tdat_reader *reader,
				 struct tdat_cursor *cursor)
{
	const struct tdat_file_info *info = tdat_reader_info(reader);
	bool by_watermark = info->unfinished && has_one_clock(reader);
	/* A stream's watermark lies before any frame that is missing, and tells more. */
	bool may_be_cut = by_watermark ? tdat_reader_damaged(reader) &&
						 info->container != TDAT_CONTAINER_STREAM
				       : tdat_reader_damaged(reader) || info->unfinished;
	struct tdat_error *err = by_watermark ? add_unsaved_end(gaps, cursor) : NULL;
	const struct tdat_cpu_loss *loss;

	for (unsigned int i = 0; may_be_cut && !err && i < gaps->instance_count; i++)
		err = add_cut_ends(gaps, reader, i);
	for (size_t i = 0; !err && (loss = tdat_cursor_loss(cursor, i)); i++) {
		const struct cpu *cpu = find_cpu(gaps, loss->instance, loss->cpu);

		if (!cpu)
			return out_of_memory();
		if (loss->lost > cpu->lost || loss->uncounted > cpu->uncounted)
			err = add_last_gap(gaps, loss->instance, cpu->last_time);
		else if (loss->holes)
			err = add_last_gap(gaps, loss->instance, cpu->last_seen);
	}
	return err;
}

struct tdat_error *gaps_find(struct gaps *gaps, struct tdat_reader *reader,
			     struct tdat_cursor *cursor)
{
	struct tdat_error *err = gaps_init(gaps, reader);
	const struct tdat_event *event;

	while (!err && !(err = tdat_cursor_next(cursor, &event)) && event)
		err = gaps_note(gaps, event);
	return err ?: gaps_note_end(gaps, reader, cursor);
}

bool gaps_meet(const struct gaps *gaps, unsigned int instance, uint64_t from, uint64_t to)
{
	const struct gap *items = (const void *)gaps->spans[instance].data;
	size_t low = 0, high = gaps->spans[instance].size / sizeof(*items);

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (items[middle].to <= from)
			low = middle + 1;
		else if (items[middle].from >= to)
			high = middle;
		else
			return true;
	}
	return false;
}

bool gaps_since(struct gaps *gaps, unsigned int instance, unsigned int cpu, uint64_t from)
{
	const struct cpu *known = find_cpu(gaps, instance, cpu);

	return known && known->last_gap_end > from;
}

bool gaps_saw_cpu(struct gaps *gaps, unsigned int instance, unsigned int cpu)
{
	const struct cpu *known = find_cpu(gaps, instance, cpu);

	return known && known->has_events;
}

void gaps_release(struct gaps *gaps)
{
	for (unsigned int i = 0; i < gaps->instance_count; i++)
		buffer_release(&gaps->spans[i]);
	free(gaps->spans);
	map_release(&gaps->cpus);
}
