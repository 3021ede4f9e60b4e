// SPDX-License-Identifier: MIT
/* libtracecmd's calls return no message, so that errors go to standard error, by a log level. */
#include <errno.h>
#include <stdio.h>

#include "compat/input.h"

/* It is there if the program uses libtracefs. */
__attribute__((weak, visibility("default"))) void tracefs_set_loglevel(enum tep_loglevel level);

static enum tep_loglevel loglevel = TEP_LOG_CRITICAL;

void tracecmd_set_loglevel(enum tep_loglevel level)
{
	loglevel = level;
	tep_set_loglevel(level);
	if (tracefs_set_loglevel)
		tracefs_set_loglevel(level);
}

void tdat_compat_restore_loglevel(void)
{
	tep_set_loglevel(loglevel);
}

static void show(enum tep_loglevel level, const struct tdat_error *err)
{
	if (level <= loglevel)
		fprintf(stderr, "libtracecmd (tdat): %s\n", tdat_error_message(err));
}

static bool is_damage(const struct tdat_error *err)
{
	return tdat_error_code(err) == TDAT_ERR_TRUNCATED ||
	       tdat_error_code(err) == TDAT_ERR_DAMAGED;
}

void tdat_compat_warn(void *context, const struct tdat_error *warning)
{
	bool is_oddity = tdat_error_code(warning) == TDAT_ERR_UNSUPPORTED ||
			 tdat_error_code(warning) == TDAT_ERR_NOT_FOUND;

	show(is_oddity ? TEP_LOG_WARNING : TEP_LOG_CRITICAL, warning);
}

static int errno_of(const struct tdat_error *err)
{
	if (tdat_error_code(err) == TDAT_ERR_SYSTEM)
		return tdat_error_errno(err);
	if (tdat_error_code(err) == TDAT_ERR_NOMEM)
		return ENOMEM;
	return is_damage(err) ? EIO : EINVAL;
}

static int finish(enum tep_loglevel level, struct tdat_error *err)
{
	int errnum;

	if (!err)
		return 0;
	show(level, err);
	errnum = errno_of(err);
	tdat_error_free(err);
	errno = errnum;
	return -1;
}

int tdat_compat_fail(struct tdat_error *err)
{
	return finish(TEP_LOG_CRITICAL, err);
}

/* For what the caller asked wrongly, and will want to report in its own words. */
int tdat_compat_refuse(struct tdat_error *err)
{
	return finish(TEP_LOG_ERROR, err);
}

struct tdat_error *tdat_compat_nomem(void)
{
	return tdat_error_new(TDAT_ERR_NOMEM, "out of memory");
}
