// SPDX-License-Identifier: MIT
/* tdat record: trace the kernel into a file. */
#include <inttypes.h>

#include "cli/traces/input.h"
#include "commands/explain/print.h"
#include "record/plan-flags.h"
#include "record/recording.h"
#include "record/remote/remote.h"
#include "record/ssh/ssh.h"

#define NS_PER_US 1e3

static const struct flag flags[] = {
	PLAN_TRACING_FLAGS,  PLAN_NO_PROFILE_FLAGS, PLAN_PERF_FLAGS,
	PLAN_OUTPUT_FLAGS,   PLAN_STOPPING_FLAGS,   PLAN_SSH_FLAGS,
	PLAN_DRAINING_FLAGS, REMOTE_FLAGS,	    { 0 },
};

static double in_us(uint64_t ns)
{
	return (double)ns / NS_PER_US;
}

/* What is shown starts before the case, unless the trace does not. */
static bool is_whole(const struct tdat_account *account)
{
	return account && account->shown_from < account->start;
}

static struct tdat_error *print_account(struct tdat_reader *reader,
					const struct tdat_watch_result *caught)
{
	const struct tdat_selection only = {
		.size = sizeof(only),
		.from = { TDAT_TIME_ABSOLUTE, caught->start },
		.to = { TDAT_TIME_ABSOLUTE, caught->end },
		.cpus = &caught->cpu,
		.cpu_count = 1,
		.pids = &caught->pid,
		.pid_count = 1,
	};
	const struct tdat_latency_opts latency = {
		.size = sizeof(latency),
		.kinds = 1U << caught->kind,
		.worst_count = 1,
		.selection = &only,
	};
	const struct tdat_explain_opts opts = { .size = sizeof(opts), .latency = &latency };
	struct tdat_explanation *explanation = NULL;
	struct tdat_cursor *cursor = NULL;
	struct tdat_error *err = tdat_cursor_open(reader, NULL, &cursor)
					 ?: tdat_explain(cursor, &opts, &explanation);

	if (!err && !is_whole(tdat_explanation_account(explanation, 0)))
		cli_warning("%s does not show all of that case: raise --flight, or filter less",
			    tdat_reader_info(reader)->name);
	if (!err)
		explanation_print_text(explanation, reader, DEFAULT_CAUSE_ROWS);
	tdat_explanation_free(explanation);
	tdat_cursor_close(cursor);
	return err;
}

static enum status report_miss(const struct watcher *watcher)
{
	const struct tdat_watch_result *seen = &watcher->seen;

	if (seen->count)
		cli_message("'%s' did not happen: the longest of %" PRIu64 " took %.3f us",
			    watcher->condition->text, seen->count, in_us(seen->length));
	else
		cli_message("'%s' did not happen: no such latency could be measured",
			    watcher->condition->text);
	return STATUS_NOT_CAUGHT;
}

static enum status record_until_caught(const struct plan *plan)
{
	struct watcher watcher = { .condition = &plan->stop_on };
	struct input saved = { .path = plan->output };
	enum status status = record(plan, &watcher);

	if (status)
		return status;
	if (!watcher_has_caught(&watcher))
		return report_miss(&watcher);
	if (!plan->quiet)
		cli_message("caught '%s': %.3f us on CPU %u", plan->stop_on.text,
			    in_us(watcher.seen.length), watcher.seen.cpu);
	if ((status = input_open(&saved)))
		return status;
	return input_finish(&saved, cli_finish(print_account(saved.reader, &watcher.seen)));
}

static enum status check_and_record(const struct plan *plan)
{
	const char *problem = remote_check(plan);

	if (plan->ssh.is_far_end)
		return ssh_serve(plan);
	if (problem)
		return cli_usage_error(&record_command, "%s", problem);
	if (plan->remote.guests.count)
		return record_with_guests(plan);
	if (config_is_empty(&plan->ftrace) && !perf_is_requested(&plan->perf))
		return cli_usage_error(
			&record_command,
			"nothing to record: name an event with -e or a tracer with -p, "
			"or use --sample or --counters");
	if (ssh_is_involved(plan))
		return ssh_record(plan);
	if (plan->remote.listener)
		return record_for_listener(plan);
	return plan->stop_on.text ? record_until_caught(plan) : record(plan, NULL);
}

static enum status run(int argc, char **argv)
{
	return plan_run(&record_command, argc, argv, check_and_record);
}

const struct command record_command = {
	.name = "record",
	.summary = "trace the kernel into a file",
	.synopsis = "[-e EVENT [-f FILTER]]... [-p TRACER] [FLAG...] [COMMAND...]",
	.examples = "tdat record -e sched sleep 1\n"
		    "tdat record -e sched_switch -f 'prev_prio < 100' -e irq -o rt.dat\n"
		    "tdat record -e sched_switch --sample cpu-clock --counters software make\n"
		    "tdat record --stop-on 'wakeup>500us' --comm cyclictest cyclictest -q -p 80\n"
		    "tdat record --ssh root@board -e sched sleep 10\n"
		    "tdat record -p wakeup_rt cyclictest -q -l 1000 -p 80",
	.flags = flags,
	.runs_program = true,
	.divert = remote_divert,
	.run = run,
};
