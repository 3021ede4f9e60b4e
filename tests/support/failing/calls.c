// SPDX-License-Identifier: MIT
#include "calls.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Calls to go until the one that fails; 0 if none will. */
static atomic_uint countdown;

static bool fails_now(int errnum)
{
	unsigned int left = countdown;

	while (left && !atomic_compare_exchange_weak(&countdown, &left, left - 1))
		;
	if (left != 1)
		return false;
	errno = errnum;
	return true;
}

/* mk/test.mk finds the names to wrap in the lines that start with WRAP. */
#define WRAP(name, type, failure, errnum, parameters, arguments)              \
	type real_##name parameters __asm__("__real_" #name);                 \
	type wrap_##name parameters __asm__("__wrap_" #name);                 \
	type wrap_##name parameters                                           \
	{                                                                     \
		return fails_now(errnum) ? (failure) : real_##name arguments; \
	}

/* clang-format off */
WRAP(malloc, void *, NULL, ENOMEM, (size_t size), (size))
WRAP(calloc, void *, NULL, ENOMEM, (size_t count, size_t size), (count, size))
WRAP(realloc, void *, NULL, ENOMEM, (void *old, size_t size), (old, size))
WRAP(reallocarray, void *, NULL, ENOMEM, (void *old, size_t n, size_t size), (old, n, size))
WRAP(aligned_alloc, void *, NULL, ENOMEM, (size_t align, size_t size), (align, size))
WRAP(strdup, char *, NULL, ENOMEM, (const char *text), (text))
WRAP(strndup, char *, NULL, ENOMEM, (const char *text, size_t size), (text, size))
WRAP(vasprintf, int, -1, ENOMEM, (char **out, const char *text, va_list list), (out, text, list))
WRAP(tsearch, void *, NULL, ENOMEM, (void *key, void **root, __compar_fn_t by), (key, root, by))
WRAP(open_memstream, FILE *, NULL, ENOMEM, (char **text, size_t *size), (text, size))
WRAP(ZSTD_createCCtx, void *, NULL, ENOMEM, (void), ())
WRAP(ZSTD_createDCtx, void *, NULL, ENOMEM, (void), ())
WRAP(read, ssize_t, -1, EIO, (int fd, void *data, size_t size), (fd, data, size))
WRAP(pread64, ssize_t, -1, EIO, (int fd, void *data, size_t n, off_t at), (fd, data, n, at))
WRAP(write, ssize_t, -1, ENOSPC, (int fd, void *data, size_t size), (fd, data, size))
WRAP(pwrite64, ssize_t, -1, ENOSPC, (int fd, void *data, size_t n, off_t at), (fd, data, n, at))
WRAP(rename, int, -1, EIO, (const char *from, const char *to), (from, to))
/* clang-format on */

int wrap_asprintf(char **out, const char *format, ...) __asm__("__wrap_asprintf");

int wrap_asprintf(char **out, const char *format, ...)
{
	va_list list;
	int length;

	va_start(list, format);
	length = wrap_vasprintf(out, format, list);
	va_end(list);
	return length;
}

void fail_call(unsigned int number)
{
	countdown = number;
}

bool stop_failing(void)
{
	bool reached = !countdown;

	countdown = 0;
	return reached;
}
