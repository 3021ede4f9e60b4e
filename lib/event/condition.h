/* SPDX-License-Identifier: MIT */
/* Filters' conditions, compiled from libtraceevent's trees into steps that any thread may run. */
#ifndef TDAT_EVENT_CONDITION_H
#define TDAT_EVENT_CONDITION_H

#include "event/catalog.h"

struct tep_filter_arg;

/* A condition is the number of its first step. These two need none. */
enum {
	TDAT_NEVER,
	TDAT_ALWAYS,
};

/* The steps of any number of conditions. Set .catalog and zero the rest. */
struct tdat_conditions {
	struct tdat_catalog *catalog;
	TDAT_ARRAY(struct tdat_condition_step) steps;
	TDAT_ARRAY(struct tdat_pattern *) patterns;
	/* Set by tdat_conditions_need_tasks(). */
	struct tdat_tasks *tasks;
	struct tdat_field pid, flags;
};

void tdat_conditions_release(struct tdat_conditions *conditions);

/* Load the names of tasks and the places of the common fields. Takes tdat_tep_lock(). */
struct tdat_error *tdat_conditions_need_tasks(struct tdat_conditions *conditions);

/* The name of the task that an event belongs to, as COMM has it. */
const char *tdat_conditions_comm(const struct tdat_conditions *conditions,
				 const struct tdat_event *event);

/* Whether a field can be compared with a string, or else with a number. */
bool tdat_condition_can_read(const struct tep_format_field *field, bool as_text);

/* Make *@condition hold also when @tree does. */
struct tdat_error *tdat_condition_add(struct tdat_conditions *conditions,
				      const struct tep_filter_arg *tree, uint32_t *condition);

/* A test of a field that lies outside the record is false. */
bool tdat_condition_holds(const struct tdat_conditions *conditions, uint32_t condition,
			  const struct tdat_event *event);

#endif
