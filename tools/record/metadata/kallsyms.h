/* SPDX-License-Identifier: MIT */
/* Saving the kernel's symbols. A trace without them is still worth having. */
#ifndef TDAT_RECORD_METADATA_KALLSYMS_H
#define TDAT_RECORD_METADATA_KALLSYMS_H

#include <tracedat.h>

struct saved_kallsyms {
	const char *path; /* a file to read in place of the kernel's, or NULL */
	char *modules;	  /* /proc/modules when they were read, or NULL */
};

/* Add all symbols, or warn of why there are none. */
struct tdat_error *kallsyms_save(struct saved_kallsyms *saved, struct tdat_writer *writer);

/* Add the symbols of the modules that have been loaded since. */
struct tdat_error *kallsyms_save_new_modules(const struct saved_kallsyms *saved,
					     struct tdat_writer *writer);

void kallsyms_release(struct saved_kallsyms *saved);

#endif
