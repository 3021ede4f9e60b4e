// SPDX-License-Identifier: MIT
/* A reset goes on after a failure, so that as little as possible is left running. */
#include "tracefs/reset.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "cli/util.h"
#include "system/files.h"
#include "tracefs/setup/usdt-events.h"

/* In the order of writing. A file is left alone if the kernel lacks it, or it shows .idle. */
static const struct setting {
	const char *file, *value, *idle;
} settings[] = {
	{ "tracing_on", "0", NULL },
	/* Before the filters go, or every function of the kernel would record its stack. */
	{ "options/func_stack_trace", "0", "0" },
	{ "current_tracer", "nop", "nop" },
	{ "set_event", "", NULL },
	{ "set_event_pid", "", NULL },
	{ "set_event_notrace_pid", "", NULL },
	{ "set_ftrace_pid", "", "no pid" },
	{ "set_ftrace_notrace_pid", "", "no pid" },
	{ "set_ftrace_filter", "", "#### all functions enabled ####" },
	{ "set_ftrace_notrace", "", "#### no functions disabled ####" },
	{ "set_graph_function", "", "#### all functions enabled ####" },
	{ "set_graph_notrace", "", "#### no functions disabled ####" },
	{ "max_graph_depth", "0", "0" },
	{ "trace_clock", "local", NULL },
	{ "tracing_max_latency", "0", NULL },
	{ "error_log", "", NULL },
};

/* dynamic_events has every kind. The others are for kernels before 5.0. */
static const char *const dynamic_files[] = { "dynamic_events", "kprobe_events", "uprobe_events" };

/* A definition starts with its kind's letter. A uprobe differs from a kprobe in naming a file. */
static const struct dynamic_kind {
	const char *name;
	char letter;
	bool in_file;
} dynamic_kinds[] = {
	{ "kprobe", 'p', false },   { "kretprobe", 'r', false }, { "uprobe", 'p', true },
	{ "uretprobe", 'r', true }, { "eprobe", 'e', false },	 { "synth", 's', false },
};

struct tdat_error *flag_keep_kind(void *target, const char *name)
{
	unsigned int *kinds = target;

	for (size_t i = 0; i < ARRAY_SIZE(dynamic_kinds); i++) {
		if (!strcmp(name, dynamic_kinds[i].name)) {
			*kinds |= 1U << i;
			return NULL;
		}
	}
	if (strcmp(name, "all") != 0)
		return tdat_error_new(
			TDAT_ERR_ARGUMENT,
			"'%s' is not kprobe, kretprobe, uprobe, uretprobe, eprobe, synth or all",
			name);
	*kinds = UINT_MAX;
	return NULL;
}

static bool is_kept(const char *definition, unsigned int kinds)
{
	const char *place = definition + strcspn(definition, " \t");
	size_t i = 0;

	place += strspn(place, " \t");
	while (i < ARRAY_SIZE(dynamic_kinds) &&
	       (dynamic_kinds[i].letter != *definition ||
		dynamic_kinds[i].in_file != (place[strcspn(place, "/ ")] == '/')))
		i++;
	/* Any other kind has the bit after those, which only "all" sets. */
	return kinds >> i & 1;
}

static struct tdat_error *apply_setting(const struct instance *instance,
					const struct setting *setting)
{
	TDAT_AUTO(tdat_freep) char *shown = NULL;

	if (!instance_has(instance, setting->file))
		return NULL;
	if (setting->idle) {
		tdat_error_free(instance_read_value(instance, setting->file, &shown));
		if (shown && strcmp(shown, setting->idle) == 0)
			return NULL;
	}
	return instance_write(instance, setting->file, setting->value);
}

/* Write @prefix and @text as one command. Returns an errno. To truncate would remove more. */
static int send_command(const struct instance *instance, const char *file, const char *prefix,
			const char *text)
{
	AUTO_CLOSE int fd = open(instance_path(instance, file).text, O_WRONLY | O_CLOEXEC);
	TDAT_AUTO(tdat_freep) char *command = NULL;

	if (fd < 0)
		return errno;
	if (!(command = malloc(strlen(prefix) + strlen(text) + sizeof("\n"))))
		return ENOMEM;
	stpcpy(stpcpy(stpcpy(command, prefix), text), "\n");
	return write(fd, command, strlen(command)) < 0 ? errno : 0;
}

static void cut_suffix(char *text, const char *suffix)
{
	size_t length = strlen(text), cut = strlen(suffix);

	if (length >= cut && strcmp(text + length - cut, suffix) == 0)
		text[length - cut] = '\0';
}

/* One round of removing triggers. */
struct sweep {
	bool removed_some;
	struct tdat_error *refusal;
};

/* @file lists triggers, of an event or of functions, and takes each back after a '!'. */
static struct tdat_error *remove_triggers(const struct instance *instance, const char *file,
					  struct sweep *sweep)
{
	TDAT_AUTO(tdat_freep) char *triggers = NULL;
	struct tdat_error *err = control_read(instance, file, &triggers);

