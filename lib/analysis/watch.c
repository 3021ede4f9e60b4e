// SPDX-License-Identifier: MIT
#include <tracedat/watch.h>

#include "analysis/latency-watch.h"
#include "base/opts.h"
#include "read/cursor/cursor.h"

struct watch {
	struct tdat_watch_opts opts;
	const struct tdat_reader *reader;
	uint64_t watermark; /* up to which the cursor is delivering */
	struct tdat_watch_result result;
};

static bool has_caught(const struct watch *watch)
{
	return watch->result.length > watch->opts.threshold_ns;
}

static struct tdat_error *see(void *context, const struct tdat_latency_view *view,
			      const struct tdat_latency_case *interval)
{
	struct watch *watch = context;
	struct tdat_watch_result *result = &watch->result;

	if (!view->in_nanoseconds)
		return tdat_error_new(TDAT_ERR_UNSUPPORTED,
				      "the clock %s does not count nanoseconds",
				      tdat_reader_instance(watch->reader, view->instance)->clock);
	if (result->count++ && interval->length <= result->length)
		return NULL;
	*result = (struct tdat_watch_result){ .count = result->count,
					      .kind = view->kind,
					      .instance = view->instance,
					      .start = interval->start,
					      .end = interval->end,
					      .length = interval->length,
					      .cpu = interval->cpu,
					      .pid = interval->pid };
	return has_caught(watch) ? tdat_error_new(TDAT_ERR_CANCELED, "caught") : NULL;
}

/* A cursor takes in the next watermark only when it has delivered all before the last. */
static void follow(void *context)
{
	struct watch *watch = context;
	uint64_t latest = watch->reader->model->watermark;

	if (latest != watch->watermark && watch->opts.on_watermark)
		watch->opts.on_watermark(watch->opts.context, watch->watermark);
	watch->watermark = latest;
}

struct tdat_error *tdat_watch(struct tdat_cursor *cursor, const struct tdat_watch_opts *opts,
			      struct tdat_watch_result *result)
{
	struct watch watch = { .reader = tdat_cursor_reader(cursor, 0) };
	const struct tdat_latency_watcher watcher = { .see = see,
						      .follow = follow,
						      .context = &watch };
	struct tdat_error *err;

	if (!tdat_cursor_is_live(cursor) || tdat_cursor_reader(cursor, 1))
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "only a cursor on one live stream can be watched");
	if ((err = tdat_opts_copy(&watch.opts, opts)))
		return err;
	err = tdat_latency_follow(cursor, watch.opts.latency, &watcher);
	if (err && !has_caught(&watch))
		return err;
	tdat_error_free(err);
	return tdat_opts_fill(result, &watch.result);
}
