/* SPDX-License-Identifier: MIT */
/*
 * The public writer. It always makes the stream form; for the other containers it makes it in a
 * scratch file, and converts that at the end.
 */
#ifndef TDAT_WRITER_WRITER_H
#define TDAT_WRITER_WRITER_H

#include "container/save/save.h"
#include "container/section-body.h"
#include "container/stream/write.h"
#include "writer/declared-types.h"
#include "writer/history.h"
#include "writer/name-table.h"

struct tdat_writer_track {
	struct tdat_buffer pages;	  /* less than a chunk */
	uint64_t plain_offset;		  /* of .pages */
	struct tdat_page_builder builder; /* for events that come one by one */
	bool is_pending;		  /* it has been given pages that may not be written yet */
};

struct tdat_writer_instance {
	char *name;
	char *clock;
	unsigned int clock_number; /* the first instance with this clock */
	struct tdat_buffer text;   /* the frames of its latency text, if the writer remembers */
	uint32_t page_size;
	struct tdat_writer_track *tracks; /* by CPU; NULL until it has pages */
};

struct tdat_writer {
	struct tdat_output_opts opts;
	struct tdat_sink *output; /* of a flight recorder: its mirror, or NULL */
	struct tdat_sink *spool;  /* NULL if the output is in the stream form */
	int spool_fd;
	struct tdat_framer framer;
	struct tdat_packer *packer;
	struct tdat_packer *idle_packer; /* takes the pages, with .plain_when_busy */
	bool stopped;			 /* finished, or failed */

	struct tdat_page_layout layout; /* of the top instance */
	unsigned int cpu_count;
	TDAT_ARRAY(struct tdat_writer_instance) instances;
	size_t track_count; /* of the instances that have pages */
	struct tdat_writer_totals totals;

	struct tdat_format_lists formats; /* they wait, so that many share a frame */
	struct tdat_declared declared;
	bool has_btf, has_modules;
	struct tdat_buffer record;
	struct tdat_buffer body;
	struct tdat_buffer stored;

	/* For a series or a flight recorder. */
	bool remembers;
	struct tdat_buffer metadata; /* the start of a stream, without the names below and texts */
	struct tdat_name_table tasks;
	struct tdat_name_table user_symbols;
	struct tdat_name_table processes;
	struct tdat_history *history; /* of a flight recorder */
	bool has_new_names;	      /* or texts, since the history was committed */
	bool has_warned_of_room;
	uint64_t round; /* counts the flushes */
};

/* Every public call starts with the first, and passes the result of any writing to the second. */
struct tdat_error *tdat_writer_enter(const struct tdat_writer *writer);
struct tdat_error *tdat_writer_leave(struct tdat_writer *writer, struct tdat_error *err);

/* Write @body as a section, or as an addition to one, and empty it. */
struct tdat_error *tdat_writer_put_section(struct tdat_writer *writer, uint16_t id,
					   struct tdat_buffer *body);

/* Write the formats that are waiting. */
struct tdat_error *tdat_writer_put_formats(struct tdat_writer *writer);

struct tdat_error *tdat_writer_check_instance(const char *name, const char *clock,
					      uint32_t page_size);
struct tdat_error *tdat_writer_push_instance(struct tdat_writer *writer, const char *name,
					     const char *clock, uint32_t page_size);

/* tdat_writer_enter() for a call that adds to one CPU. */
struct tdat_error *tdat_writer_enter_cpu(struct tdat_writer *writer, unsigned int instance,
					 unsigned int cpu, struct tdat_page_builder **builder);

/* Take the pages that a CPU's builder has finished. */
struct tdat_error *tdat_writer_queue_built(struct tdat_writer *writer, unsigned int instance,
					   unsigned int cpu);

/* Write the formats and pages that are waiting, and the pages in the making. */
struct tdat_error *tdat_writer_put_all(struct tdat_writer *writer);

/* Write all that is waiting, and the end of the stream. This enters and leaves. */
struct tdat_error *tdat_writer_end(struct tdat_writer *writer);

/* What the names of tasks and the user symbols take of a flight recorder's memory. */
size_t tdat_writer_names_memory(const struct tdat_writer *writer);

/* Forget those of them that no event from @round on can need. */
void tdat_writer_forget(struct tdat_writer *writer, uint64_t round);

/* Bring a flight recorder's journal up to date. */
struct tdat_error *tdat_writer_commit_history(struct tdat_writer *writer);

/* Append to @frames the start of a stream with all the metadata that the writer remembers. */
struct tdat_error *tdat_writer_recall(const struct tdat_writer *writer, struct tdat_buffer *frames);

/* Fail unless the writer is a flight recorder, and then tdat_writer_enter(). */
struct tdat_error *tdat_writer_enter_flight(const struct tdat_writer *writer);

void tdat_totals_add(struct tdat_writer_totals *totals, const struct tdat_packed *chunk);

#endif
