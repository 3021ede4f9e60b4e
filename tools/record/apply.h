/* SPDX-License-Identifier: MIT */
/* Setting an instance up as its plan says. Every change goes through the journal. */
#ifndef TDAT_RECORD_APPLY_H
#define TDAT_RECORD_APPLY_H

#include "record/instance.h"

/* Fail if the plan names an event or a tracer that the kernel lacks. Nothing is changed. */
struct tdat_error *apply_check(const struct instance *instance);

/* Stop tracing, set aside what others have set up, and empty the buffers. */
struct tdat_error *apply_clean_slate(const struct instance *instance);

/* Keep this process out of the trace, with the threads and children that it has yet to make. */
struct tdat_error *apply_hide_self(const struct instance *instance);

/* Set the tracer and the events. Tracing stays off. */
struct tdat_error *apply_plan(const struct instance *instance);

struct tdat_error *apply_tracing_on(const struct instance *instance, bool on);

#endif
