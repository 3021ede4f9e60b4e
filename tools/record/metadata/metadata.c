// SPDX-License-Identifier: MIT
/* Collecting metadata. It goes out before the pages that need it, in case the output is cut. */
#include "record/metadata/metadata.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>

#include "cli/cli.h"
#include "cli/util.h"
#include "perf/tsc.h"
#include "system/clock.h"
#include "system/files.h"
#include "tracefs/setup/buffers.h"
#include "tracefs/setup/events.h"
#include "tracefs/wall-clock.h"

/* The file lists all clocks, with the one in use in brackets. The caller frees *@clock. */
static struct tdat_error *read_clock(const struct instance *instance, char **clock)
{
	TDAT_AUTO(tdat_freep) char *clocks = NULL;
	struct tdat_error *err;
	const char *bracket;

	if ((err = instance_read(instance, "trace_clock", &clocks)))
		return err;
	bracket = strchr(clocks, '[');
	*clock = bracket ? strndup(bracket + 1, strcspn(bracket + 1, "]")) : strdup("local");
	return *clock ? NULL : tdat_error_nomem();
}

static bool scales_tsc(const struct metadata *metadata)
{
	return metadata->plan && metadata->plan->tsc2nsec;
}

static struct tdat_error *start_writer(struct metadata *metadata,
				       const struct tdat_machine *machine, struct sink *sink)
{
	metadata->page_size = machine->page_size;
	metadata->repeats_tasks = sink->forgets_names;
	return sink->ops->begin(sink, machine, &metadata->writer);
}

static struct tdat_error *start_from_tracefs(struct metadata *metadata, struct sink *sink)
{
	const struct instance *top = metadata->top;
	TDAT_AUTO(tdat_freep) char *clock = NULL;
	TDAT_AUTO(tdat_freep) char *header_page = NULL;
	TDAT_AUTO(tdat_freep) char *header_event = NULL;
	struct tdat_machine machine = {
		.size = sizeof(machine),
		.cpu_count = top->cpus[top->cpu_count - 1] + 1,
	};
	struct tdat_error *err;

	if ((err = instance_page_size(top, &machine.page_size)) ||
	    (err = read_clock(top, &clock)) ||
	    (err = instance_read(top, "events/header_page", &header_page)) ||
	    (err = instance_read(top, "events/header_event", &header_event)))
		return err;
	/* Readers go by the top instance's clock, also if only others are recorded. */
	machine.clock = scales_tsc(metadata) ? SCALED_TSC_CLOCK : clock;
	machine.header_page = text_span(header_page);
	machine.header_event = text_span(header_event);
	return start_writer(metadata, &machine, sink);
}

TDAT_PRINTF(3, 4)
static struct tdat_error *add_text_option(struct metadata *metadata, uint16_t id,
					  const char *format, ...)
{
	struct tdat_error *err;
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		return tdat_error_nomem();
	err = tdat_writer_add_option(metadata->writer, id,
				     (struct tdat_span){ text, (size_t)length + 1 });
	free(text);
	return err;
}

static struct tdat_error *add_identity(struct metadata *metadata)
{
	struct tdat_error *err;
	struct utsname host;
	uint64_t id;

	/* Early in boot there is no entropy to wait for, and the id only has to differ. */
	if (getrandom(&id, sizeof(id), GRND_NONBLOCK) != sizeof(id))
		id = clock_now_ns(CLOCK_REALTIME);
	metadata->trace_id = id;
	if (uname(&host))
		return tdat_error_system(errno, "cannot get the kernel's name");
	if ((err = add_text_option(metadata, TDAT_ID_UNAME, "%s %s %s %s", host.sysname,
				   host.nodename, host.release, host.machine)) ||
	    (err = add_text_option(metadata, TDAT_ID_VERSION, "tdat %s", tdat_version())))
		return err;
	return tdat_writer_add_option(metadata->writer, TDAT_ID_TRACEID,
				      (struct tdat_span){ &id, sizeof(id) });
}

static struct tdat_error *add_tsc_scale(struct metadata *metadata)
{
	struct {
		uint32_t multiplier, shift;
		uint64_t offset; /* which no reader applies */
	} scale = { 0 };

	return tsc_read_scale(&scale.multiplier, &scale.shift)
		       ?: tdat_writer_add_option(metadata->writer, TDAT_ID_TSC2NSEC,
						 (struct tdat_span){ &scale, sizeof(scale) });
}

