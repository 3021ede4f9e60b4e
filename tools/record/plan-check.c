// SPDX-License-Identifier: MIT
/* A command line as a whole: flags that do not go together, and what follows from those that do. */
#include <string.h>
#include <time.h>

#include "record/plan-flags.h"
#include "record/sinks/sink.h"
#include "system/daemon.h"
#include "tracefs/setup/preset.h"

#define STOP_ON_FLIGHT (UINT64_C(64) << 20)
/* Scripts for trace-cmd look here. */
#define DEFAULT_PIDFILE "/var/run/trace-cmd-record.pid"

struct tdat_error *plan_refuse_perf(void *plan, const char *value)
{
	return tdat_error_new(
		TDAT_ERR_UNSUPPORTED,
		"samples and counters need a recorder that stays: use tdat record or stream");
}

static bool is_set(struct amount amount)
{
	return amount.bytes || amount.ns;
}

/* These return what is wrong, or NULL. */
static const char *check_output(const struct plan *plan)
{
	if (plan->container == TDAT_CONTAINER_V6 && plan->compression &&
	    plan->compression != TDAT_COMPRESSION_NONE)
		return "version 6 has no compression";
	if (is_set(plan->flight) + is_set(plan->rotate) + !!plan->max_kb_per_cpu > 1)
		return "give only one of --flight, --rotate and -m";
	if (plan->flight_memory && !plan->flight.ns)
		return "--flight-memory needs --flight TIME";
	if (plan->keep_files && !is_set(plan->rotate))
		return "--keep needs --rotate; it is -k that keeps the settings";
	if (plan->pidfile && !plan->daemonize)
		return "--pidfile needs --daemonize";
	return NULL;
}

static const char *check_stop_on(const struct plan *plan)
{
	const struct stop_condition *condition = &plan->stop_on;

	if (!condition->text)
		return selection_is_set(&condition->tasks)
			       ? "--pid and --comm need --stop-on; it is -P that traces only some tasks"
			       : NULL;
	if (is_set(plan->rotate) || sink_is_stream(plan->output))
		return "--stop-on saves one file, and cannot --rotate or write a stream";
	if (plan->tsc2nsec)
		return "--stop-on needs a clock that counts nanoseconds, and the TSC does not";
	tdat_array_for_each(instance, &plan->ftrace.instances) {
		const char *tracer = instance->tracer ?: "nop";

		if (config_measures_latency(instance))
			return "--stop-on needs events, and a latency tracer gives only text";
		/* timerlat has the events of noise too. */
		if (condition->kind == TDAT_LATENCY_NOISE && !strcmp(tracer, "timerlat"))
			continue;
		if (instance->needed_tracer && strcmp(tracer, instance->needed_tracer) != 0)
			return "--stop-on needs another tracer for this kind: leave -p out";
	}
	return NULL;
}

static bool names_pids(const struct plan *plan)
{
	tdat_array_for_each(instance, &plan->ftrace.instances)
		if (instance->pids.count)
			return true;
	return false;
}

static const char *check_command(const struct plan *plan)
{
	if (plan->command)
		return NULL;
	if (plan->process_maps && !names_pids(plan))
		return "--proc-map needs a command or -P";
	if (plan->ftrace.only_command)
		return "-F needs a command to trace";
	if (plan->user)
		return "--user needs a command to run";
	return plan->detach ? "--fork needs a command to run" : NULL;
}

static bool has_ftrace_only_flags(const struct instance_config *instance)
{
	return config_chooses_functions(instance) || instance->options.count ||
	       instance->max_graph_depth || instance->event_stacks || instance->cpu_mask ||
	       instance->subbuf_kb;
}

/* The clock and -c do not count, since other instances inherit them. */
static bool has_flags(const struct instance_config *instance)
{
	return config_traces(instance) || has_ftrace_only_flags(instance) || instance->pids.count ||
	       instance->buffer_kb;
}

static const char *check_instances(const struct command *command, const struct plan *plan)
{
	for (size_t i = 0; i < plan->ftrace.instances.count; i++) {
		const struct instance_config *instance = &plan->ftrace.instances.items[i];

		if (instance->function_stacks && !instance->functions.count && !instance->module)
			return "--func-stack needs -l: on every function it can lock the machine up";
		if (instance->remove && command != &set_command)
			return "only tdat set removes an instance with -v -B";
		if (instance->remove && has_flags(instance))
			return "an instance that -v -B removes takes no flags";
		if (plan->tsc2nsec && instance->clock && strcmp(instance->clock, TSC_CLOCK) != 0)
			return "--tsc2nsec converts only the clock " TSC_CLOCK;
		tdat_array_for_each(request, &instance->events)
			if (request_module(request) && (request->filter || request->triggers.count))
				return "-f and -R need the names of events, and cannot follow " MODULE_MARK;
	}
	return NULL;
}

