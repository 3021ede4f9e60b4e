// SPDX-License-Identifier: MIT
/* Columns of strings and of bytes: by a dictionary, or plain. */
#include "export/parquet/encoder.h"

static struct tdat_error *index_strings(struct dictionary *dictionary,
					const struct chunk_source *source, uint64_t *indexes)
{
	if (!tdat_dictionary_reset(dictionary, source->pieces->rows))
		return tdat_error_nomem();
	tdat_for_each_piece(piece, source->pieces) {
		const struct tdat_cells cells = tdat_piece_walk_cells(piece, source->index);

		for (size_t row = 0; row < piece->rows; row++)
			*indexes++ = tdat_cells_is_null(&cells, row)
					     ? 0
					     : tdat_dictionary_index_string(
						       dictionary, tdat_cells_bytes(&cells, row));
	}
	return NULL;
}

/* The words are distinct, so the dictionary gives each the index that it has. */
static struct tdat_error *index_words(struct encoder *encoder, const struct chunk_source *source,
				      uint64_t *indexes)
{
	const size_t rows = source->pieces->rows;
	uint32_t *narrow = (void *)reserve_integers(&encoder->values, rows);
	struct tdat_words *words = &encoder->words;
	struct tdat_error *err;

	if (!narrow)
		return tdat_error_nomem();
	if ((err = tdat_words_index(words, source->pieces, source->index, narrow)))
		return err;
	if (!tdat_dictionary_reset(&encoder->dictionary, words->ends.count))
		return tdat_error_nomem();
	for (size_t i = 0; i < words->ends.count; i++)
		tdat_dictionary_index_string(&encoder->dictionary, tdat_word(words, i));
	for (size_t i = 0; words->ends.count > 1 && i < rows; i++)
		indexes[i] = narrow[i];
	return NULL;
}

/* Encode the dictionary's strings into .entries, and make it refer to those. */
static bool write_strings(struct encoder *encoder)
{
	struct tdat_span *strings = tdat_dictionary_strings(&encoder->dictionary);
	struct tdat_buffer *out = &encoder->entries;

	for (size_t i = 0; i < encoder->dictionary.count; i++) {
		size_t start = tdat_length_begin(out);

		tdat_put(out, strings[i].data, strings[i].size);
		tdat_length_end(out, start);
	}
	for (size_t i = 0, at = 0; !out->failed && i < encoder->dictionary.count; i++) {
		strings[i].data = out->data + at + sizeof(uint32_t);
		at += sizeof(uint32_t) + strings[i].size;
	}
	return !out->failed;
}

static bool comes_before(struct tdat_span a, struct tdat_span b)
{
	int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);

	return order ? order < 0 : a.size < b.size;
}

static void bound_strings(struct column_chunk *chunk, const struct tdat_span *strings, size_t count)
{
	struct tdat_span least = strings[0], greatest = strings[0];

	for (size_t i = 1; i < count; i++) {
		if (comes_before(strings[i], least))
			least = strings[i];
		else if (comes_before(greatest, strings[i]))
			greatest = strings[i];
	}
	if (least.size > LONGEST_BOUND || greatest.size > LONGEST_BOUND)
		return;
	chunk->has_bounds = true;
	chunk->least.size = least.size;
	chunk->greatest.size = greatest.size;
	memcpy(chunk->least.bytes, least.data, least.size);
	memcpy(chunk->greatest.bytes, greatest.data, greatest.size);
}

struct tdat_error *tdat_encode_string_column(struct column_chunk *chunk, struct encoder *encoder,
					     const struct chunk_source *source)
{
	struct dictionary *dictionary = &encoder->dictionary;
	uint64_t *indexes = reserve_integers(&encoder->indexes, source->pieces->rows);
	const bool has_words = source->leaf->has_words;
	const struct tdat_span *strings;
	struct tdat_error *err;
	struct integers kept;

	if (!indexes)
		return tdat_error_nomem();
	if ((err = has_words ? index_words(encoder, source, indexes)
			     : index_strings(dictionary, source, indexes)))
		return err;
	if (!write_strings(encoder))
		return tdat_error_nomem();
	kept = drop_nulls(chunk, source, indexes);
	strings = tdat_dictionary_strings(dictionary);
	bound_strings(chunk, strings, dictionary->count);
	/* Without a dictionary, a long name that repeats could outgrow a page. */
	if (dictionary->count <= kept.count / 2 || has_words) {
		use_dictionary(chunk, encoder, dictionary->count, kept);
		return NULL;
	}
	for (size_t i = 0; i < kept.count; i++) {
		struct tdat_span string = strings[indexes[i]];

		tdat_put(&encoder->body, (const char *)string.data - sizeof(uint32_t),
			 sizeof(uint32_t) + string.size);
	}
	return NULL;
}
