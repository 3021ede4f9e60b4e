// SPDX-License-Identifier: MIT
/* Events. Their names are "system:name" throughout, as in available_events and set_event. */
#include "tracefs/setup/events.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <tracefs.h>

#include "cli/cli.h"
#include "cli/util.h"
#include "tracefs/setup/usdt-events.h"
#include "usdt/usdt.h"

#define BUILTIN_SYSTEM "ftrace"
#define MODULE_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define PARSE_ERROR "\nparse_error: "

/* How a step went for the events of one request. It may fail for some, but not for all. */
struct tally {
	size_t succeeded;
	size_t failed;
	struct tdat_error *first_failure;
};

/* The events that an instance's requests choose from. */
struct catalog {
	const struct instance *instance;
	struct tdat_buffer all;
	struct tdat_buffer *usdt; /* for each request: the events of a usdt: pattern */
};

typedef struct tdat_error *event_step_fn(const struct instance *instance, const char *event,
					 const struct event_request *request);

struct tdat_error *events_list_builtin(const struct instance *instance, struct tdat_buffer *names)
{
	char **events = tracefs_system_events(instance->directory, BUILTIN_SYSTEM);

	for (char **event = events; event && *event; event++)
		tdat_buffer_printf(names, BUILTIN_SYSTEM ":%s\n", *event);
	tracefs_list_free(events);
	return tdat_buffer_error(names);
}

static struct tdat_error *list_all(const struct instance *instance, struct tdat_buffer *names)
{
	const struct instance top = instance_top(instance);
	TDAT_AUTO(tdat_freep) char *available = NULL;
	struct tdat_error *err = instance_read(&top, "available_events", &available);

	if (err)
		return err;
	tdat_buffer_printf(names, "%s", available);
	return events_list_builtin(instance, names);
}

static bool is_builtin(const char *event)
{
	return !strncmp(event, BUILTIN_SYSTEM ":", strlen(BUILTIN_SYSTEM ":"));
}

static bool glob_matches(const char *glob, size_t glob_length, const char *name, size_t name_length)
{
	char glob_copy[NAME_MAX + 1], name_copy[NAME_MAX + 1];

	snprintf(glob_copy, sizeof(glob_copy), "%.*s", (int)glob_length, glob);
	snprintf(name_copy, sizeof(name_copy), "%.*s", (int)name_length, name);
	return !fnmatch(glob_copy, name_copy, 0);
}

/* One word may name a system or an event. Of two, either may be left out. */
bool event_matches(const char *pattern, const char *event)
{
	size_t split = strcspn(pattern, ":/"), system_length = strcspn(event, ":");
	const char *name = event + system_length + (event[system_length] == ':');
	bool system_matches = glob_matches(pattern, split, event, system_length);

	if (!strcmp(pattern, "all"))
		return true;
	if (!pattern[split])
		return system_matches || !fnmatch(pattern, name, 0);
	return (!split || system_matches) &&
	       (!pattern[split + 1] || !fnmatch(pattern + split + 1, name, 0));
}

/* Take @step for each event that the config's request number @index matches. */
static struct tally for_each_match(const struct catalog *catalog, size_t index, event_step_fn *step)
{
	const struct instance *instance = catalog->instance;
	const struct event_request *request = instance->config->events.items + index;
	const bool is_usdt = usdt_is_pattern(request->pattern);
	const struct tdat_buffer *names = is_usdt ? &catalog->usdt[index] : &catalog->all;
	TDAT_AUTO(tdat_freep) char *copy = strndup(buffer_text(names), names->size);
	struct tally tally = { 0 };
	char *rest = copy, *event;

	if (!copy)
		return (struct tally){ .failed = 1, .first_failure = tdat_error_nomem() };
	while ((event = next_line(&rest))) {
		struct tdat_error *err;

		if (!is_usdt && !event_matches(request->pattern, event))
			continue;
		err = step ? step(instance, event, request) : NULL;
		tally.succeeded += !err;
		tally.failed += !!err;
		tally.first_failure = tdat_error_first(tally.first_failure, err);
	}
	return tally;
}

