// SPDX-License-Identifier: MIT
/* Writers that run for long: flight recorders, series, and compression that falls behind. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/raw-page.h"
#include "support/unit.h"
#include "writer/writer.h"

#define PAGE 4096
#define CPUS 4
#define EVENTS_PER_PAGE 300

/* The times of one CPU's events are multiples of its step. The last CPU is mostly idle. */
static const uint32_t steps[CPUS] = { 10, 70, 330, 1 };
static const struct tdat_machine machine = {
	.size = sizeof(machine), .cpu_count = CPUS, .page_size = PAGE, .long_size = 8
};

struct feeder {
	struct tdat_writer *writer;
	unsigned int instance;
	uint64_t last[CPUS];
	uint64_t seed;
};

/* Add the events of @cpu up to time @until. */
static void feed_cpu(struct feeder *feeder, unsigned int cpu, uint64_t until)
{
	struct raw_page page = { .layout = { PAGE, 8, TDAT_HOST_BIG_ENDIAN, false } };
	uint64_t *last = &feeder->last[cpu];

	while (*last + steps[cpu] <= until) {
		raw_page_begin(&page, *last);
		for (int i = 0; i < EVENTS_PER_PAGE && *last + steps[cpu] <= until; i++) {
			raw_page_event(&page, steps[cpu], 1, random_below(&feeder->seed, 1000), 8);
			*last += steps[cpu];
		}
		raw_page_end(&page, 0, 0);
	}
	assert_ok(tdat_writer_add_pages(feeder->writer, feeder->instance, cpu,
					tdat_buffer_span(&page.bytes)));
	tdat_buffer_release(&page.bytes);
}

/* One round of a recorder: pages, the names of a lasting and a passing task, a symbol, a flush. */
static void feed_round(struct feeder *feeder, unsigned int round)
{
	uint64_t until = (uint64_t)round * 50000;
	char names[64];
	int size = snprintf(names, sizeof(names), "1 lasting\n%u task-%u\n", 1000 + round, round);

	for (unsigned int cpu = 0; cpu < CPUS - 1; cpu++)
		feed_cpu(feeder, cpu, until);
	assert_ok(tdat_writer_add_lines(feeder->writer, TDAT_ID_CMDLINES,
					(struct tdat_span){ names, (size_t)size }));
	size = snprintf(names, sizeof(names), "%x 10 1 in-round-%u.", 1000 - round, round);
	assert_ok(tdat_writer_add_lines(feeder->writer, TDAT_ID_USER_SYMBOLS,
					(struct tdat_span){ names, (size_t)size }));
	tdat_writer_end_space(feeder->writer, 1000 - round);
	assert_ok(tdat_writer_flush(feeder->writer, until));
}

static struct tdat_span text(const char *string)
{
	return (struct tdat_span){ string, strlen(string) };
}

static void describe(struct tdat_writer *writer)
{
	assert_ok(tdat_writer_add_format(writer, "test", text("name: tick\nID: 1\nformat:\n")));
	assert_ok(tdat_writer_add_lines(writer, TDAT_ID_KALLSYMS, text("1000 T start\n")));
	assert_ok(tdat_writer_add_lines(writer, TDAT_ID_USER_SYMBOLS, text("1 10 1 main\n")));
	assert_ok(tdat_writer_add_option(writer, TDAT_ID_UNAME, text("Linux")));
}

static bool section_has(struct tdat_reader *reader, uint16_t id, const char *words)
{
	struct tdat_span body;

	assert_ok(tdat_reader_section(reader, id, &body));
	return body.size && memmem(body.data, body.size, words, strlen(words));
}

static int new_file(void)
{
	int fd = memfd_create("trace", 0);

	ck_assert_int_ge(fd, 0);
	return fd;
}

/* This closes @fd, and checks for what describe() gave. */
static struct tdat_reader *read_back(int fd)
{
	struct tdat_reader *reader;

