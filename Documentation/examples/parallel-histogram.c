// SPDX-License-Identifier: MIT
/* A histogram of one integer field in powers of two, made on all cores. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tracedat.h>

#define BUCKETS 65 /* by the number of bits that a value needs */

struct counts {
	uint64_t buckets[BUCKETS];
};

struct histogram {
	const struct tdat_type *type;
	const struct tdat_field *field;
	struct counts *by_thread; /* so that counting needs no lock */
};

static struct tdat_error *count_batch(void *context, const struct tdat_batch *batch,
				      unsigned int thread)
{
	const struct histogram *histogram = context;
	uint64_t *buckets = histogram->by_thread[thread].buckets;

	for (size_t i = 0; i < batch->count; i++) {
		uint64_t value;

		if (!tdat_event_is(batch->events[i], histogram->type))
			continue;
		value = tdat_field_uint(histogram->field, batch->events[i]);
		buckets[value ? 64 - __builtin_clzll(value) : 0]++;
	}
	return NULL;
}

static void print_histogram(const struct histogram *histogram, unsigned int threads)
{
	for (unsigned int bits = 0; bits < BUCKETS; bits++) {
		uint64_t count = 0;

		for (unsigned int thread = 0; thread < threads; thread++)
			count += histogram->by_thread[thread].buckets[bits];
		if (count)
			printf(">= %-20" PRIu64 " %" PRIu64 "\n",
			       bits ? UINT64_C(1) << (bits - 1) : 0, count);
	}
}

static struct tdat_error *run(struct histogram *histogram, struct tdat_cursor *cursor)
{
	struct tdat_batch_ops ops = { .size = sizeof(ops), .process = count_batch };
	unsigned int threads = tdat_cursor_threads(cursor);
	struct tdat_error *err;

	histogram->by_thread = calloc(threads, sizeof(struct counts));
	if (!histogram->by_thread)
		return tdat_error_new(TDAT_ERR_NOMEM, "out of memory");
	err = tdat_cursor_run(cursor, &ops, histogram);
	if (!err)
		print_histogram(histogram, threads);
	free(histogram->by_thread);
	return err;
}

int main(int argc, char **argv)
{
	struct histogram histogram = { 0 };
	struct tdat_reader *reader = NULL;
	struct tdat_cursor *cursor = NULL;
	struct tdat_error *err;

	if (argc != 4) {
		fprintf(stderr, "usage: %s FILE EVENT FIELD\n", argv[0]);
		return 2;
	}
	if (!(err = tdat_reader_open(argv[1], NULL, &reader)) &&
	    !(err = tdat_reader_find_type(reader, NULL, argv[2], &histogram.type)) &&
	    !(err = tdat_type_find_field(histogram.type, argv[3], &histogram.field)) &&
	    !(err = tdat_cursor_open(reader, NULL, &cursor)))
		err = run(&histogram, cursor);
	tdat_cursor_close(cursor);
	tdat_reader_close(reader);
	if (!err)
		return 0;
	fprintf(stderr, "%s\n", tdat_error_message(err));
	tdat_error_free(err);
	return 1;
}