/* If the step failed for only some of the events, warn that they are @left_as. */
static struct tdat_error *settle(struct tally tally, const struct instance *instance,
				 const struct event_request *request, const char *left_as)
{
	if (!tally.succeeded && !tally.failed &&
	    (request->optional || instance->config->whole->ignore_missing))
		return NULL;
	if (!tally.succeeded && !tally.failed && usdt_is_pattern(request->pattern))
		return tdat_error_new(TDAT_ERR_NOT_FOUND, "no probe of '%s' can be traced",
				      request->pattern);
	if (!tally.succeeded && !tally.failed)
		return tdat_error_new(TDAT_ERR_NOT_FOUND,
				      "no event matches '%s'; %s/available_events lists them",
				      request->pattern, instance->top_directory);
	if (!tally.succeeded)
		return tally.first_failure;
	if (tally.failed)
		cli_warning("%zu of the %zu events of '%s' are %s; the first: %s", tally.failed,
			    tally.failed + tally.succeeded, request->pattern, left_as,
			    tdat_error_message(tally.first_failure));
	tdat_error_free(tally.first_failure);
	return NULL;
}

static struct tdat_error *take_step(const struct catalog *catalog, size_t index,
				    event_step_fn *step, const char *left_as)
{
	const struct event_request *request = catalog->instance->config->events.items + index;

	/* Only the kernel knows which events a module has. */
	if (request_module(request))
		return NULL;
	return settle(for_each_match(catalog, index, step), catalog->instance, request, left_as);
}

/* Take @step for every request, in the order of the command line. */
static struct tdat_error *for_each_request(const struct catalog *catalog, event_step_fn *step,
					   const char *left_as)
{
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < catalog->instance->config->events.count; i++)
		err = take_step(catalog, i, step, left_as);
	return err;
}

static struct tdat_error *catalog_fill(struct catalog *catalog)
{
	const struct instance *instance = catalog->instance;
	struct tdat_error *err;

	if (!instance->config->events.count)
		return NULL;
	if (!(catalog->usdt = calloc(instance->config->events.count, sizeof(*catalog->usdt))))
		return tdat_error_nomem();
	err = usdt_events_define(instance, catalog->usdt);
	return err ? err : list_all(instance, &catalog->all);
}

static void catalog_release(struct catalog *catalog)
{
	for (size_t i = 0; catalog->usdt && i < catalog->instance->config->events.count; i++)
		tdat_buffer_release(&catalog->usdt[i]);
	free(catalog->usdt);
	tdat_buffer_release(&catalog->all);
}

#define AUTO_CATALOG __attribute__((__cleanup__(catalog_release)))

struct tdat_error *events_check(const struct instance *instance)
{
	AUTO_CATALOG struct catalog catalog = { .instance = instance };
	struct tdat_error *err;

	/* With probes the list of events is not yet complete, and events_enable() has to tell. */
	if (config_has_probes(instance->config->whole))
		return usdt_events_check(instance);
	err = catalog_fill(&catalog);
	return err ? err : for_each_request(&catalog, NULL, NULL);
}

/* Have the undo log bring back one line of set_event. */
static struct tdat_error *note_enabled(const struct instance *instance, const char *event)
{
	const struct file_name file = event_file(event, "enable");
	TDAT_AUTO(tdat_freep) char *state = NULL;
	struct tdat_error *err;

	/* These wait for a module to be loaded. */
	if (strstr(event, MODULE_MARK))
		return instance_undo_append(instance, "set_event", "", event);
	/* Events that only wait for a trigger are listed too, and show "0*". */
	err = instance_read(instance, file.text, &state);
	return err || *state != '1' ? err : instance_undo(instance, file.text, "1");
}

/* Have the undo log put back all of set_event. Truncating that switches everything off. */
static struct tdat_error *note_all_enabled(const struct instance *instance)
{
	TDAT_AUTO(tdat_freep) char *enabled = NULL;
	struct tdat_error *err = instance_read(instance, "set_event", &enabled);

	for (char *rest = enabled, *event; !err && (event = next_line(&rest));)
		err = note_enabled(instance, event);
	return err ?: instance_undo(instance, "set_event", "");
}

struct tdat_error *events_suspend(const struct instance *instance)
{
	return note_all_enabled(instance) ?: instance_write(instance, "set_event", "");
}

/* After a filter is refused its file shows the text, a caret, and then the reason. */
static const char *refusal(char *shown)
{
	char *reason = strstr(shown, PARSE_ERROR);

	if (!reason)
		return NULL;
	reason += strlen(PARSE_ERROR);
	return next_line(&reason);
}

