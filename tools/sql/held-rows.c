// SPDX-License-Identifier: MIT
#include "sql/held-rows.h"

#include "base/bisect.h"

/* The rows that have the same keys. */
struct group {
	struct row_place example;
	uint32_t start, count; /* in .places */
};

struct held_rows {
	const struct plan *plan;
	TDAT_ARRAY(struct ArrowArray) batches;
	uint32_t keys; /* a bit for each of the plan's that groups go by */
	TDAT_MAP(struct group) groups;
	struct row_place *places;
	size_t count;
};

static struct value value_at(const struct held_rows *held, struct row_place place, int column)
{
	return column_value(held->plan->table->columns.items[column],
			    plan_values(held->plan, &held->batches.items[place.batch], column),
			    place.row);
}

static void get_keys(const struct held_rows *held, struct row_place place, struct value *keys)
{
	for (size_t i = 0; i < held->plan->key_count; i++)
		keys[i] = value_at(held, place, held->plan->keys[i]);
}

static int compare_keys(const struct held_rows *held, const struct value *keys,
			struct row_place place)
{
	const struct plan *plan = held->plan;

	for (size_t i = 0; i < plan->key_count; i++) {
		int order = value_compare(keys[i], value_at(held, place, plan->keys[i]));

		if (order && held->keys >> i & 1)
			return plan->falls[i] ? -order : order;
	}
	return 0;
}

/* The group of @keys, or NULL. *@hash is its key in the map: of two that collide, one moves on. */
static struct group *find_group(const struct held_rows *held, const struct value *keys,
				uint64_t *hash)
{
	struct group *group;

	*hash = 0;
	for (size_t i = 0; i < held->plan->key_count; i++) {
		if (held->keys >> i & 1)
			*hash = value_hash(*hash, keys[i]);
	}
	while ((group = tdat_map_find(&held->groups, *hash)) &&
	       compare_keys(held, keys, group->example))
		++*hash;
	return group;
}

/* Note the group of each row of the newest batch in @numbers. */
static struct tdat_error *group_batch(struct held_rows *held, struct tdat_buffer *numbers)
{
	struct row_place place = { .batch = (uint32_t)held->batches.count - 1 };
	const size_t rows = (size_t)held->batches.items[place.batch].length;
	uint32_t *number = (void *)tdat_buffer_reserve(numbers, rows * sizeof(*number));

	if (!number || rows > UINT32_MAX - held->count)
		return tdat_error_nomem();
	for (; place.row < rows; place.row++) {
		struct value keys[MAX_TERMS];
		struct group *group;
		uint64_t hash;

		get_keys(held, place, keys);
		if (!(group = find_group(held, keys, &hash) ?: tdat_map_get(&held->groups, hash)))
			return tdat_error_nomem();
		if (!group->count++)
			group->example = place;
		*number++ = (uint32_t)(group - held->groups.items);
	}
	numbers->size += rows * sizeof(*number);
	held->count += rows;
	return NULL;
}

static struct tdat_error *read_batches(struct held_rows *held, struct tdat_scan *scan,
				       struct tdat_buffer *numbers)
{
	const struct tdat_table *table;
	struct tdat_error *err;

	do {
		if (!tdat_array_reserve(&held->batches, held->batches.count + 1))
			return tdat_error_nomem();
		err = tdat_scan_next(scan, &table, &held->batches.items[held->batches.count]);
		if (err || !table)
			return err;
		held->batches.count++;
	} while (!(err = group_batch(held, numbers)));
	return err;
}

static int compare_groups(const void *a, const void *b, void *held)
{
	struct value keys[MAX_TERMS];

	get_keys(held, (*(struct group *const *)a)->example, keys);
	return compare_keys(held, keys, (*(struct group *const *)b)->example);
}

/* Give each group its start, and leave it empty. SQLite counts on sorted groups for ORDER BY. */
static struct tdat_error *lay_out_groups(struct held_rows *held)
{
	const size_t count = held->groups.count;
	TDAT_AUTO(tdat_freep) struct group **order = calloc(count + 1, sizeof(*order));
	uint32_t start = 0;

	if (!order)
		return tdat_error_nomem();
	for (size_t i = 0; i < count; i++)
		order[i] = &held->groups.items[i];
	if (held->plan->order == ORDER_GROUPS)
		qsort_r(order, count, sizeof(*order), compare_groups, held);
	for (size_t i = 0; i < count; i++) {
		order[i]->start = start;
		start += order[i]->count;
		order[i]->count = 0;
	}
	return NULL;
}

static struct tdat_error *fill_groups(struct held_rows *held, const struct tdat_buffer *numbers)
{
	const uint32_t *number = (const void *)buffer_text(numbers);

