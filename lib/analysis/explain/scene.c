// SPDX-License-Identifier: MIT
#include "analysis/explain/scene.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/bisect.h"

#define TEXT_SIZE 256

const char *tdat_strings_copy(struct tdat_strings *strings, struct tdat_span text)
{
	const char **kept;

	if (!text.size)
		return "";
	if (!(kept = tdat_map_get(&strings->by_text, tdat_key_of_text(text)))) {
		strings->arena.failed = true;
		return "";
	}
	if (!*kept)
		*kept = tdat_arena_copy(&strings->arena, text.data, text.size);
	return *kept ?: "";
}

const char *tdat_strings_printf(struct tdat_strings *strings, const char *format, ...)
{
	char text[TEXT_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	return tdat_strings_copy(strings, (struct tdat_span){ text, strlen(text) });
}

void tdat_strings_release(struct tdat_strings *strings)
{
	tdat_arena_release(&strings->arena);
	tdat_map_release(&strings->by_text);
}

struct tdat_error *tdat_scene_add(struct tdat_scene *scene, enum tdat_lane_kind kind, uint32_t id,
				  const struct tdat_act *act)
{
	struct tdat_lane *lane = tdat_map_get(&scene->lanes, tdat_key_of_pair(kind, id));

	if (!lane || !tdat_array_reserve(&lane->acts, lane->acts.count + 1))
		return tdat_error_nomem();
	lane->kind = kind;
	lane->id = id;
	lane->acts.items[lane->acts.count++] = *act;
	scene->act_count++;
	return NULL;
}

/* By start, and the outer before the inner. */
static int compare_acts(const void *left, const void *right)
{
	const struct tdat_act *a = left, *b = right;

	return tdat_compare(a->start, b->start) ?: tdat_compare(b->end, a->end);
}

static void arrange_lane(struct tdat_act *acts, size_t count)
{
	size_t sorted = 1;

	while (sorted < count && compare_acts(&acts[sorted - 1], &acts[sorted]) <= 0)
		sorted++;
	if (sorted < count)
		qsort(acts, count, sizeof(*acts), compare_acts);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t outer = i;

		while (outer && acts[outer - 1].end <= acts[i].start)
			outer = acts[outer - 1].outer;
		acts[i].outer = outer;
	}
}

void tdat_scene_arrange(struct tdat_scene *scene)
{
	tdat_array_for_each(lane, &scene->lanes)
		arrange_lane(lane->acts.items, lane->acts.count);
}

void tdat_scene_drop(struct tdat_scene *scene, uint64_t time)
{
	scene->from = time;
	scene->act_count = 0;
	tdat_array_for_each(lane, &scene->lanes) {
		size_t kept = 0;

		tdat_array_for_each(act, &lane->acts) {
			if (act->end > time && !tdat_is_open(act))
				lane->acts.items[kept++] = *act;
		}
		lane->acts.count = kept;
		scene->act_count += kept;
		if (!kept) {
			free(TDAT_TAKE(lane->acts.items));
			lane->acts.capacity = 0;
		}
	}
}

void tdat_scene_release(struct tdat_scene *scene)
{
	tdat_array_for_each(lane, &scene->lanes)
		free(lane->acts.items);
	tdat_map_release(&scene->lanes);
	scene->act_count = 0;
}

/* How many of the acts start by @time. */
static size_t count_started(const struct tdat_lane *lane, uint64_t time)
{
	return tdat_bisect(i, lane->acts.count, lane->acts.items[i].start <= time);
}

const struct tdat_act *tdat_scene_at(const struct tdat_scene *scene, enum tdat_lane_kind kind,
				     uint32_t id, uint64_t time, uint64_t *until)
{
	const struct tdat_lane *lane = tdat_map_find(&scene->lanes, tdat_key_of_pair(kind, id));
	const struct tdat_act *acts;
	size_t number;

	if (!lane)
		return NULL;
	acts = lane->acts.items;
	number = count_started(lane, time);
	if (number < lane->acts.count)
		*until = MIN(*until, acts[number].start);
	while (number && acts[number - 1].end <= time)
		number = acts[number - 1].outer;
	if (!number)
		return NULL;
	*until = MIN(*until, acts[number - 1].end);
	return &acts[number - 1];
}

bool tdat_scene_is_lost(const struct tdat_scene *scene, uint64_t time, uint64_t *until)
{
	const struct tdat_instance_gaps *own =
		tdat_map_find(&scene->coverage->gaps.instances, scene->instance);
	const struct tdat_period *next;

	if (own && time < own->complete_from) {
		*until = MIN(*until, own->complete_from);
		return true;
	}
	if (!own || !(next = tdat_periods_next(&own->periods, time)))
		return false;
	*until = MIN(*until, next->from > time ? next->from : next->to);
	return next->from <= time;
}

const struct tdat_act *tdat_scene_last_sleep(const struct tdat_scene *scene, int32_t pid,
					     uint64_t after, uint64_t time)
{
	const struct tdat_lane *lane =
		tdat_map_find(&scene->lanes, tdat_key_of_pair(TDAT_LANE_STATES, (uint32_t)pid));

	for (size_t number = lane ? count_started(lane, time) : 0; number; number--) {
		const struct tdat_act *state = &lane->acts.items[number - 1];

		if (state->end <= after || (state->status && !tdat_is_sleep(state)))
			break;
		if (tdat_is_sleep(state) && state->end <= time)
			return state;
	}
	return NULL;
}

struct tdat_actor tdat_scene_actor(const struct tdat_scene *scene, int32_t pid, uint64_t time)
{
	const struct tdat_act *state =
		tdat_scene_at(scene, TDAT_LANE_STATES, (uint32_t)pid, time, &(uint64_t){ 0 });

	if (state)
		return tdat_actor_of(state);
	return (struct tdat_actor){ pid, TDAT_NO_PRIORITY,
				    tdat_strings_printf(
					    scene->strings, "%s",
					    tdat_task_names_find(scene->task_names, pid)) };
}
