// SPDX-License-Identifier: MIT
/* Building a plan, flag by flag. */
#include "record/plan-flags.h"

#include <limits.h>
#include <stdio.h>

#include "cli/util.h"
#include "cli/words.h"
#include "perf/counters/set.h"
#include "tracefs/setup/preset.h"
#include "tracefs/setup/probes.h"
#include "usdt/usdt.h"

#define MAX_REALTIME_PRIORITY 99

static struct instance_config *current(void *plan)
{
	return &((struct plan *)plan)->current;
}

static struct tdat_error *set_in_range(void *target, const char *value, int min, int max)
{
	long long number = 0;
	struct tdat_error *err = parse_number(value, min, max, &number);

	*(unsigned int *)target = (unsigned int)number;
	return err;
}

struct tdat_error *plan_set_count(void *target, const char *value)
{
	return set_in_range(target, value, 1, INT_MAX);
}

struct tdat_error *plan_set_wide_count(void *target, const char *value)
{
	long long number = 0;
	struct tdat_error *err = parse_number(value, 1, LLONG_MAX, &number);

	*(uint64_t *)target = (uint64_t)number;
	return err;
}

struct tdat_error *plan_set_offset(void *target, const char *value)
{
	long long number = 0;
	struct tdat_error *err = parse_number(value, LLONG_MIN, LLONG_MAX, &number);

	*(int64_t *)target = number;
	return err;
}

struct tdat_error *plan_set_interval(void *target, const char *value)
{
	return set_in_range(target, value, 0, INT_MAX);
}

struct tdat_error *plan_set_priority(void *target, const char *value)
{
	return set_in_range(target, value, 0, MAX_REALTIME_PRIORITY);
}

struct tdat_error *plan_set_size(void *target, const char *value)
{
	return parse_size(value, target);
}

struct tdat_error *plan_set_amount(void *target, const char *value)
{
	return parse_amount(value, target);
}

/* An empty value would match everything, or clear a setting. */
static struct tdat_error *require_text(const char *value)
{
	if (value[strspn(value, " \t\n")])
		return NULL;
	return tdat_error_new(TDAT_ERR_ARGUMENT, "the value is empty");
}

struct tdat_error *plan_add_text(void *list, const char *value)
{
	struct tdat_error *err = require_text(value);

	return err ? err : flag_add_string(list, value);
}

struct tdat_error *plan_set_text(void *target, const char *value)
{
	*(const char **)target = value;
	return require_text(value);
}

/* The plan takes over @pattern, which is NULL if there was no memory for it. */
static struct tdat_error *add_request(struct plan *plan, char *pattern, const char *probe)
{
	const struct event_request request = {
		.pattern = pattern,
		.probe = probe,
		.excluded = plan->negating,
	};
	struct tdat_error *err;

	if (!pattern)
		return tdat_error_nomem();
	if ((err = array_append(&current(plan)->events, request)))
		free(pattern);
	return err;
}

static struct tdat_error *add_event(void *plan, char *pattern)
{
	struct tdat_error *err =
		usdt_is_pattern(pattern) ? usdt_check_form(pattern) : require_text(pattern);

	return err ? err : add_request(plan, strdup(pattern), NULL);
}

struct tdat_error *plan_add_event(void *plan, const char *patterns)
{
	struct event_requests *events = &current(plan)->events;
	size_t first = events->count;
	struct tdat_error *err = usdt_for_each_event_word(patterns, add_event, plan);

	for (size_t i = first + 1; i < events->count; i++)
		events->items[i].listed = true;
	return err;
}

struct tdat_error *plan_add_probe(void *plan, const char *definition)
{
	struct probe probe;
	struct tdat_error *err = probe_parse(definition, &probe);

	return err ? err : add_request(plan, strdup(probe.event), definition);
}

static struct event_request *last_request(struct plan *plan)
{
	struct event_requests *events = &current(plan)->events;

	return events->count ? events->items + events->count - 1 : NULL;
}

static struct tdat_error *join_filter(struct event_request *request, const char *filter)
{
	char *joined;

