/* SPDX-License-Identifier: MIT */
/* What a packer is asked for, and what it delivers. */
#ifndef TDAT_CONTAINER_SAVE_PACKED_H
#define TDAT_CONTAINER_SAVE_PACKED_H

#include "container/save/repair.h"

/* A chunk or a section, ready to be stored. */
struct tdat_packed {
	struct tdat_span stored;
	uint32_t plain_size;
	uint32_t crc;	   /* of the stored bytes */
	bool is_unchecked; /* it has no .crc */
	bool compressed;

	unsigned int instance;
	unsigned int cpu;
	const struct tdat_summary *summary; /* NULL for what is not pages, and with a fault */
	const struct tdat_error *fault;	    /* a page is malformed, and is stored as it was */
};

static inline struct tdat_packed tdat_packed_plain(struct tdat_span bytes)
{
	return (struct tdat_packed){ .stored = bytes,
				     .plain_size = (uint32_t)bytes.size,
				     .crc = tdat_crc32(0, bytes) };
}

/* @packed lives until the call returns. */
typedef struct tdat_error *tdat_packed_fn(void *context, const struct tdat_packed *packed);

/* What to make of some bytes. */
struct tdat_pack_spec {
	tdat_packed_fn *deliver;
	void *context;
	unsigned int instance;
	unsigned int cpu;
	/* Of the pages to summarize. A page size of 0 asks for no summary. */
	struct tdat_page_layout layout;
	uint64_t plain_offset; /* of the bytes in their track, for messages */
	uint32_t chunk_size;   /* what is longer is divided */
	/* For chunks of .track: makes those with damage anew. Without it they are left out. */
	struct tdat_repair *repair;
	const struct tdat_track *track;
	int min_level;
	bool compress;
	bool skip_crc;
	bool skip_plain_crc; /* only of chunks that stay plain, where it is most of the work */
	/*
	 * For bytes: rather than wait for room, deliver them and the like before them plain. This
	 * puts workers under SCHED_IDLE for good, so such jobs need a packer of their own.
	 */
	bool plain_when_busy;
};

#endif
