// SPDX-License-Identifier: MIT
/* The text has lines such as: 0xffffffff82000000 : "%d items\n" */
#include "event/printk.h"

#include "base/buffer.h"

struct tdat_printk {
	struct tdat_lazy lazy;
	char *text; /* a copy, cut into the strings */
	TDAT_ARRAY(struct tdat_printk_string) strings;
};

static void strip_suffix(char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	if (length >= suffix_length && !strcmp(text + length - suffix_length, suffix))
		text[length - suffix_length] = '\0';
}

static char *unquote(char *text)
{
	text += *text == ' ';
	text += *text == '"';
	strip_suffix(text, "\"");
	strip_suffix(text, "\\n");
	return text;
}

static int compare_addresses(const void *a, const void *b)
{
	const struct tdat_printk_string *first = a, *second = b;

	return tdat_compare(first->address, second->address);
}

/* Repeats of an address go in reverse, so that bsearch() meets the one that libtraceevent does. */
static int compare_strings(const void *a, const void *b)
{
	const struct tdat_printk_string *first = a, *second = b;

	return compare_addresses(a, b) ?: tdat_compare(second->index, first->index);
}

static struct tdat_error *build(struct tdat_lazy *lazy, struct tdat_span text)
{
	struct tdat_printk *printk = container_of(lazy, struct tdat_printk, lazy);
	char *rest = strndup(text.data, text.size), *line;
	struct tdat_printk_string *string;

	printk->text = rest;
	if (!rest)
		return tdat_error_nomem();
	while ((line = strsep(&rest, "\n"))) {
		char *colon = strchr(line, ':');

		if (!colon)
			continue;
		string = tdat_array_push(&printk->strings);
		if (!string)
			return tdat_error_nomem();
		string->address = strtoull(line, NULL, 16);
		string->text = unquote(colon + 1);
		string->length = strlen(string->text);
		string->index = printk->strings.count;
	}
	if (printk->strings.count)
		qsort(printk->strings.items, printk->strings.count, sizeof(*string),
		      compare_strings);
	for (size_t i = 0; i < printk->strings.count; i++)
		printk->strings.items[i].index = i;
	return NULL;
}

struct tdat_error *tdat_printk_new(tdat_load_text_fn *load, void *context,
				   struct tdat_printk **printk)
{
	*printk = calloc(1, sizeof(**printk));
	if (!*printk)
		return tdat_error_nomem();
	tdat_lazy_init(&(*printk)->lazy, load, context);
	return NULL;
}

void tdat_printk_free(struct tdat_printk *printk)
{
	if (!printk)
		return;
	tdat_lazy_release(&printk->lazy);
	free(printk->strings.items);
	free(printk->text);
	free(printk);
}

struct tdat_error *tdat_printk_error(const struct tdat_printk *printk)
{
	return tdat_lazy_error(&printk->lazy);
}

size_t tdat_printk_count(struct tdat_printk *printk)
{
	return tdat_lazy_ready(&printk->lazy, build) ? printk->strings.count : 0;
}

const struct tdat_printk_string *tdat_printk_at(const struct tdat_printk *printk, size_t index)
{
	return &printk->strings.items[index];
}

const struct tdat_printk_string *tdat_printk_find(struct tdat_printk *printk, uint64_t address)
{
	const struct tdat_printk_string key = { .address = address };
	size_t count = tdat_printk_count(printk);

	return count ? bsearch(&key, printk->strings.items, count, sizeof(key), compare_addresses)
		     : NULL;
}
