// SPDX-License-Identifier: MIT
#include "base/opts.h"

#include <string.h>

struct tdat_error *tdat_opts_copy_sized(void *ours, size_t our_size, const void *theirs)
{
	const uint8_t *bytes = theirs;
	size_t their_size;

	memset(ours, 0, our_size);
	if (!theirs)
		return NULL;
	memcpy(&their_size, theirs, sizeof(their_size));
	if (their_size < sizeof(their_size))
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the options' .size is not set");
	for (size_t i = our_size; i < their_size; i++)
		if (bytes[i])
			return tdat_error_new(TDAT_ERR_UNSUPPORTED,
					      "an option is set that libtracedat %s does not know",
					      tdat_version());
	memcpy(ours, theirs, MIN(our_size, their_size));
	return NULL;
}

struct tdat_error *tdat_opts_fill_sized(void *theirs, const void *ours, size_t our_size)
{
	size_t their_size;

	memcpy(&their_size, theirs, sizeof(their_size));
	if (their_size < sizeof(their_size))
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the result's .size is not set");
	memcpy(theirs, ours, MIN(our_size, their_size));
	memcpy(theirs, &their_size, sizeof(their_size));
	return NULL;
}
