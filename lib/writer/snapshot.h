/* SPDX-License-Identifier: MIT */
/* A snapshot: the chunks that a flight recorder held, with the start of their stream. */
#ifndef TDAT_WRITER_SNAPSHOT_H
#define TDAT_WRITER_SNAPSHOT_H

#include "writer/history.h"

struct tdat_snapshot_entry {
	struct tdat_held_chunk *chunk;
	uint64_t start; /* raw time from which every CPU on the chunk's clock is complete */
};

struct tdat_snapshot {
	int fd; /* of the journal, or -1 */
	struct tdat_buffer preamble;
	TDAT_ARRAY(struct tdat_snapshot_entry) entries;
	struct tdat_page_layout layout;
	enum tdat_compression compression;
	uint64_t shortened_ns;
	bool is_cut; /* the recorder died, and not all CPUs may have got past .watermark */
	uint64_t watermark;
	struct tdat_writer_totals totals;
};

TDAT_DEFINE_FREEP(tdat_snapshot_free, struct tdat_snapshot)

/* An empty one, with a duplicate of the journal's @fd. Free it after a failure too. */
struct tdat_error *tdat_snapshot_new(int fd, struct tdat_snapshot **snapshot);

#endif
