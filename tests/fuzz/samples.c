// SPDX-License-Identifier: MIT
/*
 * Any samples under any symbols. An input is a byte of switches; the kernel's
 * symbols and the user symbols, each ended by a NUL; and records.
 */
#include "text-trace.h"

#define SAMPLE_ID 1

static const char format[] = "name: perf_sample\nID: 1\nformat:\n"
			     "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
			     "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
			     "\tfield:__data_loc char[] event;\toffset:8;\tsize:4;\tsigned:0;\n"
			     "\tfield:__data_loc u64[] kernel;\toffset:12;\tsize:4;\tsigned:0;\n"
			     "\tfield:__data_loc u64[] user;\toffset:16;\tsize:4;\tsigned:0;\n"
			     "\tfield:u32 space;\toffset:20;\tsize:4;\tsigned:0;\n"
			     "\tfield:u64 period;\toffset:24;\tsize:8;\tsigned:0;\n"
			     "\tfield:u32 tgid;\toffset:32;\tsize:4;\tsigned:0;\n"
			     "\tfield:u8 cut;\toffset:36;\tsize:1;\tsigned:0;\n\n"
			     "print fmt: \"%s\", __get_str(event)\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tdat_span input = { data, size };
	struct text_trace trace = text_trace_begin(&input);

	trace.symbols = take_text(&input);
	trace.user_symbols = take_text(&input);
	text_trace_format(&trace, "perf", (struct tdat_span){ format, sizeof(format) - 1 });
	for (int i = 0; i < TEXT_MAX_RECORDS && (!i || input.size); i++)
		text_trace_record(&trace, SAMPLE_ID, &input);
	text_trace_finish(&trace, "perf_sample: space != 2");
	return 0;
}
