// SPDX-License-Identifier: MIT
/* A source over a descriptor. It uses pread(), as a mapped file that shrinks raises SIGBUS. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "codec/fd.h"
#include "codec/source.h"

#define SPOOL_PIECE_SIZE (256 * KIB)

struct fd_source {
	struct tdat_source source;
	int fd;
};

static struct tdat_error *fd_read(struct tdat_source *source, uint64_t offset, void *to,
				  size_t size)
{
	int fd = container_of(source, struct fd_source, source)->fd;

	for (size_t done = 0; done < size;) {
		ssize_t got = pread(fd, (char *)to + done, size - done, (off_t)(offset + done));

		if (got > 0)
			done += (size_t)got;
		else if (got == 0)
			return tdat_error_new(TDAT_ERR_TRUNCATED,
					      "the file has shrunk: it no longer reaches %#" PRIx64,
					      offset + done);
		else if (errno != EINTR)
			return tdat_error_system(errno, "cannot read at %#" PRIx64, offset + done);
	}
	return NULL;
}

static void fd_close(struct tdat_source *source)
{
	struct fd_source *file = container_of(source, struct fd_source, source);

	tdat_fd_closep(&file->fd);
	free(file);
}

static const struct tdat_source_ops fd_ops = { .read = fd_read, .close = fd_close };

static struct tdat_error *spool(struct fd_source *file, int from)
{
	TDAT_AUTO(tdat_freep) void *piece = malloc(SPOOL_PIECE_SIZE);
	struct tdat_error *err;
	ssize_t got;

	if (!piece)
		return tdat_error_nomem();
	if ((err = tdat_fd_open_scratch(NULL, &file->fd)))
		return err;
	while ((got = read(from, piece, SPOOL_PIECE_SIZE)) != 0) {
		if (got < 0 && tdat_fd_can_retry(from, POLLIN))
			continue;
		if (got < 0)
			return tdat_error_system(errno, "cannot read");
		if ((err = tdat_fd_write(file->fd, (struct tdat_span){ piece, (size_t)got })))
			return tdat_error_prefix(err, "temporary copy");
		file->source.size += (uint64_t)got;
	}
	return NULL;
}

static struct tdat_error *attach(struct fd_source *file, int fd)
{
	struct stat status;

	if (fstat(fd, &status) < 0)
		return tdat_error_system(errno, "cannot read");
	if (S_ISDIR(status.st_mode))
		return tdat_error_new(TDAT_ERR_NOT_A_TRACE,
				      "this is a folder; name a trace file in it");
	/* The trace starts where the descriptor stands, and files in /proc state no size. */
	if (!S_ISREG(status.st_mode) || status.st_size == 0 || lseek(fd, 0, SEEK_CUR) != 0)
		return spool(file, fd);
	file->source.size = (uint64_t)status.st_size;
	file->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return file->fd < 0 ? tdat_error_system(errno, "cannot open") : NULL;
}

struct tdat_error *tdat_source_open_fd(int fd, struct tdat_source **source)
{
	struct fd_source *file = malloc(sizeof(*file));
	struct tdat_error *err;

	if (!file)
		return tdat_error_nomem();
	*file = (struct fd_source){ .source.ops = &fd_ops, .fd = -1 };
	if ((err = attach(file, fd))) {
		fd_close(&file->source);
		return err;
	}
	*source = &file->source;
	return NULL;
}
