// SPDX-License-Identifier: MIT
#include "commands/recover/cpu-files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/traces/head.h"
#include "cli/util.h"
#include "record/metadata/metadata.h"
#include "system/clock.h"

#define CPU_MARK ".cpu"
#define MAX_CPU 8191
#define NS_PER_SECOND 1000000000

/* A sink, so that the recorder's code can describe the running kernel to it. */
struct joint {
	struct sink sink;
	const struct conversion *conversion;
	char **paths;
	unsigned int cpu_count;
	uint32_t page_size;
	struct tdat_writer *writer;
	const char *of_earlier_boot; /* one of the paths */
	bool damaged;
};

/* The N of NAME.cpuN, or -1. */
static int number_in(const char *path)
{
	const char *mark = strrchr(path, '.');
	struct tdat_error *err;
	long long cpu = -1;

	if (!mark || strncmp(mark, CPU_MARK, strlen(CPU_MARK)) != 0)
		return -1;
	err = parse_number(mark + strlen(CPU_MARK), 0, MAX_CPU, &cpu);
	tdat_error_free(err);
	return err ? -1 : (int)cpu;
}

bool is_cpu_file(const char *path)
{
	return number_in(path) >= 0;
}

/* A shell's glob puts cpu10 before cpu2, so the name counts for more than the position. */
static unsigned int cpu_of(const struct joint *joint, unsigned int position)
{
	int named = number_in(joint->paths[position]);

	return named < 0 ? position : (unsigned int)named;
}

static struct tdat_error *check_paths(struct joint *joint)
{
	struct stat output, file;
	bool output_exists = !stat(joint->conversion->output, &output);
	const time_t boot = time(NULL) - (time_t)(clock_now_ns(CLOCK_BOOTTIME) / NS_PER_SECOND);

	for (unsigned int i = 0; joint->paths[i]; i++) {
		const char *path = joint->paths[i];

		if (stat(path, &file))
			return tdat_error_system(errno, "%s", path);
		if (file.st_mtime < boot)
			joint->of_earlier_boot = path;
		if (output_exists && file.st_dev == output.st_dev && file.st_ino == output.st_ino)
			return tdat_error_new(TDAT_ERR_ARGUMENT, "%s is an input itself", path);
		for (unsigned int other = 0; other < i; other++)
			if (cpu_of(joint, other) == cpu_of(joint, i))
				return tdat_error_new(TDAT_ERR_ARGUMENT,
						      "%s and %s are both of CPU %u",
						      joint->paths[other], path, cpu_of(joint, i));
		if (cpu_of(joint, i) >= joint->cpu_count)
			joint->cpu_count = cpu_of(joint, i) + 1;
	}
	return NULL;
}

static void note_damage(void *context, const struct tdat_error *warning)
{
	struct joint *joint = context;

	joint->damaged |= tdat_error_code(warning) == TDAT_ERR_DAMAGED;
	cli_show_warning(NULL, warning);
}

static struct tdat_error *begin(struct sink *sink, const struct tdat_machine *described,
				struct tdat_writer **writer)
{
	struct joint *joint = (struct joint *)sink;
	struct tdat_output_opts opts = joint->conversion->opts;
	struct tdat_machine machine = *described;
	struct tdat_error *err;

	opts.on_warning = note_damage;
	opts.context = joint;
	if (machine.cpu_count < joint->cpu_count)
		machine.cpu_count = joint->cpu_count;
	joint->page_size = machine.page_size;
	err = tdat_writer_create(joint->conversion->output, &machine, &opts, &joint->writer);
	*writer = joint->writer;
	return err;
}

static struct tdat_error *describe_as_head(struct tdat_reader *head, struct sink *sink)
{
	struct tdat_machine machine;
	struct tdat_writer *writer;

	return head_describe_machine(head, &machine)
		       ?: begin(sink, &machine, &writer) ?: head_copy_sections(head, writer);
}

