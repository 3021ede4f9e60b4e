/* SPDX-License-Identifier: MIT */
/*
 * A trace as the layers above see it, whichever container it came in: sections, options, and
 * instances whose data are tracks of chunks.
 *
 * Opening reads headers only. Bodies are read on request into the caller's memory, from any
 * thread, and errors name the file.
 */
#ifndef TDAT_CONTAINER_MODEL_H
#define TDAT_CONTAINER_MODEL_H

#include <pthread.h>
#include <stdatomic.h>
#include <tracedat/reader.h>

#include "codec/codec.h"
#include "io/source.h"
#include "ring/summary.h"

/* Bytes in the file that give @plain_size bytes, through the file's codec or as they are. */
struct tdat_extent {
	uint64_t offset;
	uint32_t stored_size;
	uint32_t plain_size;
	uint32_t crc; /* of the stored bytes; checked on every read if .has_crc */
	bool has_crc;
	bool compressed;
};

/* Whole pages of one CPU, or a piece of latency text. */
struct tdat_chunk {
	struct tdat_extent extent;
	uint64_t plain_offset; /* within the track */
	bool follows_gap;      /* chunks before it could not be listed */
	bool has_summary;
	struct tdat_summary summary;
};

/* The data of one CPU of one instance, or an instance's latency text. */
struct tdat_track {
	struct tdat_cpu_info info;
	bool compressed; /* .info gives the place of a chunk list, not of plain data */
	bool listed;	 /* .chunks is filled in: see tdat_model_list_chunks() */
	bool cut;	 /* data is missing after the last chunk */
	TDAT_ARRAY(struct tdat_chunk) chunks;
	uint32_t largest_chunk; /* plain size */
	uint32_t held_size;	/* its share of the model's */
};

struct tdat_instance {
	struct tdat_instance_info info; /* owns its strings */
	struct tdat_page_layout layout;
	uint64_t offset; /* of its section header or version 6 tag; 0 if it has none */
	TDAT_ARRAY(struct tdat_track) tracks; /* by rising CPU number, once settled */
	TDAT_ARRAY(uint16_t) places;	      /* by CPU number: 1 + its index in .tracks, or 0 */
	struct tdat_track text;		      /* if .info.has_latency_text */
};

/* What the plain size of a chunk of @track is a multiple of: a page, or a byte of text. */
static inline uint32_t tdat_track_unit(const struct tdat_instance *instance,
				       const struct tdat_track *track)
{
	return track == &instance->text ? 1 : instance->info.page_size;
}

/* A metadata section, or one with an unknown id. Bodies are laid out as in version 7. */
struct tdat_section {
	uint16_t id;
	char *label; /* NULL if the file gives none */
	struct tdat_extent extent;
	struct tdat_buffer body; /* if .loaded, which takes precedence over .extent */
	bool loaded;
	bool replaced; /* in a derived model, which then owns .body */
};

struct tdat_model {
	struct tdat_file_info info; /* owns its strings */
	struct tdat_source *source;
	bool old_format;
	size_t tracks_with_data; /* over all instances */
	uint64_t options_size;	 /* of the options sections read so far */
	size_t buffer_options;	 /* those that describe an instance */
	uint64_t held_size;	 /* see tdat_model_hold_track() */

	TDAT_ARRAY(struct tdat_section) sections;
	TDAT_ARRAY(struct tdat_option) options; /* all of them, in file order; owns the payloads */
	TDAT_ARRAY(struct tdat_instance) instances; /* the top one first */
	TDAT_ARRAY(struct tdat_region) regions;	    /* in file order; owns the labels */

	/* While a stream is arriving: its reader, and the raw time up to which it is whole. */
	struct tdat_stream_reader *follower;
	/* It has or had a follower, so the source may lack later chunks, and those read. */
	bool is_followed;
	uint64_t watermark;

	/* For warnings: turns a raw time into the one that a report shows. May be NULL. */
	uint64_t (*correct_time)(const void *clock, unsigned int cpu, uint64_t time);
	const void *clock;

	tdat_warning_fn *on_warning;
	void *context;
	bool salvage;
	atomic_bool damaged;
	/* That costs no data, and so does not count as .damaged. */
	bool index_damaged;
	pthread_mutex_t section_lock; /* for loading a body */
	pthread_mutex_t track_lock;   /* for listing chunks */
	pthread_mutex_t warning_lock; /* one warning at a time */
};

/* Takes over @source, on failure too. @opts has its full size and a name. */
struct tdat_error *tdat_model_open(struct tdat_source *source, const struct tdat_open_opts *opts,
				   struct tdat_model **model);

/* Makes traces of files in some other form. */
struct tdat_translator {
	bool (*accepts)(struct tdat_span start);
	/* Make the stream form of model->source, or fail with TDAT_ERR_NOT_A_TRACE. */
	struct tdat_error *(*translate)(struct tdat_model *model, const struct tdat_open_opts *opts,
					struct tdat_span start, struct tdat_source **stream);
};