static const char *check_perf(const struct plan *plan)
{
	const struct perf_request *perf = &plan->perf;

	if (!perf->sample_event && (perf->sample_frequency || perf->sample_period))
		return "--sample-freq and --sample-period need --sample";
	if (perf->sample_frequency && perf->sample_period)
		return "give only one of --sample-freq and --sample-period";
	if (!perf->counters.count && (perf->counters_at.count || perf->counter_interval_ms))
		return "--counters-at and --counter-interval need --counters";
	if (!perf_is_requested(perf))
		return NULL;
	if (config_is_empty(&plan->ftrace) &&
	    (plan->ftrace.instances.count > 1 || plan->reader_priority || plan->interval_us ||
	     has_ftrace_only_flags(plan->ftrace.instances.items)))
		return "-B, -M, -O, -T, -r and the like are for ftrace, and need -e or -p";
	for (size_t i = 1; i < plan->ftrace.instances.count; i++)
		if (!strcmp(plan->ftrace.instances.items[i].name, PERF_INSTANCE))
			return "samples and counters take the name '" PERF_INSTANCE
			       "': give -B another";
	return NULL;
}

/* The clocks that ftrace and perf both have, but for tai, which can be set back. */
static bool find_shared_clock(const char *name, clockid_t *clock)
{
	static const struct {
		const char *name;
		clockid_t id;
	} clocks[] = {
		{ "mono", CLOCK_MONOTONIC },
		{ "mono_raw", CLOCK_MONOTONIC_RAW },
		{ "boot", CLOCK_BOOTTIME },
	};

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		if (!strcmp(name, clocks[i].name)) {
			*clock = clocks[i].id;
			return true;
		}
	}
	return false;
}

/* perf and every instance must share one clock. */
static const char *settle_perf(struct plan *plan)
{
	struct instance_config *top = plan->ftrace.instances.items,
			       *end = top + plan->ftrace.instances.count;
	struct perf_request *perf = &plan->perf;

	if (!perf_is_requested(perf))
		return NULL;
	perf->buffer_kb = top->buffer_kb;
	perf->clock_name = top->clock ?: "mono";
	if (!find_shared_clock(perf->clock_name, &perf->clock))
		return "with samples or counters, -C can only be mono, mono_raw or boot";
	for (struct instance_config *instance = top; instance != end; instance++) {
		if (instance->clock && strcmp(instance->clock, perf->clock_name) != 0)
			return "with samples or counters, all instances need the same clock";
		instance->clock = perf->clock_name;
	}
	return NULL;
}

/* Events are merged by their times, so the first clock is that of every instance that has none. */
static void settle_instances(struct plan *plan)
{
	struct instance_config *top = plan->ftrace.instances.items,
			       *end = top + plan->ftrace.instances.count;
	const char *clock = plan->tsc2nsec ? TSC_CLOCK : NULL;

	for (struct instance_config *instance = top; !clock && instance != end; instance++)
		clock = instance->clock;
	for (struct instance_config *instance = top; instance != end; instance++) {
		if (!instance->clock)
			instance->clock = clock;
		instance->follow_children |= top->follow_children;
	}
	top->idle = plan->ftrace.instances.count > 1 && !has_flags(top);
}

/* tdat profile takes the instances of -B, and the top one only if there are none. */
static struct tdat_error *add_profiles(const struct command *command, struct plan *plan)
{
	struct tdat_error *err = NULL;

	tdat_array_for_each(instance, &plan->ftrace.instances) {
		if (command == &profile_command)
			instance->profile_preset |=
				instance->name || plan->ftrace.instances.count == 1;
		if (!err && instance->profile_preset && !plan->profile.only_named)
			err = preset_add_profile(instance);
	}
	return err;
}

enum status plan_parse(const struct command *command, int argc, char **argv, struct plan *plan)
{
	const char *problem;
	enum status status;
	char **operands;

	if ((status = flags_parse(command, argc, argv, plan, &operands)))
		return status;
	if ((status = cli_finish(plan_end_instance(plan) ?: add_profiles(command, plan))))
		return status;
	plan->argc = argc;
	plan->argv = argv;
	plan->command = *operands ? operands : NULL;
	if ((problem = check_output(plan)) || (problem = check_command(plan)) ||
	    (problem = check_stop_on(plan)) || (problem = check_instances(command, plan)) ||
	    (problem = check_perf(plan)))
		return cli_usage_error(command, "%s", problem);
	if (plan->stop_on.text && !is_set(plan->flight))
		plan->flight.bytes = STOP_ON_FLIGHT;
	settle_instances(plan);
	if ((problem = settle_perf(plan)))
		return cli_usage_error(command, "%s", problem);
	return STATUS_OK;
}

enum status plan_run(const struct command *command, int argc, char **argv,
		     enum status (*act)(const struct plan *plan))
{
	struct plan plan;
	enum status status;

	plan_init(&plan);
	status = plan_parse(command, argc, argv, &plan);
	if (!status && (!plan.daemonize || daemon_fork(plan.pidfile ?: DEFAULT_PIDFILE, &status)))
		status = act(&plan);
	daemon_finish();
	plan_release(&plan);
	return status;
}
