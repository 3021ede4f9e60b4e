// SPDX-License-Identifier: MIT
/* The terms on which libtraceevent is used. */
#include "event/tep.h"

#include <pthread.h>

#include "base/endian.h"
#include "base/limits.h"

static pthread_mutex_t tep_lock = PTHREAD_MUTEX_INITIALIZER;

void tdat_tep_lock(void)
{
	pthread_mutex_lock(&tep_lock);
}

void tdat_tep_unlock(void)
{
	pthread_mutex_unlock(&tep_lock);
}

struct tep_handle *tdat_tep_new(const struct tdat_file_info *info)
{
	struct tep_handle *tep = tep_alloc();

	if (!tep)
		return NULL;
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_file_bigendian(tep, info->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_local_bigendian(tep, TDAT_HOST_BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(tep, (int)info->kernel_long_size);
	tep_set_page_size(tep, (int)info->page_size);
	tep_set_cpus(tep, (int)info->cpu_count);
	return tep;
}

struct tep_event *tdat_tep_parse(struct tep_handle *tep, const char *system,
				 struct tdat_span format)
{
	struct tep_event *event = NULL;
	int known = tep_get_events_count(tep);

	if (format.size > TDAT_MAX_FORMAT_SIZE)
		return NULL;
	/* A bad print format is reported as a failure too, but leaves the event with its fields. */
	tep_parse_format(tep, &event, format.data, format.size, system);
	return tep_get_events_count(tep) > known ? event : NULL;
}
