/* SPDX-License-Identifier: MIT */
/* Relating an instance's clock to the time of day. */
#ifndef TDAT_RECORD_WALL_CLOCK_H
#define TDAT_RECORD_WALL_CLOCK_H

#include "record/instance.h"

/* The time of day less the instance's time. It fails if @clock, its clock, has no known unit. */
struct tdat_error *wall_clock_offset(const struct instance *instance, const char *clock,
				     int64_t *offset_us);

#endif
