// SPDX-License-Identifier: MIT
/* The summary. It goes to standard error, since standard output is the traced command's. */
#include "record/summary.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/cli.h"

static void format_size(char *text, size_t room, uint64_t bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB" };
	double amount = (double)bytes / 1024;
	size_t unit = 0;

	for (; amount >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		amount /= 1024;
	snprintf(text, room, "%.1f %s", amount, units[unit]);
}

void summary_print(const struct summary *summary, const struct workload *workload)
{
	const struct tdat_writer_totals *totals = &summary->totals;
	uint64_t lost = summary->kernel_lost > totals->lost ? summary->kernel_lost : totals->lost;
	/* If a buffer was read before, only its pages tell of losses, and some without a count. */
	const bool lost_more =
		summary->extracted && totals->uncounted_losses && lost == totals->lost;
	const bool must_warn = summary->has_perf ? summary->kernel_lost : lost || lost_more;
	char events[64] = "", latency[64] = "", size[32];

	if (summary->quiet) {
		if (lost_more)
			cli_warning("more than %" PRIu64 " events were lost", lost);
		else if (must_warn)
			cli_warning("%" PRIu64 " event%s lost", lost,
				    lost == 1 ? " was" : "s were");
		return;
	}
	workload_warn_of_failure(workload);
	if (must_warn && summary->extracted)
		cli_warning("the buffers overflowed: start with larger ones (-b), or use record");
	else if (must_warn)
		cli_warning("events came faster than they were saved: "
			    "trace fewer, or try larger buffers (-b) or a priority (-r)");
	if (summary->has_events)
		snprintf(events, sizeof(events), "%" PRIu64 " event%s, %" PRIu64 "%s lost, ",
			 totals->events, totals->events == 1 ? "" : "s", lost,
			 lost_more ? "+" : "");
	if (summary->has_latency)
		snprintf(latency, sizeof(latency), "worst latency %" PRIu64 " us, ",
			 summary->latency_us);
	format_size(size, sizeof(size), totals->bytes_written);
	cli_message("%s: %s%s%s", summary->output, events, latency, size);
}