	if (!request->filter)
		joined = strdup(filter);
	else if (asprintf(&joined, "(%s) && (%s)", request->filter, filter) < 0)
		joined = NULL;
	if (!joined)
		return tdat_error_nomem();
	free(request->filter);
	request->filter = joined;
	return NULL;
}

struct tdat_error *plan_add_filter(void *plan, const char *filter)
{
	struct event_request *request = last_request(plan);
	struct tdat_error *err;

	if (!request)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "a filter must follow the -e that it is for");
	if (!filter[strspn(filter, " \t\n")])
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the filter is empty");
	while (!(err = join_filter(request, filter)) && request->listed)
		request--;
	return err;
}

struct tdat_error *plan_add_trigger(void *plan, const char *trigger)
{
	struct event_request *request = last_request(plan);
	struct tdat_error *err;

	if (!request)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "a trigger must follow the -e that it is for");
	while (!(err = plan_add_text(&request->triggers, trigger)) && request->listed)
		request--;
	return err;
}

struct tdat_error *plan_add_hook(void *target, const char *text)
{
	struct plan *plan = target;

	if (plan->negating)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "a hook must come before -v");
	return preset_add_hook(&current(plan)->events, text)
		       ?: flag_add_string(&plan->profile.hooks, text);
}

struct tdat_error *plan_set_preset(void *plan, const char *name)
{
	if (!is_word(name, "latency"))
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the only preset is latency, not '%s'",
				      name);
	current(plan)->latency_preset = true;
	return NULL;
}

static struct tdat_error *parse_condition(const char *text, struct stop_condition *condition)
{
	const struct tdat_latency_kind_info *info;
	const char *word = skip_blanks(text), *sign = skip_blanks(word + strcspn(word, "> \t"));
	const size_t length = strcspn(word, "> \t");

	/* Unquoted, the shell takes all from the sign on. */
	if (*sign != '>')
		return tdat_error_new(
			TDAT_ERR_ARGUMENT,
			"'%s' is not KIND>TIME: put it in quotes, as in 'wakeup>500us'", text);
	for (condition->kind = 0; (info = tdat_latency_kind_info(condition->kind));
	     condition->kind++) {
		if (strlen(info->name) == length && !strncasecmp(info->name, word, length))
			return parse_duration(skip_blanks(sign + 1), &condition->ns);
	}
	return tdat_error_new(
		TDAT_ERR_ARGUMENT,
		"'%.*s' is not wakeup, irq, softirq, function, timerlat, osnoise or noise",
		(int)length, word);
}

struct tdat_error *plan_set_stop_on(void *target, const char *text)
{
	static const char *const tracers[] = {
		[TDAT_LATENCY_FUNCTION] = "function_graph",
		[TDAT_LATENCY_TIMERLAT] = "timerlat",
		[TDAT_LATENCY_OSNOISE] = "osnoise",
		[TDAT_LATENCY_NOISE] = "osnoise",
	};
	struct plan *plan = target;
	struct tdat_error *err;

	if (plan->stop_on.text)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "there can be only one condition");
	if ((err = parse_condition(text, &plan->stop_on)))
		return err;
	plan->stop_on.text = text;
	plan->current.latency_preset = true;
	plan->current.needed_tracer = tracers[plan->stop_on.kind];
	return NULL;
}

struct tdat_error *plan_set_tracer(void *plan, const char *tracer)
{
	struct instance_config *instance = current(plan);

	if (instance->tracer)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "only one tracer can run at a time, not both %s and %s",
				      instance->tracer, tracer);
	return plan_set_text(&instance->tracer, tracer);
}

struct tdat_error *plan_set_clock(void *target, const char *clock)
{
	struct plan *plan = target;

	if (!strcmp(clock, SCALED_TSC_CLOCK)) {
		plan->tsc2nsec = true;
		clock = TSC_CLOCK;
	}
	return plan_set_text(&plan->current.clock, clock);
}

