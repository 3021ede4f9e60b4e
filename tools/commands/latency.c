// SPDX-License-Identifier: MIT
/* tdat latency: say what was slow, and when. */
#include "cli/output.h"
#include "commands/latency/course.h"

#define DEFAULT_WORST 5

static struct tdat_error *set_exact(void *target, const char *none)
{
	((struct findings *)target)->opts.percentile_memory = SIZE_MAX;
	return NULL;
}

static const struct flag latency_flags[] = {
	FLAG_INPUT(struct findings, input),
	FLAG_WORST("the worst cases or largest steps to show (default: 5)"),
	{ 0, "exact", NULL, "keep percentiles exact, whatever memory it takes",
	  FLAG_CALL(set_exact) },
	FLAGS_FINDINGS,
	{ 0 },
};

static struct tdat_error *show_latencies(struct findings *findings, struct tdat_exporter *page)
{
	/* --kind leaves a tracer's own account out, and asks for its events instead. */
	struct tdat_error *err =
		findings->opts.kinds ? input_import_latency_text(&findings->input) : NULL;
	bool has_figures, has_findings = false;
	const struct tdat_latency_view *view;

	if (err || (err = findings_collect(findings)))
		return err;
	has_figures = findings->cases.count;
	for (size_t i = 0; (view = tdat_latency_view(findings->latency, i)); i++) {
		has_figures |= view->all->count > 0;
		has_findings |= tdat_latency_has_findings(view);
	}
	if (!has_figures && !has_findings)
		return findings_lack(findings, NULL);
	if (page)
		err = findings_draw(findings, page);
	else if (findings->json)
		err = findings_print_json(findings);
	else
		findings_print_text(findings);
	err = err ?: tdat_buffer_error(&findings->command);
	/* Damage has a status of its own. */
	if (err || has_figures || tdat_reader_damaged(findings->input.reader))
		return err;
	return output_flush() ?: findings_lack(findings, "every interval was left out");
}

static enum status run_latency(int argc, char **argv)
{
	struct findings findings = {
		.input.keep_latency_text = true,
		.opts.worst_count = DEFAULT_WORST,
	};

	return findings_run(&findings, &latency_command, argc, argv, show_latencies);
}

const struct command latency_command = {
	.name = "latency",
	.summary = "say what was slow, and when",
	.synopsis = "[FLAG...] [FILE]",
	.examples = "tdat latency trace.dat\n"
		    "tdat latency --kind wakeup --comm cyclictest --worst 20\n"
		    "tdat latency -o latency.html\n"
		    "tdat latency --json | jq '.views[] | {kind, p99, max}'",
	.flags = latency_flags,
	.run = run_latency,
};
