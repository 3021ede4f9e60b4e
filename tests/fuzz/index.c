// SPDX-License-Identifier: MIT
/* The index of a version 7 file. Nothing before it is changed. */
#include "support/fuzz.h"

#define INDEX_MAGIC "tdat.idx"

/* Weak, since a replay has no libFuzzer. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size) __attribute__((weak));
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	uint8_t *index = memmem(data, size, INDEX_MAGIC, strlen(INDEX_MAGIC));
	size_t left = index ? (size_t)(data + size - index) : 0;

	if (left)
		LLVMFuzzerMutate(index, left, left);
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	exercise_trace(data, size);
	return 0;
}
