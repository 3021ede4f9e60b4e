// SPDX-License-Identifier: MIT
/*
 * Every list is bounded, and has the number of items that it leaves out beside it. A script's
 * numbers have only 53 bits, so a time is an offset from an "origin", which is a string.
 */
#include "export/page/data.h"

#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "read/reader.h"

#define LONGEST_TEXT 400
#define DEEPEST_STACK 24

struct page_data {
	struct tdat_json json;
	const struct tdat_page_contents *contents;
	/* The most of each. Accounts and rows count for each view, and the others for each account.
	 */
	size_t views, rows, accounts, causes, marks;
};

static void add_text(struct tdat_json *json, const char *key, const char *text)
{
	char cut[LONGEST_TEXT + sizeof("...")];

	if (text && strlen(text) > LONGEST_TEXT) {
		snprintf(cut, sizeof(cut), "%.*s...", LONGEST_TEXT, text);
		text = cut;
	}
	tdat_json_string(json, key, text);
}

static void add_origin(struct tdat_json *json, uint64_t time)
{
	char text[sizeof("18446744073709551615")];

	snprintf(text, sizeof(text), "%" PRIu64, time);
	tdat_json_string(json, "origin", text);
}

static void add_offset(struct tdat_json *json, const char *key, uint64_t time, uint64_t origin)
{
	tdat_json_int(json, key, (int64_t)(time - origin));
}

static void add_cpu(struct tdat_json *json, const char *key, unsigned int cpu)
{
	tdat_json_int(json, key, cpu == TDAT_NO_CPU ? -1 : (int64_t)cpu);
}

/* [pid, name, priority], without the last if it is not known. */
static void add_actor(struct tdat_json *json, const char *key, const struct tdat_actor *actor)
{
	tdat_json_begin_array(json, key);
	tdat_json_int(json, NULL, actor->pid);
	add_text(json, NULL, actor->name);
	if (actor->priority != TDAT_NO_PRIORITY)
		tdat_json_int(json, NULL, actor->priority);
	tdat_json_end_array(json);
}

static void add_stack(struct tdat_json *json, const char *const *stack, size_t size)
{
	tdat_json_begin_array(json, "stack");
	for (size_t i = 0; i < MIN(size, DEEPEST_STACK + 1); i++)
		add_text(json, NULL, i < DEEPEST_STACK ? stack[i] : "...");
	tdat_json_end_array(json);
}

static void add_cause(struct tdat_json *json, const struct tdat_cause *cause)
{
	tdat_json_begin_object(json, NULL);
	tdat_json_string(json, "kind", tdat_cause_kind_name(cause->kind));
	add_text(json, "text", cause->text);
	add_actor(json, "other", &cause->other);
	add_text(json, "name", cause->name);
	tdat_json_uint(json, "length", cause->length);
	tdat_json_uint(json, "count", cause->count);
	tdat_json_uint(json, "largestCount", cause->largest_count);
	tdat_json_bool(json, "isInversion", cause->is_inversion);
	add_text(json, "recordFlags", cause->record_flags);
	add_stack(json, cause->stack, cause->stack_size);
	tdat_json_end_object(json);
}

static void add_causes(struct page_data *data, const struct tdat_account *account,
		       const struct tdat_cause_sum *sum)
{
	const struct tdat_cause *cause;
	uint64_t omitted_length = 0;
	size_t i;

	tdat_json_begin_array(&data->json, "causes");
	for (i = 0; (cause = sum ? tdat_sum_cause(sum, i) : tdat_account_cause(account, i)); i++) {
		if (i < data->causes)
			add_cause(&data->json, cause);
		else
			omitted_length += cause->length;
	}
	tdat_json_end_array(&data->json);
	tdat_json_uint(&data->json, "omittedCauses", i - MIN(i, data->causes));
	tdat_json_uint(&data->json, "omittedLength", omitted_length);
}

static size_t count_marks(const struct tdat_account *account, uint64_t shortest)
{
	const struct tdat_time_span *span;
	const struct tdat_stretch *stretch;
	size_t count = 0;

	for (size_t i = 0; (span = tdat_account_span(account, i)); i++)
		count += span->end - span->start >= shortest;
	for (size_t i = 0; (stretch = tdat_account_stretch(account, i)); i++)
		count += stretch->end - stretch->start >= shortest;
	return count;
}

/* How long a span or a stretch must be, so that not too many are shown. */
static uint64_t find_shortest(const struct tdat_account *account, size_t most)
{
	uint64_t shortest = 0;

	for (int bit = 63; bit >= 0; bit--) {
		if (count_marks(account, shortest | UINT64_C(1) << bit) > most)
			shortest |= UINT64_C(1) << bit;
	}
	return shortest + (count_marks(account, shortest) > most);
}

