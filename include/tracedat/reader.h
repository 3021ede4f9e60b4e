/* SPDX-License-Identifier: MIT */
/*
 * Opening a trace, and all that it holds besides events.
 *
 * A reader, and whatever it hands out, lives until tdat_reader_close(). Any number of threads
 * may use one reader at once.
 */
#ifndef TRACEDAT_READER_H
#define TRACEDAT_READER_H

#include "base.h"

enum tdat_container {
	TDAT_CONTAINER_STREAM = 1, /* the stream form: a recording in progress, a pipe */
	TDAT_CONTAINER_V6 = 6,
	TDAT_CONTAINER_V7 = 7,
};

enum tdat_compression {
	TDAT_COMPRESSION_NONE = 1,
	TDAT_COMPRESSION_ZLIB,
	TDAT_COMPRESSION_ZSTD,
	/** Much smaller than zstd, but only libtracedat reads it. See tracedat.dat(5). */
	TDAT_COMPRESSION_COLUMNS,
};

/** "none", "zlib", "zstd" or "columns", as files spell it; NULL for any other value. */
TDAT_API const char *tdat_compression_name(enum tdat_compression compression);

/** Options and sections share these ids. */
enum tdat_id {
	TDAT_ID_OPTIONS = 0, /* as an option: the link to the next options section */
	TDAT_ID_DATE = 1,
	TDAT_ID_CPUSTAT = 2,
	TDAT_ID_BUFFER = 3,
	TDAT_ID_TRACECLOCK = 4,
	TDAT_ID_UNAME = 5,
	TDAT_ID_HOOK = 6,
	TDAT_ID_OFFSET = 7,
	TDAT_ID_CPUCOUNT = 8,
	TDAT_ID_VERSION = 9,
	TDAT_ID_PROCMAPS = 10,
	TDAT_ID_TRACEID = 11,
	TDAT_ID_TIME_SHIFT = 12,
	TDAT_ID_GUEST = 13,
	TDAT_ID_TSC2NSEC = 14,
	TDAT_ID_STRINGS = 15,
	TDAT_ID_HEADER_INFO = 16,
	TDAT_ID_FTRACE_EVENTS = 17,
	TDAT_ID_EVENT_FORMATS = 18,
	TDAT_ID_KALLSYMS = 19,
	TDAT_ID_PRINTK = 20,
	TDAT_ID_CMDLINES = 21,
	TDAT_ID_BUFFER_TEXT = 22,
	TDAT_ID_BTF = 23,
	TDAT_ID_LAST_BOOT_INFO = 24,
	TDAT_ID_MODULES = 25,

	/* Private to libtracedat; other readers pass over them. */
	TDAT_ID_INDEX = 0x7d00,		  /* section: chunk summaries and checksums */
	TDAT_ID_MOVED_TEXT = 0x7d01,	  /* option: text that was found in option 8 */
	TDAT_ID_CARRIED_SECTION = 0x7d02, /* version 6 option: a section with an unknown id */
	TDAT_ID_MOVED_CLOCK = 0x7d03,	  /* version 6 option: TRACECLOCK beside latency text */
	TDAT_ID_USER_SYMBOLS = 0x7d04,	  /* section: names for user addresses, as lines */
	TDAT_ID_WATERMARK = 0x7d05,	  /* option: made of an unfinished recording */
	TDAT_ID_BTF_EXCERPT = 0x7d06,	  /* section: BTF for the names that the formats use */
	TDAT_ID_PROCESSES = 0x7d07,	  /* section: the process of each thread, as lines */
};

struct tdat_reader;

struct tdat_open_opts {
	size_t size;
	/** What messages call the input. The default is its path. */
	const char *name;
	/** Hears of oddities, and with .salvage of each piece of damage. One call at a time. */
	tdat_warning_fn *on_warning;
	void *context;
	/** Go on past damage where that is possible, instead of failing. */
	bool salvage;
	/**
	 * If the stream form arrives on a pipe or socket, do not wait for its end: opening returns
	 * at the first watermark, and a cursor waits for more as it needs to. Such a reader serves
	 * one thread and one cursor, and what it hands out lives only until that cursor moves.
	 */
	bool follow;
	/** Bytes of chunks to keep for tdat_reader_event_at(). The default is 64 MiB. */
	uint64_t cache_size;
	/** When a latency tracer's text is imported, keep it for tdat_tracer_case_read(). */
	bool keep_latency_text;
};

/** Open a trace in any container. Only headers are read; the rest is read when it is needed. */
TDAT_API struct tdat_error *tdat_reader_open(const char *path, const struct tdat_open_opts *opts,
					     struct tdat_reader **reader);

/** The same for a descriptor, which may be a pipe. The reader keeps a duplicate of @fd. */
TDAT_API struct tdat_error *tdat_reader_open_fd(int fd, const struct tdat_open_opts *opts,
						struct tdat_reader **reader);

/** The same for bytes in memory, which must outlive the reader. */
TDAT_API struct tdat_error *tdat_reader_open_memory(const void *data, size_t size,
						    const struct tdat_open_opts *opts,
						    struct tdat_reader **reader);

/**
 * As tdat_reader_open(), but the file may also be text: the kernel's, a console's log or a report.
 * tdat-text(7) says what becomes of it. All of it is read now, into a temporary file. A line that
 * cannot be read is damage, and with .salvage becomes a loss of events.
 */
