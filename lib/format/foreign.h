/* SPDX-License-Identifier: MIT */
/* Telling people what they gave us in place of a trace, and what to do about it. */
#ifndef TDAT_FORMAT_FOREIGN_H
#define TDAT_FORMAT_FOREIGN_H

#include "codec/source.h"

/* The error for a file whose magic number is none of ours. */
struct tdat_error *tdat_foreign_error(struct tdat_span first_bytes);

/* For a binary file: an error if a transfer as text has put a CR before each LF. */
struct tdat_error *tdat_check_line_ends(struct tdat_span first_bytes);

/* For a compressed file that is damaged: an error if its CR LF pairs seem to have become LF. */
struct tdat_error *tdat_check_lost_returns(struct tdat_source *source);

#endif
