/* SPDX-License-Identifier: MIT */
/* Making sound pages of what is readable in a track, with each gap marked as lost events. */
#ifndef TDAT_FORMAT_MENDER_H
#define TDAT_FORMAT_MENDER_H

#include "format/gap.h"
#include "ring/builder.h"

/* Set the model and the instance of .ref, and .builder.layout, which may have any page size. */
struct tdat_mender {
	struct tdat_track_ref ref;
	struct tdat_page_builder builder; /* the caller takes the result from its .pages */
	struct tdat_loss loss;		  /* which waits for an event */
	struct tdat_gap gap;
	struct tdat_unpacker unpacker;
	struct tdat_buffer input;
};

void tdat_mender_release(struct tdat_mender *mender);

/* Whether @count chunks of @track must go through the mender even if they are sound. */
bool tdat_mender_wants(const struct tdat_mender *mender, const struct tdat_track *track,
		       const struct tdat_chunk *chunks, size_t count);

/* Add @count chunks, which may be none. With the last of its chunks, @track is finished. */
struct tdat_error *tdat_mend(struct tdat_mender *mender, const struct tdat_track *track,
			     const struct tdat_chunk *chunks, size_t count);

/* Finish the page in the making, and move all pages to the end of @out. */
struct tdat_error *tdat_mender_take(struct tdat_mender *mender, struct tdat_buffer *out);

#endif
