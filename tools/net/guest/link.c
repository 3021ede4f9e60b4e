// SPDX-License-Identifier: MIT
#include "net/guest/link.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/scanner.h"

void additions_release(struct additions *additions)
{
	tdat_array_for_each(option, &additions->options)
		free((void *)option->payload.data);
	free(additions->options.items);
}

/* Takes over @payload. */
static struct tdat_error *add(struct additions *additions, uint16_t id, struct tdat_buffer *payload)
{
	const struct tdat_option option = { .id = id, .payload = tdat_buffer_span(payload) };
	struct tdat_error *err =
		tdat_buffer_error(payload) ?: array_append(&additions->options, option);

	if (err)
		tdat_buffer_release(payload);
	return err;
}

struct tdat_error *add_trace_id(struct additions *additions, uint64_t id)
{
	struct tdat_buffer out = { .big_endian = additions->big_endian };

	tdat_buffer_put_number(&out, sizeof(uint64_t), id);
	return add(additions, TDAT_ID_TRACEID, &out);
}

struct tdat_error *add_guest(struct additions *additions, const char *name, uint64_t guest_id,
			     const pid_t *threads, unsigned int cpu_count)
{
	struct tdat_buffer out = { .big_endian = additions->big_endian };

	tdat_buffer_put_string(&out, name);
	tdat_buffer_put_number(&out, sizeof(uint64_t), guest_id);
	tdat_buffer_put_number(&out, sizeof(uint32_t), cpu_count);
	for (unsigned int cpu = 0; cpu < cpu_count; cpu++) {
		tdat_buffer_put_number(&out, sizeof(uint32_t), cpu);
		tdat_buffer_put_number(&out, sizeof(uint32_t), (uint32_t)threads[cpu]);
	}
	return add(additions, TDAT_ID_GUEST, &out);
}

/* One member, at @offset in the struct, of each sample of @cpu. */
static void put_column(struct tdat_buffer *out, const struct time_shift *shift, unsigned int cpu,
		       size_t offset)
{
	for (size_t i = cpu; i < shift->samples.count; i += shift->cpu_count) {
		const char *member = (const char *)(shift->samples.items + i) + offset;

		tdat_buffer_put_number(out, sizeof(uint64_t),
				       tdat_load64(member, TDAT_HOST_BIG_ENDIAN));
	}
}

struct tdat_error *add_time_shift(struct additions *additions, uint64_t host_id,
				  const struct time_shift *shift)
{
	struct tdat_buffer out = { .big_endian = additions->big_endian };

	tdat_buffer_put_number(&out, sizeof(uint64_t), host_id);
	tdat_buffer_put_number(&out, sizeof(uint32_t), shift->interpolate);
	tdat_buffer_put_number(&out, sizeof(uint32_t), shift->cpu_count);
	for (unsigned int cpu = 0; cpu < shift->cpu_count; cpu++) {
		tdat_buffer_put_number(&out, sizeof(uint32_t),
				       shift->samples.count / shift->cpu_count);
		put_column(&out, shift, cpu, offsetof(struct clock_sample, time));
		put_column(&out, shift, cpu, offsetof(struct clock_sample, offset));
		put_column(&out, shift, cpu, offsetof(struct clock_sample, scale));
	}
	for (unsigned int cpu = 0; cpu < shift->cpu_count; cpu++)
		put_column(&out, shift, cpu, offsetof(struct clock_sample, fraction_bits));
	return add(additions, TDAT_ID_TIME_SHIFT, &out);
}

const struct tdat_option *find_option(const struct tdat_reader *reader, uint16_t id)
{
	const struct tdat_option *option, *last = NULL;

	for (size_t i = 0; (option = tdat_reader_option(reader, i)); i++)
		if (option->id == id)
			last = option;
	return last;
}

static struct tdat_error *copy_tsc_rate(struct additions *additions, const struct tdat_reader *host)
{
	const struct tdat_option *option = find_option(host, TDAT_ID_TSC2NSEC);
	struct tdat_buffer out = { .big_endian = additions->big_endian };
	struct tdat_scanner scan;

	if (!option)
		return NULL;
	scan = tdat_scanner_over(option->payload, option->offset,
				 tdat_reader_info(host)->big_endian);
	tdat_buffer_put_number(&out, sizeof(uint32_t), tdat_scan_u32(&scan, "the multiplier"));
	tdat_buffer_put_number(&out, sizeof(uint32_t), tdat_scan_u32(&scan, "the shift"));
	tdat_buffer_put_number(&out, sizeof(uint64_t), tdat_scan_u64(&scan, "the offset"));
	return tdat_error_first(tdat_scanner_finish(&scan), add(additions, option->id, &out));
}

static uint64_t sum_options(const struct tdat_reader *reader, uint16_t id)
{
	const struct tdat_option *option;
	uint64_t sum = 0;

	for (size_t i = 0; (option = tdat_reader_option(reader, i)); i++) {
		char number[sizeof("-9223372036854775808")];

		if (option->id != id || !option->payload.size)
			continue;
		snprintf(number, sizeof(number), "%.*s",
			 (int)MIN(option->payload.size, sizeof(number) - 1),
			 (const char *)option->payload.data);
		sum += (uint64_t)strtoll(number, NULL, 0);
	}
	return sum;
}

/* Readers add up all options with @id, so one more brings the guest's sum to the host's. */
static struct tdat_error *match_sum(struct additions *additions, uint16_t id,
				    const struct tdat_reader *host, const struct tdat_reader *guest)
{
	const int64_t missing = (int64_t)(sum_options(host, id) - sum_options(guest, id));
	struct tdat_buffer out = { 0 };

	if (!missing)
		return NULL;
	tdat_buffer_printf(&out, "%" PRId64, missing);
	tdat_buffer_put_zeros(&out, 1);
	return add(additions, id, &out);
}

struct tdat_error *add_corrections(struct additions *additions, const struct tdat_reader *host,
				   const struct tdat_reader *guest)
{
	struct tdat_error *err;

	if ((err = copy_tsc_rate(additions, host)) ||
	    (err = match_sum(additions, TDAT_ID_DATE, host, guest)))
		return err;
	return match_sum(additions, TDAT_ID_OFFSET, host, guest);
}
