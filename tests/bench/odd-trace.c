// SPDX-License-Identifier: MIT
/*
 * Write a trace that is hard to export.
 *
 *	odd-trace values OUT			extreme integers, and text that looks like code
 *	odd-trace types OUT [EVENTS [TYPES]]	many types, which take turns
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracedat.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CPUS 2
#define START_NS 1000000000
#define FIRST_PID 100
#define MOST_TYPES 4000

/* Each is a string, and up to its first newline the name of a task. */
static const char *const texts[] = {
	"plain",
	"say \"hi\", 'x'",
	"two\nlines\r\n",
	"\xff\xfe cut \xe2\x82",
	"=1+1",
	"@SUM(A1)",
	"<script>&</svg>",
	"../../escape",
	"a;b\\c 7",
	"\t\x01\x1b[0m",
	"\xc3\xa9\xe2\x82\xac\xf0\x9f\x90\xa7",
	"]]>-->",
	"",
};

static void check(struct tdat_error *error)
{
	if (error)
		errx(1, "%s", tdat_error_message(error));
}

static struct tdat_span span_of(const char *text)
{
	return (struct tdat_span){ .data = text, .size = strlen(text) };
}

static unsigned int declare(struct tdat_writer *writer, const char *name,
			    const struct tdat_field_spec *fields, size_t count)
{
	struct tdat_type_spec spec = {
		.size = sizeof(spec),
		.system = "odd",
		.name = name,
		.fields = fields,
		.field_count = count,
	};
	unsigned int id;

	check(tdat_writer_declare_type(writer, &spec, &id));
	return id;
}

static void add(struct tdat_writer *writer, unsigned int id, const struct tdat_field_value *values)
{
	static uint64_t number;
	struct tdat_event_spec event = {
		.size = sizeof(event),
		.id = id,
		.cpu = (unsigned int)(number % CPUS),
		.pid = FIRST_PID + (int32_t)(number % COUNT(texts)),
		.time = START_NS + number * 1000,
		.values = values,
	};

	check(tdat_writer_add_event(writer, &event));
	number++;
}

static void name_tasks(struct tdat_writer *writer)
{
	for (size_t i = 0; i < COUNT(texts) && *texts[i]; i++) {
		char line[64];

		snprintf(line, sizeof(line), "%zu %.*s\n", FIRST_PID + i,
			 (int)strcspn(texts[i], "\n"), texts[i]);
		check(tdat_writer_add_lines(writer, TDAT_ID_CMDLINES, span_of(line)));
	}
}

/* Five events: 0, 1, all bits set, the top bit alone, and all bits but the top one. */
static void add_integers(struct tdat_writer *writer)
{
	static const char *const names[] = { "u8", "s8", "u16", "s16", "u32", "s32", "u64", "s64" };
	struct tdat_field_spec fields[COUNT(names)];
	struct tdat_field_value values[5][COUNT(names)] = { 0 };
	unsigned int id;

	for (unsigned int i = 0; i < COUNT(names); i++) {
		unsigned int size = 1U << i / 2;
		uint64_t top = UINT64_C(1) << (8 * size - 1);

		fields[i] = (struct tdat_field_spec){ .name = names[i],
						      .kind = TDAT_FIELD_INTEGER,
						      .item_size = size,
						      .is_signed = i % 2 };
		values[1][i].integer = 1;
		values[2][i].integer = UINT64_MAX;
		values[3][i].integer = top;
		values[4][i].integer = top - 1;
	}
	id = declare(writer, "integers", fields, COUNT(fields));
	for (size_t i = 0; i < COUNT(values); i++)
		add(writer, id, values[i]);
}

/* The other two fields have the names of columns that exports add. */
static void add_strings(struct tdat_writer *writer)
{
	static const struct tdat_field_spec fields[] = {
		{ .name = "text", .kind = TDAT_FIELD_STRING },
		{ .name = "source", .kind = TDAT_FIELD_INTEGER, .item_size = 4 },
		{ .name = "COMMON_TS", .kind = TDAT_FIELD_INTEGER, .item_size = 4 },
	};
	unsigned int id = declare(writer, "strings", fields, COUNT(fields));

	for (size_t i = 0; i < COUNT(texts); i++) {
		const struct tdat_field_value values[] = { { .bytes = span_of(texts[i]) },
							   { .integer = i },
							   { .integer = i } };

		add(writer, id, values);
	}
}