static struct tdat_error *explain_refusal(const struct instance *instance, const char *event,
					  const char *filter, struct tdat_error *cause)
{
	TDAT_AUTO(tdat_freep) char *shown = NULL;
	struct tdat_error *err;
	const char *reason;

	tdat_error_free(instance_read_value(instance, event_file(event, "filter").text, &shown));
	reason = shown ? refusal(shown) : NULL;
	err = tdat_error_new(TDAT_ERR_ARGUMENT, "the kernel refuses the filter '%s' for %s: %s",
			     filter, event, reason ? reason : strerror(tdat_error_errno(cause)));
	tdat_error_free(cause);
	return err;
}

/* Replace an event's filter with @filter, or with none if that is "0". */
static struct tdat_error *replace_filter(const struct instance *instance, const char *event,
					 const char *filter)
{
	const struct file_name file = event_file(event, "filter");
	TDAT_AUTO(tdat_freep) char *shown = NULL;
	struct tdat_error *err;
	const char *old;

	if (is_builtin(event) && !strcmp(filter, "0"))
		return NULL;
	if (is_builtin(event))
		return tdat_error_new(TDAT_ERR_ARGUMENT, "%s cannot be filtered", event);
	if ((err = instance_read_value(instance, file.text, &shown)))
		return err;
	old = !strcmp(shown, "none") || refusal(shown) ? "0" : shown;
	if (!strcmp(old, filter))
		return NULL;
	if ((err = instance_undo(instance, file.text, old)))
		return err;
	err = instance_write(instance, file.text, filter);
	return err ? explain_refusal(instance, event, filter, err) : NULL;
}

/* An array has brackets after its name, or if its length varies, before it. */
static bool declares_integer(const char *format, struct tdat_span field)
{
	char ending[NAME_MAX];
	const char *found;

	snprintf(ending, sizeof(ending), " %.*s;\toffset:", (int)field.size,
		 (const char *)field.data);
	return (found = strstr(format, ending)) && found > format && found[-1] != ']';
}

/* Otherwise a hook's mistake would show only when the recording is over. */
static struct tdat_error *check_hooked(const struct instance *instance, const char *event,
				       const struct event_request *request)
{
	TDAT_AUTO(tdat_freep) char *format = NULL;
	struct tdat_error *err;

	if (!request->hooked_fields->size)
		return NULL;
	err = instance_read(instance, event_file(event, "format").text, &format);
	for (size_t i = 0; !err && i < ARRAY_SIZE(request->hooked_fields); i++) {
		const struct tdat_span field = request->hooked_fields[i];

		if (field.size && !declares_integer(format, field))
			err = tdat_error_new(TDAT_ERR_ARGUMENT,
					     "%s has no integer field '%.*s' to hook", event,
					     (int)field.size, (const char *)field.data);
	}
	return err;
}

static struct tdat_error *clear_filter(const struct instance *instance, const char *event,
				       const struct event_request *request)
{
	return request->excluded ? NULL : replace_filter(instance, event, "0");
}

static struct tdat_error *set_filter(const struct instance *instance, const char *event,
				     const struct event_request *request)
{
	return request->filter ? replace_filter(instance, event, request->filter) : NULL;
}

static struct tdat_error *add_trigger(const struct instance *instance, const char *event,
				      const char *trigger)
{
	struct tdat_error *err =
		instance_add_trigger(instance, event_file(event, "trigger").text, trigger);

	if (!err || tdat_error_errno(err) != EEXIST)
		return err;
	tdat_error_free(err);
	cli_warning("%s has a trigger like '%s' already, which stays as it is", event, trigger);
	return NULL;
}

static struct tdat_error *add_triggers(const struct instance *instance, const char *event,
				       const struct event_request *request)
{
	struct tdat_error *err = NULL;

	for (const char **trigger = request->triggers.items; !err && trigger && *trigger; trigger++)
		err = add_trigger(instance, event, *trigger);
	return err;
}

