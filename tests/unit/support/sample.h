/* SPDX-License-Identifier: MIT */
/* Made-up traces in memory. All that a sample holds follows from its description. */
#ifndef TESTS_SAMPLE_H
#define TESTS_SAMPLE_H

#include "base/buffer.h"
#include "unit.h"

#define SAMPLE_MAX_INSTANCES 3
#define SAMPLE_MAX_CPUS 8
#define SAMPLE_OPTION_ID 0x1234

struct sample {
	uint64_t seed;
	bool swapped;
	unsigned int long_size;
	unsigned int cpu_count;
	unsigned int absent_cpus; /* a bit for each CPU without events */
	unsigned int events;	  /* for each other CPU of each instance */
	uint32_t max_event_size;
	/* A 0 ends the list of instances. */
	uint32_t page_sizes[SAMPLE_MAX_INSTANCES];
	const char *texts[SAMPLE_MAX_INSTANCES];
};

/* Replace the contents of @file by the sample, through the public writer. */
void sample_write(const struct sample *sample, const struct tdat_output_opts *opts,
		  struct tdat_buffer *file);

/* Convert @file in place, which a failure leaves as it was. */
struct tdat_error *sample_convert(struct tdat_buffer *file, const struct tdat_output_opts *opts);

/* Read all of @file. It is an error if that fails, and a test failure if it is not the sample. */
struct tdat_error *sample_check(const struct sample *sample, struct tdat_span file);

#endif
