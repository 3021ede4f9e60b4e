// SPDX-License-Identifier: MIT
#include "tracefs/histogram.h"

#include <errno.h>
#include <tracefs.h>

#include "tracefs/control.h"
#include "tracefs/setup/buffers.h"

#define USUAL_MOUNT "/sys/kernel/tracing"

/* Only the fields count. libtraceevent crashes on some print formats, so it gets an empty one. */
static struct tdat_error *load_event(struct tep_handle *tep, const struct instance *top,
				     char *event)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer fields = { 0 };
	TDAT_AUTO(tdat_freep) char *format = NULL;
	struct tdat_error *err = instance_read(top, event_file(event, "format").text, &format);
	char *print;

	if (err)
		return err;
	if ((print = strstr(format, "\nprint fmt:")))
		*print = '\0';
	tdat_buffer_printf(&fields, "%s\nprint fmt: \"\"\n", format);
	if (!fields.failed)
		tep_parse_event(tep, buffer_text(&fields), fields.size, strsep(&event, ":"));
	return tdat_buffer_error(&fields);
}

static struct tdat_error *load_named_events(struct tep_handle *tep, const struct instance *top,
					    const char *statement)
{
	TDAT_AUTO(tdat_freep) char *events = NULL;
	struct tdat_error *err = control_events(top, &events);

	if (!err && !*events)
		return tdat_error_new(TDAT_ERR_NOT_FOUND, "%s/events has no events",
				      top->directory);
	for (char *rest = events, *event; !err && (event = next_line(&rest));)
		if (strstr(statement, strchr(event, ':') + 1))
			err = load_event(tep, top, event);
	return err;
}

/* libtracefs and the kernel both explain in several lines, with a caret under the fault. */
static struct tdat_error *refusal(const char *what, char *explanation)
{
	for (char *rest = explanation, *line; (line = next_line(&rest));)
		cli_message("%s", line);
	free(explanation);
	return tdat_error_new(TDAT_ERR_ARGUMENT, "%s", what);
}

/* @before is the last entry of the error log before the attempt. */
static struct tdat_error *kernel_refusal(struct tracefs_instance *instance, const char *before)
{
	const int errnum = errno;
	char *entry = tracefs_error_last(instance);

	if (entry && (!before || strcmp(entry, before) != 0))
		return refusal("the kernel refuses the statement", entry);
	free(entry);
	return tdat_error_system(errnum, "the kernel refuses the statement");
}

/* Claim the instance if the @commands would spoil a recording from it. */
static struct tdat_error *claim(struct tracefs_instance *instance, struct trace_seq *commands,
				int *fd)
{
	TDAT_AUTO(tdat_freep) char *directory = NULL;

	trace_seq_terminate(commands);
	if (!strstr(commands->buffer, TIMESTAMP_FIELD))
		return NULL;
	if (!(directory = tracefs_instance_get_dir(instance)))
		return tdat_error_nomem();
	return instance_lock(&(struct instance){ .directory = directory }, fd);
}

static struct tdat_error *add_actions(struct tracefs_synth *synth,
				      const struct histogram_request *request)
{
	const enum tracefs_synth_handler when =
		request->on_max ? TRACEFS_SYNTH_HANDLE_MAX : TRACEFS_SYNTH_HANDLE_CHANGE;
	const char *variable = request->on_max ?: request->on_change;
	char **saved = (char **)request->saved_fields.items;
	const bool traces = request->trace || (!saved && !request->snapshot);

	if (!variable)
		return NULL;
	if (saved && tracefs_synth_save(synth, when, variable, saved))
		return tdat_error_new(
			TDAT_ERR_ARGUMENT,
			"-S names a field that the second event lacks, or '%s' is not "
			"a name that the statement gives with AS",
			variable);
	/* The event comes before the snapshot, so as to be in it. */
	if ((traces && tracefs_synth_trace(synth, when, variable)) ||
	    ((request->snapshot || request->trace) &&
	     tracefs_synth_snapshot(synth, when, variable)))
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "'%s' is not a name that the statement gives with AS",
				      variable);
	return NULL;
}

