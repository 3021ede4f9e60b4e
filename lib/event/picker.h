/* SPDX-License-Identifier: MIT */
/*
 * The part of a selection that looks into events: types, tasks, interrupt flags and filters.
 * Once made, a picker never changes, and any number of threads may ask it.
 */
#ifndef TDAT_EVENT_PICKER_H
#define TDAT_EVENT_PICKER_H

#include <tracedat/select.h>

#include "event/catalog.h"

struct tdat_picker;

enum tdat_verdict {
	TDAT_HIDE,
	TDAT_FOLLOW, /* a stack: shown if the event before it on its CPU is */
	TDAT_SHOW,
};

/* *@picker is NULL if @selection, which has its full size, does not look into events. */
struct tdat_error *tdat_picker_new(struct tdat_catalog *catalog,
				   const struct tdat_selection *selection,
				   struct tdat_picker **picker);
void tdat_picker_free(struct tdat_picker *picker);

/* The best that any event of the type @id can get. */
enum tdat_verdict tdat_picker_best_case(const struct tdat_picker *picker, uint16_t id);

enum tdat_verdict tdat_picker_judge(const struct tdat_picker *picker,
				    const struct tdat_event *event);

#endif
