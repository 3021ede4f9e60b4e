// SPDX-License-Identifier: MIT
#include "ring/summary.h"

#define ID_WORDS ((UINT16_MAX + 1) / 64)

static struct tdat_error *list_ids(const uint64_t seen[ID_WORDS], struct tdat_summary *summary)
{
	size_t count = 0;

	for (size_t i = 0; i < ID_WORDS; i++)
		if (seen[i])
			count += (size_t)__builtin_popcountll(seen[i]);
	if (!count)
		return NULL;
	summary->ids = malloc(count * sizeof(*summary->ids));
	if (!summary->ids)
		return tdat_error_nomem();
	for (size_t i = 0; i < ID_WORDS; i++)
		for (uint64_t bits = seen[i]; bits; bits &= bits - 1)
			summary->ids[summary->id_count++] =
				(uint16_t)(i * 64 + (size_t)__builtin_ctzll(bits));
	return NULL;
}

struct tdat_error *tdat_summarize(const struct tdat_page_layout *layout, struct tdat_span pages,
				  uint64_t plain_offset, struct tdat_summary *out)
{
	struct tdat_summary summary = { .min_time = UINT64_MAX };
	uint64_t seen[ID_WORDS] = { 0 };
	struct tdat_error *err;

	for (size_t at = 0; pages.size - at >= layout->page_size; at += layout->page_size) {
		struct tdat_page_walk walk;
		struct tdat_record record;

		tdat_page_begin(&walk, layout, (const uint8_t *)pages.data + at);
		tdat_loss_add(&summary.loss, &walk.loss);
		while (tdat_page_next(&walk, &record)) {
			uint16_t id = tdat_record_id(&record, layout);

			seen[id / 64] |= (uint64_t)1 << id % 64;
			summary.min_time = MIN(summary.min_time, record.time);
			summary.max_time = MAX(summary.max_time, record.time);
			summary.events++;
		}
		if ((err = tdat_page_error(&walk, plain_offset + at)))
			return err;
	}
	if (!summary.events)
		summary.min_time = 0;
	if ((err = list_ids(seen, &summary)))
		return err;
	*out = summary;
	return NULL;
}

void tdat_summary_release(struct tdat_summary *summary)
{
	free(summary->ids);
	*summary = (struct tdat_summary){ 0 };
}
