// SPDX-License-Identifier: MIT
/* The version, which the build takes from the file VERSION. */
#include <tracedat/base.h>

const char *tdat_version(void)
{
	return TDAT_VERSION;
}
