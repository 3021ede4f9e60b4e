/* SPDX-License-Identifier: MIT */
/*
 * A flight recorder's memory: the most recent chunks of all CPUs, in the order of their ends.
 *
 * Dropping a chunk moves the start of the history to that chunk's end, for every CPU on the same
 * clock. So the chunk that ends first is always the one to go, and an idle CPU costs nothing.
 *
 * The bytes of a chunk are in the journal, or else on the heap. When the journal runs out of room,
 * its oldest chunks move to the heap: so a full file system never shortens the history, but only
 * what would outlive the process.
 */
#ifndef TDAT_WRITER_HISTORY_H
#define TDAT_WRITER_HISTORY_H

#include "container/save/packer.h"
#include "writer/journal.h"

/* Each list that a chunk is in has a reference. So have snapshots, on any thread. */
struct tdat_held_chunk {
	struct tdat_held_chunk *earlier, *later;
	struct tdat_held_chunk *next_stored;
	atomic_uint references;
	bool is_dropped;
	unsigned int clock; /* the first instance that has its clock */
	uint32_t page_size;
	uint64_t end; /* raw time; 0 if it has no events that can be read */
	uint64_t round;
	uint64_t arrival_ns;
	struct tdat_place frame;   /* in the journal */
	void *bytes;		   /* NULL while they are the end of that frame */
	struct tdat_packed packed; /* without its bytes */
	struct tdat_summary summary;
	uint16_t ids[]; /* of the summary */
};

/* A chunk with one reference and its own copy of the summary, but no bytes yet; or NULL. */
struct tdat_held_chunk *tdat_held_chunk_new(const struct tdat_packed *packed, uint32_t page_size);
void tdat_held_chunk_release(struct tdat_held_chunk *chunk);

/* Copy the bytes of a chunk that is in the journal @fd. */
struct tdat_error *tdat_held_chunk_load(const struct tdat_held_chunk *chunk, int fd, void *to);

struct tdat_history {
	struct tdat_flight_opts limits;
	uint64_t kept_from; /* a chunk that reaches this raw time stays, whatever the limits are */
	struct tdat_held_chunk *oldest, *newest;
	size_t count;
	uint64_t memory;
	/* When the chunk arrived that was last dropped for lack of memory; 0 if none was. */
	uint64_t squeezed_ns;

	/* By clock: the raw time from which nothing has been dropped. */
	uint64_t starts[TDAT_MAX_INSTANCES];

	struct tdat_journal journal; /* its .fd is negative if there is none */
	const struct tdat_buffer *description;
	size_t described; /* so much of that is in the journal */
	struct tdat_place names;
	/* The journal's chunks in its order, and those that have left it but still take room. */
	struct tdat_held_chunk *first_stored, **stored_end, *retired;
	uint64_t dropped_memory; /* since the last commit */
	bool has_lacked_room;
};

/*
 * The journal goes to a duplicate of @fd, unless that is negative. @description is the start of
 * the stream, which outlives the history and only grows.
 */
struct tdat_error *tdat_history_new(const struct tdat_flight_opts *limits, int fd,
				    const struct tdat_buffer *description,
				    struct tdat_history **history);
void tdat_history_free(struct tdat_history *history);

/* Hold a copy of @packed, which came in the writer's @round. */
struct tdat_error *tdat_history_add(struct tdat_history *history, const struct tdat_packed *packed,
				    unsigned int clock, uint32_t page_size, uint64_t round);

/* Drop what is past the limits, given that @other_memory is in use besides. */
void tdat_history_trim(struct tdat_history *history, uint64_t other_memory);

/*
 * Commit the journal, and free what has been dropped and is in no snapshot. @names replace the
 * frames of names and texts if *@has_new_names, which is cleared once they have found room.
 */
struct tdat_error *tdat_history_commit(struct tdat_history *history, struct tdat_span names,
				       bool *has_new_names);

/* How far back the history goes, if lack of memory keeps that below its duration; or else 0. */
uint64_t tdat_history_shortened_ns(const struct tdat_history *history);

#endif
