// SPDX-License-Identifier: MIT
/* Claiming an instance, and access to its files. */
#include "tracefs/instance.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <tracefs.h>

#include "cli/util.h"
#include "system/files.h"

#define LOCK_TRIES 20
#define LOCK_PAUSE_US 50000

#define NS_PER_SECOND 1000000000ULL
#define NS_PER_MICROSECOND 1000ULL

/* A name that does not fit is left empty, which no file matches. */
TDAT_PRINTF(1, 2)
static struct file_name format_name(const char *format, ...)
{
	struct file_name name;
	va_list args;

	va_start(args, format);
	if (vsnprintf(name.text, sizeof(name.text), format, args) >= (int)sizeof(name.text))
		name.text[0] = '\0';
	va_end(args);
	return name;
}

struct file_name instance_path(const struct instance *instance, const char *file)
{
	return format_name("%s/%s", instance->directory, file);
}

struct file_name cpu_file(unsigned int cpu, const char *file)
{
	return format_name("per_cpu/cpu%u/%s", cpu, file);
}

struct file_name option_file(const char *option)
{
	return format_name("options/%s", option);
}

struct file_name event_file(const char *event, const char *file)
{
	int system_length = (int)strcspn(event, ":");
	const char *name = event + system_length + (event[system_length] == ':');

	return format_name("events/%.*s/%s/%s", system_length, event, name, file);
}

struct tdat_error *instance_locate(struct instance *instance, const char *name, int access)
{
	const char *top = tracefs_tracing_dir();

	if (!top && geteuid())
		return tdat_error_new(TDAT_ERR_SYSTEM,
				      "tracefs is not mounted, and only root may mount it: "
				      "run as root, for example with sudo");
	if (!top)
		return tdat_error_new(
			TDAT_ERR_SYSTEM,
			"cannot mount tracefs: that needs a kernel with CONFIG_FTRACE "
			"and, in a container, CAP_SYS_ADMIN");
	instance->top_directory = strdup(top);
	instance->directory = strdup(name ? format_name("%s/instances/%s", top, name).text : top);
	if (!instance->top_directory || !instance->directory)
		return tdat_error_nomem();
	if (!faccessat(AT_FDCWD, format_name("%s/tracing_on", top).text, access, AT_EACCESS))
		return NULL;
	if (errno != EACCES && errno != EPERM)
		return tdat_error_system(errno, "cannot trace with %s", top);
	return tdat_error_new(TDAT_ERR_SYSTEM,
			      "no permission to trace: run as root, for example with sudo, "
			      "or get %s access to %s",
			      access == R_OK ? "read" : "read and write", top);
}

static struct tdat_error *make_if_missing(const struct instance *instance)
{
	struct tdat_error *err;

	if (instance_has(instance, "."))
		return NULL;
	if (!instance->config->create)
		return tdat_error_new(TDAT_ERR_NOT_FOUND, "there is no instance '%s'",
				      instance->config->name);
	/* Made first and noted second: what someone else has just made must never be removed. */
	if (mkdir(instance->directory, 0750))
		return tdat_error_system(errno, "cannot make the instance '%s'",
					 instance->config->name);
	if ((err = undo_log_note_rmdir(instance->undo_log, instance->directory)))
		rmdir(instance->directory);
	return err;
}

/* Two recorders would each take half of the events, and undo each other's settings. */
struct tdat_error *instance_lock(const struct instance *instance, int *fd)
{
	*fd = open(instance->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	/* The guard of a recorder that was just killed holds the lock while it puts things back. */
	for (int tries = LOCK_TRIES; *fd >= 0; usleep(LOCK_PAUSE_US)) {
		if (!flock(*fd, LOCK_EX | LOCK_NB))
			return NULL;
		if (errno != EWOULDBLOCK || !--tries)
			break;
	}
	if (errno == EWOULDBLOCK)
		return tdat_error_new(TDAT_ERR_SYSTEM, "another tdat is recording from %s",
				      instance->directory);
	return tdat_error_system(errno, "cannot lock %s", instance->directory);
}

static int is_cpu(const struct dirent *entry)
{
	return !strncmp(entry->d_name, "cpu", strlen("cpu"));
}

static struct tdat_error *list_cpus(struct instance *instance)
{
	const struct file_name path = instance_path(instance, "per_cpu");
	struct dirent **entries;
	int count = scandir(path.text, &entries, is_cpu, versionsort);

