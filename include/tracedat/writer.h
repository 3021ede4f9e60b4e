/* SPDX-License-Identifier: MIT */
/*
 * Writing traces: from pages and tracefs files with a writer, or from another trace.
 *
 * A writer belongs to one thread at a time, and copies whatever it is given.
 */
#ifndef TRACEDAT_WRITER_H
#define TRACEDAT_WRITER_H

#include "select.h"

/** What to write, for a writer and for tdat_convert(). */
struct tdat_output_opts {
	size_t size;
	/** The default is version 7. */
	enum tdat_container container;
	/** The default is zstd, or none for version 6, which has no other. */
	enum tdat_compression compression;
	/** The codec's level. The default is 1. */
	int level;
	/** Threads to work on, the caller's included. The default is every CPU that it may use. */
	unsigned int threads;
	/** The output will be the only copy: make it durable before it takes its name. */
	bool sync;
	/**
	 * For a writer: compress pages with CPU time that nobody else wants, under SCHED_IDLE. When
	 * that falls behind, they go out plain instead of making tdat_writer_add_pages() wait, and
	 * a flush waits only briefly. Converting, or finishing version 7, compresses them.
	 */
	bool plain_when_busy;
	/** Both are called on the calling thread. */
	tdat_warning_fn *on_warning;
	tdat_progress_fn *on_progress;
	void *context;
	/**
	 * For tdat_convert(): write only these events, with the marks of losses among them. Chunks
	 * that stay whole are copied as they are.
	 */
	const struct tdat_selection *selection;
	/** For tdat_convert(): drop the formats, symbols and names that no written event uses. */
	bool strip;
	/** For tdat_convert(): options to write after the trace's own, in its byte order. */
	const struct tdat_option *options __attribute__((aligned(8)));
	size_t option_count;
};

/**
 * Write all that @reader holds to @path. On failure @path is as it was; it may be the input. A live
 * stream gives TDAT_ERR_UNSUPPORTED.
 */
TDAT_API struct tdat_error *tdat_convert(struct tdat_reader *reader, const char *path,
					 const struct tdat_output_opts *opts);

/** The same to a descriptor, which may be a pipe, and stays open. */
TDAT_API struct tdat_error *tdat_convert_fd(struct tdat_reader *reader, int fd,
					    const struct tdat_output_opts *opts);

/** The traced machine. The defaults are this machine's. */
struct tdat_machine {
	size_t size;
	unsigned int cpu_count;
	/** The top instance's sub-buffer size. */
	uint32_t page_size;
	unsigned int long_size;
	/** The traced machine's byte order is not this machine's. */
	bool swapped;
	/** The tracefs files events/header_page and events/header_event. */
	struct tdat_span header_page;
	struct tdat_span header_event;
	/** The top instance's clock, such as "mono". The default is "local". */
	const char *clock;
};

struct tdat_writer;

/** Start a file, which takes the name @path when it is finished. */
TDAT_API struct tdat_error *tdat_writer_create(const char *path, const struct tdat_machine *machine,
					       const struct tdat_output_opts *opts,
					       struct tdat_writer **writer);

/** Write to @fd, which stays open. The stream form reaches it as it is made. */
TDAT_API struct tdat_error *tdat_writer_create_fd(int fd, const struct tdat_machine *machine,
						  const struct tdat_output_opts *opts,
						  struct tdat_writer **writer);

/** Declare an event type by the text of its tracefs `format` file. */
TDAT_API struct tdat_error *tdat_writer_add_format(struct tdat_writer *writer, const char *system,
						   struct tdat_span format);

/**
 * Add whole lines to TDAT_ID_KALLSYMS, TDAT_ID_PRINTK, TDAT_ID_CMDLINES, TDAT_ID_USER_SYMBOLS or
 * TDAT_ID_PROCESSES. tracedat.dat(5) has the form of the last two.
 */
TDAT_API struct tdat_error *tdat_writer_add_lines(struct tdat_writer *writer, uint16_t id,
						  struct tdat_span lines);

