// SPDX-License-Identifier: MIT
/* No name here comes from the running kernel, whose addresses and pids mean other things. */
#include "commands/recover/tracefs-copy.h"

#include "system/files.h"
#include "tracefs/control.h"

/* The number after @label in the line of a page's header that declares @field, or 0. */
static uint32_t declared(const char *header, const char *field, const char *label)
{
	const char *line = strstr(header, field), *found = line ? strstr(line, label) : NULL;

	return found ? (uint32_t)strtoul(found + strlen(label), NULL, 10) : 0;
}

static struct tdat_error *begin(const struct instance *copy, struct sink *sink,
				struct tdat_writer **writer)
{
	TDAT_AUTO(tdat_freep) char *page = NULL, *event = NULL, *clocks = NULL;
	struct tdat_machine machine = { .size = sizeof(machine), .cpu_count = 1 };
	struct tdat_error *err;
	char *clock;

	if ((err = instance_read(copy, "events/header_page", &page)) ||
	    (err = instance_read(copy, "events/header_event", &event)) ||
	    (err = control_read(copy, "trace_clock", &clocks)))
		return err;
	machine.page_size = declared(page, " data;", "offset:") + declared(page, " data;", "size:");
	machine.long_size = declared(page, " commit;", "size:");
	/* tracefs says that its files are empty, and tar believes it. */
	if (!machine.page_size || !machine.long_size)
		return tdat_error_new(TDAT_ERR_NOT_A_TRACE,
				      "%s describes no page: copy tracefs with cp -r, not with tar",
				      instance_path(copy, "events/header_page").text);
	machine.header_page = text_span(page);
	machine.header_event = text_span(event);
	if ((clock = strchr(clocks, '['))) {
		clock++;
		machine.clock = strsep(&clock, "]");
	}
	return sink->ops->begin(sink, &machine, writer);
}

static struct tdat_error *add_formats(const struct instance *copy, struct tdat_writer *writer)
{
	TDAT_AUTO(tdat_freep) char *events = NULL;
	struct tdat_error *err = control_events(copy, &events);

	for (char *rest = events, *event; !err && (event = next_line(&rest));) {
		TDAT_AUTO(tdat_freep) char *format = NULL;

		if (!(err = instance_read(copy, event_file(event, "format").text, &format)))
			err = tdat_writer_add_format(writer, strsep(&event, ":"),
						     text_span(format));
	}
	return err;
}

static struct tdat_error *add_lines(struct tdat_writer *writer, uint16_t id, const char *path)
{
	TDAT_AUTO(tdat_freep) char *lines = NULL;

	return file_read(path, &lines) ?: tdat_writer_add_lines(writer, id, text_span(lines));
}

static struct tdat_error *add_if_copied(const struct instance *copy, struct tdat_writer *writer,
					uint16_t id, const char *file)
{
	return instance_has(copy, file) ? add_lines(writer, id, instance_path(copy, file).text)
					: NULL;
}

struct tdat_error *describe_as_copy(const struct kernel_copy *copy, struct sink *sink)
{
	const struct instance files = { .directory = (char *)copy->tracefs };
	struct tdat_writer *writer = NULL;
	struct tdat_error *err;

	if ((err = begin(&files, sink, &writer)) || (err = add_formats(&files, writer)) ||
	    (err = add_if_copied(&files, writer, TDAT_ID_PRINTK, "printk_formats")) ||
	    (err = add_if_copied(&files, writer, TDAT_ID_CMDLINES, "saved_cmdlines")))
		return err;
	if (copy->kallsyms)
		return add_lines(writer, TDAT_ID_KALLSYMS, copy->kallsyms);
	cli_warning("functions will have no names: give that machine's /proc/kallsyms with -k");
	return NULL;
}

struct tdat_error *describe_earlier_boot(const char *kallsyms, struct sink *sink)
{
	AUTO_CONTROL struct instance top = { 0 };
	struct tdat_writer *writer = NULL;
	struct tdat_error *err;

	if ((err = control_open(&top, NULL, R_OK)) || (err = begin(&top, sink, &writer)) ||
	    (err = add_formats(&top, writer)))
		return err;
	return kallsyms ? add_lines(writer, TDAT_ID_KALLSYMS, kallsyms) : NULL;
}
