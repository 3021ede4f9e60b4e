// SPDX-License-Identifier: MIT
/* Trying the print format of every type. */
#include <tracedat/formats.h>

#include "event/catalog.h"
#include "event/rewrite.h"
#include "event/tep.h"
#include "read/reader.h"
#include "text/fallback.h"
#include "text/program.h"

struct checker {
	struct tdat_catalog *catalog;
	struct tdat_target target;
	struct tdat_fallback *fallback; /* NULL until a type needs it */
	tdat_format_check_fn *visit;
	void *context;
};

static struct tdat_error *try_compiling(const struct checker *checker, const struct tdat_type *type)
{
	TDAT_AUTO(tdat_program_freep) struct tdat_program *program = NULL;
	struct tdat_span call = { 0 };
	struct tdat_error *err;

	if (!type->printable)
		call = tdat_find_kernel_call(type->format);
	if (call.size)
		return tdat_error_new(TDAT_ERR_DAMAGED, "the print format calls %.*s()",
				      (int)call.size, (const char *)call.data);
	tdat_tep_lock();
	err = tdat_program_compile(type->parsed, &checker->target, &program);
	tdat_tep_unlock();
	return err;
}

/* A plugin may supply the function that a format calls. */
static struct tdat_error *try_plugins(struct checker *checker, const struct tdat_type *type,
				      struct tdat_format_check *check)
{
	struct tep_event *adopted;
	struct tdat_error *err;

	if (!checker->fallback &&
	    (err = tdat_fallback_new(checker->catalog, TDAT_TEXT_DEFAULT, &checker->fallback)))
		return err;
	if ((err = tdat_fallback_adopt(checker->fallback, type, true, &adopted)))
		return err;
	if (!((unsigned int)adopted->flags & TEP_EVENT_FL_FAILED))
		check->support = TDAT_FORMAT_INTERPRETED;
	return NULL;
}

static struct tdat_error *check_type(struct checker *checker, struct tdat_type *type)
{
	struct tdat_format_check check = { type->system, type->name, type->id, TDAT_FORMAT_COMPILED,
					   NULL };
	TDAT_AUTO(tdat_error_freep) struct tdat_error *refusal = NULL;
	struct tdat_error *err = tdat_catalog_parse(checker->catalog, type);

	if (err)
		return err;
	if (!type->parsed) {
		check.support = TDAT_FORMAT_UNREADABLE;
		check.reason = "the list of fields cannot be parsed";
	} else if ((refusal = try_compiling(checker, type))) {
		if (tdat_error_code(refusal) == TDAT_ERR_NOMEM)
			return TDAT_TAKE(refusal);
		check.support = tdat_error_code(refusal) == TDAT_ERR_UNSUPPORTED
					? TDAT_FORMAT_INTERPRETED
					: TDAT_FORMAT_FIELDS_ONLY;
		check.reason = tdat_error_message(refusal);
		if (!type->printable && (err = try_plugins(checker, type, &check)))
			return err;
	}
	return checker->visit(checker->context, &check);
}

struct tdat_error *tdat_check_formats(struct tdat_reader *reader, tdat_format_check_fn *visit,
				      void *context)
{
	const struct tdat_file_info *info = tdat_reader_info(reader);
	struct tdat_catalog *catalog = reader->catalog;
	struct checker checker = {
		.catalog = catalog,
		.target = { .symbols = tdat_catalog_symbols(catalog),
			    .printk = tdat_catalog_printk(catalog),
			    .long_size = info->kernel_long_size,
			    .big_endian = info->big_endian },
		.visit = visit,
		.context = context,
	};
	struct tdat_type *types = NULL;
	size_t count = 0;
	struct tdat_error *err = tdat_catalog_types(catalog, &types, &count);

	for (size_t i = 0; !err && i < count; i++)
		err = check_type(&checker, &types[i]);
	tdat_fallback_free(checker.fallback);
	return err;
}
