/* SPDX-License-Identifier: MIT */
/* The text of kallsyms: lines "ffffffff81000000 T name", perhaps with a tab and "[module]". */
#ifndef TDAT_EVENT_SYMBOLS_KALLSYMS_H
#define TDAT_EVENT_SYMBOLS_KALLSYMS_H

#include "base/buffer.h"

struct __attribute__((packed, aligned(4))) tdat_kallsym {
	uint64_t address;
	uint32_t name; /* offset in the text; its size for no name */
};

struct tdat_kallsyms {
	struct tdat_kallsym *items;
	size_t count, capacity;
};

/* Parse hexadecimal digits, after any blanks and "0x". Returns their end, or NULL without any. */
const char *tdat_parse_address(const char *at, const char *end, uint64_t *address);

/*
 * Fill the empty @entries. Like libtraceevent, stop at a malformed line, and skip absolute symbols
 * and ARM's "$x" marks. False without memory.
 */
bool tdat_kallsyms_parse(struct tdat_span span, struct tdat_kallsyms *entries);

/* By address, and then in the order of the text. False without memory. */
bool tdat_kallsyms_sort(struct tdat_kallsym *entries, size_t count);

/* Find the symbol at @address in a kernel's whole list, unparsed. False if that is in any doubt. */
bool tdat_kallsyms_bisect(struct tdat_span span, uint64_t address, struct tdat_kallsym *found);

/* Of the name with which @rest of the text starts. */
size_t tdat_kallsyms_name_length(struct tdat_span rest);

/* The module in the rest of a line, which ends with a newline or a NUL. Empty if there is none. */
struct tdat_span tdat_kallsyms_module(const char *name_end);

#endif
