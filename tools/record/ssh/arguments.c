// SPDX-License-Identifier: MIT
/*
 * ssh carries no arguments, only a line for a shell, and no quoting is safe in every shell. So the
 * arguments go through the far end's input: their size as a big-endian u32, and then each
 * of them with its NUL.
 */
#include <getopt.h>
#include <stdio.h>

#include "record/remote/remote.h"
#include "record/ssh/ssh.h"

#define LOCAL_FLAGS " o temp file-version compression ssh ssh-tdat ssh-option "
/* As much as any user can have a pipe hold. */
#define MAX_SIZE ((size_t)1 << 20)

static bool put_flag(void *words, const struct flag *flag, const char *value)
{
	if (!flag_is_among(flag, LOCAL_FLAGS))
		flag_put_words(words, flag, value);
	return true;
}

struct tdat_error *ssh_encode_arguments(const struct plan *plan, struct tdat_buffer *bytes)
{
	struct command copying = record_command;
	char **operands;

	tdat_buffer_put_zeros(bytes, sizeof(uint32_t));
	/* The flags have been parsed once, and so cannot be wrong. */
	copying.divert = put_flag;
	optind = 0;
	flags_parse(&copying, plan->argc, plan->argv, bytes, &operands);
	tdat_buffer_put_string(bytes, "--");
	for (; *operands; operands++)
		tdat_buffer_put_string(bytes, *operands);
	if (bytes->size > MAX_SIZE)
		return tdat_error_new(TDAT_ERR_LIMIT, "the arguments are too long for --ssh");
	if (!bytes->failed)
		tdat_store32(bytes->data, (uint32_t)(bytes->size - sizeof(uint32_t)), true);
	return tdat_buffer_error(bytes);
}

struct tdat_error *ssh_read_arguments(struct tdat_buffer *words)
{
	uint8_t header[sizeof(uint32_t)], *room;
	size_t size;

	if (fread(header, sizeof(header), 1, stdin) &&
	    (size = tdat_load32(header, true)) <= MAX_SIZE) {
		if (!(room = tdat_buffer_reserve(words, size)))
			return tdat_error_nomem();
		words->size += size;
		if (fread(room, size, 1, stdin))
			return NULL;
	}
	return tdat_error_new(TDAT_ERR_TRUNCATED,
			      "the arguments have not arrived: --ssh-tdat and the login scripts "
			      "must leave standard input to tdat");
}