TDAT_API struct tdat_error *tdat_reader_import(const char *path, const struct tdat_open_opts *opts,
					       struct tdat_reader **reader);

/** The same for a descriptor, which may be a pipe. */
TDAT_API struct tdat_error *tdat_reader_import_fd(int fd, const struct tdat_open_opts *opts,
						  struct tdat_reader **reader);

/**
 * Import the latency texts of @reader as a trace of their own, which may outlive it. If they hold
 * no trace, or there are none, the error is TDAT_ERR_NOT_A_TRACE.
 */
TDAT_API struct tdat_error *tdat_reader_import_latency_text(struct tdat_reader *reader,
							    const struct tdat_open_opts *opts,
							    struct tdat_reader **events);

/** Free the reader. Close its cursors and release its events first. */
TDAT_API void tdat_reader_close(struct tdat_reader *reader);

/** Whether .salvage has passed over any damage so far. */
TDAT_API bool tdat_reader_damaged(const struct tdat_reader *reader);

struct tdat_file_info {
	const char *name;
	uint64_t size;
	enum tdat_container container;
	enum tdat_compression compression;
	const char *compression_version;
	bool big_endian;
	bool indexed;
	/** It is, or was made of, a recording that lacks its end: see tdat_reader_watermark(). */
	bool unfinished;
	/** Times count nanoseconds, and not ticks or events. */
	bool nanosecond_clock;
	/** sizeof(long) in the recording program, and in the kernel. */
	unsigned int recorder_long_size;
	unsigned int kernel_long_size;
	uint32_t page_size;
	/** The machine's CPUs, with data or without. */
	unsigned int cpu_count;
	/** At least 1: instance 0 is the top instance, even if it holds nothing. */
	unsigned int instance_count;
	size_t option_count;
	/** The size of the text that was imported, or else 0. The rest describes what it became. */
	uint64_t text_size;
};

/** What the headers say of the file and the traced machine. */
TDAT_API const struct tdat_file_info *tdat_reader_info(const struct tdat_reader *reader);

struct tdat_option {
	uint16_t id;
	struct tdat_span payload;
	/** Where the option's header is in the file. */
	uint64_t offset;
};

/** Options in file order, links and buffer descriptions included. NULL past the last. */
TDAT_API const struct tdat_option *tdat_reader_option(const struct tdat_reader *reader,
						      size_t index);

/** The plain body of a metadata section, or of one with an unknown id; or TDAT_ERR_NOT_FOUND. */
TDAT_API struct tdat_error *tdat_reader_section(struct tdat_reader *reader, uint16_t id,
						struct tdat_span *body);

struct tdat_instance_info {
	/** Empty for the top instance. */
	const char *name;
	/** Such as "local"; empty if the file does not say. */
	const char *clock;
	uint32_t page_size;
	/** The instance holds a latency tracer's text. */
	bool has_latency_text;
	/** How many CPUs the file lists for this instance; see tdat_reader_cpu(). */
	unsigned int listed_cpus;
};

/** A trace buffer of the kernel. NULL past the last. */
TDAT_API const struct tdat_instance_info *tdat_reader_instance(const struct tdat_reader *reader,
							       unsigned int instance);

/** Where one CPU's data lies, as the file states it. The stream form states no place. */
struct tdat_cpu_info {
	unsigned int cpu;
	uint64_t offset;
	uint64_t size;
};

/** The CPUs of an instance by rising number, which may have gaps. NULL past the last. */
TDAT_API const struct tdat_cpu_info *tdat_reader_cpu(const struct tdat_reader *reader,
						     unsigned int instance, unsigned int index);

/**
 * The corrected time up to which the recorder had saved the events of every CPU, as a trace in the
 * stream form states it before its first broken or missing frame. Later events may be there too,
 * of some CPUs only. A file that was made of an unfinished recording keeps that time. *@time is 0
 * if the trace states none.
 */
TDAT_API struct tdat_error *tdat_reader_watermark(struct tdat_reader *reader, uint64_t *time);

/** Pass an instance's latency text to @write, piece by piece. */
TDAT_API struct tdat_error *tdat_reader_latency_text(struct tdat_reader *reader,
						     unsigned int instance, tdat_write_fn *write,
						     void *context);

/** A section as it lies in the file. Version 6 has no section headers, but the same parts. */
struct tdat_region {
	uint16_t id;
	/** The file's own label for the section; empty if it has none. */
	const char *label;
	bool compressed;
	uint64_t offset;
	uint64_t stored_size;
	uint64_t plain_size;
};

typedef struct tdat_error *tdat_region_fn(void *context, const struct tdat_region *region);

/** Call @visit for each section in file order. @region lives until it returns. */
TDAT_API struct tdat_error *tdat_reader_walk_regions(struct tdat_reader *reader,
						     tdat_region_fn *visit, void *context);

/**
 * Copy @size bytes from @offset in a region's plain body. Compressed pages and latency text, and
 * the stream form, give TDAT_ERR_UNSUPPORTED.
 */
TDAT_API struct tdat_error *tdat_reader_read_region(struct tdat_reader *reader,
						    const struct tdat_region *region,
						    uint64_t offset, void *data, size_t size);

#endif
