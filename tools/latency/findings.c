// SPDX-License-Identifier: MIT
/*
 * The cursor selects nothing: an interval that is asked for needs events of other tasks and CPUs,
 * and a loss within it may show long after its end. The selection is applied to the intervals.
 */
#include "latency/findings.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "loss.h"
#include "progress.h"
#include "times.h"

#define TYPE_IDS 65536

const struct kind *const latency_kinds[] = {
	&wakeup_kind,	&irq_kind,     &softirq_kind, &function_kind,
	&timerlat_kind, &osnoise_kind, &noise_kind,   NULL,
};

/* A probe, for the types of this trace. */
struct binding {
	const struct probe *probe;
	struct wanted_type type;
	size_t view; /* among those of an instance */
};

struct pass {
	struct findings *findings;
	struct binding **binding_of_id;
	struct view **views_of_instance; /* the first; NULL if the instance is not chosen */
};

static bool is_chosen(const struct findings *findings, size_t kind)
{
	return !findings->request->kinds || findings->request->kinds >> kind & 1;
}

static bool is_wanted(const struct findings *findings, const struct tdat_instance_info *instance)
{
	const char *const *globs = findings->survey.wanted.instances;

	while (globs && *globs && fnmatch(*globs, instance->name, 0) != 0)
		globs++;
	return !globs || *globs;
}

/* A type that the trace lacks, or has in a form that is not known, is passed over. */
static struct tdat_error *bind(struct pass *pass, const struct probe *probe, size_t view)
{
	struct binding binding = { .probe = probe, .view = view }, **place;
	struct tdat_error *err = wanted_type_find(pass->findings->survey.reader, probe->system,
						  probe->name, probe->fields, &binding.type);

	if (err || !binding.type.handle)
		return err;
	place = &pass->binding_of_id[tdat_type_info(binding.type.handle)->id % TYPE_IDS];
	if (!*place && !(*place = malloc(sizeof(binding))))
		return out_of_memory();
	**place = binding;
	return NULL;
}

static struct tdat_error *bind_probes(struct pass *pass)
{
	struct tdat_error *err = NULL;

	for (size_t kind = 0, view = 0; latency_kinds[kind]; kind++) {
		if (!is_chosen(pass->findings, kind))
			continue;
		for (const struct probe *probe = latency_kinds[kind]->probes; !err && probe->name;
		     probe++)
			err = bind(pass, probe, view);
		view++;
	}
	return err;
}

static struct tdat_error *add_instance(struct pass *pass, unsigned int number)
{
	struct findings *findings = pass->findings;
	struct tdat_reader *reader = findings->survey.reader;
	const struct tdat_instance_info *instance = tdat_reader_instance(reader, number);

	if (!is_wanted(findings, instance))
		return NULL;
	pass->views_of_instance[number] = findings->views + findings->view_count;
	for (size_t kind = 0; latency_kinds[kind]; kind++) {
		if (is_chosen(findings, kind))
			findings->views[findings->view_count++] = (struct view){
				.kind = latency_kinds[kind],
				.survey = &findings->survey,
				.instance = number,
				.clock_counts_ns =
					clock_counts_nanoseconds(reader, instance->clock),
			};
	}
	if (!instance->has_latency_text || findings->request->kinds)
		return NULL;
	return tracer_read(reader, number, findings->survey.worst_count,
			   &findings->cases[findings->case_count++]);
}

static void fix_bound(struct tdat_time_bound *bound, uint64_t first, uint64_t open)
{
	bound->time = bound->base == TDAT_TIME_OPEN ? open : selection_absolute_time(bound, first);
	bound->base = TDAT_TIME_ABSOLUTE;
}

static struct tdat_error *take_event(struct pass *pass, const struct tdat_event *event)
{
	unsigned int instance = tdat_event_instance(event);
	const struct binding *binding = pass->binding_of_id[tdat_event_id(event) % TYPE_IDS];
	struct view *views = pass->views_of_instance[instance];
	struct tdat_error *err;

	if ((err = tdat_task_names_learn(pass->findings->survey.tasks, event)) || !views ||
	    (err = gaps_note(&pass->findings->survey.gaps, event)) || !binding ||
	    !tdat_event_is(event, binding->type.handle))
		return err;
	return binding->probe->take(&views[binding->view],
				    &(struct sighting){ .event = event,
							.fields = binding->type.fields,
							.time = tdat_event_time(event),
							.cpu = tdat_event_cpu(event),
							.pid = tdat_event_pid(event) });
}

static struct tdat_error *take_events(struct pass *pass, struct tdat_cursor *cursor)
{
	struct findings *findings = pass->findings;
	struct survey *survey = &findings->survey;
	const struct tdat_event *event;
	struct tdat_error *err;

