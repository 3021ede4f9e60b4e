/* SPDX-License-Identifier: MIT */
/* Where in its own code a task was when it left the CPU: by ftrace's user_stack, or by a sample. */
#ifndef TDAT_ANALYSIS_EXPLAIN_USER_FRAMES_H
#define TDAT_ANALYSIS_EXPLAIN_USER_FRAMES_H

#include "analysis/explain/scene.h"
#include "analysis/intervals/dispatch.h"

/* Zeroed, it can be opened. It must not move once it is. */
struct tdat_user_frames {
	const struct tdat_scene *scene;
	struct tdat_dispatch dispatch;
	TDAT_MAP(struct tdat_departure) departures; /* each task's last, by pid */
	TDAT_MAP(const struct tdat_frames *) named; /* by their space and addresses */
};

struct tdat_error *tdat_user_frames_open(struct tdat_user_frames *frames,
					 const struct tdat_scene *scene);
void tdat_user_frames_forget(struct tdat_user_frames *frames);
void tdat_user_frames_release(struct tdat_user_frames *frames);

/* Take the next event, of whichever instance: samples have one of their own. */
struct tdat_error *tdat_user_frames_see(struct tdat_user_frames *frames,
					const struct tdat_event *event);

/* The frames of @pid if it last left at @time, and the trace can name them; or else NULL. */
struct tdat_error *tdat_user_frames_at(struct tdat_user_frames *frames, int32_t pid, uint64_t time,
				       const struct tdat_frames **names);

#endif