/* Each is [start, end, the number of its cause, whether it is mixed]. */
static void add_stretches(struct page_data *data, const struct tdat_account *account,
			  uint64_t shortest)
{
	struct tdat_json *json = &data->json;
	const struct tdat_stretch *stretch;

	tdat_json_begin_array(json, "stretches");
	for (size_t i = 0; (stretch = tdat_account_stretch(account, i)); i++) {
		size_t cause = 0;

		if (stretch->end - stretch->start < shortest)
			continue;
		while (cause < data->causes && tdat_account_cause(account, cause) != stretch->cause)
			cause++;
		tdat_json_begin_array(json, NULL);
		add_offset(json, NULL, stretch->start, account->start);
		add_offset(json, NULL, stretch->end, account->start);
		tdat_json_uint(json, NULL, cause);
		tdat_json_uint(json, NULL, stretch->is_mixed);
		tdat_json_end_array(json);
	}
	tdat_json_end_array(json);
}

/* Each is [start, end, kind, CPU, task, name]. */
static void add_spans(struct tdat_json *json, const struct tdat_account *account, uint64_t shortest)
{
	const struct tdat_time_span *span;

	tdat_json_begin_array(json, "spans");
	for (size_t i = 0; (span = tdat_account_span(account, i)); i++) {
		if (span->end - span->start < shortest)
			continue;
		tdat_json_begin_array(json, NULL);
		add_offset(json, NULL, span->start, account->start);
		add_offset(json, NULL, span->end, account->start);
		tdat_json_string(json, NULL, tdat_time_span_kind_name(span->kind));
		add_cpu(json, NULL, span->cpu);
		add_actor(json, NULL, &span->task);
		add_text(json, NULL, span->name);
		tdat_json_end_array(json);
	}
	tdat_json_end_array(json);
}

static void add_wake(struct tdat_json *json, const struct tdat_wakeup *wake, uint64_t origin)
{
	tdat_json_begin_object(json, NULL);
	add_offset(json, "time", wake->time, origin);
	tdat_json_uint(json, "slept", wake->time - wake->asleep_since);
	add_actor(json, "task", &wake->task);
	tdat_json_int(json, "waker", wake->waker.pid);
	add_cpu(json, "cpu", wake->cpu);
	add_text(json, "text", wake->text);
	add_text(json, "state", wake->state);
	add_text(json, "syscall", wake->syscall);
	add_stack(json, wake->stack, wake->is_in_chain ? wake->stack_size : 0);
	tdat_json_uint(json, "depth", wake->depth);
	tdat_json_bool(json, "isInChain", wake->is_in_chain);
	tdat_json_end_object(json);
}

static void add_wakes(struct page_data *data, const struct tdat_account *account)
{
	const size_t most = data->marks / 8; /* of the chain, and of the others */
	size_t others = 0, omitted = 0;
	const struct tdat_wakeup *wake;

	tdat_json_begin_array(&data->json, "wakes");
	for (size_t i = 0; (wake = tdat_account_wakeup(account, i)); i++) {
		if (wake->is_in_chain ? wake->depth < most : others++ < most)
			add_wake(&data->json, wake, account->start);
		else
			omitted++;
	}
	tdat_json_end_array(&data->json);
	tdat_json_uint(&data->json, "omittedWakes", account->omitted_wakeups + omitted);
}

static void add_account(struct page_data *data, const struct tdat_account *account)
{
	const uint64_t shortest = find_shortest(account, data->marks);
	struct tdat_json *json = &data->json;

	tdat_json_begin_object(json, NULL);
	add_text(json, "instance",
		 tdat_reader_instance(data->contents->reader, account->instance)->name);
	tdat_json_bool(json, "inNs", account->in_nanoseconds);
	add_origin(json, account->start);
	tdat_json_uint(json, "length", account->end - account->start);
	if (account->measured) {
		tdat_json_uint(json, "measured", account->measured->length);
		add_text(json, "subject", account->measured->row->name);
	}
	add_actor(json, "task", &account->task);
	add_cpu(json, "cpu", account->cpu);
	add_text(json, "tracer", account->tracer);
	tdat_json_uint(json, "ranAt", account->ran_at);
	tdat_json_uint(json, "migrations", account->migrations);
	add_cpu(json, "idleCpu", account->idle_cpu);
	tdat_json_uint(json, "idleLength", account->idle_length);
	add_offset(json, "from", account->shown_from, account->start);
	add_offset(json, "to", account->shown_to, account->start);
	add_causes(data, account, NULL);
	add_stretches(data, account, shortest);
	add_spans(json, account, shortest);
	tdat_json_uint(json, "omittedSpans",
		       account->omitted_spans + count_marks(account, 0) -
			       count_marks(account, shortest));
	add_wakes(data, account);
	tdat_json_end_object(json);
}

