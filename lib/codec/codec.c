// SPDX-License-Identifier: MIT
/* The table of codecs, and the one that does nothing. */
#include "codec/codec.h"

#include <inttypes.h>

static const char *no_version(void)
{
	return "";
}

static struct tdat_error *copy_in(struct tdat_codec *codec, int level, struct tdat_span plain,
				  struct tdat_buffer *out)
{
	tdat_buffer_put(out, plain.data, plain.size);
	return tdat_buffer_error(out);
}

static struct tdat_error *copy_out(struct tdat_codec *codec, struct tdat_span stored, void *plain,
				   size_t *size)
{
	if (stored.size && stored.size <= *size)
		memcpy(plain, stored.data, stored.size);
	*size = stored.size;
	return NULL;
}

static uint64_t same_size(struct tdat_span stored)
{
	return stored.size;
}

static const struct tdat_codec_ops none_ops = {
	.name = "none",
	.version = no_version,
	.compress = copy_in,
	.decompress = copy_out,
	.plain_bound = same_size,
};

static const struct tdat_codec_ops *const codecs[] = {
	[TDAT_COMPRESSION_NONE] = &none_ops,
	[TDAT_COMPRESSION_ZLIB] = &tdat_zlib_ops,
	[TDAT_COMPRESSION_ZSTD] = &tdat_zstd_ops,
	[TDAT_COMPRESSION_COLUMNS] = &tdat_columns_ops,
};

const char *tdat_compression_name(enum tdat_compression compression)
{
	if ((size_t)compression >= ARRAY_SIZE(codecs) || !codecs[compression])
		return NULL;
	return codecs[compression]->name;
}

enum tdat_compression tdat_compression_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(codecs); i++)
		if (codecs[i] && strcmp(codecs[i]->name, name) == 0)
			return (enum tdat_compression)i;
	return 0;
}

const char *tdat_compression_version(enum tdat_compression compression)
{
	return codecs[compression]->version();
}

struct tdat_error *tdat_compression_check_version(enum tdat_compression compression,
						  const char *version)
{
	const struct tdat_codec_ops *ops = codecs[compression];

	if (!ops->versions_format || strcmp(version, ops->version()) == 0)
		return NULL;
	return tdat_error_new(
		TDAT_ERR_UNSUPPORTED,
		"compression %s has version \"%.32s\", and this release reads only %s", ops->name,
		version, ops->version());
}

bool tdat_compression_may_start(enum tdat_compression compression, const uint8_t *bytes)
{
	return codecs[compression]->starts && codecs[compression]->starts(bytes);
}

struct tdat_error *tdat_compression_check_level(enum tdat_compression compression, int level)
{
	const struct tdat_codec_ops *ops = codecs[compression];

	if (!ops->max_level || (level >= 1 && level <= ops->max_level))
		return NULL;
	return tdat_error_new(TDAT_ERR_ARGUMENT, "%s has levels 1 to %d, not %d", ops->name,
			      ops->max_level, level);
}

struct tdat_error *tdat_compression_check_size(enum tdat_compression compression,
					       struct tdat_span stored, size_t plain_size)
{
	uint64_t bound = codecs[compression]->plain_bound(stored);

	if (plain_size <= bound)
		return NULL;
	return tdat_error_new(TDAT_ERR_DAMAGED, "the data gives at most %" PRIu64 " bytes, not %zu",
			      bound, plain_size);
}

void tdat_codec_release(struct tdat_codec *codec)
{
	if (codec->compressor || codec->decompressor)
		codecs[codec->compression]->release(codec);
	codec->compressor = codec->decompressor = NULL;
}

struct tdat_error *tdat_codec_compress(struct tdat_codec *codec, int level, struct tdat_span plain,
				       struct tdat_buffer *out)
{
	return codecs[codec->compression]->compress(codec, level, plain, out);
}

struct tdat_error *tdat_codec_decompress(struct tdat_codec *codec, struct tdat_span stored,
					 void *plain, size_t plain_size)
{
	size_t size = plain_size;
	struct tdat_error *err;

	if ((err = codecs[codec->compression]->decompress(codec, stored, plain, &size)))
		return err;
	if (size != plain_size)
		return tdat_error_new(TDAT_ERR_DAMAGED, "the data gives %zu bytes, not %zu", size,
				      plain_size);
	return NULL;
}

struct tdat_error *tdat_codec_compress_pages(struct tdat_codec *codec, int level,
					     const struct tdat_page_layout *layout,
					     struct tdat_span pages, struct tdat_buffer *out)
{
	const struct tdat_codec_ops *ops = codecs[codec->compression];

	if (ops->compress_pages && layout->page_size)
		return ops->compress_pages(codec, level, layout, pages, out);
	return ops->compress(codec, level, pages, out);
}

struct tdat_error *tdat_codec_outline(struct tdat_codec *codec, struct tdat_span stored,
				      const struct tdat_page_layout *layout,
				      const struct tdat_needs *needs, void *pages, size_t size,
				      struct tdat_outline *outline)
{
	const struct tdat_codec_ops *ops = codecs[codec->compression];

	*outline = (struct tdat_outline){ 0 };
	if (ops->outline)
		return ops->outline(codec, stored, layout, needs, pages, size, outline);
	tdat_claim(pages, size);
	return tdat_codec_decompress(codec, stored, pages, size);
}
