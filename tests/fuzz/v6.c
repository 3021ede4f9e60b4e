// SPDX-License-Identifier: MIT
/* Version 6 files. */
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (has_magic(data, size, V6_MAGIC))
		exercise_trace(data, size);
	return 0;
}
