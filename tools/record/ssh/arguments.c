// SPDX-License-Identifier: MIT
/*
 * ssh carries no arguments, only a line for a shell, and no quoting is safe in every shell. So the
 * arguments go through the far end's input:
 *
 *	"tdat.ssh" | u8 version | big-endian u32 size | each argument with its NUL
 */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "record/remote/remote.h"
#include "record/ssh/ssh.h"

#define LOCAL_FLAGS " o temp file-version compression ssh ssh-tdat ssh-option "
#define MAGIC "tdat.ssh"
#define VERSION 1u
#define VERSION_AT (sizeof(MAGIC) - 1)
#define SIZE_AT (VERSION_AT + sizeof(uint8_t))
#define HEADER_SIZE (SIZE_AT + sizeof(uint32_t))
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

	tdat_buffer_printf(bytes, MAGIC);
	tdat_buffer_put_number(bytes, sizeof(uint8_t), VERSION);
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
		tdat_store32(bytes->data + SIZE_AT, (uint32_t)(bytes->size - HEADER_SIZE), true);
	return tdat_buffer_error(bytes);
}

static struct tdat_error *not_arrived(void)
{
	return tdat_error_new(TDAT_ERR_TRUNCATED,
			      "the arguments have not arrived: --ssh-tdat and the login scripts "
			      "must leave standard input to tdat");
}

struct tdat_error *ssh_read_arguments(struct tdat_buffer *words)
{
	uint8_t header[HEADER_SIZE], *room;
	size_t size;

	if (!fread(header, sizeof(header), 1, stdin) || memcmp(header, MAGIC, VERSION_AT) != 0)
		return not_arrived();
	if (header[VERSION_AT] != VERSION)
		return tdat_error_new(TDAT_ERR_UNSUPPORTED,
				      "version %u of --ssh needs a later tdat than %s on the host",
				      header[VERSION_AT], tdat_version());
	if ((size = tdat_load32(header + SIZE_AT, true)) > MAX_SIZE)
		return not_arrived();
	if (!(room = tdat_buffer_reserve(words, size)))
		return tdat_error_nomem();
	words->size += size;
	return fread(room, size, 1, stdin) ? NULL : not_arrived();
}
