// SPDX-License-Identifier: MIT
#include "net/guest/clock-sync.h"

#include <arpa/inet.h>
#include <sched.h>
#include <stdio.h>

#include "net/wire/ptp.h"
#include "system/clock.h"
#include "system/cpus.h"

#define NO_METHOD "none"
#define PTP "ptp"
#define KVM "kvm"

enum {
	ORDER_MEASURE = 1,
	ORDER_STOP
};
enum {
	KVM_ASK = 1,
	KVM_ANSWER
};

/* Use the quickest probe, and read the trace's clock. */
#define PTP_FLAGS 3
#define OUR_PROBES 64
#define MAX_SAMPLES 65536

static struct tdat_error *read_clock(const struct clock_sync *sync, uint64_t *now)
{
	if (sync->instance)
		return instance_now(sync->instance, now);
	*now = clock_now_ns(sync->clock);
	return NULL;
}

static struct tdat_error *send_step(struct clock_sync *sync, const char *method, uint32_t step,
				    struct tdat_span payload)
{
	struct message message = { .type = MESSAGE_SYNC, .sync_step = step, .payload = payload };

	snprintf(message.method, sizeof(message.method), "%s", method);
	return channel_send(&sync->channel, &message);
}

static struct tdat_error *send_buffer(struct clock_sync *sync, uint32_t step,
				      const struct tdat_buffer *payload)
{
	return tdat_buffer_error(payload) ?: send_step(sync, PTP, step, tdat_buffer_span(payload));
}

static struct tdat_error *require_step(const struct message *message, const char *method,
				       uint32_t step)
{
	if (!strcmp(message->method, method) && message->sync_step == step)
		return NULL;
	return tdat_error_new(TDAT_ERR_DAMAGED, "step %u of '%s' came in place of step %u of '%s'",
			      message->sync_step, message->method, step, method);
}

static struct tdat_error *expect_step(struct clock_sync *sync, const char *method, uint32_t step,
				      struct message *message)
{
	return channel_expect(&sync->channel, MESSAGE_SYNC, message)
		       ?: require_step(message, method, step);
}

static struct tdat_error *echo_probes(struct clock_sync *sync, struct ptp_series *series)
{
	struct message probe;
	struct tdat_error *err;
	uint32_t number;

	while (!(err = channel_expect(&sync->channel, MESSAGE_SYNC, &probe)) &&
	       probe.sync_step != PTP_END) {
		if ((err = require_step(&probe, PTP, PTP_PROBE)) ||
		    (err = ptp_decode_number(probe.payload, PTP_MAX_PROBES, &number)))
			return err;
		if (number != ++series->count)
			return tdat_error_new(TDAT_ERR_DAMAGED, "the probes are out of order");
		if ((err = read_clock(sync, &series->echoed[number - 1])) ||
		    (err = channel_send(&sync->channel, &probe)))
			return err;
	}
	return err;
}

static struct tdat_error *measure_cpu(struct clock_sync *sync, uint16_t cpu,
				      struct ptp_result *result)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer times = { 0 };
	struct ptp_series series = { 0 };
	struct message message;
	struct tdat_error *err;

	if ((err = send_step(sync, NO_METHOD, ORDER_MEASURE,
			     (struct tdat_span){ &cpu, sizeof(cpu) })) ||
	    (err = expect_step(sync, PTP, PTP_START, &message)) ||
	    (err = ptp_decode_number(message.payload, UINT32_MAX, &series.id)) ||
	    (err = channel_send(&sync->channel, &message)) || (err = echo_probes(sync, &series)))
		return err;
	ptp_encode_times(&series, &times);
	if ((err = send_buffer(sync, PTP_TIMES, &times)) ||
	    (err = expect_step(sync, PTP, PTP_OFFSET, &message)))
		return err;
	return ptp_decode_result(message.payload, result);
}

/* Drop every second round, so that a recording of any length fits in an option. */
static void thin_out(struct time_shift *shift)
{
	struct clock_sample *samples = shift->samples.items;
	size_t kept = 0;

	for (size_t i = 0; i < shift->samples.count; i++)
		if (i / shift->cpu_count % 2 == 0)
			samples[kept++] = samples[i];
	shift->samples.count = kept;
}

struct tdat_error *sync_measure(struct clock_sync *sync, struct time_shift *shift)
{
	struct tdat_error *err = NULL;
	size_t before;

