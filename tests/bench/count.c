// SPDX-License-Identifier: MIT
/*
 * Count the events of a trace's top instance, and fail unless there are as many as expected.
 *
 *	count cursor|parallel TRACE EVENTS
 */
#include <err.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <tracedat.h>

static void check(struct tdat_error *error)
{
	if (error)
		errx(1, "%s", tdat_error_message(error));
}

static uint64_t count_by_steps(struct tdat_cursor *cursor)
{
	const struct tdat_event *event;

	for (uint64_t count = 0;; count++) {
		check(tdat_cursor_next(cursor, &event));
		if (!event)
			return count;
	}
}

static struct tdat_error *add_batch(void *count, const struct tdat_batch *batch,
				    unsigned int thread)
{
	*(_Atomic uint64_t *)count += batch->count;
	return NULL;
}

static uint64_t count_by_batches(struct tdat_cursor *cursor)
{
	struct tdat_batch_ops ops = { .size = sizeof(ops), .process = add_batch };
	_Atomic uint64_t count = 0;

	check(tdat_cursor_run(cursor, &ops, (void *)&count));
	return count;
}

int main(int argc, char **argv)
{
	struct tdat_selection top = { .size = sizeof(top),
				      .instances = (const char *[]){ "", NULL } };
	struct tdat_reader *reader;
	struct tdat_cursor *cursor;
	uint64_t count;

	if (argc != 4)
		errx(2, "usage: count cursor|parallel TRACE EVENTS");
	check(tdat_reader_open(argv[2], NULL, &reader));
	check(tdat_cursor_open(reader, NULL, &cursor));
	check(tdat_cursor_select(cursor, &top));
	count = strcmp(argv[1], "parallel") == 0 ? count_by_batches(cursor)
						 : count_by_steps(cursor);
	if (count != strtoull(argv[3], NULL, 10))
		errx(1, "%" PRIu64 " events, not %s", count, argv[3]);
	tdat_cursor_close(cursor);
	tdat_reader_close(reader);
	return 0;
}
