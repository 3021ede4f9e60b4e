// SPDX-License-Identifier: MIT
/* Latencies and the cases of latency tracers as JSON. */
#include <tracedat.h>

#include "base/opts.h"
#include "export/findings/nullable.h"

static void add_figures(struct tdat_json *json, const struct tdat_latency_row *row)
{
	tdat_json_uint(json, "count", row->count);
	add_nullable(json, "median", row->count, row->median);
	add_nullable(json, "p99", row->count, row->p99);
	add_nullable(json, "max", row->count, row->max);
	tdat_json_double(json, "percentile_error", row->percentile_error,
			 row->percentile_error > 0 ? 10 : 0);
}

static void add_subjects(struct tdat_json *json, const struct tdat_latency_view *view)
{
	const struct tdat_latency_row *row;

	tdat_json_begin_array(json, "subjects");
	for (size_t i = 0; (row = tdat_latency_row(view, i)); i++) {
		tdat_json_begin_object(json, NULL);
		tdat_json_string(json, "name", row->name);
		if (view->kind == TDAT_LATENCY_WAKEUP)
			tdat_json_int(json, "pid", row->pid);
		add_figures(json, row);
		tdat_json_end_object(json);
	}
	tdat_json_end_array(json);
}

static void add_histogram(struct tdat_json *json, const struct tdat_latency_view *view)
{
	const struct tdat_latency_bucket *bucket;

	tdat_json_begin_array(json, "histogram");
	for (size_t i = 0; (bucket = tdat_latency_bucket(view, i)); i++) {
		if (!bucket->count)
			continue;
		tdat_json_begin_object(json, NULL);
		tdat_json_uint(json, "from", bucket->from);
		tdat_json_uint(json, "to", bucket->to);
		tdat_json_uint(json, "count", bucket->count);
		tdat_json_end_object(json);
	}
	tdat_json_end_array(json);
}

static void add_bins(struct tdat_json *json, const struct tdat_latency_view *view)
{
	const struct tdat_latency_bin *bin;

	tdat_json_begin_array(json, "over_time");
	for (size_t i = 0; (bin = tdat_latency_bin(view, i)); i++) {
		if (!bin->count)
			continue;
		tdat_json_begin_object(json, NULL);
		tdat_json_uint(json, "from", bin->from);
		tdat_json_uint(json, "to", bin->to);
		tdat_json_uint(json, "count", bin->count);
		tdat_json_uint(json, "max", bin->max);
		tdat_json_end_object(json);
	}
	tdat_json_end_array(json);
}

static void add_worst(struct tdat_json *json, const struct tdat_latency_findings *findings,
		      const struct tdat_latency_view *view)
{
	const struct tdat_latency_case *worst;

	tdat_json_begin_array(json, "worst");
	for (size_t i = 0; (worst = tdat_latency_case(view, i)); i++) {
		tdat_json_begin_object(json, NULL);
		tdat_json_string(json, "name", worst->row->name);
		tdat_json_uint(json, "length", worst->length);
		tdat_json_uint(json, "start", worst->start);
		tdat_json_uint(json, "end", worst->end);
		tdat_json_uint(json, "cpu", worst->cpu);
		tdat_json_int(json, "pid", worst->pid);
		if (findings->command)
			tdat_json_span(json, "command",
				       findings->command(findings->context, view, worst));
		tdat_json_end_object(json);
	}
	tdat_json_end_array(json);
}

static void add_view(struct tdat_json *json, const struct tdat_latency_findings *findings,
		     const struct tdat_latency_view *view)
{
	tdat_json_begin_object(json, NULL);
	tdat_json_string(json, "kind", tdat_latency_kind_info(view->kind)->name);
	tdat_json_string(json, "instance",
			 tdat_reader_instance(findings->reader, view->instance)->name);
	tdat_json_string(json, "unit", view->in_nanoseconds ? "ns" : "ticks");
	add_figures(json, view->all);
	tdat_json_uint(json, "over_loss", view->over_loss);
	tdat_json_uint(json, "over_hidden", view->over_hidden);
	tdat_json_uint(json, "without_start", view->without_start);
	tdat_json_uint(json, "without_end", view->without_end);
	add_subjects(json, view);
	add_histogram(json, view);
	add_bins(json, view);
	add_worst(json, findings, view);
	tdat_json_end_object(json);
}

static void add_line(struct tdat_json *json, const char *key, const struct tdat_tracer_line *line)
{
	tdat_json_begin_object(json, key);
	tdat_json_uint(json, "at_us", line->time_us);
	tdat_json_uint(json, "cpu", line->cpu);
	tdat_json_string(json, "task", line->task);
	tdat_json_string(json, "text", line->text);
	tdat_json_end_object(json);
}

static void add_case(struct tdat_json *json, const struct tdat_reader *reader,
		     const struct tdat_tracer_case *worst)
{
	const struct tdat_tracer_step *step;

	tdat_json_begin_object(json, NULL);
	tdat_json_string(json, "tracer", worst->tracer);
	tdat_json_string(json, "instance", tdat_reader_instance(reader, worst->instance)->name);
	tdat_json_uint(json, "latency_us", worst->latency_us);
	tdat_json_uint(json, "cpu", worst->cpu);
	tdat_json_string(json, "task", worst->task);
	tdat_json_string(json, "started_at", worst->started_at);
	tdat_json_string(json, "ended_at", worst->ended_at);
	tdat_json_uint(json, "overhead_us", worst->overhead_us);
	tdat_json_uint(json, "lost_lines", worst->lost_lines);
	tdat_json_begin_array(json, "steps");
	for (size_t i = 0; (step = tdat_tracer_step(worst, i)); i++) {
		tdat_json_begin_object(json, NULL);
		tdat_json_uint(json, "length_us", step->length_us);
		add_line(json, "from", &step->from);
		add_line(json, "to", &step->to);
		tdat_json_end_object(json);
	}
	tdat_json_end_array(json);
	tdat_json_end_object(json);
}

bool tdat_latency_has_findings(const struct tdat_latency_view *view)
{
	return view->all->count || view->over_loss || view->over_hidden;
}

static void print(const struct tdat_latency_findings *findings, FILE *stream)
{
	struct tdat_json json = { .stream = stream, .indent = true };
	const struct tdat_latency_view *view;

	tdat_json_begin_object(&json, NULL);
	tdat_json_bool(&json, "damaged", tdat_reader_damaged(findings->reader));
	tdat_json_begin_array(&json, "tracers");
	for (size_t i = 0; i < findings->tracer_case_count; i++)
		add_case(&json, findings->reader, findings->tracer_cases[i]);
	tdat_json_end_array(&json);
	tdat_json_begin_array(&json, "views");
	for (size_t i = 0; (view = tdat_latency_view(findings->latency, i)); i++) {
		if (tdat_latency_has_findings(view))
			add_view(&json, findings, view);
	}
	tdat_json_end_array(&json);
	tdat_json_end_object(&json);
}

struct tdat_error *tdat_latency_print_json(const struct tdat_latency_findings *findings,
					   FILE *stream)
{
	struct tdat_latency_findings ours;
	struct tdat_error *err = tdat_opts_copy(&ours, findings);

	if (!err)
		print(&ours, stream);
	return err;
}
