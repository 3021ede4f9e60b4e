/* SPDX-License-Identifier: MIT */
/* The intervals of one kind in one instance, and their figures. */
#ifndef TDAT_LATENCY_VIEW_H
#define TDAT_LATENCY_VIEW_H

#include "gaps.h"
#include "latency/kind.h"
#include "selection.h"

/* Bounds go 0, 1, 2, 5, 10, 20, 50 and so on, as far as 64 bits allow. */
#define BUCKETS 59

/* Percentiles are by nearest rank: each is a length that occurred. */
struct figures {
	uint64_t count;
	uint64_t median;
	uint64_t p99;
	uint64_t max;
};

struct subject {
	struct buffer name; /* the kind fills it in; empty for a new subject */
	int32_t pid;
	struct figures figures;
	uint64_t ranked; /* of its lengths, so far */
};

/* What the views of a trace share. */
struct survey {
	struct tdat_reader *reader;
	struct tdat_task_names *tasks;
	struct gaps gaps;
	struct tdat_selection wanted; /* with absolute times */
	size_t worst_count;
};

struct view {
	const struct kind *kind;
	struct survey *survey;
	unsigned int instance;
	bool clock_counts_ns;

	struct map open;	 /* the kind's own records */
	struct map subjects;	 /* struct subject */
	struct buffer undecided; /* struct interval: those that a later loss may yet spoil */
	struct buffer lengths;

	/* These are complete after view_finish(). */
	struct figures figures;
	uint64_t over_loss;
	uint64_t without_end;
	uint64_t buckets[BUCKETS];
	struct buffer worst;		/* struct interval, the longest first */
	const struct subject **ranking; /* those with intervals, by falling maximum; NULL ends it */
};

/* Count @interval under the subject that has @key. NULL without memory. */
struct subject *view_assign(struct view *view, struct interval *interval, uint64_t key);

/* Take an assigned interval, whose end is the latest event. */
struct tdat_error *view_add(struct view *view, const struct interval *interval);

/* Count an assigned interval that the trace has no end for. */
void view_add_open(struct view *view, const struct interval *interval);

/* The interval of @ns that the kernel has measured, and reports in an event. */
struct interval view_measured(const struct view *view, const struct sighting *seen, uint64_t ns);

struct tdat_error *view_finish(struct view *view);
void view_release(struct view *view);

uint64_t bucket_start(size_t bucket);

static inline const struct subject *view_subject(const struct view *view, uint32_t number)
{
	return (const struct subject *)(const void *)view->subjects.records.data + number;
}

static inline const char *view_instance_name(const struct view *view)
{
	return tdat_reader_instance(view->survey->reader, view->instance)->name;
}

/* Whether @cpu has lost events between @from and its latest one. */
static inline bool view_lost_since(const struct view *view, unsigned int cpu, uint64_t from)
{
	return gaps_since(&view->survey->gaps, view->instance, cpu, from);
}

static inline bool view_counts_ns(const struct view *view)
{
	return view->clock_counts_ns || view->kind->measured_by_kernel;
}

/* A key for a subject that has only its name and a number to tell it apart. */
static inline uint64_t key_of_name(uint32_t number, struct tdat_span name)
{
	return key_of_pair(number, (uint32_t)key_of_text(name));
}

#endif
