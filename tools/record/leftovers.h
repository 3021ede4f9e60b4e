/* SPDX-License-Identifier: MIT */
/* What an extraction leaves in the kernel: the instances that it saved, and those it did not. */
#ifndef TDAT_RECORD_LEFTOVERS_H
#define TDAT_RECORD_LEFTOVERS_H

#include "record/instance.h"

/* An instance that is only looked at. It is not claimed, so someone else may be recording it. */
struct bystander {
	struct instance_plan plan;
	struct instance instance;
};

/* @name is NULL for the top instance. The CPUs are borrowed from @other, any open instance. */
struct tdat_error *bystander_open(struct bystander *bystander, const struct instance *other,
				  const char *name);
void bystander_close(struct bystander *bystander);

/* Warn if the instance @name holds data, and say how to save it. */
void leftovers_warn(const struct instance *other, const char *name);

/* End the tracer and the events, with their filters. Sizes, clock, options and triggers stay. */
struct tdat_error *leftovers_switch_off(const struct instance *instance);

/* Remove an instance. The top one, or one that is busy, is switched off and cleared instead. */
struct tdat_error *leftovers_remove(const struct instance *instance);

#endif
