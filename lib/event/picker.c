// SPDX-License-Identifier: MIT
/* The picker: a rule for each event type, and the tests that all types share. */
#include "event/picker.h"

#include <fnmatch.h>

#include "base/nearest.h"
#include "event/filter.h"
#include "event/tasks.h"
#include "event/type-names.h"

struct rule {
	uint32_t include, exclude; /* conditions */
	bool named;		   /* by a filter that includes */
	bool follows;
};

struct tdat_picker {
	struct tdat_conditions conditions;
	struct tdat_type *types;
	size_t type_count;
	struct rule *rules; /* by id; the last is for all higher ids */
	size_t last_rule;

	unsigned int hidden_flags;
	bool by_task;
	bool takes_unnamed_tasks;
	TDAT_ARRAY(int32_t) pids; /* rising */
};

static bool has_any(const char *const *list)
{
	return list && *list;
}

static struct rule *rule_of(const struct tdat_picker *picker, uint16_t id)
{
	return &picker->rules[MIN(id, picker->last_rule)];
}

static struct tdat_error *add_filter(struct tdat_picker *picker, const char *text, bool excludes)
{
	TDAT_AUTO(tdat_filter_freep) struct tdat_filter *filter = NULL;
	struct tdat_error *err = tdat_filter_new(picker->conditions.catalog, text, &filter);

	for (size_t i = 0; i < picker->type_count && !err; i++) {
		struct rule *rule = rule_of(picker, picker->types[i].id);

		if (!tdat_filter_names(filter, i))
			continue;
		rule->named |= !excludes;
		err = tdat_filter_compile(filter, i, &picker->conditions,
					  excludes ? &rule->exclude : &rule->include);
	}
	return err;
}

static struct tdat_error *add_filters(struct tdat_picker *picker, const char *const *filters,
				      bool excludes)
{
	struct tdat_error *err = NULL;

	for (; has_any(filters) && !err; filters++)
		err = add_filter(picker, *filters, excludes);
	return err;
}

static void let_stacks_follow(struct tdat_picker *picker)
{
	for (size_t i = 0; i < picker->type_count; i++) {
		const struct tdat_type *type = &picker->types[i];
		struct rule *rule = rule_of(picker, type->id);

		if (!rule->named && (tdat_type_is(type, "ftrace", "kernel_stack") ||
				     tdat_type_is(type, "ftrace", "user_stack"))) {
			rule->include = TDAT_ALWAYS;
			rule->follows = true;
		}
	}
}

static struct tdat_error *keep_only_events(struct tdat_picker *picker, const char *const *globs)
{
	TDAT_AUTO(tdat_named_types_release) struct tdat_named_types named = { 0 };
	struct tdat_error *err = NULL;
	size_t next = 0;

	for (; *globs && !err; globs++)
		err = tdat_types_named_by_glob(picker->conditions.catalog, *globs, &named);
	for (size_t id = 0; id <= picker->last_rule && !err; id++) {
		bool has_type = next < picker->type_count && picker->types[next].id == id;

		if (!has_type || !named.has || !named.has[next])
			picker->rules[id].include = TDAT_NEVER;
		next += has_type;
	}
	return err;
}

static struct tdat_error *make_rules(struct tdat_picker *picker,
				     const struct tdat_selection *selection)
{
	bool includes = has_any(selection->filters), globs = has_any(selection->events);
	struct tdat_error *err;

	if (picker->type_count)
		picker->last_rule = (size_t)picker->types[picker->type_count - 1].id + 1;
	if (!(picker->rules = calloc(picker->last_rule + 1, sizeof(*picker->rules))))
		return tdat_error_nomem();
	for (size_t id = 0; id <= picker->last_rule; id++)
		picker->rules[id].include = includes ? TDAT_NEVER : TDAT_ALWAYS;
	if ((err = add_filters(picker, selection->filters, false)) ||
	    (err = add_filters(picker, selection->excludes, true)))
		return err;
	if (includes || (has_any(selection->excludes) && !globs))
		let_stacks_follow(picker);
	return globs ? keep_only_events(picker, selection->events) : NULL;
}

static struct tdat_error *add_pid(struct tdat_picker *picker, int32_t pid)
{
	int32_t *added = tdat_array_push(&picker->pids);

	if (!added)
		return tdat_error_nomem();
	*added = pid;
	return NULL;
}