	ck_assert_int_eq(lseek(fd, 0, SEEK_SET), 0);
	assert_ok(tdat_reader_open_fd(fd, NULL, &reader));
	close(fd);
	ck_assert(section_has(reader, TDAT_ID_EVENT_FORMATS, "name: tick"));
	ck_assert(section_has(reader, TDAT_ID_KALLSYMS, "T start"));
	ck_assert(section_has(reader, TDAT_ID_USER_SYMBOLS, "1 main"));
	ck_assert_uint_eq(tdat_reader_option(reader, 0)->id, TDAT_ID_UNAME);
	return reader;
}

struct extent {
	uint64_t first[CPUS], last[CPUS], events;
};

/* Where each CPU of @instance starts and ends. No event between may be missing or repeated. */
static struct extent measure(struct tdat_reader *reader, unsigned int instance)
{
	struct extent extent = { 0 };
	const struct tdat_event *event;
	struct tdat_cursor *cursor;
	struct tdat_error *err;

	assert_ok(tdat_cursor_open(reader, NULL, &cursor));
	while (!(err = tdat_cursor_next(cursor, &event)) && event) {
		unsigned int cpu = tdat_event_cpu(event);
		uint64_t time = tdat_event_time(event);

		if (tdat_event_instance(event) != instance)
			continue;
		if (!extent.first[cpu])
			extent.first[cpu] = time;
		else if (time != extent.last[cpu] + steps[cpu])
			ck_abort_msg("CPU %u jumps to %" PRIu64, cpu, time);
		extent.last[cpu] = time;
		extent.events++;
	}
	assert_ok(err);
	tdat_cursor_close(cursor);
	return extent;
}

static struct tdat_writer *start_flight(uint64_t memory, uint64_t duration_ns)
{
	const struct tdat_flight_opts limits = { sizeof(limits), memory, duration_ns };
	struct tdat_writer *writer;

	assert_ok(tdat_writer_create_flight(&limits, &machine, NULL, &writer));
	describe(writer);
	return writer;
}

static struct tdat_reader *save(struct tdat_snapshot *snapshot)
{
	int fd = new_file();

	assert_ok(tdat_snapshot_write_fd(snapshot, fd));
	return read_back(fd);
}

START_TEST(snapshot_starts_where_all_cpus_are_complete)
{
	const uint64_t memory = (40 + 7 * (uint64_t)_i) * KIB;
	struct feeder feeder = { .writer = start_flight(memory, 0) }, taken;
	struct tdat_snapshot *snapshot;
	struct tdat_reader *reader;
	struct extent extent;

	feed_cpu(&feeder, CPUS - 1, 5);
	for (unsigned int round = 1; round <= 40; round++)
		feed_round(&feeder, round);
	feed_cpu(&feeder, 0, feeder.last[0] + 1000);
	assert_ok(tdat_writer_snapshot(feeder.writer, &snapshot));
	taken = feeder;
	for (unsigned int round = 41; round <= 60; round++)
		feed_round(&feeder, round);
	ck_assert_uint_le(feeder.writer->history->memory, memory);
	tdat_writer_close(feeder.writer);

	reader = save(snapshot);
	extent = measure(reader, 0);
	ck_assert_uint_eq(extent.events, tdat_snapshot_totals(snapshot)->events);
	ck_assert_uint_gt(tdat_snapshot_totals(snapshot)->bytes_written, memory / 2);
	ck_assert_uint_eq(tdat_snapshot_shortened_ns(snapshot), 0);
	ck_assert_uint_eq(extent.first[CPUS - 1], 0);
	for (unsigned int cpu = 0; cpu < CPUS - 1; cpu++) {
		ck_assert_uint_eq(extent.last[cpu], taken.last[cpu]);
		for (unsigned int other = 0; other < CPUS - 1; other++)
			ck_assert_uint_gt(extent.first[cpu], extent.first[other] - steps[other]);
	}
	ck_assert(section_has(reader, TDAT_ID_CMDLINES, "1 lasting\n"));
	ck_assert(section_has(reader, TDAT_ID_CMDLINES, " task-39\n"));
	ck_assert(!section_has(reader, TDAT_ID_CMDLINES, " task-9\n"));
	ck_assert(section_has(reader, TDAT_ID_USER_SYMBOLS, " in-round-39.\n"));
	ck_assert(!section_has(reader, TDAT_ID_USER_SYMBOLS, " in-round-9.\n"));
	tdat_reader_close(reader);
	tdat_snapshot_free(snapshot);
}
END_TEST

