// SPDX-License-Identifier: MIT
/* Compiled formats against libtraceevent, on real and on random records. TRACES overrides the
 * files. */
#include <glob.h>
#include <sys/socket.h>

#include "event/catalog.h"
#include "event/event.h"
#include "event/tep.h"
#include "read/reader.h"
#include "support/unit.h"
#include "text/program.h"

#define RANDOM_RECORDS 12
#define REAL_RECORDS 20000
#define RECORD_SIZE 8192
#define DYNAMIC_SIZE 32

static glob_t files;
static struct tdat_symbol_cache cache;

struct subject {
	struct tep_handle *tep;
	struct tdat_target target;
	struct programs {
		struct tdat_program *info, *fields;
	} programs[UINT16_MAX + 1];
	size_t differences;
};

static void compare_text(struct subject *subject, struct tep_event *event, struct tdat_span data,
			 const struct tdat_program *program, const char *kind)
{
	struct tep_record record = { .data = (void *)data.data, .size = data.size };
	struct tdat_buffer ours = { 0 };
	struct trace_seq theirs;

	trace_seq_init(&theirs);
	tep_print_event(subject->tep, &theirs, &record, "%s", kind);
	tdat_program_run(program, data, &cache, &ours);
	if (ours.size != theirs.len || memcmp(ours.data, theirs.buffer, ours.size) != 0) {
		fprintf(stderr, "%s %s\n  ours:   %.*s\n  theirs: %.*s\n", event->name, kind,
			(int)ours.size, ours.data, (int)theirs.len, theirs.buffer);
		subject->differences++;
	}
	trace_seq_destroy(&theirs);
	tdat_buffer_release(&ours);
}

/* It reads past a stack that the kernel cut short, and a string's address in the host's order. */
static bool oracle_is_wrong(const struct subject *subject, const struct tep_event *event,
			    size_t size)
{
	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next)
		if ((size_t)field->offset + field->size > size)
			return true;
	return subject->target.big_endian != TDAT_HOST_BIG_ENDIAN && !strcmp(event->name, "bputs");
}

/* libtraceevent would print only the start of a packet that begins like a text. */
static bool is_packet_with_inner_nul(struct tep_format_field *field, struct tdat_span data)
{
	struct tep_record record = { .data = (void *)data.data, .size = (int)data.size };
	const char *bytes;
	int size = 0;

	if (!(field->flags & TEP_FIELD_IS_DYNAMIC) ||
	    !(strstr(field->type, "unsigned char") || strstr(field->type, "u8")))
		return false;
	bytes = tep_get_field_raw(NULL, field->event, field->name, &record, &size, 0);
	while (size && !bytes[size - 1])
		size--;
	return size && memchr(bytes, 0, size);
}

static void compare(struct subject *subject, struct tep_event *event, struct tdat_span data)
{
	const struct programs *programs = &subject->programs[event->id];
	TDAT_ARRAY(unsigned long) flags = { 0 };
	size_t index = 0;

	if (oracle_is_wrong(subject, event, data.size))
		return;
	if (programs->info)
		compare_text(subject, event, data, programs->info, TEP_PRINT_INFO);
	/* After one unprintable string, libtraceevent would show that field as bytes for good. */
	for (struct tep_format_field *field = event->format.fields; field; field = field->next) {
		*tdat_array_push(&flags) = field->flags;
		if (is_packet_with_inner_nul(field, data))
			field->flags &= ~TEP_FIELD_IS_STRING;
	}
	compare_text(subject, event, data, programs->fields, TEP_PRINT_INFO_RAW);
	for (struct tep_format_field *field = event->format.fields; index < flags.count;
	     field = field->next)
		field->flags = flags.items[index++];
	free(flags.items);
}

/* libtraceevent trusts counts, widths and divisors, so formats that have them get small numbers. */
static bool needs_small_numbers(const struct tdat_type *type)
{
	static const char *const signs[] = {
		"__print_hex", "__print_array", "%*",	 "%.*", "%0*",
		"%-*",	       "/ REC",		"% REC", "/ (", "[REC"
	};

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (memmem(type->format.data, type->format.size, signs[i], strlen(signs[i])))
			return true;
	return false;
}

static void fill_array(uint8_t *bytes, size_t size, bool text, uint64_t *seed)
{
	for (size_t i = 0; i < size; i++)
		bytes[i] = text ? 'a' + random_below(seed, 26)
				: next_random(seed) * random_below(seed, 2);
	if (!text && size >= 28) /* It may be a socket address, which needs a family. */
		tdat_store16(bytes, random_below(seed, 2) ? AF_INET : AF_INET6,
			     TDAT_HOST_BIG_ENDIAN);
	if (text && size)
		bytes[random_below(seed, size)] = 0;
}

static void compare_random(struct subject *subject, const struct tdat_type *type,
			   struct tep_event *event, uint64_t *seed)
{
	uint8_t data[RECORD_SIZE + TDAT_EVENT_SLACK] = { 0 };
	bool big_endian = subject->target.big_endian, small = needs_small_numbers(type);
	size_t heap = RECORD_SIZE / 2;

