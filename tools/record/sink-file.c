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

struct file_sink {
	struct sink sink;
	struct tdat_writer *writer;
	const char *path;
	int part_fd;
	bool finished;
	char part_path[];
};

static struct file_sink *to_file(struct sink *sink)
{
	return (struct file_sink *)sink;
}

static struct tdat_error *file_begin(struct sink *sink, const struct tdat_machine *machine,
				     struct tdat_writer **writer)
{
	const struct tdat_output_opts opts = {
		.size = sizeof(opts),
		.container = TDAT_CONTAINER_STREAM,
		.on_warning = cli_show_warning,
	};
	struct file_sink *file = to_file(sink);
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
		.container = TDAT_CONTAINER_V7,
		.compression = TDAT_COMPRESSION_ZSTD,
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
	err = tdat_convert(reader, file->path, &output_opts);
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
	if (!stat(file->path, &status))
		totals->bytes_written = (uint64_t)status.st_size;
	return NULL;
}

static void file_close(struct sink *sink, bool keep)
{
	struct file_sink *file = to_file(sink);

	tdat_writer_close(file->writer);
	close(file->part_fd);
	if (keep && !file->finished)
		cli_message(
			"what was recorded is in %s; finish it with: tdat convert -i %s -o FILE",
			file->part_path, file->part_path);
	else if (unlink(file->part_path) && errno != ENOENT)
		cli_warning("cannot remove %s: %s", file->part_path, strerror(errno));
	free(file);
}

static struct tdat_error *create_part(struct file_sink *file)
{
	struct stat status;

	/* Better to learn this now than when the recording is over. */
	if (!stat(file->path, &status) && !S_ISREG(status.st_mode))
		return tdat_error_new(TDAT_ERR_ARGUMENT, "cannot record to %s: not a regular file",
				      file->path);
	file->part_fd = open(file->part_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (file->part_fd >= 0)
		return NULL;
	if (errno != EEXIST)
		return tdat_error_system(errno, "cannot create %s", file->part_path);
	return tdat_error_new(TDAT_ERR_ARGUMENT,
			      "%s holds an unfinished recording: save it with tdat convert and "
			      "remove it, or choose another name with -o",
			      file->part_path);
}

struct tdat_error *sink_open_file(const char *path, struct sink **sink)
{
	static const struct sink_ops ops = { file_begin, file_finish, file_close };
	size_t part_size = strlen(path) + sizeof(".part");
	struct file_sink *file = calloc(1, sizeof(*file) + part_size);
	struct tdat_error *err;

	if (!file)
		return out_of_memory();
	file->sink.ops = &ops;
	file->path = path;
	snprintf(file->part_path, part_size, "%s.part", path);
	if ((err = create_part(file)))
		free(file);
	else
		*sink = &file->sink;
	return err;
}
