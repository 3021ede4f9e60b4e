/* SPDX-License-Identifier: MIT */
/* Measuring how the trace clock of each CPU of a guest differs from the host's. */
#ifndef TDAT_NET_GUEST_CLOCK_SYNC_H
#define TDAT_NET_GUEST_CLOCK_SYNC_H

#include <time.h>

#include "net/guest/link.h"
#include "net/peer/channel.h"
#include "tracefs/instance.h"

/* The list of methods that our host offers. It ends with an empty word. */
#define HOST_METHODS ((struct tdat_span){ "ptp\0", sizeof("ptp\0") })

struct clock_sync {
	struct channel channel;
	const struct instance *instance; /* whose clock is measured */
	clockid_t clock;		 /* without an instance */
};

/* The host: measure each of the guest's CPUs once more. A failure adds nothing to @shift. */
struct tdat_error *sync_measure(struct clock_sync *sync, struct time_shift *shift);
struct tdat_error *sync_dismiss(struct clock_sync *sync);

/* The guest: the best of the @offered methods for its @clock, which may be NULL; or "". */
const char *sync_choose_method(struct tdat_span offered, const char *clock);

/* Take part in measurements, on the CPUs that this thread may use, until the host dismisses us. */
struct tdat_error *sync_serve(struct clock_sync *sync, const char *method);

#endif
