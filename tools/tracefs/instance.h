/* SPDX-License-Identifier: MIT */
/* An instance of ftrace, claimed for one recording. Files are named relative to its directory. */
#ifndef TDAT_TRACEFS_INSTANCE_H
#define TDAT_TRACEFS_INSTANCE_H

#include <limits.h>

#include "tracefs/config.h"
#include "tracefs/undo-log.h"

struct instance {
	const struct instance_config *config;
	struct undo_log *undo_log;
	char *directory;
	char *top_directory;
	int lock_fd; /* -1 for an idle instance */
	/* The instance's number in the output. */
	unsigned int number;
	/* The CPUs that it has files for, by rising number. Some may be offline. */
	unsigned int *cpus;
	unsigned int cpu_count;
	bool is_yet_unread; /* by us: any events that its statistics count as read went elsewhere */
};

/* The name of a file of an instance. It is passed by value, so that nothing has to be freed. */
struct file_name {
	char text[PATH_MAX];
};

/*
 * Set the directories of the instance @name, which need not exist, or of the top one for NULL.
 * This mounts tracefs if need be, and checks for @access to it, as access(2) does.
 */
struct tdat_error *instance_locate(struct instance *instance, const char *name, int access);

/*
 * Locate and claim the instance. Nothing in it is changed. If the config has it made, the undo log
 * removes it.
 */
struct tdat_error *instance_open(struct instance *instance, const struct instance_config *config,
				 struct undo_log *undo_log);
/* Also for an instance that failed to open. */
void instance_close(struct instance *instance);

/* Keep every other tdat from claiming it until *@fd is closed. Close it after a failure too. */
struct tdat_error *instance_lock(const struct instance *instance, int *fd);

/* A view of the top instance, for the files that exist only there. It is not to be closed. */
struct instance instance_top(const struct instance *instance);

struct file_name instance_path(const struct instance *instance, const char *file);
struct file_name cpu_file(unsigned int cpu, const char *file);
struct file_name option_file(const char *option);
/* @event is "system:name". */
struct file_name event_file(const char *event, const char *file);

bool instance_has(const struct instance *instance, const char *file);
/* The caller frees *@text. */
struct tdat_error *instance_read(const struct instance *instance, const char *file, char **text);
/* The same without the final newline. */
struct tdat_error *instance_read_value(const struct instance *instance, const char *file,
				       char **value);

struct tdat_error *instance_read_number(const struct instance *instance, const char *file,
					uint64_t *number);

/* Write a file, with no way back. */
struct tdat_error *instance_write(const struct instance *instance, const char *file,
				  const char *text);
/* Have the undo log write @text to a file at the end. */
struct tdat_error *instance_undo(const struct instance *instance, const char *file,
				 const char *text);
/* Add a line to a list, with no way back. A refusal comes with the kernel's reason. */
struct tdat_error *instance_append(const struct instance *instance, const char *file,
				   const char *line);
/* Have the undo log take @line out of a list at the end, by adding it again after @prefix. */
struct tdat_error *instance_undo_append(const struct instance *instance, const char *file,
					const char *prefix, const char *line);
/* Add a trigger of an event or a function until the end. A removal, which starts with '!', is for
 * good. */
struct tdat_error *instance_add_trigger(const struct instance *instance, const char *file,
					const char *trigger);

/* Have the undo log put back what a file shows now. */
struct tdat_error *instance_note(const struct instance *instance, const char *file);
/* Change a file that takes back what it shows, until the end. */
struct tdat_error *instance_set(const struct instance *instance, const char *file,
				const char *value);
struct tdat_error *instance_set_number(const struct instance *instance, const char *file,
				       unsigned int value);
/* The same for a file that not every kernel has. */
struct tdat_error *instance_set_optional(const struct instance *instance, const char *file,
					 const char *value);

/* The size of a sub-buffer, which is what the file format calls a page. */
struct tdat_error *instance_page_size(const struct instance *instance, uint32_t *size);

/* The text of a CPU's file "stats". The caller frees it. */
struct tdat_error *instance_read_stats_text(const struct instance *instance, unsigned int cpu,
					    char **text);

/* What the kernel tells of one CPU's buffer. */
struct cpu_stats {
	uint64_t entries, bytes; /* that wait to be read */
	uint64_t lost;
	uint64_t now;	/* the raw time that an event would get */
	bool counts_ns; /* the clock does, and .now is then good to a microsecond */
};

struct tdat_error *instance_read_stats(const struct instance *instance, unsigned int cpu,
				       struct cpu_stats *stats);

/* The raw time on the instance's clock, to within a microsecond. */
struct tdat_error *instance_now(const struct instance *instance, uint64_t *now);

/* Add to *@lost the events that the kernel has overwritten or dropped since it emptied the buffers.
 */
struct tdat_error *instance_add_losses(const struct instance *instance, uint64_t *lost);

/* Whether its buffers are in memory that was reserved at boot, and so outlast a reboot. */
bool instance_is_persistent(const struct instance *instance);

#endif
