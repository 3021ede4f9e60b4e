// SPDX-License-Identifier: MIT
/* Recording to a file. Until the file is whole and durable, FILE.part holds the recording. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli.h"
#include "progress.h"
#include "record/sink.h"
#include "util.h"

#define PART_SUFFIX ".part"

struct file_sink {
	struct sink sink;
	struct tdat_writer *writer;
	struct file_sink_opts opts;
	int part_fd;
	bool finished;
	char *part_path;
};

static struct file_sink *to_file(struct sink *sink)
{
	return (struct file_sink *)sink;
}

static struct tdat_error *file_begin(struct sink *sink, const struct tdat_machine *machine,
				     struct tdat_writer **writer)
{
	struct file_sink *file = to_file(sink);
	const struct tdat_output_opts opts = {
		.size = sizeof(opts),
		.container = TDAT_CONTAINER_STREAM,
		.compression = file->opts.compression,
		.plain_when_busy = true,
		.on_warning = cli_show_warning,
	};
	struct tdat_error *err =
		tdat_writer_create_fd(file->part_fd, machine, &opts, &file->writer);

	*writer = file->writer;
	return err;
}

static struct tdat_error *convert_part(const struct file_sink *file)
{
	struct progress progress;
	const struct tdat_open_opts open_opts = {
		.size = sizeof(open_opts),
		.name = file->part_path,
		.on_warning = cli_show_warning,
	};
	const struct tdat_output_opts output_opts = {
		.size = sizeof(output_opts),
		.container = file->opts.container,
		.compression = file->opts.compression,
		.sync = true,
		.on_warning = cli_show_warning,
		.on_progress = progress_update,
		.context = &progress,
	};
	struct tdat_reader *reader;
	struct tdat_error *err;

	/* The descriptor serves even if the traced command has removed the name. */
	if (lseek(file->part_fd, 0, SEEK_SET) < 0)
		return tdat_error_system(errno, "cannot read %s", file->part_path);
	if ((err = tdat_reader_open_fd(file->part_fd, &open_opts, &reader)))
		return err;
	progress_start(&progress, "finishing");
	err = tdat_convert(reader, file->opts.path, &output_opts);
	tdat_reader_close(reader);
	return err;
}

static struct tdat_error *file_finish(struct sink *sink, struct tdat_writer_totals *totals)
{
	struct file_sink *file = to_file(sink);
	struct tdat_error *err;
	struct stat status;

	if ((err = tdat_writer_finish(file->writer)))
		return err;
	*totals = *tdat_writer_totals(file->writer);
	tdat_writer_close(file->writer);
	file->writer = NULL;
	if ((err = convert_part(file)))
		return err;
	file->finished = true;
	if (!stat(file->opts.path, &status))
		totals->bytes_written = (uint64_t)status.st_size;
	return NULL;
}

/* If ours was removed meanwhile, the name may have gone to another recording. */
static bool part_has_its_name(const struct file_sink *file)
{
	struct stat ours, named;

	return !fstat(file->part_fd, &ours) && !stat(file->part_path, &named) &&
	       ours.st_dev == named.st_dev && ours.st_ino == named.st_ino;
}

static void dispose_of_part(const struct file_sink *file, bool keep)
{
	if (!part_has_its_name(file))
		return;
	if (keep)
		cli_message("what was recorded is in %s; finish it with: "
			    "tdat recover -i %s -o ELSEWHERE",
			    file->part_path, file->part_path);
	else if (unlink(file->part_path))
		cli_warning("cannot remove %s: %s", file->part_path, strerror(errno));
}

static void file_close(struct sink *sink, bool keep)
{
	struct file_sink *file = to_file(sink);

	tdat_writer_close(file->writer);
	dispose_of_part(file, keep && !file->finished);
	close(file->part_fd);
	free(file->part_path);
	free(file);
}

static struct tdat_error *refuse_unfinished(const char *path)
{
	return tdat_error_new(TDAT_ERR_ARGUMENT,
			      "%s holds an unfinished recording: save it with tdat recover and "
			      "remove it, or choose another name with -o",
			      path);
}

/* Better to learn now than when the recording is over that it cannot take its name. */
static struct tdat_error *check_destination(const struct file_sink_opts *opts)
{
	const char *path = opts->path, *suffix = strrchr(path, '.');
	AUTO_FREE char *directory = strndup(path, (size_t)(basename(path) - path));
	struct stat status;

	if (!directory)
		return out_of_memory();
	if (!stat(path, &status)) {
		if (!S_ISREG(status.st_mode))
			return tdat_error_new(TDAT_ERR_ARGUMENT,
					      "cannot record to %s: not a regular file", path);
		if (suffix && !strcmp(suffix, PART_SUFFIX))
			return refuse_unfinished(path);
	}
	/* Otherwise, creating the .part file is the test. */
	if (opts->temp_directory &&
	    faccessat(AT_FDCWD, *directory ? directory : ".", W_OK | X_OK, AT_EACCESS))
		return tdat_error_system(errno, "cannot create %s", path);
	return NULL;
}

static struct tdat_error *create_part(struct file_sink *file)
{
	struct tdat_error *err = check_destination(&file->opts);

	if (err)
		return err;
	file->part_fd = open(file->part_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (file->part_fd >= 0)
		return NULL;
	if (errno == EEXIST)
		return refuse_unfinished(file->part_path);
	return tdat_error_system(errno, "cannot create %s", file->part_path);
}

static char *name_part(const struct file_sink_opts *opts)
{
	const char *directory = opts->temp_directory;
	char *path;
	int length = directory
			     ? asprintf(&path, "%s/%s" PART_SUFFIX, directory, basename(opts->path))
			     : asprintf(&path, "%s" PART_SUFFIX, opts->path);

	return length < 0 ? NULL : path;
}

struct tdat_error *sink_open_file(const struct file_sink_opts *opts, struct sink **sink)
{
	static const struct sink_ops ops = {
		.begin = file_begin,
		.finish = file_finish,
		.close = file_close,
	};
	struct file_sink *file = malloc(sizeof(*file));
	struct tdat_error *err;

	if (!file)
		return out_of_memory();
	*file = (struct file_sink){ .sink.ops = &ops, .opts = *opts, .part_path = name_part(opts) };
	if ((err = file->part_path ? create_part(file) : out_of_memory())) {
		free(file->part_path);
		free(file);
		return err;
	}
	*sink = &file->sink;
	return NULL;
}