/* Those of @view, or without one those of tasks and tracers. */
static void add_accounts(struct page_data *data, const struct tdat_latency_view *view)
{
	const struct tdat_account *account;
	size_t count = 0;

	tdat_json_begin_array(&data->json, "accounts");
	for (size_t i = 0; (account = tdat_explanation_account(data->contents->explanation, i));
	     i++) {
		if (account->view == view && count++ < data->accounts)
			add_account(data, account);
	}
	tdat_json_end_array(&data->json);
	tdat_json_uint(&data->json, "omittedAccounts", count - MIN(count, data->accounts));
}

static void add_sum(struct page_data *data, const struct tdat_latency_view *view)
{
	const struct tdat_cause_sum *sum;

	for (size_t i = 0; (sum = tdat_explanation_sum(data->contents->explanation, i)); i++) {
		if (sum->view != view)
			continue;
		tdat_json_begin_object(&data->json, "sum");
		tdat_json_bool(&data->json, "inNs", sum->in_nanoseconds);
		tdat_json_uint(&data->json, "count", sum->count);
		tdat_json_uint(&data->json, "length", sum->length);
		add_causes(data, NULL, sum);
		tdat_json_end_object(&data->json);
	}
}

static void add_row(struct tdat_json *json, const char *key, const struct tdat_latency_row *row)
{
	tdat_json_begin_object(json, key);
	add_text(json, "name", row->name);
	tdat_json_int(json, "pid", row->pid);
	tdat_json_uint(json, "count", row->count);
	tdat_json_uint(json, "median", row->median);
	tdat_json_uint(json, "p99", row->p99);
	tdat_json_uint(json, "max", row->max);
	tdat_json_double(json, "error", row->percentile_error, 6);
	tdat_json_end_object(json);
}

static void add_rows(struct page_data *data, const struct tdat_latency_view *view)
{
	const struct tdat_latency_row *row;
	size_t i;

	add_row(&data->json, "all", view->all);
	tdat_json_begin_array(&data->json, "rows");
	for (i = 0; (row = tdat_latency_row(view, i)); i++) {
		if (i < data->rows)
			add_row(&data->json, NULL, row);
	}
	tdat_json_end_array(&data->json);
	tdat_json_uint(&data->json, "omittedRows", i - MIN(i, data->rows));
}

static void add_tuple(struct tdat_json *json, const uint64_t *numbers, size_t count)
{
	tdat_json_begin_array(json, NULL);
	for (size_t i = 0; i < count; i++)
		tdat_json_uint(json, NULL, numbers[i]);
	tdat_json_end_array(json);
}

/* A bucket is [from, to, count], and a bin [count, max]. */
static void add_charts(struct tdat_json *json, const struct tdat_latency_view *view)
{
	const struct tdat_latency_bin *bin = tdat_latency_bin(view, 0);
	const struct tdat_latency_bucket *bucket;

	add_origin(json, bin ? bin->from : 0);
	tdat_json_uint(json, "binWidth", bin ? bin->to - bin->from + 1 : 0);
	tdat_json_begin_array(json, "bins");
	for (size_t i = 0; (bin = tdat_latency_bin(view, i)); i++)
		add_tuple(json, (uint64_t[]){ bin->count, bin->max }, 2);
	tdat_json_end_array(json);
	tdat_json_begin_array(json, "buckets");
	for (size_t i = 0; (bucket = tdat_latency_bucket(view, i)); i++)
		add_tuple(json, (uint64_t[]){ bucket->from, bucket->to, bucket->count }, 3);
	tdat_json_end_array(json);
}

static void add_view(struct page_data *data, const struct tdat_latency_view *view)
{
	const struct tdat_latency_kind_info *kind = tdat_latency_kind_info(view->kind);
	struct tdat_json *json = &data->json;

	tdat_json_begin_object(json, NULL);
	tdat_json_string(json, "kind", kind->name);
	tdat_json_string(json, "title", kind->title);
	tdat_json_string(json, "rowHeading", kind->row_heading);
	add_text(json, "instance",
		 tdat_reader_instance(data->contents->reader, view->instance)->name);
	tdat_json_bool(json, "inNs", view->in_nanoseconds);
	tdat_json_uint(json, "overLoss", view->over_loss);
	tdat_json_uint(json, "overHidden", view->over_hidden);
	tdat_json_uint(json, "withoutStart", view->without_start);
	tdat_json_uint(json, "withoutEnd", view->without_end);
	add_rows(data, view);
	add_charts(json, view);
	add_accounts(data, view);
	add_sum(data, view);
	tdat_json_end_object(json);
}

