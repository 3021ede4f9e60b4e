// SPDX-License-Identifier: MIT
/* Building a plan. */
#include "record/plan.h"

#include <stdio.h>

#include "input.h"
#include "util.h"

static struct instance_plan *current_instance(struct plan *plan)
{
	return &plan->instances[plan->instance_count - 1];
}

struct tdat_error *plan_init(struct plan *plan)
{
	*plan = (struct plan){ .output = DEFAULT_TRACE };
	plan->instances = calloc(1, sizeof(*plan->instances));
	if (!plan->instances)
		return out_of_memory();
	plan->instance_count = 1;
	return NULL;
}

void plan_release(struct plan *plan)
{
	for (size_t i = 0; i < plan->instance_count; i++) {
		struct instance_plan *instance = &plan->instances[i];

		for (size_t j = 0; j < instance->event_count; j++)
			free(instance->events[j].filter);
		free(instance->events);
	}
	free(plan->instances);
}

struct tdat_error *plan_add_event(void *plan, const char *pattern)
{
	struct instance_plan *instance = current_instance(plan);
	struct event_request *events;

	events = reallocarray(instance->events, instance->event_count + 1, sizeof(*events));
	if (!events)
		return out_of_memory();
	events[instance->event_count++] = (struct event_request){ .pattern = pattern };
	instance->events = events;
	return NULL;
}

struct tdat_error *plan_add_filter(void *plan, const char *filter)
{
	struct instance_plan *instance = current_instance(plan);
	struct event_request *request;
	char *joined;

	if (!instance->event_count)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "a filter must follow the -e that it is for");
	if (!filter[strspn(filter, " \t\n")])
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the filter is empty");
	request = &instance->events[instance->event_count - 1];
	if (!request->filter)
		joined = strdup(filter);
	else if (asprintf(&joined, "(%s) && (%s)", request->filter, filter) < 0)
		joined = NULL;
	if (!joined)
		return out_of_memory();
	free(request->filter);
	request->filter = joined;
	return NULL;
}

struct tdat_error *plan_set_tracer(void *plan, const char *tracer)
{
	struct instance_plan *instance = current_instance(plan);

	if (instance->tracer)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "only one tracer can run at a time, not both %s and %s",
				      instance->tracer, tracer);
	instance->tracer = tracer;
	return NULL;
}

struct tdat_error *plan_set_output(void *plan, const char *name)
{
	if (!*name || !strcmp(name, "-"))
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the output must be the name of a file");
	((struct plan *)plan)->output = name;
	return NULL;
}

bool plan_is_empty(const struct plan *plan)
{
	for (size_t i = 0; i < plan->instance_count; i++)
		if (plan->instances[i].tracer || plan->instances[i].event_count)
			return false;
	return true;
}

bool plan_measures_latency(const struct instance_plan *instance)
{
	static const char *const tracers[] = {
		"irqsoff", "preemptoff", "preemptirqsoff", "wakeup", "wakeup_dl", "wakeup_rt", NULL,
	};

	for (const char *const *tracer = tracers; instance->tracer && *tracer; tracer++)
		if (!strcmp(*tracer, instance->tracer))
			return true;
	return false;
}
