// SPDX-License-Identifier: MIT
/* The terms on which libtraceevent is used. */
#include "event/tep.h"

#include <pthread.h>

#include "base/endian.h"
#include "event/format-syntax.h"
#include "event/phrase.h"
#include "event/rewrite.h"

/* These exist only under LeakSanitizer. */
__attribute__((weak, visibility("default"))) void __lsan_disable(void);
__attribute__((weak, visibility("default"))) void __lsan_enable(void);

static pthread_mutex_t tep_lock = PTHREAD_MUTEX_INITIALIZER;

void tdat_tep_lock(void)
{
	pthread_mutex_lock(&tep_lock);
}

void tdat_tep_unlock(void)
{
	pthread_mutex_unlock(&tep_lock);
}

void tdat_tep_set_machine(struct tep_handle *tep, const struct tdat_file_info *info)
{
	tep_set_file_bigendian(tep, info->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_local_bigendian(tep, TDAT_HOST_BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(tep, (int)info->kernel_long_size);
	tep_set_page_size(tep, (int)info->page_size);
	tep_set_cpus(tep, (int)info->cpu_count);
}

struct tep_handle *tdat_tep_new(const struct tdat_file_info *info)
{
	struct tep_handle *tep = tep_alloc();

	if (!tep)
		return NULL;
	tep_set_loglevel(TEP_LOG_NONE);
	tdat_tep_set_machine(tep, info);
	return tep;
}

/* libtraceevent gets these sizes right, but reads freed memory on the way. Hand it the numbers. */
static void spell_out_sizes(char *text, size_t size)
{
	static const struct {
		const char *words;
		char digit;
	} sizes[] = {
		{ "sizeof(int)", '4' },
		{ "sizeof(unsigned int)", '4' },
		{ "sizeof(long long)", '8' },
		{ "sizeof(unsigned long long)", '8' },
	};
	const char *end = text + size;

	for (char *at = memmem(text, size, "\nprint fmt:", strlen("\nprint fmt:")); at && at < end;
	     at += tdat_phrase_skip_token(at, end) - at) {
		for (size_t i = 0; *at == 's' && i < ARRAY_SIZE(sizes); i++) {
			size_t length = strlen(sizes[i].words);

			if (length <= (size_t)(end - at) && !memcmp(at, sizes[i].words, length)) {
				memset(at, ' ', length);
				*at = sizes[i].digit;
			}
		}
	}
}

struct tep_event *tdat_tep_parse(struct tep_handle *tep, const char *system,
				 struct tdat_span format)
{
	TDAT_AUTO(tdat_freep) char *text = malloc(format.size + 1);
	struct tep_event *event = NULL;
	int known = tep_get_events_count(tep);

	/* Without memory, the check below leaves such a format its fields. */
	if (text && format.size) {
		format.data = memcpy(text, format.data, format.size);
		spell_out_sizes(text, format.size);
	}
	format = tdat_format_safe_part(format);
	if (!format.size)
		return NULL;
	/*
	 * A bad print format is reported as a failure too, but leaves the event with its fields.
	 * libtraceevent then leaks any unary operator before the fault, which no check can foresee.
	 */
	if (__lsan_disable)
		__lsan_disable();
	tep_parse_format(tep, &event, format.data, format.size, system);
	if (__lsan_enable)
		__lsan_enable();
	return tep_get_events_count(tep) > known ? event : NULL;
}

/* A handle cannot forget an event, so the trial has one of its own. */
static bool is_understood(int long_size, const char *system, struct tdat_span format)
{
	struct tep_handle *trial = tep_alloc();
	const struct tep_event *event;
	bool understood;

	if (!trial)
		return true;
	tep_set_long_size(trial, long_size);
	event = tdat_tep_parse(trial, system, format);
	understood = event && !((unsigned int)event->flags & TEP_EVENT_FL_FAILED);
	tep_free(trial);
	return understood;
}

struct tep_event *tdat_tep_parse_for_compiler(struct tep_handle *tep, const char *system,
					      struct tdat_span format)
{
	int long_size = tep_get_long_size(tep);
	struct tdat_buffer text = { 0 };
	enum tdat_rewrite_result result =
		tdat_rewrite_format(format, (unsigned int)long_size, &text);
	bool rescued = result != TDAT_REWRITE_NONE && !is_understood(long_size, system, format);
	bool rewritten = rescued || result == TDAT_REWRITE_NEEDED;
	struct tep_event *event =
		tdat_tep_parse(tep, system, rewritten ? tdat_buffer_span(&text) : format);

	if (event && rewritten)
		event->flags |= TDAT_TEP_REWRITTEN | (rescued ? TDAT_TEP_RESCUED : 0);
	tdat_buffer_release(&text);
	return event;
}

/* libtraceevent leaks two bytes for some operators, which must not hide leaks of our own. */
bool tdat_tep_parse_filter(struct tep_event_filter *trees, const char *filter)
{
	bool parsed;

	if (__lsan_disable)
		__lsan_disable();
	parsed = !tep_filter_add_filter_str(trees, filter);
	if (__lsan_enable)
		__lsan_enable();
	return parsed;
}
