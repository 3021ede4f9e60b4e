// SPDX-License-Identifier: MIT
#include "gaps.h"

#include "export/stack-map.h"

struct gap {
	uint64_t from;
	uint64_t to;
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

static struct tdat_error *note_event(struct gaps *gaps, struct stack_map *last_times,
				     const struct tdat_event *event)
{
	const unsigned int instance = tdat_event_instance(event);
	uint64_t *last = stack_map_get(last_times, key_of_pair(instance, tdat_event_cpu(event)),
				       sizeof(*last));
	struct gap gap = { .to = tdat_event_time(event) };

	if (!last)
		return out_of_memory();
	gap.from = *last;
	*last = gap.to;
	return tdat_event_follows_loss(event, NULL) ? add_gap(&gaps->spans[instance], gap) : NULL;
}

struct tdat_error *gaps_find(struct gaps *gaps, const struct tdat_reader *reader,
			     struct tdat_cursor *cursor)
{
	const unsigned int instances = tdat_reader_info(reader)->instance_count;
	struct stack_map last_times = { 0 };
	const struct tdat_event *event;
	struct tdat_error *err = NULL;

	if (!(gaps->spans = calloc(instances, sizeof(*gaps->spans))))
		return out_of_memory();
	gaps->instance_count = instances;
	while (!err && !(err = tdat_cursor_next(cursor, &event)) && event)
		err = note_event(gaps, &last_times, event);
	stack_map_release(&last_times);
	return err;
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

void gaps_release(struct gaps *gaps)
{
	for (unsigned int i = 0; i < gaps->instance_count; i++)
		buffer_release(&gaps->spans[i]);
	free(gaps->spans);
}