/* What the flags have for the reader of the file. */
static struct tdat_error *add_requests(struct metadata *metadata)
{
	const struct plan *plan = metadata->plan;
	struct tdat_error *err = NULL;

	if (!plan)
		return NULL;
	for (const char **hook = plan->profile.hooks.items; !err && hook && *hook; hook++)
		err = add_text_option(metadata, TDAT_ID_HOOK, "%s", *hook);
	if (!err && plan->time_offset)
		err = add_text_option(metadata, TDAT_ID_OFFSET, "%" PRId64, plan->time_offset);
	if (!err && plan->tsc2nsec)
		err = add_tsc_scale(metadata);
	/* With -K the buffers may hold events that are off by now. */
	if (!err && metadata->top && (plan->all_formats || plan->ftrace.on_top))
		err = metadata_add_all_formats(metadata);
	return err;
}

struct tdat_error *metadata_watch_processes(struct metadata *metadata, pid_t command)
{
	if (!metadata->plan->process_maps)
		return NULL;
	return process_maps_watch(&metadata->maps, &metadata->plan->ftrace, command);
}

struct tdat_error *metadata_add_instance(struct metadata *metadata, struct instance *instance)
{
	TDAT_AUTO(tdat_freep) char *clock = NULL;
	struct tdat_error *err;
	uint32_t page_size;

	if ((err = read_clock(instance, &clock)))
		return err;
	if (scales_tsc(metadata) && strcmp(clock, TSC_CLOCK) != 0)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "--tsc2nsec needs the clock " TSC_CLOCK
				      ", but that of %s is %s",
				      instance->directory, clock);
	if (!instance->config->name || (err = instance_page_size(instance, &page_size)))
		return err;
	return tdat_writer_add_instance(metadata->writer, instance->config->name, clock, page_size,
					&instance->number);
}

/* The caller frees *@info. It stays NULL unless the instance's events are of the last boot. */
static struct tdat_error *read_last_boot(const struct instance *instance, char **info)
{
	struct tdat_error *err;

	if (!instance_is_persistent(instance))
		return NULL;
	if ((err = instance_read(instance, "last_boot_info", info)))
		return err;
	/* The second is how Linux 6.12 to 6.14 say it. */
	if (strstr(*info, "# Current") || strstr(*info, "text delta:\t0\n")) {
		free(*info);
		*info = NULL;
	}
	return NULL;
}

/* The modules' present addresses relate those of the last boot to the symbols. */
static struct tdat_error *add_last_boot(struct metadata *metadata, const char *name,
					const char *info)
{
	struct tdat_error *err =
		add_text_option(metadata, TDAT_ID_LAST_BOOT_INFO, "%s:%s", name, info);

	if (err || metadata->has_modules || !metadata->symbols.modules)
		return err;
	metadata->has_modules = true;
	return tdat_writer_add_section(metadata->writer, TDAT_ID_MODULES,
				       text_span(metadata->symbols.modules));
}

/* Where the user has had the kernel note them, the processes of threads that are gone are known. */
static struct tdat_error *add_noted_processes(struct metadata *metadata,
					      const struct instance *instance)
{
	TDAT_AUTO(tdat_freep)
	char *is_on = file_try_read("%s/options/record-tgid", instance->directory);
	TDAT_AUTO(tdat_freep) char *lines = NULL;

	if (!is_on || *is_on != '1')
		return NULL;
	return instance_read(metadata->top, "saved_tgids", &lines)
		       ?: tdat_writer_add_lines(metadata->writer, TDAT_ID_PROCESSES,
						text_span(lines));
}

struct tdat_error *metadata_add_past(struct metadata *metadata, const struct instance *instance)
{
	TDAT_AUTO(tdat_freep) char *info = NULL;
	struct tdat_error *err = read_last_boot(instance, &info);

	if (err || !info)
		return err ?: add_noted_processes(metadata, instance) ?: types_save_for_tracer(&metadata->types, metadata->writer, instance);
	if (metadata->dated_clock)
		return tdat_error_new(
			TDAT_ERR_ARGUMENT,
			"--date cannot date the events in %s, which are of the last boot",
			instance->directory);
	return add_last_boot(metadata, instance->config->name ?: "", info)
		       ?: types_save_for_any_tracer(&metadata->types, metadata->writer, instance);
}

