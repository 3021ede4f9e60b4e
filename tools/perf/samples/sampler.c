// SPDX-License-Identifier: MIT
/*
 * The kernel's records are posted as they are, and taken apart when they come back in time order.
 * perf_event_open(2) has their layouts.
 */
#include "perf/samples/sampler.h"

#include <inttypes.h>

#include "cli/util.h"
#include "perf/samples/events.h"
#include "system/sysctl.h"
#include "system/tasks.h"

/* Enough for the headers of a page and a record, a count of losses, and the fixed fields. */
#define PAGE_OVERHEAD 96

/* The period follows, if it varies; and then the number of entries in the chain, and those. */
struct sample_record {
	struct perf_event_header header;
	uint64_t ip;
	struct record_origin origin;
	uint64_t words[];
};

struct frames {
	const uint64_t *addresses;
	size_t count;
};

struct chain {
	struct frames kernel, user;
	bool is_cut;
};

struct sampler {
	struct perf_context *perf;
	const char *event;
	struct sampler_events events;
	struct processes processes;
	unsigned int sample_id, throttle_id;
	size_t page_frames; /* the most that fit a page */
	long kernel_frames; /* the most that the kernel collects */
	bool names_kernel;
	uint64_t lost, throttles;
};

enum sample_field {
	EVENT,
	PERIOD,
	IP,
	TGID,
	SPACE,
	CUT,
	KERNEL,
	USER,
	SAMPLE_FIELDS
};

static const struct tdat_field_spec sample_fields[SAMPLE_FIELDS] = {
	[EVENT] = { "event", .kind = TDAT_FIELD_STRING },
	[PERIOD] = { "period", TDAT_FIELD_INTEGER, .item_size = sizeof(uint64_t) },
	[IP] = { "ip", TDAT_FIELD_INTEGER, .item_size = sizeof(uint64_t) },
	[TGID] = { "tgid", TDAT_FIELD_INTEGER, .item_size = sizeof(uint32_t) },
	[SPACE] = { "space", TDAT_FIELD_INTEGER, .item_size = sizeof(uint32_t) },
	[CUT] = { "cut", TDAT_FIELD_INTEGER, .item_size = sizeof(uint8_t) },
	[KERNEL] = { "kernel", TDAT_FIELD_ARRAY, .item_size = sizeof(uint64_t) },
	[USER] = { "user", TDAT_FIELD_ARRAY, .item_size = sizeof(uint64_t) },
};

#define PRINT_FRAMES(field) \
	"__print_array(__get_dynamic_array(" field "), __get_dynamic_array_len(" field ") / 8, 8)"

static const struct tdat_type_spec sample_type = {
	.size = sizeof(sample_type),
	.system = "perf",
	.name = "perf_sample",
	.fields = sample_fields,
	.field_count = SAMPLE_FIELDS,
	.print_format =
		"\"event=%s period=%llu ip=%pS tgid=%u space=%u cut=%u kernel=%s user=%s\", "
		"__get_str(event), REC->period, REC->ip, REC->tgid, REC->space, REC->cut, " PRINT_FRAMES(
			"kernel") ", " PRINT_FRAMES("user"),
};

static const struct tdat_field_spec throttle_field = { "throttled", TDAT_FIELD_INTEGER,
						       .item_size = sizeof(uint8_t) };

static const struct tdat_type_spec throttle_type = {
	.size = sizeof(throttle_type),
	.system = "perf",
	.name = "perf_throttle",
	.fields = &throttle_field,
	.field_count = 1,
};

static const struct record_origin *origin_of(const struct perf_event_header *record)
{
	if (record->type == PERF_RECORD_SAMPLE)
		return &((const struct sample_record *)record)->origin;
	return record_trailer(record);
}

struct tdat_error *sampler_declare(struct sampler *sampler)
{
	const struct perf_output *output = &sampler->perf->output;
	struct tdat_error *err;

	sampler->page_frames =
		(output->page_size - PAGE_OVERHEAD - strlen(sampler->event)) / sizeof(uint64_t);
	sampler->names_kernel = !output->has_kernel_symbols &&
				!sampler->events.attr.exclude_kernel && sysctl_check_kallsyms();
	if ((err = tdat_writer_declare_type(output->writer, &sample_type, &sampler->sample_id)) ||
	    (err = tdat_writer_declare_type(output->writer, &throttle_type, &sampler->throttle_id)))
		return err;
	/* No symbol is at 0. Asking has kallsyms read now, and not while the samples watch. */
	if (sampler->names_kernel &&
	    (err = symbolizer_need_kernel(sampler->processes.symbolizer, &(uint64_t){ 0 }, 1)))
		return err;
	return processes_scan(&sampler->processes, &sampler->perf->pids);
}