	for (char *rest = triggers, *line; !err && (line = next_line(&rest));) {
		int refusal;

		if (*line == '#' || !strchr(line, ':'))
			continue;
		cut_suffix(line, " [active]");
		cut_suffix(line, " [paused]");
		cut_suffix(line, ":unlimited");
		if (!(refusal = send_command(instance, file, "!", line)))
			sweep->removed_some = true;
		else if (!sweep->refusal)
			sweep->refusal =
				tdat_error_system(refusal, "cannot remove '%s' from %s", line,
						  instance_path(instance, file).text);
	}
	return err;
}

static struct tdat_error *remove_filter(const struct instance *instance, const char *file)
{
	TDAT_AUTO(tdat_freep) char *filter = NULL;
	struct tdat_error *err = control_read(instance, file, &filter);

	/* Reading is cheap, whereas each write waits for every CPU. */
	if (err || !*filter || strcmp(filter, "none") == 0)
		return err;
	return instance_write(instance, file, "0");
}

static struct tdat_error *sweep_events(const struct instance *instance, struct sweep *sweep)
{
	TDAT_AUTO(tdat_freep) char *events = NULL;
	struct tdat_error *err = control_events(instance, &events);

	for (char *rest = events, *event; (event = next_line(&rest));) {
		err = tdat_error_first(err,
				       remove_filter(instance, event_file(event, "filter").text));
		err = tdat_error_first(
			err, remove_triggers(instance, event_file(event, "trigger").text, sweep));
	}
	return tdat_error_first(err, remove_triggers(instance, "set_ftrace_filter", sweep));
}

/* A histogram stays while another uses its variables, so it may take several rounds. */
static struct tdat_error *remove_filters_and_triggers(const struct instance *instance)
{
	for (;;) {
		struct sweep sweep = { 0 };
		struct tdat_error *err = sweep_events(instance, &sweep);

		if (err || !sweep.refusal || !sweep.removed_some)
			return tdat_error_first(err, sweep.refusal);
		tdat_error_free(sweep.refusal);
	}
}

static struct tdat_error *trace_all_cpus(const struct instance *instance)
{
	TDAT_AUTO(tdat_freep) char *mask = NULL;
	struct tdat_error *err = control_full_cpu_mask(instance, &mask);

	return err || !*mask ? err : instance_write(instance, "tracing_cpumask", mask);
}

static struct tdat_error *resize(const struct instance *instance, long long kib)
{
	char text[32];

	snprintf(text, sizeof(text), "%lld", kib);
	return kib ? instance_write(instance, "buffer_size_kb", text) : NULL;
}

struct claim {
	char *directory;
	int fd;
};

struct claims {
	struct claim *items;
	size_t count, capacity;
};

/* Add to a list of claims. The flags may name an instance twice, and a second lock would fail. */
static struct tdat_error *claim_instance(const struct instance *instance,
					 const struct target *target, void *context)
{
	struct claims *claims = context;
	struct claim claim = { .fd = -1 };
	struct tdat_error *err;

	tdat_array_for_each(held, claims)
		if (!strcmp(held->directory, instance->directory))
			return NULL;
	if (!(claim.directory = strdup(instance->directory)))
		return tdat_error_nomem();
	if ((err = instance_lock(instance, &claim.fd)) || (err = array_append(claims, claim))) {
		close_variable(&claim.fd);
		free(claim.directory);
	}
	return err;
}

static void release_claims(struct claims *claims)
{
	tdat_array_for_each(claim, claims) {
		close(claim->fd);
		free(claim->directory);
	}
	free(claims->items);
}

static struct tdat_error *reset_instance(const struct instance *instance,
					 const struct target *target, void *claims)
{
	/* -a may have found one that is newer than the claims. */
	struct tdat_error *err = claim_instance(instance, target, claims);

	if (err)
		return err;
	/* The kernel takes all of an instance's settings away with it. */
	if (target->remove && !rmdir(instance->directory))
		return usdt_events_remove(instance, target->name);
	err = target->remove ? tdat_error_system(errno, "cannot remove %s", instance->directory)
			     : NULL;
	/* Triggers go first, as they could switch events and tracing on again. */
	err = tdat_error_first(err, remove_filters_and_triggers(instance));
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		err = tdat_error_first(err, apply_setting(instance, &settings[i]));
	err = tdat_error_first(err, usdt_events_remove(instance, target->name));
	err = tdat_error_first(err, trace_all_cpus(instance));
	err = tdat_error_first(err, resize(instance, target->buffer_kib));
	err = tdat_error_first(err, instance_write(instance, "trace", ""));
	/* As after boot: nothing is enabled, and whatever is enabled next is recorded. */
	return tdat_error_first(err, instance_write(instance, "tracing_on", "1"));
}

