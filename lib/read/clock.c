// SPDX-License-Identifier: MIT
#include "read/clock.h"

#include <inttypes.h>

#include "base/bisect.h"
#include "base/limits.h"

#define SHIFT_INTERPOLATE 1u
#define NS_PER_US 1000

static void scan_samples(struct tdat_scanner *scan, struct tdat_clock_samples *samples)
{
	uint64_t stated = tdat_scan_u32(scan, "the number of clock samples");
	size_t count =
		(size_t)tdat_scan_expect(scan, stated, 3 * sizeof(uint64_t), "clock samples");

	if (!count)
		return;
	samples->items = calloc(count, sizeof(*samples->items));
	if (!samples->items) {
		tdat_scanner_fail(scan, tdat_error_nomem());
		return;
	}
	samples->count = count;
	for (size_t i = 0; i < count; i++)
		samples->items[i].time = tdat_scan_u64(scan, "a sample's time");
	for (size_t i = 0; i < count; i++)
		samples->items[i].offset = (int64_t)tdat_scan_u64(scan, "a sample's offset");
	for (size_t i = 0; i < count; i++)
		samples->items[i].scale = tdat_scan_u64(scan, "a sample's scale");
}

static void scan_fractions(struct tdat_scanner *scan, struct tdat_clock_samples *samples)
{
	for (size_t i = 0; i < samples->count; i++) {
		uint64_t bits = tdat_scan_u64(scan, "a sample's fraction");

		if (bits >= 64)
			tdat_scanner_fail(scan, tdat_error_new(TDAT_ERR_DAMAGED,
							       "at %#" PRIx64
							       ": a fraction of %" PRIu64 " bits",
							       scan->offset, bits));
		samples->items[i].fraction_bits = (unsigned int)bits;
	}
}

static int compare_samples(const void *a, const void *b)
{
	return tdat_compare(((const struct tdat_clock_sample *)a)->time,
			    ((const struct tdat_clock_sample *)b)->time);
}

static void sort_samples(struct tdat_clock_samples *samples)
{
	size_t kept = 1;

	if (!samples->count)
		return;
	qsort(samples->items, samples->count, sizeof(*samples->items), compare_samples);
	for (size_t i = 1; i < samples->count; i++)
		if (samples->items[i].time != samples->items[kept - 1].time)
			samples->items[kept++] = samples->items[i];
	samples->count = kept;
}

/* How many samples are at or before @time. */
static size_t samples_until(const struct tdat_clock_samples *samples, uint64_t time)
{
	return tdat_bisect(i, samples->count, samples->items[i].time <= time);
}

/* The last sample at or before @time, but neither before the first nor the last of all. */
static const struct tdat_clock_sample *sample_before(const struct tdat_clock_samples *samples,
						     uint64_t time)
{
	size_t count = samples_until(samples, time);

	return &samples->items[MIN(count ? count - 1 : 0, samples->count - 2)];
}

/* (a * b) >> shift through a 128-bit product, which 32-bit machines have no type for. */
static uint64_t multiply_and_shift(uint64_t a, uint64_t b, unsigned int shift)
{
	uint64_t a_low = a & UINT32_MAX, b_low = b & UINT32_MAX;
	uint64_t middle = (a >> 32) * b_low + (a_low * b_low >> 32);
	uint64_t carry = (a_low * (b >> 32) + (middle & UINT32_MAX)) >> 32;
	uint64_t high = (a >> 32) * (b >> 32) + (middle >> 32) + carry;

	return shift ? high << (64 - shift) | a * b >> shift : a * b;
}

/* The part of @drift, which builds up over @distance, that has built up after @elapsed. */
static int64_t drift_after(int64_t drift, int64_t distance, int64_t elapsed)
{
	int64_t product;
	double part;

	if (!__builtin_mul_overflow(drift, elapsed, &product) &&
	    !__builtin_add_overflow(product, distance / 2, &product))
		return product / distance;
	part = (double)drift * (double)elapsed / (double)distance + 0.5;
	return part <= (double)INT64_MIN  ? INT64_MIN
	       : part < (double)INT64_MAX ? (int64_t)part
					  : INT64_MAX;
}

