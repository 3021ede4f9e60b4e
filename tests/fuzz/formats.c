// SPDX-License-Identifier: MIT
/*
 * Any format file, and records of its type. An input is a byte of switches; a system's name, the
 * format and a filter, each ended by a NUL; and the records.
 */
#include "event/type.h"
#include "text-trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char symbols[] = "1000 T alpha\n2000 t beta [module]\n3000 D vmemmap_base\n";
	static const char printk[] = "0x1000 : \"%d %s\\n\"\n";
	struct tdat_span input = { data, size };
	struct text_trace trace = text_trace_begin(&input);
	struct tdat_span name = take_text(&input);
	struct tdat_span format = take_text(&input);
	struct tdat_span condition = take_text(&input);
	TDAT_AUTO(tdat_freep) char *system = strndup(name.data, name.size);
	TDAT_AUTO(tdat_freep) char *filter = strndup(condition.data, condition.size);
	struct tdat_type type = { 0 };

	tdat_error_free(tdat_type_scan(&type, system, format));
	trace.symbols = (struct tdat_span){ symbols, strlen(symbols) };
	trace.printk = (struct tdat_span){ printk, strlen(printk) };
	text_trace_format(&trace, system, format);
	for (int i = 0; i < TEXT_MAX_RECORDS && (!i || input.size); i++)
		text_trace_record(&trace, type.id, &input);
	text_trace_finish(&trace, filter);
	tdat_type_release(&type);
	return 0;
}
