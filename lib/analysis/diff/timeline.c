// SPDX-License-Identifier: MIT
#include "analysis/diff/timeline.h"

#include "base/bisect.h"

struct tdat_timeline_part {
	uint64_t from, to;
	uint64_t before; /* the length of the earlier parts */
};

struct tdat_error *tdat_timeline_init(struct tdat_timeline *timeline, const struct tdat_gaps *gaps,
				      unsigned int instance, struct tdat_period window)
{
	const struct tdat_instance_gaps *own = tdat_map_find(&gaps->instances, instance);

	timeline->window = window;
	for (uint64_t from = MAX(window.from, own->complete_from); from < window.to;) {
		const struct tdat_period *gap = tdat_periods_next(&own->periods, from);
		uint64_t to = gap ? MIN(gap->from, window.to) : window.to;

		if (from < to) {
			struct tdat_timeline_part *part = tdat_array_push(&timeline->parts);

			if (!part)
				return tdat_error_nomem();
			*part = (struct tdat_timeline_part){ from, to, timeline->duration };
			timeline->duration += to - from;
		}
		from = gap ? gap->to : window.to;
	}
	return NULL;
}

/* The last that starts by @time, or else the first. */
static const struct tdat_timeline_part *part_at(const struct tdat_timeline *timeline, uint64_t time)
{
	const struct tdat_timeline_part *parts = timeline->parts.items;
	size_t started = tdat_bisect(i, timeline->parts.count, parts[i].from <= time);

	return &parts[started ? started - 1 : 0];
}

static double position_in(const struct tdat_timeline *timeline,
			  const struct tdat_timeline_part *part, uint64_t time)
{
	uint64_t before = part->before + (MIN(MAX(time, part->from), part->to) - part->from);

	return (double)before / (double)timeline->duration * TDAT_STRETCHES;
}

double tdat_timeline_position(const struct tdat_timeline *timeline, uint64_t time)
{
	return position_in(timeline, part_at(timeline, time), time);
}

bool tdat_timeline_find(const struct tdat_timeline *timeline, uint64_t time, unsigned int *stretch)
{
	const struct tdat_timeline_part *part = timeline->duration ? part_at(timeline, time) : NULL;

	if (!part || time < part->from || time > part->to)
		return false;
	*stretch = (unsigned int)position_in(timeline, part, time);
	*stretch = MIN(*stretch, TDAT_STRETCHES - 1);
	return true;
}
