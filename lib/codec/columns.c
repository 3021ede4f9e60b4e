// SPDX-License-Identifier: MIT
/* columns: pages taken apart into times, templates and fields, and zstd for everything else. */
#include "codec/codec.h"
#include "codec/columns/decoder.h"
#include "codec/columns/encoder.h"

/* zstd is tried on a whole chunk only if it comes near columns on so much of it. */
#define TRIAL_SIZE (64 * KIB)

struct compressor {
	struct tdat_columns_encoder encoder;
	struct tdat_buffer check;
};

/* Both directions need this. */
struct decompressor {
	struct tdat_codec zstd;
	struct tdat_columns_decoder decoder;
};

static const char *columns_version(void)
{
	return "1";
}

static struct decompressor *get_decompressor(struct tdat_codec *codec)
{
	struct decompressor *made;

	if (!codec->decompressor && (made = calloc(1, sizeof(*made)))) {
		made->zstd.compression = TDAT_COMPRESSION_ZSTD;
		made->decoder.reader.zstd = &made->zstd;
		codec->decompressor = made;
	}
	return codec->decompressor;
}

static bool is_same_layout(const struct tdat_page_layout *a, const struct tdat_page_layout *b)
{
	return a->page_size == b->page_size && a->long_size == b->long_size &&
	       a->big_endian == b->big_endian && a->old_format == b->old_format;
}

/* Without @needs, this gives the whole pages. */
static struct tdat_error *columns_outline(struct tdat_codec *codec, struct tdat_span stored,
					  const struct tdat_page_layout *layout,
					  const struct tdat_needs *needs, void *pages, size_t size,
					  struct tdat_outline *outline)
{
	struct decompressor *state = get_decompressor(codec);
	struct tdat_columns_decoder *decoder;
	struct tdat_error *err;

	if (!state)
		return tdat_error_nomem();
	if (!tdat_columns_has_magic(stored))
		return tdat_codec_decompress(&state->zstd, stored, pages, size);
	decoder = &state->decoder;
	err = tdat_columns_lay_out(decoder, stored, needs, pages, size);
	if (!err && needs && !(decoder->is_regular && is_same_layout(layout, &decoder->layout)))
		err = tdat_columns_lay_out(decoder, stored, NULL, pages, size);
	if (err || (err = tdat_columns_fill(decoder, pages)))
		return tdat_error_prefix(err, "columns");
	if (needs && decoder->needs)
		*outline = (struct tdat_outline){ decoder->events.items, decoder->stretches.items,
						  decoder->stretches.count };
	return NULL;
}

static struct tdat_error *columns_decompress(struct tdat_codec *codec, struct tdat_span stored,
					     void *plain, size_t *size)
{
	return columns_outline(codec, stored, NULL, NULL, plain, *size, NULL);
}

static struct tdat_error *columns_compress(struct tdat_codec *codec, int level,
					   struct tdat_span plain, struct tdat_buffer *out)
{
	struct decompressor *state = get_decompressor(codec);

	return state ? tdat_codec_compress(&state->zstd, level, plain, out) : tdat_error_nomem();
}

/* A fault in the encoder must cost space, and not a trace. */
static bool gives_back(struct tdat_codec *codec, struct tdat_span stored, struct tdat_span pages)
{
	struct tdat_buffer *check = &((struct compressor *)codec->compressor)->check;
	struct tdat_error *err = tdat_buffer_resize(check, pages.size);
	bool is_same;

	err = err ?: tdat_codec_decompress(codec, stored, check->data, pages.size);
	is_same = !err && memcmp(check->data, pages.data, pages.size) == 0;
	tdat_error_free(err);
	return is_same;
}

/* zstd does better on more, so this asks for a margin. */
static bool beats_zstd(struct tdat_codec *codec, size_t size, struct tdat_span pages)
{
	struct tdat_buffer *trial = &((struct compressor *)codec->compressor)->check;

	trial->size = 0;
	tdat_error_free(
		columns_compress(codec, 1, (struct tdat_span){ pages.data, TRIAL_SIZE }, trial));
	return (uint64_t)size * TRIAL_SIZE * 3 < (uint64_t)trial->size * pages.size * 2;
}

static struct tdat_error *columns_compress_pages(struct tdat_codec *codec, int level,
						 const struct tdat_page_layout *layout,
						 struct tdat_span pages, struct tdat_buffer *out)
{
	const size_t start = out->size;
	struct compressor *state;
	struct tdat_error *err;
	size_t size, zstd_size;

	if (!codec->compressor)
		codec->compressor = calloc(1, sizeof(*state));
	if (!(state = codec->compressor))
		return tdat_error_nomem();
	if ((err = tdat_columns_encode(&state->encoder, level, layout, pages, out)))
		return err;
	size = out->size - start;
	if (!size || !gives_back(codec, (struct tdat_span){ out->data + start, size }, pages)) {
		out->size = start;
		return columns_compress(codec, level, pages, out);
	}
	if (pages.size > 2 * TRIAL_SIZE && beats_zstd(codec, size, pages))
		return NULL;
	if ((err = columns_compress(codec, level, pages, out)))
		return err;
	zstd_size = out->size - start - size;
	if (zstd_size <= size)
		memmove(out->data + start, out->data + start + size, zstd_size);
	out->size = start + MIN(size, zstd_size);
	return NULL;
}

static bool columns_starts(const uint8_t *bytes)
{
	return tdat_zstd_ops.starts(bytes) ||
	       (tdat_columns_has_magic((struct tdat_span){ bytes, TDAT_COLUMNS_MAGIC_SIZE }) &&
		bytes[TDAT_COLUMNS_MAGIC_SIZE] == TDAT_COLUMNS_VERSION);
}

static uint64_t columns_plain_bound(struct tdat_span stored)
{
	return tdat_columns_has_magic(stored) ? TDAT_COLUMNS_MAX_PLAIN_SIZE
					      : tdat_zstd_ops.plain_bound(stored);
}

static void columns_release(struct tdat_codec *codec)
{
	struct decompressor *decompressor = codec->decompressor;
	struct compressor *compressor = codec->compressor;

	if (compressor) {
		tdat_columns_encoder_release(&compressor->encoder);
		tdat_buffer_release(&compressor->check);
	}
	if (decompressor) {
		tdat_codec_release(&decompressor->zstd);
		tdat_columns_decoder_release(&decompressor->decoder);
	}
	free(compressor);
	free(decompressor);
}

const struct tdat_codec_ops tdat_columns_ops = {
	.name = "columns",
	.max_level = 22,
	.versions_format = true,
	.version = columns_version,
	.compress = columns_compress,
	.decompress = columns_decompress,
	.compress_pages = columns_compress_pages,
	.outline = columns_outline,
	.starts = columns_starts,
	.plain_bound = columns_plain_bound,
	.release = columns_release,
};