START_TEST(times_of_other_clocks_cut_nothing)
{
	struct feeder top = { .writer = start_flight(64 * KIB, 0) }, other = top;
	struct tdat_snapshot *snapshot;
	struct tdat_reader *reader;

	assert_ok(tdat_writer_add_instance(top.writer, "other", _i ? "counter" : "local", 0,
					   &other.instance));
	for (unsigned int round = 1; round <= 20; round++)
		feed_round(&top, round);
	feed_cpu(&other, 0, 100);
	assert_ok(tdat_writer_snapshot(top.writer, &snapshot));
	reader = save(snapshot);
	ck_assert_uint_eq(measure(reader, 1).events, _i ? 10 : 0);
	tdat_reader_close(reader);
	tdat_snapshot_free(snapshot);
	tdat_writer_close(top.writer);
}
END_TEST

START_TEST(duration_and_its_cap)
{
	static const struct {
		uint64_t memory, duration_ns;
		bool whole, shortened;
	} cases[] = { { 0, UINT64_MAX, true, false },
		      { 32 * KIB, UINT64_MAX, false, true },
		      { 0, 1, false, false } };
	struct feeder feeder = { .writer = start_flight(cases[_i].memory, cases[_i].duration_ns) };
	struct tdat_snapshot *snapshot;
	struct tdat_reader *reader;

	for (unsigned int round = 1; round <= 20; round++)
		feed_round(&feeder, round);
	assert_ok(tdat_writer_snapshot(feeder.writer, &snapshot));
	reader = save(snapshot);
	ck_assert((measure(reader, 0).first[0] == steps[0]) == cases[_i].whole);
	ck_assert(!!tdat_snapshot_shortened_ns(snapshot) == cases[_i].shortened);
	assert_fails(tdat_writer_finish(feeder.writer), TDAT_ERR_ARGUMENT, "snapshot");
	assert_fails(tdat_writer_rotate(feeder.writer, -1), TDAT_ERR_ARGUMENT, "series");
	tdat_reader_close(reader);
	tdat_snapshot_free(snapshot);
	tdat_writer_close(feeder.writer);
}
END_TEST

static struct tdat_error *append_text(void *buffer, const void *data, size_t size)
{
	tdat_buffer_put(buffer, data, size);
	return NULL;
}

START_TEST(metadata_does_not_grow)
{
	struct feeder feeder = { .writer = start_flight(0, 1) };
	struct tdat_buffer latest = { 0 };
	struct tdat_snapshot *snapshot;
	struct tdat_reader *reader;

	for (unsigned int round = 1; round <= 200; round++) {
		feed_round(&feeder, round);
		assert_ok(tdat_writer_set_latency_text(feeder.writer, 0,
						       text(round < 200 ? "earlier" : "latest")));
	}
	assert_ok(tdat_writer_snapshot(feeder.writer, &snapshot));
	ck_assert_uint_lt(feeder.writer->metadata.size, 2 * KIB);
	reader = save(snapshot);
	ck_assert_uint_lt(tdat_snapshot_totals(snapshot)->bytes_written, 2 * KIB);
	assert_ok(tdat_reader_latency_text(reader, 0, append_text, &latest));
	ck_assert_uint_eq(latest.size, strlen("latest"));
	tdat_buffer_release(&latest);
	tdat_reader_close(reader);
	tdat_snapshot_free(snapshot);
	tdat_writer_close(feeder.writer);
}
END_TEST

