// SPDX-License-Identifier: MIT
/* Reading every part of a trace, so that the reader meets whatever damage there is. */
#include <stdio.h>

#include "dump/dump.h"

static struct tdat_error *discard(void *context, const void *data, size_t size)
{
	return NULL;
}

static struct tdat_error *read_latency_texts(struct tdat_reader *reader)
{
	const struct tdat_instance_info *instance;
	struct tdat_error *err = NULL;

	for (unsigned int i = 0; !err && (instance = tdat_reader_instance(reader, i)); i++) {
		if (instance->has_latency_text)
			err = tdat_reader_latency_text(reader, i, discard, NULL);
	}
	return err;
}

static struct tdat_error *read_events(struct tdat_reader *reader)
{
	const struct tdat_batch_ops no_work = { .size = sizeof(no_work) };
	struct tdat_cursor *cursor;
	struct tdat_error *err;

	if ((err = tdat_cursor_open(reader, NULL, &cursor)))
		return err;
	err = tdat_cursor_run(cursor, &no_work, NULL);
	tdat_cursor_close(cursor);
	return err;
}

struct tdat_error *dump_validate(struct dump *dump)
{
	struct tdat_error *err;

	for (int id = TDAT_ID_HEADER_INFO; id <= TDAT_ID_MODULES; id++) {
		if ((err = dump_check_metadata(dump, (uint16_t)id)))
			return err;
	}
	if ((err = read_latency_texts(dump->reader)) || (err = read_events(dump->reader)))
		return err;
	if (!dump->damaged && !tdat_reader_damaged(dump->reader))
		printf("File %s is a valid trace-cmd file\n", dump->info->name);
	return NULL;
}
