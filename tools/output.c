// SPDX-License-Identifier: MIT
#include "output.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

static struct tdat_error *write_error(int errnum)
{
	return tdat_error_system(errnum, "cannot write to standard output");
}

struct tdat_error *output_flush(void)
{
	if (fflush(stdout))
		return write_error(errno);
	return ferror(stdout) ? write_error(EIO) : NULL;
}

struct tdat_error *output_write(void *context, const void *data, size_t size)
{
	struct pollfd writable = { .fd = STDOUT_FILENO, .events = POLLOUT };
	struct tdat_error *err = output_flush();
	const char *next = data;

	while (!err && size) {
		ssize_t written = write(STDOUT_FILENO, next, size);

		if (written >= 0) {
			next += written;
			size -= (size_t)written;
		} else if (errno == EAGAIN) {
			/* Another program made our pipe or terminal non-blocking. */
			poll(&writable, 1, -1);
		} else if (errno != EINTR) {
			err = write_error(errno);
		}
	}
	return err;
}