START_TEST(series_loses_and_repeats_nothing)
{
	struct feeder feeder = { 0 };
	struct extent before = { 0 };
	int fd = new_file(), next = -1;
	unsigned int round = 0;

	assert_ok(tdat_writer_create_series(fd, &machine, NULL, &feeder.writer));
	describe(feeder.writer);
	for (int file = 1; file <= 4; file++, fd = next) {
		struct tdat_reader *reader;
		struct extent extent;

		for (int i = 0; i < 5; i++)
			feed_round(&feeder, ++round);
		feed_cpu(&feeder, 1, feeder.last[1] + 1000);
		assert_ok(file < 4 ? tdat_writer_rotate(feeder.writer, next = new_file())
				   : tdat_writer_finish(feeder.writer));
		reader = read_back(fd);
		extent = measure(reader, 0);
		for (unsigned int cpu = 0; cpu < CPUS - 1; cpu++) {
			ck_assert_uint_eq(extent.first[cpu], before.last[cpu] + steps[cpu]);
			ck_assert_uint_eq(extent.last[cpu], feeder.last[cpu]);
		}
		ck_assert(section_has(reader, TDAT_ID_CMDLINES, "1 lasting\n"));
		ck_assert(section_has(reader, TDAT_ID_CMDLINES, " task-1\n") == (file == 1));
		ck_assert(section_has(reader, TDAT_ID_USER_SYMBOLS, " in-round-1.") == (file == 1));
		tdat_reader_close(reader);
		before = extent;
	}
	tdat_writer_close(feeder.writer);
}
END_TEST

static size_t count_plain_chunks(int fd)
{
	const struct tdat_open_opts opts = { .size = sizeof(opts), .name = "trace" };
	struct tdat_source *source;
	struct tdat_model *model;
	struct tdat_track *track;
	size_t count = 0;

	ck_assert_int_eq(lseek(fd, 0, SEEK_SET), 0);
	assert_ok(tdat_source_open_fd(fd, &source));
	assert_ok(tdat_model_open(source, &opts, &model));
	track = model->instances.items->tracks.items;
	assert_ok(tdat_model_list_chunks(model, model->instances.items, track));
	tdat_array_for_each(chunk, &track->chunks)
		count += !chunk->extent.compressed;
	tdat_model_free(model);
	return count;
}

/* Copying a chunk is a thousand times less work than this level of compression. */
START_TEST(slow_compression_is_overtaken)
{
	const struct tdat_output_opts opts = { .size = sizeof(opts),
					       .container = TDAT_CONTAINER_STREAM,
					       .level = 19,
					       .threads = 1 + _i,
					       .plain_when_busy = true };
	const uint64_t events = (uint64_t)66 * 64 * EVENTS_PER_PAGE;
	int stream = new_file(), finished = new_file();
	struct feeder feeder = { 0 };
	struct tdat_reader *reader;

	assert_ok(tdat_writer_create_fd(stream, &machine, &opts, &feeder.writer));
	describe(feeder.writer);
	feed_cpu(&feeder, 0, events * steps[0]);
	assert_ok(tdat_writer_finish(feeder.writer));
	tdat_writer_close(feeder.writer);
	ck_assert_uint_gt(count_plain_chunks(stream), 0);

	reader = read_back(stream);
	assert_ok(tdat_convert_fd(reader, finished, NULL));
	tdat_reader_close(reader);
	ck_assert_uint_eq(count_plain_chunks(finished), 0);
	reader = read_back(finished);
	ck_assert_uint_eq(measure(reader, 0).events, events);
	tdat_reader_close(reader);
}
END_TEST

START_TEST(mirror_has_all_and_kept_pages_outlast_the_limits)
{
	const uint64_t kept_from = 1000000;
	struct feeder feeder = { .writer = start_flight(KIB, _i) };
	struct tdat_snapshot *snapshot;
	struct tdat_reader *reader;
	struct extent extent;
	int mirror = new_file();

	assert_ok(tdat_writer_mirror_fd(feeder.writer, mirror));
	assert_ok(tdat_writer_keep_from(feeder.writer, kept_from));
	for (unsigned int round = 1; round <= 40; round++)
		feed_round(&feeder, round);
	assert_ok(tdat_writer_mirror_fd(feeder.writer, -1));
	assert_ok(tdat_writer_snapshot(feeder.writer, &snapshot));

	reader = read_back(mirror);
	ck_assert(!tdat_reader_info(reader)->unfinished);
	ck_assert(section_has(reader, TDAT_ID_CMDLINES, " task-9\n"));
	ck_assert_uint_eq(measure(reader, 0).events, tdat_writer_totals(feeder.writer)->events);
	tdat_reader_close(reader);

	reader = save(snapshot);
	extent = measure(reader, 0);
	ck_assert_uint_le(extent.first[0], kept_from);
	ck_assert_uint_gt(extent.first[0], kept_from / 2);
	ck_assert_uint_eq(extent.last[0], feeder.last[0]);
	tdat_reader_close(reader);
	tdat_snapshot_free(snapshot);
	tdat_writer_close(feeder.writer);
}
END_TEST

