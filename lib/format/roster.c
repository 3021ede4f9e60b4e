// SPDX-License-Identifier: MIT
#include "format/roster.h"

#define LENGTH_SIZE sizeof(uint64_t)

void tdat_roster_release(struct tdat_roster *roster)
{
	tdat_array_for_each(entry, &roster->entries)
		free(entry->line);
	free(roster->entries.items);
}

static int by_pid(const void *left, const void *right)
{
	const struct tdat_roster_entry *a = left, *b = right;

	return tdat_compare(a->pid, b->pid);
}

static size_t memory_of(const char *line)
{
	return line ? sizeof(struct tdat_roster_entry) + strlen(line) + 1 : 0;
}

/* Only the first @sorted entries are searched. *@is_news tells whether the name has changed. */
static struct tdat_error *note(struct tdat_roster *roster, size_t sorted, const char *line,
			       uint64_t round, bool *is_news)
{
	struct tdat_roster_entry stated = { strtoull(line, NULL, 10), round, NULL };
	struct tdat_roster_entry *entry =
		sorted ? bsearch(&stated, roster->entries.items, sorted, sizeof(stated), by_pid)
		       : NULL;

	*is_news = !entry || strcmp(entry->line, line) != 0;
	if (!*is_news) {
		entry->round = round;
		return NULL;
	}
	stated.line = strdup(line);
	if (!stated.line || (!entry && !(entry = tdat_array_push(&roster->entries)))) {
		free(stated.line);
		return tdat_error_nomem();
	}
	roster->memory += memory_of(line) - memory_of(entry->line);
	free(entry->line);
	*entry = stated;
	return NULL;
}

static void set_length(struct tdat_buffer *body)
{
	if (body->size == LENGTH_SIZE)
		body->size = 0;
	else if (!body->failed)
		tdat_store(body->data, LENGTH_SIZE, body->size - LENGTH_SIZE, body->big_endian);
}

struct tdat_error *tdat_roster_update(struct tdat_roster *roster, struct tdat_buffer *body,
				      uint64_t round)
{
	size_t sorted = roster->entries.count, kept = LENGTH_SIZE;
	char *text = (char *)body->data, *limit = text + body->size, *end;
	struct tdat_error *err;
	bool is_news;

	for (char *line = text + kept; (end = memchr(line, '\n', (size_t)(limit - line)));
	     line = end + 1) {
		*end = '\0';
		if ((err = note(roster, sorted, line, round, &is_news)))
			return err;
		*end = '\n';
		if (is_news) {
			memmove(text + kept, line, (size_t)(end + 1 - line));
			kept += (size_t)(end + 1 - line);
		}
	}
	if (roster->entries.count > sorted)
		qsort(roster->entries.items, roster->entries.count, sizeof(*roster->entries.items),
		      by_pid);
	body->size = kept;
	set_length(body);
	return NULL;
}

void tdat_roster_forget(struct tdat_roster *roster, uint64_t round)
{
	size_t kept = 0;

	tdat_array_for_each(entry, &roster->entries) {
		if (entry->round + TDAT_GRACE_ROUNDS >= round) {
			roster->entries.items[kept++] = *entry;
		} else {
			roster->memory -= memory_of(entry->line);
			free(entry->line);
		}
	}
	roster->entries.count = kept;
}

void tdat_roster_put(const struct tdat_roster *roster, struct tdat_buffer *body)
{
	tdat_buffer_put_zeros(body, LENGTH_SIZE);
	tdat_array_for_each(entry, &roster->entries)
		tdat_buffer_printf(body, "%s\n", entry->line);
	set_length(body);
}
