// SPDX-License-Identifier: MIT
/* The check of `tdat verify`, with the verdict in trace-cmd's words. */
#include "dump/dump.h"
#include "finding.h"

static void show_finding(void *context, const struct tdat_finding *finding)
{
	const struct dump *dump = context;

	if (dump->no_warnings)
		return;
	fflush(stdout);
	fputs("tdat: ", stderr);
	finding_print(stderr, dump->info->name, finding);
}

struct tdat_error *dump_validate(struct dump *dump)
{
	const struct tdat_verify_opts opts = {
		.size = sizeof(opts),
		.on_finding = show_finding,
		.context = dump,
	};
	struct tdat_error *err;
	bool sound;

	if ((err = tdat_reader_verify(dump->reader, &opts, &sound)))
		return err;
	dump->damaged |= !sound;
	if (!dump->damaged)
		printf("File %s is a valid trace-cmd file\n", dump->info->name);
	return NULL;
}