static struct tdat_writer *start_flight_in(int fd, uint64_t memory)
{
	const struct tdat_flight_opts limits = { .size = sizeof(limits), .memory = memory };
	struct tdat_writer *writer;

	assert_ok(tdat_writer_create_flight_fd(fd, &limits, &machine, NULL, &writer));
	describe(writer);
	return writer;
}

static uint64_t room_taken(int fd)
{
	struct stat file;

	ck_assert_int_eq(fstat(fd, &file), 0);
	return (uint64_t)file.st_blocks * 512;
}

/* This closes @history. */
static struct tdat_reader *recover(int history)
{
	const struct tdat_open_opts salvage = { .size = sizeof(salvage), .salvage = true };
	struct tdat_snapshot *snapshot;
	struct tdat_reader *reader;
	int stream = new_file();

	assert_ok(tdat_snapshot_open_fd(history, &snapshot));
	close(history);
	assert_ok(tdat_snapshot_write_fd(snapshot, stream));
	tdat_snapshot_free(snapshot);
	ck_assert_int_eq(lseek(stream, 0, SEEK_SET), 0);
	assert_ok(tdat_reader_open_fd(stream, &salvage, &reader));
	close(stream);
	return reader;
}

START_TEST(history_outlives_its_writer)
{
	int history = new_file();
	struct feeder feeder = { .writer = start_flight_in(history, 100 * KIB) };
	struct tdat_snapshot *snapshot;
	struct tdat_reader *reader;
	struct extent live, left;
	uint64_t watermark;

	for (unsigned int round = 1; round <= 40; round++)
		feed_round(&feeder, round);
	assert_ok(tdat_writer_snapshot(feeder.writer, &snapshot));
	live = measure(reader = save(snapshot), 0);
	tdat_reader_close(reader);
	tdat_snapshot_free(snapshot);
	feed_cpu(&feeder, 0, feeder.last[0] + 1000);
	tdat_writer_close(feeder.writer);

	left = measure(reader = recover(history), 0);
	ck_assert_uint_gt(left.first[0], 50000);
	ck_assert_mem_eq(&left, &live, sizeof(left));
	ck_assert(section_has(reader, TDAT_ID_KALLSYMS, "T start"));
	ck_assert(section_has(reader, TDAT_ID_CMDLINES, " task-40\n"));
	ck_assert(section_has(reader, TDAT_ID_USER_SYMBOLS, "in-round-40."));
	ck_assert(tdat_reader_info(reader)->unfinished);
	assert_ok(tdat_reader_watermark(reader, &watermark));
	ck_assert_uint_eq(watermark, 40 * 50000);
	tdat_reader_close(reader);
}
END_TEST

/* The kill comes at no particular point of a round. */
START_TEST(history_is_whole_whenever_its_writer_is_killed)
{
	const unsigned int rounds = 12 + (unsigned int)_i;
	int history = new_file(), ready[2];
	struct tdat_reader *reader;
	pid_t pid;

	ck_assert_int_eq(pipe(ready), 0);
	if (!(pid = fork())) {
		struct feeder feeder = { .writer = start_flight_in(history, 60 * KIB) };

		for (unsigned int round = 1;; round++) {
			feed_round(&feeder, round);
			if (round == rounds)
				close(ready[1]);
		}
	}
	close(ready[1]);
	ck_assert_int_eq(read(ready[0], &(char){ 0 }, 1), 0);
	close(ready[0]);
	usleep(137 * (unsigned int)_i);
	ck_assert(pid > 0 && !kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);

	ck_assert_uint_ge(measure(reader = recover(history), 0).last[0], rounds * 50000);
	ck_assert(section_has(reader, TDAT_ID_CMDLINES, "1 lasting\n"));
	tdat_reader_close(reader);
}
END_TEST

