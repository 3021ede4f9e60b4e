// SPDX-License-Identifier: MIT
/* tdat convert: rewrite a trace in another file version or compression. */
#include "conversion.h"

static const struct flag convert_flags[] = {
	FLAG_INPUT(struct conversion, input),
	{ 'o', "output", "FILE", "the trace to write; - is standard output",
	  FLAG_STRING(struct conversion, output) },
	CONVERSION_FORM_FLAGS,
	{ 0 },
};

static enum status run_convert(int argc, char **argv)
{
	struct conversion conversion;
	enum status status;

	if ((status = conversion_parse(&conversion, &convert_command, argc, argv)) ||
	    (status = input_choose(&conversion.input, &convert_command, conversion.operands)))
		return status;
	if (conversion_overwrites_input(&conversion)) {
		if (conversion_writes_descriptor(&conversion))
			return cli_finish(conversion_refuse_input(&conversion));
		/* A salvaged copy must not replace the only file that holds the damaged parts. */
		conversion.input.refuse_damage = true;
		conversion.opts.sync = true;
	}
	if ((status = input_open(&conversion.input)))
		return status;
	return input_finish(&conversion.input, conversion_run(&conversion, "converting"));
}

const struct command convert_command = {
	.name = "convert",
	.summary = "rewrite a trace in another file version or compression",
	.synopsis = "[FLAG...] -o OUTPUT [FILE]",
	.examples = "tdat convert -i trace.dat -o small.dat --level 9\n"
		    "tdat convert -i trace.dat -o gpuvis.dat --file-version 6",
	.flags = convert_flags,
	.run = run_convert,
};