static struct tdat_error *switch_event(const struct instance *instance, const char *event,
				       const struct event_request *request)
{
	const struct file_name file = event_file(event, "enable");
	TDAT_AUTO(tdat_freep) char *state = NULL;
	struct tdat_error *err;

	if (is_builtin(event))
		return NULL;
	if ((err = instance_read(instance, file.text, &state)) ||
	    (*state == '1') != request->excluded)
		return err;
	if ((err = instance_undo(instance, file.text, request->excluded ? "1" : "0")))
		return err;
	return instance_write(instance, file.text, request->excluded ? "0" : "1");
}

/* -i forgives what is not found. */
static struct tdat_error *unless_ignored(const struct instance *instance, struct tdat_error *err)
{
	if (!instance->config->whole->ignore_missing || tdat_error_code(err) != TDAT_ERR_NOT_FOUND)
		return err;
	tdat_error_free(err);
	return NULL;
}

/* Only loadable modules have a state, though some of the kernel's own parts have a folder. */
static struct tdat_error *find_module(const struct event_request *request, bool *is_loaded)
{
	const char *module = request_module(request);
	char name[NAME_MAX], path[PATH_MAX];

	if (!*module || module[strspn(module, MODULE_LETTERS)])
		return tdat_error_new(TDAT_ERR_ARGUMENT, "'%s' does not end in a module's name",
				      request->pattern);
	snprintf(name, sizeof(name), "%s", module);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	snprintf(path, sizeof(path), "/sys/module/%s/initstate", name);
	*is_loaded = !access(path, F_OK);
	*strrchr(path, '/') = '\0';
	if (*is_loaded || access(path, F_OK))
		return NULL;
	return tdat_error_new(TDAT_ERR_NOT_FOUND,
			      "%s is built into this kernel: name its events without " MODULE_MARK,
			      module);
}

/* The kernel compares names letter by letter, except that a lone star stands for all. */
static bool has_glob(const char *pattern)
{
	for (size_t length; *pattern; pattern += length + (pattern[length] == ':')) {
		length = strcspn(pattern, ":");
		if (length > 1 && strcspn(pattern, "*?[") < length)
			return true;
	}
	return false;
}

/* The kernel keeps a request for a module that is not loaded, and applies it when the module is. */
static struct tdat_error *switch_module(const struct instance *instance,
					const struct event_request *request)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer line = { 0 };
	struct tdat_error *err;
	bool is_loaded = false;

	if ((err = find_module(request, &is_loaded)))
		return unless_ignored(instance, err);
	if (has_glob(request->pattern))
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "'%s' has a glob, which " MODULE_MARK " does not take",
				      request->pattern);
	/* The kernel cannot note such an exception, and some crash when they are asked to. */
	if (!is_loaded && request->excluded &&
	    request_module(request) != request->pattern + strlen(MODULE_MARK))
		return tdat_error_new(TDAT_ERR_UNSUPPORTED,
				      "'%s' cannot be left out before its module is loaded",
				      request->pattern);
	tdat_buffer_printf(&line, "%s%s", request->excluded ? "!" : "", request->pattern);
	if ((err = tdat_buffer_error(&line)) || (err = note_all_enabled(instance)))
		return err;
	err = instance_append(instance, "set_event", buffer_text(&line));
	if (!err && !request->excluded && !is_loaded)
		cli_warning("there is no module %s yet; its events are traced once it is loaded",
			    request_module(request));
	if (!err || tdat_error_errno(err) != EINVAL)
		return err;
	tdat_error_free(err);
	return unless_ignored(
		instance,
		tdat_error_new(TDAT_ERR_NOT_FOUND,
			       "no event matches '%s', or this kernel is older than Linux 6.14",
			       request->pattern));
}

struct tdat_error *events_enable(const struct instance *instance)
{
	AUTO_CATALOG struct catalog catalog = { .instance = instance };
	struct tdat_error *err;

	if ((err = catalog_fill(&catalog)) ||
	    (err = for_each_request(&catalog, check_hooked, "not paired")) ||
	    (err = for_each_request(&catalog, clear_filter, "left with an earlier filter")) ||
	    (err = for_each_request(&catalog, set_filter, "recorded without the filter")) ||
	    (err = for_each_request(&catalog, add_triggers, "left without the trigger")))
		return err;
	for (size_t i = 0; !err && i < instance->config->events.count; i++) {
		const struct event_request *request = instance->config->events.items + i;

		err = request_module(request)
			      ? switch_module(instance, request)
			      : take_step(&catalog, i, switch_event, "left as they were");
	}
	return err;
}