START_TEST(only_the_history_and_its_snapshots_take_room)
{
	const uint64_t limit = 100 * KIB, slack = 32 * KIB;
	int history = new_file();
	struct feeder feeder = { .writer = start_flight_in(history, limit) };
	struct tdat_snapshot *snapshot;
	struct tdat_reader *reader;
	unsigned int round = 0;

	while (round < 20)
		feed_round(&feeder, ++round);
	assert_ok(tdat_writer_snapshot(feeder.writer, &snapshot));
	while (round < 100)
		feed_round(&feeder, ++round);
	ck_assert_uint_gt(tdat_writer_totals(feeder.writer)->page_bytes, 5 * limit);
	ck_assert_int_lt(lseek(history, 0, SEEK_END), (off_t)(2 * limit + slack));
	ck_assert_uint_eq(measure(reader = save(snapshot), 0).last[0], 20 * 50000);
	tdat_reader_close(reader);
	tdat_snapshot_free(snapshot);
	feed_round(&feeder, ++round);
	ck_assert_uint_lt(room_taken(history), limit + slack);
	tdat_writer_close(feeder.writer);
	close(history);
}
END_TEST

static rlim_t limit_files(rlim_t size)
{
	struct rlimit limit;
	rlim_t before;

	ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
	before = limit.rlim_cur;
	limit.rlim_cur = size;
	ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
	return before;
}

static void count_warning(void *count, const struct tdat_error *warning)
{
	ck_assert_ptr_nonnull(strstr(tdat_error_message(warning), "no longer fits"));
	++*(int *)count;
}

/* In the second case, a snapshot keeps the file's oldest chunks from making room for a while. */
START_TEST(full_file_shortens_only_what_outlives_the_writer)
{
	int history = new_file(), warnings = 0;
	const struct tdat_output_opts opts = { .size = sizeof(opts),
					       .on_warning = count_warning,
					       .context = &warnings };
	struct tdat_snapshot *snapshot = NULL;
	struct feeder feeder = { 0 };
	struct tdat_reader *reader;
	struct extent extent;
	rlim_t usual;

	signal(SIGXFSZ, SIG_IGN);
	usual = limit_files(128 * KIB);
	assert_ok(tdat_writer_create_flight_fd(history, NULL, &machine, &opts, &feeder.writer));
	describe(feeder.writer);
	for (unsigned int round = 1; round <= 60; round++) {
		feed_round(&feeder, round);
		if (_i && round == 2)
			assert_ok(tdat_writer_snapshot(feeder.writer, &snapshot));
		if (round == 30)
			tdat_snapshot_free(snapshot);
	}
	limit_files(usual);
	ck_assert_int_eq(warnings, 1);
	assert_ok(tdat_writer_snapshot(feeder.writer, &snapshot));
	extent = measure(reader = save(snapshot), 0);
	ck_assert_uint_eq(extent.events, tdat_writer_totals(feeder.writer)->events);
	tdat_reader_close(reader);
	tdat_snapshot_free(snapshot);
	tdat_writer_close(feeder.writer);

	extent = measure(reader = recover(history), 0);
	ck_assert_uint_gt(extent.first[0], 30 * 50000);
	ck_assert_uint_lt(extent.first[0], 58 * 50000);
	ck_assert_uint_eq(extent.last[0], feeder.last[0]);
	ck_assert(section_has(reader, TDAT_ID_CMDLINES, " task-60\n"));
	tdat_reader_close(reader);
}
END_TEST

START_TEST(history_without_a_file_raises_no_sigxfsz)
{
	const rlim_t usual = limit_files(64 * KIB);
	struct feeder feeder = { .writer = start_flight(0, 0) };

	signal(SIGXFSZ, SIG_DFL);
	for (unsigned int round = 1; round <= 20; round++)
		feed_round(&feeder, round);
	limit_files(usual);
	ck_assert_uint_gt(feeder.writer->history->memory, 64 * KIB);
	tdat_writer_close(feeder.writer);
}
END_TEST

