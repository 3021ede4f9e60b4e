/* SPDX-License-Identifier: MIT */
/* The terms on which libtraceevent is used: one thread at a time, and in silence. */
#ifndef TDAT_EVENT_TEP_H
#define TDAT_EVENT_TEP_H

#include <event-parse.h>
#include <tracedat/reader.h>

/* Its parser, printer and plugins keep state for the whole process, so one lock covers them. */
void tdat_tep_lock(void);
void tdat_tep_unlock(void);

/* Tell @tep the byte order and sizes of the kernel that wrote a file. */
void tdat_tep_set_machine(struct tep_handle *tep, const struct tdat_file_info *info);

/* A handle for the kernel that wrote a file, or NULL without memory. Call with the lock held. */
struct tep_handle *tdat_tep_new(const struct tdat_file_info *info);

/* The event that @format describes, owned by @tep; NULL if it is bad. Call with the lock held. */
struct tep_event *tdat_tep_parse(struct tep_handle *tep, const char *system,
				 struct tdat_span format);

/*
 * Among an event's flags: its print format was rewritten. libtraceevent has no text for it that
 * must be matched, so it is printed as the kernel would.
 */
#define TDAT_TEP_REWRITTEN (1 << 24)
/* Moreover, libtraceevent fails on the original. */
#define TDAT_TEP_RESCUED (1 << 25)

/* The same, but a print format that libtraceevent fails on or misreads is rewritten first. */
struct tep_event *tdat_tep_parse_for_compiler(struct tep_handle *tep, const char *system,
					      struct tdat_span format);

/* tep_filter_add_filter_str(). False if the filter is refused. Call with the lock held. */
bool tdat_tep_parse_filter(struct tep_event_filter *trees, const char *filter);

#endif
