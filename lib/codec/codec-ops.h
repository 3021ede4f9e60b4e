/* SPDX-License-Identifier: MIT */
/* What each compression library provides to codec.c. */
#ifndef TDAT_CODEC_CODEC_OPS_H
#define TDAT_CODEC_CODEC_OPS_H

#include "codec/codec.h"

struct tdat_codec_ops {
	const char *name;
	int max_level;
	const char *(*version)(void);
	struct tdat_error *(*compress)(struct tdat_codec *codec, int level, struct tdat_span plain,
				       struct tdat_buffer *out);
	/* *@size is the room at @plain on entry, and what was used of it on return. */
	struct tdat_error *(*decompress)(struct tdat_codec *codec, struct tdat_span stored,
					 void *plain, size_t *size);
	/* The most that @stored can give. */
	uint64_t (*plain_bound)(struct tdat_span stored);
	void (*release)(struct tdat_codec *codec);
};

extern const struct tdat_codec_ops tdat_zlib_ops;
extern const struct tdat_codec_ops tdat_zstd_ops;

#endif