struct tdat_error *plan_set_module(void *plan, const char *module)
{
	if (current(plan)->module)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "for a second module, write -l ':mod:%s'",
				      module);
	return plan_set_text(&current(plan)->module, module);
}

struct tdat_error *plan_set_max_graph_depth(void *plan, const char *depth)
{
	long long number;

	current(plan)->max_graph_depth = depth;
	return parse_number(depth, 0, INT_MAX, &number);
}

struct tdat_error *plan_disable_ftrace(void *target, const char *none)
{
	struct plan *plan = target;

	plan->ftrace.no_function_trace = true;
	plan->ftrace.disable_ftrace = true;
	return NULL;
}

static struct tdat_error *add_pid(void *plan, char *word)
{
	long long pid;

	return parse_number(word, 0, INT_MAX, &pid)
		       ?: array_append(&current(plan)->pids, (pid_t)pid);
}

struct tdat_error *plan_add_pids(void *plan, const char *pids)
{
	return for_each_word(pids, WORD_SEPARATORS, add_pid, plan);
}

struct tdat_error *plan_begin_instance(void *target, const char *name)
{
	struct plan *plan = target;
	/* A -v that no -e has made use of is for this flag. */
	const bool remove = plan->negating && !(last_request(plan) && last_request(plan)->excluded);
	struct tdat_error *err;

	if (!*name || strchr(name, '/') || !strcmp(name, ".") || !strcmp(name, "..") ||
	    strlen(name) > NAME_MAX)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "'%s' cannot name an instance", name);
	if ((err = plan_end_instance(plan)))
		return err;
	for (size_t i = 1; i < plan->ftrace.instances.count; i++)
		if (!strcmp(plan->ftrace.instances.items[i].name, name))
			return tdat_error_new(TDAT_ERR_ARGUMENT,
					      "give all the flags of '%s' after one -B", name);
	plan->current =
		(struct instance_config){ .name = name, .remove = remove, .create = !remove };
	plan->negating = false;
	return NULL;
}

/* A bare number counts kibibytes. */
struct tdat_error *plan_set_kib(void *target, const char *value)
{
	const uint64_t kib = 1024;
	struct tdat_error *err;
	uint64_t bytes;

	if (!strpbrk(value, "BKMGTbkmgt"))
		return plan_set_count(target, value);
	if ((err = parse_size(value, &bytes)))
		return err;
	if (bytes > INT_MAX * kib)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "'%s' is too large", value);
	*(unsigned int *)target = (unsigned int)((bytes + kib - 1) / kib);
	return NULL;
}

struct tdat_error *plan_set_cpu_mask(void *plan, const char *mask)
{
	const char *digits = mask + (strncasecmp(mask, "0x", 2) ? 0 : 2);

	if (strcmp(mask, "-1") != 0 &&
	    (digits[strspn(digits, "0123456789abcdefABCDEF,")] || !digits[strspn(digits, "0,")]))
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "'%s' is not a hexadecimal mask with a CPU in it", mask);
	current(plan)->cpu_mask = digits;
	return NULL;
}

struct tdat_error *plan_add_option(void *options, const char *option)
{
	if (strpbrk(option, "/. \n"))
		return tdat_error_new(TDAT_ERR_ARGUMENT, "'%s' cannot name an option", option);
	return plan_add_text(options, option);
}

struct tdat_error *plan_set_sample_event(void *plan, const char *event)
{
	struct perf_request *request = &((struct plan *)plan)->perf;
	struct perf_event_attr attr;

	if (request->sample_event)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "only one event can be sampled, not both %s and %s",
				      request->sample_event, event);
	request->sample_event = event;
	return perf_attr_by_name(event, &attr) ?: perf_check_can_happen(&attr, event);
}

struct tdat_error *plan_add_counters(void *lists, const char *list)
{
	return counter_list_check(list) ?: plan_add_text(lists, list);
}

struct tdat_error *plan_set_output(void *plan, const char *name)
{
	if (!*name)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the output needs a name");
	((struct plan *)plan)->output = name;
	return NULL;
}