/* In code without frame pointers the kernel's walk goes astray, and then finds anything. */
static bool may_be_return_address(uint64_t entry)
{
	return entry && entry < PERF_CONTEXT_MAX;
}

/* A marker comes before the frames of each context. Those of guests and hypervisors are dropped. */
static struct chain split_chain(const uint64_t *entries, size_t count)
{
	struct frames other = { 0 }, *frames = &other;
	struct chain chain = { 0 };

	for (const uint64_t *entry = entries; entry < entries + count; entry++) {
		if (*entry == PERF_CONTEXT_KERNEL && frames == &other)
			frames = &chain.kernel;
		else if (*entry == PERF_CONTEXT_USER && frames != &chain.user)
			frames = &chain.user;
		else if (frames != &other && frames->count && !may_be_return_address(*entry))
			break;
		else if (!frames->count++)
			frames->addresses = entry;
	}
	return chain;
}

/* The outermost frames go first. */
static void fit_chain(const struct sampler *sampler, struct chain *chain)
{
	const size_t count = chain->kernel.count + chain->user.count, room = sampler->page_frames;

	chain->is_cut = count > room || count >= (size_t)sampler->kernel_frames;
	if (chain->kernel.count > room)
		chain->kernel.count = room;
	if (count > room)
		chain->user.count = room - chain->kernel.count;
}

static struct tdat_error *name_chain(struct sampler *sampler, pid_t pid, const struct chain *chain,
				     uint32_t *space)
{
	struct tdat_error *err;

	*space = 0;
	if (sampler->names_kernel &&
	    (err = symbolizer_need_kernel(sampler->processes.symbolizer, chain->kernel.addresses,
					  chain->kernel.count)))
		return err;
	/* A task outside our PID namespace has the id 0. */
	if (!chain->user.count || pid <= 0)
		return NULL;
	return symbolizer_need_user(sampler->processes.symbolizer, pid, chain->user.addresses,
				    chain->user.count, space);
}

static struct tdat_error *write_event(struct sampler *sampler, unsigned int id, uint64_t time,
				      const struct record_origin *origin,
				      const struct tdat_field_value *values)
{
	const struct tdat_event_spec event = {
		.size = sizeof(event),
		.id = id,
		.instance = sampler->perf->instance,
		.cpu = origin->cpu,
		.pid = origin->tid,
		.time = time,
		.values = values,
	};
	struct tdat_error *err;

	if (origin->tid > 0 &&
	    (err = threads_need(&sampler->processes.threads, origin->pid, origin->tid)))
		return err;
	return tdat_writer_add_event(sampler->perf->output.writer, &event);
}

static struct tdat_span span_of(struct frames frames)
{
	return (struct tdat_span){ frames.addresses, frames.count * sizeof(*frames.addresses) };
}

static struct tdat_error *take_sample(struct sampler *sampler, uint64_t time,
				      const struct sample_record *record)
{
	const struct perf_event_attr *attr = &sampler->events.attr;
	const uint64_t *word = record->words;
	const uint64_t period = attr->freq ? *word++ : attr->sample_period;
	struct chain chain = split_chain(word + 1, (size_t)*word);
	struct tdat_error *err;
	uint32_t space;

	fit_chain(sampler, &chain);
	if ((err = name_chain(sampler, record->origin.pid, &chain, &space)))
		return err;
	return write_event(sampler, sampler->sample_id, time, &record->origin,
			   (const struct tdat_field_value[SAMPLE_FIELDS]){
				   [EVENT].bytes = text_span(sampler->event),
				   [PERIOD].integer = period,
				   [IP].integer = record->ip,
				   [TGID].integer = (uint32_t)record->origin.pid,
				   [SPACE].integer = space,
				   [CUT].integer = chain.is_cut,
				   [KERNEL].bytes = span_of(chain.kernel),
				   [USER].bytes = span_of(chain.user),
			   });
}

static struct tdat_error *take_throttle(struct sampler *sampler, uint64_t time,
					const struct perf_event_header *record)
{
	const struct tdat_field_value throttled = { .integer =
							    record->type == PERF_RECORD_THROTTLE };

	sampler->throttles += throttled.integer;
	return write_event(sampler, sampler->throttle_id, time, origin_of(record), &throttled);
}

