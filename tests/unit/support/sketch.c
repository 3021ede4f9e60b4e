// SPDX-License-Identifier: MIT
/* Small traces sketched in memory. They are version 6 files. */
#include "sketch.h"

#define PAGE_BYTES 4096
#define COMMIT_OFFSET 8
#define PAGE_HEADER 16
#define COMMIT_LOSS (UINT64_C(1) << 31)
#define COMMIT_LOSS_COUNTED (UINT64_C(1) << 30)
#define COMMON_SIZE 8
#define FIRST_ID 100
#define TEXT_COLUMN 65

/* clang-format off */
static const char header_page[] =
	FIELD("u64 timestamp", 0, 8)
	FIELD("local_t commit", 8, 8)
	FIELD("char data", 16, 4080);
static const char common_fields[] =
	FIELD("unsigned short common_type", 0, 2)
	FIELD("unsigned char common_flags", 2, 1)
	FIELD("unsigned char common_preempt_count", 3, 1)
	FIELD("int common_pid", 4, 4);
/* clang-format on */

void sketch_release(struct sketch *sketch)
{
	for (size_t cpu = 0; cpu < SKETCH_CPUS; cpu++)
		tdat_buffer_release(&sketch->pages[cpu]);
	tdat_buffer_release(&sketch->formats);
	tdat_buffer_release(&sketch->file);
	free(sketch->text);
}

static void put_text(struct tdat_buffer *out, size_t length_size, const char *text)
{
	tdat_buffer_put_number(out, length_size, text ? strlen(text) : 0);
	if (text)
		tdat_buffer_put(out, text, strlen(text));
}

uint16_t sketch_type(struct sketch *sketch, const char *system, const char *name,
		     const char *fields, const char *print_format)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer format = { 0 };
	uint16_t id = FIRST_ID + sketch->type_count++;

	tdat_buffer_printf(&format, "name: %s\nID: %u\nformat:\n%s\n%s\nprint fmt: %s\n", name, id,
			   common_fields, fields, print_format);
	tdat_buffer_put_string(&sketch->formats, system);
	tdat_buffer_put_number(&sketch->formats, 4, 1);
	put_text(&sketch->formats, 8, (const char *)format.data);
	return id;
}

static uint8_t *last_page(struct sketch *sketch)
{
	struct tdat_buffer *pages = &sketch->pages[sketch->cpu];

	return pages->data + pages->size - PAGE_BYTES;
}

static uint8_t *add_page(struct sketch *sketch)
{
	tdat_buffer_put_zeros(&sketch->pages[sketch->cpu], PAGE_BYTES);
	assert_ok(tdat_buffer_error(&sketch->pages[sketch->cpu]));
	tdat_store64(last_page(sketch), sketch->time, false);
	return last_page(sketch);
}

void sketch_loss(struct sketch *sketch, uint64_t count)
{
	uint8_t *page = add_page(sketch);

	tdat_store64(page + COMMIT_OFFSET, COMMIT_LOSS | (count ? COMMIT_LOSS_COUNTED : 0), false);
	tdat_store64(page + PAGE_HEADER, count, false);
	sketch->page_has_room[sketch->cpu] = true;
}

/* Each event has a page to itself, which gives it its time. */
void sketch_event(struct sketch *sketch, uint16_t id, int32_t pid, const void *body, size_t size)
{
	uint8_t *page = sketch->page_has_room[sketch->cpu] ? last_page(sketch) : add_page(sketch);
	uint64_t lost = tdat_load64(page + PAGE_HEADER, false);
	uint8_t *record = page + PAGE_HEADER + 8;
	uint64_t commit = tdat_load64(page + COMMIT_OFFSET, false) | (8 + COMMON_SIZE + size);

	tdat_store64(page, sketch->time, false);
	tdat_store64(page + COMMIT_OFFSET, commit, false);
	tdat_store32(record - 8, 0, false);
	tdat_store32(record - 4, 4 + COMMON_SIZE + size, false);
	tdat_store16(record, id, false);
	record[2] = sketch->flags;
	record[3] = sketch->preempt_count;
	tdat_store32(record + 4, pid, false);
	memcpy(record + COMMON_SIZE, body, size);
	tdat_store64(record + COMMON_SIZE + size, lost, false);
	sketch->page_has_room[sketch->cpu] = false;
	sketch->time += 1000;
}

void sketch_event_of_words(struct sketch *sketch, uint16_t id, const uint64_t *words, size_t count)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer body = { 0 };

	for (size_t i = 0; i < count; i++)
		tdat_buffer_put_number(&body, 8, words[i]);
	sketch_event(sketch, id, SKETCH_PID, body.data, body.size);
}

