// SPDX-License-Identifier: MIT
#include "commands/latency/findings.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "cli/progress.h"
#include "cli/traces/loss.h"

/* The spans that the worst cases of a view share. A page has no room for more. */
#define PAGE_DETAIL 10000

static bool is_wanted(const char *const *globs, const struct tdat_instance_info *instance)
{
	while (globs && *globs && fnmatch(*globs, instance->name, 0) != 0)
		globs++;
	return !globs || *globs;
}

static struct tdat_error *read_tracer(struct findings *findings, unsigned int instance)
{
	struct tdat_tracer_case *worst = NULL;
	struct tdat_error *err = tdat_tracer_case_read(findings->input.reader, instance,
						       findings->opts.worst_count, &worst);

	if (err && tdat_error_code(err) == TDAT_ERR_NOT_FOUND) {
		tdat_error_free(err);
		findings->has_other_text = true;
		return NULL;
	}
	if (!err && (err = array_append(&findings->cases, worst)))
		tdat_tracer_case_free(worst);
	return err;
}

static struct tdat_error *analyse(struct findings *findings, struct tdat_cursor *cursor,
				  const struct tdat_latency_opts *opts)
{
	struct tdat_explain_opts explain = findings->explain;
	struct tdat_error *err;

	explain.latency = opts;
	if (findings->page)
		explain.detail = PAGE_DETAIL / MIN(MAX(opts->worst_count, 5), 50);
	err = findings->page || findings->explains
		      ? tdat_explain(cursor, &explain, &findings->explanation)
		      : tdat_latency_measure(cursor, opts, &findings->measured);
	if (!err)
		findings->latency =
			findings->measured ?: tdat_explanation_latency(findings->explanation);
	return err;
}

static struct tdat_error *measure(struct findings *findings, const struct tdat_selection *wanted,
				  enum time_unit unit)
{
	struct tdat_reader *reader = findings->input.reader;
	struct tdat_cursor_opts cursor_opts = findings->cursor;
	struct tdat_latency_opts opts = findings->opts;
	struct tdat_cursor *cursor = NULL;
	struct progress progress;
	struct tdat_error *err;

	progress_start(&progress, "measuring");
	cursor_opts.on_progress = progress_update;
	cursor_opts.context = &progress;
	opts.selection = wanted;
	if (!(err = tdat_cursor_open(reader, &cursor_opts, &cursor)) &&
	    !(err = selection_check_window(&findings->selection, cursor, &reader, 1, unit, false)))
		err = analyse(findings, cursor, &opts);
	progress_clear();
	if (!err)
		loss_announce(cursor, &reader, 1);
	tdat_cursor_close(cursor);
	return err;
}

struct tdat_error *findings_collect(struct findings *findings)
{
	struct tdat_reader *reader = findings->input.reader;
	enum time_unit unit = time_unit_of(reader, TIME_NANOSECONDS);
	TDAT_AUTO(resolved_selection_release) struct resolved_selection resolved;
	struct tdat_error *err =
		selection_resolve(&findings->selection, 0, reader, unit, &resolved);
	const struct tdat_instance_info *instance;

	for (unsigned int i = 0; !err && (instance = tdat_reader_instance(reader, i)); i++) {
		if (instance->has_latency_text && !findings->opts.kinds &&
		    is_wanted(resolved.wanted.instances, instance))
			err = read_tracer(findings, i);
	}
	return err ?: measure(findings, &resolved.wanted, unit);
}

void findings_release(struct findings *findings)
{
	tdat_array_for_each(worst, &findings->cases)
		tdat_tracer_case_free(*worst);
	free(findings->cases.items);
	tdat_buffer_release(&findings->command);
	tdat_latency_free(findings->measured);
	tdat_explanation_free(findings->explanation);
	selection_release(&findings->selection);
}

static void add_shell_word(struct tdat_buffer *command, const char *word)
{
	static const char harmless[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				       "0123456789+,-./:@_";

	if (!word[strspn(word, harmless)]) {
		tdat_buffer_printf(command, "%s", word);
		return;
	}
	tdat_buffer_printf(command, "'");
	for (; *word; word++) {
		if (*word == '\'')
			tdat_buffer_printf(command, "'\\'");
		tdat_buffer_printf(command, "%c", *word);
	}
	tdat_buffer_printf(command, "'");
}

struct tdat_span findings_command(struct findings *findings, const struct tdat_latency_view *view,
				  const struct tdat_latency_case *interval)
{
	enum time_unit unit = time_unit_of(findings->input.reader, TIME_NANOSECONDS);
	struct tdat_buffer *command = &findings->command;

	command->size = 0;
	tdat_buffer_printf(command, "tdat report -t --from %s --to %s",
			   time_text(interval->start, unit).text,
			   time_text(interval->end, unit).text);
	if (view->kind == TDAT_LATENCY_FUNCTION && interval->pid > 0)
		tdat_buffer_printf(command, " --pid %" PRId32, interval->pid);
	else if (view->kind != TDAT_LATENCY_WAKEUP)
		tdat_buffer_printf(command, " --cpu %u", interval->cpu);
	tdat_buffer_printf(command, " -i ");
	add_shell_word(command, findings->input.path);
	return text_span(buffer_text(command));
}

static struct tdat_span give_command(void *findings, const struct tdat_latency_view *view,
				     const struct tdat_latency_case *interval)
{
	return findings_command(findings, view, interval);
}

struct tdat_error *findings_print_json(struct findings *findings)
{
	const struct tdat_latency_findings shown = {
		.size = sizeof(shown),
		.reader = findings->input.reader,
		.latency = findings->latency,
		.tracer_cases = (const struct tdat_tracer_case *const *)findings->cases.items,
		.tracer_case_count = findings->cases.count,
		.command = give_command,
		.context = findings,
	};

	return tdat_latency_print_json(&shown, stdout);
}
