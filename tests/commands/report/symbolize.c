// SPDX-License-Identifier: MIT
/*
 * Tell the recorder's symbolizer what standard input says has happened, and write the samples to a
 *trace. So naming is tested without perf_event_open().
 *
 *	symbolize OUT
 *
 * Each line is one of these, with numbers as in C.
 *
 *	fork PID CHILD
 *	exec PID
 *	exit PID
 *	map PID START SIZE OFFSET INODE PATH
 *	sample PID ADDRESS...
 *	lose
 *	flush
 *	run COMMAND		for the shell, to change files between two steps
 */
#include <err.h>
#include <stdio.h>
#include <time.h>

#include "cli/cli.h"
#include "cli/util.h"
#include "symbols/symbolizer.h"

#define MAX_FRAMES 64

enum {
	EVENT,
	PERIOD,
	TGID,
	SPACE,
	CUT,
	KERNEL,
	USER,
	FIELD_COUNT
};

static const struct tdat_field_spec fields[FIELD_COUNT] = {
	[EVENT] = { .name = "event", .kind = TDAT_FIELD_STRING },
	[PERIOD] = { .name = "period", .kind = TDAT_FIELD_INTEGER },
	[TGID] = { .name = "tgid", .kind = TDAT_FIELD_INTEGER, .item_size = 4 },
	[SPACE] = { .name = "space", .kind = TDAT_FIELD_INTEGER, .item_size = 4 },
	[CUT] = { .name = "cut", .kind = TDAT_FIELD_INTEGER, .item_size = 1 },
	[KERNEL] = { .name = "kernel", .kind = TDAT_FIELD_ARRAY },
	[USER] = { .name = "user", .kind = TDAT_FIELD_ARRAY },
};

struct script {
	struct symbolizer *symbolizer;
	struct tdat_writer *writer;
	unsigned int sample_id;
	uint64_t time;
};

static void check(struct tdat_error *error)
{
	if (error)
		errx(1, "%s", tdat_error_message(error));
}

static uint64_t take_number(char **text)
{
	return strtoull(*text, text, 0);
}

static void add_mapping(struct script *script, pid_t pid, char *text)
{
	struct mapping mapping = { .start = take_number(&text) };
	struct timespec now;

	mapping.size = take_number(&text);
	mapping.file_offset = take_number(&text);
	mapping.inode = take_number(&text);
	mapping.path = text + (*text == ' ');
	clock_gettime(CLOCK_MONOTONIC, &now);
	mapping.time = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
	check(symbolizer_map(script->symbolizer, pid, &mapping));
}

static void add_sample(struct script *script, pid_t pid, char *text)
{
	struct tdat_field_value values[FIELD_COUNT] = {
		[EVENT].bytes = text_span("cpu-clock"),
		[PERIOD].integer = 1,
		[TGID].integer = (uint64_t)pid,
	};
	struct tdat_event_spec event = { .size = sizeof(event),
					 .id = script->sample_id,
					 .pid = pid,
					 .time = script->time += 1000,
					 .values = values };
	uint64_t frames[MAX_FRAMES];
	size_t count = 0;
	uint32_t space;

	while (count < MAX_FRAMES && *text)
		frames[count++] = take_number(&text);
	check(symbolizer_need_user(script->symbolizer, pid, frames, count, &space));
	values[SPACE].integer = space;
	values[USER].bytes = (struct tdat_span){ frames, count * sizeof(*frames) };
	check(tdat_writer_add_event(script->writer, &event));
}

static void obey(struct script *script, const char *verb, char *text)
{
	char *rest = text;
	pid_t pid = (pid_t)take_number(&rest);

	if (!strcmp(verb, "fork"))
		check(symbolizer_fork(script->symbolizer, pid, (pid_t)take_number(&rest)));
	else if (!strcmp(verb, "exec"))
		check(symbolizer_exec(script->symbolizer, pid));
	else if (!strcmp(verb, "exit"))
		symbolizer_exit(script->symbolizer, pid);
	else if (!strcmp(verb, "map"))
		add_mapping(script, pid, rest);
	else if (!strcmp(verb, "sample"))
		add_sample(script, pid, rest);
	else if (!strcmp(verb, "lose"))
		symbolizer_lose(script->symbolizer);
	else if (!strcmp(verb, "flush"))
		check(symbolizer_flush(script->symbolizer, script->writer));
	else if (strcmp(verb, "run") != 0 || system(text)) /* NOLINT(cert-env33-c) */
		errx(2, "bad line: %s %s", verb, text);
}

int main(int argc, char **argv)
{
	const struct tdat_machine machine = {
		.size = sizeof(machine), .cpu_count = 1, .page_size = 4096, .long_size = 8
	};
	const struct tdat_type_spec type = { .size = sizeof(type),
					     .system = "perf",
					     .name = "perf_sample",
					     .fields = fields,
					     .field_count = FIELD_COUNT };
	struct script script = { 0 };
	char line[4096];

	if (argc != 2)
		errx(2, "usage: symbolize OUT");
	check(symbolizer_create(1, &script.symbolizer));
	check(tdat_writer_create(argv[1], &machine, NULL, &script.writer));
	check(tdat_writer_declare_type(script.writer, &type, &script.sample_id));
	while (fgets(line, sizeof(line), stdin)) {
		char *text = line, *verb;

		*strchrnul(line, '\n') = '\0';
		verb = strsep(&text, " ");
		obey(&script, verb, text ?: strchr(verb, '\0'));
	}
	symbolizer_stop(script.symbolizer);
	check(symbolizer_flush(script.symbolizer, script.writer));
	check(tdat_writer_finish(script.writer));
	tdat_writer_close(script.writer);
	symbolizer_free(script.symbolizer);
	return 0;
}