static void put_metadata(struct sketch *sketch, struct tdat_buffer *file)
{
	tdat_buffer_put_string(file, "\x17\x08\x44tracing6");
	tdat_buffer_put_number(file, 1, 0);
	tdat_buffer_put_number(file, 1, sketch->recorder_is_32_bit ? 4 : 8);
	tdat_buffer_put_number(file, 4, PAGE_BYTES);
	tdat_buffer_put_string(file, "header_page");
	put_text(file, 8, header_page);
	tdat_buffer_put_string(file, "header_event");
	put_text(file, 8, NULL);
	tdat_buffer_put_number(file, 4, 0);
	tdat_buffer_put_number(file, 4, sketch->type_count);
	if (sketch->type_count)
		tdat_buffer_put(file, sketch->formats.data, sketch->formats.size);
	put_text(file, 4, sketch->kallsyms);
	put_text(file, 4, NULL);
	put_text(file, 8, sketch->cmdlines);
	tdat_buffer_put_number(file, 4, SKETCH_CPUS);
}

struct tdat_reader *sketch_open(struct sketch *sketch)
{
	struct tdat_buffer *file = &sketch->file;
	struct tdat_reader *reader;
	uint64_t start, offset;

	file->size = 0;
	put_metadata(sketch, file);
	tdat_buffer_put_string(file, "flyrecord");
	start = offset = tdat_round_up(file->size + sizeof(uint64_t[SKETCH_CPUS][2]), PAGE_BYTES);
	for (size_t cpu = 0; cpu < SKETCH_CPUS; cpu++) {
		tdat_buffer_put_number(file, 8, offset);
		tdat_buffer_put_number(file, 8, sketch->pages[cpu].size);
		offset += sketch->pages[cpu].size;
	}
	tdat_buffer_put_zeros(file, start - file->size);
	for (size_t cpu = 0; cpu < SKETCH_CPUS; cpu++) {
		if (sketch->pages[cpu].size)
			tdat_buffer_put(file, sketch->pages[cpu].data, sketch->pages[cpu].size);
	}
	assert_ok(tdat_reader_open_memory(file->data, file->size, NULL, &reader));
	return reader;
}

static struct tdat_error *collect(void *buffer, const void *data, size_t size)
{
	tdat_buffer_put(buffer, data, size);
	return tdat_buffer_error(buffer);
}

char *report_to_string(struct tdat_reader *reader, const struct tdat_report_opts *opts,
		       unsigned int threads)
{
	struct tdat_cursor_opts cursor_opts = { .size = sizeof(cursor_opts), .threads = threads };
	struct tdat_buffer text = { 0 };
	struct tdat_cursor *cursor;

	assert_ok(tdat_cursor_open(reader, &cursor_opts, &cursor));
	assert_ok(tdat_report(cursor, opts, collect, &text));
	assert_ok(collect(&text, "", 1));
	tdat_cursor_close(cursor);
	return (char *)text.data;
}

const char *sketch_report(struct sketch *sketch, const struct tdat_report_opts *opts)
{
	static const char heading[] = "cpus=2\n";
	struct tdat_reader *reader = sketch_open(sketch);

	free(sketch->text);
	sketch->text = report_to_string(reader, opts, 2);
	tdat_reader_close(reader);
	ck_assert_int_eq(strncmp(sketch->text, heading, strlen(heading)), 0);
	return sketch->text + strlen(heading);
}

const char *sketch_texts(struct sketch *sketch, const struct tdat_report_opts *opts)
{
	const char *line = sketch_report(sketch, opts);
	char *to = sketch->text;

	while (*line) {
		const char *end = strchrnul(line, '\n') + 1;

		/* Notices and further lines have no columns. */
		if (*line == ' ' && end - line > TEXT_COLUMN)
			line += TEXT_COLUMN;
		memmove(to, line, end - line);
		to += end - line;
		line = end;
	}
	*to = '\0';
	return sketch->text;
}

void assert_same_lines(const char *ours, const char *theirs)
{
	size_t line = 0;

	for (size_t i = 0; ours[i] == theirs[i]; i++) {
		if (!ours[i])
			return;
		if (ours[i] == '\n')
			line = i + 1;
	}
	ck_abort_msg("the texts differ:\n%.*s\n%.*s", (int)strcspn(ours + line, "\n"), ours + line,
		     (int)strcspn(theirs + line, "\n"), theirs + line);
}