/* The name in a definition such as "p:kprobes/open do_sys_open". It cuts the line short. */
static const char *defined_name(char *line)
{
	char *colon;

	line[strcspn(line, " \t")] = '\0';
	colon = strchr(line, ':');
	return colon ? colon + 1 : line;
}

/* The newest goes first, since it may be attached to an older one. */
static struct tdat_error *remove_definitions(const struct instance *top, const char *file,
					     char *definitions, unsigned int kept_kinds)
{
	struct tdat_error *err = NULL;
	unsigned int pauses = 0;

	while (*definitions) {
		char *newline = strrchr(definitions, '\n');
		char *line = newline ? newline + 1 : definitions;
		const bool kept = is_kept(line, kept_kinds);
		const char *name = defined_name(line);
		int refusal;

		do
			refusal = kept ? 0 : send_command(top, file, "-:", name);
		while (waited_while_busy(refusal, &pauses));
		/* An event with several probes has a line for each, and goes with the first. */
		if (refusal && refusal != ENOENT)
			err = tdat_error_first(
				err,
				tdat_error_system(refusal, "cannot remove the event %s", name));
		*(newline ? newline : definitions) = '\0';
	}
	return err;
}

static void name_definitions(char *definitions, unsigned int kept_kinds)
{
	for (char *line; (line = next_line(&definitions));)
		if (!is_kept(line, kept_kinds))
			cli_message("left the dynamic event %s; 'tdat reset --all' removes it",
				    defined_name(line));
}

static struct tdat_error *settle_dynamic_events(const struct instance *top,
						struct dynamic_fate fate)
{
	size_t files = instance_has(top, dynamic_files[0]) ? 1 : ARRAY_SIZE(dynamic_files);
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < files; i++) {
		TDAT_AUTO(tdat_freep) char *definitions = NULL;

		if ((err = control_read(top, dynamic_files[i], &definitions)))
			break;
		if (fate.remove)
			err = remove_definitions(top, dynamic_files[i], definitions,
						 fate.kept_kinds);
		else
			name_definitions(definitions, fate.kept_kinds);
	}
	return err;
}

/* Whether @targets take in the instance @name, or the top one for NULL. */
static bool includes(const struct targets *targets, const char *name)
{
	const struct target *target = targets->items;

	for (size_t i = 0; i < targets->count; i++, target++) {
		if (target->kind == (name ? TARGET_ALL_NAMED : TARGET_TOP) ||
		    (name && target->name && strcmp(name, target->name) == 0))
			return true;
	}
	return !targets->count && !name;
}

static struct tdat_error *name_other_instances(const struct instance *top,
					       const struct targets *targets)
{
	TDAT_AUTO(tdat_freep) char *names = NULL;
	struct tdat_error *err = control_entries(top, "instances", DT_DIR, &names);

	for (char *rest = names, *name; !err && (name = next_line(&rest));) {
		if (!includes(targets, name))
			cli_message("left the instance %s; 'tdat reset --all' removes it", name);
	}
	return err;
}

static struct tdat_error *reset_claimed(const struct targets *targets, struct dynamic_fate fate,
					struct claims *claims)
{
	struct tdat_error *err = control_each(targets, W_OK, reset_instance, claims);
	AUTO_CONTROL struct instance top = { 0 };
	struct tdat_error *unopened;

	if (!includes(targets, NULL) || (err && !fate.remove))
		return err;
	if ((unopened = control_open(&top, NULL, W_OK)))
		return tdat_error_first(err, unopened);
	/* `start -D` clears this, and kprobes at the start of a function then never fire. */
	if (!access(FTRACE_ENABLED, F_OK))
		err = tdat_error_first(err, file_write(FTRACE_ENABLED, "1"));
	err = tdat_error_first(err, settle_dynamic_events(&top, fate));
	return tdat_error_first(err, name_other_instances(&top, targets));
}

struct tdat_error *reset_tracing(const struct targets *targets, struct dynamic_fate fate)
{
	struct claims claims = { 0 };
	struct tdat_error *err = control_each(targets, W_OK, claim_instance, &claims);

	if (!err)
		err = reset_claimed(targets, fate, &claims);
	release_claims(&claims);
	return err;
}

static struct tdat_error *end_events(const struct instance *instance)
{
	TDAT_AUTO(tdat_freep) char *enabled = NULL;
	struct tdat_error *err;
	const char *event;

	if ((err = instance_read(instance, "set_event", &enabled)) ||
	    (err = instance_write(instance, "set_event", "")))
		return err;
	for (char *rest = enabled; (event = next_line(&rest));)
		err = tdat_error_first(err,
				       remove_filter(instance, event_file(event, "filter").text));
	return err;
}

struct tdat_error *reset_tracer_and_events(const struct instance *instance)
{
	struct tdat_error *err = instance_write(instance, "current_tracer", "nop");

	err = tdat_error_first(err, end_events(instance));
	if (instance_has(instance, "set_ftrace_pid"))
		err = tdat_error_first(err, instance_write(instance, "set_ftrace_pid", ""));
	return err;
}
