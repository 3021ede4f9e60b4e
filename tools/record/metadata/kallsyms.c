// SPDX-License-Identifier: MIT
#include "record/metadata/kallsyms.h"

#include <stdio.h>

#include "cli/cli.h"
#include "cli/util.h"
#include "system/files.h"
#include "system/sysctl.h"

/* A kernel without support for modules lacks it. */
#define MODULES "/proc/modules"

/* What tells one loading of a module from another. */
struct module {
	char name[64];
	char address[20];
};

static char *read_symbols(const char *path)
{
	char *symbols = NULL;
	struct tdat_error *err;

	if ((path || sysctl_check_kallsyms()) &&
	    (err = file_read(path ?: "/proc/kallsyms", &symbols))) {
		cli_warning("functions will have no names: %s", tdat_error_message(err));
		tdat_error_free(err);
	}
	return symbols;
}

/* A section that comes in one piece is compressed only once: the finished file gets a copy. */
struct tdat_error *kallsyms_save(struct saved_kallsyms *saved, struct tdat_writer *writer)
{
	AUTO_FREE char *symbols = NULL;

	saved->modules = file_try_read(MODULES);
	if (!(symbols = read_symbols(saved->path)))
		return NULL;
	return tdat_writer_add_lines(writer, TDAT_ID_KALLSYMS, text_span(symbols));
}

/* A line has a module's name, size, count of users, users, state and address. */
static bool next_module(const char **list, struct module *module)
{
	const char *line = *list;

	*list = strchrnul(line, '\n');
	*list += **list != '\0';
	return sscanf(line, "%63s %*s %*s %*s %*s %19s", module->name, module->address) == 2;
}

static bool lists(const char *list, const struct module *wanted)
{
	struct module module;

	while (next_module(&list, &module))
		if (!strcmp(module.name, wanted->name))
			return !strcmp(module.address, wanted->address);
	return false;
}

/* The line of a module's symbol ends with a tab and the module's name in brackets. */
static void put_symbols_of(const struct module *module, const char *symbols,
			   struct tdat_buffer *lines)
{
	char tag[sizeof(module->name) + sizeof("\t[]\n")];

	snprintf(tag, sizeof(tag), "\t[%s]\n", module->name);
	for (const char *end = symbols; (end = strstr(end, tag));) {
		const char *before = memrchr(symbols, '\n', (size_t)(end - symbols));
		const char *start = before ? before + 1 : symbols;

		end += strlen(tag);
		tdat_buffer_put(lines, start, (size_t)(end - start));
	}
}

struct tdat_error *kallsyms_save_new_modules(const struct saved_kallsyms *saved,
					     struct tdat_writer *writer)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer lines = { 0 };
	AUTO_FREE char *modules = saved->modules ? file_try_read(MODULES) : NULL;
	AUTO_FREE char *symbols = NULL;
	struct module module;

	for (const char *rest = modules; rest && next_module(&rest, &module);) {
		if (lists(saved->modules, &module))
			continue;
		if (!symbols && !(symbols = read_symbols(saved->path)))
			return NULL;
		put_symbols_of(&module, symbols, &lines);
	}
	return tdat_buffer_error(&lines)
		       ?: tdat_writer_add_lines(writer, TDAT_ID_KALLSYMS, tdat_buffer_span(&lines));
}

void kallsyms_release(struct saved_kallsyms *saved)
{
	free(saved->modules);
}