/**
 * Add TDAT_ID_BTF, which is /sys/kernel/btf/vmlinux, or TDAT_ID_MODULES, which is /proc/modules:
 * each at most once. Or add one more TDAT_ID_BTF_EXCERPT.
 */
TDAT_API struct tdat_error *tdat_writer_add_section(struct tdat_writer *writer, uint16_t id,
						    struct tdat_span body);

/** What to save of a kernel's BTF. */
struct tdat_btf_opts {
	size_t size;
	/** It has the file vmlinux, and one for each module. The default is /sys/kernel/btf. */
	const char *directory;
	/** Format files, one after the other: save the enumerators and types that they name. */
	struct tdat_span formats;
	/** Save the parameters of the modules' functions, which TDAT_ID_BTF lacks. */
	bool module_functions;
};

/** Add a TDAT_ID_BTF_EXCERPT, unless it would be empty. A failure to read leaves @writer usable. */
TDAT_API struct tdat_error *tdat_writer_add_btf_excerpt(struct tdat_writer *writer,
							const struct tdat_btf_opts *opts);

/** Add an option. The writer makes those that hold offsets, and CPUCOUNT, by itself. */
TDAT_API struct tdat_error *tdat_writer_add_option(struct tdat_writer *writer, uint16_t id,
						   struct tdat_span payload);

/** Add a named instance. The top instance is number 0 and always exists. */
TDAT_API struct tdat_error *tdat_writer_add_instance(struct tdat_writer *writer, const char *name,
						     const char *clock, uint32_t page_size,
						     unsigned int *instance);

/** Append whole ring-buffer pages, as trace_pipe_raw gives them, to one CPU of an instance. */
TDAT_API struct tdat_error *tdat_writer_add_pages(struct tdat_writer *writer, unsigned int instance,
						  unsigned int cpu, struct tdat_span pages);

/**
 * Append the next @size bytes of a pipe, which are whole pages, without reading them: they go to
 * the output with splice(2). So they stay plain and have no checksum until the output is converted,
 * and the totals lack their events and losses. A flight recorder gives TDAT_ERR_ARGUMENT.
 */
TDAT_API struct tdat_error *tdat_writer_splice_pages(struct tdat_writer *writer,
						     unsigned int instance, unsigned int cpu,
						     int pipe_fd, size_t size);

/** Set an instance's latency text, in place of any that was set before. */
TDAT_API struct tdat_error *tdat_writer_set_latency_text(struct tdat_writer *writer,
							 unsigned int instance,
							 struct tdat_span text);

/** Write out all that was added, and state that every CPU is complete up to raw time @watermark. */
TDAT_API struct tdat_error *tdat_writer_flush(struct tdat_writer *writer, uint64_t watermark);

struct tdat_writer_totals {
	uint64_t events;
	/** Lost events whose number the kernel stored, and losses for which it did not. */
	uint64_t lost;
	uint64_t uncounted_losses;
	uint64_t bytes_written;
	/** What the pages take, compressed. */
	uint64_t page_bytes;
};

/** Totals up to the last flush or the finish. They live as long as @writer. */
TDAT_API const struct tdat_writer_totals *tdat_writer_totals(const struct tdat_writer *writer);

/** Complete the output. Only tdat_writer_totals() and tdat_writer_close() may follow. */
TDAT_API struct tdat_error *tdat_writer_finish(struct tdat_writer *writer);

/** Free the writer. A file that was not finished is removed. */
TDAT_API void tdat_writer_close(struct tdat_writer *writer);

/*
 * Series and flight recorders make many outputs, in the stream form whatever their options say.
 * Each output has all the metadata and the latest latency texts.
 *
 * To run for days, these writers forget a task's name once the pages of its time are gone. So
 * state all current names again between flushes; those that are known take no room.
 */

/** Start a series of outputs with @fd, which stays open. tdat_writer_finish() ends the last. */
TDAT_API struct tdat_error *tdat_writer_create_series(int fd, const struct tdat_machine *machine,
						      const struct tdat_output_opts *opts,
						      struct tdat_writer **writer);

