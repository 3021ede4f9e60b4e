// SPDX-License-Identifier: MIT
/*
 * Work of a known cost: each call faults in PAGES new pages and sleeps once, between getppid(2) and
 * getpgid(2), and between the probes load:enter and load:leave.
 *
 *	counter-load THREADS CALLS PAGES [FILE]
 *
 * With FILE, it waits for that to exist before it starts its threads. Then it prints their ids,
 * and they stay until a signal ends them.
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sdt.h>
#include <unistd.h>

#define MOST_THREADS 256
#define NAP_US 2000

struct job {
	size_t calls, pages;
	const char *gate;
};

static void call(size_t pages)
{
	const size_t page = (size_t)sysconf(_SC_PAGESIZE), size = (pages + 1) * page;
	volatile char *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	STAP_PROBE(load, enter);
	getppid();
	for (size_t i = 0; i < pages; i++)
		memory[i * page] = 1;
	usleep(NAP_US);
	getpgid(0);
	STAP_PROBE(load, leave);
	munmap((void *)memory, size);
}

static void *work(void *argument)
{
	const struct job *job = argument;

	pthread_setname_np(pthread_self(), "worker");
	for (size_t i = 0; i < job->calls; i++)
		call(job->pages);
	if (job->gate) {
		dprintf(STDOUT_FILENO, "%d\n", gettid());
		pause();
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[MOST_THREADS];
	size_t count;
	struct job job;

	if (argc < 4 || (count = strtoul(argv[1], NULL, 10)) > MOST_THREADS)
		errx(2, "usage: counter-load THREADS CALLS PAGES [FILE]");
	job = (struct job){ strtoul(argv[2], NULL, 10), strtoul(argv[3], NULL, 10), argv[4] };
	/* A huge page would spare us hundreds of faults. */
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	while (job.gate && access(job.gate, F_OK))
		usleep(10 * NAP_US);
	for (size_t i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, work, &job))
			errx(1, "cannot start a thread");
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
