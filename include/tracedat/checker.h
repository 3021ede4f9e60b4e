/* SPDX-License-Identifier: MIT */
/*
 * Checking a trace in the stream form as its bytes arrive, in constant memory.
 *
 * A checker verifies the order, sizes and checksums of the frames. It decompresses nothing, and
 * leaves what the frames say to a reader. It belongs to one thread at a time.
 */
#ifndef TRACEDAT_CHECKER_H
#define TRACEDAT_CHECKER_H

#include "base.h"

struct tdat_checker_opts {
	size_t size;
	/** The most data that a frame may hold, stored or plain. The default is 1 GiB. */
	uint32_t max_frame_size;
};

struct tdat_checker_totals {
	/** The frames that are whole and sound. The first describes the traced machine. */
	uint64_t frames;
	/** Where the last of them ends in the stream. */
	uint64_t sound_size;
	/** The last of them is the end frame. */
	bool ended;
};

struct tdat_checker;

/** Make a checker for one stream. */
TDAT_API struct tdat_error *tdat_checker_create(const struct tdat_checker_opts *opts,
						struct tdat_checker **checker);

/** Check the next @bytes, which may be cut anywhere. After an error, only the totals are of use. */
TDAT_API struct tdat_error *tdat_checker_feed(struct tdat_checker *checker, struct tdat_span bytes);

/** The totals live as long as @checker, and follow it. */
TDAT_API const struct tdat_checker_totals *tdat_checker_totals(const struct tdat_checker *checker);

/** Free the checker and its totals. */
TDAT_API void tdat_checker_close(struct tdat_checker *checker);

#endif