static struct tdat_error *make_synthetic_event(struct tracefs_synth *synth,
					       const struct histogram_request *request,
					       struct trace_seq *commands)
{
	TDAT_AUTO(tdat_freep) char *before = NULL;
	struct tdat_error *err = add_actions(synth, request);
	AUTO_CLOSE int lock = -1;

	if (err)
		return err;
	if (tracefs_synth_echo_cmd(commands, synth) < 0)
		return tdat_error_new(
			TDAT_ERR_SYSTEM,
			"libtracefs cannot write out a JOIN unless tracefs is mounted");
	if (!request->execute || (err = claim(NULL, commands, &lock)))
		return err;
	before = tracefs_error_last(NULL);
	return tracefs_synth_create(synth) ? kernel_refusal(NULL, before) : NULL;
}

static struct tdat_error *start_histogram(struct tracefs_hist *histogram,
					  struct tracefs_instance *instance)
{
	TDAT_AUTO(tdat_freep) char *before = tracefs_error_last(instance);
	struct tdat_error *err;

	if (!tracefs_hist_start(instance, histogram))
		return NULL;
	err = kernel_refusal(instance, before);
	if (tracefs_instance_is_new(instance))
		tracefs_instance_destroy(instance);
	return err;
}

static struct tdat_error *make_histogram(struct tracefs_hist *histogram,
					 const struct histogram_request *request,
					 struct trace_seq *commands)
{
	struct tracefs_instance *instance = NULL;
	struct tdat_error *err = NULL;
	AUTO_CLOSE int lock = -1;

	if (request->on_max || request->on_change)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "-m and -c need a statement with JOIN");
	if (request->instance &&
	    !(instance = request->execute ? tracefs_instance_create(request->instance)
					  : tracefs_instance_alloc(request->tracefs_copy,
								   request->instance)))
		return tdat_error_system(errno, "cannot use the instance '%s'", request->instance);
	if (!histogram ||
	    tracefs_hist_echo_cmd(commands, instance, histogram, TRACEFS_HIST_CMD_START) < 0)
		err = tdat_error_new(TDAT_ERR_ARGUMENT, "the statement makes no histogram");
	else if (request->execute)
		err = claim(instance, commands, &lock) ?: start_histogram(histogram, instance);
	tracefs_instance_free(instance);
	return err;
}

static struct tdat_error *compile(struct tep_handle *tep, const struct histogram_request *request,
				  struct trace_seq *commands)
{
	char *explanation = NULL;
	struct tracefs_synth *synth =
		tracefs_sql(tep, request->name, request->statement, &explanation);
	struct tdat_error *err;

	if (!synth)
		return refusal(
			"the statement is not understood; 'tdat list -e EVENT -F' names fields",
			explanation);
	if (tracefs_synth_complete(synth)) {
		err = make_synthetic_event(synth, request, commands);
	} else {
		struct tracefs_hist *histogram = tracefs_synth_get_start_hist(synth);

		err = make_histogram(histogram, request, commands);
		tracefs_hist_free(histogram);
	}
	tracefs_synth_free(synth);
	return err;
}

struct tdat_error *histogram_make(const struct histogram_request *request)
{
	const struct instance copy = { .directory = (char *)request->tracefs_copy };
	AUTO_CONTROL struct instance top = { 0 };
	struct trace_seq commands;
	struct tep_handle *tep;
	struct tdat_error *err;

	/* libtracefs would look for the real one, and mount it, only to print its path. */
	if (copy.directory && !request->execute)
		tracefs_set_tracing_dir((char *)USUAL_MOUNT);
	else if ((err = control_open(&top, NULL, request->execute ? W_OK : R_OK)))
		return err;
	if (!(tep = tep_alloc()))
		return tdat_error_nomem();
	trace_seq_init(&commands);
	if (!(err = load_named_events(tep, copy.directory ? &copy : &top, request->statement)) &&
	    !(err = compile(tep, request, &commands)))
		trace_seq_do_printf(&commands);
	trace_seq_destroy(&commands);
	tep_free(tep);
	return err;
}
