// SPDX-License-Identifier: MIT
/* What a report keeps for each file that it reads. */
#include "text/input.h"

#include "read/reader.h"
#include "text/callers.h"
#include "text/fallback.h"

struct tdat_error *tdat_input_init(struct tdat_input *input, struct tdat_reader *reader,
				   const struct tdat_report_opts *opts)
{
	const struct tdat_file_info *info = tdat_reader_info(reader);

	input->opts = opts;
	input->reader = reader;
	input->catalog = reader->catalog;
	input->nanosecond_clock = info->nanosecond_clock;
	input->target = (struct tdat_target){
		.symbols = tdat_catalog_symbols(input->catalog),
		.printk = tdat_catalog_printk(input->catalog),
		.long_size = info->kernel_long_size,
		.big_endian = info->big_endian,
	};
	for (unsigned int i = 0; i < info->instance_count; i++) {
		size_t length = strlen(tdat_reader_instance(reader, i)->name);

		input->instance_width = MAX(input->instance_width, length);
	}
	input->by_id = calloc(UINT16_MAX + 1, sizeof(struct tdat_renderer *));
	if (!input->by_id)
		return tdat_error_nomem();
	return tdat_catalog_read_tasks(input->catalog, &input->tasks);
}

void tdat_input_release(struct tdat_input *input)
{
	tdat_array_for_each(renderer, &input->renderers)
		tdat_renderer_free(*renderer);
	free(input->renderers.items);
	free(input->by_id);
	tdat_fallback_free(input->fallback);
	tdat_callers_free(input->callers);
	tdat_tasks_free(input->tasks);
}

struct tdat_error *tdat_input_add_renderer(struct tdat_input *input, uint16_t id)
{
	struct tdat_renderer **kept;
	struct tdat_error *err;

	if (input->by_id[id])
		return NULL;
	kept = tdat_array_push(&input->renderers);
	if (!kept)
		return tdat_error_nomem();
	err = tdat_renderer_new(input, id, kept);
	input->by_id[id] = *kept;
	return err;
}

struct tdat_error *tdat_input_error(const struct tdat_input *input)
{
	return tdat_error_first(tdat_symbols_error(input->target.symbols),
				tdat_printk_error(input->target.printk));
}
