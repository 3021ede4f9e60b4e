/* SPDX-License-Identifier: MIT */
/* The session's side of the timeline. The feeds' side is in feed.h. */
#ifndef TDAT_PERF_TIMELINE_H
#define TDAT_PERF_TIMELINE_H

#include "perf/feed.h"

struct tdat_error *timeline_create(clockid_t clock, struct timeline **timeline);
void timeline_free(struct timeline *timeline);

/* Readable when a watched descriptor is. */
int timeline_fd(const struct timeline *timeline);

/* Stop watching the descriptors that have hung up, which would otherwise wake us for ever. */
void timeline_drop_hangups(struct timeline *timeline);

/* Deliver the items up to @time, in order. Whatever is posted afterwards will be later. */
struct tdat_error *timeline_release(struct timeline *timeline, uint64_t time);

#endif
