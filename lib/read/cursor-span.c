// SPDX-License-Identifier: MIT
/* The ends of a CPU's data, by a cursor's clock. */
#include <tracedat/stats.h>

#include "read/cursor-state.h"

struct tdat_error *tdat_cursor_cpu_span(struct tdat_cursor *cursor, unsigned int input,
					unsigned int instance, unsigned int cpu,
					struct tdat_cpu_span *span)
{
	struct tdat_reader view;

	if (input >= cursor->merge.inputs.count)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the cursor has no input %u", input);
	view = *cursor->merge.inputs.items[input].reader;
	view.clock = cursor->merge.inputs.items[input].clock;
	return tdat_reader_cpu_span(&view, instance, cpu, span);
}
