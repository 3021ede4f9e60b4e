// SPDX-License-Identifier: MIT
#include "record/watcher.h"

/* Whatever --flight says, this much before the end of a case is kept, and twice the threshold. */
#define LEAD_NS UINT64_C(1000000000)

static void note_watermark(void *context, uint64_t watermark)
{
	((struct watcher *)context)->judged_until = watermark;
}

static struct tdat_error *watch(void *context, struct tdat_cursor *cursor)
{
	struct watcher *watcher = context;
	const struct stop_condition *condition = watcher->condition;
	const struct tdat_selection tasks = {
		.size = sizeof(tasks),
		.pids = condition->tasks.pids.items,
		.pid_count = condition->tasks.pids.count,
		.comms = condition->tasks.comms.items,
	};
	const struct tdat_latency_opts latency = {
		.size = sizeof(latency),
		.kinds = 1U << condition->kind,
		.selection = &tasks,
		.percentile_memory = 1, /* none are shown */
	};
	const struct tdat_watch_opts opts = {
		.size = sizeof(opts),
		.latency = &latency,
		.threshold_ns = condition->ns,
		.on_watermark = note_watermark,
		.context = watcher,
	};
	struct tdat_error *err;

	watcher->seen.size = sizeof(watcher->seen);
	err = tdat_watch(cursor, &opts, &watcher->seen);
	watcher->has_caught = watcher->seen.length > condition->ns;
	return err;
}

struct tdat_error *watcher_start(struct watcher *watcher, struct tdat_writer *writer)
{
	if (!watcher)
		return NULL;
	/* More threads would disturb the machine that is being measured. */
	watcher->tap =
		(struct tap){ .consume = watch, .context = watcher, .follow = true, .threads = 1 };
	return watcher_checkpoint(watcher, writer) ?: tap_start(&watcher->tap) ?:
	       tdat_writer_mirror_fd(writer, watcher->tap.write_fd);
}

struct tdat_error *watcher_checkpoint(struct watcher *watcher, struct tdat_writer *writer)
{
	uint64_t time;

	if (!watcher)
		return NULL;
	time = watcher->judged_until;
	time -= MIN(time, LEAD_NS);
	time -= 2 * MIN(time / 2, watcher->condition->ns);
	return tdat_writer_keep_from(writer, time);
}

bool watcher_has_caught(const struct watcher *watcher)
{
	return watcher && watcher->has_caught;
}

struct tdat_error *watcher_finish(struct watcher *watcher, struct tdat_writer *writer)
{
	struct tdat_error *err;

	if (!watcher || !watcher->tap.running)
		return NULL;
	err = tdat_writer_mirror_fd(writer, -1);
	return tdat_error_first(err, tap_finish(&watcher->tap));
}
