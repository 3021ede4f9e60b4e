// SPDX-License-Identifier: MIT
/* Pass each file on the command line to a fuzz target, without libFuzzer. */
#include "fuzz.h"

#include <sys/stat.h>

static void replay(const char *path)
{
	FILE *file = fopen(path, "rbe");
	struct stat status;
	uint8_t *data;

	require(file && fstat(fileno(file), &status) == 0);
	data = malloc(status.st_size);
	require(data && fread(data, 1, status.st_size, file) == (size_t)status.st_size);
	fclose(file);
	fprintf(stderr, "%s\n", path);
	LLVMFuzzerTestOneInput(data, status.st_size);
	free(data);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		replay(argv[i]);
	printf("%d passed, 0 failed\n", argc - 1);
	return 0;
}
