// SPDX-License-Identifier: MIT
/* Traces in gzip or zstd, and files that are no traces. */
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	exercise_trace(data, size);
	return 0;
}