	if (shift->samples.count >= MAX_SAMPLES)
		thin_out(shift);
	before = shift->samples.count;
	shift->interpolate = true;
	for (unsigned int cpu = 0; !err && cpu < shift->cpu_count; cpu++) {
		struct ptp_result result = { 0 };

		err = measure_cpu(sync, (uint16_t)cpu, &result)
			      ?: array_append(&shift->samples,
					      ((struct clock_sample){ result.time, result.offset, 1,
								      0 }));
	}
	if (err)
		shift->samples.count = before;
	return err;
}

struct tdat_error *sync_dismiss(struct clock_sync *sync)
{
	return send_step(sync, NO_METHOD, ORDER_STOP, (struct tdat_span){ 0 });
}

const char *sync_choose_method(struct tdat_span offered, const char *clock)
{
	if (words_have(offered, KVM) && clock && !strcmp(clock, "x86-tsc"))
		return KVM;
	return words_have(offered, PTP) ? PTP : "";
}

static struct tdat_error *send_probe(struct clock_sync *sync, struct ptp_series *series)
{
	const uint32_t index = series->count++, number = htonl(series->count);
	struct tdat_error *err;
	struct message echo;

	if ((err = read_clock(sync, &series->sent[index])) ||
	    (err = send_step(sync, PTP, PTP_PROBE,
			     (struct tdat_span){ &number, sizeof(number) })) ||
	    (err = expect_step(sync, PTP, PTP_PROBE, &echo)))
		return err;
	return read_clock(sync, &series->returned[index]);
}

static struct tdat_error *serve_ptp(struct clock_sync *sync, uint32_t series_id)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer payload = { 0 };
	const uint32_t start[] = { htonl(series_id), htonl(PTP_FLAGS) };
	struct ptp_series series = { .id = series_id };
	struct ptp_result result;
	struct message message;
	struct tdat_error *err =
		send_step(sync, PTP, PTP_START, (struct tdat_span){ start, sizeof(start) })
			?: expect_step(sync, PTP, PTP_START, &message);

	while (!err && series.count < OUR_PROBES)
		err = send_probe(sync, &series);
	if (err || (err = send_step(sync, PTP, PTP_END, (struct tdat_span){ 0 })) ||
	    (err = expect_step(sync, PTP, PTP_TIMES, &message)) ||
	    (err = ptp_decode_times(message.payload, &series)) ||
	    (err = ptp_estimate(&series, &result)))
		return err;
	ptp_encode_result(result, &payload);
	return send_buffer(sync, PTP_OFFSET, &payload);
}

/* The host knows the offset from KVM, and only wants to hear from when on it holds. */
static struct tdat_error *serve_kvm(struct clock_sync *sync)
{
	struct clock_sample sample = { 0 };
	struct message answer;
	struct tdat_error *err;

	if ((err = read_clock(sync, &sample.time)) ||
	    (err = send_step(sync, KVM, KVM_ASK, (struct tdat_span){ &sample, sizeof(sample) })))
		return err;
	return expect_step(sync, KVM, KVM_ANSWER, &answer);
}

/*
 * The number is in the host's byte order. A CPU that the recorder keeps off, such as an isolated
 * one, is not disturbed: another's clock stands in for its own.
 */
static void move_to_cpu(struct tdat_span order, const struct cpu_set *usable)
{
	const uint16_t cpu =
		order.size == sizeof(cpu) ? tdat_load16(order.data, TDAT_HOST_BIG_ENDIAN) : 0;
	struct cpu_set only = { 0 };

	if (!cpu_set_has(usable, cpu))
		return;
	CPU_SET_S(cpu, sizeof(only), only.parts);
	sched_setaffinity(0, sizeof(only), only.parts);
}

struct tdat_error *sync_serve(struct clock_sync *sync, const char *method)
{
	struct cpu_set usable = { 0 };
	struct message order;
	struct tdat_error *err;

	sched_getaffinity(0, sizeof(usable), usable.parts);
	for (uint32_t series_id = 1;; series_id++) {
		channel_await(&sync->channel);
		if ((err = channel_expect(&sync->channel, MESSAGE_SYNC, &order)) ||
		    order.sync_step == ORDER_STOP ||
		    (err = require_step(&order, NO_METHOD, ORDER_MEASURE)))
			return err;
		move_to_cpu(order.payload, &usable);
		if ((err = strcmp(method, KVM) ? serve_ptp(sync, series_id) : serve_kvm(sync)))
			return err;
	}
}
