// SPDX-License-Identifier: MIT
/* A filter: having libtraceevent parse it for the types that it names, and checking its fields. */
#include "event/filter.h"

#include "base/nearest.h"
#include "event/filter-syntax.h"
#include "event/tep.h"
#include "event/type-names.h"

#define PRINT_FORMAT "\nprint fmt:"

struct tdat_filter {
	struct tdat_catalog *catalog;
	struct tdat_type *types;
	size_t type_count;
	struct tdat_named_types named;

	/* The rest is for a condition. The handle is the filter's own, with only its types. */
	struct tdat_filter_syntax syntax;
	struct tep_handle *tep;
	struct tep_event_filter *trees;
	TDAT_ARRAY(struct named_type { struct tep_event *parsed; }) events;
	bool uses_comm;
};

/* How the named types suit one use of a field. */
struct fitness {
	size_t present, readable;
};

void tdat_filter_free(struct tdat_filter *filter)
{
	if (!filter)
		return;
	tdat_tep_lock();
	if (filter->trees)
		tep_filter_free(filter->trees);
	if (filter->tep)
		tep_free(filter->tep);
	tdat_tep_unlock();
	tdat_filter_syntax_release(&filter->syntax);
	free(filter->events.items);
	tdat_named_types_release(&filter->named);
	free(filter);
}

static struct tdat_span without_print_format(struct tdat_span format)
{
	const char *found = memmem(format.data, format.size, PRINT_FORMAT, strlen(PRINT_FORMAT));

	if (found)
		format.size = (size_t)(found - (const char *)format.data) + strlen(PRINT_FORMAT);
	return format;
}

static struct tdat_error *parse_formats(struct tdat_filter *filter)
{
	filter->tep = tdat_tep_new(&tdat_catalog_model(filter->catalog)->info);
	if (!filter->tep || !tdat_array_reserve(&filter->events, filter->type_count + 1))
		return tdat_error_nomem();
	for (size_t i = 0; i < filter->type_count; i++) {
		const struct tdat_type *type = &filter->types[i];
		struct tep_event *parsed;

		if (!filter->named.has[i])
			continue;
		parsed = tdat_tep_parse(filter->tep, type->system,
					without_print_format(type->format));
		if (parsed)
			filter->events.items[filter->events.count++].parsed = parsed;
	}
	return NULL;
}

static struct fitness fitness_of(const struct tdat_filter *filter, const struct tdat_field_use *use)
{
	bool is_comm = strcmp(use->name, "COMM") == 0;
	struct fitness fitness = { 0 };

	tdat_array_for_each(event, &filter->events) {
		const struct tep_format_field *field = tep_find_any_field(event->parsed, use->name);

		if (!field && !is_comm && strcmp(use->name, "CPU") != 0)
			continue;
		fitness.present++;
		fitness.readable += field ? tdat_condition_can_read(field, use->as_text)
					  : use->as_text == is_comm;
	}
	return fitness;
}

static void offer_fields(struct tdat_nearest *nearest, const struct tep_format_field *field)
{
	for (; field; field = field->next)
		tdat_nearest_offer(nearest, field->name);
}

static struct tdat_error *unknown_field(const struct tdat_filter *filter,
					const struct tdat_field_use *use)
{
	struct tdat_nearest nearest = { .wanted = use->name };

	tdat_array_for_each(event, &filter->events) {
		offer_fields(&nearest, event->parsed->format.fields);
		offer_fields(&nearest, event->parsed->format.common_fields);
	}
	tdat_nearest_offer(&nearest, "COMM");
	tdat_nearest_offer(&nearest, "CPU");
	return tdat_word_error(use->word, "is not a field of %s; the nearest is '%s'",
			       filter->events.count == 1 ? filter->events.items->parsed->name
							 : "these events",
			       nearest.best);
}

/* A field on the left may be missing. Nothing else that is wrong with one has a meaning. */
static struct tdat_error *check_uses(struct tdat_filter *filter)
{
	tdat_array_for_each(use, &filter->syntax.uses) {
		struct fitness fitness = fitness_of(filter, use);

		filter->uses_comm |= strcmp(use->name, "COMM") == 0;
		if (use->on_right && !fitness.present)
			return unknown_field(filter, use);
		if (use->on_right && fitness.present < filter->events.count)
			return tdat_word_error(use->word, "is on the right of a test, so each of "
							  "these events must have it");
		if (fitness.present && !fitness.readable)
			return tdat_word_error(use->word, "cannot %s",
					       use->as_text ? "be compared with a string"
							    : "be used as a number");
	}
	return NULL;
}