/* Any byte of the commit, or at the start of a list's last piece, may be wrong. */
START_TEST(damaged_history_is_an_error_at_worst)
{
	int history = new_file(), sink = open("/dev/null", O_WRONLY);
	struct feeder feeder = { .writer = start_flight_in(history, 16 * KIB) };
	unsigned int errors = 0;
	uint64_t start;

	for (unsigned int round = 1; round <= 4; round++)
		feed_round(&feeder, round);
	start = _i ? feeder.writer->history->journal.lists[_i - 1].last_offset : 0;
	tdat_writer_close(feeder.writer);
	for (off_t at = (off_t)start; at < (off_t)start + 100; at++) {
		struct tdat_snapshot *snapshot = NULL;
		struct tdat_error *err;
		uint8_t byte, wrong;

		ck_assert_int_eq(pread(history, &byte, 1, at), 1);
		wrong = byte ^ 0x41;
		ck_assert_int_eq(pwrite(history, &wrong, 1, at), 1);
		err = tdat_snapshot_open_fd(history, &snapshot)
			      ?: tdat_snapshot_write_fd(snapshot, sink);
		errors += err != NULL;
		tdat_error_free(err);
		tdat_snapshot_free(snapshot);
		ck_assert_int_eq(pwrite(history, &byte, 1, at), 1);
	}
	ck_assert_uint_gt(errors, 10);
	close(history);
	close(sink);
}
END_TEST

/* A file that is open for appending takes no splice. */
START_TEST(spliced_pages_keep_their_place)
{
	const struct tdat_output_opts opts = { .size = sizeof(opts),
					       .container = TDAT_CONTAINER_STREAM };
	struct raw_page page = { .layout = { PAGE, 8, TDAT_HOST_BIG_ENDIAN, false } };
	int stream = new_file(), ends[2];
	struct feeder feeder = { 0 };
	struct tdat_reader *reader;

	ck_assert_int_eq(fcntl(stream, F_SETFL, _i ? O_APPEND : 0) | pipe(ends), 0);
	assert_ok(tdat_writer_create_fd(stream, &machine, &opts, &feeder.writer));
	describe(feeder.writer);
	feed_cpu(&feeder, 0, 1000);
	raw_page_begin(&page, feeder.last[0]);
	raw_page_event(&page, steps[0], 1, 0, 8);
	raw_page_end(&page, 0, 0);
	feeder.last[0] += steps[0];
	ck_assert_int_eq(write(ends[1], page.bytes.data, PAGE), PAGE);
	assert_ok(tdat_writer_splice_pages(feeder.writer, 0, 0, ends[0], PAGE));
	feed_cpu(&feeder, 0, 2000);
	assert_ok(tdat_writer_finish(feeder.writer));
	tdat_writer_close(feeder.writer);

	ck_assert_uint_eq(count_plain_chunks(stream), 1);
	ck_assert_uint_eq(measure(reader = read_back(stream), 0).events, 2000 / steps[0]);
	tdat_reader_close(reader);
	tdat_buffer_release(&page.bytes);
	close(ends[0]);
	close(ends[1]);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, mirror_has_all_and_kept_pages_outlast_the_limits, 0, 2);
	tcase_add_loop_test(tests, snapshot_starts_where_all_cpus_are_complete, 0, 6);
	tcase_add_loop_test(tests, times_of_other_clocks_cut_nothing, 0, 2);
	tcase_add_loop_test(tests, duration_and_its_cap, 0, 3);
	tcase_add_test(tests, history_outlives_its_writer);
	tcase_add_loop_test(tests, history_is_whole_whenever_its_writer_is_killed, 0, 10);
	tcase_add_test(tests, only_the_history_and_its_snapshots_take_room);
	tcase_add_loop_test(tests, damaged_history_is_an_error_at_worst, 0, 4);
	tcase_add_loop_test(tests, full_file_shortens_only_what_outlives_the_writer, 0, 2);
	tcase_add_test(tests, history_without_a_file_raises_no_sigxfsz);
	tcase_add_loop_test(tests, spliced_pages_keep_their_place, 0, 2);
	tcase_add_test(tests, metadata_does_not_grow);
	tcase_add_test(tests, series_loses_and_repeats_nothing);
	tcase_add_loop_test(tests, slow_compression_is_overtaken, 0, 2);
}