static struct tdat_error *add_date_option(struct metadata *metadata, int64_t offset_us)
{
	return add_text_option(metadata, TDAT_ID_DATE, "%s0x%" PRIx64, offset_us < 0 ? "-" : "",
			       (uint64_t)imaxabs(offset_us));
}

struct tdat_error *metadata_add_date(struct metadata *metadata, const struct instance *instance)
{
	TDAT_AUTO(tdat_freep) char *clock = NULL;
	struct tdat_error *err;
	int64_t offset_us;

	if ((err = read_clock(instance, &clock)))
		return err;
	/* The option counts for all instances, and a second one would be added to the first. */
	if (metadata->dated_clock) {
		if (!strcmp(clock, metadata->dated_clock))
			return NULL;
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "--date needs one clock, but that of %s is %s, not %s",
				      instance->directory, clock, metadata->dated_clock);
	}
	if ((err = wall_clock_offset(instance, clock, &offset_us)))
		return err;
	metadata->dated_clock = clock;
	clock = NULL;
	return add_date_option(metadata, offset_us);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* The format is also appended to @added. */
static struct tdat_error *add_format(struct metadata *metadata, const char *event,
				     struct tdat_buffer *added)
{
	TDAT_AUTO(tdat_freep) char *system = strndup(event, strcspn(event, ":"));
	TDAT_AUTO(tdat_freep) char *format = NULL;
	struct tdat_error *err;
	char *name;

	err = instance_read(metadata->top, event_file(event, "format").text, &format);
	/* A probe can be removed at any moment, which is no reason to stop recording. */
	if (err && (tdat_error_errno(err) == ENOENT || tdat_error_errno(err) == ENODEV)) {
		tdat_error_free(err);
		return NULL;
	}
	if (err)
		return err;
	name = strdup(event);
	if (!system || !name || !tsearch(name, &metadata->formats, compare_names)) {
		free(name);
		return tdat_error_nomem();
	}
	tdat_buffer_printf(added, "%s", format);
	return tdat_writer_add_format(metadata->writer, system, text_span(format));
}

static struct tdat_error *add_new_formats(struct metadata *metadata, char *names)
{
	struct tdat_buffer added = { 0 };
	struct tdat_error *err = NULL;
	const char *event;

	while (!err && (event = next_line(&names)))
		if (!tfind(event, &metadata->formats, compare_names))
			err = add_format(metadata, event, &added);
	if (!err && !(err = tdat_buffer_error(&added)))
		err = types_save_for_formats(&metadata->types, metadata->writer,
					     tdat_buffer_span(&added));
	tdat_buffer_release(&added);
	return err;
}

struct tdat_error *metadata_add_formats(struct metadata *metadata, const struct instance *instance)
{
	TDAT_AUTO(tdat_freep) char *enabled = NULL;
	/* This also lists the events that a trigger may enable. */
	struct tdat_error *err = instance_read(instance, "set_event", &enabled);

	if (err || (err = add_new_formats(metadata, enabled)))
		return err;
	return types_save_for_tracer(&metadata->types, metadata->writer, instance);
}

struct tdat_error *metadata_add_all_formats(struct metadata *metadata)
{
	TDAT_AUTO(tdat_freep) char *available = NULL;
	struct tdat_error *err = instance_read(metadata->top, "available_events", &available);

	return err ? err : add_new_formats(metadata, available);
}

static struct tdat_error *add_printk_formats(struct metadata *metadata, const char *formats)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer news = { 0 };

	return listing_update(&metadata->printk_formats, formats, &news)
		       ?: tdat_writer_add_lines(metadata->writer, TDAT_ID_PRINTK,
						tdat_buffer_span(&news));
}

static struct tdat_error *add_tasks(struct metadata *metadata, const char *tasks)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer news = { 0 };
	struct tdat_error *err;

	if (!metadata->repeats_tasks) {
		if ((err = listing_update(&metadata->tasks, tasks, &news)))
			return err;
		tasks = buffer_text(&news);
	}
	return tdat_writer_add_lines(metadata->writer, TDAT_ID_CMDLINES, text_span(tasks))
		       ?: thread_groups_write(&metadata->threads, tasks, metadata->writer,
					      metadata->repeats_tasks);
}

struct tdat_error *metadata_add_names(struct metadata *metadata)
{
	TDAT_AUTO(tdat_freep) char *tasks = NULL;
	TDAT_AUTO(tdat_freep) char *formats = NULL;
	struct tdat_error *err;

