/* SPDX-License-Identifier: MIT */
/* The events of --preset latency, of --profile and of -H. */
#ifndef TDAT_TRACEFS_SETUP_PRESET_H
#define TDAT_TRACEFS_SETUP_PRESET_H

#include "tracefs/config.h"

/* Put them before the other @requests, so that those can filter them or leave them out. */
struct tdat_error *preset_add_latency(struct event_requests *requests);

/* Likewise. Without a tracer, the function graph shows where tasks enter the kernel. */
struct tdat_error *preset_add_profile(struct instance_config *instance);

/* Append the two events of a hook, whose @text must outlive the @requests. */
struct tdat_error *preset_add_hook(struct event_requests *requests, const char *text);

#endif
