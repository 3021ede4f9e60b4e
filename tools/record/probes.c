// SPDX-License-Identifier: MIT
/* Probes. A definition is "p:[GROUP/]NAME PLACE [ARGUMENT...]", or starts with r for a return. */
#include "record/probes.h"

#include <fnmatch.h>
#include <stdio.h>

#include "util.h"

#define IDENTIFIER "[A-Za-z_]*([A-Za-z0-9_])"

struct tdat_error *probe_parse(const char *definition, struct probe *probe)
{
	static const char form[] = "@(p|r*([0-9])):?(" IDENTIFIER "/)" IDENTIFIER "+( )[! ]*";
	const char *name, *place;
	size_t length;
	bool in_file;
	char *slash;

	if (fnmatch(form, definition, FNM_EXTMATCH) || strchr(definition, '\n'))
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "'%s' is not of the form 'p:NAME PLACE [ARGUMENT...]'",
				      definition);
	name = strchr(definition, ':') + 1;
	length = strcspn(name, " ");
	if (length >= PROBE_NAME_SIZE)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the probe's name is too long");
	place = name + length + strspn(name + length, " ");
	in_file = memchr(place, '/', strcspn(place, " "));
	probe->file = in_file ? "uprobe_events" : "kprobe_events";
	snprintf(probe->event, sizeof(probe->event), "%s%.*s",
		 memchr(name, '/', length) ? ""
		 : in_file		   ? "uprobes/"
					   : "kprobes/",
		 (int)length, name);
	slash = strchr(probe->event, '/');
	*slash = ':';
	return NULL;
}
