/* SPDX-License-Identifier: MIT */
/* Keeping libtraceevent from records that would lead its evaluation of a format astray. */
#ifndef TDAT_TEXT_GUARD_H
#define TDAT_TEXT_GUARD_H

#include "event/tep.h"

/*
 * Whether the counts, indexes and divisors that @event's print format takes from @record are
 * sound. The record must hold its fields and dynamic arrays.
 */
bool tdat_guard_allows(const struct tep_event *event, const struct tep_record *record);

#endif