	tdat_store16(data, event->id, big_endian);
	for (struct tep_format_field *field = event->format.fields; field; field = field->next) {
		bool text = field->flags & TEP_FIELD_IS_STRING;
		uint64_t value = next_random(seed);

		value = small ? 1 + value % 4 : value >> random_below(seed, 8) * 9;
		if (field->offset + field->size > RECORD_SIZE / 2)
			continue;
		if (field->flags & TEP_FIELD_IS_DYNAMIC) {
			size_t base = field->flags & TEP_FIELD_IS_RELATIVE
					      ? field->offset + field->size
					      : 0;

			tdat_store(data + field->offset, field->size,
				   DYNAMIC_SIZE << 16 | (heap - base), big_endian);
			fill_array(data + heap, DYNAMIC_SIZE, text, seed);
			heap += DYNAMIC_SIZE;
		} else if (field->flags & TEP_FIELD_IS_ARRAY || field->size > 8) {
			fill_array(data + field->offset, field->size, text, seed);
		} else {
			/* libtraceevent cuts a pointer to the size of the host's. */
			tdat_store(data + field->offset, field->size, value & UINTPTR_MAX,
				   big_endian);
		}
	}
	compare(subject, event, (struct tdat_span){ data, RECORD_SIZE });
}

/* Such an array is no number: libtraceevent prints where its own copy of the record lies. */
static bool prints_own_address(const struct tep_event *event)
{
	for (const struct tep_print_arg *arg = event->print_fmt.args; arg; arg = arg->next)
		if (arg->type == TEP_PRINT_DYNAMIC_ARRAY && !strstr(event->print_fmt.format, "ph"))
			return true;
	return false;
}

/* It knows no %c, and dumps no fixed array. tests/unit/program.c has the right texts. */
static bool is_garbled(const struct tep_event *event)
{
	const char *format = event->print_fmt.format;

	for (const struct tep_print_arg *arg = event->print_fmt.args; arg; arg = arg->next)
		if (!arg->next && arg->type == TEP_PRINT_FIELD &&
		    arg->field.field->flags & TEP_FIELD_IS_ARRAY && strstr(format, "%*ph"))
			return true;
	return strstr(format, "%c");
}

static void compare_types(struct subject *subject, struct tdat_catalog *catalog)
{
	struct tdat_type *types;
	uint64_t seed = 1;
	size_t count;

	assert_ok(tdat_catalog_types(catalog, &types, &count));
	for (struct tdat_type *type = types; type < types + count; type++) {
		struct tep_event *event = tdat_tep_parse(subject->tep, type->system, type->format);
		struct programs *programs = &subject->programs[type->id];

		if (!event)
			continue;
		assert_ok(tdat_program_compile_fields(event, &subject->target, &programs->fields));
		if (!(event->flags & TEP_EVENT_FL_FAILED) && !prints_own_address(event) &&
		    !is_garbled(event))
			assert_ok(tdat_program_compile(event, &subject->target, &programs->info));
		for (int i = 0; i < RANDOM_RECORDS; i++)
			compare_random(subject, type, event, &seed);
	}
}

static void compare_events(struct subject *subject, struct tdat_reader *reader)
{
	const struct tdat_event *event;
	struct tdat_cursor *cursor;

	assert_ok(tdat_cursor_open(reader, NULL, &cursor));
	for (int i = 0; i < REAL_RECORDS; i++) {
		assert_ok(tdat_cursor_next(cursor, &event));
		if (!event)
			break;
		if (subject->programs[event->id].fields)
			compare(subject, tep_find_event(subject->tep, event->id),
				tdat_event_data(event));
	}
	tdat_cursor_close(cursor);
}

static void load_table(struct tep_handle *tep, struct tdat_catalog *catalog, uint16_t id,
		       int (*parse)(struct tep_handle *, const char *))
{
	struct tdat_span text;
	char *copy;

	assert_ok(tdat_catalog_text(catalog, id, &text));
	copy = strndup(text.size ? text.data : "", text.size);
	parse(tep, copy);
	free(copy);
}

START_TEST(text_is_that_of_libtraceevent)
{
	struct subject *subject = calloc(1, sizeof(*subject));
	const struct tdat_file_info *info;
	struct tdat_catalog *catalog;
	struct tdat_reader *reader;

	ck_assert_uint_gt(files.gl_pathc, 0);
	assert_ok(tdat_reader_open(files.gl_pathv[_i], NULL, &reader));
	info = tdat_reader_info(reader);
	catalog = reader->catalog;
	memset(&cache, 0, sizeof(cache));
	subject->tep = tdat_tep_new(info);
	subject->target =
		(struct tdat_target){ tdat_catalog_symbols(catalog), tdat_catalog_printk(catalog),
				      info->kernel_long_size, info->big_endian };
	load_table(subject->tep, catalog, TDAT_ID_KALLSYMS, tep_parse_kallsyms);
	load_table(subject->tep, catalog, TDAT_ID_PRINTK, tep_parse_printk_formats);
	compare_types(subject, catalog);
	compare_events(subject, reader);
	ck_assert_msg(!subject->differences, "%s: %zu differences", info->name,
		      subject->differences);

	for (size_t id = 0; id < ARRAY_SIZE(subject->programs); id++) {
		tdat_program_free(subject->programs[id].info);
		tdat_program_free(subject->programs[id].fields);
	}
	tep_free(subject->tep);
	tdat_reader_close(reader);
	free(subject);
}
END_TEST

void add_tests(TCase *tests)
{
	glob(getenv("TRACES") ?: ORACLE_TRACES, 0, NULL, &files);
	tcase_add_loop_test(tests, text_is_that_of_libtraceevent, 0, MAX(files.gl_pathc, 1));
}
