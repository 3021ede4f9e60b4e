// SPDX-License-Identifier: MIT
/*
 * Choosing how a type is printed. In order of preference: a built-in renderer, a plugin's handler,
 * the compiled print format, libtraceevent's reading of that format, and the bare fields.
 */
#include "text/renderer.h"

#include "event/tep.h"
#include "text/builtin.h"
#include "text/fallback.h"

#define NAME_WIDTH 20

void tdat_print_program(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	struct tdat_span record = { line->event->data, line->event->size };

	tdat_program_run(renderer->program, record, line->symbols, line->out);
}

void tdat_print_damaged(const struct tdat_event *event, struct tdat_buffer *out)
{
	char *to;

	tdat_put_literal(out, "[DAMAGED RECORD]");
	if (!(to = tdat_output_begin(out, 3 * (size_t)event->size)))
		return;
	for (size_t i = 0; i < event->size; i++) {
		*to++ = ' ';
		to = tdat_emit_hex_byte(to, event->data[i]);
	}
	tdat_output_end(out, to);
}

/* Each field starts with a space, and the first can have the label's last. */
static void print_bare_fields(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	if (renderer->type->parsed->format.fields && line->out->size)
		line->out->size--;
	tdat_print_program(renderer, line);
}

static void print_interpreted(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	tdat_fallback_print(renderer->input->fallback, renderer->interpreted, line->event,
			    line->out);
}

static const struct tdat_builtin *find_builtin(const struct tdat_type *type)
{
	static const struct tdat_builtin *const lists[] = {
		tdat_sched_builtins,  tdat_function_builtins, tdat_graph_builtins,
		tdat_sample_builtins, tdat_misc_builtins,
	};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (const struct tdat_builtin *builtin = lists[i]; builtin->name; builtin++) {
			if (tdat_type_is(type, builtin->system, builtin->name))
				return builtin;
		}
	}
	return NULL;
}

/* Whether @builtin can print this kernel's version of the type. If so, .fields is filled in. */
static bool suits(struct tdat_renderer *renderer, const struct tdat_builtin *builtin)
{
	/* Plugins take their options for the whole process, so they are given none. */
	if (builtin->has_plugin_twin && renderer->input->settings->opts.interpret &&
	    !(renderer->switches & TDAT_SHOW_OFFSET))
		return false;
	if (builtin->needs_program && !renderer->program)
		return false;
	for (size_t i = 0; i < TDAT_RENDERER_FIELDS && builtin->fields[i]; i++) {
		const char *name = builtin->fields[i];
		bool optional = *name == '?';

		if (!tdat_type_lookup(renderer->type, name + optional, &renderer->fields[i]) &&
		    !optional)
			return false;
	}
	return true;
}

/* Leaves .program NULL if the format does not compile, and then tells whether it is *@senseless. */
static struct tdat_error *compile_format(struct tdat_renderer *renderer, bool *senseless)
{
	struct tdat_error *err;

	if (!renderer->type->printable)
		return NULL;
	tdat_tep_lock();
	err = tdat_program_compile(renderer->type->parsed, &renderer->input->target,
				   &renderer->program);
	tdat_tep_unlock();
	if (!err || tdat_error_code(err) == TDAT_ERR_NOMEM)
		return err;
	*senseless = tdat_error_code(err) != TDAT_ERR_UNSUPPORTED;
	tdat_error_free(err);
	return NULL;
}

static struct tdat_error *use_fields(struct tdat_renderer *renderer, tdat_print_fn *print)
{
	struct tdat_error *err;

	tdat_program_free(TDAT_TAKE(renderer->program));
	tdat_tep_lock();
	err = tdat_program_compile_fields(renderer->type->parsed, &renderer->input->target,
					  &renderer->program);
	tdat_tep_unlock();
	renderer->print = print;
	return err;
}

static struct tdat_error *use_fallback(struct tdat_renderer *renderer, bool with_plugins)
{
	struct tdat_input *input = renderer->input;
	struct tdat_error *err;

	if (!input->fallback &&
	    (err = tdat_fallback_new(input->catalog, input->settings->opts.style,
				     &input->fallback)))
		return err;
	renderer->print = print_interpreted;
	return tdat_fallback_adopt(input->fallback, renderer->type, with_plugins,
				   &renderer->interpreted);
}

