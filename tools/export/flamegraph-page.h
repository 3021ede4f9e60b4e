/* SPDX-License-Identifier: MIT */
/* The style and the script that every flame graph carries. */
#ifndef TDAT_EXPORT_FLAMEGRAPH_PAGE_H
#define TDAT_EXPORT_FLAMEGRAPH_PAGE_H

extern const char flamegraph_style[], flamegraph_script[];

#endif
