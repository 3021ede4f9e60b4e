// SPDX-License-Identifier: MIT
#include "read/count.h"

#include "base/pool.h"
#include "container/damage.h"

/* How much a job reads, uncompressed. Chunks whose summaries serve do not count. */
#define JOB_SIZE (4 * MIB)

struct worker {
	struct tdat_unpacker unpacker;
	struct tdat_buffer pages;
	struct tdat_type_count *types; /* by id, if types are counted */
};

/* Consecutive chunks of one track. */
struct job {
	struct tdat_task task;
	const struct counter *counter;
	const struct tdat_instance *instance;
	const struct tdat_track *track;
	size_t first_chunk;
	size_t chunk_count;
	size_t read_size;

	struct tdat_count count;
	struct tdat_count *track_count;
	TDAT_ARRAY(struct tdat_fault) faults;
	bool out_of_memory;
};

struct counter {
	struct tdat_model *model;
	const struct tdat_stats_opts *opts;
	struct tdat_pool *pool;
	struct worker *workers;
	unsigned int worker_count;
	TDAT_ARRAY(struct job) jobs;
	uint64_t read_size;
	struct tdat_damage gap;
};

static void counter_release(struct counter *counter)
{
	tdat_pool_free(counter->pool);
	for (unsigned int i = 0; i < counter->worker_count; i++) {
		tdat_unpacker_release(&counter->workers[i].unpacker);
		tdat_buffer_release(&counter->workers[i].pages);
		free(counter->workers[i].types);
	}
	tdat_array_for_each(job, &counter->jobs) {
		tdat_array_for_each(fault, &job->faults)
			tdat_error_free(fault->cause);
		free(job->faults.items);
	}
	tdat_error_free(counter->gap.first.cause);
	free(counter->jobs.items);
	free(counter->workers);
}

static void append_count(struct tdat_count *sum, const struct tdat_count *next)
{
	if (!sum->events) {
		sum->leading_marks += next->leading_marks;
		sum->min_time = next->min_time;
		sum->max_time = next->max_time;
	} else if (next->events) {
		sum->min_time = MIN(sum->min_time, next->min_time);
		sum->max_time = MAX(sum->max_time, next->max_time);
	}
	sum->events += next->events;
	tdat_loss_add(&sum->loss, &next->loss);
}

/* Returns whether there is a fault. */
static bool note_fault(struct job *job, struct tdat_fault fault)
{
	struct tdat_fault *slot;

	if (!fault.cause)
		return false;
	slot = tdat_array_push(&job->faults);
	if (slot) {
		*slot = fault;
	} else {
		tdat_error_free(fault.cause);
		job->out_of_memory = true;
	}
	return true;
}

static inline void count_event(struct tdat_count *count, struct tdat_type_count *types,
			       uint64_t time, uint16_t id, uint32_t size)
{
	count->events++;
	count->min_time = MIN(count->min_time, time);
	count->max_time = MAX(count->max_time, time);
	if (types) {
		types[id].events++;
		types[id].bytes += size;
	}
}

static struct tdat_count count_after(struct tdat_loss loss)
{
	return (struct tdat_count){ .min_time = UINT64_MAX,
				    .loss = loss,
				    .leading_marks = loss.marks };
}

static void count_outline(struct job *job, struct tdat_type_count *types,
			  const struct tdat_outline *outline)
{
	const struct tdat_outline_event *event = outline->events;

	for (size_t i = 0; i < outline->stretch_count; i++) {
		const struct tdat_outline_event *end = outline->events + outline->stretches[i].end;
		struct tdat_count count = count_after(outline->stretches[i].loss);

		for (; event < end; event++)
			count_event(&count, types, event->time, event->id, event->size);
		append_count(&job->count, &count);
	}
}

static void count_page(struct job *job, struct worker *worker, const struct tdat_chunk *chunk,
		       size_t page)
{
	const struct tdat_page_layout layout = job->instance->layout;
	const size_t offset = page * layout.page_size;
	struct tdat_type_count *types = worker->types;
	struct tdat_page_walk walk;
	struct tdat_record record;
	struct tdat_count count;

	tdat_page_begin(&walk, &layout, worker->pages.data + offset);
	count = count_after(walk.loss);
	while (tdat_page_next(&walk, &record))
		count_event(&count, types, record.time, tdat_record_id(&record, &layout),
			    record.size);
	append_count(&job->count, &count);
	note_fault(job, tdat_page_fault(&walk, &layout, chunk->plain_offset + offset));
}

static uint64_t no_words(const void *context, uint16_t id)
{
	return 0;
}

static void read_chunk(struct job *job, struct worker *worker, const struct tdat_chunk *chunk)
{
	static const struct tdat_needs needs = { .words = no_words };
	const struct tdat_page_layout *layout = &job->instance->layout;
	const struct tdat_model *model = job->counter->model;
	const struct tdat_extent *extent = &chunk->extent;
	struct tdat_outline outline;
	struct tdat_error *err;

	if ((err = tdat_model_fetch_chunk(model, extent, &worker->unpacker)) ||
	    (err = tdat_buffer_resize(&worker->pages, extent->plain_size)) ||
	    (err = tdat_model_outline_chunk(model, extent, &worker->unpacker, layout, &needs,
					    worker->pages.data, &outline))) {
		note_fault(job, tdat_chunk_fault(err, chunk));
		return;
	}
	if (outline.events)
		count_outline(job, worker->types, &outline);
	else
		for (size_t page = 0; page < extent->plain_size / layout->page_size; page++)
			count_page(job, worker, chunk, page);
}