	if ((err = selection_check_window(&findings->request->selection, cursor, &survey->reader, 1,
					  findings->unit, false)) ||
	    (err = tdat_cursor_next(cursor, &event)) || !event)
		return err;
	fix_bound(&survey->wanted.from, tdat_event_time(event), 0);
	fix_bound(&survey->wanted.to, tdat_event_time(event), UINT64_MAX);
	do {
		err = take_event(pass, event) ?: tdat_cursor_next(cursor, &event);
	} while (!err && event);
	if (err)
		return err;
	loss_announce(cursor, &survey->reader, 1);
	return gaps_note_end(&survey->gaps, survey->reader, cursor);
}

static struct tdat_error *read_events(struct pass *pass)
{
	struct tdat_cursor_opts opts = pass->findings->request->cursor;
	struct tdat_cursor *cursor;
	struct progress progress;
	struct tdat_error *err;

	progress_start(&progress, "measuring");
	opts.on_progress = progress_update;
	opts.context = &progress;
	if ((err = bind_probes(pass)) ||
	    (err = tdat_cursor_open(pass->findings->survey.reader, &opts, &cursor)))
		return err;
	err = take_events(pass, cursor);
	tdat_cursor_close(cursor);
	progress_clear();
	return err;
}

static struct tdat_error *begin_survey(struct findings *findings)
{
	const struct latency_request *request = findings->request;
	struct survey *survey = &findings->survey;
	struct tdat_error *err;

	survey->reader = request->input.reader;
	survey->worst_count = request->worst_count;
	findings->unit =
		tdat_reader_info(survey->reader)->nanosecond_clock ? TIME_NANOSECONDS : TIME_TICKS;
	err = selection_resolve(&request->selection, 0, survey->reader, findings->unit,
				&findings->resolved);
	survey->wanted = findings->resolved.wanted;
	return err ?: gaps_init(&survey->gaps, survey->reader) ?: tdat_task_names_create(survey->reader, &survey->tasks);
}

struct tdat_error *findings_collect(struct findings *findings)
{
	unsigned int instances = tdat_reader_info(findings->request->input.reader)->instance_count;
	AUTO_FREE struct view **views_of_instance = calloc(instances, sizeof(struct view *));
	AUTO_FREE struct binding **binding_of_id = calloc(TYPE_IDS, sizeof(struct binding *));
	struct pass pass = { .findings = findings,
			     .binding_of_id = binding_of_id,
			     .views_of_instance = views_of_instance };
	struct tdat_error *err;

	findings->cases = calloc(instances, sizeof(*findings->cases));
	findings->views = calloc(instances, ARRAY_SIZE(latency_kinds) * sizeof(*findings->views));
	if (!views_of_instance || !binding_of_id || !findings->cases || !findings->views)
		return out_of_memory();
	err = begin_survey(findings);
	for (unsigned int i = 0; !err && i < instances; i++)
		err = add_instance(&pass, i);
	err = err ?: read_events(&pass);
	for (size_t i = 0; !err && i < findings->view_count; i++)
		err = view_finish(&findings->views[i]);
	for (size_t id = 0; id < TYPE_IDS; id++)
		free(binding_of_id[id]);
	return err;
}

void findings_release(struct findings *findings)
{
	for (size_t i = 0; i < findings->view_count; i++)
		view_release(&findings->views[i]);
	for (size_t i = 0; i < findings->case_count; i++)
		buffer_release(&findings->cases[i].steps);
	free(findings->views);
	free(findings->cases);
	gaps_release(&findings->survey.gaps);
	tdat_task_names_free(findings->survey.tasks);
	resolved_selection_release(&findings->resolved);
}

static void add_shell_word(struct buffer *command, const char *word)
{
	static const char harmless[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				       "0123456789+,-./:@_";

	if (!word[strspn(word, harmless)]) {
		buffer_add_text(command, word);
		return;
	}
	buffer_add_char(command, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			buffer_add_text(command, "'\\'");
		buffer_add_char(command, *word);
	}
	buffer_add_char(command, '\'');
}

void findings_command(const struct findings *findings, const struct view *view,
		      const struct interval *interval, struct buffer *command)
{
	command->size = 0;
	buffer_printf(command, "tdat report -t --from %s --to %s",
		      time_text(interval->start, findings->unit).text,
		      time_text(interval->end, findings->unit).text);
	if (view->kind->scope == IN_ONE_TASK && interval->pid > 0)
		buffer_printf(command, " --pid %" PRId32, interval->pid);
	else if (view->kind->scope != ON_ANY_CPU)
		buffer_printf(command, " --cpu %u", interval->cpu);
	buffer_add_text(command, " -i ");
	add_shell_word(command, findings->request->input.path);
}
