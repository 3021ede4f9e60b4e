// SPDX-License-Identifier: MIT
/* The memory of a scan's arrays, when a caller keeps more of them than fit a few slabs. */
#include "table/scan/shelf.h"

#include <string.h>

#include "support/unit.h"

#define ITEMS 400

/* From a few bytes to more than a slab takes. */
static size_t size_of(size_t item)
{
	return item % 100 == 99 ? 3 * MIB : 1 + item * 7919 % (128 * KIB);
}

static bool is_intact(const uint8_t *bytes, size_t item)
{
	return *bytes == 1 + item % 255 && memcmp(bytes, bytes + 1, size_of(item) - 1) == 0;
}

START_TEST(an_array_outlives_its_shelf_and_its_neighbours)
{
	struct tdat_shelf shelf = { 0 };
	uint8_t *items[ITEMS];

	for (size_t i = 0; i < ITEMS; i++) {
		ck_assert_ptr_nonnull(items[i] = tdat_shelf_allocate(&shelf, size_of(i)));
		memset(items[i], (int)(1 + i % 255), size_of(i));
	}
	ck_assert_ptr_nonnull(shelf.slab);
	tdat_shelf_release(&shelf);
	for (size_t first = 0; first < 3; first++) {
		for (size_t i = first; i < ITEMS; i += 3) {
			ck_assert(is_intact(items[i], i));
			tdat_shelf_free(items[i]);
		}
	}
}
END_TEST

START_TEST(arrays_that_are_released_at_once_need_no_slab)
{
	struct tdat_shelf shelf = { 0 };

	for (size_t i = 0; i < ITEMS; i++)
		tdat_shelf_free(tdat_shelf_allocate(&shelf, size_of(i)));
	ck_assert_ptr_null(shelf.slab);
	tdat_shelf_release(&shelf);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, an_array_outlives_its_shelf_and_its_neighbours);
	tcase_add_test(tests, arrays_that_are_released_at_once_need_no_slab);
}
