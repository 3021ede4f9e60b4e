// SPDX-License-Identifier: MIT
#include "export/wanted-type.h"

struct tdat_error *wanted_type_find(struct tdat_reader *reader, const char *system,
				    const char *name, const char *const *fields,
				    struct wanted_type *type)
{
	struct tdat_error *err = tdat_reader_find_type(reader, system, name, &type->handle);

	for (size_t i = 0; !err && fields[i]; i++)
		err = tdat_type_find_field(type->handle, fields[i], &type->fields[i]);
	if (!err || tdat_error_code(err) != TDAT_ERR_NOT_FOUND)
		return err;
	tdat_error_free(err);
	type->handle = NULL;
	return NULL;
}
