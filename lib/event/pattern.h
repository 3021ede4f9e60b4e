/* SPDX-License-Identifier: MIT */
/* A basic regular expression that ignores case, for many threads to match at once. */
#ifndef TDAT_EVENT_PATTERN_H
#define TDAT_EVENT_PATTERN_H

#include "base/error.h"

struct tdat_pattern;

/* A bad expression is TDAT_ERR_ARGUMENT, with only the reason as its message. */
struct tdat_error *tdat_pattern_new(const char *source, struct tdat_pattern **pattern);
void tdat_pattern_free(struct tdat_pattern *pattern);
TDAT_DEFINE_FREEP(tdat_pattern_free, struct tdat_pattern)

const char *tdat_pattern_source(const struct tdat_pattern *pattern);

/* @text needs no NUL. */
bool tdat_pattern_matches(struct tdat_pattern *pattern, struct tdat_span text);

#endif
