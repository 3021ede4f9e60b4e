/* SPDX-License-Identifier: MIT */
/* Putting a print format's newer constructs into words that libtraceevent can parse. */
#ifndef TDAT_EVENT_REWRITE_H
#define TDAT_EVENT_REWRITE_H

#include "base/buffer.h"

/*
 * libtraceevent regroups a & (b | c) as (a & b) | c, but not if there is a cast before the
 * parenthesis. A cast to this type changes no value.
 */
#define TDAT_GROUP_TYPE "tdat_group"

enum tdat_rewrite_result {
	TDAT_REWRITE_NONE,
	TDAT_REWRITE_OPTIONAL, /* libtraceevent may understand the original too */
	TDAT_REWRITE_NEEDED,   /* it would misread the original */
};

/* Rewrite a whole format file into @out, which counts unless the result is TDAT_REWRITE_NONE. */
enum tdat_rewrite_result tdat_rewrite_format(struct tdat_span format, unsigned int long_size,
					     struct tdat_buffer *out);

/* The name of the first function in a format file that only the kernel has. Empty if none. */
struct tdat_span tdat_find_kernel_call(struct tdat_span format);

#endif
