/* SPDX-License-Identifier: MIT */
/* Where a recording goes. Each kind of sink has a file of its own, and embeds a struct sink. */
#ifndef TDAT_RECORD_SINK_H
#define TDAT_RECORD_SINK_H

#include <tracedat.h>

struct sink;

struct sink_ops {
	/* Make the writer, which belongs to the sink. */
	struct tdat_error *(*begin)(struct sink *sink, const struct tdat_machine *machine,
				    struct tdat_writer **writer);
	/* Complete the output. The totals are those of the final result. */
	struct tdat_error *(*finish)(struct sink *sink, struct tdat_writer_totals *totals);
	/* Free the sink. An unfinished output is removed, or if @keep the user is told of it. */
	void (*close)(struct sink *sink, bool keep);
};

struct sink {
	const struct sink_ops *ops;
};

/* Record to PATH.part in the stream form, and finish that into @path in version 7. */
struct tdat_error *sink_open_file(const char *path, struct sink **sink);

#endif