/* Four events, with none to three items in each array. */
static void add_arrays(struct tdat_writer *writer)
{
	static const struct tdat_field_spec fields[] = {
		{ .name = "bytes", .kind = TDAT_FIELD_ARRAY, .item_size = 1 },
		{ .name = "shorts", .kind = TDAT_FIELD_ARRAY, .item_size = 2, .is_signed = true },
		{ .name = "longs", .kind = TDAT_FIELD_ARRAY, .item_size = 8 },
	};
	static const uint8_t bytes[] = { UINT8_MAX, 0, '"' };
	static const int16_t shorts[] = { INT16_MIN, -1, INT16_MAX };
	static const uint64_t longs[] = { UINT64_MAX, 0, (UINT64_C(1) << 53) + 1 };
	unsigned int id = declare(writer, "arrays", fields, COUNT(fields));

	for (size_t count = 0; count <= COUNT(bytes); count++) {
		const struct tdat_field_value values[] = {
			{ .bytes = { .data = bytes, .size = count } },
			{ .bytes = { .data = shorts, .size = count * sizeof(*shorts) } },
			{ .bytes = { .data = longs, .size = count * sizeof(*longs) } },
		};

		add(writer, id, values);
	}
}

static void add_values(struct tdat_writer *writer)
{
	add_integers(writer);
	check(tdat_writer_add_loss(writer, 0, 0, 7));
	check(tdat_writer_add_loss(writer, 0, 1, 0));
	add_strings(writer);
	add_arrays(writer);
}

/* Event N is of type_(N % TYPES), and has N in its field `number`. */
static void add_types(struct tdat_writer *writer, uint64_t events, unsigned long types)
{
	static const struct tdat_field_spec fields[] = {
		{ .name = "number", .kind = TDAT_FIELD_INTEGER },
		{ .name = "noise", .kind = TDAT_FIELD_INTEGER },
		{ .name = "around_zero",
		  .kind = TDAT_FIELD_INTEGER,
		  .item_size = 4,
		  .is_signed = true },
		{ .name = "label", .kind = TDAT_FIELD_STRING },
	};
	static unsigned int ids[MOST_TYPES];
	char text[32];

	if (!types || types > MOST_TYPES)
		errx(2, "TYPES must be 1 to %d", MOST_TYPES);
	for (unsigned long i = 0; i < types; i++) {
		snprintf(text, sizeof(text), "type_%lu", i);
		ids[i] = declare(writer, text, fields, COUNT(fields));
	}
	for (uint64_t i = 0; i < events; i++) {
		int length = snprintf(text, sizeof(text), "label %llu", (unsigned long long)i / 3);
		const struct tdat_field_value values[] = {
			{ .integer = i },
			{ .integer = i * i * 0x9e3779b97f4a7c15 },
			{ .integer = i - events / 2 },
			{ .bytes = { .data = text, .size = (size_t)length } },
		};

		add(writer, ids[i % types], values);
	}
}

int main(int argc, char **argv)
{
	const struct tdat_machine machine = { .size = sizeof(machine), .cpu_count = CPUS };
	bool wants_values = argc == 3 && strcmp(argv[1], "values") == 0;
	struct tdat_writer *writer;

	if (!wants_values && (argc < 3 || argc > 5 || strcmp(argv[1], "types") != 0))
		errx(2, "usage: odd-trace values OUT | types OUT [EVENTS [TYPES]]");
	check(tdat_writer_create(argv[2], &machine, NULL, &writer));
	name_tasks(writer);
	if (wants_values)
		add_values(writer);
	else
		add_types(writer, argc > 3 ? strtoull(argv[3], NULL, 10) : 100000,
			  argc > 4 ? strtoul(argv[4], NULL, 10) : 1000);
	check(tdat_writer_finish(writer));
	tdat_writer_close(writer);
	return 0;
}
