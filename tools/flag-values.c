// SPDX-License-Identifier: MIT
/* The kinds of value that the flags of several commands take. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "flags.h"

#define MAX_THREADS 1024

struct tdat_error *parse_number(const char *text, long long min, long long max, long long *number)
{
	long long value;
	char *end;

	errno = 0;
	value = strtoll(text, &end, 10);
	if (errno || end == text || *end || value < min || value > max)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "'%s' is not a number from %lld to %lld",
				      text, min, max);
	*number = value;
	return NULL;
}

struct tdat_error *flag_set_true(void *target, const char *value)
{
	*(bool *)target = true;
	return NULL;
}

struct tdat_error *flag_set_string(void *target, const char *value)
{
	*(const char **)target = value;
	return NULL;
}

struct tdat_error *flag_set_threads(void *target, const char *value)
{
	long long threads = 0;
	struct tdat_error *err = parse_number(value, 1, MAX_THREADS, &threads);

	*(unsigned int *)target = (unsigned int)threads;
	return err;
}

struct tdat_error *flag_set_container(void *target, const char *value)
{
	enum tdat_container *container = target;

	if (strcmp(value, "6") == 0)
		*container = TDAT_CONTAINER_V6;
	else if (strcmp(value, "7") == 0)
		*container = TDAT_CONTAINER_V7;
	else
		return tdat_error_new(TDAT_ERR_ARGUMENT, "'%s' is not 6 or 7", value);
	return NULL;
}

struct tdat_error *flag_set_compression(void *target, const char *value)
{
	enum tdat_compression *compression = target;

	/* The library's default is the best codec that the file version has. */
	if (strcmp(value, "any") == 0)
		*compression = 0;
	else if (strcmp(value, "zstd") == 0)
		*compression = TDAT_COMPRESSION_ZSTD;
	else if (strcmp(value, "zlib") == 0)
		*compression = TDAT_COMPRESSION_ZLIB;
	else if (strcmp(value, "none") == 0)
		*compression = TDAT_COMPRESSION_NONE;
	else
		return tdat_error_new(TDAT_ERR_ARGUMENT, "'%s' is not zstd, zlib, none or any",
				      value);
	return NULL;
}
