// SPDX-License-Identifier: MIT
/* The text of single events, from a report's renderers. None of them gets to observe an event. */
#include "read/reader.h"
#include "text/escape.h"
#include "text/input.h"

/* All that depends on the reader's catalog. */
struct renderers {
	unsigned long serial; /* of that catalog */
	struct tdat_input input;
	struct tdat_symbol_cache symbols;
};

struct tdat_formatter {
	struct tdat_reader *reader;
	struct tdat_settings settings;
	struct renderers *renderers;
	struct tdat_buffer text;
};

static void renderers_free(struct renderers *renderers)
{
	if (renderers)
		tdat_input_release(&renderers->input);
	free(renderers);
}

TDAT_DEFINE_FREEP(renderers_free, struct renderers)

/* A live reader replaces its catalog when more types or symbols arrive. */
static struct tdat_error *renew_renderers(struct tdat_formatter *formatter)
{
	TDAT_AUTO(renderers_freep) struct renderers *made = calloc(1, sizeof(*made));
	struct tdat_error *err;

	if (!made)
		return tdat_error_nomem();
	made->serial = tdat_catalog_serial(formatter->reader->catalog);
	if ((err = tdat_input_init(&made->input, formatter->reader, &formatter->settings)))
		return err;
	renderers_free(formatter->renderers);
	formatter->renderers = TDAT_TAKE(made);
	return NULL;
}

void tdat_formatter_free(struct tdat_formatter *formatter)
{
	if (!formatter)
		return;
	renderers_free(formatter->renderers);
	tdat_settings_release(&formatter->settings);
	tdat_buffer_release(&formatter->text);
	free(formatter);
}

TDAT_DEFINE_FREEP(tdat_formatter_free, struct tdat_formatter)

struct tdat_error *tdat_formatter_create(struct tdat_reader *reader,
					 const struct tdat_report_opts *opts,
					 struct tdat_formatter **formatter)
{
	TDAT_AUTO(tdat_formatter_freep) struct tdat_formatter *made = calloc(1, sizeof(*made));
	struct tdat_error *err;

	if (!made)
		return tdat_error_nomem();
	made->reader = reader;
	if ((err = tdat_settings_init(&made->settings, opts)) ||
	    (err = tdat_settings_check_names(&made->settings, reader->catalog)) ||
	    (err = renew_renderers(made)))
		return err;
	made->settings.switches &= ~(unsigned int)TDAT_SHOW_INDENT;
	*formatter = TDAT_TAKE(made);
	return NULL;
}

static void put_text(struct renderers *renderers, const struct tdat_event *event,
		     struct tdat_buffer *out)
{
	const struct tdat_renderer *renderer = renderers->input.by_id[event->id];
	struct tdat_line line = {
		.event = event,
		.symbols = &renderers->symbols,
		.out = out,
	};

	if (!renderer->type) {
		tdat_put_literal(out, TDAT_UNKNOWN_TEXT);
		return;
	}
	if (tdat_type_accepts(renderer->type, event))
		renderer->print(renderer, &line);
	else
		tdat_print_damaged(event, out);
	if (renderers->input.settings->opts.escape_names)
		tdat_escape_task_names(renderer->type, out, 0);
	if (!renderer->leaves_line_open && !out->failed && out->data[out->size - 1] == '\n')
		out->size--;
}

struct tdat_error *tdat_formatter_text(struct tdat_formatter *formatter,
				       const struct tdat_event *event, struct tdat_span *text)
{
	struct tdat_catalog *catalog = formatter->reader->catalog;
	struct tdat_buffer *out = &formatter->text;
	struct tdat_error *err;

	if (event->origin->model != formatter->reader->model)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "%s: the event comes from another reader",
				      formatter->reader->model->info.name);
	if (tdat_catalog_serial(catalog) != formatter->renderers->serial &&
	    (err = renew_renderers(formatter)))
		return err;
	if ((err = tdat_input_add_renderer(&formatter->renderers->input, event->id)))
		return err;

	/* Renderers expect the space that follows an event's name. */
	out->size = 0;
	tdat_put_char(out, ' ');
	put_text(formatter->renderers, event, out);
	tdat_put_char(out, '\0');
	if (out->failed) {
		tdat_buffer_release(out);
		return tdat_error_nomem();
	}
	*text = (struct tdat_span){ out->data + 1, out->size - 2 };
	return tdat_input_error(&formatter->renderers->input);
}
