/* SPDX-License-Identifier: MIT */
/* All that a trace holds besides pages: formats, symbols, types, task names and options. */
#ifndef TDAT_RECORD_METADATA_METADATA_H
#define TDAT_RECORD_METADATA_METADATA_H

#include "record/metadata/btf.h"
#include "record/metadata/kallsyms.h"
#include "record/metadata/listing.h"
#include "record/metadata/process-maps.h"
#include "record/metadata/thread-groups.h"
#include "record/plan.h"
#include "record/sinks/sink.h"
#include "tracefs/instance.h"

/* What the writer has been given so far. Zeroed, it is ready for metadata_begin(). */
struct metadata {
	const struct plan *plan; /* may be set before the beginning */

	struct tdat_writer *writer;
	const struct instance *top; /* NULL without tracefs */
	uint32_t page_size;
	uint64_t trace_id;
	void *formats; /* a tsearch() tree of event names */
	struct listing tasks;
	bool repeats_tasks; /* the writer gets all names each time, not only the new ones */
	struct thread_groups threads;
	struct listing printk_formats;
	struct saved_kallsyms symbols;
	bool has_modules; /* the writer has their list too */
	struct saved_types types;
	struct process_maps maps;
	char *dated_clock; /* the clock that metadata_add_date() has measured */
};

/* Start @sink's writer for this machine, and give it all that is needed to read the pages. */
struct tdat_error *metadata_begin(struct metadata *metadata, const struct instance *top,
				  struct sink *sink);

/* The same without tracefs, for a @plan of perf's events alone. No kernel symbols are added. */
struct tdat_error *metadata_begin_bare(struct metadata *metadata, const struct plan *plan,
				       struct sink *sink);

/* Declare an instance whose clock and page size are final, and set its number in the output. */
struct tdat_error *metadata_add_instance(struct metadata *metadata, struct instance *instance);

/*
 * For an instance that was filled before: add what its events need. It may have kept them from the
 * last boot.
 */
struct tdat_error *metadata_add_past(struct metadata *metadata, const struct instance *instance);

/* For --date, with each instance that is saved: make the first one's times show as wall time. */
struct tdat_error *metadata_add_date(struct metadata *metadata, const struct instance *instance);

/* For --proc-map: watch the tasks of -P and @command, which is 0 or is still held back. */
struct tdat_error *metadata_watch_processes(struct metadata *metadata, pid_t command);

/* Add the format of every event, for buffers that were filled under unknown settings. */
struct tdat_error *metadata_add_all_formats(struct metadata *metadata);

/* Add the formats and types of what has been enabled in @instance since the last call. */
struct tdat_error *metadata_add_formats(struct metadata *metadata, const struct instance *instance);

/* Add the task names, processes and printk formats that are new. The kernel remembers few names. */
struct tdat_error *metadata_add_names(struct metadata *metadata);

/* At the end: add the symbols of modules that were loaded meanwhile, and the maps of processes. */
struct tdat_error *metadata_add_late_symbols(struct metadata *metadata);

/* At the end: add the statistics of each CPU. The top instance must come first. */
struct tdat_error *metadata_add_statistics(struct metadata *metadata,
					   const struct instance *instance);

/*
 * Start @sink's writer with all that any pages of the running kernel may need. @kallsyms is a file
 * to read in place of the kernel's, or NULL.
 */
struct tdat_error *metadata_describe_kernel(struct sink *sink, const char *kallsyms);

void metadata_release(struct metadata *metadata);

#endif
