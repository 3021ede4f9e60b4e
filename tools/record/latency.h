/* SPDX-License-Identifier: MIT */
/* The text of a latency tracer, which shows the worst case so far. */
#ifndef TDAT_RECORD_LATENCY_H
#define TDAT_RECORD_LATENCY_H

#include "record/instance.h"

/* Give @writer the text if the maximum is no longer *@saved_us, or if @always. */
struct tdat_error *latency_save(const struct instance *instance, struct tdat_writer *writer,
				bool always, uint64_t *saved_us);

#endif