static struct tdat_error *choose_text(struct tdat_renderer *renderer)
{
	const struct tdat_report_opts *opts = &renderer->input->settings->opts;
	const struct tdat_builtin *builtin = find_builtin(renderer->type);
	bool handlers = renderer->style == TDAT_TEXT_DEFAULT;
	/* A type that is only denied its handler keeps the plugins' helper functions. */
	bool plugins = opts->style == TDAT_TEXT_DEFAULT &&
		       (handlers ? builtin || tdat_plugins_may_help(renderer->type)
				 : !renderer->type->printable);
	bool senseless = false;
	struct tdat_error *err = compile_format(renderer, &senseless);
	/* libtraceevent cannot print a format that we had to rewrite for it. */
	bool compiled = renderer->program &&
			(!opts->interpret || (renderer->type->parsed->flags & TDAT_TEP_REWRITTEN));

	if (err)
		return err;
	if (builtin && suits(renderer, builtin))
		renderer->builtin = builtin;
	if (handlers && renderer->builtin) {
		renderer->observe = builtin->observe;
		renderer->print = builtin->print;
		renderer->leaves_line_open = !builtin->needs_program;
		return builtin->setup ? builtin->setup(renderer) : NULL;
	}
	if (plugins || !compiled) {
		err = use_fallback(renderer, plugins);
		if (err || (handlers && renderer->interpreted->handler))
			return err;
	}
	if (compiled)
		renderer->print = tdat_print_program;
	else if (senseless || ((unsigned int)renderer->interpreted->flags & TEP_EVENT_FL_FAILED))
		return use_fields(renderer, print_bare_fields);
	return NULL;
}

static struct tdat_error *choose(struct tdat_renderer *renderer)
{
	const struct tdat_report_opts *opts = &renderer->input->settings->opts;
	const struct tdat_builtin *builtin;

	renderer->style = tdat_settings_style(renderer->input->settings, renderer->type);
	if (renderer->style != TDAT_TEXT_FIELDS)
		return choose_text(renderer);
	if ((builtin = find_builtin(renderer->type)) && suits(renderer, builtin))
		renderer->builtin = builtin;
	/* libtraceevent would print a short stack's whole array, past the end of its record. */
	if (opts->interpret && !tdat_type_is(renderer->type, "ftrace", "kernel_stack"))
		return use_fallback(renderer, false);
	return use_fields(renderer, tdat_print_program);
}

static struct tdat_error *set_columns(struct tdat_renderer *renderer)
{
	const struct tdat_type *type = renderer->type;
	int padding = NAME_WIDTH - (int)MIN(strlen(type->name), NAME_WIDTH);

	tdat_type_lookup(type, "common_pid", &renderer->pid);
	tdat_type_lookup(type, "common_flags", &renderer->flags);
	tdat_type_lookup(type, "common_preempt_count", &renderer->preempt_count);
	tdat_type_lookup(type, "common_migrate_disable", &renderer->migrate_disable);
	tdat_type_lookup(type, "common_lock_depth", &renderer->lock_depth);
	tdat_buffer_printf(&renderer->label, " %s: %*s", type->name, padding, "");
	tdat_buffer_reserve(&renderer->label, TDAT_EMIT_SLACK);
	return tdat_buffer_error(&renderer->label);
}

struct tdat_error *tdat_renderer_new(struct tdat_input *input, uint16_t id,
				     struct tdat_renderer **renderer)
{
	TDAT_AUTO(tdat_renderer_freep) struct tdat_renderer *made = calloc(1, sizeof(*made));
	const struct tdat_type *type;
	struct tdat_error *err;

	if (!made)
		return tdat_error_nomem();
	made->input = input;
	made->switches = input->settings->switches;
	if ((err = tdat_catalog_find_id(input->catalog, id, &type)))
		return err;
	if (type && type->parsed) {
		made->type = type;
		if ((err = set_columns(made)) || (err = choose(made)))
			return err;
	}
	if (made->print == print_interpreted &&
	    (err = tdat_fallback_prepare(input->fallback, made->interpreted, made->style)))
		return err;
	*renderer = TDAT_TAKE(made);
	return NULL;
}

void tdat_renderer_free(struct tdat_renderer *renderer)
{
	if (!renderer)
		return;
	tdat_program_free(renderer->program);
	tdat_buffer_release(&renderer->label);
	free(renderer->tables);
	free(renderer);
}
