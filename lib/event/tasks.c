// SPDX-License-Identifier: MIT
/* The names of tasks: a hash table that only grows, and so needs no lock. */
#include "event/tasks.h"

#include <ctype.h>
#include <stdatomic.h>
#include <string.h>

const struct tdat_task_name *tdat_tasks_newest(const struct tdat_tasks *tasks)
{
	return tasks->newest;
}

struct tdat_error *tdat_tasks_learn(struct tdat_tasks *tasks, int32_t pid, struct tdat_span name,
				    uint64_t known_from)
{
	uint32_t bucket = (uint32_t)pid % TDAT_TASK_BUCKETS;
	struct tdat_task_name *added;
	size_t length;

	if (likely(tdat_tasks_find(tasks, pid)))
		return NULL;
	length = strnlen(name.data, name.size);
	added = calloc(1, sizeof(*added) + length + 1);
	if (!added)
		return tdat_error_nomem();
	added->next = tasks->buckets[bucket];
	added->older = tasks->newest;
	added->known_from = known_from;
	added->pid = pid;
	memcpy(added->text, name.data, length);
	tasks->newest = added;
	tasks->buckets[bucket] = added;
	return NULL;
}

/* A line that makes no sense, such as the rest of a name with a newline in it, is passed over. */
static struct tdat_error *learn_line(struct tdat_tasks *tasks, const char *at, const char *end)
{
	const char *start = at;
	int64_t pid = 0;

	while (at < end && isdigit((unsigned char)*at) && pid <= INT32_MAX)
		pid = pid * 10 + (*at++ - '0');
	if (at == start || at == end || *at != ' ' || pid > INT32_MAX)
		return NULL;
	while (at < end && isspace((unsigned char)*at))
		at++;
	if (at == end)
		return NULL;
	return tdat_tasks_learn(tasks, (int32_t)pid, (struct tdat_span){ at, (size_t)(end - at) },
				0);
}

struct tdat_error *tdat_tasks_learn_lines(struct tdat_tasks *tasks, struct tdat_span cmdlines)
{
	const char *text = cmdlines.data;
	struct tdat_error *err = NULL;

	for (size_t at = 0; !err && at < cmdlines.size;) {
		const char *end = memchr(text + at, '\n', cmdlines.size - at);

		if (!end)
			end = text + cmdlines.size;
		err = learn_line(tasks, text + at, end);
		at = (size_t)(end - text) + 1;
	}
	return err;
}

struct tdat_error *tdat_tasks_new(struct tdat_span cmdlines, struct tdat_tasks **tasks)
{
	static const char idle[] = "<idle>";
	TDAT_AUTO(tdat_tasks_freep) struct tdat_tasks *made = calloc(1, sizeof(*made));
	struct tdat_error *err;

	if (!made)
		return tdat_error_nomem();
	if ((err = tdat_tasks_learn(made, 0, (struct tdat_span){ idle, sizeof(idle) }, 0)) ||
	    (err = tdat_tasks_learn_lines(made, cmdlines)))
		return err;
	*tasks = TDAT_TAKE(made);
	return NULL;
}

void tdat_tasks_free(struct tdat_tasks *tasks)
{
	if (!tasks)
		return;
	while (tasks->newest) {
		struct tdat_task_name *name = tasks->newest;

		tasks->newest = name->older;
		free(name);
	}
	free(tasks);
}