	if (!metadata->top)
		return NULL;
	if ((err = instance_read(metadata->top, "saved_cmdlines", &tasks)) ||
	    (err = add_tasks(metadata, tasks)) ||
	    (err = instance_read(metadata->top, "printk_formats", &formats)))
		return err;
	return add_printk_formats(metadata, formats);
}

struct tdat_error *metadata_add_late_symbols(struct metadata *metadata)
{
	return process_maps_save(&metadata->maps, metadata->writer)
		       ?: kallsyms_save_new_modules(&metadata->symbols, metadata->writer);
}

struct tdat_error *metadata_begin(struct metadata *metadata, const struct instance *top,
				  struct sink *sink)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer builtin = { 0 };
	TDAT_AUTO(tdat_freep) char *clocks = NULL;
	struct tdat_error *err;

	metadata->top = top;
	if ((err = start_from_tracefs(metadata, sink)) ||
	    (err = instance_read(top, "trace_clock", &clocks)) ||
	    (err = add_text_option(metadata, TDAT_ID_TRACECLOCK, "%s",
				   scales_tsc(metadata) ? "[" SCALED_TSC_CLOCK "]\n" : clocks)) ||
	    (err = add_identity(metadata)) || (err = events_list_builtin(top, &builtin)) ||
	    (err = add_new_formats(metadata, (char *)builtin.data)) ||
	    (err = add_requests(metadata)))
		return err;
	return kallsyms_save(&metadata->symbols, metadata->writer);
}

struct tdat_error *metadata_begin_bare(struct metadata *metadata, const struct plan *plan,
				       struct sink *sink)
{
	const struct tdat_machine machine = {
		.size = sizeof(machine),
		.cpu_count = (unsigned int)get_nprocs_conf(),
		.page_size = (uint32_t)getpagesize(),
		.clock = plan->perf.clock_name,
	};
	struct tdat_error *err;

	if ((err = start_writer(metadata, &machine, sink)) ||
	    (err = add_text_option(metadata, TDAT_ID_TRACECLOCK, "[%s]\n", machine.clock)) ||
	    (err = add_identity(metadata)) || (err = add_requests(metadata)) || !plan->date)
		return err;
	return add_date_option(metadata, wall_clock_offset_us(plan->perf.clock));
}

struct tdat_error *metadata_add_statistics(struct metadata *metadata,
					   const struct instance *instance)
{
	const char *name = instance->config->name;
	TDAT_AUTO(tdat_freep) char *mask = NULL;
	struct tdat_error *err = instance_read_value(instance, "tracing_cpumask", &mask);

	if (err)
		return err;
	if (name && (err = add_text_option(metadata, TDAT_ID_CPUSTAT, "\nBuffer: %s\n\n", name)))
		return err;
	for (unsigned int i = 0; i < instance->cpu_count; i++) {
		unsigned int cpu = instance->cpus[i];
		/* Otherwise a CPU that was not traced would look like one that stayed idle. */
		const char *note = cpu_mask_has(mask, cpu) ? "" : "masked: 1\n";
		TDAT_AUTO(tdat_freep) char *stats = NULL;

		if ((err = instance_read_stats_text(instance, cpu, &stats)) ||
		    (err = add_text_option(metadata, TDAT_ID_CPUSTAT, "CPU: %u\n%s%s", cpu, stats,
					   note)))
			return err;
	}
	return NULL;
}

struct tdat_error *metadata_describe_kernel(struct sink *sink, const char *kallsyms)
{
	static const struct instance_config only_look = { .idle = true };
	struct metadata metadata = { .symbols.path = kallsyms };
	struct instance top;
	struct tdat_error *err;

	if (!(err = instance_open(&top, &only_look, NULL)) &&
	    !(err = metadata_begin(&metadata, &top, sink)) &&
	    !(err = metadata_add_all_formats(&metadata)))
		err = metadata_add_names(&metadata);
	metadata_release(&metadata);
	instance_close(&top);
	return err;
}

void metadata_release(struct metadata *metadata)
{
	tdestroy(metadata->formats, free);
	listing_release(&metadata->tasks);
	thread_groups_release(&metadata->threads);
	listing_release(&metadata->printk_formats);
	process_maps_release(&metadata->maps);
	kallsyms_release(&metadata->symbols);
	free(metadata->dated_clock);
}
