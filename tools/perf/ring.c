// SPDX-License-Identifier: MIT
/* A ring is one page of control and then the data. The kernel moves the head, and we the tail. */
#include "perf/ring.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "cli/util.h"
#include "perf/event-names.h"
#include "system/sysctl.h"

/* A ring must hold a few of the longest call chains. */
#define LEAST_BYTES ((size_t)16 * 1024)
#define MOST_BYTES (1024 * MIB)
#define AMPLE_MLOCK_KB 4096
#define ANY_TASK (-1)

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

static struct tdat_error *map_failure(int errnum)
{
	long allowed_kb;

	if (errnum == EPERM && sysctl_read(SYSCTL_MLOCK, &allowed_kb))
		return tdat_error_system(errnum,
					 "cannot lock memory for perf without `" SYSCTL_COMMAND "`",
					 SYSCTL_MLOCK, allowed_kb + AMPLE_MLOCK_KB);
	return tdat_error_system(errnum, "cannot map a buffer of perf");
}

struct tdat_error *rings_create(struct rings *rings, size_t kib)
{
	struct ring ring = { .size = page_size() };
	struct int_array cpus = { 0 };
	struct tdat_error *err = list_online_cpus(&cpus);

	while (ring.size / KIB < kib && ring.size < MOST_BYTES)
		ring.size *= 2;
	for (size_t i = 0; !err && i < cpus.count; i++) {
		ring.cpu = cpus.items[i];
		err = array_append(rings, ring);
	}
	free(cpus.items);
	return err;
}

void rings_close(struct rings *rings)
{
	tdat_array_for_each(ring, rings) {
		if (ring->control)
			munmap(ring->control, page_size() + ring->size);
		while (ring->fds.count)
			close(ring->fds.items[--ring->fds.count]);
		free(ring->fds.items);
	}
	free(rings->items);
}

static struct tdat_error *map_ring(struct ring *ring, int fd)
{
	const size_t page = page_size();
	void *memory;

	while ((memory = mmap(NULL, page + ring->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			      0)) == MAP_FAILED) {
		if ((errno != EPERM && errno != ENOMEM) || ring->size <= MAX(page, LEAST_BYTES))
			return map_failure(errno);
		ring->size /= 2;
	}
	ring->control = memory;
	return NULL;
}

struct tdat_error *ring_add_event(struct ring *ring, int fd)
{
	struct tdat_error *err = array_append(&ring->fds, fd);

	if (err) {
		close(fd);
		return err;
	}
	if (!ring->control)
		return map_ring(ring, fd);
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fds.items[0]))
		return tdat_error_system(errno, "cannot share a buffer of perf");
	return NULL;
}

struct tdat_error *rings_open_everywhere(struct rings *rings, size_t kib,
					 const struct perf_event_attr *attr)
{
	struct tdat_error *err = rings_create(rings, kib);
	int fd;

	tdat_array_for_each(ring, rings)
		if (!err && !(err = perf_open(attr, "perf", ANY_TASK, ring->cpu, -1, &fd)))
			err = ring_add_event(ring, fd);
	if (err) {
		rings_close(rings);
		*rings = (struct rings){ 0 };
	}
	return err;
}

/* Any of a ring's events wakes us for it, but only while its thread lives. */
struct tdat_error *rings_watch(const struct rings *rings, struct timeline *timeline)
{
	struct tdat_error *err;

	tdat_array_for_each(ring, rings)
		tdat_array_for_each(fd, &ring->fds)
			if ((err = timeline_watch(timeline, *fd)))
				return err;
	return NULL;
}

static const char *ring_data(const struct ring *ring)
{
	return (const char *)ring->control + ring->control->data_offset;
}

/* Sizes are multiples of 8, so a header is never split; but the rest of a record may be. */
static struct tdat_error *take_record(struct ring *ring, size_t offset, size_t size,
				      ring_record_fn *take, void *context)
{
	const size_t before_end = ring->size - offset;
	TDAT_AUTO(tdat_freep) void *joined = NULL;

	if (size <= before_end)
		return take(context, ring, (const void *)(ring_data(ring) + offset));
	if (!(joined = malloc(size)))
		return tdat_error_nomem();
	memcpy(mempcpy(joined, ring_data(ring) + offset, before_end), ring_data(ring),
	       size - before_end);
	return take(context, ring, joined);
}

static struct tdat_error *read_ring(struct ring *ring, ring_record_fn *take, void *context)
{
	struct tdat_error *err = NULL;
	uint64_t head, tail;

	if (!ring->control)
		return NULL;
	head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	tail = ring->control->data_tail;
	/* A 32-bit kernel's head wraps as a long does. */
	for (size_t left = (size_t)(head - tail); left && !err;) {
		const size_t offset = (size_t)tail & (ring->size - 1);
		struct perf_event_header header;

		memcpy(&header, ring_data(ring) + offset, sizeof(header));
		if (!header.size || header.size % sizeof(uint64_t) || header.size > left ||
		    header.size > ring->size)
			return tdat_error_new(TDAT_ERR_DAMAGED, "a record of perf claims %u bytes",
					      header.size);
		err = take_record(ring, offset, header.size, take, context);
		tail += header.size;
		left -= header.size;
	}
	/* The kernel may overwrite the records once it sees this, so they must have been read. */
	__atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
	return err;
}

struct tdat_error *rings_read(struct rings *rings, ring_record_fn *take, void *context)
{
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < rings->count; i++)
		err = read_ring(&rings->items[i], take, context);
	return err;
}
