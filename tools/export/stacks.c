// SPDX-License-Identifier: MIT
/* The table of the sources of stacks, and the choice among them. */
#include "export/stacks.h"

#include "cli.h"

#define DRAIN_SIZE (64 << 10)

/* The default is the first that finds stacks. */
static const struct stack_source *const sources[] = {
	&sample_stacks,
	&graph_stacks,
	&event_stacks,
	&off_cpu_stacks,
};

_Static_assert(ARRAY_SIZE(sources) <= MOST_STACK_SOURCES, "raise MOST_STACK_SOURCES");

/* An error whose message is the text in @message, which is released. */
static struct tdat_error *error_from(enum tdat_error_code code, struct buffer *message)
{
	struct tdat_error *err =
		buffer_error(message)
			?: tdat_error_new(code, "%.*s", (int)message->size, message->data);

	buffer_release(message);
	return err;
}

struct tdat_error *flag_set_stack_source(void *target, const char *value)
{
	struct buffer message = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		if (strcmp(sources[i]->name, value) == 0) {
			*(const struct stack_source **)target = sources[i];
			return NULL;
		}
	}
	buffer_printf(&message, "'%s' is not one of", value);
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		buffer_printf(&message, "%s %s", i ? "," : "", sources[i]->name);
	return error_from(TDAT_ERR_ARGUMENT, &message);
}

struct tdat_error *flag_set_off_cpu(void *target, const char *none)
{
	return flag_set_stack_source(target, off_cpu_stacks.name);
}

static struct tdat_error *begin_source(struct stacks *stacks)
{
	stack_tree_init(&stacks->tree, stacks->export->inputs[0].reader);
	if (!(stacks->own = calloc(1, stacks->source->own_size)))
		return out_of_memory();
	return stack_tree_error(&stacks->tree) ?: stacks->source->begin(stacks);
}

struct tdat_error *stacks_begin(struct export *export)
{
	const struct stack_source *wanted = export->opts->stacks;
	struct stacks *stacks = export->own;
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < ARRAY_SIZE(sources); i++) {
		if (wanted ? wanted != sources[i] : sources[i]->only_on_request)
			continue;
		*stacks = (struct stacks){ .source = sources[i], .export = export };
		err = begin_source(stacks++);
	}
	return err;
}

struct tdat_error *stacks_prepare(struct export *export, const struct rows *rows)
{
	struct tdat_error *err = NULL;

	for (struct stacks *stacks = export->own; stacks->source; stacks++) {
		for (size_t i = 0; !err && i < rows->count; i++)
			err = stacks->source->add_row(stacks, &rows->items[i], rows->first + i + 1);
		err = first_error(err, stack_tree_error(&stacks->tree));
	}
	return err;
}

void stacks_release(struct export *export)
{
	for (struct stacks *stacks = export->own; stacks->source; stacks++) {
		if (stacks->own)
			stacks->source->release(stacks);
		free(stacks->own);
		stack_tree_release(&stacks->tree);
	}
}

static struct tdat_error *explain_no_stacks(const struct export *export)
{
	struct buffer message = { 0 };
	const char *joint = "";

	buffer_printf(&message, "%s: the selected events hold no ", export->inputs[0].name);
	for (struct stacks *stacks = export->own; stacks->source; stacks++) {
		buffer_printf(&message, "%s%s (tdat record %s)", joint, stacks->source->needs,
			      stacks->source->recipe);
		joint = stacks[1].source && stacks[2].source ? ", no " : " and no ";
	}
	return error_from(TDAT_ERR_NOT_FOUND, &message);
}

static struct tdat_error *choose(struct export *export, struct stacks **chosen)
{
	for (struct stacks *stacks = export->own; stacks->source; stacks++) {
		struct tdat_error *err;

		if (stacks->source->end)
			stacks->source->end(stacks);
		if ((err = stack_tree_error(&stacks->tree)))
			return err;
		if (stacks->tree.total && *chosen)
			cli_message("showing --stacks %s; the trace also has --stacks %s",
				    (*chosen)->source->name, stacks->source->name);
		else if (stacks->tree.total)
			*chosen = stacks;
	}
	return NULL;
}

struct tdat_error *stacks_drain(const struct stacks *stacks, struct buffer *out)
{
	struct tdat_error *err = buffer_error(out);

	if (!err && out->size >= DRAIN_SIZE) {
		err = destination_write(stacks->export->destination, buffer_span(out));
		out->size = 0;
	}
	return err;
}

struct tdat_error *stacks_end(struct export *export, stacks_writer_fn *write)
{
	struct stacks *chosen = NULL;
	struct buffer out = { 0 };
	struct tdat_error *err = choose(export, &chosen);

	if (err)
		return err;
	/* If nothing is left, what was left out is the reason. */
	for (struct stacks *stacks = export->own; stacks->source; stacks++) {
		if ((!chosen || stacks == chosen) && stacks->source->announce)
			stacks->source->announce(stacks);
	}
	if (!chosen)
		return explain_no_stacks(export);
	if (!(err = stack_tree_finish(&chosen->tree)) && !(err = write(chosen, &out)))
		err = buffer_error(&out)
			      ?: destination_write(export->destination, buffer_span(&out));
	buffer_release(&out);
	return err;
}