/** Complete the current output, and go on in @fd. Only .bytes_written starts anew. */
TDAT_API struct tdat_error *tdat_writer_rotate(struct tdat_writer *writer, int fd);

/**
 * State that all samples in an address space, and all its user symbols, have been added. A series
 * or flight recorder then forgets those symbols with the samples. Other writers need not be told.
 */
TDAT_API void tdat_writer_end_space(struct tdat_writer *writer, uint32_t space);

/** The same for a thread that has ended, and its lines of TDAT_ID_PROCESSES. */
TDAT_API void tdat_writer_end_thread(struct tdat_writer *writer, int32_t pid);

/** How much a flight recorder holds. */
struct tdat_flight_opts {
	size_t size;
	/** Bytes for compressed pages, task names and user symbols. The default is 256 MiB. */
	uint64_t memory;
	/** Pages are dropped this long after they were added. The default is no limit. */
	uint64_t duration_ns;
};

/** Start a flight recorder: a writer that holds the latest pages, and is never finished. */
TDAT_API struct tdat_error *tdat_writer_create_flight(const struct tdat_flight_opts *limits,
						      const struct tdat_machine *machine,
						      const struct tdat_output_opts *opts,
						      struct tdat_writer **writer);

/**
 * The same with the history in @fd, an empty file that can have holes, as on tmpfs. If the process
 * dies, tdat_snapshot_open_fd() finds there all that was added before the last flush. @fd may be
 * closed. If the file cannot grow, there is one warning: it then holds the latest pages that fit,
 * and the process holds the others. Under RLIMIT_FSIZE, ignore SIGXFSZ.
 */
TDAT_API struct tdat_error *tdat_writer_create_flight_fd(int fd,
							 const struct tdat_flight_opts *limits,
							 const struct tdat_machine *machine,
							 const struct tdat_output_opts *opts,
							 struct tdat_writer **writer);

/**
 * Have a flight recorder also write all that it is given from now on to @fd, in the stream form
 * and with all metadata. @fd stays open. An earlier mirror is completed first; -1 only does that.
 */
TDAT_API struct tdat_error *tdat_writer_mirror_fd(struct tdat_writer *writer, int fd);

/**
 * Have a flight recorder keep all pages from raw @time on, whatever its limits are, until it is
 * given another time. This is for events that the mirror's reader may yet find to matter.
 */
TDAT_API struct tdat_error *tdat_writer_keep_from(struct tdat_writer *writer, uint64_t time);

/** What a flight recorder held. It may go to another thread, and outlive its writer. */
struct tdat_snapshot;

/** Take a snapshot. It shares the writer's pages, and keeps them in memory until it is freed. */
TDAT_API struct tdat_error *tdat_writer_snapshot(struct tdat_writer *writer,
						 struct tdat_snapshot **snapshot);

/**
 * Take a snapshot of the file that a flight recorder has left in @fd, which may then be closed. It
 * is written as an unfinished recording. Any other file gives TDAT_ERR_NOT_A_TRACE, and so does one
 * whose recorder died before its first flush.
 */
TDAT_API struct tdat_error *tdat_snapshot_open_fd(int fd, struct tdat_snapshot **snapshot);

/** Write a snapshot from the time at which all CPUs with the same clock are complete. */
TDAT_API struct tdat_error *tdat_snapshot_write_fd(struct tdat_snapshot *snapshot, int fd);

/** The totals of what was written. They live as long as @snapshot. */
TDAT_API const struct tdat_writer_totals *
tdat_snapshot_totals(const struct tdat_snapshot *snapshot);

/** About how far back it goes, if the memory did not suffice for the duration; or else 0. */
TDAT_API uint64_t tdat_snapshot_shortened_ns(const struct tdat_snapshot *snapshot);

/** Free the snapshot, and its share of the pages. */
TDAT_API void tdat_snapshot_free(struct tdat_snapshot *snapshot);

#endif