static struct tdat_error *describe(struct joint *joint, const struct kernel_copy *copy)
{
	struct tdat_reader *head = joint->conversion->input.reader;

	if (head)
		return describe_as_head(head, &joint->sink);
	if (copy->tracefs)
		return describe_as_copy(copy, &joint->sink);
	if (!joint->of_earlier_boot)
		return metadata_describe_kernel(&joint->sink, copy->kallsyms);
	cli_warning("%s is older than this boot, which can tell only the formats of events: "
		    "for names, give any trace of that boot with -i",
		    joint->of_earlier_boot);
	return describe_earlier_boot(copy->kallsyms, &joint->sink);
}

static struct tdat_error *add_pages(struct joint *joint, unsigned int position)
{
	const char *path = joint->paths[position];
	TDAT_AUTO(tdat_freep) void *page = malloc(joint->page_size);
	FILE *file = page ? fopen(path, "rbe") : NULL;
	struct tdat_error *err = NULL;
	size_t got = 0;

	if (!file)
		return tdat_error_system(errno, "%s", path);
	while (!err && (got = fread(page, 1, joint->page_size, file)) == joint->page_size)
		err = tdat_writer_add_pages(joint->writer, 0, cpu_of(joint, position),
					    (struct tdat_span){ page, got });
	if (!err && ferror(file)) {
		err = tdat_error_system(errno, "%s", path);
	} else if (!err && got) {
		cli_warning("%s ends inside a page, whose %zu bytes are left out", path, got);
		joint->damaged = true;
	}
	fclose(file);
	return err;
}

static bool is_trace(const char *path)
{
	const struct tdat_open_opts opts = { .size = sizeof(opts), .salvage = true };
	struct tdat_reader *reader;
	struct tdat_error *err = tdat_reader_open(path, &opts, &reader);

	tdat_error_free(err);
	if (!err)
		tdat_reader_close(reader);
	return !err;
}

/* A file without the name of a CPU's may be anything. An empty one stands for an idle CPU. */
static struct tdat_error *add_file(struct joint *joint, unsigned int position)
{
	const struct tdat_writer_totals *totals = tdat_writer_totals(joint->writer);
	const char *path = joint->paths[position];
	struct tdat_error *err;
	struct stat file;
	uint64_t before;

	if (is_cpu_file(path) || stat(path, &file) || !file.st_size)
		return add_pages(joint, position);
	if (is_trace(path))
		return tdat_error_new(TDAT_ERR_ARGUMENT, "%s is not a CPU's data: it is a trace",
				      path);
	if ((err = tdat_writer_flush(joint->writer, 0)))
		return err;
	before = totals->events;
	if ((err = add_pages(joint, position)) || (err = tdat_writer_flush(joint->writer, 0)) ||
	    totals->events > before)
		return err;
	return tdat_error_new(TDAT_ERR_NOT_A_TRACE, "%s is not a CPU's data: it holds no events",
			      path);
}

struct tdat_error *join_cpu_files(const struct conversion *conversion,
				  const struct kernel_copy *copy, bool *damaged)
{
	static const struct sink_ops ops = { .begin = begin };
	char **paths = conversion->operands;
	struct joint joint = { .sink.ops = &ops, .conversion = conversion, .paths = paths };
	struct tdat_error *err = check_paths(&joint) ?: describe(&joint, copy);

	for (unsigned int i = 0; !err && paths[i]; i++)
		err = add_file(&joint, i);
	if (!err)
		err = tdat_writer_flush(joint.writer, 0);
	if (!err && *paths && !tdat_writer_totals(joint.writer)->events)
		err = tdat_error_new(TDAT_ERR_NOT_FOUND, "the files of the CPUs hold no events");
	if (!err)
		err = tdat_writer_finish(joint.writer);
	tdat_writer_close(joint.writer);
	*damaged = joint.damaged;
	return err;
}
