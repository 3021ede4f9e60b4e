/* SPDX-License-Identifier: MIT */
/*
 * The file in which a flight recorder stores its history: frames of the stream form, in linked
 * pieces. Whenever the recorder dies, the file has all that its last commit covered.
 */
#ifndef TDAT_WRITER_JOURNAL_H
#define TDAT_WRITER_JOURNAL_H

#include "base/limits.h"
#include "writer/free-space.h"

enum tdat_journal_list {
	TDAT_JOURNAL_DESCRIPTION, /* the start of a stream, which only grows */
	TDAT_JOURNAL_NAMES,	  /* names and texts, which are replaced */
	TDAT_JOURNAL_PAGES,	  /* a piece for each chunk, in the order of arrival */
	TDAT_JOURNAL_LISTS
};

/* Set .fd, and zero the rest. */
struct tdat_journal {
	int fd;
	struct tdat_free_space space;

	/* What a commit writes. */
	struct tdat_piece_list {
		uint64_t last_offset;
		uint64_t first, end; /* the numbers of its pieces */
	} lists[TDAT_JOURNAL_LISTS];
	uint64_t watermark;
	unsigned int instance_count;
	uint16_t clocks[TDAT_MAX_INSTANCES]; /* by instance */
	uint64_t starts[TDAT_MAX_INSTANCES]; /* by clock: the raw time from which nothing is missing
					      */
};

void tdat_journal_release(struct tdat_journal *journal);

/* Add a piece with @head and @data to a list. *@place is theirs, or empty for lack of room. */
struct tdat_error *tdat_journal_append(struct tdat_journal *journal, enum tdat_journal_list list,
				       struct tdat_span head, struct tdat_span data,
				       struct tdat_place *place);

struct tdat_error *tdat_journal_commit(const struct tdat_journal *journal);

/* Free a piece that the last commit does not cover. */
struct tdat_error *tdat_journal_discard(struct tdat_journal *journal, struct tdat_place place);

/* Read the last commit. */
struct tdat_error *tdat_journal_load(struct tdat_journal *journal);

/* Then find the bytes of a list's pieces, in order. The caller frees the items of @places. */
struct tdat_error *tdat_journal_find(const struct tdat_journal *journal,
				     enum tdat_journal_list list, struct tdat_places *places);

#endif
