// SPDX-License-Identifier: MIT
/*
 * A program of libtracecmd's, to be run on the system's library and on the drop-in.
 *
 *	client TRACE		 print how many events the top instance has
 *	client TRACE EVENTS	 fail unless it has so many
 *	client TRACE EVENTS RUN	 then read RUN neighbouring events again at each of PLACES random
 *				 places, as a viewer does, and print the microseconds that this took
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <trace-cmd.h>

#define PLACES 1000

struct note {
	unsigned long long offset;
	unsigned long long time;
};

struct notes {
	struct note *items;
	size_t count;
	size_t capacity;
};

static int take_note(struct tracecmd_input *input, struct tep_record *record, int cpu,
		     void *context)
{
	struct notes *notes = context;

	if (notes->count < notes->capacity)
		notes->items[notes->count] =
			(struct note){ .offset = record->offset, .time = record->ts };
	notes->count++;
	return 0;
}

static long long microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static void read_again(struct tracecmd_input *input, const struct note *note)
{
	struct tep_record *record = tracecmd_read_at(input, note->offset, NULL);

	if (!record || record->ts != note->time)
		errx(1, "the event at %#llx is not found again", note->offset);
	tracecmd_free_record(record);
}

static void time_reads(struct tracecmd_input *input, const struct notes *notes, size_t run)
{
	unsigned short seed[3] = { 1, 2, 3 };
	long long start = microseconds();

	for (int place = 0; notes->count && place < PLACES; place++) {
		size_t first = (size_t)nrand48(seed) % notes->count;

		for (size_t i = first; i < first + run && i < notes->count; i++)
			read_again(input, &notes->items[i]);
	}
	printf("%lld\n", microseconds() - start);
}

int main(int argc, char **argv)
{
	size_t expected = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
	struct notes notes = { .capacity = argc > 3 ? expected : 0 };
	struct tracecmd_input *input;

	if (argc < 2 || argc > 4)
		errx(2, "usage: client TRACE [EVENTS [RUN]]");
	if (!(notes.items = calloc(notes.capacity + 1, sizeof(*notes.items))))
		err(1, "calloc");
	input = tracecmd_open(argv[1], TRACECMD_FL_LOAD_NO_PLUGINS);
	if (!input || tracecmd_iterate_events(input, NULL, 0, take_note, &notes) < 0)
		errx(1, "cannot read %s", argv[1]);
	if (argc == 2)
		printf("%zu\n", notes.count);
	else if (notes.count != expected)
		errx(1, "%zu events, not %zu", notes.count, expected);
	if (argc > 3)
		time_reads(input, &notes, strtoul(argv[3], NULL, 10));
	tracecmd_close(input);
	free(notes.items);
	return 0;
}
