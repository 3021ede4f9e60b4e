// SPDX-License-Identifier: MIT
/* tdat record: trace the kernel into a file. */
#include "record/plan-flags.h"
#include "record/recording.h"

static const struct flag flags[] = {
	PLAN_TRACING_FLAGS,
	PLAN_OUTPUT_FLAGS,
	PLAN_DRAINING_FLAGS,
	{ 0 },
};

static enum status parse(struct plan *plan, int argc, char **argv)
{
	char **operands;
	enum status status = flags_parse(&record_command, argc, argv, plan, &operands);

	if (status != STATUS_OK)
		return status;
	if (plan_is_empty(plan))
		return cli_usage_error(
			&record_command,
			"nothing to record: name an event with -e or a tracer with -p");
	plan->command = *operands ? operands : NULL;
	return STATUS_OK;
}

static enum status run(int argc, char **argv)
{
	struct plan plan;
	enum status status = cli_finish(plan_init(&plan));

	if (status == STATUS_OK)
		status = parse(&plan, argc, argv);
	if (status == STATUS_OK)
		status = record(&plan);
	plan_release(&plan);
	return status;
}

const struct command record_command = {
	.name = "record",
	.summary = "trace the kernel into a file",
	.synopsis = "[-e EVENT [-f FILTER]]... [-p TRACER] [-o FILE] [COMMAND...]",
	.examples = "tdat record -e sched sleep 1\n"
		    "tdat record -e sched_switch -f 'prev_prio < 100' -e irq -o rt.dat\n"
		    "tdat record -p wakeup_rt cyclictest -q -l 1000 -p 80",
	.flags = flags,
	.runs_program = true,
	.run = run,
};
