// SPDX-License-Identifier: MIT
/* Saving a latency tracer's text. */
#include "record/latency.h"

#include "util.h"

struct tdat_error *latency_save(const struct instance *instance, struct tdat_writer *writer,
				bool always, uint64_t *saved_us)
{
	AUTO_FREE char *maximum = NULL;
	AUTO_FREE char *text = NULL;
	struct tdat_error *err;
	uint64_t maximum_us;

	if ((err = instance_read(instance, "tracing_max_latency", &maximum)))
		return err;
	maximum_us = strtoull(maximum, NULL, 10);
	if (maximum_us == *saved_us && !always)
		return NULL;
	/* A new maximum can spoil this reading, but it also brings about the next one. */
	if ((err = instance_read(instance, "trace", &text)))
		return err;
	*saved_us = maximum_us;
	return tdat_writer_set_latency_text(writer, instance->number, text_span(text));
}
