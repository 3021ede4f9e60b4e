// SPDX-License-Identifier: MIT
#include "event/lazy.h"

void tdat_lazy_init(struct tdat_lazy *lazy, tdat_load_text_fn *load, void *context)
{
	*lazy = (struct tdat_lazy){
		.load = load,
		.context = context,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
}

void tdat_lazy_release(struct tdat_lazy *lazy)
{
	pthread_mutex_destroy(&lazy->lock);
	tdat_error_free(lazy->error);
}

static bool is_done(const struct tdat_lazy *lazy)
{
	return atomic_load_explicit(&lazy->done, memory_order_acquire);
}

bool tdat_lazy_ready(struct tdat_lazy *lazy, tdat_lazy_build_fn *build)
{
	struct tdat_span text = { 0 };

	if (likely(is_done(lazy)))
		return !lazy->error;
	pthread_mutex_lock(&lazy->lock);
	if (!is_done(lazy)) {
		lazy->error = lazy->load(lazy->context, &text);
		if (!lazy->error && text.size)
			lazy->error = build(lazy, text);
		atomic_store_explicit(&lazy->done, true, memory_order_release);
	}
	pthread_mutex_unlock(&lazy->lock);
	return !lazy->error;
}

struct tdat_error *tdat_lazy_error(const struct tdat_lazy *lazy)
{
	if (!is_done(lazy) || !lazy->error)
		return NULL;
	return tdat_error_new(tdat_error_code(lazy->error), "%s", tdat_error_message(lazy->error));
}