/* Names such as "[gc]" are meant as they stand more often than as globs. */
static bool comm_matches(const char *glob, const char *name)
{
	return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

static struct tdat_error *add_comm(struct tdat_picker *picker, const char *glob)
{
	const struct tdat_task_name *task = tdat_tasks_newest(picker->conditions.tasks);
	struct tdat_nearest nearest = { .wanted = glob };
	bool found = comm_matches(glob, TDAT_UNNAMED_TASK);
	struct tdat_error *err = NULL;

	picker->takes_unnamed_tasks |= found;
	for (; task && !err; task = task->older) {
		if (comm_matches(glob, task->text)) {
			found = true;
			err = add_pid(picker, task->pid);
		} else if (!found) {
			tdat_nearest_offer(&nearest, task->text);
		}
	}
	if (!found)
		tdat_warn_of_name(picker->conditions.catalog, "task", glob, nearest.best);
	return err;
}

static int compare_pids(const void *a, const void *b)
{
	return tdat_compare(*(const uint32_t *)a, *(const uint32_t *)b);
}

static struct tdat_error *choose_tasks(struct tdat_picker *picker,
				       const struct tdat_selection *selection)
{
	struct tdat_error *err = tdat_conditions_need_tasks(&picker->conditions);

	for (size_t i = 0; i < selection->pid_count && !err; i++)
		err = add_pid(picker, selection->pids[i]);
	for (const char *const *glob = selection->comms; has_any(glob) && !err; glob++)
		err = add_comm(picker, *glob);
	if (picker->pids.count)
		qsort(picker->pids.items, picker->pids.count, sizeof(int32_t), compare_pids);
	return err;
}

struct tdat_error *tdat_picker_new(struct tdat_catalog *catalog,
				   const struct tdat_selection *selection,
				   struct tdat_picker **picker)
{
	struct tdat_picker start = {
		.conditions.catalog = catalog,
		.hidden_flags = (selection->no_hardirq ? TDAT_IN_HARDIRQ : 0U) |
				(selection->no_softirq ? TDAT_IN_SOFTIRQ : 0U),
		.by_task = selection->pid_count || has_any(selection->comms),
	};
	bool by_context = start.by_task || start.hidden_flags;
	struct tdat_picker *made;
	struct tdat_error *err;

	*picker = NULL;
	if (!by_context && !has_any(selection->events) && !has_any(selection->filters) &&
	    !has_any(selection->excludes))
		return NULL;
	if (!(made = malloc(sizeof(*made))))
		return tdat_error_nomem();
	*made = start;
	if ((err = tdat_catalog_types(catalog, &made->types, &made->type_count)) ||
	    (err = make_rules(made, selection)) ||
	    (by_context && (err = choose_tasks(made, selection)))) {
		tdat_picker_free(made);
		return err;
	}
	*picker = made;
	return NULL;
}

void tdat_picker_free(struct tdat_picker *picker)
{
	if (!picker)
		return;
	tdat_conditions_release(&picker->conditions);
	free(picker->pids.items);
	free(picker->rules);
	free(picker);
}

enum tdat_verdict tdat_picker_best_case(const struct tdat_picker *picker, uint16_t id)
{
	const struct rule *rule = rule_of(picker, id);

	if (rule->include == TDAT_NEVER || rule->exclude == TDAT_ALWAYS ||
	    (picker->by_task && !picker->pids.count && !picker->takes_unnamed_tasks))
		return TDAT_HIDE;
	return rule->follows ? TDAT_FOLLOW : TDAT_SHOW;
}

static bool is_of_chosen_task(const struct tdat_picker *picker, const struct tdat_event *event)
{
	const struct tdat_conditions *conditions = &picker->conditions;
	int32_t pid;

	if (!tdat_field_fits(&conditions->pid, event))
		return false;
	pid = (int32_t)tdat_field_number(&conditions->pid, event);
	if (picker->takes_unnamed_tasks && !tdat_tasks_find(conditions->tasks, pid))
		return true;
	return picker->pids.count &&
	       bsearch(&pid, picker->pids.items, picker->pids.count, sizeof(pid), compare_pids);
}

enum tdat_verdict tdat_picker_judge(const struct tdat_picker *picker,
				    const struct tdat_event *event)
{
	const struct tdat_conditions *conditions = &picker->conditions;
	const struct rule *rule = rule_of(picker, event->id);

	if (rule->include == TDAT_NEVER)
		return TDAT_HIDE;
	if (picker->hidden_flags && tdat_field_fits(&conditions->flags, event) &&
	    (tdat_field_number(&conditions->flags, event) & picker->hidden_flags))
		return TDAT_HIDE;
	if ((picker->by_task && !is_of_chosen_task(picker, event)) ||
	    !tdat_condition_holds(conditions, rule->include, event) ||
	    tdat_condition_holds(conditions, rule->exclude, event))
		return TDAT_HIDE;
	return rule->follows ? TDAT_FOLLOW : TDAT_SHOW;
}
