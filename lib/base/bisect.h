/* SPDX-License-Identifier: MIT */
/* Bisection for a boundary, where bsearch() finds only an equal item. */
#ifndef TDAT_BASE_BISECT_H
#define TDAT_BASE_BISECT_H

#include <stddef.h>

/*
 * For how many indexes @i below @count does @condition hold? It must hold for all of those before
 * some boundary and for none after it, so the result is also the first index for which it fails.
 */
#define tdat_bisect(i, count, condition)                      \
	({                                                    \
		size_t low_ = 0, high_ = (count);             \
                                                              \
		while (low_ < high_) {                        \
			size_t i = low_ + (high_ - low_) / 2; \
                                                              \
			if (condition)                        \
				low_ = i + 1;                 \
			else                                  \
				high_ = i;                    \
		}                                             \
		low_;                                         \
	})

#endif
