/* SPDX-License-Identifier: MIT */
/*
 * Checking all of a trace: its structure, checksums, pages, index and time order.
 *
 * Damage is a result, not an error: these calls fail only if the check could not be made. Any
 * number of checks may run at once.
 */
#ifndef TRACEDAT_VERIFY_H
#define TRACEDAT_VERIFY_H

#include "reader.h"

struct tdat_finding {
	/** Otherwise it is a note: odd, but sound traces have it too. */
	bool is_fault;
	bool has_offset;
	bool has_cpu;
	bool has_time;
	unsigned int cpu;
	/** In the file. For something inside compressed data, that of its chunk or section. */
	uint64_t offset;
	/** Corrected, as in a report. For a chunk that cannot be read, where its events start. */
	uint64_t time;
	/** The instance's name, or NULL if the finding is not about one. */
	const char *instance;
	/** One line, which names neither the file, the instance, the CPU nor the time. */
	const char *message;
};

/** @finding lives until the callback returns. */
typedef void tdat_finding_fn(void *context, const struct tdat_finding *finding);

struct tdat_verify_opts {
	size_t size;
	/** What errors call the input. The default is its path. */
	const char *name;
	/** Threads to work on, the caller's included. The default is every CPU that it may use. */
	unsigned int threads;
	/** Called on the calling thread, in an order that does not depend on .threads. */
	tdat_finding_fn *on_finding;
	void *context;
};

/** Check the trace at @path. It is *@sound if it has no fault. */
TDAT_API struct tdat_error *tdat_verify(const char *path, const struct tdat_verify_opts *opts,
					bool *sound);

/** The same for a descriptor, which may be a pipe, and stays open. */
TDAT_API struct tdat_error *tdat_verify_fd(int fd, const struct tdat_verify_opts *opts,
					   bool *sound);

/**
 * The same for an open trace. Faults in its headers and chunk lists count, but go to the reader's
 * own .on_warning.
 */
TDAT_API struct tdat_error *tdat_reader_verify(struct tdat_reader *reader,
					       const struct tdat_verify_opts *opts, bool *sound);

#endif
