/* SPDX-License-Identifier: MIT */
/*
 * Names for the addresses in samples. Only the symbols that samples need go into the file.
 *
 * An address means something only within a space: one process, from an exec until an address of it
 * comes to mean something else. Tell the symbolizer what happens in time order. What cannot be read
 * draws one warning, and its addresses stay without names.
 */
#ifndef TDAT_SYMBOLS_SYMBOLIZER_H
#define TDAT_SYMBOLS_SYMBOLIZER_H

#include <sys/types.h>
#include <tracedat.h>

#include "symbols/memory-map.h"

struct symbolizer;

/* It numbers its spaces from @first_space, which is not 0. */
struct tdat_error *symbolizer_create(uint32_t first_space, struct symbolizer **symbolizer);
void symbolizer_free(struct symbolizer *symbolizer);

/* A process that was never heard of is looked up in /proc when it is first needed. */
struct tdat_error *symbolizer_fork(struct symbolizer *symbolizer, pid_t parent, pid_t child);
struct tdat_error *symbolizer_exec(struct symbolizer *symbolizer, pid_t pid);
struct tdat_error *symbolizer_map(struct symbolizer *symbolizer, pid_t pid,
				  const struct mapping *mapping);
/* The process's last thread has ended. */
void symbolizer_exit(struct symbolizer *symbolizer, pid_t pid);
/* Some such news may have been lost, so each process is looked up again when it is next needed. */
void symbolizer_lose(struct symbolizer *symbolizer);
/* The recording has ended. One more flush follows. */
void symbolizer_stop(struct symbolizer *symbolizer);

/* Look @pid up now, since it may have ended by the time that its first sample comes. */
struct tdat_error *symbolizer_watch(struct symbolizer *symbolizer, pid_t pid);

/* Note a user call chain of @pid, the leaf first, and give the space that it is in. */
struct tdat_error *symbolizer_need_user(struct symbolizer *symbolizer, pid_t pid,
					const uint64_t *addresses, size_t count, uint32_t *space);

/* The same for a stack that cannot carry its space, if @pid is known to live. */
struct tdat_error *symbolizer_need_stack(struct symbolizer *symbolizer, pid_t pid,
					 const uint64_t *addresses, size_t count);

/* The same for the kernel, if the file does not get all of kallsyms. */
struct tdat_error *symbolizer_need_kernel(struct symbolizer *symbolizer, const uint64_t *addresses,
					  size_t count);

/* Give @writer the symbols that are new since the last call. */
struct tdat_error *symbolizer_flush(struct symbolizer *symbolizer, struct tdat_writer *writer);

#endif
