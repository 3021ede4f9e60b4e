// SPDX-License-Identifier: MIT
#include "record/plan.h"

#include "cli/traces/input.h"
#include "tracefs/setup/preset.h"

void plan_init(struct plan *plan)
{
	*plan = (struct plan){ .output = DEFAULT_TRACE };
}

void plan_release(struct plan *plan)
{
	tdat_array_for_each(instance, &plan->ftrace.instances)
		instance_config_release(instance);
	instance_config_release(&plan->current);
	free(plan->ftrace.instances.items);
	free(plan->profile.hooks.items);
	free(plan->text_options.items);
	free(plan->perf.counters.items);
	free(plan->perf.counters_at.items);
	free(plan->ssh.options.items);
	remote_request_release(&plan->remote);
	selection_release(&plan->stop_on.tasks);
}

struct tdat_error *plan_end_instance(struct plan *plan)
{
	struct tdat_error *err;

	plan->current.whole = &plan->ftrace;
	if (!plan->current.tracer)
		plan->current.tracer = plan->current.needed_tracer;
	if (plan->current.latency_preset && (err = preset_add_latency(&plan->current.events)))
		return err;
	if (!(err = array_append(&plan->ftrace.instances, plan->current)))
		plan->current = (struct instance_config){ 0 };
	return err;
}