	if (count <= 0)
		return tdat_error_system(count ? errno : ENODEV, "cannot list %s", path.text);
	instance->cpus = calloc((size_t)count, sizeof(*instance->cpus));
	for (int i = 0; i < count; i++) {
		const char *number = entries[i]->d_name + strlen("cpu");

		if (instance->cpus)
			instance->cpus[instance->cpu_count++] =
				(unsigned int)strtoul(number, NULL, 10);
		free(entries[i]);
	}
	free(entries);
	return instance->cpus ? NULL : tdat_error_nomem();
}

struct tdat_error *instance_open(struct instance *instance, const struct instance_config *config,
				 struct undo_log *undo_log)
{
	struct tdat_error *err;

	*instance = (struct instance){ .config = config, .undo_log = undo_log, .lock_fd = -1 };
	if ((err = instance_locate(instance, config->name, config->idle ? R_OK : W_OK)) ||
	    (err = make_if_missing(instance)) ||
	    (!config->idle && (err = instance_lock(instance, &instance->lock_fd))))
		return err;
	return list_cpus(instance);
}

void instance_close(struct instance *instance)
{
	close_variable(&instance->lock_fd);
	free(instance->directory);
	free(instance->top_directory);
	free(instance->cpus);
}

struct instance instance_top(const struct instance *instance)
{
	struct instance top = *instance;

	top.directory = instance->top_directory;
	return top;
}

bool instance_has(const struct instance *instance, const char *file)
{
	return !access(instance_path(instance, file).text, F_OK);
}

struct tdat_error *instance_read(const struct instance *instance, const char *file, char **text)
{
	return file_read(instance_path(instance, file).text, text);
}

struct tdat_error *instance_read_value(const struct instance *instance, const char *file,
				       char **value)
{
	struct tdat_error *err = instance_read(instance, file, value);
	size_t length = err ? 0 : strlen(*value);

	if (length && (*value)[length - 1] == '\n')
		(*value)[length - 1] = '\0';
	return err;
}

struct tdat_error *instance_read_number(const struct instance *instance, const char *file,
					uint64_t *number)
{
	TDAT_AUTO(tdat_freep) char *text = NULL;
	struct tdat_error *err = instance_read(instance, file, &text);

	*number = err ? 0 : strtoull(text, NULL, 10);
	return err;
}

struct tdat_error *instance_write(const struct instance *instance, const char *file,
				  const char *text)
{
	return file_write(instance_path(instance, file).text, text);
}

struct tdat_error *instance_undo(const struct instance *instance, const char *file,
				 const char *text)
{
	return undo_log_note(instance->undo_log, instance_path(instance, file).text, text);
}

/* The reason in the last entry of an error_log, or NULL. */
static const char *last_reason(char *log)
{
	static const char label[] = ": error: ";
	char *reason = NULL;

	while ((log = strstr(log, label)))
		reason = log += strlen(label);
	return next_line(&reason);
}

struct tdat_error *instance_append(const struct instance *instance, const char *file,
				   const char *line)
{
	TDAT_AUTO(tdat_freep) char *before = NULL;
	TDAT_AUTO(tdat_freep) char *after = NULL;
	const char *reason = NULL;
	struct tdat_error *err;
	int errnum;

	tdat_error_free(instance_read(instance, "error_log", &before));
	if (!(err = file_append(instance_path(instance, file).text, line)))
		return NULL;
	errnum = tdat_error_errno(err);
	tdat_error_free(err);
	tdat_error_free(instance_read(instance, "error_log", &after));
	if (before && after && strcmp(before, after) != 0)
		reason = last_reason(after);
	if (reason)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the kernel refuses '%s' in %s: %s", line,
				      file, reason);
	return tdat_error_system(errnum, "the kernel refuses '%s' in %s", line, file);
}

struct tdat_error *instance_undo_append(const struct instance *instance, const char *file,
					const char *prefix, const char *line)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer text = { 0 };

	tdat_buffer_printf(&text, "%s%s", prefix, line);
	return tdat_buffer_error(&text)
		       ?: undo_log_note_append(instance->undo_log,
					       instance_path(instance, file).text,
					       buffer_text(&text));
}

struct tdat_error *instance_add_trigger(const struct instance *instance, const char *file,
					const char *trigger)
{
	struct tdat_error *err;

	if (*trigger == '!')
		return instance_append(instance, file, trigger);
	if ((err = undo_log_note_attempt(instance->undo_log, instance_path(instance, file).text,
					 trigger)))
		return err;
	err = instance_append(instance, file, trigger);
	return tdat_error_first(err, undo_log_settle_attempt(instance->undo_log, !err));
}

/* Turn what a file shows into what has to be written to it. */
static const char *as_written(char *shown)
{
	static const char unexpanded[] = "(expanded: ";
	char *part;

	/* The function tracer's lists of tasks have words for being empty. */
	if (!strcmp(shown, "no pid"))
		return "";
	/* A buffer that was never used shows "7 (expanded: 1408)". */
	if ((part = strstr(shown, unexpanded))) {
		part += strlen(unexpanded);
		return strsep(&part, ")");
	}
	/* trace_clock shows "local [global] counter". */
	if ((part = strchr(shown, '['))) {
		part++;
		return strsep(&part, "]");
	}
	return shown;
}