	if (!(held->places = calloc(held->count + 1, sizeof(*held->places))))
		return tdat_error_nomem();
	for (uint32_t batch = 0; batch < held->batches.count; batch++) {
		for (uint32_t row = 0; row < held->batches.items[batch].length; row++) {
			struct group *group = &held->groups.items[*number++];

			held->places[group->start + group->count++] =
				(struct row_place){ batch, row };
		}
	}
	return NULL;
}

static int compare_cells(const struct held_rows *held, struct row_place a, struct row_place b,
			 int column)
{
	if (column == NO_COLUMN)
		return 0;
	return value_compare(value_at(held, a, column), value_at(held, b, column));
}

static int compare_rows(const void *a, const void *b, void *context)
{
	const struct row_place *left = a, *right = b;
	const struct held_rows *held = context;

	return compare_cells(held, *left, *right, held->plan->sorted_column) ?:
	       compare_cells(held, *left, *right, held->plan->tie_column) ?:
	       tdat_compare(tdat_key_of_pair(left->batch, left->row),
			    tdat_key_of_pair(right->batch, right->row));
}

/* Times are mostly in order already. */
static void sort_group(struct held_rows *held, const struct group *group)
{
	struct row_place *places = held->places + group->start;

	for (size_t i = 1; i < group->count; i++) {
		if (compare_rows(&places[i - 1], &places[i], held) > 0) {
			qsort_r(places, group->count, sizeof(*places), compare_rows, held);
			return;
		}
	}
}

static struct tdat_error *load(struct held_rows *held)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer numbers = { 0 };
	const struct plan *plan = held->plan;
	struct tdat_scan *scan = NULL;
	struct tdat_error *err =
		plan_open_scan(plan, plan->window, &scan) ?: read_batches(held, scan, &numbers);

	source_close_scan(plan->table->source, scan);
	if (err || (err = lay_out_groups(held)) || (err = fill_groups(held, &numbers)))
		return err;
	if (plan->sorted_column != NO_COLUMN) {
		tdat_array_for_each(group, &held->groups)
			sort_group(held, group);
	}
	return NULL;
}

/* An end that has moved is given up, so that the table is read only a few times. */
static bool open_moved_ends(struct range *range, struct range wanted)
{
	if (wanted.low >= range->low && wanted.high <= range->high)
		return false;
	range->low = wanted.low == range->low ? range->low : INT64_MIN;
	range->high = wanted.high == range->high ? range->high : INT64_MAX;
	return true;
}

static struct tdat_error *hold(struct plan *plan, const struct search *search)
{
	uint32_t keys = plan->order == ORDER_GROUPS ? UINT32_MAX : search->known_keys;
	bool is_stale = open_moved_ends(&plan->window.times, search->window.times);

	is_stale |= open_moved_ends(&plan->window.cpus, search->window.cpus);
	if (plan->held) {
		keys &= plan->held->keys;
		if (!is_stale && keys == plan->held->keys)
			return NULL;
	}
	held_rows_free(plan->held);
	if (!(plan->held = calloc(1, sizeof(*plan->held))))
		return tdat_error_nomem();
	plan->held->plan = plan;
	plan->held->keys = keys;
	return load(plan->held);
}

/* How many of @rows come before @bound in the sorted column, or with @or_at are not after it. */
static size_t count_before(const struct held_rows *held, const struct found_rows *rows,
			   struct value bound, bool or_at)
{
	int column = held->plan->sorted_column;

	return tdat_bisect(i, rows->count,
			   value_compare(value_at(held, rows->places[i], column), bound) < or_at);
}

struct tdat_error *held_rows_find(struct plan *plan, const struct search *search,
				  struct found_rows *found)
{
	struct tdat_error *err = hold(plan, search);
	const struct held_rows *held = plan->held;
	const struct group *group;
	uint64_t hash;
	size_t skipped;

	if (err)
		return err;
	*found = (struct found_rows){ held->batches.items, held->places, held->count };
	if (plan->order == ORDER_GROUPS)
		return NULL;
	group = find_group(held, search->keys, &hash);
	found->places += group ? group->start : 0;
	found->count = group ? group->count : 0;
	if (search->to.kind)
		found->count = count_before(held, found, search->to, true);
	skipped = search->from.kind ? count_before(held, found, search->from, false) : 0;
	found->places += skipped;
	found->count -= skipped;
	return NULL;
}

void held_rows_free(struct held_rows *held)
{
	if (!held)
		return;
	tdat_array_for_each(batch, &held->batches)
		batch->release(batch);
	free(held->batches.items);
	tdat_map_release(&held->groups);
	free(held->places);
	free(held);
}
