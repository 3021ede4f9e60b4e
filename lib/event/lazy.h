/* SPDX-License-Identifier: MIT */
/* A table that is built from a text when it is first used, by whichever thread comes first. */
#ifndef TDAT_EVENT_LAZY_H
#define TDAT_EVENT_LAZY_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"

/* Fetch a table's text, without its length prefix. It must outlive the table, and needs no NUL. */
typedef struct tdat_error *tdat_load_text_fn(void *context, struct tdat_span *text);

struct tdat_lazy;
typedef struct tdat_error *tdat_lazy_build_fn(struct tdat_lazy *lazy, struct tdat_span text);

/* Embed this in the table. */
struct tdat_lazy {
	tdat_load_text_fn *load;
	void *context;
	pthread_mutex_t lock;
	atomic_bool done;
	struct tdat_error *error;
};

void tdat_lazy_init(struct tdat_lazy *lazy, tdat_load_text_fn *load, void *context);
void tdat_lazy_release(struct tdat_lazy *lazy);

/* Load the text and call @build, unless that has been tried. Returns whether it succeeded. */
bool tdat_lazy_ready(struct tdat_lazy *lazy, tdat_lazy_build_fn *build);

/* A copy of the failure, if there has been one. */
struct tdat_error *tdat_lazy_error(const struct tdat_lazy *lazy);

#endif
