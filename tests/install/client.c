// SPDX-License-Identifier: MIT
/* A program for libtracecmd, which succeeds if it can open a trace. */

struct tracecmd_input;

struct tracecmd_input *tracecmd_open(const char *file, int flags);
void tracecmd_close(struct tracecmd_input *handle);

int main(int argc, char **argv)
{
	struct tracecmd_input *handle = argc == 2 ? tracecmd_open(argv[1], 0) : 0;

	if (!handle)
		return 1;
	tracecmd_close(handle);
	return 0;
}
