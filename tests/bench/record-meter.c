// SPDX-License-Identifier: MIT
/*
 * record-meter COMMAND...
 *
 * Run COMMAND, and print for all of its processes together the microseconds of CPU, the peak KiB of
 * memory and the bytes written.
 *
 * Bytes are those that the kernel counts as bound for a disk, so spliced data and files that are
 * deleted again count, and pipes and tmpfs do not. Memory is the highest sampled sum of
 * proportional set sizes, without record-load's; or the peak of one process, if that is more.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SAMPLE_NS 100000000
#define MAX_PROCESSES 8192
#define BLOCK_BYTES 512LL

/* The text is empty if the process has gone, and lasts until the next call. */
static const char *read_proc(long pid, const char *file)
{
	static char text[MAX_PROCESSES * 8];
	char path[96];
	size_t size = 0;
	FILE *stream;

	snprintf(path, sizeof(path), "/proc/%ld/task/%ld/%s", pid, pid, file);
	stream = fopen(path, "r");
	if (stream) {
		size = fread(text, 1, sizeof(text) - 1, stream);
		fclose(stream);
	}
	text[size] = '\0';
	return text;
}

static long process_kib(long pid)
{
	const char *line;

	if (strcmp(read_proc(pid, "comm"), "record-load\n") == 0)
		return 0;
	line = strstr(read_proc(pid, "smaps_rollup"), "\nPss:");
	return line ? strtol(line + strlen("\nPss:"), NULL, 10) : 0;
}

static long descendants_kib(void)
{
	long pids[MAX_PROCESSES], sum = 0;
	size_t count = 1;

	pids[0] = getpid();
	for (size_t i = 0; i < count; i++) {
		const char *children = read_proc(pids[i], "children");
		char *end;

		for (; count < MAX_PROCESSES && (pids[count] = strtol(children, &end, 10)); count++)
			children = end;
		if (i)
			sum += process_kib(pids[i]);
	}
	return sum;
}

static pid_t start(char **argv)
{
	pid_t pid;

	/* What an orphan has used must reach us too. */
	if (prctl(PR_SET_CHILD_SUBREAPER, 1) || (pid = fork()) < 0)
		err(EXIT_FAILURE, "cannot run %s", argv[0]);
	if (!pid) {
		execvp(argv[0], argv);
		err(EXIT_FAILURE, "cannot run %s", argv[0]);
	}
	return pid;
}

/* Wait for @command and all that it leaves behind. Returns the highest sample of their memory. */
static long watch(pid_t command)
{
	const struct timespec interval = { .tv_nsec = SAMPLE_NS };
	long peak_kib = 0;
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) >= 0) {
		long kib = descendants_kib();

		if (pid == command && status)
			errx(EXIT_FAILURE, "the command failed");
		if (kib > peak_kib)
			peak_kib = kib;
		if (!pid)
			nanosleep(&interval, NULL);
	}
	return peak_kib;
}

int main(int argc, char **argv)
{
	struct rusage used;
	long peak_kib;

	if (argc < 2)
		errx(2, "usage: record-meter COMMAND...");
	peak_kib = watch(start(argv + 1));
	getrusage(RUSAGE_CHILDREN, &used);
	printf("meter %lld %ld %lld\n",
	       (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000LL + used.ru_utime.tv_usec +
		       used.ru_stime.tv_usec,
	       peak_kib > used.ru_maxrss ? peak_kib : used.ru_maxrss,
	       used.ru_oublock * BLOCK_BYTES);
	return EXIT_SUCCESS;
}
