// SPDX-License-Identifier: MIT
/* A picker that refuses to look into events. The definitions are weak, so a real one wins. */
#include "event/picker.h"

__attribute__((weak)) struct tdat_error *tdat_picker_new(struct tdat_catalog *catalog,
							 const struct tdat_selection *selection,
							 struct tdat_picker **picker)
{
	*picker = NULL;
	if (selection->pid_count || selection->comms || selection->events || selection->filters ||
	    selection->excludes || selection->no_hardirq || selection->no_softirq)
		return tdat_error_new(TDAT_ERR_UNSUPPORTED, "only times, CPUs and instances can be selected");
	return NULL;
}

__attribute__((weak)) void tdat_picker_free(struct tdat_picker *picker)
{
}

__attribute__((weak)) enum tdat_verdict tdat_picker_best_case(const struct tdat_picker *picker, uint16_t id)
{
	return TDAT_SHOW;
}

__attribute__((weak)) enum tdat_verdict tdat_picker_judge(const struct tdat_picker *picker, const struct tdat_event *event)
{
	return TDAT_SHOW;
}
