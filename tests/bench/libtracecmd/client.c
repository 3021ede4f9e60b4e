// SPDX-License-Identifier: MIT
/*
 * A program of libtracecmd's, to be run on the system's library and on the drop-in.
 *
 *	client TRACE		    print how many events the top instance has
 *	client TRACE TYPE:A,B	    print the sum of two fields over all events of a type
 *	client TRACE EVENTS	    fail unless it has so many
 *	client TRACE EVENTS RUN	    then read RUN neighbouring events again at each of PLACES random
 *				    places, and print the microseconds that this took
 *	client TRACE EVENTS ACTION  make KernelShark's calls, and print the microseconds of an
 *ACTION
 *
 * KernelShark does not iterate. It reads one CPU after the other, sorts the offsets by time, and
 * comes back for each cell that it needs of the columns Latency and Info. Zooming reads nothing.
 *
 *	load	open the trace and read every record
 *	hover	point at an event in the graph, at each of PLACES
 *	scroll	show a screen of the list, at each of PLACES
 *	search	search the column Info
 */
#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <trace-cmd.h>

#define PLACES 1000
#define SCREEN_ROWS 25
#define CELLS_PER_ROW 2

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

struct sum {
	struct tep_format_field *fields[2];
	unsigned long long total;
};

static int add_fields(struct tracecmd_input *input, struct tep_record *record, int cpu,
		      void *context)
{
	struct sum *sum = context;
	const struct tep_event *type = sum->fields[0]->event;
	unsigned long long value;

	if (tep_data_type(type->tep, record) != type->id)
		return 0;
	for (int i = 0; i < 2; i++)
		if (tep_read_number_field(sum->fields[i], record->data, &value) == 0)
			sum->total += value;
	return 0;
}

static void print_sum(struct tracecmd_input *input, char *words)
{
	struct tep_event *type =
		tep_find_event_by_name(tracecmd_get_tep(input), NULL, strsep(&words, ":"));
	struct sum sum = { 0 };

	for (int i = 0; i < 2; i++)
		if (!type || !words || !(sum.fields[i] = tep_find_field(type, strsep(&words, ","))))
			errx(1, "there are no such two fields");
	if (tracecmd_iterate_events(input, NULL, 0, add_fields, &sum) < 0)
		errx(1, "cannot read the trace");
	printf("%llu\n", sum.total);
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

static void visit_places(struct tracecmd_input *input, const struct notes *notes, size_t run,
			 int reads_each)
{
	unsigned short seed[3] = { 1, 2, 3 };

	for (int place = 0; notes->count && place < PLACES; place++) {
		size_t first = (size_t)nrand48(seed) % notes->count;

		for (size_t i = first; i < first + run && i < notes->count; i++)
			for (int read = 0; read < reads_each; read++)
				read_again(input, &notes->items[i]);
	}
}

static void act(struct tracecmd_input *input, const struct notes *notes, const char *action)
{
	if (isdigit((unsigned char)*action))
		visit_places(input, notes, strtoul(action, NULL, 10), 1);
	else if (strcmp(action, "hover") == 0)
		visit_places(input, notes, 1, 1);
	else if (strcmp(action, "scroll") == 0)
		visit_places(input, notes, SCREEN_ROWS, CELLS_PER_ROW);
	else if (strcmp(action, "search") == 0)
		for (size_t i = 0; i < notes->count; i++)
			read_again(input, &notes->items[i]);
	else
		errx(2, "unknown action %s", action);
}

static void load_each_cpu(struct tracecmd_input *input, struct notes *notes)
{
	for (int cpu = 0; cpu < tep_get_cpus(tracecmd_get_tep(input)); cpu++) {
		for (struct tep_record *record = tracecmd_read_cpu_first(input, cpu); record;
		     record = tracecmd_read_data(input, cpu)) {
			take_note(input, record, cpu, notes);
			tracecmd_free_record(record);
		}
	}
}

static int compare_times(const void *left, const void *right)
{
	const struct note *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

int main(int argc, char **argv)
{
	size_t expected = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
	const char *action = argc > 3 ? argv[3] : NULL;
	bool is_viewer = action && !isdigit((unsigned char)*action);
	struct notes notes = { .capacity = action ? expected : 0 };
	long long start = microseconds();
	struct tracecmd_input *input;

	if (argc < 2 || argc > 4)
		errx(2, "usage: client TRACE [TYPE:A,B | EVENTS [RUN | ACTION]]");
	if (!(notes.items = calloc(notes.capacity + 1, sizeof(*notes.items))))
		err(1, "calloc");
	if (!(input = tracecmd_open(argv[1], TRACECMD_FL_LOAD_NO_PLUGINS)))
		errx(1, "cannot open %s", argv[1]);
	if (argc == 3 && strchr(argv[2], ':'))
		print_sum(input, argv[2]);
	else if (is_viewer)
		load_each_cpu(input, &notes);
	else if (tracecmd_iterate_events(input, NULL, 0, take_note, &notes) < 0)
		errx(1, "cannot read %s", argv[1]);
	if (argc == 2)
		printf("%zu\n", notes.count);
	else if (notes.count != expected)
		errx(1, "%zu events, not %zu", notes.count, expected);
	if (action && strcmp(action, "load") != 0) {
		if (is_viewer)
			qsort(notes.items, notes.count, sizeof(*notes.items), compare_times);
		start = microseconds();
		act(input, &notes, action);
	}
	if (action)
		printf("%lld\n", microseconds() - start);
	tracecmd_close(input);
	free(notes.items);
	return 0;
}
