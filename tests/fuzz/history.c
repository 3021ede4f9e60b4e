// SPDX-License-Identifier: MIT
/* The history that a flight recorder has left. */
#include <sys/mman.h>
#include <unistd.h>

#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const int history = memfd_create("history", 0), stream = memfd_create("stream", 0);
	struct tdat_snapshot *snapshot = NULL;

	require(stream >= 0 && write(history, data, size) == (ssize_t)size);
	if (succeeded(tdat_snapshot_open_fd(history, &snapshot)) &&
	    succeeded(tdat_snapshot_write_fd(snapshot, stream)))
		require(tdat_snapshot_totals(snapshot)->bytes_written ==
			(uint64_t)lseek(stream, 0, SEEK_END));
	tdat_snapshot_free(snapshot);
	close(history);
	close(stream);
	return 0;
}
