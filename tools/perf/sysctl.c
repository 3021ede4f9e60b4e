// SPDX-License-Identifier: MIT
/* Reading a number from /proc/sys/kernel. */
#include "perf/sysctl.h"

#include <limits.h>
#include <stdio.h>

#include "record/files.h"
#include "util.h"

bool sysctl_read(const char *name, long *value)
{
	AUTO_FREE char *text = NULL;
	char path[PATH_MAX], *end;

	snprintf(path, sizeof(path), "/proc/sys/kernel/%s", name);
	tdat_error_free(file_read(path, &text));
	if (!text)
		return false;
	*value = strtol(text, &end, 10);
	return end != text;
}
