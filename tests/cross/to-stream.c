// SPDX-License-Identifier: MIT
/* Rewrite a trace in the stream form, which the tool writes only while it records. */
#include <stdio.h>
#include <tracedat.h>

int main(int argc, char **argv)
{
	const struct tdat_output_opts opts = { .size = sizeof(opts),
					       .container = TDAT_CONTAINER_STREAM };
	struct tdat_reader *reader;
	struct tdat_error *err;

	if (argc != 3) {
		fputs("usage: to-stream INPUT OUTPUT\n", stderr);
		return 2;
	}
	if (!(err = tdat_reader_open(argv[1], NULL, &reader))) {
		err = tdat_convert(reader, argv[2], &opts);
		tdat_reader_close(reader);
	}
	if (!err)
		return 0;
	fprintf(stderr, "to-stream: %s\n", tdat_error_message(err));
	tdat_error_free(err);
	return 1;
}