static void add_views(struct page_data *data)
{
	const struct tdat_latency *latency = tdat_explanation_latency(data->contents->explanation);
	const struct tdat_latency_view *view;
	size_t count = 0;

	tdat_json_begin_array(&data->json, "views");
	for (size_t i = 0; (view = tdat_latency_view(latency, i)); i++) {
		if ((view->all->count || view->over_loss || view->over_hidden) &&
		    count++ < data->views)
			add_view(data, view);
	}
	tdat_json_end_array(&data->json);
	tdat_json_uint(&data->json, "omittedViews", count - MIN(count, data->views));
}

static void add_line(struct tdat_json *json, const char *key, const struct tdat_tracer_line *line)
{
	tdat_json_begin_object(json, key);
	tdat_json_uint(json, "us", line->time_us);
	tdat_json_uint(json, "cpu", line->cpu);
	add_text(json, "task", line->task);
	add_text(json, "text", line->text);
	tdat_json_end_object(json);
}

static void add_tracer_case(struct page_data *data, const struct tdat_tracer_case *worst)
{
	struct tdat_json *json = &data->json;
	const struct tdat_tracer_step *step;
	size_t i;

	tdat_json_begin_object(json, NULL);
	add_text(json, "tracer", worst->tracer);
	add_text(json, "instance",
		 tdat_reader_instance(data->contents->reader, worst->instance)->name);
	tdat_json_uint(json, "us", worst->latency_us);
	tdat_json_uint(json, "cpu", worst->cpu);
	add_text(json, "task", worst->task);
	add_text(json, "startedAt", worst->started_at);
	add_text(json, "endedAt", worst->ended_at);
	tdat_json_uint(json, "overheadUs", worst->overhead_us);
	tdat_json_uint(json, "lostLines", worst->lost_lines);
	tdat_json_begin_array(json, "steps");
	for (i = 0; (step = tdat_tracer_step(worst, i)); i++) {
		if (i >= data->rows)
			continue;
		tdat_json_begin_object(json, NULL);
		tdat_json_uint(json, "us", step->length_us);
		add_line(json, "from", &step->from);
		add_line(json, "to", &step->to);
		tdat_json_end_object(json);
	}
	tdat_json_end_array(json);
	tdat_json_uint(json, "omittedSteps", i - MIN(i, data->rows));
	tdat_json_end_object(json);
}

static void add_tracer_cases(struct page_data *data)
{
	const size_t count = data->contents->tracer_case_count, shown = MIN(count, data->views);

	tdat_json_begin_array(&data->json, "tracers");
	for (size_t i = 0; i < shown; i++)
		add_tracer_case(data, data->contents->tracer_cases[i]);
	tdat_json_end_array(&data->json);
	tdat_json_uint(&data->json, "omittedTracers", count - shown);
}

/* The page is for others to see, so it names no folder. */
static void add_trace(struct tdat_json *json, const struct tdat_reader *reader)
{
	const struct tdat_option *uname = tdat_model_find_option(reader->model, TDAT_ID_UNAME);
	const struct tdat_file_info *info = tdat_reader_info(reader);
	struct tdat_span system = uname ? uname->payload : (struct tdat_span){ 0 };

	if (system.size)
		system.size = strnlen(system.data, MIN(system.size, LONGEST_TEXT));
	tdat_json_string(json, "version", TDAT_VERSION);
	add_text(json, "file", basename(info->name));
	tdat_json_span(json, "system", system);
	tdat_json_uint(json, "cpus", info->cpu_count);
	tdat_json_bool(json, "timesInNs", info->nanosecond_clock);
	tdat_json_bool(json, "isDamaged", tdat_reader_damaged(reader));
	tdat_json_bool(json, "isUnfinished", info->unfinished);
}

/* The shortest spans are the first to go, and whole views the last. */
void tdat_page_write_data(FILE *stream, const struct tdat_page_contents *contents,
			  unsigned int brevity)
{
	struct page_data data = {
		.json.stream = stream,
		.contents = contents,
		.marks = (size_t)4096 >> brevity,
		.rows = (size_t)200 >> brevity / 2,
		.causes = (size_t)64 >> brevity / 3,
		.accounts = (size_t)100 >> brevity / 2,
		.views = (size_t)64 >> brevity / 4,
	};

	tdat_json_begin_object(&data.json, NULL);
	add_trace(&data.json, contents->reader);
	add_text(&data.json, "note", contents->note);
	add_tracer_cases(&data);
	add_accounts(&data, NULL);
	add_views(&data);
	tdat_json_end_object(&data.json);
}
