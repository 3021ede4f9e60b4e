// SPDX-License-Identifier: MIT
/*
 * Choosing how a type is printed. In order of preference: a built-in renderer, a plugin's handler,
 * the compiled print format, and the bare fields.
 */
#include "text/renderer.h"

#include "text/builtin/builtin.h"
#include "text/plugins.h"

#define NAME_WIDTH 20

void tdat_print_program(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	struct tdat_span record = { line->event->data, line->event->size };

	tdat_program_run(renderer->program, record, line->event->origin->instance, line->symbols,
			 line->out);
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
	const struct tdat_type *type = renderer->type;

	if (type->fields.count && !type->fields.items[type->fields.count - 1].info.is_common &&
	    line->out->size)
		line->out->size--;
	tdat_print_program(renderer, line);
}

static void print_by_plugin(const struct tdat_renderer *renderer, const struct tdat_line *line)
{
	if (!tdat_plugins_print(renderer->input->target.plugins, renderer->handler,
				tdat_event_data(line->event), line->out))
		tdat_print_program(renderer, line);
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

static struct tdat_error *compile_fields(struct tdat_renderer *renderer, tdat_print_fn *print)
{
	renderer->print = print;
	return tdat_program_compile_fields(renderer->type, &renderer->input->target,
					   &renderer->program);
}

static struct tdat_error *use_builtin(struct tdat_renderer *renderer,
				      const struct tdat_builtin *builtin)
{
	renderer->observe = builtin->observe;
	renderer->print = builtin->print;
	renderer->leaves_line_open = !builtin->needs_program;
	return builtin->setup ? builtin->setup(renderer) : NULL;
}

static struct tdat_error *choose(struct tdat_renderer *renderer)
{
	const struct tdat_target *target = &renderer->input->target;
	const struct tdat_type *type = renderer->type;
	const struct tdat_builtin *builtin = find_builtin(type);
	struct tdat_error *err = NULL;

	renderer->style = tdat_settings_style(renderer->input->settings, type);
	renderer->print = tdat_print_program;
	if (renderer->style != TDAT_TEXT_FIELDS)
		err = tdat_program_compile(type, target, &renderer->program);
	if (err && tdat_error_code(err) == TDAT_ERR_NOMEM)
		return err;
	tdat_error_free(err);
	if (builtin && suits(renderer, builtin))
		renderer->builtin = builtin;
	if (renderer->style == TDAT_TEXT_DEFAULT && renderer->builtin)
		return use_builtin(renderer, renderer->builtin);
	if (renderer->style == TDAT_TEXT_FIELDS)
		return compile_fields(renderer, tdat_print_program);
	if (!renderer->program && (err = compile_fields(renderer, print_bare_fields)))
		return err;
	if (renderer->style != TDAT_TEXT_DEFAULT || !(builtin || tdat_plugins_may_handle(type)))
		return NULL;
	err = tdat_plugins_find_handler(target->plugins, type, &renderer->handler);
	if (renderer->handler)
		renderer->print = print_by_plugin;
	return err;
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
	made->safe_size = UINT32_MAX;
	made->switches = input->settings->switches;
	if ((err = tdat_catalog_find_id(input->catalog, id, &type)))
		return err;
	if (type && type->readable) {
		made->type = type;
		made->safe_size = type->dynamic_fields.count ? UINT32_MAX : type->min_size;
		if ((err = set_columns(made)) || (err = choose(made)))
			return err;
		if (made->print == tdat_print_program)
			made->leaves_line_open = !tdat_program_may_end_line(made->program);
	}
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
