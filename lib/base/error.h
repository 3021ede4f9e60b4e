/* SPDX-License-Identifier: MIT */
/* Making errors, beyond the public calls. */
#ifndef TDAT_BASE_ERROR_H
#define TDAT_BASE_ERROR_H

#include <tracedat/base.h>

#include "base/util.h"

/* Needs no memory. Freeing it does nothing. */
struct tdat_error *tdat_error_nomem(void) __attribute__((returns_nonnull));

/* Put text and ": " before the message of @err, which is consumed. NULL stays NULL. */
struct tdat_error *tdat_error_prefix(struct tdat_error *err, const char *format, ...)
	TDAT_PRINTF(2, 3);

/* Keep the earlier of two errors and free the other. Either may be NULL. */
struct tdat_error *tdat_error_first(struct tdat_error *first, struct tdat_error *second);

/* Whether the fault lies in the input's bytes, so that other parts of it may still be good. */
bool tdat_error_is_damage(const struct tdat_error *err);

TDAT_DEFINE_FREEP(tdat_error_free, struct tdat_error)

/* clang's analyzer ignores returns_nonnull, and would follow paths on which an error is none. */
#if defined(__clang_analyzer__) && !defined(TDAT_DEFINING_ERRORS)
static inline struct tdat_error *tdat_error_not_null(struct tdat_error *err)
{
	if (!err)
		__builtin_unreachable();
	return err;
}
#define tdat_error_new(...) tdat_error_not_null(tdat_error_new(__VA_ARGS__))
#define tdat_error_system(...) tdat_error_not_null(tdat_error_system(__VA_ARGS__))
#define tdat_error_nomem() tdat_error_not_null(tdat_error_nomem())
#define tdat_error_prefix(err, ...)                                                          \
	({                                                                                   \
		struct tdat_error *cause_ = (err);                                           \
		cause_ ? tdat_error_not_null(tdat_error_prefix(cause_, __VA_ARGS__)) : NULL; \
	})
#endif

#endif