/* As tdat_model_open(). What is no trace goes to @translator, unless that is NULL. */
struct tdat_error *tdat_model_translate(struct tdat_source *source,
					const struct tdat_open_opts *opts,
					const struct tdat_translator *translator,
					struct tdat_model **model);
void tdat_model_free(struct tdat_model *model);
TDAT_DEFINE_FREEP(tdat_model_free, struct tdat_model)

/* Pass @warning, which names the file already, to the user, and free it. */
void tdat_model_warn(struct tdat_model *model, struct tdat_error *warning);

/* If @err is damage and the user wants to go on past it, warn and return NULL; else return it. */
struct tdat_error *tdat_model_survive(struct tdat_model *model, struct tdat_error *err);

/* The same for an error that does not name the file yet. */
struct tdat_error *tdat_model_survive_unnamed(struct tdat_model *model, struct tdat_error *err);

/* The last option with @id, or NULL. */
const struct tdat_option *tdat_model_find_option(const struct tdat_model *model, uint16_t id);

/* A scanner over an option's payload. */
struct tdat_scanner tdat_option_scan(const struct tdat_model *model,
				     const struct tdat_option *option);

/* Whether options with @id hold file offsets, so that a writer must make them anew. */
bool tdat_option_holds_offsets(uint16_t id);

/* The first section with @id, or NULL. */
struct tdat_section *tdat_model_find_section(const struct tdat_model *model, uint16_t id);

/* What one thread needs to read extents. Zeroed, it is ready. */
struct tdat_unpacker {
	struct tdat_codec codec;
	struct tdat_buffer stored;
};

void tdat_unpacker_release(struct tdat_unpacker *unpacker);

/* Replace the contents of @out by an extent's bytes as stored, or by its plain bytes. */
struct tdat_error *tdat_model_read_stored(const struct tdat_model *model,
					  const struct tdat_extent *extent,
					  struct tdat_buffer *out);
struct tdat_error *tdat_model_read(const struct tdat_model *model, const struct tdat_extent *extent,
				   struct tdat_unpacker *unpacker, struct tdat_buffer *out);

/* As tdat_model_read(), but the error names the chunk and not the file. So do the next two. */
struct tdat_error *tdat_model_read_chunk(const struct tdat_model *model,
					 const struct tdat_extent *extent,
					 struct tdat_unpacker *unpacker, struct tdat_buffer *out);

/* Reading in two steps. The first shows a false plain size, so take memory for @to after it. */
struct tdat_error *tdat_model_fetch_chunk(const struct tdat_model *model,
					  const struct tdat_extent *extent,
					  struct tdat_unpacker *unpacker);
struct tdat_error *tdat_model_unpack_chunk(const struct tdat_model *model,
					   const struct tdat_extent *extent,
					   struct tdat_unpacker *unpacker, void *to);

/* The second step for a reader with @needs: see tdat_codec_outline(). */
struct tdat_error *
tdat_model_outline_chunk(const struct tdat_model *model, const struct tdat_extent *extent,
			 struct tdat_unpacker *unpacker, const struct tdat_page_layout *layout,
			 const struct tdat_needs *needs, void *to, struct tdat_outline *outline);

/* Replace the contents of @out by a section's plain body, with a NUL after it. */
struct tdat_error *tdat_model_read_section(struct tdat_model *model,
					   const struct tdat_section *section,
					   struct tdat_buffer *out);

/* The same, kept by the model until it is freed. A missing section has an empty body. */
struct tdat_error *tdat_model_section_body(struct tdat_model *model, uint16_t id,
					   struct tdat_span *body);

/* Fill in track->chunks, once. Plain data is divided into chunks of a size that suits reading. */
struct tdat_error *tdat_model_list_chunks(struct tdat_model *model,
					  const struct tdat_instance *instance,
					  struct tdat_track *track);

/* Do that ahead for a compressed CPU, on any thread. Faults are left for that call to find. */
void tdat_model_try_listing(struct tdat_model *model, const struct tdat_instance *instance,
			    struct tdat_track *track);

/* Put the instance before the message of @err; or that and the CPU; or the file as well. */
struct tdat_error *tdat_blame_instance(const struct tdat_instance *instance,
				       struct tdat_error *err);
struct tdat_error *tdat_blame_track(const struct tdat_instance *instance,
				    const struct tdat_track *track, struct tdat_error *err);
struct tdat_error *tdat_model_blame_track(const struct tdat_model *model,
					  const struct tdat_instance *instance,
					  const struct tdat_track *track, struct tdat_error *err);

/* The plain size of a chunk: smaller as tracks get more, so that one chunk of each fits memory. */
uint32_t tdat_chunk_size(size_t track_count, uint32_t page_size);

/* The same for a file that is written with @compression. */
uint32_t tdat_output_chunk_size(enum tdat_compression compression, size_t track_count,
				uint32_t page_size);

#endif
