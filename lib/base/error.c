// SPDX-License-Identifier: MIT
/* Error objects. */
#define TDAT_DEFINING_ERRORS
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct tdat_error {
	enum tdat_error_code code;
	int errnum;
	const char *message; /* follows the struct in its allocation */
};

static const struct tdat_error out_of_memory = { TDAT_ERR_NOMEM, 0, "out of memory" };

struct tdat_error *tdat_error_nomem(void)
{
	return (struct tdat_error *)&out_of_memory;
}

/* Messages quote names from untrusted files, and must stay one harmless line. */
static void blank_control_characters(char *text)
{
	for (; *text; text++)
		if ((unsigned char)*text < ' ' || *text == 0x7f)
			*text = '?';
}

/* The message is the formatted text, then ": " and @cause if there is one. */
TDAT_PRINTF(4, 0)
static struct tdat_error *compose(enum tdat_error_code code, int errnum, const char *cause,
				  const char *format, va_list args)
{
	struct tdat_error *err;
	char *text, *message;
	size_t size;

	if (vasprintf(&text, format, args) < 0)
		return tdat_error_nomem();
	size = strlen(text) + (cause ? strlen(": ") + strlen(cause) : 0) + 1;
	err = malloc(sizeof(*err) + size);
	if (err) {
		message = (char *)(err + 1);
		snprintf(message, size, "%s%s%s", text, cause ? ": " : "", cause ? cause : "");
		blank_control_characters(message);
		*err = (struct tdat_error){ code, errnum, message };
	}
	free(text);
	return err ? err : tdat_error_nomem();
}

struct tdat_error *tdat_error_new(enum tdat_error_code code, const char *format, ...)
{
	struct tdat_error *err;
	va_list args;

	va_start(args, format);
	err = compose(code, 0, NULL, format, args);
	va_end(args);
	return err;
}

struct tdat_error *tdat_error_system(int errnum, const char *format, ...)
{
	struct tdat_error *err;
	char scratch[128];
	va_list args;

	va_start(args, format);
	err = compose(TDAT_ERR_SYSTEM, errnum, strerror_r(errnum, scratch, sizeof(scratch)), format,
		      args);
	va_end(args);
	return err;
}

struct tdat_error *tdat_error_prefix(struct tdat_error *err, const char *format, ...)
{
	struct tdat_error *longer;
	va_list args;

	if (!err)
		return NULL;
	va_start(args, format);
	longer = compose(err->code, err->errnum, err->message, format, args);
	va_end(args);
	tdat_error_free(err);
	return longer;
}

struct tdat_error *tdat_error_first(struct tdat_error *first, struct tdat_error *second)
{
	if (!first)
		return second;
	tdat_error_free(second);
	return first;
}

bool tdat_error_is_damage(const struct tdat_error *err)
{
	return err->code == TDAT_ERR_DAMAGED || err->code == TDAT_ERR_TRUNCATED;
}

enum tdat_error_code tdat_error_code(const struct tdat_error *err)
{
	return err->code;
}

const char *tdat_error_message(const struct tdat_error *err)
{
	return err->message;
}

int tdat_error_errno(const struct tdat_error *err)
{
	return err->errnum;
}

void tdat_error_free(struct tdat_error *err)
{
	if (err != &out_of_memory)
		free(err);
}
