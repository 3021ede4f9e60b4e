// SPDX-License-Identifier: MIT
/*
 * Opening a model: telling the container by its first bytes, and the header that versions 6 and
 * 7 share.
 *
 *	magic | version as a string | u8 byte order | u8 size of long | u32 page size
 */
#include "base/limits.h"
#include "format/container.h"
#include "format/index.h"
#include "format/model-build.h"
#include "format/stream.h"

/* Enough to tell any kind of file. */
#define SNIFF_SIZE 512

static struct tdat_error *read_version(struct tdat_model *model, struct tdat_scanner *scan)
{
	const char *version = tdat_scan_string(scan, "the file version");

	if (scan->error)
		return tdat_scanner_finish(scan);
	if (strcmp(version, "6") == 0)
		model->info.container = TDAT_CONTAINER_V6;
	else if (strcmp(version, "7") == 0)
		model->info.container = TDAT_CONTAINER_V7;
	else
		return tdat_error_new(
			TDAT_ERR_UNSUPPORTED,
			"this is trace.dat version %.16s, and only 6 and 7 can be read; convert it with the program that wrote it",
			version);
	return NULL;
}

static struct tdat_error *read_machine(struct tdat_model *model, struct tdat_scanner *scan)
{
	uint64_t offset = scan->offset;
	uint8_t byte_order = tdat_scan_u8(scan, "the byte order");
	uint8_t long_size = tdat_scan_u8(scan, "the size of long");
	struct tdat_error *err;
	uint32_t page_size;

	scan->big_endian = model->info.big_endian = byte_order;
	model->info.recorder_long_size = long_size;
	page_size = tdat_scan_u32(scan, "the page size");
	if ((err = tdat_scanner_finish(scan)))
		return err;
	if (byte_order > 1 || (long_size != sizeof(uint32_t) && long_size != sizeof(uint64_t)))
		return tdat_error_new(TDAT_ERR_DAMAGED,
				      "at %#" PRIx64
				      ": no machine has byte order %u and a long of %u bytes",
				      offset, byte_order, long_size);
	return tdat_error_prefix(tdat_model_set_page_size(model, page_size), "file header");
}

static struct tdat_error *read_trace_dat(struct tdat_model *model)
{
	TDAT_AUTO(tdat_source_scanner_release)
	struct tdat_source_scanner file = tdat_source_scan(model->source, 0, false);
	struct tdat_error *err;

	tdat_scan_skip(&file.scan, TDAT_MAGIC_SIZE, "the magic number");
	if ((err = read_version(model, &file.scan)) || (err = read_machine(model, &file.scan)))
		return err;
	if (model->info.container == TDAT_CONTAINER_V6)
		return tdat_read_v6(model, &file.scan);
	return tdat_read_v7(model, &file.scan);
}

/* Load @start, and wait for all the rest unless it is a stream that may be followed. */
static struct tdat_error *sniff(struct tdat_source *source, bool follow, struct tdat_buffer *start)
{
	struct tdat_error *err;

	if ((err = tdat_source_await(source, follow ? TDAT_MAGIC_SIZE : UINT64_MAX)) ||
	    (err = tdat_source_load(source, 0, (size_t)MIN(SNIFF_SIZE, source->size), start)))
		return err;
	return source->growing && !tdat_stream_has_magic(tdat_buffer_span(start))
		       ? sniff(source, false, start)
		       : NULL;
}

static struct tdat_error *read_container(struct tdat_model *model, bool follow)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer start = { 0 };
	struct tdat_error *err;

	if ((err = sniff(model->source, follow, &start)))
		return err;
	if (!start.size)
		return tdat_error_new(TDAT_ERR_NOT_A_TRACE, "the file is empty");
	if (memcmp(start.data, TDAT_MAGIC, MIN(start.size, TDAT_MAGIC_SIZE)) == 0)
		return read_trace_dat(model);
	if (!tdat_stream_has_magic(tdat_buffer_span(&start)))
		return tdat_error_new(TDAT_ERR_NOT_A_TRACE, "this is not a trace.dat file");
	model->info.container = TDAT_CONTAINER_STREAM;
	return tdat_stream_read(model);
}

static struct tdat_error *fill(struct tdat_model *model, const struct tdat_open_opts *opts)
{
	struct tdat_instance *top;
	struct tdat_error *err;

	model->info.name = strdup(opts->name);
	model->info.compression = TDAT_COMPRESSION_NONE;
	model->info.compression_version = strdup("");
	if (!model->info.name || !model->info.compression_version)
		return tdat_error_nomem();
	if ((err = tdat_model_add_instance(model, "", "", TDAT_MIN_PAGE_SIZE, &top)) ||
	    (err = read_container(model, opts->follow)) || (err = tdat_model_settle(model)))
		return err;
	return model->info.container == TDAT_CONTAINER_V7 ? tdat_index_apply(model) : NULL;
}

struct tdat_error *tdat_model_open(struct tdat_source *source, const struct tdat_open_opts *opts,
				   struct tdat_model **out)
{
	TDAT_AUTO(tdat_model_freep) struct tdat_model *model = calloc(1, sizeof(*model));
	struct tdat_error *err;

	if (!model) {
		tdat_source_close(source);
		return tdat_error_nomem();
	}
	model->source = source;
	model->on_warning = opts->on_warning;
	model->context = opts->context;
	model->salvage = opts->salvage;
	pthread_mutex_init(&model->section_lock, NULL);
	pthread_mutex_init(&model->track_lock, NULL);
	pthread_mutex_init(&model->warning_lock, NULL);
	if ((err = fill(model, opts)))
		return tdat_error_prefix(err, "%s", opts->name);
	*out = TDAT_TAKE(model);
	return NULL;
}