static uint64_t shift_to_host(const struct tdat_clock_samples *samples, bool interpolate,
			      uint64_t time)
{
	const struct tdat_clock_sample *a, *b;
	uint64_t offset;
	int64_t distance;

	if (samples->count == 1)
		return time + (uint64_t)samples->items[0].offset;
	a = sample_before(samples, time);
	b = a + 1;
	offset = (uint64_t)a->offset;
	distance = (int64_t)(b->time - a->time);
	if (interpolate && distance > 0)
		offset += (uint64_t)drift_after((int64_t)((uint64_t)b->offset - offset), distance,
						(int64_t)(time - a->time));
	return multiply_and_shift(time, a->scale, a->fraction_bits) + offset;
}

static void widen(struct tdat_clock_bounds *bounds, struct tdat_clock_bounds other)
{
	bounds->low = MIN(bounds->low, other.low);
	bounds->high = MAX(bounds->high, other.high);
}

/* A shifted time is linear between samples, and may jump at each. */
static struct tdat_error *index_jumps(struct tdat_clock_samples *samples, bool interpolate)
{
	struct tdat_clock_bounds *jumps;

	if (samples->count < 2)
		return NULL;
	jumps = samples->jumps = calloc(2 * samples->count, sizeof(*jumps));
	if (!jumps)
		return tdat_error_nomem();
	for (size_t i = 0; i < samples->count; i++) {
		uint64_t before = shift_to_host(samples, interpolate, samples->items[i].time - 1);
		uint64_t after = shift_to_host(samples, interpolate, samples->items[i].time);

		jumps[samples->count + i].low = MIN(before, after);
		jumps[samples->count + i].high = MAX(before, after);
	}
	for (size_t i = samples->count - 1; i > 0; i--) {
		jumps[i] = jumps[2 * i];
		widen(&jumps[i], jumps[2 * i + 1]);
	}
	return NULL;
}

static void drop_time_shift(struct tdat_clock *clock)
{
	for (size_t cpu = 0; cpu < clock->cpu_count; cpu++) {
		free(clock->cpus[cpu].items);
		free(clock->cpus[cpu].jumps);
	}
	free(TDAT_TAKE(clock->cpus));
	clock->cpu_count = 0;
}

static void scan_time_shift(struct tdat_scanner *scan, struct tdat_clock *clock)
{
	size_t count;

	drop_time_shift(clock);
	tdat_scan_skip(scan, sizeof(uint64_t), "the peer's trace id");
	clock->interpolate = tdat_scan_u32(scan, "the time shift's flags") & SHIFT_INTERPOLATE;
	count = tdat_scan_u32(scan, "the time shift's CPUs");
	if (!tdat_scan_expect(scan, count, sizeof(uint32_t), "the time shift's CPUs"))
		return;
	tdat_scanner_fail(scan, tdat_limit_error("the number of CPUs", count, TDAT_MAX_CPUS));
	if (scan->error)
		return;
	clock->cpus = calloc(count, sizeof(*clock->cpus));
	if (!clock->cpus) {
		tdat_scanner_fail(scan, tdat_error_nomem());
		return;
	}
	clock->cpu_count = count;
	for (size_t cpu = 0; cpu < count; cpu++)
		scan_samples(scan, &clock->cpus[cpu]);
	/* Older writers end here. */
	for (size_t cpu = 0; cpu < count && tdat_scanner_left(scan); cpu++)
		scan_fractions(scan, &clock->cpus[cpu]);
	for (size_t cpu = 0; cpu < count && !scan->error; cpu++) {
		sort_samples(&clock->cpus[cpu]);
		tdat_scanner_fail(scan, index_jumps(&clock->cpus[cpu], clock->interpolate));
	}
	if (scan->error)
		drop_time_shift(clock);
}

static void scan_tsc2nsec(struct tdat_scanner *scan, struct tdat_clock *clock)
{
	uint32_t multiplier = tdat_scan_u32(scan, "the clock's multiplier");
	uint32_t shift = tdat_scan_u32(scan, "the clock's shift");

	if (shift >= 64)
		tdat_scanner_fail(scan,
				  tdat_error_new(TDAT_ERR_DAMAGED,
						 "at %#" PRIx64 ": a shift of %" PRIu32 " bits",
						 scan->offset, shift));
	if (!scan->error) {
		clock->multiplier = multiplier;
		clock->shift = shift;
	}
}

