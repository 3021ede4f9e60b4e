// SPDX-License-Identifier: MIT
/* Count the events of a trace. */
#include <stdio.h>
#include <tracedat.h>

int main(int argc, char **argv)
{
	struct tdat_reader *reader = NULL;
	struct tdat_cursor *cursor = NULL;
	const struct tdat_event *event;
	unsigned long long count = 0;
	struct tdat_error *err = tdat_reader_open(argc > 1 ? argv[1] : "trace.dat", NULL, &reader);

	if (!err)
		err = tdat_cursor_open(reader, NULL, &cursor);
	while (!err && !(err = tdat_cursor_next(cursor, &event)) && event)
		count++;
	tdat_cursor_close(cursor);
	tdat_reader_close(reader);
	if (err) {
		fprintf(stderr, "%s\n", tdat_error_message(err));
		tdat_error_free(err);
		return 1;
	}
	printf("%llu\n", count);
	return 0;
}