static struct tdat_error *take_loss(struct sampler *sampler, const struct lost_record *record)
{
	sampler->lost += record->count;
	symbolizer_lose(sampler->processes.symbolizer);
	return tdat_writer_add_loss(sampler->perf->output.writer, sampler->perf->instance,
				    origin_of(&record->header)->cpu, record->count);
}

static struct tdat_error *deliver(void *context, uint64_t time, struct tdat_span item)
{
	const struct perf_event_header *header = item.data;
	struct sampler *sampler = context;

	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		return take_sample(sampler, time, item.data);
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return take_throttle(sampler, time, header);
	case PERF_RECORD_LOST:
		return take_loss(sampler, item.data);
	default:
		return processes_follow(&sampler->processes, time, header);
	}
}

struct tdat_error *sampler_start(struct sampler *sampler)
{
	struct tdat_error *err = rings_watch(&sampler->events.rings, &sampler->perf->timeline);

	/* A command's events wait for its exec. */
	return err || sampler->perf->is_command ? err
						: sampler_events_switch(&sampler->events, true);
}

static struct tdat_error *post(void *context, struct ring *ring,
			       const struct perf_event_header *record)
{
	struct sampler *sampler = context;

	if (record->type == PERF_RECORD_LOST)
		ring->lost += ((const struct lost_record *)record)->count;
	return timeline_post(&sampler->perf->timeline, deliver, sampler, origin_of(record)->time,
			     (struct tdat_span){ record, record->size });
}

struct tdat_error *sampler_collect(struct sampler *sampler)
{
	return rings_read(&sampler->events.rings, post, sampler);
}

/* The kernel announces a loss with the next record that fits, and at the end there is none. */
static struct tdat_error *post_last_loss(struct sampler *sampler, struct ring *ring)
{
	const struct {
		struct lost_record lost;
		struct record_origin origin;
	} record = {
		.lost.header = { .type = PERF_RECORD_LOST, .size = sizeof(record) },
		.lost.count = excess(sampler_events_lost(ring), ring->lost),
		.origin = { .time = timeline_now(&sampler->perf->timeline),
			    .cpu = (uint32_t)ring->cpu },
	};

	return record.lost.count ? post(sampler, ring, &record.lost.header) : NULL;
}

struct tdat_error *sampler_stop(struct sampler *sampler)
{
	struct tdat_error *err =
		sampler_events_switch(&sampler->events, false) ?: sampler_collect(sampler);

	symbolizer_stop(sampler->processes.symbolizer);
	for (size_t i = 0; !err && i < sampler->events.rings.count; i++)
		err = post_last_loss(sampler, &sampler->events.rings.items[i]);
	return err;
}

struct tdat_error *sampler_write_symbols(struct sampler *sampler)
{
	return symbolizer_flush(sampler->processes.symbolizer, sampler->perf->output.writer);
}

void sampler_sum_up(const struct sampler *sampler)
{
	if (sampler->lost)
		cli_warning("%" PRIu64 " sample%s lost: take fewer, or try larger buffers (-b)",
			    sampler->lost, sampler->lost == 1 ? " was" : "s were");
	if (sampler->throttles)
		cli_warning("the kernel throttled sampling %" PRIu64
			    " time%s, which skews the profile: "
			    "take fewer samples, or raise kernel." SYSCTL_MAX_RATE,
			    sampler->throttles, sampler->throttles == 1 ? "" : "s");
}

void sampler_close(struct sampler *sampler)
{
	if (!sampler)
		return;
	rings_close(&sampler->events.rings);
	processes_release(&sampler->processes);
	free(sampler);
}

struct tdat_error *sampler_open(struct perf_context *perf, struct sampler **out)
{
	struct sampler *sampler = *out = malloc(sizeof(*sampler));

	if (!sampler)
		return tdat_error_nomem();
	*sampler =
		(struct sampler){ .perf = perf,
				  .event = perf->request->sample_event,
				  .processes = { &perf->timeline, .threads.names = &perf->names } };
	if (!sysctl_read(SYSCTL_MAX_STACK, &sampler->kernel_frames))
		sampler->kernel_frames = PERF_MAX_STACK_DEPTH;
	return sampler_events_open(&sampler->events, perf)
		       ?: symbolizer_create(1, &sampler->processes.symbolizer);
}