/* The model ends every payload with a NUL. */
static uint64_t number_in(const struct tdat_option *option)
{
	return (uint64_t)strtoll(option->payload.data, NULL, 0);
}

static uint64_t correct_for_model(const void *clock, unsigned int cpu, uint64_t time)
{
	return tdat_clock_correct(clock, cpu, time);
}

void tdat_clock_lend(const struct tdat_clock *clock, struct tdat_model *model)
{
	model->correct_time = correct_for_model;
	model->clock = clock;
}

struct tdat_error *tdat_clock_read(struct tdat_clock *clock, struct tdat_model *model)
{
	tdat_array_for_each(option, &model->options) {
		struct tdat_scanner scan = tdat_option_scan(model, option);
		struct tdat_error *err;

		if (option->id == TDAT_ID_TIME_SHIFT)
			scan_time_shift(&scan, clock);
		else if (option->id == TDAT_ID_TSC2NSEC)
			scan_tsc2nsec(&scan, clock);
		else if (option->id == TDAT_ID_OFFSET)
			clock->offset += number_in(option);
		else if (option->id == TDAT_ID_DATE)
			clock->date += number_in(option) * NS_PER_US;
		err = tdat_error_prefix(tdat_scanner_finish(&scan), "%s: clock correction",
					model->info.name);
		if ((err = tdat_model_survive(model, err)))
			return err;
	}
	return NULL;
}

void tdat_clock_release(struct tdat_clock *clock)
{
	drop_time_shift(clock);
}

static uint64_t saturate(double value)
{
	return value < (double)UINT64_MAX ? (uint64_t)value : UINT64_MAX;
}

static uint64_t shift_on_cpu(const struct tdat_clock *clock, unsigned int cpu, uint64_t time)
{
	if (cpu < clock->cpu_count && clock->cpus[cpu].count)
		return shift_to_host(&clock->cpus[cpu], clock->interpolate, time);
	return time;
}

/* This keeps times in order, unless they wrap. */
static uint64_t scale_and_add(const struct tdat_clock *clock, uint64_t time)
{
	if (clock->ns_per_tick > 0)
		time = saturate((double)time * clock->ns_per_tick);
	else if (clock->multiplier)
		time = multiply_and_shift(time, clock->multiplier, clock->shift);
	return time + clock->offset + clock->date;
}

uint64_t tdat_clock_correct(const struct tdat_clock *clock, unsigned int cpu, uint64_t time)
{
	return scale_and_add(clock, shift_on_cpu(clock, cpu, time));
}

/* Take in the jumps after the raw time @from, up to @to. */
static void widen_by_jumps(struct tdat_clock_bounds *bounds,
			   const struct tdat_clock_samples *samples, uint64_t from, uint64_t to)
{
	size_t first = samples->count + samples_until(samples, from);
	size_t end = samples->count + samples_until(samples, to);

	for (; first < end; first /= 2, end /= 2) {
		if (first % 2)
			widen(bounds, samples->jumps[first++]);
		if (end % 2)
			widen(bounds, samples->jumps[--end]);
	}
}

void tdat_clock_correct_range(const struct tdat_clock *clock, unsigned int cpu, uint64_t *low,
			      uint64_t *high)
{
	struct tdat_clock_bounds shifted = {
		.low = shift_on_cpu(clock, cpu, *low),
		.high = shift_on_cpu(clock, cpu, *high),
	};
	bool wrapped = shifted.low > shifted.high;

	if (tdat_clock_may_jump(clock, cpu))
		widen_by_jumps(&shifted, &clock->cpus[cpu], *low, *high);
	*low = scale_and_add(clock, shifted.low);
	*high = scale_and_add(clock, shifted.high);
	/* Times that have wrapped could be anything. */
	if (wrapped || *low > *high) {
		*low = 0;
		*high = UINT64_MAX;
	}
}
