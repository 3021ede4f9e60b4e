/* SPDX-License-Identifier: MIT */
/* One recording, from setting tracefs up to putting it back. */
#ifndef TDAT_RECORD_RECORDING_H
#define TDAT_RECORD_RECORDING_H

#include "cli.h"
#include "record/plan.h"

/* Record until the plan's command ends or a signal comes. Failure gets its message here. */
enum status record(const struct plan *plan);

#endif