static struct tdat_error *parse_condition(struct tdat_filter *filter)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer whole = { 0 };
	struct tdat_error *err;

	if ((err = parse_formats(filter)) || !filter->events.count || (err = check_uses(filter)))
		return err;
	tdat_buffer_printf(&whole, ".*:%s", (const char *)filter->syntax.spelling.data);
	if (whole.failed || !(filter->trees = tep_filter_alloc(filter->tep)))
		return tdat_error_nomem();
	if (!tdat_tep_parse_filter(filter->trees, (const char *)whole.data))
		return tdat_word_error(filter->syntax.uses.items->word,
				       "starts a condition that libtraceevent refuses");
	return NULL;
}

static struct tdat_error *can_match(const struct tdat_filter *filter, bool *can)
{
	TDAT_AUTO(tdat_conditions_release) struct tdat_conditions trial = { 0 };
	uint32_t condition = TDAT_NEVER;
	struct tdat_error *err = NULL;

	for (int i = 0; i < filter->trees->filters && condition == TDAT_NEVER && !err; i++)
		err = tdat_condition_add(&trial, filter->trees->event_filters[i].filter,
					 &condition);
	*can = condition != TDAT_NEVER;
	return err;
}

static struct tdat_error *judge_doubts(const struct tdat_filter *filter)
{
	struct tdat_model *model = tdat_catalog_model(filter->catalog);
	bool can;
	struct tdat_error *err = can_match(filter, &can);

	if (err)
		return err;
	tdat_array_for_each(use, &filter->syntax.uses) {
		if (fitness_of(filter, use).present)
			continue;
		if (!can)
			return unknown_field(filter, use);
		tdat_model_warn(model, unknown_field(filter, use));
	}
	if (!can)
		return tdat_word_error(filter->syntax.uses.items->word,
				       "starts a condition that needs fields of different events");
	if (filter->syntax.late_and.length)
		tdat_model_warn(model, tdat_word_error(filter->syntax.late_and,
						       "applies to all that is before it, unlike "
						       "in C; add parentheses"));
	return NULL;
}

struct tdat_error *tdat_filter_new(struct tdat_catalog *catalog, const char *text,
				   struct tdat_filter **filter)
{
	TDAT_AUTO(tdat_filter_freep) struct tdat_filter *made = calloc(1, sizeof(*made));
	const char *colon = strchr(text, ':');
	struct tdat_error *err;

	if (!made)
		return tdat_error_nomem();
	made->catalog = catalog;
	if ((err = tdat_catalog_types(catalog, &made->types, &made->type_count)))
		return err;
	if ((colon && (err = tdat_filter_syntax_check(&made->syntax, text, colon + 1))) ||
	    (err = tdat_types_named_by_filter(catalog, text, &made->named)))
		return err;
	if (colon) {
		tdat_tep_lock();
		err = parse_condition(made);
		tdat_tep_unlock();
	}
	if (err || (made->trees && (err = judge_doubts(made))))
		return err;
	*filter = TDAT_TAKE(made);
	return NULL;
}

bool tdat_filter_names(const struct tdat_filter *filter, size_t type)
{
	return filter->named.has[type];
}

struct tdat_error *tdat_filter_compile(const struct tdat_filter *filter, size_t type,
				       struct tdat_conditions *conditions, uint32_t *condition)
{
	struct tdat_error *err;

	if (!filter->tep)
		*condition = TDAT_ALWAYS;
	if (filter->uses_comm && (err = tdat_conditions_need_tasks(conditions)))
		return err;
	for (int i = 0; filter->trees && i < filter->trees->filters; i++) {
		const struct tep_filter_type *tree = &filter->trees->event_filters[i];

		if (tree->event_id == filter->types[type].id)
			return tdat_condition_add(conditions, tree->filter, condition);
	}
	return NULL;
}

void tdat_filter_explain(const struct tdat_filter *filter, struct tdat_buffer *text)
{
	const char *constant = filter->tep ? "FALSE" : "TRUE";

	tdat_tep_lock();
	/* Last first, as trace-cmd lists them. */
	for (size_t left = filter->named.found.count; left; left--) {
		size_t i = filter->named.found.items[left - 1];
		TDAT_AUTO(tdat_freep) char *condition = NULL;

		if (filter->trees)
			condition = tep_filter_make_string(filter->trees, filter->types[i].id);
		tdat_buffer_printf(text, " '%s: %s'\n", filter->types[i].name,
				   condition ? condition : constant);
	}
	tdat_tep_unlock();
}
