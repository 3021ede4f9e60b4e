// SPDX-License-Identifier: MIT
/* An event that children inherit cannot have a ring unless it is bound to one CPU. */
#include "perf/samples/events.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/ioctl.h>

#include "cli/util.h"
#include "perf/event-names.h"
#include "system/sysctl.h"
#include "system/tasks.h"

/* Out of step with whatever runs at a round rate. */
#define DEFAULT_FREQUENCY 999
/* What perf_event_mlock_kb gives anyone for each CPU, unless it has been changed. */
#define DEFAULT_RING_KIB 512
/* The kernel stretches a shorter period of a clock, and does not say so. */
#define LEAST_CLOCK_PERIOD_NS 10000
#define NS_PER_SECOND 1000000000
/* PERF_FORMAT_LOST, which older headers lack. */
#define FORMAT_LOST (1U << 4)
#define ANY_TASK (-1)

static struct tdat_error *set_period(struct perf_event_attr *attr, uint64_t period, long max_rate)
{
	const long rate = (long)((NS_PER_SECOND + period - 1) / period);

	/* No PERF_SAMPLE_PERIOD: it would have every single software event sampled. */
	attr->sample_period = period;
	if (!perf_is_clock(attr))
		return NULL;
	if (period < LEAST_CLOCK_PERIOD_NS)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "the period of a clock is in nanoseconds, and at least %d",
				      LEAST_CLOCK_PERIOD_NS);
	if (rate > max_rate)
		cli_warning("the kernel will throttle sampling to %ld Hz without `" SYSCTL_COMMAND
			    "`",
			    max_rate, SYSCTL_MAX_RATE, rate);
	return NULL;
}

static struct tdat_error *set_rate(struct perf_event_attr *attr, const struct perf_request *request)
{
	uint64_t frequency = request->sample_frequency;
	long max_rate;

	if (!sysctl_read(SYSCTL_MAX_RATE, &max_rate))
		max_rate = INT_MAX;
	if (request->sample_period)
		return set_period(attr, request->sample_period, max_rate);
	if (frequency > (perf_is_clock(attr) ? NS_PER_SECOND / LEAST_CLOCK_PERIOD_NS : INT_MAX))
		return tdat_error_new(TDAT_ERR_ARGUMENT, "no kernel samples %s at %" PRIu64 " Hz",
				      request->sample_event, frequency);
	if (frequency > (uint64_t)max_rate)
		return tdat_error_new(TDAT_ERR_LIMIT,
				      "cannot sample at more than %ld Hz without `" SYSCTL_COMMAND
				      "`",
				      max_rate, SYSCTL_MAX_RATE, (long)frequency);
	if (!frequency)
		frequency = max_rate < DEFAULT_FREQUENCY ? (uint64_t)max_rate : DEFAULT_FREQUENCY;
	attr->freq = 1;
	attr->sample_freq = frequency;
	attr->sample_type |= PERF_SAMPLE_PERIOD;
	return NULL;
}

static struct tdat_error *describe(struct perf_event_attr *attr, const struct perf_context *perf)
{
	struct tdat_error *err = perf_attr_by_name(perf->request->sample_event, attr);

	if (err)
		return err;
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
	processes_ask_for_records(attr);
	attr->read_format = FORMAT_LOST;
	attr->disabled = 1;
	attr->enable_on_exec = perf->is_command;
	attr->inherit = perf->pids.count != 0;
	return set_rate(attr, perf->request);
}

static struct tdat_error *open_event(struct perf_event_attr *attr,
				     const struct perf_request *request, pid_t tid,
				     struct ring *ring)
{
	int fd;
	struct tdat_error *err = perf_open(attr, request->sample_event, tid, ring->cpu, -1, &fd);

	if (err && tdat_error_errno(err) == EINVAL && attr->read_format) {
		tdat_error_free(err);
		attr->read_format = 0;
		err = perf_open(attr, request->sample_event, tid, ring->cpu, -1, &fd);
	}
	return err ?: ring_add_event(ring, fd);
}

static struct tdat_error *watch_task(struct sampler_events *events,
				     const struct perf_request *request, pid_t tid)
{
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < events->rings.count; i++)
		err = open_event(&events->attr, request, tid, &events->rings.items[i]);
	return err;
}

/* A thread may end at any moment. That is an error only if none is left. */
static struct tdat_error *watch_process(struct sampler_events *events,
					const struct perf_request *request, pid_t pid)
{
	struct int_array tids = { 0 };
	struct tdat_error *err = list_threads(pid, &tids);
	size_t ended = 0;

	for (size_t i = 0; !err && i < tids.count; i++) {
		err = watch_task(events, request, tids.items[i]);
		if (err && tdat_error_errno(err) == ESRCH && ++ended < tids.count) {
			tdat_error_free(err);
			err = NULL;
		}
	}
	free(tids.items);
	return err;
}

struct tdat_error *sampler_events_open(struct sampler_events *events,
				       const struct perf_context *perf)
{
	const struct perf_request *request = perf->request;
	struct perf_event_attr *attr = &events->attr;
	struct tdat_error *err;
	bool settles_for_user;

	if ((err = describe(attr, perf)) ||
	    (err = rings_create(&events->rings, request->buffer_kb ?: DEFAULT_RING_KIB)))
		return err;
	settles_for_user = !attr->exclude_kernel && !attr->exclude_user &&
			   !perf_happens_in_kernel(attr) && !perf_may_watch_kernel();
	if (settles_for_user)
		attr->exclude_kernel = attr->exclude_hv = 1;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	if (!perf->pids.count)
		err = watch_task(events, request, ANY_TASK);
	for (size_t i = 0; !err && i < perf->pids.count; i++)
		err = watch_process(events, request, perf->pids.items[i]);
	if (!err && settles_for_user)
		cli_warning("only user space is sampled without root or `" SYSCTL_COMMAND "`",
			    SYSCTL_PARANOID, 1L);
	return err;
}

struct tdat_error *sampler_events_switch(const struct sampler_events *events, bool on)
{
	tdat_array_for_each(ring, &events->rings)
		tdat_array_for_each(fd, &ring->fds)
			if (ioctl(*fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0))
				return tdat_error_system(errno, "cannot %s sampling",
							 on ? "start" : "stop");
	return NULL;
}

uint64_t sampler_events_lost(const struct ring *ring)
{
	uint64_t total = 0;

	tdat_array_for_each(fd, &ring->fds) {
		struct {
			uint64_t value, lost;
		} reading;

		if (read(*fd, &reading, sizeof(reading)) == sizeof(reading))
			total += reading.lost;
	}
	return total;
}