static bool summary_serves(const struct counter *counter, const struct tdat_chunk *chunk)
{
	return chunk->has_summary && !counter->opts->by_type;
}

static void run_job(struct tdat_task *task, unsigned int thread)
{
	struct job *job = container_of(task, struct job, task);

	for (size_t i = 0; i < job->chunk_count; i++) {
		const struct tdat_chunk *chunk = &job->track->chunks.items[job->first_chunk + i];
		const struct tdat_summary *summary = &chunk->summary;

		/* A summary does not tell whether a loss precedes the first event. */
		if (!summary_serves(job->counter, chunk) ||
		    (summary->loss.marks && !job->count.events))
			read_chunk(job, &job->counter->workers[thread], chunk);
		else
			append_count(&job->count, &(struct tdat_count){
							  .events = summary->events,
							  .min_time = summary->min_time,
							  .max_time = summary->max_time,
							  .loss = summary->loss,
						  });
	}
}

static struct tdat_error *plan_track(struct counter *counter, const struct tdat_instance *instance,
				     struct tdat_track *track, struct tdat_count *count)
{
	struct tdat_error *err = tdat_model_list_chunks(counter->model, instance, track);
	struct job *job = NULL;

	for (size_t i = 0; !err && i < track->chunks.count; i++) {
		const struct tdat_chunk *chunk = &track->chunks.items[i];

		if (!job || job->read_size >= JOB_SIZE) {
			job = tdat_array_push(&counter->jobs);
			if (!job)
				return tdat_error_nomem();
			*job = (struct job){
				.counter = counter,
				.instance = instance,
				.track = track,
				.first_chunk = i,
				.track_count = count,
			};
		}
		job->chunk_count++;
		if (!summary_serves(counter, chunk)) {
			job->read_size += chunk->extent.plain_size;
			counter->read_size += chunk->extent.plain_size;
		}
	}
	return err;
}

static struct tdat_error *hire_workers(struct counter *counter)
{
	struct tdat_error *err = tdat_pool_new(counter->opts->threads, &counter->pool);

	if (err)
		return err;
	counter->workers = calloc(tdat_pool_threads(counter->pool), sizeof(*counter->workers));
	if (!counter->workers)
		return tdat_error_nomem();
	counter->worker_count = tdat_pool_threads(counter->pool);
	for (unsigned int i = 0; counter->opts->by_type && i < counter->worker_count; i++) {
		counter->workers[i].types = calloc(TDAT_TYPE_IDS, sizeof(struct tdat_type_count));
		if (!counter->workers[i].types)
			return tdat_error_nomem();
	}
	return NULL;
}

static struct tdat_error *finish_job(struct counter *counter, struct job *job)
{
	const struct tdat_track_ref ref = { counter->model, job->instance, job->track };
	struct tdat_error *err = job->out_of_memory ? tdat_error_nomem() : NULL;

	for (size_t i = 0; !err && i < job->faults.count; i++) {
		err = tdat_damage_add(&counter->gap, ref, job->faults.items[i]);
		job->faults.items[i].cause = NULL;
	}
	if (job->first_chunk + job->chunk_count == job->track->chunks.count)
		tdat_damage_finish(&counter->gap, ref);
	append_count(job->track_count, &job->count);
	return err;
}

static struct tdat_error *run_jobs(struct counter *counter)
{
	const struct tdat_stats_opts *opts = counter->opts;
	struct tdat_error *err;
	uint64_t done = 0;

	tdat_array_for_each(job, &counter->jobs)
		tdat_pool_submit(counter->pool, &job->task, run_job);
	tdat_array_for_each(job, &counter->jobs) {
		tdat_pool_wait(counter->pool, &job->task);
		if ((err = finish_job(counter, job)))
			return err;
		done += job->read_size;
		if (opts->on_progress && job->read_size &&
		    (err = opts->on_progress(opts->context, done, counter->read_size)))
			return err;
	}
	return NULL;
}

static void add_types(struct tdat_type_count *sum, const struct tdat_type_count *more)
{
	for (size_t id = 0; more && id < TDAT_TYPE_IDS; id++) {
		if (more[id].events) {
			sum[id].events += more[id].events;
			sum[id].bytes += more[id].bytes;
		}
	}
}

struct tdat_error *tdat_count_events(struct tdat_model *model, const struct tdat_stats_opts *opts,
				     struct tdat_count *tracks, struct tdat_type_count *types)
{
	TDAT_AUTO(counter_release) struct counter counter = { .model = model, .opts = opts };
	struct tdat_error *err;

	tdat_array_for_each(instance, &model->instances) {
		tdat_array_for_each(track, &instance->tracks) {
			if ((err = plan_track(&counter, instance, track, tracks++)))
				return err;
		}
	}
	if ((err = hire_workers(&counter)) || (err = run_jobs(&counter)))
		return err;
	for (unsigned int i = 0; i < counter.worker_count; i++)
		add_types(types, counter.workers[i].types);
	return NULL;
}
