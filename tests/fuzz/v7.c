// SPDX-License-Identifier: MIT
/* Version 7 files. */
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (has_magic(data, size, V7_MAGIC))
		exercise_trace(data, size);
	return 0;
}
