/* SPDX-License-Identifier: MIT */
/* Starting a trace of another machine or another boot. */
#ifndef TDAT_COMMANDS_RECOVER_TRACEFS_COPY_H
#define TDAT_COMMANDS_RECOVER_TRACEFS_COPY_H

#include "record/sinks/sink.h"

/* Either may be NULL. */
struct kernel_copy {
	const char *tracefs; /* only its events are needed */
	const char *kallsyms;
};

/* Begin @sink's writer for that machine, and give it the formats, symbols and task names. */
struct tdat_error *describe_as_copy(const struct kernel_copy *copy, struct sink *sink);

/* The same for an earlier boot of this machine: its formats, and any symbols of @kallsyms. */
struct tdat_error *describe_earlier_boot(const char *kallsyms, struct sink *sink);

#endif
