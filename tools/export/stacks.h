/* SPDX-License-Identifier: MIT */
/*
 * What the formats of stacks share. Sources turn rows into a tree each; at the end one of the
 * trees is chosen, and the format writes it.
 */
#ifndef TDAT_EXPORT_STACKS_H
#define TDAT_EXPORT_STACKS_H

#include "export/export.h"
#include "export/stack-tree.h"

/* One source at work. */
struct stacks {
	const struct stack_source *source;
	struct export *export;
	struct stack_tree tree;
	const char *unit; /* of the weights, such as "ns" or "tick"; the source's .begin sets it */
	void *own;	  /* the source's: .own_size bytes, zeroed */
};

/* All calls are made on the calling thread, in order. */
struct stack_source {
	const char *name; /* for --stacks */
	const char *title;
	/* For "the trace has no ...", and the flags of `record` that mend it. */
	const char *needs;
	const char *recipe;
	bool only_on_request;
	/* It needs the events of all tasks and CPUs, and heeds the export's .subjects by itself. */
	bool sees_all;
	size_t own_size;

	struct tdat_error *(*begin)(struct stacks *stacks);
	/* @number counts rows from 1. */
	struct tdat_error *(*add_row)(struct stacks *stacks, const struct row *row,
				      uint64_t number);
	/* Add what is pending to the tree. Optional. */
	void (*end)(struct stacks *stacks);
	/* If this source is chosen: say what it has left out. Optional. */
	void (*announce)(const struct stacks *stacks);
	void (*release)(struct stacks *stacks);
};

extern const struct stack_source event_stacks, graph_stacks, off_cpu_stacks, sample_stacks;

/* For --stacks and --off-cpu. The target is a pointer to a source. */
struct tdat_error *flag_set_stack_source(void *target, const char *value);
struct tdat_error *flag_set_off_cpu(void *target, const char *none);

struct tdat_error *stacks_begin(struct export *export);
struct tdat_error *stacks_prepare(struct export *export, const struct rows *rows);
void stacks_release(struct export *export);

#define MOST_STACK_SOURCES 8

/* All of a format but its names and .end. It owns the sources at work; a zeroed one ends them. */
#define STACKS_FORMAT                                                                     \
	.takes_one_input = true, .takes_stacks = true,                                    \
	.own_size = sizeof(struct stacks[MOST_STACK_SOURCES + 1]), .begin = stacks_begin, \
	.prepare = stacks_prepare, .release = stacks_release

/* Appends to @out, and calls stacks_drain() now and then. */
typedef struct tdat_error *stacks_writer_fn(const struct stacks *stacks, struct buffer *out);

/* A format's .end: choose a source, finish its tree, which has some weight, and write it. */
struct tdat_error *stacks_end(struct export *export, stacks_writer_fn *write);

/* Write and empty @out if it holds enough. */
struct tdat_error *stacks_drain(const struct stacks *stacks, struct buffer *out);

/* A key for a CPU or a task within the row's instance. */
static inline uint64_t row_key(const struct row *row, uint32_t id)
{
	return key_of_pair(tdat_event_instance(row->event), id);
}

#endif