struct tdat_error *instance_note(const struct instance *instance, const char *file)
{
	TDAT_AUTO(tdat_freep) char *shown = NULL;
	struct tdat_error *err = instance_read_value(instance, file, &shown);

	return err ? err : instance_undo(instance, file, as_written(shown));
}

struct tdat_error *instance_set(const struct instance *instance, const char *file,
				const char *value)
{
	TDAT_AUTO(tdat_freep) char *shown = NULL;
	struct tdat_error *err;
	const char *old;

	if ((err = instance_read_value(instance, file, &shown)))
		return err;
	old = as_written(shown);
	if ((err = instance_undo(instance, file, old)))
		return err;
	return strcmp(old, value) != 0 ? instance_write(instance, file, value) : NULL;
}

struct tdat_error *instance_set_number(const struct instance *instance, const char *file,
				       unsigned int value)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", value);
	return instance_set(instance, file, text);
}

struct tdat_error *instance_set_optional(const struct instance *instance, const char *file,
					 const char *value)
{
	return instance_has(instance, file) ? instance_set(instance, file, value) : NULL;
}

struct tdat_error *instance_page_size(const struct instance *instance, uint32_t *size)
{
	static const char file[] = "buffer_subbuf_size_kb";
	uint64_t kib = (uint64_t)getpagesize() / KIB;
	struct tdat_error *err = NULL;

	/* Before Linux 6.8 a sub-buffer is always one page of memory. */
	if (instance_has(instance, file))
		err = instance_read_number(instance, file, &kib);
	*size = (uint32_t)(kib * KIB);
	return err;
}

#define OVERRUNS "\noverrun: "

/* The number after @label in a CPU's statistics, or 0. *@rest is what follows it. */
static uint64_t statistic(char *stats, const char *label, char **rest)
{
	char *found = strstr(stats, label);

	if (rest)
		*rest = stats;
	return found ? strtoull(found + strlen(label), rest, 10) : 0;
}

/*
 * The kernel's count of overruns lasts until the buffer is cleared. If someone has read events
 * since, it includes what that reader lost. Then only the pages can tell what we lose.
 */
struct tdat_error *instance_read_stats_text(const struct instance *instance, unsigned int cpu,
					    char **text)
{
	struct tdat_error *err = instance_read(instance, cpu_file(cpu, "stats").text, text);
	char *count, *rest;

	if (err || !instance->is_yet_unread || !statistic(*text, "\nread events:", NULL) ||
	    !statistic(*text, OVERRUNS, &rest))
		return err;
	count = strstr(*text, OVERRUNS) + strlen(OVERRUNS);
	*count++ = '0';
	memmove(count, rest, strlen(rest) + 1);
	return NULL;
}

struct tdat_error *instance_read_stats(const struct instance *instance, unsigned int cpu,
				       struct cpu_stats *stats)
{
	TDAT_AUTO(tdat_freep) char *text = NULL;
	struct tdat_error *err;
	char *rest;

	*stats = (struct cpu_stats){ 0 };
	if ((err = instance_read_stats_text(instance, cpu, &text)))
		return err;
	stats->entries = statistic(text, "entries:", NULL);
	stats->bytes = statistic(text, "\nbytes:", NULL);
	stats->lost = statistic(text, OVERRUNS, NULL) + statistic(text, "\ncommit overrun:", NULL) +
		      statistic(text, "\ndropped events:", NULL);
	stats->now = statistic(text, "\nnow ts:", &rest);
	/* A clock of nanoseconds is shown in seconds with six decimals, any other as it is. */
	stats->counts_ns = *rest == '.';
	if (stats->counts_ns)
		stats->now = stats->now * NS_PER_SECOND +
			     strtoull(rest + 1, NULL, 10) * NS_PER_MICROSECOND;
	return NULL;
}

struct tdat_error *instance_now(const struct instance *instance, uint64_t *now)
{
	struct cpu_stats stats;
	struct tdat_error *err = instance_read_stats(instance, instance->cpus[0], &stats);

	*now = stats.now;
	return err;
}

struct tdat_error *instance_add_losses(const struct instance *instance, uint64_t *lost)
{
	struct tdat_error *err = NULL;
	struct cpu_stats stats;

	for (unsigned int i = 0; !err && i < instance->cpu_count; i++) {
		err = instance_read_stats(instance, instance->cpus[i], &stats);
		*lost += stats.lost;
	}
	return err;
}

bool instance_is_persistent(const struct instance *instance)
{
	return instance_has(instance, "last_boot_info");
}
