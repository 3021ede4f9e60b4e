// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdio.h>

#include "latency/findings.h"
#include "output.h"

#define BAR_WIDTH 40
#define FIGURES_LAYOUT "  %9s %13s %13s %13s  "

struct number {
	char text[32];
};

static struct number count_text(uint64_t count)
{
	struct number out;

	snprintf(out.text, sizeof(out.text), "%" PRIu64, count);
	return out;
}

static const char *unit_of(const struct view *view)
{
	return view_counts_ns(view) ? "us" : "ticks";
}

static struct number length_text(const struct view *view, uint64_t length)
{
	struct number out;

	if (!view_counts_ns(view))
		return count_text(length);
	snprintf(out.text, sizeof(out.text), "%" PRIu64 ".%03" PRIu64, length / 1000,
		 length % 1000);
	return out;
}

/* Bounds are round, so the largest unit that divides them loses nothing. */
static struct number bound_text(const struct view *view, uint64_t bound)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct number out;
	size_t unit = 0;

	if (!view_counts_ns(view))
		return count_text(bound);
	for (; bound >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		bound /= 1000;
	snprintf(out.text, sizeof(out.text), "%" PRIu64 " %-2s", bound, units[unit]);
	return out;
}

static void print_title(const char *title, const char *instance)
{
	fputs(title, stdout);
	if (*instance) {
		fputs(" in instance ", stdout);
		output_name(text_span(instance));
	}
}

static void print_subject(const struct view *view, const struct subject *subject)
{
	output_name(buffer_span(&subject->name));
	if (view->kind->is_per_task)
		printf("-%" PRId32, subject->pid);
}

static void print_figures(const struct view *view, const struct figures *figures)
{
	printf(FIGURES_LAYOUT, count_text(figures->count).text,
	       length_text(view, figures->median).text, length_text(view, figures->p99).text,
	       length_text(view, figures->max).text);
}

static void print_table(const struct view *view, size_t rows)
{
	size_t count = 0;

	printf("\n" FIGURES_LAYOUT "%s\n", "count", "median", "99%", "maximum",
	       view->kind->subject_heading);
	print_figures(view, &view->figures);
	puts("(all)");
	for (; view->ranking[count]; count++) {
		if (count >= rows)
			continue;
		print_figures(view, &view->ranking[count]->figures);
		print_subject(view, view->ranking[count]);
		putchar('\n');
	}
	if (count > rows)
		printf(FIGURES_LAYOUT "(%zu more; --rows shows them)\n", "", "", "", "",
		       count - rows);
}

static void print_histogram(const struct view *view)
{
	size_t first = 0, end = BUCKETS;
	uint64_t most = 1;

	while (first < end && !view->buckets[first])
		first++;
	while (first < end && !view->buckets[end - 1])
		end--;
	for (size_t i = first; i < end; i++)
		most = view->buckets[i] > most ? view->buckets[i] : most;
	printf("\n  %9s  %7s\n", "count", "from");
	for (size_t i = first; i < end; i++) {
		printf("  %9" PRIu64 "  %7s |", view->buckets[i],
		       bound_text(view, bucket_start(i)).text);
		/* Rounded up, so that no outlier hides. */
		for (uint64_t left = (view->buckets[i] * BAR_WIDTH + most - 1) / most; left; left--)
			putchar('#');
		putchar('\n');
	}
}

static struct tdat_error *print_worst(const struct findings *findings, const struct view *view)
{
	const struct interval *worst = (const void *)view->worst.data;
	struct buffer command = { 0 };
	struct tdat_error *err = NULL;

	if (view->worst.size)
		puts("\n  Worst cases:");
	for (size_t i = 0; !err && i < view->worst.size / sizeof(*worst); i++) {
		printf("  %s %s, on CPU %u: ", length_text(view, worst[i].length).text,
		       unit_of(view), worst[i].cpu);
		print_subject(view, view_subject(view, worst[i].subject));
		findings_command(findings, view, &worst[i], &command);
		fputs("\n      ", stdout);
		output_name(buffer_span(&command));
		putchar('\n');
		err = buffer_error(&command);
	}
	buffer_release(&command);
	return err;
}

static struct tdat_error *print_view(const struct findings *findings, const struct view *view)
{
	print_title(view->kind->title, view_instance_name(view));
	printf(", in %s\n", unit_of(view));
	if (view->over_loss || view->without_end)
		printf("  Left out: %" PRIu64 " over lost events, %" PRIu64
		       " without an end in the trace\n",
		       view->over_loss, view->without_end);
	if (!view->figures.count)
		return NULL;
	print_table(view, findings->request->rows);
	print_histogram(view);
	return print_worst(findings, view);
}

static void print_fact(const char *label, const char *text)
{
	if (*text)
		printf("  %-11s %s\n", label, text);
}

static void print_case(const struct tracer_case *worst)
{
	const struct tracer_step *steps = (const void *)worst->steps.data;

	print_title("Worst latency", worst->instance);
	printf(": %" PRIu64 " us, on CPU %u\n", worst->latency_us, worst->cpu);
	print_fact("Tracer:", worst->tracer);
	print_fact("Task:", worst->task);
	print_fact("Started at:", worst->started_at);
	print_fact("Ended at:", worst->ended_at);
	if (worst->overhead_us)
		printf("  The tracer itself took %" PRIu64 " us of that to save stacks.\n",
		       worst->overhead_us);
	if (worst->lost_lines)
		printf("  The buffer lost the first %" PRIu64 " lines.\n", worst->lost_lines);
	if (worst->steps.size)
		puts("\n  Largest steps:");
	for (size_t i = 0; i < worst->steps.size / sizeof(*steps); i++) {
		const struct tracer_line *ends[] = { &steps[i].from, &steps[i].to };

		printf("  %" PRIu64 " us\n", step_us(&steps[i]));
		for (size_t k = 0; k < ARRAY_SIZE(ends); k++)
			printf("      %-4s %6" PRIu64 " us  CPU %u  %-16s %s\n", k ? "to" : "from",
			       ends[k]->us, ends[k]->cpu, ends[k]->task, ends[k]->text);
	}
}

struct tdat_error *findings_print_text(const struct findings *findings)
{
	struct tdat_error *err = NULL;
	const char *separator = "";

	for (size_t i = 0; i < findings->case_count; i++) {
		if (!findings->cases[i].has_latency)
			continue;
		fputs(separator, stdout);
		separator = "\n";
		print_case(&findings->cases[i]);
	}
	for (size_t i = 0; !err && i < findings->view_count; i++) {
		if (!view_has_findings(&findings->views[i]))
			continue;
		fputs(separator, stdout);
		separator = "\n";
		err = print_view(findings, &findings->views[i]);
	}
	return err;
}
