/* SPDX-License-Identifier: MIT */
/* A trace of many chunks whose edges are awkward: empty pages, losses, and stacks. */
#ifndef TESTS_PATCHY_H
#define TESTS_PATCHY_H

#include "base/buffer.h"
#include "unit.h"

#define PATCHY_PAGES 520 /* on each CPU */
#define PATCHY_PAGE_TICKS 1000
#define PATCHY_CHUNK_PAGES 64

enum patchy_form {
	PATCHY_V6,
	PATCHY_V7_PLAIN,
	PATCHY_V7_ZLIB,
	PATCHY_V7_ZSTD,
	PATCHY_V7_UNINDEXED,
	PATCHY_STREAM,
	PATCHY_FORMS
};

/* Types are "common", "rare" and "kernel_stack". Instance 0 has CPUs 0 and 2; instance 1, CPU 0. */
void patchy_write(enum patchy_form form, struct tdat_buffer *file);

/* @opts may be NULL. */
struct tdat_reader *patchy_open(const struct tdat_buffer *file, const struct tdat_open_opts *opts);

/* Spoil the chunk of the first CPU that holds @page; in version 6, that page alone. */
void patchy_damage(struct tdat_buffer *file, unsigned int page);

struct kept_events {
	const struct tdat_event **items;
	size_t count;
	size_t capacity;
};

/* Keep what is left of @cursor's events. */
struct kept_events keep_events(struct tdat_cursor *cursor);
void kept_events_release(struct kept_events *events);

/* Whether every call gives the same answer for both. */
bool is_same_event(const struct tdat_event *a, const struct tdat_event *b);

#endif
